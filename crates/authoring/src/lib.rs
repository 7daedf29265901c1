//! Reads, checks and writes Resonant Minds personas and scenarios.
//!
//! Both are [`Document`]s, in RON or JSON by the file's extension. Every error names the file, the
//! place and the cause.

mod document;
mod format;
mod scene;

pub use document::{Document, MAX_BYTES, Parsed, parse, read, replace_file, write};
pub use scene::{Scene, read_persona};
