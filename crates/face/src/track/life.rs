//! What a face does unbidden: blinks, glances, sway and breath.

use std::{array, f64::consts::TAU};

use resonant_mind::BigFive;

use super::noise::Noise;
use crate::{
    Pose,
    curve::{mix, pulse, smoothstep},
};

/// How the eyes and head behave in one activity.
struct Manner {
    /// Seconds between choices of where to look.
    dwell: f32,
    /// The share of those choices that are away from the partner.
    averted: f32,
    /// The middle of where the eyes go when averted, to either side.
    away: [f32; 2],
    sway: f32,
}

/// In the order of `Activity`.
#[rustfmt::skip]
const MANNERS: [Manner; 4] = [
    Manner { dwell: 2.3, averted: 0.45, away: [0.2, -0.04], sway: 0.8 },
    Manner { dwell: 1.7, averted: 0.08, away: [0.12, -0.09], sway: 0.7 },
    Manner { dwell: 1.9, averted: f32::INFINITY, away: [0.27, 0.12], sway: 0.9 },
    Manner { dwell: 1.3, averted: 0.2, away: [0.17, -0.03], sway: 1.4 },
];

/// The share of a glance that the head takes over from the eyes.
const HEAD_FOLLOWS: f32 = 0.25;
const SACCADE_SECONDS: f32 = 0.07;

#[derive(Clone, Debug)]
pub(super) struct Life {
    pub noise: Noise,
    traits: BigFive,
}

impl Life {
    pub fn new(seed: u64, traits: BigFive) -> Self {
        let level = |x: f32| if x.is_nan() { 0.5 } else { x.clamp(0., 1.) };
        Self {
            noise: Noise(seed).fork("life"),
            traits: BigFive {
                openness: level(traits.openness),
                conscientiousness: level(traits.conscientiousness),
                extraversion: level(traits.extraversion),
                agreeableness: level(traits.agreeableness),
                neuroticism: level(traits.neuroticism),
            },
        }
    }

    /// The size of deliberate movements, around 1.
    pub fn vigour(&self) -> f32 {
        mix(0.6, 1.4, self.traits.extraversion)
    }

    /// `eyes` and `head` are the shares of each activity that those parts are in.
    pub fn add_to(&self, pose: &mut Pose, time: f64, eyes: [f32; 4], head: [f32; 4]) {
        let traits = &self.traits;
        let drift = |name, period| self.noise.fork(name).drift(time, period);

        let sway: f32 = MANNERS.iter().zip(head).map(|(m, s)| m.sway * s).sum();
        let sway = sway * self.vigour() * mix(1.2, 0.8, traits.conscientiousness);
        let followed = self.attention(time, head, 0.55);
        let side = self.noise.fork("side").signed(0).signum();
        let sympathy = side * head[1] * mix(0., 0.045, traits.agreeableness);
        pose.head[0] += 0.045 * sway * drift("yaw", 2.9) + HEAD_FOLLOWS * followed[0];
        pose.head[1] += 0.03 * sway * drift("pitch", 2.3) + HEAD_FOLLOWS * followed[1];
        pose.head[2] += 0.02 * sway * drift("roll", 3.7) + sympathy;
        pose.head = pose.head.map(|angle| 0.3 * (angle / 0.3).tanh());

        // The eyes hold their target while the head moves under them.
        let target = self.attention(time, eyes, SACCADE_SECONDS);
        let scan = self.scan(time);
        pose.gaze = array::from_fn(|i| target[i] + scan[i] - 0.8 * pose.head[i]);

        pose.brows += 0.12 * mix(0.5, 1.5, traits.openness) * drift("brows", 3.1) - 0.2 * head[2];
        pose.brows = pose.brows.clamp(-1., 1.);

        let breaths = time / f64::from(mix(4.8, 3.4, traits.neuroticism));
        let phase = breaths + f64::from(0.5 * drift("breath", 9.));
        pose.breath = (phase.fract() * TAU).sin() as f32 * (0.8 + 0.2 * drift("depth", 7.));
    }

    /// Where the face is looking, when each change of target takes `seconds`.
    fn attention(&self, time: f64, shares: [f32; 4], seconds: f32) -> [f32; 2] {
        let traits = &self.traits;
        let shyness = 1. + 0.9 * (traits.neuroticism - traits.extraversion);
        let reach = mix(0.8, 1.2, traits.openness);
        let mut sum = [0.; 2];
        for (activity, (manner, share)) in (0..).zip(MANNERS.iter().zip(shares)) {
            let noise = self.noise.fork("attention").nth(activity);
            let target = |index: i64| {
                let choice = noise.fork("target").nth(index);
                // Keeping to one side for a few glances looks less shifty.
                let side = noise.fork("side").signed(index.div_euclid(3)).signum();
                let away = f32::from(choice.unit(0) < manner.averted * shyness) * reach;
                [
                    away * side * manner.away[0] * (1. + 0.35 * choice.signed(1)),
                    away * (manner.away[1] + 0.06 * choice.signed(2)),
                ]
            };
            let (index, since) = noise.beat(time, manner.dwell, 0.55);
            let (from, to) = (target(index - 1), target(index));
            let amount = smoothstep(0., seconds, since);
            sum = array::from_fn(|i| sum[i] + share * mix(from[i], to[i], amount));
        }
        sum
    }

    /// The small jumps between a partner's eyes and mouth.
    fn scan(&self, time: f64) -> [f32; 2] {
        let noise = self.noise.fork("scan");
        let (index, since) = noise.beat(time, mix(1., 0.55, self.traits.neuroticism), 0.7);
        let amount = smoothstep(0., SACCADE_SECONDS, since);
        [("x", 0.035), ("y", 0.018)].map(|(axis, size)| {
            let axis = noise.fork(axis);
            size * mix(axis.signed(index - 1), axis.signed(index), amount)
        })
    }

    pub fn blink(&self, time: f64) -> f32 {
        const DOUBLE_BLINKS: f32 = 0.12;
        let noise = self.noise.fork("blink");
        let (index, since) = noise.beat(time, mix(5., 2.6, self.traits.neuroticism), 0.75);
        let twice = noise.fork("twice").unit(index) < DOUBLE_BLINKS;
        let once = |since| pulse(since, 0.08, 0.04, 0.17);
        once(since).max(f32::from(twice) * once(since - 0.33))
    }
}
