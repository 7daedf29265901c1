//! What a game's own script needs: agents who only perform, lines that it can follow, and ways back.

use std::fmt;

use bevy::prelude::*;
use resonant_mind::{Line, WayOut};

use crate::postbox::Postbox;

/// Makes an agent speak only when it is told to, through [`say`](crate::DialogueCommandsExt::say) or
/// [`direct`](crate::DialogueCommandsExt::direct). It still hears and remembers, and it asks no
/// language model for anything else.
#[derive(Clone, Component, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Scripted;

/// What an agent's partner may say to hand the talk back to the game. They are offered as
/// [`Suggestions`](crate::Suggestions) too.
#[derive(Clone, Component, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
pub struct WaysOut(pub Vec<WayOut>);

/// An agent's partner has taken one of its [`WaysOut`]. The agent does not answer, and is now [`Scripted`].
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct WayOutTaken {
    /// The agent.
    pub entity: Entity,
    /// The way's name.
    pub name: String,
}

/// Something that the game asked to be said will not be. Each `say`, `direct` and `bark` ends in this or
/// in [`LineFinished`](crate::events::LineFinished).
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct LineDropped {
    /// Who was to speak. They may have been despawned.
    pub entity: Entity,
    /// The line's [`id`](Line::id).
    pub id: Option<String>,
    /// The line's words, the direction, or the event that was to be remarked on.
    pub text: String,
}

/// What waits for the floor.
#[derive(Debug)]
pub(crate) struct Request {
    pub speaker: Entity,
    pub words: Words,
    pub receipt: Receipt,
}

#[derive(Debug)]
pub(crate) enum Words {
    Written(Box<Line>),
    Directed(String),
}

/// Goes wherever a request does, and raises [`LineDropped`] if it is dropped unsettled. So no way of
/// losing a line can forget to.
#[derive(Component)]
pub(crate) struct Receipt(Option<LineDropped>, Postbox);

impl Receipt {
    pub fn new(world: &World, entity: Entity, id: Option<String>, text: &str) -> Self {
        let (text, postbox) = (text.into(), world.get_resource::<Postbox>());
        let dropped = LineDropped { entity, id, text };
        Self(Some(dropped), postbox.cloned().unwrap_or_default())
    }

    pub fn settle(&mut self) {
        self.0 = None;
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|it| self.1.post(it));
    }
}

impl fmt::Debug for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Receipt").field(&self.0).finish()
    }
}
