//! Turns an emotion in words into eight weights.
//!
//! A frozen sentence [`Encoder`] feeds a small trained network. [`TextAdapter`] is the two together.
//!
//! ```
//! use resonant_emotion::TextAdapter;
//! use resonant_mind::{Emotion, EmotionAdapter};
//! use resonant_store::Store;
//!
//! let adapter = TextAdapter::load(&Store::default())?;
//! let weights = adapter.weights("scared, but trying not to show it")?;
//! assert_eq!(weights.strongest(), Emotion::Fear);
//! # Ok::<(), resonant_mind::Error>(())
//! ```

mod adapter;
mod encoder;
mod header;
mod network;
mod settings;

pub use adapter::TextAdapter;
pub use encoder::Encoder;
pub use settings::{EncoderSettings, Pooling};
