//! The real models, on the product's own speech and faces.

mod hearing;
mod listening;
mod sight;
mod tone;
mod word_errors;

use std::sync::LazyLock;

use resonant_mind::{Emotion, Speech, SpeechRequest, Voice};
use resonant_senses::EmbeddedSenses;
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

static SENSES: LazyLock<EmbeddedSenses> =
    LazyLock::new(|| EmbeddedSenses::load(&Store::default()).unwrap());
static VOICES: LazyLock<EmbeddedVoices> =
    LazyLock::new(|| EmbeddedVoices::new(Store::default()).preferring_kokoro(false));

fn say(text: &str, voice: &str, emotion: Emotion) -> Speech {
    let request = SpeechRequest::new(text, voice, emotion.into());
    VOICES.speak(&request).unwrap()
}
