//! The Persona-Scenario set and the audition's scenes, which the program carries.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

static SET: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../assets/set");
static AUDITION: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../assets/audition");

/// A copy on disk, until it is dropped. Scenarios name their personas by path.
pub struct BuiltIn(TempDir);

impl BuiltIn {
    pub fn unpack() -> Result<Self> {
        let unpack = || {
            let folder = tempfile::tempdir()?;
            for (name, files) in [("set", &SET), ("audition", &AUDITION)] {
                fs::create_dir(folder.path().join(name))?;
                files.extract(folder.path().join(name))?;
            }
            anyhow::Ok(Self(folder))
        };
        unpack().context("cannot unpack the built-in scenarios")
    }

    /// What the user has `given`, or else the built-in `part`.
    pub fn or(&self, given: Option<&Path>, part: &str) -> PathBuf {
        given.map_or_else(|| self.0.path().join(part), Into::into)
    }
}
