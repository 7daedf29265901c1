//! The log-mel spectrogram that Whisper was trained on.

use std::{f32::consts::TAU, sync::Arc};

use rustfft::{
    Fft, FftDirection::Forward, algorithm::MixedRadixSmall, algorithm::butterflies::*,
    num_complex::Complex32,
};

use crate::sound::{SAMPLE_RATE, WINDOW};

pub(super) const BANDS: usize = 80;
pub(super) const FRAMES: usize = WINDOW / HOP;
const HOP: usize = 160;
const FFT_SIZE: usize = 400;
const BINS: usize = FFT_SIZE / 2 + 1;
const SILENT: f32 = -10.;

pub(super) struct Mel {
    fft: MixedRadixSmall<f32>,
    hann: Vec<f32>,
    filters: Vec<[f32; BINS]>,
}

/// The base-10 logarithm of each band's power, for each hundredth of a second.
pub(super) struct Spectrogram(Vec<[f32; BANDS]>);

impl Mel {
    pub fn new() -> Self {
        // Naming the factors, 16 x 5 x 5, spares compiling every algorithm that a planner knows.
        let five = Arc::new(Butterfly5::new(Forward));
        let twenty_five = Arc::new(MixedRadixSmall::new(five.clone(), five));
        let hann = |n| 0.5 - 0.5 * (TAU * n as f32 / FFT_SIZE as f32).cos();
        Self {
            fft: MixedRadixSmall::new(Arc::new(Butterfly16::new(Forward)), twenty_five),
            hann: (0..FFT_SIZE).map(hann).collect(),
            filters: (0..BANDS).map(filter).collect(),
        }
    }

    pub fn spectrogram(&self, samples: &[f32]) -> Spectrogram {
        let frame = |centre: usize| {
            let mut spectrum: [_; FFT_SIZE] = std::array::from_fn(|n| {
                let sample = samples.get((centre + n).abs_diff(FFT_SIZE / 2));
                Complex32::from(sample.unwrap_or(&0.) * self.hann[n])
            });
            self.fft.process(&mut spectrum);
            let powers = spectrum.map(|bin| bin.norm_sqr());
            std::array::from_fn(|band| {
                let weighted = self.filters[band].iter().zip(&powers).map(|(w, p)| w * p);
                weighted.sum::<f32>().log10().max(SILENT)
            })
        };
        Spectrogram((0..samples.len()).step_by(HOP).map(frame).collect())
    }
}

impl Spectrogram {
    pub fn seconds(&self) -> f32 {
        (self.0.len() * HOP) as f32 / SAMPLE_RATE as f32
    }

    /// Whether the sound never changes, as with hiss, hum or a tone. Speech always does.
    pub fn is_steady(&self) -> bool {
        const SYLLABLE: usize = 8;
        const BANDS_TOGETHER: usize = 16;
        /// 6 dB.
        const CHANGE: f32 = 4.;
        // The first and last frames hear the sound start and stop.
        let inner = self.0.get(2..self.0.len().saturating_sub(2));
        (0..BANDS).step_by(BANDS_TOGETHER).all(|low| {
            let power = |frames: &[[f32; BANDS]]| -> f32 {
                let bands = frames.iter().flat_map(|f| &f[low..low + BANDS_TOGETHER]);
                bands.map(|&log| 10f32.powf(log.max(-7.))).sum()
            };
            let powers = inner.unwrap_or_default().chunks_exact(SYLLABLE).map(power);
            let (least, most) = powers.fold((f32::MAX, 0.), |(a, b), p| (p.min(a), p.max(b)));
            most / least < CHANGE
        })
    }

    /// Band by band, padded to 30 s and scaled as the encoder takes it.
    pub fn features(&self) -> Vec<f32> {
        let floor = self.0.as_flattened().iter().fold(SILENT, |a, &b| b.max(a)) - 8.;
        let feature = |index: usize| {
            let frame = self.0.get(index % FRAMES);
            (frame.map_or(SILENT, |f| f[index / FRAMES]).max(floor) + 4.) / 4.
        };
        (0..BANDS * FRAMES).map(feature).collect()
    }
}

/// A triangle of unit area on Slaney's mel scale, which is linear up to 1 kHz (15 mels).
fn filter(band: usize) -> [f32; BINS] {
    let log_step = 6.4f32.ln() / 27.;
    let top = 15. + (SAMPLE_RATE as f32 / 2. / 1000.).ln() / log_step;
    let [low, middle, high] =
        [band, band + 1, band + 2].map(|edge| match top * edge as f32 / (BANDS + 1) as f32 {
            mel @ ..15. => mel * 1000. / 15.,
            mel => 1000. * ((mel - 15.) * log_step).exp(),
        });
    std::array::from_fn(|bin| {
        let hertz = (bin * SAMPLE_RATE / FFT_SIZE) as f32;
        let height = ((hertz - low) / (middle - low)).min((high - hertz) / (high - middle));
        height.max(0.) * 2. / (high - low)
    })
}
