use bevy::prelude::*;
use resonant_face::{ARKIT_NAMES, Pose, VISEME_NAMES};

use super::Animation;

/// Put this on an agent to have its [`Pose`] each frame, with the weights that 3D heads take.
///
/// It is up to date in [`Present`](crate::ResonantMindsSystems::Present).
#[derive(Clone, Component, Debug, Deref, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
pub struct FacePose {
    #[deref]
    pose: Pose,
    arkit: [f32; 52],
}

impl FacePose {
    /// ARKit's 52 blend shapes with their weights, from 0 to 1. They include speech.
    pub fn arkit_weights(&self) -> impl Iterator<Item = (&'static str, f32)> {
        ARKIT_NAMES.into_iter().zip(self.arkit)
    }

    /// The 15 visemes with their weights. [`Pose::arkit_without`] gives the rest of such a face.
    pub fn viseme_weights(&self) -> impl Iterator<Item = (&'static str, f32)> {
        VISEME_NAMES.into_iter().zip(self.pose.visemes)
    }

    /// The head's turn from rest, for a head that faces +Z with +Y up, as in glTF.
    pub fn head_rotation(&self) -> Quat {
        let [turn, lift, tilt] = self.pose.head;
        Quat::from_euler(EulerRot::YXZ, turn, -lift, -tilt)
    }
}

impl From<Pose> for FacePose {
    fn from(pose: Pose) -> Self {
        Self {
            arkit: pose.arkit(),
            pose,
        }
    }
}

impl Default for FacePose {
    fn default() -> Self {
        Pose::default().into()
    }
}

pub(super) fn sample(faces: Query<(&Animation, &mut FacePose)>) {
    for (animation, mut pose) in faces {
        *pose = animation.pose().into();
    }
}
