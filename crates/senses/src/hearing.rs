//! Speech to text.

mod graph;
mod mel;
mod vocabulary;
mod whisper;

use std::sync::{Mutex, PoisonError};

use resonant_mind::{Error, ErrorKind, Language};
use resonant_store::Store;

use self::{mel::Mel, whisper::Whisper};
use crate::{
    sound::{self, Sound},
    spectrum::HOP,
};

/// The shortest word sounds like a voice for this many hops.
const MIN_VOICED: usize = 5;

pub(crate) struct Hearing {
    mel: Mel,
    whisper: Mutex<Whisper>,
}

impl Hearing {
    pub fn load(store: &Store) -> Result<Self, Error> {
        Ok(Self {
            mel: Mel::new(),
            whisper: Mutex::new(Whisper::load(store)?),
        })
    }

    /// The words in `sound`; empty when nobody speaks.
    pub fn transcribe(&self, sound: &Sound, language: Language) -> Result<String, Error> {
        let mut heard = Vec::new();
        for window in sound::windows(&sound.samples).filter(|it| has_voice(it)) {
            let spectrogram = self.mel.spectrogram(window);
            if spectrogram.is_steady() {
                continue;
            }
            let mut whisper = self.whisper.lock().unwrap_or_else(PoisonError::into_inner);
            let prompt = whisper.vocabulary.prompt(language)?;
            let words = whisper
                .transcribe(&spectrogram, prompt)
                .map_err(ErrorKind::ModelFailed.about("Whisper failed"))?;
            heard.extend(words);
        }
        Ok(heard.join(" "))
    }
}

/// Whisper would put words to a door or a tune, so it is given only what sounds like a voice.
fn has_voice(samples: &[f32]) -> bool {
    let mut detector = earshot::Detector::default();
    let hops = samples.as_chunks::<HOP>().0.iter();
    let mut voiced = hops.filter(|hop| detector.predict_f32(&hop.map(|s| s.clamp(-1., 1.))) > 0.5);
    voiced.nth(MIN_VOICED - 1).is_some()
}
