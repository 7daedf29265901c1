//! Edits a Piper model's bytes so that it gives its phoneme lengths and takes its noise.
//!
//! Protobuf merges a message that is appended to another, so adding to the graph needs no parser.

use resonant_store::protobuf_field as field;

/// The output that holds each symbol's length in frames.
pub(super) const LENGTHS: &str = "/Ceil_output_0";
/// The input that varies the rhythm: 1 x 2 x any length.
pub(super) const RHYTHM_NOISE: &str = "rhythm_noise";
/// The input that varies the sound: 1 x 192 x any length.
pub(super) const SOUND_NOISE: &str = "sound_noise";

/// Each new input, the random tensor that it replaces, and a tensor of the same shape.
const NOISES: [[&str; 3]; 2] = [
    [
        RHYTHM_NOISE,
        "/dp/RandomNormalLike_output_0",
        "/dp/ConstantOfShape_output_0",
    ],
    [
        SOUND_NOISE,
        "/RandomNormalLike_output_0",
        "/Transpose_3_output_0",
    ],
];

// Field numbers of onnx.proto.
const MODEL_GRAPH: u8 = 7;
const GRAPH_NODE: u8 = 1;
const GRAPH_INPUT: u8 = 11;
const GRAPH_OUTPUT: u8 = 12;
const NODE_INPUT: u8 = 1;
const NODE_OUTPUT: u8 = 2;
const NODE_OPERATOR: u8 = 4;
const VALUE_NAME: u8 = 1;
const VALUE_TYPE: u8 = 2;
/// A `TypeProto` for a tensor of `f32` of any shape.
const FLOAT_TENSOR: [u8; 4] = [0x0a, 2, 0x08, 1];

/// `None` when the bytes are not a graph that Piper exported.
pub(super) fn edit(mut model: Vec<u8>) -> Option<Vec<u8>> {
    let mut additions = field(GRAPH_OUTPUT, tensor(LENGTHS));
    // ONNX Runtime's generators cannot be reset between runs, so a seed would not repeat a line.
    for [input, random, like] in NOISES {
        let produced = field(NODE_OUTPUT, random);
        let at = model.windows(produced.len()).position(|b| b == produced)?;
        // Renaming the generator's output leaves it unused.
        model[at + produced.len() - 1] = b'x';
        let shape = format!("{input}_shape");
        additions.extend(field(GRAPH_INPUT, tensor(input)));
        additions.extend(node("Shape", &[like], &shape));
        // Resizing picks the nearest values, so the noise keeps its distribution.
        additions.extend(node("Resize", &[input, "", "", &shape], random));
    }
    model.extend(field(MODEL_GRAPH, additions));
    Some(model)
}

fn tensor(name: &str) -> Vec<u8> {
    [field(VALUE_NAME, name), field(VALUE_TYPE, FLOAT_TENSOR)].concat()
}

fn node(operator: &str, inputs: &[&str], output: &str) -> Vec<u8> {
    let mut node: Vec<u8> = inputs.iter().flat_map(|i| field(NODE_INPUT, i)).collect();
    node.extend(field(NODE_OUTPUT, output));
    node.extend(field(NODE_OPERATOR, operator));
    field(GRAPH_NODE, node)
}
