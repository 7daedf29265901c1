//! Personas, Theory of Mind and the model traits of Resonant Minds. Nothing here does I/O.
//!
//! In a turn, a model reads the partner's line into a [`Reading`], code decides on a [`Direction`],
//! and the model words and judges a [`Line`] for it.
//!
//! A game brings a model of its own by implementing [`LanguageModel`], [`Voice`], [`EmotionAdapter`],
//! [`Embedder`] or [`Senses`].
//!
//! In all of the project's crates, what the documentation hides is for the others, and may change in any
//! release.

mod backend;
mod character;
mod dialogue;
mod error;
mod policy;
mod prompt;
mod reasoner;
mod seed;
#[doc(hidden)]
pub mod text;

pub use self::{
    backend::*,
    character::*,
    dialogue::*,
    error::{Error, ErrorKind},
    prompt::*,
    reasoner::{ContentLevel, Offence, Thinking},
};
#[doc(hidden)]
pub use self::{
    policy::{Action, Goal, Limit},
    reasoner::{Filter, Menu, Plan, Reasoner, Recall, Thought, View},
    seed::derive_seed,
};
