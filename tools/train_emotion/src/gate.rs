//! Trains the gate that tells speech which shows a feeling from plain speech: a logistic regression on
//! the encoder's embedding. The lines are model-written and model-labelled.

use anyhow::Result;
use candle_core::{Device::Cpu, Tensor};
use resonant_emotion::{Encoder, TextAdapter};
use resonant_mind::EmotionAdapter;

/// Plain lines, and lines that show a feeling.
const TRAINING: [&str; 2] = [
    include_str!("../data/speech-plain.txt"),
    include_str!("../data/speech-felt.txt"),
];
/// The same, from a writer who had not seen those.
const TEST: [&str; 2] = [
    include_str!("../data/speech-plain-test.txt"),
    include_str!("../data/speech-felt-test.txt"),
];
const STEPS: usize = 3000;
const RATE: f64 = 4.;
const DECAY: f64 = 1e-4;
/// A feeling that is missed leaves the face and the voice to decide, and a false one overrules them.
const CAUTION: f64 = 0.5;

pub fn train(encoder: &Encoder) -> Result<Vec<u8>> {
    let (mut rows, mut labels) = (Vec::new(), Vec::new());
    for (label, lines) in [0_f32, 1.].into_iter().zip(TRAINING) {
        let is_unseen = |line: &&str| !TEST.iter().any(|it| it.lines().any(|it| it == *line));
        for line in lines.lines().filter(is_unseen) {
            rows.push(encoder.embed(line)?);
            labels.push([label]);
        }
    }
    let x = Tensor::new(rows, &Cpu)?;
    let (mean, y) = (
        x.mean_keepdim(0)?,
        Tensor::from_vec(labels.concat(), (labels.len(), 1), &Cpu)?,
    );
    let x = x.broadcast_sub(&mean)?;
    let (mut weight, mut bias) = (mean.zeros_like()?, y.mean(0)?.zeros_like()?);
    for _ in 0..STEPS {
        let logits = x.matmul(&weight.t()?)?.broadcast_add(&bias)?;
        let misses = (candle_nn::ops::sigmoid(&logits)? - &y)?;
        let slope = (misses.t()?.matmul(&x)? / labels.len() as f64)?;
        weight = ((weight * (1. - RATE * DECAY))? - (slope * RATE)?)?;
        bias = (bias - misses.mean(0)?)?;
    }
    let bias = ((bias - (&weight * mean)?.sum(1)?)? - CAUTION)?;
    let tensors = [("gate.weight", weight), ("gate.bias", bias)];
    Ok(safetensors::serialize(
        tensors,
        Some(encoder.weights_metadata()),
    )?)
}

pub fn report(adapter: &TextAdapter) -> Result<()> {
    for (kind, lines) in ["plain", "felt"].into_iter().zip(TEST) {
        let passed = lines.lines().map(|line| adapter.shows_feeling(line));
        let passed = passed.collect::<Result<Vec<_>, _>>()?;
        let count = passed.iter().filter(|it| **it).count();
        println!(
            "{count} of {} {kind} lines are taken to show a feeling",
            passed.len()
        );
    }
    Ok(())
}
