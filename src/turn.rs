//! A turn is an entity, and its stage is the components on it: it is proposed, reviewed, performed
//! and committed. Despawning it at any stage cancels its work and leaves no trace in history.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};
use resonant_mind::Proposal;

use crate::{Ended, Members, conversation::Floor};

#[derive(Component, Debug)]
pub(crate) struct Turn {
    pub speaker: Entity,
    /// When the line before it ended.
    pub since: Instant,
    /// How long its text took from then.
    pub reasoning_time: Duration,
    has_audience: bool,
}

impl Turn {
    pub fn new(speaker: Entity, floor: &Floor, present: usize) -> Self {
        Self {
            speaker,
            since: floor.silent_since.unwrap_or_else(Instant::now),
            reasoning_time: Duration::ZERO,
            has_audience: present > 1,
        }
    }
}

#[derive(Component, Debug)]
#[relationship(relationship_target = CurrentTurn)]
pub(crate) struct TurnIn(pub Entity);

#[derive(Component, Debug, Deref)]
#[relationship_target(relationship = TurnIn, linked_spawn)]
pub(crate) struct CurrentTurn(Entity);

/// The turn waits for the game to approve this.
#[derive(Component, Debug)]
pub(crate) struct UnderReview(pub Proposal);

/// The start of the line, which can be performed while the rest is being decided.
#[derive(Component, Debug, Deref)]
pub(crate) struct Settled(pub Proposal);

/// The turn will perform this.
#[derive(Component, Debug, Deref)]
pub(crate) struct Approved(pub Proposal);

/// Drops a turn whose speaker, or whole audience, has gone, or whose conversation was ended.
pub(crate) fn abandon(
    mut commands: Commands,
    turns: Query<(Entity, &Turn, &TurnIn)>,
    conversations: Query<&Members, Without<Ended>>,
    ended: Query<&mut Floor, Or<(With<Ended>, Without<Members>)>>,
) {
    for mut floor in ended.into_iter().filter(|it| !it.queue.is_empty()) {
        floor.queue.clear();
    }
    // A bark is a turn in the speaker alone.
    for (entity, turn, TurnIn(conversation)) in turns.iter().filter(|it| it.1.speaker != it.2.0) {
        let members = conversations.get(*conversation);
        if !members.is_ok_and(|members| {
            members.contains(&turn.speaker) && (members.len() > 1 || !turn.has_audience)
        }) {
            commands.entity(entity).try_despawn();
        }
    }
}
