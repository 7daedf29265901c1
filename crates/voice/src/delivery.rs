//! How a line is said: its pitch, pace, loudness and brightness, and the pause after it.

use std::array;

use biquad::{Biquad, Coefficients, DirectForm2Transposed, Q_BUTTERWORTH_F32, ToHertz, Type};
use resonant_mind::{EmotionWeights, acted_voice};

use crate::said::Said;

/// The level of neutral speech, in dB below full scale. It leaves headroom for anger.
const LEVEL: f32 = -26.;
/// Few lines are all one emotion, so a weight of 0.8 moves the voice as far as an actor does.
const INTENSITY: f32 = 1.25;
/// The share of the actors' change in loudness that is kept, so that no line jumps out of a mix.
const LOUDNESS_KEPT: f32 = 0.65;
/// Peaks past this are rounded off.
const KNEE: f32 = 0.7;
const CEILING: f32 = 0.97;
const PAUSE_SECONDS: f32 = 0.28;
/// Loudness is measured in blocks of this many samples, about 12 ms.
const BLOCK: usize = 256;
/// A block with less than this share of the loudest block's power (-30 dB) is a pause.
const QUIET: f32 = 1e-3;
/// Under this share (-50 dB), not even a breath is left.
const SILENT: f32 = 1e-5;

/// What an emotion does to a voice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery {
    /// In semitones.
    pub pitch: f32,
    /// Semitones that are added to the span from the 10th to the 90th percentile of the pitch.
    range: f32,
    decibels: f32,
    /// How long the line takes, against a neutral one.
    pub duration: f32,
    /// The change of the energy above 1 kHz against that below, in dB.
    brightness: f32,
}

impl Delivery {
    pub fn new(emotion: EmotionWeights) -> Self {
        let moved = |measure: usize| -> f32 {
            let moves = emotion
                .iter()
                .map(|(it, weight)| weight * acted_voice(it)[0][measure]);
            moves.sum::<f32>() * INTENSITY
        };
        let [pitch, range, decibels, longer, brightness] = array::from_fn(moved);
        Self {
            pitch,
            range,
            decibels: decibels * LOUDNESS_KEPT,
            duration: 1. + longer,
            brightness,
        }
    }

    /// Whether anyone could hear the change of pitch.
    pub fn moves_pitch(self) -> bool {
        self.pitch.abs().max(self.range.abs()) > 0.3
    }

    /// What a melody's intervals are multiplied by, if it spans `range` semitones.
    pub fn widening(self, range: f32) -> f32 {
        (1. + self.range / range.max(1.)).clamp(0.35, 2.)
    }

    /// Brings a sentence to this brightness and loudness, and makes it end in a pause.
    pub fn finish(self, mut said: Said) -> Said {
        self.tilt(&mut said);
        let powers =
            Vec::from_iter(said.samples.chunks(BLOCK).map(|block| {
                block.iter().map(|sample| sample * sample).sum::<f32>() / BLOCK as f32
            }));
        let loudest = powers.iter().copied().fold(0., f32::max);
        let sounding = Vec::from_iter(powers.iter().filter(|&&power| power > loudest * QUIET));
        if !sounding.is_empty() {
            let level = (sounding.iter().copied().sum::<f32>() / sounding.len() as f32).sqrt();
            let gain = 10f32.powf((LEVEL + self.decibels) / 20.) / level;
            (said.samples.iter_mut()).for_each(|sample| *sample = limit(*sample * gain));
        }

        let end_of = |share: f32| {
            let last = powers.iter().rposition(|&power| power > loudest * share);
            last.map_or(0, |last| (last + 1) * BLOCK)
        };
        // Pauses stretch and shrink more than words do.
        let pause = PAUSE_SECONDS * self.duration.powi(2) * said.sample_rate as f32;
        let length = end_of(QUIET) + pause as usize;
        let sound = end_of(SILENT).min(length).min(said.samples.len());
        said.resize(sound);
        // A sentence that stopped dead would click.
        for (from_end, sample) in said.samples.iter_mut().rev().take(BLOCK).enumerate() {
            *sample *= from_end as f32 / BLOCK as f32;
        }
        said.resize(length);
        said
    }

    fn tilt(self, said: &mut Said) {
        /// A shelf rises gradually, so it needs this many dB for each that the bands move apart.
        const SLOPE: f32 = 1.3;
        let shelf = Type::HighShelf(self.brightness * SLOPE);
        let rate = (said.sample_rate as f32).hz();
        if let Ok(shelf) = Coefficients::from_params(shelf, rate, 1000.hz(), Q_BUTTERWORTH_F32) {
            let mut filter = DirectForm2Transposed::<f32>::new(shelf);
            (said.samples.iter_mut()).for_each(|sample| *sample = filter.run(*sample));
        }
    }
}

fn limit(sample: f32) -> f32 {
    let (over, room) = (sample.abs() - KNEE, CEILING - KNEE);
    match over > 0. {
        true => (KNEE + room * (over / room).tanh()).copysign(sample),
        false => sample,
    }
}
