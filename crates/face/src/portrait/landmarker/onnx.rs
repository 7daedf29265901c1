//! Puts a translated model together.

pub(super) use resonant_store::onnx_schema::Element;
use resonant_store::onnx_schema::{
    self as schema, Message, Model, Node, OperatorSet, Tensor, Value,
};

const IR_VERSION: i64 = 8;
const OPSET: i64 = 13;

pub(super) enum Attribute<'a> {
    Int(i64),
    Ints(&'a [i64]),
    Text(&'a str),
}

#[derive(Default)]
pub(super) struct Graph(schema::Graph);

impl Graph {
    pub fn input(&mut self, name: &str, shape: &[i64]) {
        self.0.input.push(Value::floats(name, Some(shape)));
    }

    pub fn output(&mut self, name: &str) {
        self.0.output.push(Value::floats(name, None));
    }

    pub fn constant(&mut self, name: &str, element: Element, shape: &[i64], data: &[u8]) {
        self.0.initializer.push(Tensor {
            dims: shape.into(),
            data_type: element as i32,
            name: name.into(),
            raw_data: data.into(),
        });
    }

    pub fn integers(&mut self, name: &str, values: &[i64]) {
        let data: Vec<u8> = values.iter().flat_map(|v| v.to_le_bytes()).collect();
        self.constant(name, Element::I64, &[values.len() as i64], &data);
    }

    pub fn node(&mut self, kind: &str, inputs: &[&str], output: &str, with: &[(&str, Attribute)]) {
        let mut node = Node::new(kind, inputs, output);
        for (name, value) in with {
            let mut it = schema::Attribute {
                name: (*name).into(),
                ..Default::default()
            };
            match *value {
                Attribute::Int(value) => (it.kind, it.i) = (2, Some(value)),
                Attribute::Text(text) => (it.kind, it.s) = (3, Some(text.into())),
                Attribute::Ints(values) => (it.kind, it.ints) = (7, values.into()),
            }
            node.attribute.push(it);
        }
        self.0.node.push(node);
    }

    pub fn into_model(mut self) -> Vec<u8> {
        self.0.name = "model".into();
        let model = Model {
            ir_version: IR_VERSION,
            graph: self.0,
            opset_import: vec![OperatorSet { version: OPSET }],
        };
        model.encode_to_vec()
    }
}
