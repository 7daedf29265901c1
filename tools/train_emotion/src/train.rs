//! The recipe of the paper's table A.1, with noise added to the embeddings.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use candle_core::{D, Device::Cpu, Tensor, Var, backprop::GradStore};
use candle_nn::{AdamW, Optimizer, ops::log_softmax};
use fastrand::Rng;
use resonant_emotion::Encoder;

use crate::{data::Example, model::Model};

const EPOCHS: usize = 30;
const BATCH: usize = 16;
const FIRST_RATE: f64 = 1e-3;
const LAST_RATE: f64 = 1e-6;
/// The paper clips gradients but gives no limit.
const MAX_GRADIENT_NORM: f32 = 1.;

/// Trains a network, and reports each epoch's number and mean loss.
///
/// `noise` is relative to the embeddings' own spread. Without it the network learns its examples
/// by heart and does worse on new words.
pub fn train(
    encoder: &Encoder,
    examples: &[Example],
    noise: f32,
    random: &mut Rng,
    mut report: impl FnMut(usize, f32),
) -> Result<Model> {
    ensure!(!examples.is_empty(), "there is nothing to train on");
    let (mut embeddings, mut targets) = (Vec::new(), Vec::new());
    for example in examples {
        embeddings.extend(encoder.embed(&example.text)?);
        targets.extend(example.weights.to_array());
    }
    let embeddings = Tensor::from_vec(embeddings, (examples.len(), ()), &Cpu)?;
    let targets = Tensor::from_vec(targets, (examples.len(), ()), &Cpu)?;
    let noise = noise * embeddings.var(0)?.mean_all()?.sqrt()?.to_scalar::<f32>()?;

    let model = Model::new(encoder.dimensions(), random)?;
    let parameters: Vec<Var> = model.parameters().map(|(_, var)| var.clone()).collect();
    let mut optimizer = AdamW::new_lr(parameters.clone(), FIRST_RATE)?;
    let mut order: Vec<u32> = (0..).take(examples.len()).collect();
    for epoch in 0..EPOCHS {
        optimizer.set_learning_rate(learning_rate(epoch));
        random.shuffle(&mut order);
        let mut total = 0.;
        for batch in order.chunks(BATCH) {
            let rows = Tensor::new(batch, &Cpu)?;
            let inputs = jitter(&embeddings.index_select(&rows, 0)?, noise, random)?;
            let logits = model.forward(&inputs, Some(random))?;
            let loss = divergence(&logits, &targets.index_select(&rows, 0)?)?;
            let mut gradients = loss.backward()?;
            clip(&mut gradients, &parameters)?;
            optimizer.step(&gradients)?;
            total += loss.to_scalar::<f32>()? * batch.len() as f32;
        }
        report(epoch + 1, total / examples.len() as f32);
    }
    Ok(model)
}

/// The bytes of a weights file.
pub fn export(model: &Model, encoder: &Encoder) -> Result<Vec<u8>> {
    let tensors = model.parameters().map(|(name, v)| (name, v.as_tensor()));
    let metadata = Some(encoder.weights_metadata());
    Ok(safetensors::serialize(tensors, metadata)?)
}

/// Adds uniform noise whose standard deviation is `deviation`.
fn jitter(x: &Tensor, deviation: f32, random: &mut Rng) -> candle_core::Result<Tensor> {
    let width = deviation * 12_f32.sqrt();
    let noise = (0..x.elem_count()).map(|_| (random.f32() - 0.5) * width);
    x + Tensor::from_vec(noise.collect(), x.shape(), &Cpu)?
}

fn learning_rate(epoch: usize) -> f64 {
    let progress = epoch as f64 / (EPOCHS - 1) as f64;
    LAST_RATE + (FIRST_RATE - LAST_RATE) * (1. + (PI * progress).cos()) / 2.
}

/// The mean Kullback-Leibler divergence of the predictions from the targets.
fn divergence(logits: &Tensor, targets: &Tensor) -> candle_core::Result<Tensor> {
    let log_targets = targets.maximum(f32::MIN_POSITIVE)?.log()?;
    let log_ratios = (log_targets - log_softmax(logits, D::Minus1)?)?;
    (targets * log_ratios)?.sum(D::Minus1)?.mean_all()
}

/// Scales the gradients down together, if their joint norm is over the limit.
fn clip(gradients: &mut GradStore, parameters: &[Var]) -> Result<()> {
    let mut squares = 0.;
    for gradient in parameters.iter().filter_map(|var| gradients.get(var)) {
        squares += gradient.sqr()?.sum_all()?.to_scalar::<f32>()?;
    }
    let scale = MAX_GRADIENT_NORM / squares.sqrt();
    if scale < 1. {
        for var in parameters {
            if let Some(gradient) = gradients.remove(var) {
                gradients.insert(var, (gradient * f64::from(scale))?);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use candle_nn::ops::softmax;
    use resonant_emotion::{EncoderSettings, Pooling, TextAdapter};
    use resonant_mind::EmotionAdapter;
    use resonant_store::Store;

    use super::*;
    use crate::data;

    #[test]
    fn another_encoder_trains_repeatably_and_runs_the_same_in_a_game() {
        let store = Store::default();
        let folder = EncoderSettings::minilm(&store).unwrap().folder;
        let settings = EncoderSettings::new("other", folder, Pooling::First);
        let encoder = Encoder::load(&store, settings).unwrap();
        let table = "fear .9: scared | afraid\nhappiness .9: glad\nanger .6 sadness .4: betrayed";
        let examples = data::parse(table).unwrap();
        let run = |seed| {
            train(
                &encoder,
                &examples,
                0.8,
                &mut Rng::with_seed(seed),
                |_, _| {},
            )
            .unwrap()
        };
        let model = run(1);
        let file = export(&model, &encoder).unwrap();
        assert!(file == export(&run(1), &encoder).unwrap());
        assert!(file != export(&run(2), &encoder).unwrap());

        let embedding = Tensor::new(vec![encoder.embed("uneasy").unwrap()], &Cpu).unwrap();
        let trained = softmax(&model.forward(&embedding, None).unwrap(), D::Minus1).unwrap();
        let adapter = TextAdapter::new(encoder, &file).unwrap();
        let loaded = adapter.weights("uneasy").unwrap().to_array();
        for (trained, loaded) in trained.to_vec2::<f32>().unwrap()[0].iter().zip(loaded) {
            assert!((trained - loaded).abs() < 1e-5, "{trained} and {loaded}");
        }
        for Example { text, weights } in examples {
            let learned = adapter.weights(&text).unwrap();
            assert_eq!(learned.strongest(), weights.strongest(), "{text}");
        }
    }

    #[test]
    fn the_rate_falls_between_the_papers_limits() {
        let rates: Vec<_> = (0..EPOCHS).map(learning_rate).collect();
        assert!(rates.is_sorted_by(|a, b| a > b));
        assert!((rates[0] - 1e-3).abs() < 1e-12 && (rates[EPOCHS - 1] - 1e-6).abs() < 1e-12);
    }

    #[test]
    fn only_long_gradients_are_clipped() {
        for (slope, expected) in [(100., 0.5), (0.25, 0.25)] {
            let vars = [(); 2].map(|()| Var::new(&[0_f32, 0.], &Cpu).unwrap());
            let loss = (vars[0].add(&vars[1]).unwrap() * slope).unwrap();
            let mut gradients = loss.sum_all().unwrap().backward().unwrap();
            clip(&mut gradients, &vars).unwrap();
            for var in &vars {
                let gradient: Vec<f32> = gradients.get(var).unwrap().to_vec1().unwrap();
                assert!(gradient.iter().all(|g| (g - expected).abs() < 1e-6));
            }
        }
    }
}
