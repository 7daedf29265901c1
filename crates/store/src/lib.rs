//! A folder of models, filled on first use from pinned sources.
//!
//! Each model gets a folder of its own, which appears whole or not at all and is checked against
//! its checksums whenever it is asked for. Once it is there, nothing touches the network.

mod bundle;
mod checksums;
mod host;
mod hub;
mod manifest;
mod npm;
#[cfg(feature = "onnx")]
mod onnx;
#[cfg(feature = "onnx")]
#[doc(hidden)]
pub mod onnx_schema;
mod program;
mod progress;
mod quitting;
mod shards;
mod store;
mod wheel;

pub use host::{is_local_host, is_local_url};
pub use program::windowless;
pub use progress::{InstallStep, Progress};
pub use quitting::Quitting;
pub use shards::first_shard;
pub use store::Store;
pub use wheel::python;
