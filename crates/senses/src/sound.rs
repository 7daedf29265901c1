//! Brings any sound to the rate, level and length that Whisper takes.

use std::{fmt::Display, ops::RangeInclusive, sync::Mutex};

use resonant_mind::{Audio, Error, ErrorKind};
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction,
    audioadapter_buffers::direct::InterleavedSlice,
};

pub(crate) const SAMPLE_RATE: usize = 16_000;
pub(crate) const WINDOW: usize = 30 * SAMPLE_RATE;
pub(crate) const MAX_SECONDS: f32 = 600.;
/// No words survive a lower rate, and no device has a higher.
const RATES: RangeInclusive<u32> = 2000..=768_000;
/// No word is shorter.
const MIN_SECONDS: f32 = 0.1;
/// A sound that never passes this (-66 dB) is silence.
const MIN_PEAK: f32 = 5e-4;
const PEAK: f32 = 0.5;
/// Samples that [`Stream`] resamples at a time.
const CHUNK: usize = 256;

/// A sound at 16 kHz and an even level.
pub(crate) struct Sound {
    pub samples: Vec<f32>,
    /// What the samples were multiplied by.
    pub gain: f32,
}

impl Sound {
    /// `None` if `audio` cannot hold a word.
    pub fn new(audio: &Audio) -> Result<Option<Self>, Error> {
        let seconds = audio.seconds();
        if seconds > MAX_SECONDS {
            let message = format!("the sound lasts {seconds:.0} s; the limit is {MAX_SECONDS} s");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        let peak = (audio.samples().iter()).fold(0., |peak, &s| finite(s).abs().max(peak));
        if peak < MIN_PEAK || seconds < MIN_SECONDS || !RATES.contains(&audio.sample_rate()) {
            return Ok(None);
        }
        let gain = PEAK / peak;
        let samples = resampled(audio, gain)?;
        Ok(Some(Self { samples, gain }))
    }
}

/// All of `audio` at 16 kHz, multiplied by `gain`.
pub(crate) fn resampled(audio: &Audio, gain: f32) -> Result<Vec<f32>, Error> {
    let samples = Vec::from_iter(audio.samples().iter().map(|&s| finite(s) * gain));
    let Some(mut resampler) = resampler(audio.sample_rate())? else {
        return Ok(samples);
    };
    let mono = InterleavedSlice::new(&samples, 1, samples.len()).map_err(unresampled)?;
    let resampled = resampler.process_all(&mono, samples.len(), None);
    Ok(resampled.map_err(unresampled)?.take_data())
}

/// Brings a live sound to 16 kHz, piece by piece.
#[derive(Default)]
pub(crate) struct Stream {
    rate: u32,
    /// The lock is never taken. It only lets a component hold this.
    resampler: Mutex<Option<Async<f32>>>,
    waiting: Vec<f32>,
}

impl Stream {
    /// Adds as much of `piece` as is ready to `output`.
    pub fn push(&mut self, piece: &Audio, output: &mut Vec<f32>) -> Result<(), Error> {
        if piece.sample_rate() != self.rate {
            (self.resampler, self.rate) =
                (resampler(piece.sample_rate())?.into(), piece.sample_rate());
            self.waiting.clear();
        }
        let samples = piece.samples().iter().map(|&s| finite(s).clamp(-1., 1.));
        let Ok(Some(resampler)) = self.resampler.get_mut() else {
            output.extend(samples);
            return Ok(());
        };
        self.waiting.extend(samples);
        let (chunks, rest) = self.waiting.as_chunks::<CHUNK>();
        for chunk in chunks {
            let mono = InterleavedSlice::new(chunk, 1, CHUNK).map_err(unresampled)?;
            let resampled = resampler.process(&mono, None).map_err(unresampled)?;
            output.extend(resampled.take_data());
        }
        self.waiting = rest.into();
        Ok(())
    }
}

/// `None` when `rate` is already right.
fn resampler(rate: u32) -> Result<Option<Async<f32>>, Error> {
    if !RATES.contains(&rate) {
        return Err(unresampled(format!("{rate} Hz is outside {RATES:?}")));
    }
    let ratio = SAMPLE_RATE as f64 / f64::from(rate);
    let filter = SincInterpolationParameters::new(256, WindowFunction::Blackman2);
    (rate as usize != SAMPLE_RATE)
        .then(|| Async::new_sinc(ratio, 1., &filter, CHUNK, 1, FixedAsync::Input))
        .transpose()
        .map_err(unresampled)
}

fn unresampled(cause: impl Display) -> Error {
    ErrorKind::BadInput.about("cannot resample the sound")(cause)
}

pub(crate) fn finite(sample: f32) -> f32 {
    if sample.is_finite() { sample } else { 0. }
}

/// Pieces of at most 30 s, cut at the quietest moment of their last third so as to spare words.
pub(crate) fn windows(mut samples: &[f32]) -> impl Iterator<Item = &[f32]> {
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
