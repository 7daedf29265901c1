//! The plugin in a headless app. It is one binary, because each binary links Bevy.

mod assets;
mod conversation;
mod expression;
mod faces;
mod failures;
mod inn;
mod lifecycle;
mod perception;
mod privacy;
mod speed;
