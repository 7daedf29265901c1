//! Lips, jaw and beats for one piece of speech.

use std::sync::Arc;

use resonant_mind::{Speech, TimedViseme, Viseme};

use super::{
    hearing::{self, Loudness},
    life::Life,
};
use crate::{
    Pose,
    curve::{mix, pulse, smoothstep},
};

/// Seconds after its end in which an utterance still shows.
const AFTERGLOW: f32 = 1.;
/// No sound shapes the mouth from further away than this many seconds.
const REACH: f32 = 0.35;
/// Lips stay shut for at least this long, so that one frame at 25 fps always catches it.
const SHORTEST_CLOSURE: f32 = 0.044;
const BEAT_SPACING: f32 = 0.55;

#[derive(Clone, Debug)]
pub(super) struct Utterance {
    at: f64,
    /// Seconds from `at` to the end, or to where it was cut.
    length: f32,
    /// In order, without overlaps; pauses are filled with silence.
    sounds: Arc<[TimedViseme]>,
    loudness: Loudness,
    /// The stresses that the head and brows mark.
    beats: Arc<[f32]>,
}

impl Utterance {
    pub fn new(at: f64, speech: &Speech) -> Self {
        let loudness = Loudness::of(&speech.audio);
        let mut sounds = tidy(&speech.visemes);
        if sounds.is_empty() {
            sounds = tidy(&hearing::visemes(&speech.audio, &loudness));
        }
        let last = sounds.last().map_or(0., |sound| sound.end);
        Self {
            at,
            length: last.max(speech.audio.seconds()),
            beats: beats(&sounds, &loudness).into(),
            sounds: sounds.into(),
            loudness,
        }
    }

    /// Ends the utterance at `time`. False when nothing of it is left.
    pub fn cut(&mut self, time: f64) -> bool {
        self.length = self.length.min((time - self.at) as f32);
        self.length > 0.
    }

    pub fn is_over(&self, time: f64) -> bool {
        (time - self.at) as f32 > self.length + AFTERGLOW
    }

    pub fn add_lips(&self, pose: &mut Pose, time: f64) {
        let Some(now) = self.elapsed(time) else {
            return;
        };
        let presence = self.presence(now);
        let lips = self.lips(now);
        for (sum, weight) in pose.visemes.iter_mut().zip(lips).skip(1) {
            *sum += weight * presence;
        }
        pose.sound = self.sound(now, &lips).or(pose.sound).or(Some(Viseme::Sil));
    }

    /// What speech does to the rest of the face.
    pub fn add_stress(&self, pose: &mut Pose, time: f64, life: &Life) {
        let Some(now) = self.elapsed(time) else {
            return;
        };
        let window = |rise, hold, fall| self.window(now, rise, hold, fall);
        pose.loudness += self.loudness.emphasis(now) * self.presence(now);
        pose.speaking = mix(pose.speaking, 1., window(0.2, 0.3, 0.6));

        let noise = life.noise.fork("beats").nth(self.at.to_bits() as i64);
        let vigour = life.vigour() * window(0.2, 0., 0.5);
        for (index, &beat) in (0..).zip(self.beats.iter()) {
            let swell = vigour * pulse(now - beat + 0.2, 0.22, 0., 0.42);
            if swell > 0. {
                let noise = noise.nth(index);
                pose.head[0] += swell * 0.025 * noise.signed(0);
                pose.head[1] -= swell * 0.04 * mix(0.4, 1., noise.unit(1));
                pose.head[2] += swell * 0.008 * noise.signed(2);
                pose.brows += swell * 0.6 * noise.unit(3).powi(2);
            }
        }
    }

    fn elapsed(&self, time: f64) -> Option<f32> {
        (time > self.at && !self.is_over(time)).then_some((time - self.at) as f32)
    }

    fn presence(&self, now: f32) -> f32 {
        self.window(now, 0.05, 0., 0.12)
    }

    fn window(&self, now: f32, rise: f32, hold: f32, fall: f32) -> f32 {
        smoothstep(0., rise, now) * smoothstep(hold + fall, hold, now - self.length)
    }

    /// Of the sounds within most of a frame, the one that shapes the `lips` most.
    fn sound(&self, now: f32, lips: &[f32; 15]) -> Option<Viseme> {
        const NEAR: f32 = 0.03;
        let later = &self.sounds[self.sounds.partition_point(|it| it.end < now - NEAR)..];
        let near = later
            .iter()
            .take_while(|it| it.start < now + NEAR && now < self.length);
        (near.map(|it| it.viseme)).max_by(|&a, &b| lips[a as usize].total_cmp(&lips[b as usize]))
    }

    /// Coarticulation after Cohen and Massaro: nearby sounds compete for the mouth by dominance.
    fn lips(&self, now: f32) -> [f32; 15] {
        let first = self.sounds.partition_point(|s| s.end < now - REACH);
        let near = || {
            let later = self.sounds[first..].iter();
            later.take_while(|sound| sound.start < now + REACH)
        };
        let mut weights = [0.; 15];
        weights[Viseme::Sil as usize] = 0.03;
        for sound in near() {
            let (strength, lead, lag) = dominance(sound);
            let edge = ((sound.end - sound.start) * 0.4).min(0.04);
            let distance = ((sound.start + edge - now) / lead).max((now - sound.end + edge) / lag);
            weights[sound.viseme as usize] += strength * (-distance.max(0.).powi(2)).exp();
        }
        let total: f32 = weights.iter().sum();
        weights = weights.map(|weight| weight / total);

        // These sounds cannot be made unless the lips touch, so they win outright.
        for contact in [Viseme::Ff, Viseme::Pp] {
            let touch = near()
                .filter(|sound| sound.viseme == contact)
                .map(|sound| {
                    let held = (sound.end - sound.start - 0.03).max(SHORTEST_CLOSURE);
                    let from_middle = (now - (sound.start + sound.end) / 2.).abs();
                    smoothstep(0.055, 0., from_middle - held / 2.)
                })
                .fold(0., f32::max);
            weights = weights.map(|weight| weight * (1. - touch));
            weights[contact as usize] += touch;
        }
        weights
    }
}

/// How strongly a sound claims the lips, and for how many seconds before and after it.
fn dominance(sound: &TimedViseme) -> (f32, f32, f32) {
    use Viseme::*;
    match sound.viseme {
        // The mouth does not come to rest between words.
        Sil => (smoothstep(0.03, 0.25, sound.end - sound.start), 0.06, 0.05),
        Pp | Ff => (0.6, 0.04, 0.035),
        Th | Ss | Ch => (1.3, 0.045, 0.04),
        // The tongue makes these, and leaves the lips to the vowels.
        Dd | Nn => (0.7, 0.04, 0.035),
        Kk => (0.45, 0.04, 0.035),
        Rr => (0.9, 0.055, 0.045),
        // Rounding starts early.
        Oh | Ou => (1.3, 0.08, 0.06),
        Aa | E | Ih => (if sound.stressed { 1.4 } else { 1. }, 0.055, 0.05),
    }
}

/// Sorts the sounds, drops the unusable, trims overlaps and fills pauses.
fn tidy(visemes: &[TimedViseme]) -> Vec<TimedViseme> {
    let mut given = visemes.to_vec();
    given.retain(|sound| sound.start.is_finite() && sound.end.is_finite());
    given.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut sounds: Vec<TimedViseme> = Vec::with_capacity(given.len());
    for mut sound in given {
        let reached = sounds.last().map_or(0., |last| last.end);
        sound.start = sound.start.max(reached);
        if sound.end > sound.start {
            if sound.start > reached {
                sounds.push(TimedViseme::new(Viseme::Sil, reached, sound.start));
            }
            sounds.push(sound);
        }
    }
    sounds
}

/// The loudest stresses that leave the head time to come back.
fn beats(sounds: &[TimedViseme], loudness: &Loudness) -> Vec<f32> {
    let mut beats: Vec<f32> = Vec::new();
    for sound in sounds.iter().filter(|sound| sound.stressed) {
        let time = (sound.start + sound.end) / 2.;
        match beats.last_mut() {
            Some(last) if time - *last < BEAT_SPACING => {
                if loudness.emphasis(time) > loudness.emphasis(*last) {
                    *last = time;
                }
            }
            _ => beats.push(time),
        }
    }
    beats
}
