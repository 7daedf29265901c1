//! One writer at a time for a file that is replaced again and again. A claim ends with its process,
//! however that ends, and leaves nothing on disk.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use resonant_mind::Error;

use crate::disk::{begin_replacing, cannot_write};

/// The sole right to replace a file, until this is dropped.
#[derive(Debug)]
pub struct Claim {
    path: PathBuf,
    held: Option<File>,
}

impl Claim {
    /// Fails at once if another has it. The file need not exist yet.
    pub fn take(path: &Path) -> Result<Self, Error> {
        Ok(Self {
            held: lock::take(path).map_err(cannot_write(path))?,
            path: path.into(),
        })
    }

    /// Writes the file so that it changes wholly or not at all.
    pub fn replace(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let Self { path, held } = self;
        let mut write = || -> io::Result<()> {
            let mut file = begin_replacing(path)?;
            file.write_all(bytes)?;
            let next = lock::pass_on(path, held.as_ref(), file.as_file())?;
            file.commit()?;
            *held = next.or(held.take());
            Ok(())
        };
        write().map_err(cannot_write(path))
    }
}

fn in_use() -> io::Error {
    io::Error::other("another program is using it")
}

/// The lock is on the file itself, and on each that replaces it.
#[cfg(unix)]
mod lock {
    use std::{fs::TryLockError, os::unix::fs::MetadataExt};

    use super::*;

    pub fn take(path: &Path) -> io::Result<Option<File>> {
        let Ok(file) = File::open(path) else {
            return Ok(None);
        };
        // Some network drives have no locks, and `pass_on` still notices a second writer there.
        let is_held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        match is_held || is_another(path, Some(&file))? {
            true => Err(in_use()),
            false => Ok(Some(file)),
        }
    }

    pub fn pass_on(path: &Path, held: Option<&File>, next: &File) -> io::Result<Option<File>> {
        if is_another(path, held)? {
            return Err(io::Error::other("another program has replaced it"));
        }
        next.try_lock().ok();
        next.try_clone().map(Some)
    }

    fn is_another(path: &Path, held: Option<&File>) -> io::Result<bool> {
        let own = held.map(File::metadata).transpose()?.map(|it| it.ino());
        Ok(path.metadata().is_ok_and(|it| Some(it.ino()) != own))
    }
}

/// An open file cannot be replaced, so the lock is a file beside it that vanishes when it is closed.
#[cfg(windows)]
mod lock {
    use std::{fs, os::windows::fs::OpenOptionsExt};

    use super::*;

    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;

    pub fn take(path: &Path) -> io::Result<Option<File>> {
        let beside = (fs::canonicalize(path).unwrap_or(path.into())).with_added_extension("lock");
        let mut options = File::options();
        options.write(true).create(true).share_mode(0);
        match options.custom_flags(DELETE_ON_CLOSE).open(beside) {
            Err(cause) if cause.raw_os_error() == Some(SHARING_VIOLATION) => Err(in_use()),
            opened => opened.map(Some),
        }
    }

    pub fn pass_on(_: &Path, _: Option<&File>, _: &File) -> io::Result<Option<File>> {
        Ok(None)
    }
}
