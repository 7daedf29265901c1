//! Whisper's tokens.

use std::{collections::HashMap, fs, path::Path};

use resonant_mind::{Error, ErrorKind, Language};
use serde::{Deserialize, de::DeserializeOwned};

/// Ends a transcript. Every lower token is text.
pub(super) const END: usize = 50257;
pub(super) const NO_SPEECH: usize = 50362;
const START: i64 = 50258;
const TRANSCRIBE: i64 = 50359;
const NO_TIMESTAMPS: i64 = 50363;

pub(super) struct Vocabulary {
    /// The bytes of each text token.
    pieces: Vec<Box<[u8]>>,
    /// Tokens that are not speech, such as brackets and musical notes.
    pub unspoken: Vec<usize>,
    languages: HashMap<String, i64>,
}

#[derive(Deserialize)]
struct Tokenizer {
    model: BytePairs,
}

#[derive(Deserialize)]
struct BytePairs {
    vocab: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct Generation {
    suppress_tokens: Vec<usize>,
    lang_to_id: HashMap<String, i64>,
}

impl Vocabulary {
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let tokenizer: Tokenizer = read(&folder.join("tokenizer.json"))?;
        let generation: Generation = read(&folder.join("generation_config.json"))?;
        // Printable bytes are written as themselves, and the others as the letters from U+0100 on.
        let unprintable: Vec<u8> = (0..=b' ').chain(0x7f..=0xa0).chain([0xad]).collect();
        let byte = |c: char| {
            u8::try_from(c)
                .ok()
                .or_else(|| unprintable.get(c as usize - 0x100).copied())
        };
        let mut pieces = vec![Box::default(); END];
        for (text, token) in tokenizer.model.vocab {
            if let Some(piece) = pieces.get_mut(token) {
                *piece = text.chars().filter_map(byte).collect();
            }
        }
        Ok(Self {
            pieces,
            unspoken: generation.suppress_tokens,
            languages: generation.lang_to_id,
        })
    }

    pub fn prompt(&self, language: Language) -> Result<[i64; 4], Error> {
        let token = self.languages.get(&format!("<|{}|>", language.code()));
        let unknown = || {
            Error::new(
                ErrorKind::Language,
                format!("Whisper cannot hear {language}"),
            )
        };
        Ok([
            START,
            *token.ok_or_else(unknown)?,
            TRANSCRIBE,
            NO_TIMESTAMPS,
        ])
    }

    pub fn text(&self, tokens: &[usize]) -> String {
        let pieces = tokens.iter().filter_map(|&token| self.pieces.get(token));
        let bytes: Vec<u8> = pieces.flatten().copied().collect();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(ErrorKind::ModelCorrupt.about(path.display()))?;
    serde_json::from_slice(&bytes).map_err(ErrorKind::ModelCorrupt.about(path.display()))
}
