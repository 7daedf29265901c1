//! Reads words and feeling from sound and pictures, on a CPU.
//!
//! ```no_run
//! use resonant_mind::{Media, Senses};
//! use resonant_senses::LocalSenses;
//! use resonant_store::Store;
//!
//! let senses = LocalSenses::load(&Store::default())?;
//! let mut media = Media::default();
//! media.frames = vec![resonant_face::decode_picture(&std::fs::read("smile.jpg")?)?];
//! let seen = senses.perceive(&media)?;
//! println!("{}: {}", seen.emotion, seen.expression);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Live sound comes from a [`SoundSource`], and a [`Listener`] cuts it into utterances. Live
//! pictures come from a [`PictureSource`].

mod fusion;
mod hearing;
mod listener;
mod local;
mod sight;
mod sound;
mod source;
mod spectrum;
mod tone;

pub use listener::{Gate, Heard, Listener};
pub use local::LocalSenses;
#[cfg(feature = "camera")]
pub use source::CameraDevice;
#[cfg(feature = "microphone")]
pub use source::MicrophoneDevice;
pub use source::{PictureSource, Slides, SoundSource, Tape, read_wav};

/// What the expression trainer and the benchmarks share with the reader. A game needs none of it.
#[doc(hidden)]
pub mod training {
    pub use crate::{
        fusion::leading,
        sight::{Measures, Network, Reader},
        tone::{Prosody, acted},
    };
}
