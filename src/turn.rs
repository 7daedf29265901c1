//! A turn is an entity, and its stage is the components on it: it is proposed, reviewed, performed
//! and committed. Despawning it at any stage cancels its work and leaves no trace in history.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};
use resonant_mind::Proposal;

use crate::{
    Conversation, Ended, Member, Members, Memory,
    conversation::Floor,
    events::{ConversationEnded, LineFinished},
    express::Playback,
    perceive::{Hearing, Utterance},
};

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

/// The turn will perform this.
#[derive(Component, Debug, Deref)]
pub(crate) struct Approved(pub Proposal);

/// Drops a turn whose speaker, or whole audience, has gone, or whose conversation was ended.
pub(crate) fn abandon(
    mut commands: Commands,
    turns: Query<(Entity, &Turn, &TurnIn)>,
    conversations: Query<&Members, Without<Ended>>,
) {
    for (entity, turn, TurnIn(conversation)) in turns {
        let members = conversations.get(*conversation);
        if !members.is_ok_and(|members| {
            members.contains(&turn.speaker) && (members.len() > 1 || !turn.has_audience)
        }) {
            commands.entity(entity).try_despawn();
        }
    }
}

/// Puts a line that was played to its end into history.
pub(crate) fn commit(
    mut commands: Commands,
    turns: Query<(Entity, &Turn, &TurnIn, &Approved, &Playback)>,
    mut conversations: Query<(&Conversation, &Members, &mut Floor)>,
    mut memories: Query<&mut Memory>,
    identities: Query<&Member>,
) {
    for (entity, &Turn { speaker, .. }, &TurnIn(conversation), proposal, playback) in turns {
        let (true, Ok((rules, members, mut floor)), Ok(identity)) = (
            playback.is_over(),
            conversations.get_mut(conversation),
            identities.get(speaker),
        ) else {
            continue;
        };
        let line = proposal.line.clone();
        if let Ok(mut memory) = memories.get_mut(speaker) {
            proposal
                .estimate
                .iter()
                .for_each(|estimate| memory.infer(estimate.clone()));
            let chosen = proposal
                .chosen
                .and_then(|index| proposal.candidates.get(index));
            memory.say(line.clone(), chosen.and_then(|candidate| candidate.scores));
        }
        let utterance = Utterance {
            speaker,
            identity: identity.0.clone(),
            words: line.text.clone(),
            shown: line.shown.clone(),
            weights: playback.weights,
            performances: playback.performed.clone(),
        };
        for listener in members
            .iter()
            .filter(|&member| member != speaker && memories.contains(member))
        {
            commands
                .entity(listener)
                .try_insert(Hearing::Due(utterance.clone()));
        }

        // Agents go round in order, or two of them would talk over a third for ever.
        let is_addressee = |member: &Entity| {
            identities
                .get(*member)
                .is_ok_and(|it| Some(&it.id) == line.addressee.as_ref())
        };
        let addressee = members.iter().find(is_addressee);
        let expected = addressee
            .filter(|&addressee| proposal.chosen.is_none() || !memories.contains(addressee));
        floor.last = Some((speaker, expected));
        floor.turns += 1;
        floor.silent_since = Some(Instant::now());
        let out_of_turns = rules.max_turns.is_some_and(|most| floor.turns >= most);
        let ending = line
            .farewell
            .then_some(Ended::Farewell)
            .or(out_of_turns.then_some(Ended::OutOfTurns));

        commands.entity(entity).try_despawn();
        if let Some(reason) = ending {
            commands.entity(conversation).try_insert(reason);
        }
        commands.trigger(LineFinished {
            entity: speaker,
            conversation,
            line,
        });
        if let Some(reason) = ending {
            commands.trigger(ConversationEnded {
                entity: conversation,
                reason,
            });
        }
    }
}
