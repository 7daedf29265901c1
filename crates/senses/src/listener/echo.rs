//! Tells a person's voice from the echo of the game's.
//!
//! A canceller needs the played samples in step with the microphone's, and a game starts each
//! sentence at whatever moment its frame and its mixer allow. So this works on spectra, which
//! forgive a few milliseconds: it finds the delay and the gain that best explain the last second
//! and a half, and sees what is left. Nothing has to converge, so the first line is as safe as any.

use std::{array, collections::VecDeque};

use crate::spectrum::{self, SIZE, quantile};

/// From 125 Hz to about 4 kHz.
const FIRST_BIN: usize = 4;
const BINS: usize = 128;
/// Each band has a gain of its own, since loudspeakers and rooms colour a sound.
const BANDS: usize = 8;
const BAND: usize = BINS / BANDS;
/// Hops that are remembered, and the longest delay.
const MEMORY: usize = 96;
const DELAYS: usize = 36;
/// How many hops either way the delay may be out.
const SLACK: usize = 2;
/// The power that a room keeps from one hop to the next: 60 dB in about 0.6 s.
const RING: f32 = 0.69;
/// How many times its expected power an echo may have, and steady noise its least.
const ECHO_MARGIN: f32 = 8.;
const NOISE_MARGIN: f32 = 12.;
/// -70 dB.
const SILENCE: f32 = 1e-7;

type Powers = [f32; BINS];

struct Played {
    magnitudes: Powers,
    /// With a room's ringing, and the slack.
    bound: Powers,
    bands: [f32; BANDS],
}

struct Picked {
    smoothed: Powers,
    bands: [f32; BANDS],
}

pub(super) struct Echo {
    /// Newest first, as are the next two.
    played: VecDeque<Played>,
    picked: VecDeque<Picked>,
    ringing: VecDeque<Powers>,
    /// For each delay, running sums of played times picked up, and of played squared.
    likeness: [[f32; 2]; DELAYS],
}

impl Echo {
    /// The share of the power that the microphone `picked` up which is neither steady noise nor
    /// the echo of what was `played`. Call it once for each hop.
    pub fn own_share(&mut self, picked: &[f32; SIZE], played: &[f32; SIZE]) -> f32 {
        let [picked, played] = [picked, played].map(|samples| -> Powers {
            let powers = spectrum::powers(samples);
            array::from_fn(|bin| powers[FIRST_BIN + bin])
        });
        self.remember(&picked, &played);
        let mut noise = [f32::MAX; BINS];
        for past in &self.picked {
            noise = array::from_fn(|i| noise[i].min(past.smoothed[i]));
        }
        let noise = noise.map(|least| least * NOISE_MARGIN);
        let delay = self.delay(&array::from_fn(|i| (picked[i] - noise[i]).max(0.).sqrt()));
        let delay = delay.saturating_sub(SLACK);
        let gains: [f32; BANDS] = array::from_fn(|band| self.gain(band, delay));

        let bound = self.played.get(delay).map_or(&[0.; BINS], |it| &it.bound);
        let is_own = |&i: &usize| picked[i] > noise[i] + bound[i] * gains[i / BAND] * ECHO_MARGIN;
        let own: f32 = (0..BINS).filter(is_own).map(|i| picked[i]).sum();
        // The detector takes the echo for a voice, so a rustle between its words must not count.
        let usual = self.picked.iter().flat_map(|it| it.bands).sum::<f32>() / MEMORY as f32;
        own / (picked.iter().sum::<f32>().max(usual) + SILENCE)
    }

    fn remember(&mut self, picked: &Powers, played: &Powers) {
        const SMOOTHING: f32 = 0.25;
        let before = self.picked.front().map_or(picked, |it| &it.smoothed);
        let smoothed = array::from_fn(|i| flush(before[i] + (picked[i] - before[i]) * SMOOTHING));
        let bands = bands_of(picked);
        self.picked.push_front(Picked { smoothed, bands });
        self.picked.truncate(MEMORY);

        let before = self.ringing.front().unwrap_or(played);
        let ringing = array::from_fn(|i| flush(played[i].max(before[i] * RING)));
        self.ringing.push_front(ringing);
        self.ringing.truncate(2 * SLACK + 1);
        let bound = array::from_fn(|i| self.ringing.iter().fold(0., |most, it| it[i].max(most)));
        self.played.push_front(Played {
            magnitudes: played.map(f32::sqrt),
            bands: bands_of(&bound),
            bound,
        });
        self.played.truncate(MEMORY + DELAYS);
    }

    /// The delay at which what was played is most like the `magnitudes` picked up, of late.
    fn delay(&mut self, magnitudes: &Powers) -> usize {
        const KEPT: f32 = 1. - 1. / MEMORY as f32;
        for ([shared, square], played) in self.likeness.iter_mut().zip(&self.played) {
            let dot = |other: &Powers| -> f32 {
                let products = played.magnitudes.iter().zip(other).map(|(a, b)| a * b);
                products.sum()
            };
            *shared = flush(*shared * KEPT + dot(magnitudes));
            *square = flush(*square * KEPT + dot(&played.magnitudes));
        }
        let scores = (self.likeness).map(|[shared, square]| shared / (square + SILENCE).sqrt());
        let best = (0..DELAYS).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        best.unwrap_or_default()
    }

    /// How loud the echo usually is when the game is loud. A person who has only just begun to
    /// speak is in too few of those hops to move it.
    fn gain(&self, band: usize, delay: usize) -> f32 {
        const LOUD: f32 = 0.03;
        let pairs = || {
            let pairs = self.played.iter().skip(delay).zip(&self.picked);
            pairs.map(|(played, picked)| (played.bands[band], picked.bands[band]))
        };
        let loudest = pairs().fold(0., |most, it| it.0.max(most));
        let loud = pairs().filter(|it| it.0 > loudest * LOUD);
        let mut gains = Vec::from_iter(loud.map(|(played, picked)| picked / played));
        quantile(&mut gains, 0.6).unwrap_or_default()
    }
}

impl Default for Echo {
    fn default() -> Self {
        Self {
            played: VecDeque::new(),
            picked: VecDeque::new(),
            ringing: VecDeque::new(),
            likeness: [[0.; 2]; DELAYS],
        }
    }
}

fn bands_of(powers: &Powers) -> [f32; BANDS] {
    array::from_fn(|band| powers[band * BAND..][..BAND].iter().sum())
}

/// What decays for ever would become subnormal, which is slow to compute with.
fn flush(power: f32) -> f32 {
    if power < 1e-14 { 0. } else { power }
}
