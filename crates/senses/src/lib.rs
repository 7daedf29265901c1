//! Reads words and feeling from sound and pictures, on a CPU.
//!
//! ```no_run
//! use resonant_mind::{Media, Senses};
//! use resonant_senses::EmbeddedSenses;
//! use resonant_store::Store;
//!
//! let senses = EmbeddedSenses::load(&Store::default())?;
//! let mut media = Media::default();
//! media.frames = vec![resonant_face::decode_picture(&std::fs::read("smile.jpg")?)?];
//! let seen = senses.perceive(&media)?;
//! println!("{}: {}", seen.emotion, seen.expression);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Live sound comes from a [`SoundSource`], and live pictures from a [`PictureSource`].
//!
//! # Cues
//!
//! The face, the voice and the words each give a cue, which counts by the square of how often it is right
//! alone: 0.7 to 0.92 for the face, up to 0.55 for words that show the speaker's feeling, and up to 0.4 for
//! the voice. Confidence rises with each cue that agrees. It is a score, not a calibrated probability.
//!
//! The face and the voice are read against that person's rest. `perceive_known` learns it line by line, most
//! from calm ones, so a stranger's first line has no cue from the voice. Pass `Media::at_rest` when you can:
//! without it, a resting frown looks like a mild emotion.
//!
//! # Hearing
//!
//! Whisper base transcribes sound of any rate from 2 kHz, and of 600 s at most. It is cut at pauses into
//! windows of 30 s, each of which costs the same. Steady sound, and sound in which the earshot detector finds
//! no voice, never reach Whisper. Other noise is dropped when Whisper finds speech unlikely or is unsure of
//! its words. Only synthetic noise has been tried.
//!
//! # Sight
//!
//! 1. MediaPipe's landmarks are found in up to 32 frames, sampled evenly.
//! 2. At 56 places on each side of the face, the position, brightness and wrinkling are measured, free of the
//!    head's place, size and turn.
//! 3. Blinks are dropped and the frames averaged, which evens out the mouth shapes of speech. If the emotion
//!    changes on the way, the parts before and after are read apart.
//! 4. The face at rest, or else an average face, is subtracted, and a small network gives the eight weights.
//! 5. The expression names the clearest movement of the brows, the eyes and the mouth.

mod embedded;
mod fusion;
mod hearing;
mod listener;

mod sight;
mod sound;
mod source;
mod spectrum;
mod tone;

pub use embedded::EmbeddedSenses;
pub use listener::Gate;
#[doc(hidden)]
pub use listener::{Heard, Listener};
#[cfg(feature = "camera")]
pub use source::CameraDevice;
#[cfg(feature = "microphone")]
pub use source::MicrophoneDevice;
pub use source::read_wav;
pub use source::{PictureSource, Slides, SoundSource, Tape};

/// What the expression trainer and the benchmarks share with the reader. A game needs none of it.
#[doc(hidden)]
pub mod training {
    pub use crate::{
        sight::{Measures, Network, Reader},
        tone::{Prosody, acted},
    };
}
