//! How Resonant Minds reaches a server.
//!
//! An [`Endpoint`] gives async-openai clients whose middleware follows no redirect, bounds every
//! answer, and keeps refusals whole. async-openai would log a body that it cannot read, and some
//! servers quote the key that they refuse, so it is handed none.

mod endpoint;
mod events;
mod failure;
mod secrets;

pub use endpoint::{Address, Endpoint, Limits, is_private, parse_url};
pub use events::Event;
pub use failure::Failure;
