//! Edits the decoder's bytes so that its last layer stays in integers.
//!
//! As exported, it turns its 26 million word weights into floats at every step. That takes eight
//! times as long as the rest of the step, or 300 MB if ONNX Runtime is told to keep the result.

use resonant_store::onnx_schema::{Graph, Message, Node};

const HIDDEN: &str = "/model/decoder/layer_norm/Add_1_output_0";
const WEIGHTS: &str = "model.decoder.embed_tokens.weight_transposed_quantized";
const SCALE: &str = "model.decoder.embed_tokens.weight_merged_0_scale";
const ZERO: &str = "model.decoder.embed_tokens.weight_merged_0_zero_point";
const FLOATS: &str = "model.decoder.embed_tokens.weight_transposed";

/// Replaces the two nodes, in each branch of the graph, with one of the same size in bytes.
pub(super) fn keep_quantised(model: &mut [u8]) {
    let name = format!("{FLOATS}_DequantizeLinear");
    let slow = encode(vec![
        node(&[WEIGHTS, SCALE, ZERO], FLOATS, &name, "DequantizeLinear"),
        node(&[HIDDEN, FLOATS], "logits", "/proj_out/MatMul", "MatMul"),
    ]);
    let fast = |padding: usize| {
        let (inputs, name) = ([HIDDEN, WEIGHTS, SCALE, ZERO], "_".repeat(padding));
        let mut node = node(&inputs, "logits", &name, "DynamicQuantizeMatMul");
        node.domain = "com.microsoft".into();
        encode(vec![node])
    };
    let Some(fast) = (0..slow.len()).map(fast).find(|f| f.len() == slow.len()) else {
        return;
    };
    for at in memchr::memmem::find_iter(model, &slow).collect::<Vec<_>>() {
        model[at..at + slow.len()].copy_from_slice(&fast);
    }
}

fn node(inputs: &[&str], output: &str, name: &str, operator: &str) -> Node {
    Node {
        name: name.into(),
        ..Node::new(operator, inputs, output)
    }
}

fn encode(node: Vec<Node>) -> Vec<u8> {
    let graph = Graph {
        node,
        ..Graph::default()
    };
    graph.encode_to_vec()
}
