//! Work that would hold up a frame.

use std::{
    sync::{
        Mutex,
        mpsc::{self, Receiver, TryRecvError},
    },
    thread,
};

use bevy::prelude::World;
use bevy_resonant_minds::{
    mind::{Error, ErrorKind},
    run_errand,
};

/// One piece of work at a time, on a thread of its own. Bevy's pools are not used, because a download
/// or a video can take minutes.
pub(crate) struct Chore<T>(Option<Mutex<Receiver<Result<T, Error>>>>);

impl<T: Send + 'static> Chore<T> {
    pub fn start(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Self {
        let (sender, outcome) = mpsc::channel();
        thread::spawn(move || drop(sender.send(work())));
        Self(Some(outcome.into()))
    }

    /// For work that uses a model, which must be over before the process is.
    pub fn with_models(
        world: &World,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Self {
        let (sender, outcome) = mpsc::channel();
        run_errand(world, move || drop(sender.send(work())));
        Self(Some(outcome.into()))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once, when there is one.
    pub fn poll(&mut self) -> Option<Result<T, Error>> {
        let outcome = self.0.as_mut()?.get_mut().ok()?.try_recv();
        if matches!(outcome, Err(TryRecvError::Empty)) {
            return None;
        }
        self.0 = None;
        Some(outcome.unwrap_or_else(|_| crashed()))
    }

    pub fn wait(&mut self) -> Option<Result<T, Error>> {
        let outcome = self.0.take()?.into_inner().ok()?.recv();
        Some(outcome.unwrap_or_else(|_| crashed()))
    }
}

impl<T> Default for Chore<T> {
    fn default() -> Self {
        Self(None)
    }
}

fn crashed<T>() -> Result<T, Error> {
    Err(Error::new(ErrorKind::Io, "a background task crashed"))
}
