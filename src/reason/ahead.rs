//! The next speaker thinks while the line that it will answer is still being spoken.

use bevy::prelude::*;

use super::{Brief, Deciding, Minds, upkeep::Upkeep};
use crate::{
    Conversation, Members,
    bridge::Bridge,
    conversation::{Floor, Seating},
    turn::{Approved, Turn, TurnIn},
};

/// Whether an agent perceives another agent's line, and works out its answer, while that line is
/// still being spoken. If the line is cut short or anything else changes, the work is thrown away.
///
/// It is on, except in a [`Headless`](crate::Headless) app.
#[derive(Clone, Copy, Debug, Resource)]
pub struct ThinkAhead(pub bool);

impl Default for ThinkAhead {
    fn default() -> Self {
        Self(true)
    }
}

/// Deciding that began early. Nothing is read from it, so it raises no event, until it is taken up.
#[derive(Debug)]
pub(crate) struct Forethought(Brief, Deciding);

impl Forethought {
    /// The work so far, if it began from what has turned out to be so.
    pub(super) fn if_still(self, brief: &Brief) -> Option<Deciding> {
        self.0.matches(brief).then_some(self.1)
    }
}

pub(super) fn think(
    bridge: Res<Bridge>,
    minds: Minds,
    seating: Seating,
    turns: Query<(&mut Turn, &TurnIn, &Approved)>,
    conversations: Query<(&Conversation, &Members, &Floor)>,
    upkeep: Query<&Upkeep>,
) {
    for (mut turn, &TurnIn(conversation), proposal) in turns {
        let Ok((rules, members, floor)) = conversations.get(conversation) else {
            continue;
        };
        if minds.are_new() {
            turn.forethought = None;
        }
        let is_last = rules
            .ending(&proposal.line, floor.turns + 1, members)
            .is_some();
        if turn.forethought.is_some() || is_last || !floor.queue.is_empty() {
            continue;
        }
        let expected = seating.expected(members, floor, turn.speaker, proposal);
        let next = seating.after(members, floor, turn.speaker, expected);
        let next = next.filter(|&next| !upkeep.get(next).is_ok_and(Upkeep::changes_the_view));
        let hearing = turn
            .overheard
            .iter()
            .find(|(listener, _)| Some(*listener) == next);
        if let Some((next, hearing)) = hearing
            && let Some((speaker, observation)) = hearing.observed()
            && let Some(mut brief) = minds.brief(*next, conversation, 1)
        {
            brief
                .view
                .history
                .hear(speaker.clone(), observation.clone());
            brief.turn_to_partner();
            turn.forethought = Some(Forethought(brief.clone(), Deciding::new(brief, &bridge)));
        }
    }
}
