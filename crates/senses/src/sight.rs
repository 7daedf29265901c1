//! Facial expression from pictures.

mod description;
mod measures;
mod reader;

use resonant_face::Landmarker;
use resonant_mind::{Emotion, EmotionWeights, Error, Frame};
use resonant_store::Store;

pub use self::{
    measures::Measures,
    reader::{Network, Reader},
};

/// Of more frames than this, an even sample is read.
pub(crate) const MAX_FRAMES: usize = 32;

pub(crate) struct Sight {
    landmarker: Landmarker,
    reader: Reader,
}

/// What a face showed.
pub(crate) struct Seen {
    pub weights: EmotionWeights,
    pub expression: String,
}

impl Sight {
    pub fn load(store: &Store) -> Result<Self, Error> {
        Ok(Self {
            landmarker: Landmarker::load(store)?,
            reader: Reader::trained(),
        })
    }

    /// `None` when no frame shows a face.
    pub fn watch(&self, frames: &[Frame], at_rest: Option<&Frame>) -> Result<Option<Seen>, Error> {
        let stride = frames.len().div_ceil(MAX_FRAMES).max(1);
        let mut faces = Vec::new();
        for frame in frames.iter().step_by(stride) {
            faces.extend(self.measure(frame)?);
        }
        let Some(face) = Measures::over_time(&faces) else {
            return Ok(None);
        };
        let rest = at_rest.map_or(Ok(None), |frame| self.measure(frame))?;
        let weights = self.reader.read(&face, rest.as_ref());
        let change = face.change_from(rest.as_ref().unwrap_or(&self.reader.average));
        let emotional = weights.describe() != Emotion::Neutral.name();
        let expression = description::describe(&change, rest.is_none(), emotional);
        Ok(Some(Seen {
            weights,
            expression,
        }))
    }

    fn measure(&self, frame: &Frame) -> Result<Option<Measures>, Error> {
        let landmarks = self.landmarker.find(frame)?;
        Ok(landmarks.map(|landmarks| Measures::new(frame, &landmarks)))
    }
}
