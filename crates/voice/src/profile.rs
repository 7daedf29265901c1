//! What a voice sounds like, in a few numbers, and which of ours is nearest to a recording.

use std::{array, f32::consts::PI, fmt, ops::RangeInclusive, sync::LazyLock};

use resonant_mind::{Audio, Error, ErrorKind};

use crate::{kokoro, vocoder::Analysis};

const SHAPES: usize = 20;
const BANDS: usize = 48;
/// The part of the spectrum that any microphone and codec keeps.
const HERTZ: [f32; 2] = [200., 5000.];
const SECONDS: RangeInclusive<f32> = 1.0..=60.;
const RATES: RangeInclusive<u32> = 11_025..=192_000;
/// About 0.4 s.
const FEWEST_VOICED_FRAMES: usize = 50;
/// How far one speaker's pitch and each shape wander between clips.
const PITCH_SPREAD: f32 = 1.;
const SHAPE_SPREAD: f32 = 0.8;
/// A runner-up joins the blend when it is at most this many times as far off.
const CLOSE: f32 = 1.25;

/// Written by the `profile_voices` example.
static PROFILES: LazyLock<Vec<(&str, Profile)>> = LazyLock::new(|| {
    let rows = include_str!("../assets/profiles.tsv").lines();
    Vec::from_iter(rows.filter_map(|row| {
        let mut cells = row.split('\t');
        let name = cells.next()?;
        let numbers: Vec<f32> = cells.map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let (&[pitch, range], shapes) = numbers.split_first_chunk()?;
        let timbre = shapes.try_into().ok()?;
        Some((
            name,
            Profile {
                pitch,
                range,
                timbre,
            },
        ))
    }))
});

/// A voice's pitch and timbre.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The median, in semitones above 1 Hz.
    pub(crate) pitch: f32,
    pub(crate) range: f32,
    /// The mean mel cepstrum of its voiced sounds, in dB.
    timbre: [f32; SHAPES],
}

impl Profile {
    /// Measures one person's speech.
    pub fn measure(clip: &Audio) -> Result<Self, Error> {
        let refuse = |cause: &str| ErrorKind::BadInput.about("cannot match the clip")(cause);
        if !SECONDS.contains(&clip.seconds()) || !RATES.contains(&clip.sample_rate()) {
            return Err(refuse("it must last 1 to 60 s, at 11 to 192 kHz"));
        }
        let analysis = Analysis::new(clip.samples(), clip.sample_rate());
        let analysis = analysis.map_err(|cause| refuse(&cause.to_string()))?;
        let envelopes = (analysis.envelopes()).map_err(|cause| refuse(&cause.to_string()))?;
        let melody = (analysis.melody()).filter(|_| envelopes.len() >= FEWEST_VOICED_FRAMES);
        let [pitch, range] = melody.ok_or_else(|| refuse("too little of it is a voice"))?;

        let [low, high] = HERTZ.map(|hertz| (1. + hertz / 700.).ln());
        let levels: [f32; BANDS] = array::from_fn(|band| {
            let hertz = 700. * (low + (high - low) * band as f32 / BANDS as f32).exp_m1();
            let place = hertz / (clip.sample_rate() as f32 / 2.);
            let level =
                |it: &Vec<f64>| it[(place * (it.len() - 1) as f32).round() as usize].log10();
            10. * envelopes.iter().map(level).sum::<f64>() as f32 / envelopes.len() as f32
        });
        let timbre = array::from_fn(|shape| {
            let wave =
                |band: usize| (PI * (shape + 1) as f32 * (band as f32 + 0.5) / BANDS as f32).cos();
            2. * (0..BANDS)
                .map(|band| levels[band] * wave(band))
                .sum::<f32>()
                / BANDS as f32
        });
        Ok(Self {
            pitch,
            range,
            timbre,
        })
    }

    pub(crate) fn of(voice: &str) -> Option<Self> {
        let mut profiles = PROFILES.iter();
        profiles.find_map(|(name, profile)| (*name == voice).then_some(*profile))
    }

    fn distance(&self, other: &Self) -> f32 {
        // The broadest shapes say more about the microphone and the words than about the speaker.
        let shapes = (0..SHAPES).map(|shape| {
            let spread = SHAPE_SPREAD * (1. + 4. / (shape + 1) as f32);
            ((self.timbre[shape] - other.timbre[shape]) / spread).powi(2)
        });
        (((self.pitch - other.pitch) / PITCH_SPREAD).powi(2) + shapes.sum::<f32>()).sqrt()
    }
}

/// A row of `profiles.tsv`, after the name.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut numbers = [self.pitch, self.range].into_iter().chain(self.timbre);
        numbers.try_for_each(|number| write!(f, "\t{number:.2}"))
    }
}

/// The name of the nearest voice, or of a blend of the nearest two.
pub(crate) fn nearest(clip: &Audio) -> Result<String, Error> {
    let heard = Profile::measure(clip)?;
    let mut ranked = Vec::from_iter(PROFILES.iter().map(|it| (it.0, heard.distance(&it.1))));
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let ((first, near), (second, far)) = (ranked[0], ranked[1]);
    if far > near * CLOSE || ![first, second].iter().all(|it| kokoro::NAMES.contains(it)) {
        return Ok(first.into());
    }
    let share = far.powi(4) / (near.powi(4) + far.powi(4));
    Ok(format!("{first}*{share:.2}+{second}*{:.2}", 1. - share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_voice_has_a_profile() {
        for name in crate::piper::NAMES.iter().chain(&kokoro::NAMES) {
            assert!(Profile::of(name).is_some(), "{name}");
        }
    }
}
