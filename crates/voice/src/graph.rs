//! Edits to an ONNX model's bytes.

use memchr::memmem;
use resonant_store::onnx_schema::{Message, Model, Node, Value};

pub(crate) struct Graph {
    model: Vec<u8>,
    additions: Model,
}

impl Graph {
    pub fn new(model: Vec<u8>) -> Self {
        let additions = Model::default();
        Self { model, additions }
    }

    pub fn has(&self, tensor: &str) -> bool {
        memmem::find(&self.model, &as_output(tensor)).is_some()
    }

    /// Gives a tensor's producer another name for it, which is returned, so that a new node can feed
    /// its readers.
    pub fn divert(&mut self, tensor: &str) -> Option<String> {
        let produced = as_output(tensor);
        let at = memmem::find(&self.model, &produced)?;
        self.model[at + produced.len() - 1] = b'x';
        Some(format!("{}x", &tensor[..tensor.len() - 1]))
    }

    pub fn input(&mut self, name: &str) {
        self.additions.graph.input.push(Value::floats(name, None));
    }

    pub fn output(&mut self, name: &str) {
        self.additions.graph.output.push(Value::floats(name, None));
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], output: &str) {
        (self.additions.graph.node).push(Node::new(operator, inputs, output));
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.model.extend(self.additions.encode_to_vec());
        self.model
    }
}

/// The bytes by which a node names `tensor` as its output.
fn as_output(tensor: &str) -> Vec<u8> {
    Node::new("", &[], tensor).encode_to_vec()
}
