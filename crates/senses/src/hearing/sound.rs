//! Brings any sound to the rate, level and length that Whisper takes.

use resonant_mind::{Audio, Error, ErrorKind};
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction,
    audioadapter_buffers::direct::InterleavedSlice,
};

pub(super) const SAMPLE_RATE: usize = 16_000;
pub(super) const WINDOW: usize = 30 * SAMPLE_RATE;
/// No words survive a lower rate.
const MIN_SAMPLE_RATE: u32 = 2000;
/// No word is shorter.
const MIN_SECONDS: f32 = 0.1;
/// A sound that never passes this (-66 dB) is silence.
const MIN_PEAK: f32 = 5e-4;
const PEAK: f32 = 0.5;

/// The sound at 16 kHz and an even level; empty if it cannot hold a word.
pub(super) fn prepare(audio: &Audio) -> Result<Vec<f32>, Error> {
    let finite = |&sample: &f32| if sample.is_finite() { sample } else { 0. };
    let mut samples: Vec<f32> = audio.samples().iter().map(finite).collect();
    let peak = samples.iter().fold(0., |peak, s| s.abs().max(peak));
    if peak < MIN_PEAK || audio.seconds() < MIN_SECONDS || audio.sample_rate() < MIN_SAMPLE_RATE {
        return Ok(Vec::new());
    }
    samples.iter_mut().for_each(|s| *s = *s / peak * PEAK);
    if audio.sample_rate() as usize == SAMPLE_RATE {
        return Ok(samples);
    }
    resample(&samples, audio.sample_rate())
        .map_err(ErrorKind::BadInput.about(format!("cannot resample {audio:?}")))
}

fn resample(samples: &[f32], rate: u32) -> Result<Vec<f32>, Box<dyn std::error::Error>> {
    const CHUNK: usize = 1024;
    let ratio = SAMPLE_RATE as f64 / f64::from(rate);
    let filter = SincInterpolationParameters::new(256, WindowFunction::Blackman2);
    let mut resampler = Async::new_sinc(ratio, 1., &filter, CHUNK, 1, FixedAsync::Input)?;
    let mono = InterleavedSlice::new(samples, 1, samples.len())?;
    let resampled = resampler.process_all(&mono, samples.len(), None)?;
    Ok(resampled.take_data())
}

/// Pieces of at most 30 s, cut at the quietest moment of their last third so as to spare words.
pub(super) fn windows(mut samples: &[f32]) -> impl Iterator<Item = &[f32]> {
    const MOMENT: usize = SAMPLE_RATE / 5;
    std::iter::from_fn(move || {
        let mut cut = samples.len();
        if cut > WINDOW {
            let power = |&at: &usize| samples[at..at + MOMENT].iter().map(|s| s * s).sum::<f32>();
            let starts = (WINDOW * 2 / 3..WINDOW - MOMENT).step_by(MOMENT / 4).rev();
            cut = starts.min_by(|a, b| power(a).total_cmp(&power(b)))? + MOMENT / 2;
        }
        samples.split_off(..cut).filter(|window| !window.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_sound_is_cut_in_its_pauses_and_nothing_is_lost() {
        let mut samples = vec![0.5; 70 * SAMPLE_RATE];
        for second in [24, 50] {
            samples[second * SAMPLE_RATE..][..SAMPLE_RATE / 2].fill(0.);
        }
        let windows: Vec<_> = windows(&samples).collect();
        assert_eq!(windows.len(), 3);
        assert_eq!(windows.concat(), samples);
        assert!(windows[1..].iter().all(|window| window[0] == 0.));
    }
}
