//! English text to speech on a CPU, with a timed mouth shape for every sound.
//!
//! ```no_run
//! use resonant_mind::{Emotion, SpeechRequest, Voice};
//! use resonant_store::Store;
//! use resonant_voice::Piper;
//!
//! let piper = Piper::new(Store::default());
//! let request = SpeechRequest::new("That's $3.50.", "kristin", Emotion::Happiness.into());
//! let speech = piper.speak(&request)?;
//! assert_eq!(speech.spoken, "That's three dollars and fifty cents.");
//! # Ok::<(), resonant_mind::Error>(())
//! ```

mod delivery;
mod piper;
mod text;
mod visemes;

pub use piper::Piper;
pub use text::spell_out;
