//! Work that would hold up a frame.

use std::thread::{self, JoinHandle};

use bevy_resonant_minds::mind::{Error, ErrorKind};

/// One piece of work at a time, on a thread of its own. Bevy's pools are not used, because a download
/// or a video can take minutes.
pub(crate) struct Chore<T>(Option<JoinHandle<Result<T, Error>>>);

impl<T: Send + 'static> Chore<T> {
    pub fn start(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Self {
        Self(Some(thread::spawn(work)))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once, when there is one.
    pub fn poll(&mut self) -> Option<Result<T, Error>> {
        self.0.as_ref().filter(|thread| thread.is_finished())?;
        self.wait()
    }

    pub fn wait(&mut self) -> Option<Result<T, Error>> {
        let crashed = |_| Err(Error::new(ErrorKind::Io, "a background task crashed"));
        Some(self.0.take()?.join().unwrap_or_else(crashed))
    }
}

impl<T> Default for Chore<T> {
    fn default() -> Self {
        Self(None)
    }
}
