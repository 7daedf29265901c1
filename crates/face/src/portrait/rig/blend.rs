//! From a pose to the weights of the basis's shapes.

use glam::{Vec2, Vec3};
use resonant_mind::{Emotion, Viseme};

use crate::{
    Pose,
    curve::{mix, smoothstep},
    portrait::basis::{
        SHAPES,
        Shape::{self, *},
    },
};

type Recipe = &'static [(Shape, f32)];

/// In the order of `Emotion`: the shapes, the share of the mouth that gives way to speech, and how
/// far the upper and lower lid open.
#[rustfmt::skip]
const EMOTIONS: [(Recipe, f32, [f32; 2]); 7] = [
    (&[(Contempt, 1.1), (Happiness, -0.12), (CornersDown, 0.55), (Sneer, 0.55), (Knit, 0.35),
       (Press, 0.25)], 0.35, [-2.2, -0.3]),
    (&[(Sadness, 1.), (InnerBrowsUp, 0.8), (CornersDown, 0.2)], 0.5, [-0.5, 0.]),
    (&[(Happiness, 1.)], 0.45, [0., 0.]),
    (&[(Surprise, 1.05), (BrowsUp, 0.3), (Pucker, 0.2)], 0.85, [2.2, 0.4]),
    (&[(Anger, 1.12), (Disgust, 0.15), (Knit, 0.8), (Press, 0.1), (Sneer, 0.2)], 0.55, [0.6, 0.]),
    (&[(Disgust, 1.15), (Sadness, 0.65), (Anger, -0.25), (Sneer, 1.1), (BrowsUp, 0.12), (UpperLip, 0.1),
       (LowerLip, -0.3), (Tuck, 0.4), (Press, 0.25), (Widen, 0.25)], 0.55, [-2.7, -2.]),
    (&[(Fear, 1.18), (Surprise, 0.2), (InnerBrowsUp, 0.9), (Jaw, 0.3), (UpperLip, 0.5), (LowerLip, 0.3)], 0.7, [3.6, 1.]),
];

/// In the order of `Viseme`: the shapes, and how far the tongue rises.
#[rustfmt::skip]
const VISEMES: [(Recipe, f32); 15] = [
    (&[], 0.),
    (&[(Press, 1.), (Jaw, 0.06)], 0.),
    (&[(Tuck, 1.), (UpperLip, 0.75), (Jaw, 0.08), (Pucker, 0.08)], 0.),
    (&[(Jaw, 0.3), (UpperLip, 0.6), (LowerLip, 0.2)], 1.),
    (&[(Jaw, 0.2), (UpperLip, 0.55), (LowerLip, 0.4), (Widen, 0.25)], 0.35),
    (&[(Jaw, 0.42), (UpperLip, 0.45), (LowerLip, 0.3), (Widen, 0.3)], 0.),
    (&[(Jaw, 0.06), (Pucker, 0.4), (Funnel, 1.1), (UpperLip, 0.5), (LowerLip, 0.4)], 0.),
    (&[(Jaw, 0.03), (UpperLip, 0.6), (LowerLip, 0.7), (Widen, 0.6)], 0.),
    (&[(Jaw, 0.3), (UpperLip, 0.3), (LowerLip, 0.1), (Widen, 0.1)], 0.65),
    (&[(Jaw, 0.18), (Pucker, 0.5), (Funnel, 0.4), (UpperLip, 0.25)], 0.2),
    (&[(Jaw, 0.92), (UpperLip, 0.65), (Widen, 0.1)], 0.),
    (&[(Jaw, 0.55), (UpperLip, 0.7), (LowerLip, 0.35), (Widen, 0.65)], 0.15),
    (&[(Jaw, 0.26), (UpperLip, 0.7), (LowerLip, 0.6), (Widen, 0.95)], 0.1),
    (&[(Jaw, 0.62), (Pucker, 0.65), (Funnel, 0.6)], 0.),
    (&[(Jaw, 0.06), (Pucker, 1.2), (Funnel, -0.25)], 0.),
];

/// How far the jaw departs from a viseme's at a `loudness` of 1.
const LOUD_JAW: f32 = 0.45;

/// What the portrait itself shows, which the rig takes away.
#[derive(Clone, Copy, Default)]
pub(super) struct OwnExpression {
    pub smile: f32,
    pub frown: f32,
}

/// A pose in the renderer's terms, with every number in range.
pub(super) struct Blend {
    /// Each shape's weight around the eyes and around the mouth.
    pub weights: [[f32; 2]; SHAPES],
    /// How far the upper and lower lids open beyond the shapes.
    pub lids: Vec2,
    /// The smile at the mouth that comes from the pose, and what is left of the portrait's own.
    pub smile: f32,
    pub own_smile: f32,
    /// How far the feeling is one that smooths a frown away.
    pub unfrowning: f32,
    /// How far the lips are pressed shut.
    pub closure: f32,
    /// How far the lower lip is held to the upper teeth.
    pub bite: f32,
    pub tongue: f32,
    pub blink: f32,
    pub gaze: Vec2,
    pub head: Vec3,
    pub breath: f32,
}

impl Blend {
    pub fn new(pose: &Pose, own: OwnExpression) -> Self {
        let within = |x: f32, low: f32, high| if x.is_nan() { 0. } else { x.clamp(low, high) };
        let visemes = pose.visemes.map(|weight| within(weight, 0., 1.));
        let total: f32 = visemes[1..].iter().sum();
        let visemes = visemes.map(|weight| weight / total.max(1.));
        let speaking = within(pose.speaking, 0., 1.).max(total.min(1.));
        let rounded = visemes[Viseme::Oh as usize] + visemes[Viseme::Ou as usize];

        let mut weights = [[0.; 2]; SHAPES];
        let mut add = |recipe: &[(Shape, f32)], upper: f32, lower: f32| {
            for &(shape, weight) in recipe {
                weights[shape as usize][0] += weight * upper;
                weights[shape as usize][1] += weight * lower;
            }
        };
        let (mut lids, mut tongue) = (Vec2::ZERO, 0.);
        for (emotion, (recipe, yields, opening)) in Emotion::ALL.into_iter().zip(EMOTIONS) {
            let weight = pose.emotion[emotion];
            add(
                recipe,
                weight,
                weight * (1. - yields * speaking) * (1. - 0.4 * rounded),
            );
            lids += Vec2::from(opening) * weight;
        }
        let louder = LOUD_JAW * within(pose.loudness, -1., 1.);
        for (weight, (recipe, lift)) in visemes.into_iter().zip(VISEMES) {
            add(recipe, weight, weight);
            let jaw = recipe.iter().find(|(shape, _)| matches!(shape, Jaw));
            add(jaw.copied().as_slice(), weight * louder, weight * louder);
            tongue += weight * lift;
        }
        let brows = within(pose.brows, -1., 1.);
        add(
            &[(BrowsUp, 0.45 * brows.max(0.)), (Knit, -brows.min(0.))],
            1.,
            1.,
        );
        // A portrait keeps some of its own character until another feeling replaces it.
        let felt = 1. - pose.emotion[Emotion::Neutral];
        let smile_removed = own.smile * mix(0.7, 1., felt);
        add(
            &[(Happiness, -1.)],
            own.smile * mix(0.4, 0.8, felt),
            smile_removed,
        );
        let unfrowning = [Emotion::Happiness, Emotion::Surprise, Emotion::Fear]
            .map(|e| pose.emotion[e])
            .iter()
            .sum();
        add(&[(Knit, -own.frown)], unfrowning, unfrowning);

        let gaze = Vec2::from(pose.gaze.map(|angle| within(angle, -0.5, 0.5)));
        Self {
            weights,
            // Lids follow the eyes up and down.
            lids: lids + Vec2::new(9., -3.) * gaze.y + Vec2::X * 0.5 * brows,
            smile: weights[Happiness as usize][1] + smile_removed,
            own_smile: own.smile - smile_removed,
            unfrowning,
            closure: smoothstep(0., 0.9, visemes[Viseme::Pp as usize]),
            bite: visemes[Viseme::Ff as usize],
            tongue,
            blink: within(pose.blink, 0., 1.),
            gaze,
            head: Vec3::from(pose.head.map(|angle| within(angle, -0.3, 0.3))),
            breath: within(pose.breath, -1., 1.),
        }
    }

    pub fn at_mouth(&self, shape: Shape) -> f32 {
        self.weights[shape as usize][1]
    }
}

/// How far a height in face space belongs to the mouth rather than the eyes.
pub(super) fn mouth_share(y: f32) -> f32 {
    smoothstep(255., 300., y)
}
