use serde::{Deserialize, Serialize};

use crate::{EmotionWeights, Reading};

/// What an agent made of its partner's line. A part that it could not hear or see is empty.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Observation {
    /// The words that it heard.
    pub speech: String,
    /// The emotion that it read, in words.
    pub emotion: String,
    /// The same emotion as weights.
    pub weights: EmotionWeights,
    /// What it saw the face do, such as "lowered brows and pressed lips".
    pub expression: String,
    /// How sure it is of the emotion, from 0 to 1. `None` when it was simply told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
    /// What each sense would have said alone.
    #[serde(default, skip_serializing_if = "Cues::is_empty")]
    pub cues: Cues,
    /// Whether the words were for it alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whispered: bool,
    /// What the line means, once that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
}

impl Observation {
    /// Words alone, with nothing seen.
    pub fn of_words(speech: impl Into<String>) -> Self {
        Self {
            speech: speech.into(),
            ..Self::default()
        }
    }

    /// Whether any words were made out.
    pub fn was_heard(&self) -> bool {
        !self.speech.is_empty()
    }

    /// Whether a face was found.
    pub fn was_seen(&self) -> bool {
        !self.expression.is_empty()
    }
}

/// The readings that were fused into an [`Observation`]'s emotion.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cues {
    /// From the face, if it was seen.
    pub face: Option<EmotionWeights>,
    /// From the tone of voice, once the speaker's resting voice is known.
    pub voice: Option<EmotionWeights>,
    /// From the words, if they carry a feeling.
    pub words: Option<EmotionWeights>,
}

impl Cues {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
