//! The Resonant Minds command line.
fn main() {}
