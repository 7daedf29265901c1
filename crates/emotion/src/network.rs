//! The trained network's forward pass, which is too small to need a library.

use std::fmt;

use resonant_mind::{Emotion, EmotionWeights, Error, ErrorKind};
use safetensors::{Dtype, SafeTensors};

const HIDDEN: usize = 256;
const NORM_EPSILON: f32 = 1e-5;

/// Two hidden layers, each with LayerNorm and ReLU, and then a softmax over the emotions.
pub(crate) struct Network {
    hidden: [(Linear, LayerNorm); 2],
    output: Linear,
}

impl Network {
    pub(crate) fn read(file: &[u8], inputs: usize) -> Result<Self, Error> {
        let file = open(file)?;
        let linear = |name, inputs, outputs| Linear::read(&file, name, inputs, outputs);
        let norm = |name: &str| {
            Ok::<_, Error>(LayerNorm {
                weight: tensor(&file, &format!("{name}.weight"), &[HIDDEN])?,
                bias: tensor(&file, &format!("{name}.bias"), &[HIDDEN])?,
            })
        };
        Ok(Self {
            hidden: [
                (linear("hidden1", inputs, HIDDEN)?, norm("norm1")?),
                (linear("hidden2", HIDDEN, HIDDEN)?, norm("norm2")?),
            ],
            output: linear("output", HIDDEN, Emotion::ALL.len())?,
        })
    }

    pub(crate) fn forward(&self, mut values: Vec<f32>) -> EmotionWeights {
        for (linear, norm) in &self.hidden {
            let sums = linear.forward(&values);
            values = norm.forward(&sums).map(|x| x.max(0.)).collect();
        }
        let logits = self.output.forward(&values);
        let peak = logits.iter().copied().fold(f32::MIN, f32::max);
        EmotionWeights::new(std::array::from_fn(|i| (logits[i] - peak).exp()))
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub(crate) struct Linear {
    /// One row for each output.
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn read(
        file: &SafeTensors,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, Error> {
        Ok(Self {
            weight: tensor(file, &format!("{name}.weight"), &[outputs, inputs])?,
            bias: tensor(file, &format!("{name}.bias"), &[outputs])?,
        })
    }

    pub fn forward(&self, input: &[f32]) -> Vec<f32> {
        let dot = |row: &[f32]| row.iter().zip(input).map(|(w, x)| w * x).sum::<f32>();
        let rows = self.weight.chunks_exact(input.len());
        rows.zip(&self.bias).map(|(row, b)| dot(row) + b).collect()
    }
}

struct LayerNorm {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl LayerNorm {
    fn forward(&self, input: &[f32]) -> impl Iterator<Item = f32> {
        let count = input.len() as f32;
        let mean = input.iter().sum::<f32>() / count;
        let variance = input.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / count;
        let spread = (variance + NORM_EPSILON).sqrt();
        let learned = self.weight.iter().zip(&self.bias);
        learned
            .zip(input)
            .map(move |((w, b), x)| (x - mean) / spread * w + b)
    }
}

pub(crate) fn open(file: &[u8]) -> Result<SafeTensors<'_>, Error> {
    SafeTensors::deserialize(file).map_err(ErrorKind::ModelCorrupt.about("not a safetensors file"))
}

fn tensor(file: &SafeTensors, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
    let corrupt = |cause| Err(Error::new(ErrorKind::ModelCorrupt, cause).about(name));
    let view = file
        .tensor(name)
        .map_err(ErrorKind::ModelCorrupt.about(name))?;
    if view.dtype() != Dtype::F32 || view.shape() != shape {
        let (dtype, found) = (view.dtype(), view.shape());
        return corrupt(format!("expected F32 {shape:?}, found {dtype:?} {found:?}"));
    }
    let (words, _) = view.data().as_chunks();
    let values: Vec<_> = words.iter().copied().map(f32::from_le_bytes).collect();
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => corrupt(format!("holds {value}")),
        None => Ok(values),
    }
}
