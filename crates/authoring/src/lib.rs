//! Reads, checks, saves and imports Resonant Minds personas and scenarios.
//!
//! Both are [`Document`]s, in RON or JSON by the file's extension. Every error names the file, the
//! place and the cause. An editor keeps an [`OpenFile`], whose saves change only what was edited:
//!
//! ```
//! use resonant_authoring::{OpenFile, Saving};
//! use resonant_mind::Persona;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("mara.persona.ron");
//! std::fs::write(&path, r#"(name: "Mara" /* for now */, age: 40)"#)?;
//! let mut file = OpenFile::<Persona>::open(&path)?.value;
//! let mut persona = file.saved().clone();
//! persona.name = "Marit".into();
//!
//! assert_eq!(file.save(&persona)?, Saving::Saved);
//! assert_eq!(std::fs::read_to_string(&path)?, r#"(name: "Marit" /* for now */, age: 40)"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`import`] converts character cards and Sotopia's exports.

mod cases;
mod claim;
mod disk;
mod document;
mod encoding;
mod format;
mod import;
mod merge;
mod naming;
mod open_file;
mod outline;
mod reading;
mod scene;
mod unknown;
mod writing;

pub use document::{Document, Problem};
pub use import::{Imported, import};
pub use open_file::{OpenFile, Saving};
pub use reading::{Parsed, parse, read, read_text};
pub use scene::{Scene, read_persona, read_personas};

#[doc(hidden)]
pub use self::{
    cases::{CASES, TEST_SEED, draw_cases},
    claim::Claim,
    disk::{check_file_writable, check_folder_writable, replace_file},
    format::MAX_DEPTH,
    naming::free_path,
    reading::MAX_BYTES,
    scene::is_named_as,
    writing::write,
};
