//! Reads words and facial expression from sound and pictures, on a CPU.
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

mod hearing;
mod local;
mod sight;

pub use local::LocalSenses;

/// What the expression trainer shares with the reader. A game needs none of it.
#[doc(hidden)]
pub mod training {
    pub use crate::sight::{Measures, Network, Reader};
}
