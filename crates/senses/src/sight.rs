//! Facial expression from pictures.

mod description;
mod measures;
mod reader;
mod watching;

use resonant_face::Landmarker;
use resonant_mind::{Baseline, Error, Frame};
use resonant_store::Store;

pub use self::{
    measures::Measures,
    reader::{Network, Reader},
    watching::Seen,
};

/// Of more frames than this, an even sample is read.
pub(crate) const MAX_FRAMES: usize = 32;

pub(crate) struct Sight {
    landmarker: Landmarker,
    reader: Reader,
}

impl Sight {
    pub fn load(store: &Store) -> Result<Self, Error> {
        Ok(Self {
            landmarker: Landmarker::load(store)?,
            reader: Reader::trained(),
        })
    }

    /// Reads `frames` against the resting face, and then learns from them. `None` when no frame
    /// shows a face.
    pub fn watch(&self, frames: &[Frame], rest: &mut Baseline) -> Result<Option<Seen>, Error> {
        Ok(self.reader.watch(&self.measure(frames)?, rest))
    }

    /// The resting face of someone who is at rest in `frames`.
    pub fn rest(&self, frames: &[Frame]) -> Result<Option<Baseline>, Error> {
        let face = Measures::over_time(&self.measure(frames)?);
        Ok(face.map(|face| Baseline::exactly(&face.0)))
    }

    fn measure(&self, frames: &[Frame]) -> Result<Vec<Measures>, Error> {
        let stride = frames.len().div_ceil(MAX_FRAMES).max(1);
        let mut faces = Vec::new();
        for frame in frames.iter().step_by(stride) {
            let landmarks = self.landmarker.find(frame)?;
            faces.extend(landmarks.map(|landmarks| Measures::new(frame, &landmarks)));
        }
        Ok(faces)
    }
}
