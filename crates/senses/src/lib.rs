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
