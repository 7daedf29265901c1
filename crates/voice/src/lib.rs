//! Emotional text to speech on a CPU, with a timed mouth shape for every sound.
//!
//! ```no_run
//! use resonant_mind::{Emotion, SpeechRequest, Voice};
//! use resonant_store::Store;
//! use resonant_voice::EmbeddedVoices;
//!
//! let voices = EmbeddedVoices::new(Store::default());
//! let request = SpeechRequest::new("That's $3.50.", "kristin", Emotion::Happiness.into());
//! let speech = voices.speak(&request)?;
//! assert_eq!(speech.spoken, "That's three dollars and fifty cents.");
//! # Ok::<(), resonant_mind::Error>(())
//! ```

mod delivery;
mod dictionary;
mod graph;
mod kokoro;
mod name;
mod piper;
mod profile;
mod said;
mod text;
mod visemes;
mod vocoder;
mod voices;

#[doc(hidden)]
pub use profile::Profile;
pub use text::spell_out;
pub use voices::EmbeddedVoices;
