//! Text for a model, and the templates that it is made from.

mod names;
mod segments;
mod templates;

pub use self::{
    segments::{Author, Message, Prompt, Segment, Text},
    templates::Prompts,
};
