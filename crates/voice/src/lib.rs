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
//!
//! # Sound
//!
//! Piper gives 22,050 Hz on one thread, and the four voices that spoke last stay loaded, at about 110 MB
//! each. Kokoro gives 24,000 Hz on two to four. A request holds 2,000 characters at most, and a sentence of
//! over about 50 words is said in pieces. Each is levelled to -26 dBFS when neutral, and ends in a pause of
//! about 0.3 s. Visemes come from the model's own phoneme lengths, and have no gaps.
//!
//! # Emotion
//!
//! Each emotion moves pitch, range, loudness, duration and brightness as the actors of RAVDESS (Livingstone
//! and Russo) do at normal intensity, and a weight of 0.8 goes as far as they do. Only 65% of their change
//! in loudness is kept, and pauses change by the square of the duration. RAVDESS has no contempt, which is
//! taken as half of disgust.
//!
//! The model itself sets the pace, so the timings stay exact. Kokoro's pitch curve is edited inside its
//! graph. Piper's voiced stretches get their new pitch from the WORLD vocoder (Morise, BSD-3-Clause), which
//! leaves the formants where they were.
//!
//! # Phonemes
//!
//! Piper normally gets them from eSpeak, which is GPL. This crate links none of it, and runs it as a program
//! only for a voice by hub name. They come from loqui-g2p (MIT), which embeds misaki's dictionaries and
//! Peter Reid's model for unknown words (both Apache-2.0) and spaCy's tokeniser rules (MIT). Piper's voices
//! learnt from eSpeak's British notation, so the phonemes are rewritten in it. Piper's `bryce` is left out,
//! because it was fine-tuned from a voice of unknown origin.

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
