//! Who a character is, and what it feels.

mod emotion;
mod feelings;
mod language;
mod lenient;
mod persona;
mod scenario;
mod traits;
mod ware;

pub use self::{
    emotion::{Emotion, EmotionWeights},
    feelings::Relationship,
    language::Language,
    persona::{Persona, Release, Secret},
    scenario::{Role, Scenario},
    traits::BigFive,
    ware::Ware,
};
#[doc(hidden)]
pub use self::{
    lenient::{Spelt, read_keyword},
    persona::{first_version, read_version},
};
