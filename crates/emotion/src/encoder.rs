use std::{
    collections::HashMap,
    fmt, fs,
    path::Path,
    sync::{Mutex, PoisonError},
};

use ort::{session::Session, value::Tensor};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{EncoderSettings, Pooling, header::Header};

/// Goes before every text, so that "blue" or "cross" is read as a feeling.
const CUE: &str = "the emotion is:";

/// A frozen sentence encoder, which runs on one thread.
pub struct Encoder {
    settings: EncoderSettings,
    tokenizer: Tokenizer,
    session: Mutex<Session>,
    output: String,
    dimensions: usize,
}

impl Encoder {
    /// The longest text, in bytes. Anything longer is refused before it is tokenized.
    pub const MAX_TEXT_BYTES: usize = 64 * 1024;

    /// Opens the encoder that `settings` describes. `store` supplies ONNX Runtime.
    pub fn load(store: &Store, settings: EncoderSettings) -> Result<Self, Error> {
        let [model, tokenizer] = ["model.onnx", "tokenizer.json"].map(|f| settings.folder.join(f));
        if let Some(missing) = [&model, &tokenizer].iter().find(|file| !file.is_file()) {
            let message = format!("{} is missing", missing.display());
            return Err(Error::new(ErrorKind::ModelMissing, message));
        }
        let tokenizer = read_tokenizer(&tokenizer, settings.window)?;
        let session = store
            .onnx_session(1)?
            .commit_from_file(&model)
            .map_err(ErrorKind::ModelCorrupt.about(model.display()))?;
        let output =
            find_output(&session, settings.pooling).map_err(|e| e.about(model.display()))?;
        let mut encoder = Self {
            settings,
            tokenizer,
            session: Mutex::new(session),
            output,
            dimensions: 0,
        };
        // A graph need not state its width, and a trial shows now whether it runs at all.
        encoder.dimensions = encoder.embed("calm")?.len();
        Ok(encoder)
    }

    /// The settings that this was loaded with.
    pub(crate) fn settings(&self) -> &EncoderSettings {
        &self.settings
    }

    /// How many numbers an embedding has.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The metadata that a trainer puts in a safetensors file of weights for this encoder.
    #[doc(hidden)]
    pub fn weights_metadata(&self) -> HashMap<String, String> {
        Header::new(self).to_metadata()
    }

    /// A unit vector for `text`, or for as much of its start as fits the window.
    ///
    /// Case is ignored, and so are marks around the text, as in `[warmly]`.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.embed_as_it_is(&format!("{CUE} {}", wording(text)?.to_lowercase()))
    }

    pub(crate) fn embed_as_it_is(&self, text: &str) -> Result<Vec<f32>, Error> {
        let vector = self
            .run(text)
            .map_err(ErrorKind::ModelFailed.about(&self.settings.name))?;
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        if !length.is_normal() {
            let message = format!("{} gave no usable embedding", self.settings.name);
            return Err(Error::new(ErrorKind::ModelFailed, message));
        }
        Ok(vector.iter().map(|x| x / length).collect())
    }

    fn run(&self, text: &str) -> tokenizers::Result<Vec<f32>> {
        let tokens = self.tokenizer.encode_fast(text, true)?;
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let mut inputs = Vec::new();
        for input in session.inputs() {
            let values = match input.name() {
                "input_ids" => tokens.get_ids(),
                "attention_mask" => tokens.get_attention_mask(),
                "token_type_ids" => tokens.get_type_ids(),
                other => return Err(format!("a text model has no input named {other}").into()),
            };
            let values: Vec<i64> = values.iter().copied().map(i64::from).collect();
            let tensor = Tensor::from_array(([1, values.len()], values))?;
            inputs.push((input.name().to_owned(), tensor));
        }
        let outputs = session.run(inputs)?;
        let (shape, values) = outputs[self.output.as_str()].try_extract_tensor::<f32>()?;
        let width = shape.last().map_or(1, |&width| width.max(1) as usize);
        Ok(pool(values, width, self.settings.pooling))
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Encoder").field(&self.settings).finish()
    }
}

/// `text` from its first letter or digit to its last, which is empty if it has none.
pub(crate) fn wording(text: &str) -> Result<&str, Error> {
    if text.len() > Encoder::MAX_TEXT_BYTES {
        let (bytes, limit) = (text.len(), Encoder::MAX_TEXT_BYTES);
        let message = format!("the emotion's text has {bytes} bytes; the limit is {limit}");
        return Err(Error::new(ErrorKind::BadInput, message));
    }
    Ok(text.trim_matches(|c: char| !c.is_alphanumeric()))
}

fn read_tokenizer(path: &Path, window: usize) -> Result<Tokenizer, Error> {
    let corrupt = || ErrorKind::ModelCorrupt.about(path.display());
    let json = fs::read_to_string(path).map_err(ErrorKind::Io.about(path.display()))?;
    let mut tokenizer: Tokenizer = json.parse().map_err(corrupt())?;
    // Texts go through one at a time, and padding would spoil the pooling.
    tokenizer.with_padding(None);
    let cue = tokenizer.encode_fast(CUE, true).map_err(corrupt())?;
    if window <= cue.len() {
        let message = format!("a window of {window} tokens leaves no room for text");
        return Err(Error::new(ErrorKind::BadInput, message));
    }
    let truncation = Some(TruncationParams {
        max_length: window,
        ..TruncationParams::default()
    });
    tokenizer.with_truncation(truncation).map_err(corrupt())?;
    Ok(tokenizer)
}

/// Exports name their outputs in many ways, so this goes by shape.
fn find_output(session: &Session, pooling: Pooling) -> Result<String, Error> {
    let (rank, unit) = match pooling {
        Pooling::Model => (2, "text"),
        Pooling::Mean | Pooling::First | Pooling::Last => (3, "token"),
    };
    let mut outputs = session.outputs().iter();
    match outputs.find(|output| {
        output
            .dtype()
            .tensor_shape()
            .is_some_and(|s| s.len() == rank)
    }) {
        Some(output) => Ok(output.name().to_owned()),
        None => Err(Error::new(
            ErrorKind::ModelCorrupt,
            format_args!("`{pooling}` pooling needs an output with one vector for each {unit}"),
        )),
    }
}

fn pool(values: &[f32], width: usize, pooling: Pooling) -> Vec<f32> {
    let mut rows = values.chunks_exact(width);
    match pooling {
        Pooling::First | Pooling::Model => rows.next().unwrap_or_default().to_vec(),
        Pooling::Last => rows.next_back().unwrap_or_default().to_vec(),
        Pooling::Mean => (0..width)
            .map(|i| rows.clone().map(|row| row[i]).sum::<f32>() / rows.len() as f32)
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pooling_reads_its_own_tokens() {
        let tokens = [1., 2., 3., 4., 8., 0.];
        assert_eq!(pool(&tokens, 2, Pooling::Mean), [4., 2.]);
        assert_eq!(pool(&tokens, 2, Pooling::First), [1., 2.]);
        assert_eq!(pool(&tokens, 2, Pooling::Last), [8., 0.]);
        assert_eq!(pool(&tokens, 6, Pooling::Model), tokens);
    }
}
