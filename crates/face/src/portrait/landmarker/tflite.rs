//! Translates MediaPipe's TFLite models to ONNX.
//!
//! Inputs and outputs keep TFLite's NHWC layout, and the tensors between are NCHW. Weights are
//! copied as they are, behind nodes that ONNX Runtime folds when it loads the model. Field numbers
//! are those of TFLite's `schema.fbs`.

use super::onnx::{
    Attribute::{Int, Ints, Text},
    Element, Graph,
};

const ADD: u8 = 0;
const CONCATENATION: u8 = 2;
const CONV: u8 = 3;
const DEPTHWISE_CONV: u8 = 4;
const DEQUANTIZE: u8 = 6;
const MAX_POOL: u8 = 17;
const RELU: u8 = 19;
const RESHAPE: u8 = 22;
const PAD: u8 = 34;
const PRELU: u8 = 54;

const TO_NCHW: [i64; 4] = [0, 3, 1, 2];
const TO_NHWC: [i64; 4] = [0, 2, 3, 1];

/// `None` when the model is damaged or needs something that these three models do not.
pub fn to_onnx(bytes: &[u8]) -> Option<Vec<u8>> {
    let model = Table { bytes, at: 0 }.follow(0)?;
    let (codes, buffers) = (model.tables(1)?, model.tables(4)?);
    let source = *model.tables(2)?.first()?;
    let mut graph = Graph::default();

    let mut tensors = Vec::new();
    for (index, table) in source.tables(0)?.into_iter().enumerate() {
        let tensor = Tensor {
            name: format!("t{index}"),
            shape: table.ints(0).unwrap_or_default(),
            data: (buffers.get(table.int(2) as usize)?.vector(0, 1)).unwrap_or_default(),
        };
        if !tensor.data.is_empty() {
            let elements = [Element::F32, Element::F16, Element::I32];
            let element = *elements.get(usize::from(table.byte(1)))?;
            graph.constant(&tensor.name, element, &tensor.shape, tensor.data);
        }
        tensors.push(tensor);
    }
    let listed = |table: Table, field| -> Option<Vec<&Tensor>> {
        let indices = table.ints(field)?.into_iter();
        indices.map(|index| tensors.get(index as usize)).collect()
    };

    let input = *listed(source, 1)?.first()?;
    graph.input("input", &input.shape);
    transpose(&mut graph, "input", &input.name, &TO_NCHW);
    for operator in source.tables(3)? {
        let code = codes.get(operator.int(0) as usize)?.byte(0);
        let (inputs, outputs) = (listed(operator, 1)?, listed(operator, 2)?);
        let options = operator.table(4);
        translate(&mut graph, code, &inputs, outputs.first()?, options)?;
    }
    for output in listed(source, 2)? {
        graph.output(&output.name);
    }
    Some(graph.into_model())
}

struct Tensor<'a> {
    name: String,
    shape: Vec<i64>,
    data: &'a [u8],
}

fn translate(
    graph: &mut Graph,
    code: u8,
    inputs: &[&Tensor],
    output: &Tensor,
    options: Option<Table>,
) -> Option<()> {
    let names: Vec<&str> = inputs.iter().map(|tensor| &*tensor.name).collect();
    let out = &*output.name;
    let helper = &*format!("{out}_helper");
    let unfused = |field| options.is_none_or(|options| options.byte(field) == 0);
    let window = || {
        let padding = ["SAME_UPPER", "VALID"].get(usize::from(options?.byte(0)))?;
        Some((*padding, [options?.int(2), options?.int(1)]))
    };
    match (code, &names[..]) {
        (DEQUANTIZE, _) => graph.node("Cast", &names, out, &[("to", Int(Element::F32 as i64))]),
        (CONV | DEPTHWISE_CONV, &[image, weights, bias]) => {
            let (order, groups, activation) = match code {
                CONV => (TO_NCHW, 1, 3),
                _ => ([3, 0, 1, 2], *inputs[1].shape.get(3)?, 4),
            };
            let (padding, strides) = window().filter(|_| unfused(activation))?;
            transpose(graph, weights, helper, &order);
            let with = [
                ("auto_pad", Text(padding)),
                ("strides", Ints(&strides)),
                ("group", Int(groups)),
            ];
            graph.node("Conv", &[image, helper, bias], out, &with);
        }
        (MAX_POOL, _) if unfused(5) => {
            let (padding, strides) = window()?;
            let with = [
                ("auto_pad", Text(padding)),
                ("strides", Ints(&strides)),
                ("kernel_shape", Ints(&[options?.int(4), options?.int(3)])),
            ];
            graph.node("MaxPool", &names, out, &with);
        }
        (ADD, _) if unfused(0) => graph.node("Add", &names, out, &[]),
        (RELU, _) => graph.node("Relu", &names, out, &[]),
        (PRELU, &[image, slopes]) => {
            transpose(graph, slopes, helper, &[2, 0, 1]);
            graph.node("PRelu", &[image, helper], out, &[]);
        }
        (PAD, &[image, _]) => {
            let pairs: [i64; 8] = integers(inputs[1].data).try_into().ok()?;
            let pads = [0, 1].map(|end| TO_NCHW.map(|axis| pairs[axis as usize * 2 + end]));
            graph.integers(helper, pads.as_flattened());
            graph.node("Pad", &[image, helper], out, &[]);
        }
        (RESHAPE, &[image, ..]) => {
            let shape = &*format!("{out}_shape");
            graph.integers(shape, &output.shape);
            transpose(graph, image, helper, &TO_NHWC);
            graph.node("Reshape", &[helper, shape], out, &[]);
        }
        // In these models it only follows a reshape, so its axis needs no translating.
        (CONCATENATION, _) if unfused(1) => {
            graph.node("Concat", &names, out, &[("axis", Int(options?.int(0)))]);
        }
        _ => return None,
    }
    Some(())
}

fn transpose(graph: &mut Graph, from: &str, to: &str, order: &[i64]) {
    graph.node("Transpose", &[from], to, &[("perm", Ints(order))]);
}

fn integers(bytes: &[u8]) -> Vec<i64> {
    let words = bytes.as_chunks().0.iter();
    words.map(|&word| i32::from_le_bytes(word).into()).collect()
}

/// A FlatBuffers table. Absent scalars are 0.
#[derive(Clone, Copy)]
struct Table<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Table<'a> {
    fn read<const N: usize>(self, at: usize) -> Option<[u8; N]> {
        self.bytes.get(at..)?.first_chunk().copied()
    }

    fn follow(self, pointer: usize) -> Option<Self> {
        let at = pointer + u32::from_le_bytes(self.read(pointer)?) as usize;
        Some(Self { at, ..self })
    }

    fn field(self, field: usize) -> Option<usize> {
        let back = i32::from_le_bytes(self.read(self.at)?);
        let vtable = self.at.checked_add_signed(-(back as isize))?;
        let entry = |offset| Some(usize::from(u16::from_le_bytes(self.read(vtable + offset)?)));
        let slot = 4 + 2 * field;
        let offset = if slot < entry(0)? { entry(slot)? } else { 0 };
        (offset != 0).then_some(self.at + offset)
    }

    fn byte(self, field: usize) -> u8 {
        let bytes = self.field(field).and_then(|at| self.read(at));
        bytes.map_or(0, u8::from_le_bytes)
    }

    fn int(self, field: usize) -> i64 {
        let bytes = self.field(field).and_then(|at| self.read(at));
        bytes.map_or(0, i32::from_le_bytes).into()
    }

    fn table(self, field: usize) -> Option<Self> {
        self.follow(self.field(field)?)
    }

    fn vector(self, field: usize, item_bytes: usize) -> Option<&'a [u8]> {
        let at = self.table(field)?.at;
        let length = u32::from_le_bytes(self.read(at)?) as usize;
        self.bytes.get(at + 4..)?.get(..length * item_bytes)
    }

    fn ints(self, field: usize) -> Option<Vec<i64>> {
        self.vector(field, 4).map(integers)
    }

    fn tables(self, field: usize) -> Option<Vec<Self>> {
        let first = self.table(field)?.at + 4;
        let pointers = (0..self.vector(field, 4)?.len()).step_by(4);
        pointers.map(|offset| self.follow(first + offset)).collect()
    }
}
