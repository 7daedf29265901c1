//! Who a character is, and what it feels.

mod emotion;
mod feelings;
mod lenient;
mod persona;
mod scenario;
mod traits;

pub(crate) use self::persona::first_version;
pub use self::{
    emotion::{Emotion, EmotionWeights},
    feelings::Relationship,
    persona::{Persona, Release, Secret},
    scenario::{Role, Scenario},
    traits::BigFive,
};
