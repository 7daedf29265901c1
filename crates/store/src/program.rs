//! Other programs, which a game runs where it cannot link them.

use std::{ffi::OsStr, process::Command};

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
