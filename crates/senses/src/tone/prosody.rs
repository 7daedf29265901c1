//! Five measures of how a line was said.

use std::array;

use resonant_mind::{Audio, Error};

use crate::{
    sound::{SAMPLE_RATE, Sound},
    spectrum::{self, HOP, HOPS_A_SECOND, SIZE, quantile},
};

pub(super) const MEASURES: usize = 5;
pub(super) const LOUDNESS: usize = 2;
pub(super) const PACE: usize = 3;

/// From 60 to 600 Hz.
const PERIODS: [usize; 2] = [SAMPLE_RATE / 600, SAMPLE_RATE / 60];
/// The samples that are compared with those a period later.
const SPAN: usize = SIZE;
/// A hop with less than this share of a loud one's power (-25 dB) is a pause.
const QUIET: f32 = 3e-3;
/// Of a pause, this many hops count towards the pace.
const LONGEST_PAUSE: usize = 12;
/// A third of a second. Less says nothing of a voice.
const MIN_VOICED: usize = 20;
/// Of a longer sound, only so many hops are given a pitch.
const MAX_PITCHES: usize = 1500;
/// The bin of 1 kHz, and the first above mains hum and rumble.
const BRIGHT: usize = 1000 * SIZE / SAMPLE_RATE;
const LOWEST: usize = 2;

/// Pitch and its range in semitones, loudness in dB, the logarithm of a syllable's length, and the
/// share of energy above 1 kHz in dB.
#[derive(Clone, Copy, Debug)]
pub struct Prosody(pub [f32; MEASURES]);

impl Prosody {
    /// How `words` were said in `audio`, if enough of it has a pitch.
    pub fn of(audio: &Audio, words: &str) -> Result<Option<Self>, Error> {
        Ok(Sound::new(audio)?.and_then(|sound| Self::measure(&sound, words)))
    }

    pub(crate) fn measure(sound: &Sound, words: &str) -> Option<Self> {
        let from = |hop: usize| sound.samples.get(hop * HOP..);
        let spectra = (0..).map_while(|hop| Some(spectrum::powers(from(hop)?.first_chunk()?)));
        let (powers, bright): (Vec<f32>, Vec<f32>) = spectra
            .map(|it| [LOWEST, BRIGHT].map(|bin| it[bin..].iter().sum::<f32>()))
            .map(|[all, bright]| (all, bright))
            .unzip();
        let floor = quantile(&mut powers.clone(), 0.98)? * QUIET;
        let sounding = Vec::from_iter((0..powers.len()).filter(|&hop| powers[hop] > floor));

        let stride = sounding.len().div_ceil(MAX_PITCHES).max(1);
        let pitches = (sounding.iter().step_by(stride)).filter_map(|&hop| pitch(from(hop)?));
        let mut pitches = Vec::from_iter(pitches);
        let median = quantile(&mut pitches, 0.5)?;
        // What lies further off is an octave's error, or a creak.
        pitches.retain(|it| (it - median).abs() < 10.);
        let range = quantile(&mut pitches, 0.9)? - quantile(&mut pitches, 0.1)?;

        let total = |of: &[f32]| sounding.iter().map(|&hop| of[hop]).sum::<f32>();
        let steps = sounding.windows(2).map(|it| it[1] - it[0]);
        let hops: usize = steps.map(|step| step.min(LONGEST_PAUSE)).sum();
        let measures = [
            median,
            range,
            10. * (total(&powers) / sounding.len() as f32).log10() - 20. * sound.gain.log10(),
            (hops as f32 / HOPS_A_SECOND / beats(words)).ln(),
            10. * (total(&bright) / total(&powers)).log10(),
        ];
        (pitches.len() >= MIN_VOICED && measures.iter().all(|it| it.is_finite()))
            .then_some(Self(measures))
    }
}

/// In semitones above 1 Hz, by YIN (de Cheveigné and Kawahara). `None` where there is none.
fn pitch(samples: &[f32]) -> Option<f32> {
    const PERIODIC: f32 = 0.3;
    /// A shorter period wins when it is this close to the best, which may be its multiple.
    const AS_GOOD: f32 = 0.08;
    let [shortest, longest] = PERIODS;
    let samples = samples.get(..SPAN + longest + 2)?;
    let mut sum = 0.;
    let differences = Vec::from_iter((0..longest + 2).map(|lag| {
        let difference = difference(&samples[..SPAN], &samples[lag..]);
        sum += difference;
        difference * lag as f32 / sum.max(f32::MIN_POSITIVE)
    }));
    let best = differences[shortest..].iter().copied().fold(1., f32::min);
    let is_dip = |&lag: &usize| {
        differences[lag] < PERIODIC.min(best + AS_GOOD) && differences[lag] <= differences[lag + 1]
    };
    let lag = (shortest..=longest).find(is_dip)?;
    let [before, at, after] = array::from_fn(|i| differences[lag + i - 1]);
    let nudge = (before - after) / (2. * (before - 2. * at + after)).max(1e-9);
    Some(12. * (SAMPLE_RATE as f32 / (lag as f32 + nudge.clamp(-0.5, 0.5))).log2())
}

/// Summing in eight lanes lets the compiler vectorise.
fn difference(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        lanes = array::from_fn(|i| lanes[i] + (a[i] - b[i]) * (a[i] - b[i]));
    }
    lanes.iter().sum()
}

/// About how many plain syllables' time English `words` take.
fn beats(words: &str) -> f32 {
    /// The end of a line is drawn out, however short the line.
    const ENDING: f32 = 1.;
    let beats = words.chars().map(|it| match it {
        _ if it.is_numeric() => 1.5,
        _ if it.is_alphabetic() => 0.3,
        ',' | '.' | '?' | '!' | ';' | ':' => 0.8,
        _ => 0.,
    });
    ENDING + beats.sum::<f32>()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn buzz(hertz: f32, level: f32, seconds: f32) -> [f32; MEASURES] {
        let wave = |n: usize| -> f32 {
            let phase = TAU * (hertz * n as f32 / 16_000.).fract();
            (1..6).map(|k| (phase * k as f32).sin() / k as f32).sum()
        };
        let samples = (0..(seconds * 16_000.) as usize).map(|n| wave(n) * level);
        let sound = Sound::new(&Audio::new(Vec::from_iter(samples), 16_000));
        let prosody = Prosody::measure(&sound.unwrap().unwrap(), "Ah.");
        prosody.unwrap().0
    }

    #[test]
    fn pitch_loudness_and_pace_are_measured_in_their_own_units() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10 {
            let hertz = 70. + random.f32() * 200.;
            let [low, high] = [buzz(hertz, 0.02, 1.), buzz(hertz * 2., 0.2, 2.)];
            assert!((low[0] - 12. * hertz.log2()).abs() < 0.2, "{hertz}");
            for (i, moved, error) in [(0, 12., 0.2), (LOUDNESS, 20., 0.5), (PACE, 0.7, 0.05)] {
                assert!((high[i] - low[i] - moved).abs() < error, "{low:?} {high:?}");
            }
        }
    }
}
