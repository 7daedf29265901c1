//! Trains the network that hears visemes, on Piper's speech and its exact timings.
//!
//! `train_hearing FILE` writes the weights, and scores them on a voice and sentences left out.
#![expect(clippy::print_stdout, reason = "this is a command")]

#[path = "../../src/track/hearing/network.rs"]
mod network;

use std::{array, env, error::Error, fs};

use fastrand::Rng;
use network::{HIDDEN, INPUTS, Network, RATE};
use resonant_mind::{Audio, EmotionWeights, Speech, SpeechRequest, Viseme, Voice};
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

/// Model-written.
const SENTENCES: &str = include_str!("sentences.txt");
const VARIANTS: usize = 6;
const EPOCHS: u32 = 8;

type Moment = ([f32; INPUTS], usize);

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: train_hearing FILE")?;
    let (piper, mut random) = (
        EmbeddedVoices::new(Store::default()).preferring_kokoro(false),
        Rng::with_seed(1),
    );
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for (speaker, voice) in piper.cast().iter().enumerate() {
        for (index, text) in SENTENCES.lines().enumerate() {
            let say = || piper.speak(&SpeechRequest::new(text, voice, EmotionWeights::NEUTRAL));
            match (speaker == 0, index % 6 == 5) {
                (true, true) => held_out.extend(moments(&say()?, 1., 0., 0., &mut random)),
                (false, false) => {
                    let speech = say()?;
                    for _ in 0..VARIANTS {
                        let [speed, tilt, noise] = [(); 3].map(|()| random.f32());
                        let (speed, noise) = (0.86 + 0.3 * speed, 0.006 * noise.powi(3));
                        training.extend(moments(
                            &speech,
                            speed,
                            1.5 * tilt - 0.75,
                            noise,
                            &mut random,
                        ));
                    }
                }
                _ => {}
            }
        }
    }

    let mut network = Network::new(|| (random.f32() - 0.5) * 0.25);
    for epoch in 0..EPOCHS {
        random.shuffle(&mut training);
        for moment in &training {
            learn(&mut network, moment, 0.004 * 0.65_f32.powi(epoch as i32));
        }
    }
    let right = |(inputs, viseme): &&Moment| {
        let (_, scores) = network.run(inputs);
        scores.iter().all(|&score| score <= scores[*viseme])
    };
    println!(
        "held out: {} of {} moments",
        held_out.iter().filter(right).count(),
        held_out.len()
    );
    for viseme in Viseme::ALL {
        let all = || held_out.iter().filter(|moment| moment.1 == viseme as usize);
        println!(
            "{viseme:?}: {} of {}",
            all().filter(right).count(),
            all().count()
        );
    }
    let weights = network
        .first
        .as_flattened()
        .iter()
        .chain(network.second.as_flattened());
    Ok(fs::write(
        path,
        weights
            .flat_map(|weight| weight.to_le_bytes())
            .collect::<Vec<_>>(),
    )?)
}

/// The speech as another speaker and microphone might give it.
fn moments(speech: &Speech, speed: f32, tilt: f32, noise: f32, random: &mut Rng) -> Vec<Moment> {
    let samples = speech.audio.samples().windows(2);
    let samples: Vec<f32> = samples
        .map(|pair| 0.5 * (pair[1] + tilt * pair[0]) + noise * (random.f32() - 0.5))
        .collect();
    let audio = Audio::new(samples, (speech.audio.sample_rate() as f32 * speed) as u32);
    let label = |index: usize| {
        let time = (index as f32 + 0.5) / RATE as f32 * speed;
        let sound = speech
            .visemes
            .iter()
            .find(|sound| (sound.start..sound.end).contains(&time));
        sound.map_or(Viseme::Sil, |sound| sound.viseme) as usize
    };
    network::features(&audio).zip((0..).map(label)).collect()
}

/// One step down the gradient of the cross-entropy.
fn learn(network: &mut Network, (inputs, viseme): &Moment, rate: f32) {
    let (hidden, scores) = network.run(inputs);
    let best = scores.into_iter().fold(f32::MIN, f32::max);
    let odds = scores.map(|score| (score - best).exp());
    let total: f32 = odds.iter().sum();
    let errors: [f32; 15] = array::from_fn(|i| odds[i] / total - f32::from(i == *viseme));
    let blame: [f32; HIDDEN] = array::from_fn(|unit| {
        let through = network.second[unit]
            .iter()
            .zip(errors)
            .map(|(weight, error)| weight * error);
        through.sum::<f32>() * f32::from(hidden[unit] > 0.)
    });
    descend(
        &mut network.second,
        &hidden,
        errors.map(|error| error * rate),
    );
    descend(&mut network.first, inputs, blame.map(|error| error * rate));
}

fn descend<const N: usize>(weights: &mut [[f32; N]], inputs: &[f32], steps: [f32; N]) {
    for (row, input) in weights.iter_mut().zip(inputs) {
        for (weight, step) in row.iter_mut().zip(steps) {
            *weight -= input * step;
        }
    }
}
