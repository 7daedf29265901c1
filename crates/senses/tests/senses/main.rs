//! The real models, on the product's own speech and faces.

mod hearing;
mod sight;
mod word_errors;

use std::sync::LazyLock;

use resonant_mind::{Emotion, Speech, SpeechRequest, Voice};
use resonant_senses::LocalSenses;
use resonant_store::Store;
use resonant_voice::Piper;

static SENSES: LazyLock<LocalSenses> =
    LazyLock::new(|| LocalSenses::load(&Store::default()).unwrap());
static PIPER: LazyLock<Piper> = LazyLock::new(|| Piper::new(Store::default()));

fn say(text: &str, voice: &str, emotion: Emotion) -> Speech {
    let request = SpeechRequest::new(text, voice, emotion.into());
    PIPER.speak(&request).unwrap()
}
