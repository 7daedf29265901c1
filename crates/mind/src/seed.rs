use std::fmt::Display;

/// A seed of its own for one part of something, such as an agent, a turn or a stage.
///
/// Libraries' hashers and generators may change between releases, and a seeded run must not.
pub fn derive_seed(seed: u64, part: impl Display) -> u64 {
    part.to_string().bytes().fold(mix(seed, 0), mix)
}

/// One step of wyrand.
fn mix(seed: u64, byte: u8) -> u64 {
    let state = (seed ^ u64::from(byte)).wrapping_add(0x2d35_8dcc_aa6c_78a5);
    let product = u128::from(state) * u128::from(state ^ 0x8bb8_4b93_962e_acc9);
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    #[test]
    fn seeds_never_change() {
        assert_eq!(super::derive_seed(2132, "Mara"), 4_843_661_716_997_799_578);
    }
}
