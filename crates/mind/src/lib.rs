//! Personas, Theory of Mind and the model traits of Resonant Minds. Nothing here does I/O.
//!
//! A game brings a model of its own by implementing [`LanguageModel`], [`Voice`], [`EmotionAdapter`],
//! [`Embedder`] or [`Senses`].
//!
//! In all of the project's crates, what the documentation hides is for the others, and may change in any
//! release.

mod acted;
mod action;
mod bargain;
mod emotion;
mod ensemble;
mod error;
#[doc(hidden)]
pub mod evaluation;
mod feelings;
mod field;
mod guard;
mod haggle;
mod history;
mod host;
mod language;
mod lenient;
mod limit;
mod line;
mod log;
mod media;
mod meter;
mod models;
mod observation;
mod persona;
mod prompt;
mod proposal;
mod reasoner;
mod recall;
mod routing;
mod scenario;
mod scripted;
mod seed;
mod senses;
mod templates;
#[doc(hidden)]
pub mod text;
mod thinking;
mod traits;
mod view;

pub use emotion::{Emotion, EmotionWeights};
pub use ensemble::{Candidate, Ensemble, Scores};
pub use error::{Error, ErrorKind};
pub use feelings::Relationship;
pub use field::{Field, Shape};
pub use history::{Bdie, History, Recollection, Summary};
pub use language::{Answer, Call, Draft, LanguageModel, Priority, Stage, Stream, Wording};
pub use line::{Deed, Identity, Line, MemberId};
pub use media::{Audio, Frame, Speech, TimedViseme, Viseme};
pub use meter::{Cap, Meter, Usage};
pub use models::{Embedder, EmotionAdapter, SpeechRequest, Voice};
pub use observation::{Cues, Observation};
pub use persona::{Persona, Release, Secret};
pub use prompt::{Author, Message, Prompt, Segment, Text};
pub use proposal::Proposal;
pub use scenario::{Role, Scenario};
pub use scripted::ScriptedModel;
pub use senses::{Acquaintance, Baseline, Media, Senses};
pub use templates::Prompts;
pub use thinking::Thinking;
pub use traits::BigFive;

#[doc(hidden)]
pub use self::{
    acted::acted_voice,
    action::Action,
    host::is_local_host,
    proposal::Thought,
    reasoner::Reasoner,
    recall::Recall,
    routing::ByStage,
    seed::derive_seed,
    view::{Refusal, View},
};
