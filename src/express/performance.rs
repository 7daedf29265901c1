use std::sync::Arc;

use resonant_face::{FrameSource, Pose, PoseTrack};
use resonant_mind::{Frame, Speech};

/// One sentence as it is performed: its sound, its poses, and its frame at any moment.
///
/// It is a value, so perception, a recording or a game can each sample it in their own time.
#[derive(Clone, Debug)]
pub struct Performance {
    pub(super) speech: Option<Speech>,
    pub(super) seconds: f32,
    pub(super) track: PoseTrack,
    /// When it starts on the track.
    pub(super) start: f64,
    pub(super) frames: Option<Arc<dyn FrameSource>>,
}

impl Performance {
    /// The sound and its visemes, unless the speaker has no voice.
    pub fn speech(&self) -> Option<&Speech> {
        self.speech.as_ref()
    }

    /// How long it lasts.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The pose at `offset` seconds into it.
    pub fn pose(&self, offset: f32) -> Pose {
        self.track.pose(self.start + f64::from(offset))
    }

    /// Draws the frame at `offset` seconds into it, unless the speaker has no face.
    pub fn frame(&self, offset: f32) -> Option<Frame> {
        let mut frame = Frame::default();
        self.frames()?.draw(
            self.start + f64::from(offset),
            &self.pose(offset),
            &mut frame,
        );
        Some(frame)
    }

    pub(crate) fn frames(&self) -> Option<&dyn FrameSource> {
        self.frames.as_deref()
    }

    pub(super) fn end(&self) -> f64 {
        self.start + f64::from(self.seconds)
    }
}
