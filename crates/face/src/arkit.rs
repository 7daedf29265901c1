//! A pose as the weights that 3D heads are commonly rigged for.

use resonant_mind::{Emotion, Viseme};

use crate::Pose;

/// The names of ARKit's blend shapes, in the order of [`Pose::arkit`].
///
/// Their left and right are the character's own.
#[rustfmt::skip]
pub const ARKIT_NAMES: [&str; 52] = [
    "eyeBlinkLeft", "eyeLookDownLeft", "eyeLookInLeft", "eyeLookOutLeft", "eyeLookUpLeft",
    "eyeSquintLeft", "eyeWideLeft",
    "eyeBlinkRight", "eyeLookDownRight", "eyeLookInRight", "eyeLookOutRight", "eyeLookUpRight",
    "eyeSquintRight", "eyeWideRight",
    "jawForward", "jawLeft", "jawRight", "jawOpen",
    "mouthClose", "mouthFunnel", "mouthPucker", "mouthLeft", "mouthRight",
    "mouthSmileLeft", "mouthSmileRight", "mouthFrownLeft", "mouthFrownRight",
    "mouthDimpleLeft", "mouthDimpleRight", "mouthStretchLeft", "mouthStretchRight",
    "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper",
    "mouthPressLeft", "mouthPressRight", "mouthLowerDownLeft", "mouthLowerDownRight",
    "mouthUpperUpLeft", "mouthUpperUpRight",
    "browDownLeft", "browDownRight", "browInnerUp", "browOuterUpLeft", "browOuterUpRight",
    "cheekPuff", "cheekSquintLeft", "cheekSquintRight", "noseSneerLeft", "noseSneerRight",
    "tongueOut",
];

/// The usual names of the visemes, in the order of [`Pose::visemes`]. Morph targets often put
/// `viseme_` before them.
pub const VISEME_NAMES: [&str; 15] = [
    "sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "ih", "oh", "ou",
];

/// The turn of an eye, in radians, at a look shape's full weight.
const FULL_LOOK: f32 = 0.55;

/// Blend shapes and their weights. A name without a side means both sides.
type Recipe = &'static [(&'static str, f32)];

/// In the order of `Emotion`, after the action units that FACS gives each.
#[rustfmt::skip]
const EMOTIONS: [Recipe; 7] = [
    &[("mouthSmileLeft", 0.5), ("mouthDimpleLeft", 0.7), ("mouthPressLeft", 0.3),
      ("cheekSquintLeft", 0.35), ("browOuterUpRight", 0.4), ("eyeBlink", 0.15)],
    &[("browInnerUp", 0.95), ("browDown", 0.3), ("mouthFrown", 0.8), ("mouthShrugLower", 0.5),
      ("eyeBlink", 0.15)],
    &[("mouthSmile", 0.85), ("cheekSquint", 0.6), ("eyeSquint", 0.35), ("mouthUpperUp", 0.2),
      ("jawOpen", 0.08)],
    &[("browInnerUp", 0.8), ("browOuterUp", 0.9), ("eyeWide", 0.8), ("jawOpen", 0.45)],
    &[("browDown", 1.), ("eyeSquint", 0.5), ("eyeWide", 0.3), ("mouthPress", 0.6),
      ("mouthShrugLower", 0.3), ("noseSneer", 0.3)],
    &[("noseSneer", 0.95), ("mouthUpperUp", 0.7), ("mouthFrown", 0.45), ("browDown", 0.55),
      ("eyeSquint", 0.5), ("cheekSquint", 0.4)],
    &[("browInnerUp", 1.), ("browOuterUp", 0.35), ("browDown", 0.25), ("eyeWide", 1.),
      ("mouthStretch", 0.7), ("mouthLowerDown", 0.3), ("jawOpen", 0.2)],
];

/// In the order of `Viseme`.
#[rustfmt::skip]
const VISEMES: [Recipe; 15] = [
    &[],
    &[("mouthPress", 0.5), ("mouthRollLower", 0.3), ("mouthRollUpper", 0.3)],
    &[("mouthRollLower", 0.7), ("mouthUpperUp", 0.35), ("jawOpen", 0.06)],
    &[("jawOpen", 0.2), ("tongueOut", 0.35), ("mouthUpperUp", 0.2)],
    &[("jawOpen", 0.14), ("mouthUpperUp", 0.2), ("mouthLowerDown", 0.25)],
    &[("jawOpen", 0.24), ("mouthStretch", 0.15), ("mouthLowerDown", 0.2)],
    &[("jawOpen", 0.06), ("mouthFunnel", 0.6), ("mouthUpperUp", 0.25), ("mouthLowerDown", 0.25)],
    &[("jawOpen", 0.03), ("mouthStretch", 0.3), ("mouthUpperUp", 0.25), ("mouthLowerDown", 0.4)],
    &[("jawOpen", 0.18), ("mouthLowerDown", 0.1)],
    &[("jawOpen", 0.1), ("mouthFunnel", 0.3), ("mouthPucker", 0.35)],
    &[("jawOpen", 0.55), ("mouthUpperUp", 0.15), ("mouthLowerDown", 0.2)],
    &[("jawOpen", 0.32), ("mouthStretch", 0.3), ("mouthUpperUp", 0.2), ("mouthLowerDown", 0.3)],
    &[("jawOpen", 0.15), ("mouthStretch", 0.35), ("mouthSmile", 0.2), ("mouthLowerDown", 0.35)],
    &[("jawOpen", 0.36), ("mouthFunnel", 0.55), ("mouthPucker", 0.3)],
    &[("jawOpen", 0.1), ("mouthFunnel", 0.3), ("mouthPucker", 0.85)],
];

impl Pose {
    /// The whole face, speech included, as weights from 0 to 1 for the [`ARKIT_NAMES`].
    ///
    /// The head's turn is not among them.
    pub fn arkit(&self) -> [f32; 52] {
        self.arkit_without([false; 15])
    }

    /// Like [`Self::arkit`], for a head that has shapes of its `own` for some of [`Self::visemes`].
    pub fn arkit_without(&self, own: [bool; 15]) -> [f32; 52] {
        let mut weights = [0.; 52];
        let mut add = |stem: &str, amount: f32| {
            for (name, weight) in ARKIT_NAMES.iter().zip(&mut weights) {
                if amount > 0. && matches!(name.strip_prefix(stem), Some("" | "Left" | "Right")) {
                    *weight = (*weight + amount).min(1.);
                }
            }
        };
        let touching = self.visemes[Viseme::Pp as usize] + self.visemes[Viseme::Ff as usize];
        for (emotion, recipe) in Emotion::ALL.into_iter().zip(EMOTIONS) {
            for &(name, weight) in recipe {
                let left = match name {
                    "jawOpen" => (1. - 0.85 * self.speaking) * (1. - touching),
                    "mouthUpperUp" | "mouthLowerDown" => {
                        (1. - 0.5 * self.speaking) * (1. - touching)
                    }
                    "eyeWide" => 1. - self.blink,
                    _ if name.starts_with("mouth") => 1. - 0.5 * self.speaking,
                    _ => 1.,
                };
                add(name, weight * self.emotion[emotion] * left);
            }
        }
        for ((share, own), recipe) in self.visemes.into_iter().zip(own).zip(VISEMES) {
            for &(name, weight) in recipe {
                let loudness = if name == "jawOpen" { self.loudness } else { 0. };
                add(
                    name,
                    weight * share * f32::from(!own) * (1. + 0.45 * loudness),
                );
            }
        }
        // The viewer's right is the character's left.
        let [right, up] = self.gaze.map(|angle| angle / FULL_LOOK);
        for (name, amount) in [
            ("eyeLookOutLeft", right),
            ("eyeLookInRight", right),
            ("eyeLookInLeft", -right),
            ("eyeLookOutRight", -right),
            ("eyeLookUp", up),
            ("eyeLookDown", -up),
            ("eyeBlink", self.blink),
            ("browInnerUp", 0.4 * self.brows),
            ("browOuterUp", 0.45 * self.brows),
            ("browDown", -0.6 * self.brows),
        ] {
            add(name, amount);
        }
        weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weight(pose: &Pose, name: &str) -> f32 {
        pose.arkit()[ARKIT_NAMES.iter().position(|&n| n == name).unwrap()]
    }

    #[test]
    fn recipes_name_real_shapes() {
        for (stem, _) in EMOTIONS.iter().chain(&VISEMES).copied().flatten() {
            let named = |name: &&str| matches!(name.strip_prefix(stem), Some("" | "Left"));
            assert!(ARKIT_NAMES.iter().any(named), "{stem}");
        }
    }

    #[test]
    fn rest_is_all_zeros_and_closed_lips_beat_surprise() {
        assert_eq!(Pose::default().arkit(), [0.; 52]);
        let mut pose = Pose::feeling(Emotion::Surprise.into());
        assert!(weight(&pose, "jawOpen") > 0.3);
        pose.visemes[Viseme::Pp as usize] = 1.;
        assert_eq!(weight(&pose, "jawOpen"), 0.);
        assert!(weight(&pose, "browInnerUp") > 0.5);
    }

    #[test]
    fn both_eyes_look_the_same_way() {
        let pose = Pose {
            gaze: [0.3, 0.],
            ..Pose::default()
        };
        assert!(weight(&pose, "eyeLookOutLeft") > 0.5 && weight(&pose, "eyeLookInRight") > 0.5);
        assert_eq!(weight(&pose, "eyeLookInLeft"), 0.);
    }
}
