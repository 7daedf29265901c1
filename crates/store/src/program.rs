//! Other programs, which a game runs where it cannot link them.

use std::{
    ffi::OsStr,
    fs,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use crate::Quitting;

/// A command that opens no console over the game's window on Windows.
#[doc(hidden)]
pub fn windowless(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut, reason = "only Windows has a flag"))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

/// Runs `command` to its end, or until the game quits. The error is the last line of its complaint.
pub(crate) fn run(command: &mut Command) -> io::Result<()> {
    let mut log = tempfile::tempfile()?;
    let quiet = command.stdin(Stdio::null()).stdout(Stdio::null());
    let mut child = quiet.stderr(log.try_clone()?).spawn()?;
    while child.try_wait()?.is_none() {
        if Quitting::check().is_err() {
            child.kill()?;
        }
        thread::sleep(Quitting::GLANCE);
    }
    if child.wait()?.success() {
        return Ok(());
    }
    let mut complaint = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut complaint)?;
    let complaint = String::from_utf8_lossy(&complaint);
    let last = complaint.trim().lines().last();
    Err(io::Error::other(last.unwrap_or("it failed")))
}

/// The file that `command` saves in the empty `folder`.
pub(crate) fn download(command: &mut Command, folder: &Path) -> io::Result<PathBuf> {
    run(command)?;
    let saved = fs::read_dir(folder)?.next();
    Ok(saved.ok_or(io::Error::other("it saved no file"))??.path())
}
