use std::{
    fs, io,
    path::{Path, PathBuf},
};

use resonant_mind::{Error, ErrorKind};

use crate::{
    Document, MAX_BYTES, Parsed,
    disk::{back_up, cannot_write, create_file, read_bytes},
    parse, replace_file,
    writing::Draft,
};

/// A document's file, for an editor to save into. It holds no handle and no lock.
///
/// A save is atomic and changes only the values that differ. The file keeps its encoding, line
/// endings, layout, comments and unknown fields. The comments of a removed item stay where it was.
/// If anything else of the writer's must go, such as an unknown field of that item, the old file is
/// first copied to `NAME.1.bak`, or to the next number that is free.
///
/// A file with both kinds of line ending gets its commoner one. A read-only file is refused, and one that
/// was changed or deleted since it was opened is a conflict.
#[derive(Clone, Debug)]
pub struct OpenFile<T: Document> {
    path: PathBuf,
    /// The file as it was last read or written.
    bytes: Vec<u8>,
    saved: T,
}

/// How [`OpenFile::save`] ended.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[must_use = "a conflict means that nothing was saved"]
#[non_exhaustive]
pub enum Saving {
    /// The file holds the value.
    Saved,
    /// Something else changed or deleted the file, so nothing was written. Open it again to take
    /// that version, or [overwrite](OpenFile::overwrite) it.
    Conflict,
}

impl<T: Document> OpenFile<T> {
    /// Reads the file at `path`.
    pub fn open(path: &Path) -> Result<Parsed<Self>, Error> {
        let bytes =
            read_bytes(path, MAX_BYTES).map_err(ErrorKind::BadFile.about(path.display()))?;
        let Parsed { value, warnings } = parse(&bytes, path)?;
        let value = Self {
            path: path.into(),
            bytes,
            saved: value,
        };
        Ok(Parsed { value, warnings })
    }

    /// Makes a file that holds `value`, and its folders. An existing file is refused.
    pub fn create(path: &Path, value: &T) -> Result<Self, Error> {
        let draft = Draft::new(value, path)?;
        create_file(path, &draft.bytes[..])?;
        Ok(Self {
            path: path.into(),
            bytes: draft.bytes,
            saved: draft.value,
        })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The document as it was last read or written.
    pub fn saved(&self) -> &T {
        &self.saved
    }

    /// Whether the file's content is no longer what was last read or written. A file that is gone
    /// or cannot be read has changed.
    pub fn has_changed_on_disk(&self) -> bool {
        !read_bytes(&self.path, MAX_BYTES).is_ok_and(|bytes| bytes == self.bytes)
    }

    /// Saves `value`, unless the file has changed on disk.
    pub fn save(&mut self, value: &T) -> Result<Saving, Error> {
        // The check comes last, to leave another program the least time to slip in.
        let draft = Draft::edited(&self.bytes, value, &self.path)?;
        if self.has_changed_on_disk() {
            return Ok(Saving::Conflict);
        }
        if draft.bytes != self.bytes {
            self.replace_with(draft)?;
        }
        Ok(Saving::Saved)
    }

    /// Saves `value` whatever is on disk, and keeps the comments and unknown fields that are there
    /// now. A file that no longer reads is kept as a backup, and a deleted one is made again.
    pub fn overwrite(&mut self, value: &T) -> Result<(), Error> {
        let from_own_copy = || Draft::edited(&self.bytes, value, &self.path);
        let draft = match read_bytes(&self.path, MAX_BYTES) {
            Ok(now) if parse::<T>(&now, &self.path).is_ok() => {
                Draft::edited(&now, value, &self.path)?
            }
            Ok(_) => Draft {
                loses_something: true,
                ..from_own_copy()?
            },
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                let draft = from_own_copy()?;
                create_file(&self.path, &draft.bytes[..])?;
                (self.bytes, self.saved) = (draft.bytes, draft.value);
                return Ok(());
            }
            Err(cause) => return Err(cannot_write(&self.path)(cause)),
        };
        self.replace_with(draft)
    }

    fn replace_with(&mut self, draft: Draft<T>) -> Result<(), Error> {
        // A rename would get past the flag by which version control locks a file.
        if fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly()) {
            return Err(cannot_write(&self.path)(io::Error::other(
                "it is read-only",
            )));
        }
        if draft.loses_something {
            back_up(&self.path)?;
        }
        replace_file(&self.path, &draft.bytes)?;
        (self.bytes, self.saved) = (draft.bytes, draft.value);
        Ok(())
    }
}
