//! A small network that names the viseme in each hundredth of a second of sound.
//!
//! The `train_hearing` example includes this file, so that training and use cannot drift apart.

use std::{array, f32::consts::TAU};

use resonant_mind::Audio;

/// Measurements a second.
pub const RATE: usize = 100;
const BANDS: usize = 16;
/// The moments around one that the network also hears.
const CONTEXT: [isize; 5] = [-7, -3, 0, 3, 7];
/// The last input, like the last hidden unit, is always 1.
pub const INPUTS: usize = BANDS * CONTEXT.len() + 1;
pub const HIDDEN: usize = 48;

pub struct Network {
    pub first: [[f32; HIDDEN]; INPUTS],
    pub second: [[f32; 15]; HIDDEN],
}

impl Network {
    /// Takes the weights in the order of the fields.
    pub fn new(mut weight: impl FnMut() -> f32) -> Self {
        Self {
            first: array::from_fn(|_| array::from_fn(|_| weight())),
            second: array::from_fn(|_| array::from_fn(|_| weight())),
        }
    }

    /// The hidden units, and a score for each viseme.
    pub fn run(&self, inputs: &[f32; INPUTS]) -> ([f32; HIDDEN], [f32; 15]) {
        let mut hidden = product(inputs, &self.first).map(|sum| sum.max(0.));
        hidden[HIDDEN - 1] = 1.;
        (hidden, product(&hidden, &self.second))
    }
}

fn product<const N: usize>(inputs: &[f32], weights: &[[f32; N]]) -> [f32; N] {
    let mut sums = [0.; N];
    for (input, row) in inputs.iter().zip(weights) {
        for (sum, weight) in sums.iter_mut().zip(row) {
            *sum += input * weight;
        }
    }
    sums
}

/// The network's inputs for each moment: levels in mel bands, against the sound's loud parts.
pub fn features(audio: &Audio) -> impl Iterator<Item = [f32; INPUTS]> {
    let bands = powers(audio, filter_bank(audio.sample_rate() as f32));
    let mut totals: Vec<f32> = bands.iter().map(|powers| powers.iter().sum()).collect();
    totals.sort_by(f32::total_cmp);
    let loud = totals
        .get(totals.len() * 19 / 20)
        .map_or(1., |&total| total.max(1e-8));
    let levels: Vec<_> = bands
        .iter()
        .map(|powers| powers.map(|power| (power / loud + 1e-5).log10() / 1.5 + 1.8))
        .collect();
    (0..levels.len()).map(move |moment| {
        let heard =
            CONTEXT.map(|step| levels[moment.saturating_add_signed(step).min(levels.len() - 1)]);
        array::from_fn(|i| heard.as_flattened().get(i).copied().unwrap_or(1.))
    })
}

/// Band-pass biquads from 150 to 6,400 Hz.
fn filter_bank(sample_rate: f32) -> impl FnMut(f32) -> [f32; BANDS] {
    let filters: [[f32; 3]; BANDS] = array::from_fn(|band| {
        let hertz = 850. * 1.152_f32.powi(band as i32) - 700.;
        let (sin, cos) = (TAU * (hertz / sample_rate).min(0.45)).sin_cos();
        let alpha = sin * 0.06 * (hertz + 700.) / hertz;
        [alpha, -2. * cos, 1. - alpha].map(|x| x / (1. + alpha))
    });
    let [gain, a1, a2] = [0, 1, 2].map(|i| filters.map(|filter| filter[i]));
    let (mut s1, mut s2) = ([0.; BANDS], [0.; BANDS]);
    move |sample| {
        array::from_fn(|i| {
            // The offset keeps the state out of the slow subnormal range during silence.
            let input = gain[i] * (sample + 1e-6);
            let output = input + s1[i];
            (s1[i], s2[i]) = (s2[i] - a1[i] * output, -input - a2[i] * output);
            output
        })
    }
}

/// The mean square of each of a filter's outputs, [`RATE`] times a second.
pub fn powers<const N: usize>(
    audio: &Audio,
    mut filter: impl FnMut(f32) -> [f32; N],
) -> Vec<[f32; N]> {
    let (samples, rate) = (audio.samples(), audio.sample_rate() as usize);
    // A rate this low holds no speech, and would make the result longer than the sound.
    let count = if rate < RATE {
        0
    } else {
        samples.len() * RATE / rate
    };
    let spans: Vec<[f32; N]> = (0..count)
        .map(|index| {
            let span = &samples[index * rate / RATE..(index + 1) * rate / RATE];
            let mut sums = [0.; N];
            for sample in span {
                let outputs = filter(if sample.is_nan() {
                    0.
                } else {
                    sample.clamp(-1., 1.)
                });
                sums = array::from_fn(|i| sums[i] + outputs[i] * outputs[i]);
            }
            sums.map(|sum| sum / span.len() as f32)
        })
        .collect();
    let smoothed = |moment: usize| {
        let [before, after] = [moment.saturating_sub(1), (moment + 1).min(count - 1)];
        array::from_fn(|i| (spans[before][i] + 2. * spans[moment][i] + spans[after][i]) / 4.)
    };
    (0..count).map(smoothed).collect()
}
