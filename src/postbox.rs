//! Events that arise where there is no world to raise them in: in a job, or in a `drop`.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;

type Letter = Box<dyn FnOnce(&mut World) + Send>;

/// Clones share their letters.
#[derive(Clone, Default, Resource)]
pub(crate) struct Postbox(Arc<Mutex<Vec<Letter>>>);

impl Postbox {
    pub fn post<E: for<'a> Event<Trigger<'a>: Default>>(&self, event: E) {
        let mut letters = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        letters.push(Box::new(|world| world.trigger(event)));
    }
}

pub(crate) fn deliver(mut commands: Commands, postbox: Res<Postbox>) {
    let mut letters = postbox.0.lock().unwrap_or_else(PoisonError::into_inner);
    letters.drain(..).for_each(|letter| commands.queue(letter));
}
