//! The next speaker thinks while the line that it will answer is still being spoken.

use bevy::prelude::*;

use super::{Brief, Deciding, Minds, upkeep::Upkeep};
use crate::{
    Conversation, Members,
    bridge::Bridge,
    conversation::{Floor, Seating},
    perceive::Overheard,
    turn::{Approved, Turn, TurnIn},
};

/// Whether an agent perceives another agent's line, and works out its answer, while that line is
/// still being spoken. If the line is cut short or anything else changes, the work is thrown away.
///
/// It is on, except in a [`Headless`](crate::Headless) app. It is never done where it would be
/// billed, unless [`ServerModel::thinks_ahead`](crate::ServerModel::thinks_ahead) says so.
#[derive(Clone, Copy, Debug, Resource)]
pub struct ThinkAhead(pub bool);

impl Default for ThinkAhead {
    fn default() -> Self {
        Self(true)
    }
}

/// Deciding that began early. Nothing is read from it, so it raises no event, until it is taken up.
/// It is on the turn that it answers, and then on the conversation until the next begins.
#[derive(Component, Debug, Deref, DerefMut)]
pub(crate) struct Forethought(pub Option<(Brief, Deciding)>);

pub(super) fn think(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    seating: Seating,
    turns: Query<(
        Entity,
        &Turn,
        &TurnIn,
        &Approved,
        &Overheard,
        Has<Forethought>,
    )>,
    conversations: Query<(&Conversation, &Members, &Floor)>,
    upkeep: Query<&Upkeep>,
) {
    for (entity, turn, &TurnIn(conversation), proposal, overheard, has_begun) in turns {
        let Ok((rules, members, floor)) = conversations.get(conversation) else {
            continue;
        };
        if minds.are_new() {
            commands.entity(entity).try_remove::<Forethought>();
        }
        let is_last = rules
            .ending(&proposal.line, floor.turns + 1, members)
            .is_some();
        if has_begun || is_last || !floor.queue.is_empty() {
            continue;
        }
        let expected = seating.expected(members, floor, turn.speaker, proposal);
        let next = seating.after(members, floor, turn.speaker, expected);
        let next = next.filter(|&next| !upkeep.get(next).is_ok_and(Upkeep::changes_the_view));
        if let Some(next) = next
            && let Some(hearing) = overheard.0.get(&next).filter(|it| it.is_done())
            && let Some(mut brief) = minds.brief(next, conversation, floor, 1)
        {
            hearing.enter(&mut brief.view.history);
            brief.turn_to_partner();
            let begun = (brief.clone(), Deciding::new(brief, &bridge));
            commands.entity(entity).try_insert(Forethought(Some(begun)));
        }
    }
}
