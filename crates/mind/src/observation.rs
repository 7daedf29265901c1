use serde::{Deserialize, Serialize};

use crate::EmotionWeights;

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
    /// Whether the words were for it alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whispered: bool,
}

impl Observation {
    /// Words alone, with nothing seen.
    pub fn of_words(speech: impl Into<String>) -> Self {
        Self {
            speech: speech.into(),
            ..Self::default()
        }
    }
}
