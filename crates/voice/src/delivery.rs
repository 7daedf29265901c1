//! How a line is said: its pace, its loudness and the pause after it.

use resonant_mind::{Emotion, EmotionWeights};

/// The level of neutral speech, in dB below full scale. It leaves headroom for anger.
const LEVEL: f32 = -23.;
/// The share of the actors' change in loudness that is kept, so that no line jumps out of a mix.
const LOUDNESS_KEPT: f32 = 0.4;
const CEILING: f32 = 0.97;
const PAUSE_SECONDS: f32 = 0.28;
/// Loudness is measured in blocks of this many samples, about 12 ms.
const BLOCK: usize = 256;
/// A block with less than this share of the loudest block's power (-30 dB) is a pause.
const QUIET: f32 = 1e-3;

/// What an emotion does to a voice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery {
    /// How long the line takes, against a neutral one.
    pub duration: f32,
    decibels: f32,
}

impl Delivery {
    pub fn new(emotion: EmotionWeights) -> Self {
        let blend = |measure: fn((f32, f32)) -> f32| -> f32 {
            emotion.iter().map(|(e, w)| w * measure(acted(e))).sum()
        };
        Self {
            duration: blend(|(duration, _)| duration),
            decibels: blend(|(_, decibels)| decibels) * LOUDNESS_KEPT,
        }
    }

    /// Brings a sentence to this delivery's loudness, and makes it end in a pause.
    pub fn finish(self, samples: &mut Vec<f32>, sample_rate: u32) {
        let powers: Vec<f32> = samples
            .chunks(BLOCK)
            .map(|block| block.iter().map(|s| s * s).sum::<f32>() / BLOCK as f32)
            .collect();
        let floor = powers.iter().copied().fold(0., f32::max) * QUIET;
        let sounding: Vec<f32> = powers.iter().copied().filter(|&p| p > floor).collect();
        if !sounding.is_empty() {
            let level = (sounding.iter().sum::<f32>() / sounding.len() as f32).sqrt();
            let peak = samples.iter().fold(0., |peak, s| s.abs().max(peak));
            let gain = (10f32.powf((LEVEL + self.decibels) / 20.) / level).min(CEILING / peak);
            samples.iter_mut().for_each(|sample| *sample *= gain);
        }

        // A sentence that stopped dead would click.
        for (from_end, sample) in samples.iter_mut().rev().take(BLOCK).enumerate() {
            *sample *= from_end as f32 / BLOCK as f32;
        }
        let paused = powers.iter().rev().take_while(|&&p| p <= floor).count() * BLOCK;
        let pause = (PAUSE_SECONDS * self.duration * sample_rate as f32) as usize;
        samples.resize(samples.len() + pause.saturating_sub(paused), 0.);
    }
}

/// Duration and loudness in dB against neutral speech: medians of 16 actors at normal intensity in
/// RAVDESS (Livingstone and Russo). It has no contempt, which is taken as half of disgust.
fn acted(emotion: Emotion) -> (f32, f32) {
    match emotion {
        Emotion::Contempt => (1.1, 0.5),
        Emotion::Sadness => (1.09, -2.),
        Emotion::Happiness => (1., 5.),
        Emotion::Surprise => (0.94, 5.),
        Emotion::Anger => (1.17, 10.),
        Emotion::Disgust => (1.19, 1.),
        Emotion::Fear => (0.99, 5.),
        Emotion::Neutral => (1., 0.),
    }
}
