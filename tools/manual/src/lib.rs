//! The Rust in the README and in `docs` is this crate's documentation tests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
