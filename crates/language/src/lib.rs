//! Language models for Resonant Minds: embedded llama.cpp and OpenAI-compatible servers.
//!
//! Describe one with a [`ModelChoice`], and [`ModelChoice::load`] gives a
//! [`LanguageModel`](resonant_mind::LanguageModel). Each back end is a cargo feature: `embedded`
//! and `server`.

mod choice;
#[cfg(feature = "embedded")]
mod embedded;
#[cfg(feature = "server")]
mod server;
mod server_model;

pub use choice::{EmbeddedModel, ModelChoice};
pub use server_model::ServerModel;

/// What only the fuzzer and the reader's trainer call directly.
#[cfg(all(feature = "embedded", feature = "server"))]
#[doc(hidden)]
pub mod internals {
    pub use crate::{
        embedded::{Embedded, convert::to_gguf, gguf::Precision},
        server::answer::{misplaced, so_far, whole},
    };
}
