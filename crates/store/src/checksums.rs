//! Each installed folder lists its files' checksums, in the format of `sha256sum`.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::Path,
};

use resonant_mind::{Error, ErrorKind};
use sha2::{Digest, Sha256};

use crate::Quitting;

const LIST: &str = "SHA256SUMS";

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut digest = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        Quitting::check().map_err(io::Error::other)?;
        digest.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex::encode(digest.finalize()))
}

/// Checks a download against its pin, and removes it if it differs so that the next try starts clean.
pub(crate) fn check_download(path: &Path, pinned: &str) -> Result<(), Error> {
    let actual = of_file(path).map_err(ErrorKind::Io.about(path.display()))?;
    if actual == pinned {
        return Ok(());
    }
    fs::remove_file(path).map_err(ErrorKind::Io.about(path.display()))?;
    let name = path.file_name().unwrap_or_default().display();
    Err(Error::new(
        ErrorKind::ModelCorrupt,
        format!("the download of {name} has checksum {actual}, not the pinned {pinned}"),
    ))
}

pub(crate) fn record(folder: &Path) -> io::Result<()> {
    let mut list = String::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        // An interrupted run may have left one.
        if file.file_name() == LIST {
            continue;
        }
        // The folder's rename must not reach the disk before its contents do.
        File::options().write(true).open(file.path())?.sync_all()?;
        list += &format!(
            "{}  {}\n",
            of_file(&file.path())?,
            file.file_name().display()
        );
    }
    let mut file = File::create(folder.join(LIST))?;
    file.write_all(list.as_bytes())?;
    file.sync_all()
}

pub(crate) fn verify(folder: &Path) -> Result<(), Error> {
    let damaged = |name: &str, cause: &dyn std::fmt::Display| {
        let message = format!(
            "{} is damaged ({cause}); delete its folder to get it again",
            folder.join(name).display()
        );
        Error::new(ErrorKind::ModelCorrupt, message)
    };
    let list = fs::read_to_string(folder.join(LIST)).map_err(|cause| damaged(LIST, &cause))?;
    if list.is_empty() {
        return Err(damaged(LIST, &"it is empty"));
    }
    for line in list.lines() {
        let (recorded, name) = line
            .split_once("  ")
            .ok_or_else(|| damaged(LIST, &"it is not a list of checksums"))?;
        let actual = of_file(&folder.join(name));
        Quitting::check()?;
        if actual.map_err(|cause| damaged(name, &cause))? != recorded {
            return Err(damaged(name, &"its checksum has changed"));
        }
    }
    Ok(())
}
