//! A store that is filled once, to ship beside a game.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use resonant_mind::{Error, ErrorKind};

use crate::{
    Store, checksums,
    store::{STAGING, unwritable},
};

/// A folder with this file in it was made for shipping, and gets no downloads.
pub(crate) const SEAL: &str = "bundle.json";
/// How the names start of the folders that hold machine code.
const LIBRARIES: [&str; 2] = ["onnxruntime-", "llama-"];

impl Store {
    /// Has `fill` fetch what a game needs from a store in `folder`, which copies it from this one.
    /// That folder then gets no downloads.
    pub fn bundle(
        &self,
        folder: &Path,
        fill: impl FnOnce(&Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_own = |folder: PathBuf| self.folder.canonicalize().is_ok_and(|own| own == folder);
        if folder.canonicalize().is_ok_and(is_own) {
            let message = format!("{} is the model folder itself", folder.display());
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        fill(&Self {
            folder: folder.into(),
            downloads: true,
            repairs: true,
            source: Some(Arc::new(self.clone())),
            ..self.clone()
        })?;
        // It is not there if nothing was new.
        fs::remove_dir_all(folder.join(STAGING)).ok();
        fs::write(folder.join(SEAL), "{ \"version\": 1 }\n").map_err(unwritable(folder))
    }

    /// Records the checksums of its native libraries afresh, once they have been signed.
    pub fn accept_signed_libraries(&self) -> Result<(), Error> {
        let record = || {
            fs::read_dir(&self.folder)?.try_for_each(|entry| {
                let (name, path) = entry.map(|it| (it.file_name(), it.path()))?;
                let name = name.to_string_lossy();
                let is_code = LIBRARIES.iter().any(|it| name.starts_with(it));
                match is_code && !name.contains(".gguf") {
                    true => checksums::record(&path),
                    false => Ok(()),
                }
            })
        };
        record().map_err(unwritable(&self.folder))
    }
}
