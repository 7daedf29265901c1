//! Personas, Theory of Mind and the model traits of Resonant Minds. Nothing here does I/O.

mod emotion;
mod error;
mod media;
mod models;
mod observation;
mod traits;

pub use emotion::{Emotion, EmotionWeights};
pub use error::{Error, ErrorKind};
pub use media::{Audio, Frame, Speech, TimedViseme, Viseme};
pub use models::{EmotionAdapter, Media, Senses, SpeechRequest, Voice};
pub use observation::Observation;
pub use traits::BigFive;
