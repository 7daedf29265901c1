//! Writes the little of ONNX's protobuf schema that a translated model needs.

const IR_VERSION: i64 = 8;
const OPSET: i64 = 13;

/// ONNX's element types.
#[derive(Clone, Copy)]
pub(super) enum Element {
    F32 = 1,
    I32 = 6,
    I64 = 7,
    F16 = 10,
}

pub(super) enum Attribute<'a> {
    Int(i64),
    Ints(&'a [i64]),
    Text(&'a str),
}

#[derive(Default)]
pub(super) struct Graph(Message);

impl Graph {
    pub fn input(&mut self, name: &str, shape: &[i64]) {
        let mut dimensions = Message::default();
        for &length in shape {
            dimensions.bytes(1, Message::default().int(1, length));
        }
        self.value(11, name, Message::default().bytes(2, dimensions));
    }

    pub fn output(&mut self, name: &str) {
        self.value(12, name, &mut Message::default());
    }

    pub fn constant(&mut self, name: &str, element: Element, shape: &[i64], data: &[u8]) {
        let mut tensor = Message::default();
        tensor.ints(1, shape).int(2, element as i64);
        self.0.bytes(5, tensor.bytes(8, name).bytes(9, data));
    }

    pub fn integers(&mut self, name: &str, values: &[i64]) {
        let data: Vec<u8> = values.iter().flat_map(|v| v.to_le_bytes()).collect();
        self.constant(name, Element::I64, &[values.len() as i64], &data);
    }

    pub fn node(&mut self, kind: &str, inputs: &[&str], output: &str, with: &[(&str, Attribute)]) {
        let mut node = Message::default();
        for input in inputs {
            node.bytes(1, input);
        }
        node.bytes(2, output).bytes(4, kind);
        for (name, value) in with {
            let mut attribute = Message::default();
            match value {
                Attribute::Int(value) => attribute.int(20, 2).int(3, *value),
                Attribute::Text(text) => attribute.int(20, 3).bytes(4, text),
                Attribute::Ints(values) => attribute.int(20, 7).ints(8, values),
            };
            node.bytes(5, attribute.bytes(1, name));
        }
        self.0.bytes(1, node);
    }

    pub fn into_model(mut self) -> Vec<u8> {
        let mut model = Message::default();
        model
            .int(1, IR_VERSION)
            .bytes(7, self.0.bytes(2, "model"))
            .bytes(8, Message::default().int(2, OPSET));
        model.0
    }

    fn value(&mut self, field: u64, name: &str, tensor: &mut Message) {
        let (mut kind, mut value) = (Message::default(), Message::default());
        kind.bytes(1, tensor.int(1, Element::F32 as i64));
        self.0.bytes(field, value.bytes(1, name).bytes(2, kind));
    }
}

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn int(&mut self, field: u64, value: i64) -> &mut Self {
        self.varint(field << 3).varint(value as u64)
    }

    fn ints(&mut self, field: u64, values: &[i64]) -> &mut Self {
        values.iter().fold(self, |this, &v| this.int(field, v))
    }

    fn bytes(&mut self, field: u64, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.varint(field << 3 | 2).varint(bytes.len() as u64);
        self.0.extend(bytes);
        self
    }

    fn varint(&mut self, mut value: u64) -> &mut Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
