//! What the sound alone says about the mouth.

use std::{f32::consts::TAU, sync::Arc};

use resonant_mind::{Audio, TimedViseme, Viseme};

use crate::curve::mix;

/// Measurements a second.
const RATE: usize = 100;
const SILENCE_DB: f32 = -65.;

/// A sound's level over time.
#[derive(Clone, Debug)]
pub(super) struct Loudness {
    decibels: Arc<[f32]>,
    /// The level of this sound's vowels.
    usual: f32,
}

impl Loudness {
    pub fn of(audio: &Audio) -> Self {
        let decibels: Arc<[f32]> = levels(audio, |sample| sample).into();
        let peak = decibels.iter().copied().fold(SILENCE_DB, f32::max);
        let mut heard = decibels.to_vec();
        heard.retain(|&level| level > peak - 30.);
        heard.sort_by(f32::total_cmp);
        let usual = heard.get(heard.len() * 7 / 10).copied().unwrap_or(peak);
        Self { decibels, usual }
    }

    /// From -1 to 1: mostly the level against the rest of the sound, and a little against full scale.
    pub fn emphasis(&self, time: f32) -> f32 {
        let place = (time * RATE as f32 - 0.5).clamp(0., 1e9);
        let around = |middle: usize| {
            let levels = (middle.saturating_sub(2)..=middle + 2).map(|i| self.decibels.get(i));
            let emphasis = |level: f32| (level - self.usual) / 12. + (self.usual + 18.) / 50.;
            let each = levels.map(|level| level.map_or(-1., |&l| emphasis(l).clamp(-1., 1.)));
            each.sum::<f32>() / 5.
        };
        let index = place as usize;
        mix(around(index), around(index + 1), place.fract())
    }
}

/// Guesses the mouth shapes of speech in any language.
pub(super) fn visemes(audio: &Audio, loudness: &Loudness) -> Vec<TimedViseme> {
    let bands = [300., 750., 1200., 2300., 3400., 6000.].map(|hertz| band(audio, hertz));
    let mut sounds: Vec<TimedViseme> = Vec::new();
    for (index, &level) in loudness.decibels.iter().enumerate() {
        let [low, open, back, front, hush, hiss] = bands.each_ref().map(|band| band[index]);
        let viseme = match level - loudness.usual {
            relative if relative < -28. || level < SILENCE_DB => Viseme::Sil,
            _ if hiss.max(hush) > low.max(open) && hiss > hush => Viseme::Ss,
            _ if hush > low.max(open) => Viseme::Ch,
            relative if relative < -12. => Viseme::Nn,
            _ if open > low && back > low - 6. => Viseme::Aa,
            _ if open > low - 6. && front > back - 6. => Viseme::E,
            _ if open > low - 6. => Viseme::Oh,
            _ if front > back - 3. => Viseme::Ih,
            _ => Viseme::Ou,
        };
        let [start, end] = [index, index + 1].map(|i| i as f32 / RATE as f32);
        match sounds.last_mut() {
            Some(last) if last.viseme == viseme => last.end = end,
            _ => sounds.push(TimedViseme::new(viseme, start, end)),
        }
        if let Some(last) = sounds.last_mut() {
            last.stressed |= level > loudness.usual + 2.;
        }
    }
    sounds
}

/// Levels through a band-pass biquad.
fn band(audio: &Audio, hertz: f32) -> Vec<f32> {
    const QUALITY: f32 = 3.;
    let (sin, cos) = (TAU * (hertz / audio.sample_rate() as f32).min(0.45)).sin_cos();
    let alpha = sin / (2. * QUALITY);
    let [gain, a1, a2] = [alpha, -2. * cos, 1. - alpha].map(|x| x / (1. + alpha));
    let (mut s1, mut s2) = (0., 0.);
    levels(audio, |sample| {
        // The offset keeps the state out of the slow subnormal range during silence.
        let input = gain * (sample + 1e-9);
        let output = input + s1;
        (s1, s2) = (s2 - a1 * output, -input - a2 * output);
        output
    })
}

/// The level of the filtered sound in decibels, [`RATE`] times a second.
fn levels(audio: &Audio, mut filter: impl FnMut(f32) -> f32) -> Vec<f32> {
    let (samples, rate) = (audio.samples(), audio.sample_rate() as usize);
    // A rate this low holds no speech, and would make the result longer than the sound.
    let count = if rate < RATE {
        0
    } else {
        samples.len() * RATE / rate
    };
    let power: Vec<f32> = (0..count)
        .map(|index| {
            let span = &samples[index * rate / RATE..(index + 1) * rate / RATE];
            let sane = |&x: &f32| if x.is_nan() { 0. } else { x.clamp(-1., 1.) };
            span.iter().map(|x| filter(sane(x)).powi(2)).sum::<f32>() / span.len() as f32
        })
        .collect();
    (0..count)
        .map(|i| power[i.saturating_sub(1)] + 2. * power[i] + power[(i + 1).min(count - 1)])
        .map(|power| 10. * (power / 4. + 1e-10).log10())
        .collect()
}
