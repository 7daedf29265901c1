use std::fmt::Display;

/// A seed of its own for one part of something, such as an agent, a turn or a stage.
///
/// The standard library's hashers may change between releases, and a seeded run must not.
pub fn derive_seed(seed: u64, part: impl Display) -> u64 {
    let mix = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
    part.to_string().bytes().fold(mix(seed, 0), mix)
}
