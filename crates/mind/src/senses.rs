use std::fmt::Debug;

use crate::{Audio, Error, Frame, Observation};

/// Reads words and feeling from sound and pictures.
///
/// Its methods block, may be called from several threads at once, and never panic.
pub trait Senses: Debug + Send + Sync {
    /// Observes one person. Silence, or frames with no face, leave those parts of the observation
    /// empty; neither is an error.
    fn perceive(&self, media: &Media) -> Result<Observation, Error>;
}

/// The sound and pictures of one person, for [`Senses`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Media {
    /// Their voice, at any sample rate.
    pub audio: Option<Audio>,
    /// Frames sampled evenly over the same time, of any size.
    pub frames: Vec<Frame>,
    /// The same person at rest, which makes their expression far easier to read.
    pub at_rest: Option<Frame>,
}
