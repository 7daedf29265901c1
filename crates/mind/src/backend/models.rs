//! The traits of the media models. Their methods block, so callers keep them off a game's frame.
//! They may be called from several threads at once, never panic, and give the same result for the
//! same input.

use std::{collections::BTreeMap, fmt::Debug};

use crate::{Audio, EmotionWeights, Error, ErrorKind, Speech};

/// Turns an emotion in words into weights.
pub trait EmotionAdapter: Debug + Send + Sync {
    /// The weights for `description`. Blank text is neutral.
    fn weights(&self, description: &str) -> Result<EmotionWeights, Error>;

    /// Whether `speech` shows its speaker's own feeling, so that its [weights](Self::weights) mean
    /// something. "Someone is at the gate" can be said in any mood.
    fn shows_feeling(&self, _speech: &str) -> Result<bool, Error> {
        Ok(true)
    }
}

/// Places text in a space where what means the same lies close together.
pub trait Embedder: Debug + Send + Sync {
    /// A vector of length 1. All have the same number of dimensions.
    fn embed(&self, text: &str) -> Result<Vec<f32>, Error>;
}

/// Turns text into speech.
pub trait Voice: Debug + Send + Sync {
    /// The names that a writer can choose from for [`SpeechRequest::voice`].
    fn names(&self) -> Vec<String>;

    /// Those of them to hand out, in order, to characters who name none.
    fn cast(&self) -> Vec<String> {
        self.names()
    }

    /// Whether the named voice can say text in `language`. By default, all can say anything.
    fn speaks(&self, _voice: &str, _language: crate::Language) -> bool {
        true
    }

    /// Loads the named voice now, so that its first line is not late.
    fn prepare(&self, voice: &str) -> Result<(), Error>;

    /// Voices about a sentence. Text with nothing to say aloud gives empty audio, not an error.
    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error>;

    /// The name of the voice that is most like a few seconds of one person's speech.
    fn matching(&self, _clip: &Audio) -> Result<String, Error> {
        Err(Error::new(
            ErrorKind::BadInput,
            "these voices cannot be matched to a clip",
        ))
    }
}

/// What a [`Voice`] is asked to say.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpeechRequest {
    /// The text as a player reads it, digits and all.
    pub text: String,
    /// One of [`Voice::names`].
    pub voice: String,
    /// The emotion to say it with.
    pub emotion: EmotionWeights,
    /// The speaker's [own pronunciations](crate::Persona::pronunciations).
    pub pronunciations: BTreeMap<String, String>,
}

impl SpeechRequest {
    /// A request to say `text` in `voice` with `emotion`.
    pub fn new(text: impl Into<String>, voice: impl Into<String>, emotion: EmotionWeights) -> Self {
        Self {
            text: text.into(),
            voice: voice.into(),
            emotion,
            pronunciations: BTreeMap::new(),
        }
    }
}
