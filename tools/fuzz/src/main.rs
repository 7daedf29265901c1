//! libFuzzer, on the reader that `RESONANT_FUZZ` names.
#![no_main]

use std::{env, sync::LazyLock};

static READER: LazyLock<resonant_fuzz::Reader> = LazyLock::new(|| {
    let name = env::var("RESONANT_FUZZ").unwrap_or_default();
    let found = resonant_fuzz::READERS.iter().find(|it| it.0 == name);
    found.expect("RESONANT_FUZZ names a reader").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(READER(bytes)));
