//! Fits the reader's two networks with Adam, by cross-entropy against the blend that was meant.

use std::array;

use fastrand::Rng;
use resonant_senses::training::{Measures, Network, Reader};

use crate::{
    examples::{self, Example, gaussian, pick},
    faces::Person,
};

const EXAMPLES: usize = 4000;
const STEPS: usize = 2000;
const BATCH: usize = 48;
const LEARNING_RATE: f32 = 0.004;
const WEIGHT_DECAY: f32 = 0.0005;
/// Added to each scaled measure, so that no single one is trusted.
const NOISE: f32 = 0.25;
/// How much each of a place's measures counts. Light and wrinkles depend on the lamps too.
const TRUST: [f32; 4] = [1., 1., 0.7, 0.7];

pub fn reader(people: &[&Person], random: &mut Rng) -> Reader {
    let average = examples::average_face(people);
    let [familiar, stranger] = [None, Some(&average)].map(|average| {
        let examples = (0..EXAMPLES).map(|_| examples::draw(people, average, random));
        network(examples.collect(), random)
    });
    Reader {
        average,
        familiar,
        stranger,
    }
}

fn network(mut examples: Vec<Example>, random: &mut Rng) -> Network {
    let scales = scales(&examples);
    for example in &mut examples {
        multiply(&mut example.change.0, &scales);
    }
    let noises: Vec<[f32; Measures::LENGTH]> = (0..EXAMPLES)
        .map(|_| array::from_fn(|_| gaussian(random) * NOISE))
        .collect();

    let mut network = Network::from_fn(|| gaussian(random) * 0.03);
    let mut moments = vec![[0f32; 2]; network.numbers().count()];
    for step in 0..STEPS {
        let mut gradient = Network::from_fn(|| 0.);
        for _ in 0..BATCH {
            let (example, noise) = (pick(&examples, random), pick(&noises, random));
            let noisy = Example {
                change: Measures(array::from_fn(|i| example.change.0[i] + noise[i])),
                emotion: example.emotion,
            };
            add_gradient(&network, &noisy, &mut gradient);
        }
        let rate = LEARNING_RATE * (1. - step as f32 / STEPS as f32);
        let hidden = network.hidden.as_flattened_mut().iter_mut();
        let weights = hidden.chain(network.output.as_flattened_mut());
        for ((weight, slope), [mean, square]) in weights.zip(gradient.numbers()).zip(&mut moments) {
            let slope = slope / BATCH as f32 + WEIGHT_DECAY * *weight;
            *mean += 0.1 * (slope - *mean);
            *square += 0.01 * (slope * slope - *square);
            *weight -= rate * *mean / (square.sqrt() + 1e-6);
        }
    }
    // With the scales folded in, the network takes measures as they come.
    for unit in &mut network.hidden {
        multiply(unit, &scales);
    }
    network
}

/// Factors that bring the measures to about the same size, without blowing up the stillest.
fn scales(examples: &[Example]) -> [f32; Measures::LENGTH] {
    let sizes: [f32; Measures::LENGTH] = array::from_fn(|i| {
        let squares = examples.iter().map(|example| example.change.0[i].powi(2));
        (squares.sum::<f32>() / examples.len() as f32).sqrt()
    });
    array::from_fn(|i| {
        let alike = sizes.iter().skip(i % TRUST.len()).step_by(TRUST.len());
        let usual = alike.clone().sum::<f32>() / alike.count() as f32;
        TRUST[i % TRUST.len()] / (sizes[i] + 0.2 * usual)
    })
}

fn add_gradient(network: &Network, example: &Example, gradient: &mut Network) {
    let (units, read) = network.run(&example.change);
    let mut blames = [0.; Network::UNITS];
    for (emotion, weight) in read.iter() {
        let error = weight - example.emotion[emotion];
        add(&mut blames, &network.output[emotion as usize], error);
        let slopes = &mut gradient.output[emotion as usize];
        add(slopes, &units, error);
        slopes[Network::UNITS] += error;
    }
    for unit in (0..Network::UNITS).filter(|&unit| units[unit] > 0.) {
        let slopes = &mut gradient.hidden[unit];
        add(slopes, &example.change.0, blames[unit]);
        slopes[Measures::LENGTH] += blames[unit];
    }
}

fn add(sums: &mut [f32], values: &[f32], times: f32) {
    sums.iter_mut()
        .zip(values)
        .for_each(|(s, v)| *s += v * times);
}

fn multiply(values: &mut [f32], factors: &[f32]) {
    values.iter_mut().zip(factors).for_each(|(v, f)| *v *= f);
}
