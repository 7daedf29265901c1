//! A folder of models, filled on first use from pinned sources.
//!
//! Each model gets a folder of its own, which appears whole or not at all and is checked against
//! its checksums whenever it is asked for. Once it is there, nothing touches the network.

mod checksums;
mod host;
mod hub;
mod manifest;
mod npm;
#[cfg(feature = "onnx")]
mod onnx;
mod program;
mod progress;
mod store;
mod wheel;

pub use host::is_local_host;
#[cfg(feature = "onnx")]
pub use onnx::protobuf_field;
pub use program::windowless;
pub use progress::{InstallStep, Progress, is_installing};
pub use store::Store;
