//! Edits the decoder's bytes so that its last layer stays in integers.
//!
//! As exported, it turns its 26 million word weights into floats at every step. That takes eight
//! times as long as the rest of the step, or 300 MB if ONNX Runtime is told to keep the result.

use resonant_store::protobuf_field as field;

const HIDDEN: &str = "/model/decoder/layer_norm/Add_1_output_0";
const WEIGHTS: &str = "model.decoder.embed_tokens.weight_transposed_quantized";
const SCALE: &str = "model.decoder.embed_tokens.weight_merged_0_scale";
const ZERO: &str = "model.decoder.embed_tokens.weight_merged_0_zero_point";
const FLOATS: &str = "model.decoder.embed_tokens.weight_transposed";

// Field numbers of onnx.proto.
const GRAPH_NODE: u8 = 1;
const NODE_INPUT: u8 = 1;
const NODE_OUTPUT: u8 = 2;
const NODE_NAME: u8 = 3;
const NODE_OPERATOR: u8 = 4;
const NODE_DOMAIN: u8 = 7;

/// Replaces the two nodes, in each branch of the graph, with one of the same size in bytes.
pub(super) fn keep_quantised(model: &mut [u8]) {
    let name = format!("{FLOATS}_DequantizeLinear");
    let slow = [
        node(&[WEIGHTS, SCALE, ZERO], FLOATS, &name, "DequantizeLinear"),
        node(&[HIDDEN, FLOATS], "logits", "/proj_out/MatMul", "MatMul"),
    ]
    .map(|node| field(GRAPH_NODE, node))
    .concat();
    let fast = |padding: usize| {
        let (inputs, name) = ([HIDDEN, WEIGHTS, SCALE, ZERO], "_".repeat(padding));
        let mut node = node(&inputs, "logits", &name, "DynamicQuantizeMatMul");
        node.extend(field(NODE_DOMAIN, "com.microsoft"));
        field(GRAPH_NODE, node)
    };
    let Some(fast) = (0..slow.len()).map(fast).find(|f| f.len() == slow.len()) else {
        return;
    };
    for at in memchr::memmem::find_iter(model, &slow).collect::<Vec<_>>() {
        model[at..at + slow.len()].copy_from_slice(&fast);
    }
}

fn node(inputs: &[&str], output: &str, name: &str, operator: &str) -> Vec<u8> {
    let mut node: Vec<u8> = inputs.iter().flat_map(|i| field(NODE_INPUT, i)).collect();
    node.extend(field(NODE_OUTPUT, output));
    node.extend(field(NODE_NAME, name));
    node.extend(field(NODE_OPERATOR, operator));
    node
}
