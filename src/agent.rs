use std::collections::BTreeMap;

use bevy::prelude::*;
use resonant_mind::{Bdie, History, Identity, Line, MemberId};
use serde::{Deserialize, Serialize};

use crate::{Feelings, News, PersonaAsset, Secrets};

/// A character with a mind. Put it [`InConversation`](crate::InConversation) and it talks.
///
/// The plugin also has it require [`Perception`](crate::Perception), [`Reasoning`](crate::Reasoning)
/// and [`Animation`](crate::Animation).
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(Component)]
#[require(Goals, Memory, TheoryOfMind, Feelings, Secrets, News)]
#[non_exhaustive]
pub struct Agent {
    /// Who it is. Changes apply from its next turn.
    pub persona: Handle<PersonaAsset>,
}

impl Agent {
    /// An agent who acts once `persona` has loaded.
    pub fn new(persona: Handle<PersonaAsset>) -> Self {
        Self { persona }
    }
}

/// A member of a conversation whose lines the game supplies, through
/// [`say`](crate::DialogueCommandsExt::say).
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct Player {
    /// What agents call them.
    pub name: String,
}

impl Player {
    /// A player called `name`.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }
}

/// What a [`Player`] has typed so far. The embedded model reads it in the meantime, so the answer comes
/// sooner. It enters no memory, and nobody reacts to it.
#[derive(Clone, Component, Debug, Default, Deref, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct Typing(pub String);

/// Put this on a [`Player`], and it holds three or four things that they might say next. Each has its
/// [meaning](Line::meant), so [`say`](crate::DialogueCommandsExt::say) one as it is.
///
/// It is empty while it is not their turn. Where every agent is [`Scripted`](crate::Scripted), it is the
/// game's to fill.
#[derive(Clone, Component, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
pub struct Suggestions(pub Vec<Line>);

/// The id that others remember an [`Agent`] or a [`Player`] by. Without one, the id comes from the
/// name, so give one to characters who share a name. An agent that has one keeps its mind while it
/// is despawned.
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct StableId(pub MemberId);

/// The id and the name of an [`Agent`] or a [`Player`]. It appears once the persona has loaded.
#[derive(Clone, Component, Debug, Deref, PartialEq, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct Member(pub(crate) Identity);

/// What an agent wants now, besides its persona's own goals. No other agent sees these.
///
/// A goal may end with a private limit, as in `Rent the room for 12 silver. [at least 8]`, or
/// `[at most 8]`. Code then sets each price, and no prompt holds the limit.
#[derive(Clone, Component, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(Component, Default)]
pub struct Goals(pub Vec<String>);

impl From<&str> for Goals {
    fn from(goal: &str) -> Self {
        Self(vec![goal.into()])
    }
}

/// What an agent has heard and said. It lasts from one conversation to the next.
///
/// It has a thread for each circle of people, of 2,000 lines at most. A prompt has a summary, the latest
/// lines, and the two old sentences nearest the latest line: by MiniLM's embeddings and shared words, or by
/// shared words alone without the `emotion` feature.
#[derive(
    Clone, Component, Debug, Default, Deref, DerefMut, Deserialize, PartialEq, Reflect, Serialize,
)]
#[reflect(opaque, Component, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Memory(History);

/// An agent's latest estimate of each partner's mind. It changes only when an estimate does, so it
/// works with [`Changed`].
#[derive(Clone, Component, Debug, Default, Deserialize, PartialEq, Reflect, Serialize)]
#[reflect(opaque, Component, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct TheoryOfMind(pub(crate) BTreeMap<MemberId, Bdie>);

impl TheoryOfMind {
    /// The estimate of one partner.
    pub fn of(&self, partner: &MemberId) -> Option<&Bdie> {
        self.0.get(partner)
    }

    /// Every partner, with the estimate of them.
    pub fn iter(&self) -> impl Iterator<Item = (&MemberId, &Bdie)> {
        self.0.iter()
    }
}
