//! Telling long work to give up, so that a game can wait for all of it before it exits. A native
//! library crashes if the process ends under it.

use std::{
    cell::RefCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use resonant_mind::{Error, ErrorKind};

thread_local! {
    static HEEDED: RefCell<Quitting> = RefCell::default();
}

/// A signal to the threads that heed it.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Quitting(Arc<AtomicBool>);

impl Quitting {
    /// How often work that is waiting for something else looks.
    pub const GLANCE: Duration = Duration::from_millis(20);

    /// The one that this thread heeds.
    pub fn current() -> Self {
        HEEDED.with_borrow(Self::clone)
    }

    /// Has this thread heed it.
    pub fn heed(&self) {
        HEEDED.set(self.clone());
    }

    /// Gives the signal.
    pub fn begin(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// An error if this thread's work is no longer wanted.
    pub fn check() -> Result<(), Error> {
        match HEEDED.with_borrow(|it| it.0.load(Ordering::Relaxed)) {
            true => Err(Error::new(ErrorKind::Io, "the game is quitting")),
            false => Ok(()),
        }
    }
}
