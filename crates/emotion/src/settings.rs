use std::{fmt, path::PathBuf, str::FromStr};

use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;
use serde::{Deserialize, Serialize};

/// Which sentence encoder to use, and how to read it.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct EncoderSettings {
    /// The name by which a weights file knows this encoder.
    pub name: String,
    /// The folder that holds `model.onnx` and `tokenizer.json`.
    pub folder: PathBuf,
    /// How the model's output becomes one vector.
    pub pooling: Pooling,
    /// The most tokens that the model reads, counting the few that are added to each text.
    pub window: usize,
}

impl EncoderSettings {
    /// The window unless another is set. It is CLIP's.
    pub const DEFAULT_WINDOW: usize = 77;

    /// The encoder in `folder`.
    pub fn new(name: impl Into<String>, folder: impl Into<PathBuf>, pooling: Pooling) -> Self {
        Self {
            name: name.into(),
            folder: folder.into(),
            pooling,
            window: Self::DEFAULT_WINDOW,
        }
    }

    /// The default encoder, all-MiniLM-L6-v2, which is downloaded if `store` lacks it.
    pub fn minilm(store: &Store) -> Result<Self, Error> {
        const ID: &str = "minilm";
        Ok(Self::new(ID, store.fetch(ID)?, Pooling::Mean).with_window(128))
    }

    /// Sets [`window`](Self::window).
    #[must_use]
    pub fn with_window(mut self, tokens: usize) -> Self {
        self.window = tokens;
        self
    }
}

/// How an encoder's output becomes one vector for the whole text.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pooling {
    /// The mean of the tokens' vectors, as in MiniLM.
    Mean,
    /// The first token's vector, as in BERT's `[CLS]`.
    First,
    /// The last token's vector, as in CLIP's text tower without its projection.
    Last,
    /// A vector that the model has pooled itself, such as CLIP's `text_embeds`.
    Model,
}

impl fmt::Display for Pooling {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Pooling {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        serde_json::from_value(name.into()).map_err(ErrorKind::BadInput.about("pooling"))
    }
}
