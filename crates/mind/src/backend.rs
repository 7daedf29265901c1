//! What the mind asks of models.

mod acted;
mod field;
mod language;
mod media;
mod meter;
mod models;
mod routing;
mod scripted;
mod senses;

pub use self::{
    acted::acted_voice,
    field::{Field, Shape},
    language::{Answer, Call, Draft, LanguageModel, Priority, Stage, Stream, Wording},
    media::{Audio, Frame, Speech, TimedViseme, Viseme},
    meter::{Cap, Meter, Usage},
    models::{Embedder, EmotionAdapter, SpeechRequest, Voice},
    routing::ByStage,
    scripted::ScriptedModel,
    senses::{Acquaintance, Baseline, Media, Senses},
};
