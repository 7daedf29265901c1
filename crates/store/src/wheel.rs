//! Some publishers ship their files only as Python wheels. pip downloads those; no Python code in
//! them is ever run.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::Stdio,
};

use resonant_mind::{Error, ErrorKind};
use zip::ZipArchive;

use crate::windowless;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// Downloads one wheel into the empty `folder`.
pub(crate) fn download(requirement: &str, platform: &str, folder: &Path) -> Result<PathBuf, Error> {
    let failed = |cause: &str| {
        let message = format!("`{PYTHON} -m pip` cannot download {requirement}: {cause}");
        Error::new(ErrorKind::ModelMissing, message)
    };
    // Naming the Python version and the platform gets the pinned file on any machine.
    let output = windowless(PYTHON)
        .args([
            "-m",
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--only-binary=:all:",
        ])
        .args([
            "--python-version",
            "3.11",
            "--platform",
            platform,
            requirement,
            "--dest",
        ])
        .arg(folder)
        .stdin(Stdio::null())
        .output()
        .map_err(|cause| failed(&format!("{cause}; install Python 3 with pip")))?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        return Err(failed(log.trim().lines().last().unwrap_or("it failed")));
    }
    let wheel = fs::read_dir(folder)
        .ok()
        .and_then(|mut files| files.next()?.ok());
    Ok(wheel.ok_or_else(|| failed("it saved no file"))?.path())
}

pub(crate) fn unpack(
    wheel: &Path,
    members: &BTreeMap<String, String>,
    into: &Path,
) -> io::Result<()> {
    let mut archive = ZipArchive::new(File::open(wheel)?)?;
    for (name, member) in members {
        io::copy(
            &mut archive.by_name(member)?,
            &mut File::create(into.join(name))?,
        )?;
    }
    Ok(())
}
