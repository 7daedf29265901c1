//! Speech to text.

mod graph;
mod mel;
mod sound;
mod vocabulary;
mod whisper;

use std::sync::{Mutex, PoisonError};

use resonant_mind::{Audio, Error, ErrorKind};
use resonant_store::Store;

use self::{mel::Mel, whisper::Whisper};

/// The longest sound that is transcribed, in seconds.
pub(crate) const MAX_SECONDS: f32 = 600.;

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

    /// The English words in `audio`; empty when nobody speaks.
    pub fn transcribe(&self, audio: &Audio) -> Result<String, Error> {
        if audio.seconds() > MAX_SECONDS {
            let seconds = audio.seconds();
            let message = format!("the sound lasts {seconds:.0} s; the limit is {MAX_SECONDS} s");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        let samples = sound::prepare(audio)?;
        let mut heard = Vec::new();
        for window in sound::windows(&samples) {
            let spectrogram = self.mel.spectrogram(window);
            if spectrogram.is_steady() {
                continue;
            }
            let mut whisper = self.whisper.lock().unwrap_or_else(PoisonError::into_inner);
            let words = whisper
                .transcribe(&spectrogram)
                .map_err(ErrorKind::ModelFailed.about("Whisper failed"))?;
            heard.extend(words);
        }
        Ok(heard.join(" "))
    }
}
