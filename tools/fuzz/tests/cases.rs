//! Each reader takes its `good` seeds, and survives every input that once broke it.

use std::{fs, path::Path};

#[test]
fn the_kept_cases_pass() {
    for (name, read) in resonant_fuzz::READERS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("cases")
            .join(name);
        let mut good = 0;
        for case in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let outcome = read(&fs::read(case.path()).unwrap());
            if case.file_name().to_string_lossy().starts_with("good") {
                assert!(outcome.is_some(), "{}", case.path().display());
                good += 1;
            }
        }
        assert!(good > 0, "{name} has no seed");
    }
}
