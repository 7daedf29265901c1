//! Measures every voice's pitch and timbre, and writes `assets/profiles.tsv`.

use std::{error::Error, fs};

use resonant_mind::{EmotionWeights, SpeechRequest, Voice};
use resonant_store::Store;
use resonant_voice::{EmbeddedVoices, Profile};

/// Model-written, to hold most of the sounds of English.
const PASSAGE: &str = "The old boatman chose a huge yellow sail, and we pushed off at noon. \
    Her brother thought that five pounds was a fair price for the voyage.";

fn main() -> Result<(), Box<dyn Error>> {
    let voices = EmbeddedVoices::new(Store::default());
    let mut table = String::new();
    for name in voices.names() {
        let speech = voices.speak(&SpeechRequest::new(PASSAGE, &name, EmotionWeights::NEUTRAL))?;
        table += &format!("{name}{}\n", Profile::measure(&speech.audio)?);
    }
    Ok(fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/assets/profiles.tsv"),
        table,
    )?)
}
