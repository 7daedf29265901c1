//! The end of a turn, which touches every stage.

use bevy::{platform::time::Instant, prelude::*};

use crate::{
    Animation, Conversation, Feelings, InConversation, Member, Members, Memory, actions,
    conversation::{Floor, Seating},
    events::{ConversationEnded, LineFinished},
    express::Playback,
    perceive::{Ears, Overheard},
    reason::{Deciding, Forethought},
    script::Receipt,
    turn::{Approved, Settled, Turn, TurnIn},
};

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
    let settled = turn.take::<Settled>().map(|it| it.0);
    let proposal = turn.take::<Approved>().map(|it| it.0).or(settled);
    let Some(mut proposal) = proposal.filter(|_| !heard.is_empty()) else {
        return turn.despawn();
    };
    let solid = |text: &str| text.replace(' ', "");
    if solid(&heard) != solid(&proposal.line.text) {
        proposal.line.cut_to(heard);
    }
    (turn.remove::<(Deciding, Overheard, Forethought)>()).insert(Approved(proposal));
}

/// Puts what was heard of a line into history.
pub(crate) fn commit(
    mut commands: Commands,
    seating: Seating,
    ears: Ears,
    turns: Query<(Entity, &Turn, &TurnIn, &Approved, &Playback)>,
    mut ahead: Query<(Option<&mut Overheard>, Option<&mut Forethought>)>,
    mut conversations: Query<(&Conversation, &Members, &mut Floor)>,
    mut minds: Query<(&mut Memory, &mut Feelings)>,
    identities: Query<&Member>,
    mut receipts: Query<&mut Receipt>,
) {
    for (entity, turn, &TurnIn(conversation), proposal, playback) in turns {
        let (true, Ok((rules, members, mut floor)), Ok(identity)) = (
            playback.is_over(),
            conversations.get_mut(conversation),
            identities.get(turn.speaker),
        ) else {
            continue;
        };
        let (speaker, line) = (turn.speaker, proposal.line.clone());
        (receipts.get_mut(entity).into_iter()).for_each(|mut it| it.settle());
        if let Ok((mut memory, mut feelings)) = minds.get_mut(speaker) {
            memory.perform(proposal);
            feelings.absorb(playback.felt(), proposal);
        }
        let (mut overheard, forethought) = ahead.get_mut(entity).unwrap_or_default();
        let utterance = playback.utterance(speaker, identity, &line);
        for listener in ears.audience(members, speaker, &line) {
            let early = overheard.as_mut().and_then(|it| it.0.remove(&listener));
            let hearing = early.unwrap_or_else(|| ears.hear(listener, &utterance));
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
        if let Some(mut forethought) = forethought.filter(|_| ending.is_none()) {
            (commands.entity(conversation)).try_insert(Forethought(forethought.take()));
        }

        commands.entity(entity).try_despawn();
        if let Some(reason) = ending {
            commands.entity(conversation).try_insert(reason);
        }
        if line.farewell && members.len() > 2 {
            commands.entity(speaker).try_remove::<InConversation>();
        }
        let done = line.clone();
        commands.queue(move |world: &mut World| actions::carry_out(world, speaker, &done));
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
