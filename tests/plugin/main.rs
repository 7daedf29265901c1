//! The plugin in a headless app. It is one binary, because each binary links Bevy.

mod answers;
mod assets;
mod backchannels;
mod conversation;
mod deeds;
mod expression;
mod faces;
mod failures;
mod groups;
mod inn;
mod lifecycle;
mod memory;
mod microphone;
mod perception;
mod policies;
mod privacy;
mod replies;
mod secrets;
mod services;
mod speed;
mod tracing;
mod trades;
