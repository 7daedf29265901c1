//! The paper's network, in the form that candle can train.
//!
//! candle's generator cannot be seeded on a CPU, so the first weights and the dropout masks come
//! from one that can.

use candle_core::{DType, Device::Cpu, Result, Tensor, Var};
use candle_nn::{Linear, Module, ops::layer_norm_slow};
use fastrand::Rng;
use resonant_mind::Emotion;

const HIDDEN: usize = 256;
const DROPOUT: f32 = 0.1;
const NORM_EPSILON: f32 = 1e-5;

pub struct Model {
    hidden: [(Layer, Layer); 2],
    output: Layer,
}

impl Model {
    pub fn new(inputs: usize, random: &mut Rng) -> Result<Self> {
        Ok(Self {
            hidden: [
                (Layer::linear(inputs, HIDDEN, random)?, Layer::norm()?),
                (Layer::linear(HIDDEN, HIDDEN, random)?, Layer::norm()?),
            ],
            output: Layer::linear(HIDDEN, Emotion::ALL.len(), random)?,
        })
    }

    /// The logits for a batch of embeddings. Dropout is on if there is a generator for it.
    pub fn forward(&self, embeddings: &Tensor, mut dropout: Option<&mut Rng>) -> Result<Tensor> {
        let mut x = embeddings.clone();
        for (linear, norm) in &self.hidden {
            // The fused LayerNorm has no gradient.
            x = layer_norm_slow(&linear.apply(&x)?, &norm.weight, &norm.bias, NORM_EPSILON)?;
            x = x.relu()?;
            if let Some(random) = &mut dropout {
                let keep = |_| f32::from(random.f32() >= DROPOUT) / (1. - DROPOUT);
                let mask = (0..x.elem_count()).map(keep).collect();
                x = x.mul(&Tensor::from_vec(mask, x.shape(), &Cpu)?)?;
            }
        }
        self.output.apply(&x)
    }

    /// Every trained tensor, under its name in the weights file.
    pub fn parameters(&self) -> impl Iterator<Item = (String, &Var)> {
        let [(hidden1, norm1), (hidden2, norm2)] = &self.hidden;
        let layers = [
            ("hidden1", hidden1),
            ("norm1", norm1),
            ("hidden2", hidden2),
            ("norm2", norm2),
            ("output", &self.output),
        ];
        layers.into_iter().flat_map(|(name, layer)| {
            [
                (format!("{name}.weight"), &layer.weight),
                (format!("{name}.bias"), &layer.bias),
            ]
        })
    }
}

struct Layer {
    weight: Var,
    bias: Var,
}

impl Layer {
    /// Starts as PyTorch's linear layers do.
    fn linear(inputs: usize, outputs: usize, random: &mut Rng) -> Result<Self> {
        let bound = (inputs as f32).sqrt().recip();
        let mut uniform = |count| {
            (0..count)
                .map(|_| (random.f32() * 2. - 1.) * bound)
                .collect()
        };
        Ok(Self {
            weight: Var::from_vec(uniform(outputs * inputs), (outputs, inputs), &Cpu)?,
            bias: Var::from_vec(uniform(outputs), outputs, &Cpu)?,
        })
    }

    fn norm() -> Result<Self> {
        Ok(Self {
            weight: Var::ones(HIDDEN, DType::F32, &Cpu)?,
            bias: Var::zeros(HIDDEN, DType::F32, &Cpu)?,
        })
    }

    fn apply(&self, x: &Tensor) -> Result<Tensor> {
        let (weight, bias) = (self.weight.as_tensor(), self.bias.as_tensor());
        Linear::new(weight.clone(), Some(bias.clone())).forward(x)
    }
}
