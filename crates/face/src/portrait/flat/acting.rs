//! A pose, in the terms of a cartoon.

use resonant_mind::{Emotion, Viseme};

use crate::{Pose, curve::mix};

/// All are 0 at rest, and about 1 at most.
pub(super) struct Acting {
    /// The lift of the brow's outer and inner ends.
    pub brow: [f32; 2],
    /// How far the upper lid has come down, at the outer and inner corners.
    pub lid: [f32; 2],
    pub squint: f32,
    pub stare: f32,
    pub blink: f32,
    pub smile: f32,
    /// One corner of the mouth is higher.
    pub sneer: f32,
    pub open: f32,
    pub wide: f32,
    pub teeth: f32,
}

impl Acting {
    pub fn new(pose: &Pose) -> Self {
        let mut felt = [0.; 11];
        for (emotion, weight) in pose.emotion.iter() {
            (felt.iter_mut().zip(feeling(emotion))).for_each(|(sum, it)| *sum += weight * it);
        }
        let [
            brow_out,
            brow_in,
            lid_out,
            lid_in,
            squint,
            stare,
            smile,
            sneer,
            open,
            wide,
            teeth,
        ] = felt;
        let mut mouth = [open, wide, teeth];
        let spoken: f32 = pose.visemes[1..].iter().sum();
        let kept = (1. - spoken).min(1. - pose.speaking).max(0.);
        mouth = [
            mouth[0] * kept,
            mouth[1] * mix(0.4, 1., kept),
            mouth[2] * kept,
        ];
        for (viseme, weight) in Viseme::ALL.into_iter().zip(pose.visemes) {
            (mouth.iter_mut().zip(sound(viseme))).for_each(|(sum, it)| *sum += weight * it);
        }
        Self {
            brow: [brow_out, brow_in].map(|it| (it + 0.35 * pose.brows).clamp(-1., 1.)),
            lid: [lid_out, lid_in],
            squint,
            stare,
            blink: pose.blink.clamp(0., 1.),
            smile,
            sneer,
            open: (mouth[0] * (1. + 0.2 * pose.loudness)).clamp(0., 1.1),
            wide: mouth[1].clamp(-1., 1.),
            teeth: mouth[2].clamp(0., 1.),
        }
    }
}

#[rustfmt::skip]
fn feeling(emotion: Emotion) -> [f32; 11] {
    match emotion {
        //                     brow         lid         squint stare smile sneer open  wide  teeth
        Emotion::Contempt  => [0.3,  -0.3,  0.36, 0.4,  0.,    0.,   0.15, 1.,   0.,   0.1,  0.],
        Emotion::Sadness   => [-0.5,  0.9,  0.5,  0.02, 0.,    0.,   -0.9, 0.,   0.,   0.,   0.],
        Emotion::Happiness => [0.35,  0.35, 0.,   0.,   0.24,  0.,   1.,   0.,   0.,   0.5,  0.],
        Emotion::Surprise  => [0.9,   1.,   0.,   0.,   0.,    1.,   0.,   0.,   0.6,  -0.7, 0.],
        Emotion::Anger     => [0.5,  -1.,   -0.1, 0.56, 0.,    0.,   -0.75, 0.,  0.,   0.2,  0.],
        Emotion::Disgust   => [-0.3, -0.7,  0.26, 0.42, 0.24,  0.,   -0.7, -0.8, 0.24, 0.3,  1.],
        Emotion::Fear      => [-0.2,  1.,   0.12, -0.2, 0.,    0.8,  -0.7, 0.,   0.32, 0.5,  0.8],
        Emotion::Neutral   => [0.; 11],
    }
}

/// How open and wide the mouth is, and how much of it is teeth.
fn sound(viseme: Viseme) -> [f32; 3] {
    match viseme {
        Viseme::Sil | Viseme::Pp => [0.; 3],
        Viseme::Ff => [0.14, 0.1, 1.],
        Viseme::Th => [0.34, 0.1, 0.5],
        Viseme::Dd | Viseme::Nn => [0.32, 0.15, 0.45],
        Viseme::Kk => [0.42, 0.1, 0.35],
        Viseme::Ch => [0.3, -0.3, 0.9],
        Viseme::Ss => [0.2, 0.3, 1.],
        Viseme::Rr => [0.36, -0.5, 0.2],
        Viseme::Aa => [1., 0.15, 0.18],
        Viseme::E => [0.6, 0.4, 0.3],
        Viseme::Ih => [0.38, 0.5, 0.5],
        Viseme::Oh => [0.8, -0.6, 0.],
        Viseme::Ou => [0.42, -1., 0.],
    }
}
