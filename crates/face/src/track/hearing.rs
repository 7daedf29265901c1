//! What the sound alone says about the mouth.

mod network;

use std::{
    array,
    sync::{Arc, LazyLock},
};

use resonant_mind::{Audio, TimedViseme, Viseme};

use self::network::{Network, RATE};
use crate::curve::mix;

/// Trained by the `train_hearing` example on speech from Piper's voices.
static NETWORK: LazyLock<Network> = LazyLock::new(|| {
    let mut words = include_bytes!("../../assets/hearing.bin")
        .as_chunks()
        .0
        .iter();
    Network::new(|| words.next().map_or(0., |&word| f32::from_le_bytes(word)))
});

/// What a change of viseme costs, in the network's log-odds.
const CHANGE: f32 = 2.5;
/// Added to the score of closed lips: a missed closure is easier to see than an extra one.
const CLOSURE_BONUS: f32 = 0.8;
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
        let powers = network::powers(audio, |sample| [sample]).into_iter();
        let decibels: Arc<[f32]> = powers
            .map(|[power]| 10. * (power + 1e-10).log10())
            .collect();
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
    let scores = network::features(audio)
        .zip(loudness.decibels.iter())
        .map(|(inputs, &level)| {
            let (_, mut scores) = NETWORK.run(&inputs);
            scores[Viseme::Pp as usize] += CLOSURE_BONUS;
            // The network hears levels against the loudest, so it cannot tell that all is quiet.
            scores[Viseme::Sil as usize] += if loudness.usual.max(level) <= SILENCE_DB {
                1e3
            } else {
                0.
            };
            scores
        });
    let mut sounds: Vec<TimedViseme> = Vec::new();
    for (index, (viseme, &level)) in likeliest(scores)
        .into_iter()
        .zip(loudness.decibels.iter())
        .enumerate()
    {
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

/// The path through the scores with the best total, by Viterbi's algorithm.
fn likeliest(scores: impl Iterator<Item = [f32; 15]>) -> Vec<Viseme> {
    let best = |totals: &[f32; 15]| {
        (0..15)
            .max_by(|&a, &b| totals[a].total_cmp(&totals[b]))
            .unwrap_or(0)
    };
    let (mut totals, mut origins) = ([0.; 15], Vec::new());
    for scores in scores {
        let leader = best(&totals);
        let behind = totals.map(|total| totals[leader] - total);
        origins.push(array::from_fn::<_, 15, _>(|i| {
            if behind[i] < CHANGE { i } else { leader }
        }));
        totals = array::from_fn(|i| scores[i] - behind[i].min(CHANGE));
    }
    let (mut path, mut state) = (vec![Viseme::Sil; origins.len()], best(&totals));
    for (viseme, origins) in path.iter_mut().zip(origins).rev() {
        (*viseme, state) = (Viseme::ALL[state], origins[state]);
    }
    path
}
