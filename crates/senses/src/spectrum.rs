//! The short spectra that the tone of voice and the listener work on.

use std::{array, f32::consts::TAU, sync::LazyLock};

use rustfft::{Fft, FftDirection::Forward, algorithm::Radix4, num_complex::Complex32};

use crate::sound::SAMPLE_RATE;

/// 16 ms, which is also what the voice detector takes.
pub(crate) const HOP: usize = 256;
pub(crate) const HOPS_A_SECOND: f32 = SAMPLE_RATE as f32 / HOP as f32;
pub(crate) const SIZE: usize = 2 * HOP;

static FFT: LazyLock<Radix4<f32>> = LazyLock::new(|| Radix4::new(SIZE, Forward));
static HANN: LazyLock<[f32; SIZE]> =
    LazyLock::new(|| array::from_fn(|n| 0.5 - 0.5 * (TAU * n as f32 / SIZE as f32).cos()));

/// The power at each multiple of 31.25 Hz. They sum to about the samples' mean square.
pub(crate) fn powers(samples: &[f32; SIZE]) -> [f32; SIZE / 2] {
    const SCALE: f32 = 16. / 3. / (SIZE * SIZE) as f32;
    let hann = &*HANN;
    let mut spectrum: [_; SIZE] = array::from_fn(|n| Complex32::from(samples[n] * hann[n]));
    FFT.process(&mut spectrum);
    array::from_fn(|bin| spectrum[bin].norm_sqr() * SCALE)
}

/// The value that `share` of `values` lie under. It reorders them.
pub(crate) fn quantile(values: &mut [f32], share: f32) -> Option<f32> {
    let index = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(index, f32::total_cmp).1)
}
