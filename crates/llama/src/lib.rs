//! llama.cpp, with its back end chosen on the player's machine, and failures that are errors.
//!
//! [`start`] loads the best CPU back end that the processor can run. [`Placement::choose`] says how
//! much of a model goes to a GPU, and a [`Context`] outlives that GPU's failure.

#![expect(unsafe_code, reason = "llama-cpp-2 wraps none of this")]

mod complaints;
mod context;
mod modules;
mod placement;

pub use context::{Context, Entry, Shape};
pub use modules::{Llama, fetch, start};
pub use placement::Placement;
