use std::fmt;

use resonant_mind::{Error, Media, Observation, Senses};
use resonant_store::Store;

use crate::{
    hearing::{self, Hearing},
    sight::{self, Sight},
};

/// Senses that run on this machine: Whisper hears English, and face landmarks show the emotion.
pub struct LocalSenses {
    hearing: Hearing,
    sight: Sight,
}

impl LocalSenses {
    /// The longest sound that is heard, in seconds. A longer one is an error.
    pub const MAX_SECONDS: f32 = hearing::MAX_SECONDS;
    /// The most frames that are looked at. More are thinned out evenly.
    pub const MAX_FRAMES: usize = sight::MAX_FRAMES;

    /// Loads the models, downloading those that `store` lacks.
    pub fn load(store: &Store) -> Result<Self, Error> {
        Ok(Self {
            hearing: Hearing::load(store)?,
            sight: Sight::load(store)?,
        })
    }
}

impl Senses for LocalSenses {
    fn perceive(&self, media: &Media) -> Result<Observation, Error> {
        let mut observation = Observation::default();
        if let Some(audio) = &media.audio {
            observation.speech = self.hearing.transcribe(audio)?;
        }
        if let Some(seen) = self.sight.watch(&media.frames, media.at_rest.as_ref())? {
            observation.emotion = seen.weights.describe();
            observation.weights = seen.weights;
            observation.expression = seen.expression;
        }
        Ok(observation)
    }
}

impl fmt::Debug for LocalSenses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("LocalSenses").finish_non_exhaustive()
    }
}
