//! A turn is an entity, and its stage is the components on it: it is proposed, reviewed, performed
//! and committed. Despawning it at any stage cancels its work and leaves no trace in history.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};
use resonant_mind::{Line, Proposal, Refusal, text};

use crate::{
    Animation, Conversation, Ended, Feelings, InConversation, Member, Members, Memory, actions,
    conversation::{Floor, Seating},
    events::{ConversationEnded, LineFinished},
    express::Playback,
    perceive::{Ears, Hearing, Utterance},
    reason::{Deciding, Forethought},
    trace::CallLog,
};

#[derive(Component, Debug)]
pub(crate) struct Turn {
    pub speaker: Entity,
    /// When the line before it ended.
    pub since: Instant,
    /// How long its text took from then.
    pub reasoning_time: Duration,
    /// Its listeners, who have begun to perceive it early.
    pub overheard: Vec<(Entity, Hearing)>,
    /// Deciding that began early: its own until it starts, and then the next turn's.
    pub forethought: Option<Forethought>,
    /// Why it has to be decided again.
    pub refusal: Option<Refusal>,
    /// The calls of each try at deciding, if it is traced.
    pub calls: Vec<CallLog>,
    has_audience: bool,
}

impl Turn {
    pub fn new(speaker: Entity, floor: &Floor, present: usize) -> Self {
        Self {
            speaker,
            since: floor.silent_since.unwrap_or_else(Instant::now),
            reasoning_time: Duration::ZERO,
            overheard: Vec::new(),
            forethought: None,
            refusal: None,
            calls: Vec::new(),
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
#[derive(Component, Debug)]
pub(crate) struct Settled(pub Line);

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

/// Ends a turn where it stands. Only the words that have been heard, if any have, are committed.
pub(crate) fn cut_short(mut turn: EntityWorldMut) {
    if turn.contains::<Approved>() && turn.get::<Playback>().is_some_and(Playback::is_skipped) {
        return;
    }
    let face = turn
        .get::<Turn>()
        .and_then(|own| turn.world().get::<Animation>(own.speaker));
    let clock = face.map_or(0., Animation::clock);
    let [heard, _] = turn
        .get_mut::<Playback>()
        .map_or_else(default, |mut playback| {
            playback.cut_at(clock);
            playback.heard()
        });
    let settled = turn
        .get::<Settled>()
        .map(|settled| settled.0.clone().into());
    let proposal = turn.take::<Approved>().map(|it| it.0).or(settled);
    let Some(mut proposal) = proposal.filter(|_| !heard.is_empty()) else {
        return turn.despawn();
    };
    if heard != proposal.line.text {
        let line = &mut proposal.line;
        line.text = if text::ends_sentence(&heard) {
            heard
        } else {
            heard + "—"
        };
        (line.deed, line.farewell) = (None, false);
    }
    if let Some(mut own) = turn.get_mut::<Turn>() {
        (own.overheard, own.forethought) = default();
    }
    turn.remove::<Deciding>().insert(Approved(proposal));
}

/// Puts what was heard of a line into history.
pub(crate) fn commit(
    mut commands: Commands,
    seating: Seating,
    ears: Ears,
    turns: Query<(Entity, &mut Turn, &TurnIn, &Approved, &Playback)>,
    mut conversations: Query<(&Conversation, &Members, &mut Floor)>,
    mut minds: Query<(&mut Memory, &mut Feelings)>,
    identities: Query<&Member>,
) {
    for (entity, mut turn, &TurnIn(conversation), proposal, playback) in turns {
        let (true, Ok((rules, members, mut floor)), Ok(identity)) = (
            playback.is_over(),
            conversations.get_mut(conversation),
            identities.get(turn.speaker),
        ) else {
            continue;
        };
        let (speaker, line) = (turn.speaker, proposal.line.clone());
        if let Ok((mut memory, mut feelings)) = minds.get_mut(speaker) {
            memory.perform(proposal);
            if let Some(felt) = playback.felt() {
                feelings.absorb(felt, line.addressee.clone());
            }
        }
        let utterance = Utterance::new(
            speaker,
            identity,
            &line,
            playback,
            playback.performed.clone(),
        );
        for listener in ears.audience(members, speaker, &line) {
            let early = turn.overheard.extract_if(.., |it| it.0 == listener).next();
            let hearing = early.map_or_else(|| ears.hear(listener, &utterance), |it| it.1);
            commands.entity(listener).try_insert(hearing);
        }

        let turns = floor.turns;
        floor.last = Some((
            speaker,
            seating.expected(members, &floor, speaker, proposal),
        ));
        floor.spoke_at.retain(|member, _| members.contains(member));
        floor.spoke_at.insert(speaker, turns);
        floor.turns += 1;
        floor.silent_since = Some(Instant::now());
        let ending = rules.ending(&line, floor.turns, members);
        floor.forethought = turn.forethought.take().filter(|_| ending.is_none());

        commands.entity(entity).try_despawn();
        if let Some(reason) = ending {
            commands.entity(conversation).try_insert(reason);
        }
        if line.farewell && members.len() > 2 {
            commands.entity(speaker).try_remove::<InConversation>();
        }
        if let Some(deed) = line.deed.clone() {
            commands.queue(move |world: &mut World| actions::carry_out(world, speaker, &deed));
        }
        commands.trigger(LineFinished {
            entity: speaker,
            conversation,
            line,
            spoken: playback.heard()[1].clone(),
            interrupted: playback.was_cut(),
        });
        if let Some(reason) = ending {
            commands.trigger(ConversationEnded {
                entity: conversation,
                reason,
            });
        }
    }
}
