//! Edits to an ONNX model's bytes.
//!
//! Protobuf merges a message that is appended to another, so adding to the graph needs no parser.

use memchr::memmem;
use resonant_store::protobuf_field as field;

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

pub(crate) struct Graph {
    model: Vec<u8>,
    additions: Vec<u8>,
}

impl Graph {
    pub fn new(model: Vec<u8>) -> Self {
        let additions = Vec::new();
        Self { model, additions }
    }

    pub fn has(&self, tensor: &str) -> bool {
        memmem::find(&self.model, &field(NODE_OUTPUT, tensor)).is_some()
    }

    /// Gives a tensor's producer another name for it, which is returned, so that a new node can feed
    /// its readers.
    pub fn divert(&mut self, tensor: &str) -> Option<String> {
        let produced = field(NODE_OUTPUT, tensor);
        let at = memmem::find(&self.model, &produced)?;
        self.model[at + produced.len() - 1] = b'x';
        Some(format!("{}x", &tensor[..tensor.len() - 1]))
    }

    pub fn input(&mut self, name: &str) {
        self.additions.extend(field(GRAPH_INPUT, tensor(name)));
    }

    pub fn output(&mut self, name: &str) {
        self.additions.extend(field(GRAPH_OUTPUT, tensor(name)));
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], output: &str) {
        let mut node: Vec<u8> = inputs.iter().flat_map(|i| field(NODE_INPUT, i)).collect();
        node.extend(field(NODE_OUTPUT, output));
        node.extend(field(NODE_OPERATOR, operator));
        self.additions.extend(field(GRAPH_NODE, node));
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.model.extend(field(MODEL_GRAPH, self.additions));
        self.model
    }
}

fn tensor(name: &str) -> Vec<u8> {
    [field(VALUE_NAME, name), field(VALUE_TYPE, FLOAT_TENSOR)].concat()
}
