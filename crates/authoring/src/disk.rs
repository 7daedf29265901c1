use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
use resonant_mind::{Error, ErrorKind};

/// Reads one byte past `limit`, so that a larger file shows as one without being loaded.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn check_size(bytes: &[u8], limit: u64) -> Result<(), String> {
    if bytes.len() as u64 > limit {
        return Err(format!("it is larger than the limit of {} MB", limit >> 20));
    }
    Ok(())
}

/// Writes a file so that it changes wholly or not at all.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        let mut file = begin_replacing(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(cannot_write(path))
}

/// Finds out, before long work, whether [`replace_file`] will be refused.
pub fn check_file_writable(path: &Path) -> Result<(), Error> {
    (begin_replacing(path).and_then(AtomicWriteFile::discard)).map_err(cannot_write(path))
}

/// Likewise for new files in a folder, which need not exist yet.
pub fn check_folder_writable(folder: &Path) -> Result<(), Error> {
    let nearest = folder.ancestors().find(|it| is_taken(it));
    let probe = AtomicWriteFile::open(nearest.unwrap_or(".".as_ref()).join("probe"));
    (probe.and_then(AtomicWriteFile::discard)).map_err(cannot_write(folder))
}

/// A rename heeds only the folder's permissions, so the file's own are looked at here.
pub(crate) fn begin_replacing(path: &Path) -> io::Result<AtomicWriteFile> {
    match fs::metadata(path) {
        Ok(it) if it.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(it) if it.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => AtomicWriteFile::open(fs::canonicalize(path).unwrap_or(path.into())),
    }
}

/// Makes a file and its folders, unless the name is taken. A failure leaves no part of a file.
pub(crate) fn create_file(path: &Path, mut content: impl Read) -> Result<(), Error> {
    let mut create = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create_new(path)?;
        let written = io::copy(&mut content, &mut file).and_then(|_| file.sync_all());
        drop(file);
        written.inspect_err(|_| drop(fs::remove_file(path)))
    };
    create().map_err(cannot_write(path))
}

/// Copies `a.ron` to `a.ron.1.bak`, or to the next number that is free.
pub(crate) fn back_up(path: &Path) -> Result<(), Error> {
    let backup = |number: u32| path.with_added_extension(format!("{number}.bak"));
    let number = (1..u32::MAX).find(|&number| !is_taken(&backup(number)));
    let original = File::open(path).map_err(cannot_write(path))?;
    create_file(&backup(number.unwrap_or(u32::MAX)), original)
}

/// Unlike `exists`, it counts a link that leads nowhere.
pub(crate) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(crate) fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    ErrorKind::Io.about(format!("cannot write {}", path.display()))
}
