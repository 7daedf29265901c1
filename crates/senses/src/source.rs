//! Where live sound and pictures come from.

#[cfg(feature = "camera")]
mod camera;
mod files;
#[cfg(feature = "microphone")]
mod microphone;

use std::{fmt::Debug, time::Duration};

use resonant_mind::{Audio, Error, Frame};

#[cfg(feature = "camera")]
pub use self::camera::CameraDevice;
pub use self::files::{Slides, Tape, read_wav};
#[cfg(feature = "microphone")]
pub use self::microphone::MicrophoneDevice;

/// A microphone, or what stands in for one. It is read once a frame, so it never blocks.
pub trait SoundSource: Debug + Send + Sync {
    /// The sound since the last call, which was `elapsed` ago. It may be empty. After an error, the
    /// source is not read again.
    fn read(&mut self, elapsed: Duration) -> Result<Audio, Error>;
}

/// A camera, or what stands in for one. It is read a few times a second, and never blocks.
pub trait PictureSource: Debug + Send + Sync {
    /// What it sees now, if it has a picture. The last call was `elapsed` ago. After an error, the
    /// source is not read again.
    fn read(&mut self, elapsed: Duration) -> Result<Option<Frame>, Error>;
}
