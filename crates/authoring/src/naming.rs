//! File names made from people's titles.

use std::path::{Path, PathBuf};

use crate::{
    disk::is_taken,
    import::prose::{Pattern, pattern},
};

const LONGEST_STEM: usize = 80;

/// A path in `folder` that no file has yet, named after `title`: "Mara Voss" and `.png` give
/// `mara-voss.png`, and after that `mara-voss-2.png`. No title can lead out of the folder.
pub fn free_path(folder: &Path, title: &str, ending: &str) -> PathBuf {
    folder.join(next_free_name(folder, &file_stem(title), ending, &mut 0))
}

/// `tried` counts the numbers that are known to be taken.
pub(crate) fn next_free_name(folder: &Path, stem: &str, ending: &str, tried: &mut u64) -> String {
    loop {
        *tried += 1;
        let name = match *tried {
            1 => format!("{stem}{ending}"),
            copy => format!("{stem}-{copy}{ending}"),
        };
        if !is_taken(&folder.join(&name)) {
            return name;
        }
    }
}

/// A name in any script that is one plain file name on every system, and in an asset path.
pub(crate) fn file_stem(title: &str) -> String {
    static DEVICE: Pattern = Pattern::new(|| pattern(r"^(con|prn|aux|nul|(com|lpt)[0-9¹²³])$"));
    // Many scripts need marks that are not letters, so what is unsafe is listed instead: the rest
    // of ASCII, and the block with the invisible marks that turn text around.
    let is_separator = |it: char| {
        it.is_ascii() && !it.is_ascii_alphanumeric()
            || it.is_whitespace()
            || it.is_control()
            || ('\u{2000}'..='\u{206F}').contains(&it)
    };
    let title = title.to_lowercase();
    let stem = Vec::from_iter(title.split(is_separator).filter(|it| !it.is_empty())).join("-");
    match stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_end_matches('-') {
        "" => "unnamed".into(),
        stem if DEVICE.is_match(stem) => format!("{stem}_"),
        stem => stem.into(),
    }
}
