//! Saved minds in a file of their own.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use resonant_authoring::Claim;
use resonant_mind::{Error, ErrorKind};
use serde::Deserialize;

use super::{SavedMinds, Version};

impl SavedMinds {
    /// The largest file that [`SavedMinds::read`] takes.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// Reads a JSON file that [`SavedMinds::write`] wrote. It blocks.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "version")]
            _version: Version,
        }

        let path = path.as_ref();
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let mut file = File::open(path)?;
            if file.metadata()?.len() > Self::MAX_BYTES {
                return Err(format!(
                    "it is larger than the limit of {} MB",
                    Self::MAX_BYTES >> 20
                )
                .into());
            }
            let mut text = String::new();
            file.read_to_string(&mut text)?;
            let text = text.trim_start_matches('\u{feff}');
            // The version comes first, because a newer save may not parse as this release's.
            serde_json::from_str::<Header>(text)?;
            Ok(serde_json::from_str(text)?)
        };
        read().map_err(
            ErrorKind::BadFile.about(format_args!("cannot load the save {}", path.display())),
        )
    }

    /// Writes a JSON file, which changes wholly or not at all. One that is read-only, or open as a
    /// [`SaveFile`], is refused. It blocks.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        SaveFile::open(path)?.write(self)
    }
}

/// A save that is written again and again. While it is open, no other program that uses this crate
/// can write it, so two of them cannot lose each other's turns. Its methods block.
#[derive(Debug)]
pub struct SaveFile {
    path: PathBuf,
    claim: Claim,
}

impl SaveFile {
    /// Fails if it is open elsewhere. The file need not exist yet.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        Claim::take(&path).map(|claim| Self { path, claim })
    }

    /// What it holds, which is nothing before the first write.
    pub fn read(&self) -> Result<SavedMinds, Error> {
        match self.path.exists() {
            true => SavedMinds::read(&self.path),
            false => Ok(SavedMinds::default()),
        }
    }

    /// Replaces what it holds, wholly or not at all.
    pub fn write(&mut self, minds: &SavedMinds) -> Result<(), Error> {
        let json = serde_json::to_vec(minds).map_err(ErrorKind::Io.about("the save"))?;
        self.claim.replace(&json)
    }
}
