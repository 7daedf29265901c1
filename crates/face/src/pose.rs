use std::fmt::Debug;

use resonant_mind::{EmotionWeights, Frame, Viseme};

/// What a face is doing at one instant. The default is a face at rest, looking at the viewer.
///
/// Left and right are the viewer's, and angles are in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The expression.
    pub emotion: EmotionWeights,
    /// While the expression changes, what it will become. A face that cannot blend shows that at once.
    pub easing_to: Option<EmotionWeights>,
    /// Mouth shapes, indexed by `Viseme as usize`. They sum to 1 at most; the remainder is rest.
    pub visemes: [f32; 15],
    /// The one sound that is being made, for a face that cannot blend them.
    pub sound: Option<Viseme>,
    /// How far the jaw departs from an ordinary voice: -1 is a murmur and 1 a shout.
    pub loudness: f32,
    /// How far the expression's mouth gives way to speech, from 0 to 1. It holds through pauses.
    pub speaking: f32,
    /// How far the lids are shut, from 0 to 1.
    pub blink: f32,
    /// The eyes' turn within the head: to the right, and up.
    pub gaze: [f32; 2],
    /// The head's turn to the right, its lift, and its clockwise tilt.
    pub head: [f32; 3],
    /// The brows' lift on top of the expression, from -1 to 1.
    pub brows: f32,
    /// The chest, from -1 when empty to 1 when full.
    pub breath: f32,
}

impl Pose {
    /// A still face that shows `emotion`.
    pub fn feeling(emotion: EmotionWeights) -> Self {
        Self {
            emotion,
            ..Self::default()
        }
    }

    /// [`Self::sound`], or else the mouth shape that outweighs the others, and rest.
    pub fn viseme(&self) -> Viseme {
        let rest = 1. - self.visemes[1..].iter().sum::<f32>();
        let spoken = Viseme::ALL.into_iter().zip(self.visemes).skip(1);
        let heavier = |a: (Viseme, f32), b: (Viseme, f32)| if b.1 > a.1 { b } else { a };
        (self.sound).unwrap_or_else(|| spoken.fold((Viseme::Sil, rest), heavier).0)
    }
}

/// Something that draws a face.
///
/// `draw` may be called from several threads at once and for times in any order. The same
/// arguments give the same picture.
pub trait FrameSource: Debug + Send + Sync {
    /// Replaces `frame` with the face in `pose`. `time` is the pose's time on its track, in
    /// seconds, for sources such as prerendered video.
    fn draw(&self, time: f64, pose: &Pose, frame: &mut Frame);

    /// For a face with only so many pictures, a number for the one that `pose` gives. A texture is
    /// written only when that changes, and from a [rough pose](crate::PoseTrack::rough_pose).
    fn picture_number(&self, _pose: &Pose) -> Option<u64> {
        None
    }

    /// For a face that the senses cannot read as they would a photograph, what anyone would see
    /// in it when it is given `emotion`.
    fn shows(&self, _emotion: EmotionWeights) -> Option<EmotionWeights> {
        None
    }

    /// Whether its pixels are to stay square when it is enlarged.
    fn is_pixel_art(&self) -> bool {
        false
    }
}
