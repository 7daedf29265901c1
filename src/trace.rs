//! Going back to an earlier turn of one conversation.

use std::collections::BTreeMap;

use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind, Line, Proposal};

use crate::{
    Ended, Members, Recording, Stalled, Transcript, TurnRecord,
    conversation::Floor,
    reason::{Forethought, KeepsCalls},
    save::{Mind, SavedAgent},
    turn::{Approved, CurrentTurn, Turn, TurnIn},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(mark).add_observer(stop_keeping_calls);
}

/// Put this on a [`Conversation`](crate::Conversation) to study it. Its [`Transcript`] then holds
/// every prompt, and it can be rewound. Each turn costs a copy of its members' minds.
#[derive(Component, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transcript, KeepsCalls)]
pub struct Trace {
    /// How things stood before each turn, by its index in the transcript.
    #[reflect(ignore)]
    marks: BTreeMap<usize, Mark>,
}

#[derive(Debug)]
struct Mark {
    floor: Floor,
    minds: Vec<(Entity, SavedAgent)>,
    recorded: f64,
}

impl Trace {
    /// How many turns back it can go.
    pub const DEPTH: usize = 100;

    /// Whether it can go back to this turn of the transcript.
    pub fn reaches(&self, turn: usize) -> bool {
        self.marks.contains_key(&turn)
    }

    /// Takes the conversation and its members' minds back to just before `turn`. If the speaker had
    /// thought that line up, it says `candidate` instead, or with none it thinks again. What the game
    /// did because of later lines is not undone.
    pub fn rewind(
        mut conversation: EntityWorldMut,
        turn: usize,
        candidate: Option<usize>,
    ) -> Result<(), Error> {
        let refuse = |cause| Error::new(ErrorKind::BadInput, format!("cannot rewind: {cause}"));
        let (mut trace, mut transcript, mut floor, members) = conversation
            .get_components_mut::<(&mut Self, &mut Transcript, &mut Floor, &Members)>()
            .map_err(|_| refuse("the conversation has no trace or no members"))?;
        let record = (transcript.turns.get(turn)).ok_or_else(|| refuse("there is no such turn"))?;
        let speaker = record.entity.filter(|it| members.contains(it));
        let speaker = speaker.ok_or_else(|| refuse("the speaker has gone"))?;
        let proposal = candidate
            .map(|index| proposal_of(record, index).ok_or_else(|| refuse("there is no such reply")))
            .transpose()?;
        let was_thought_up = record.was_thought_up();
        let mut mark = (trace.marks.remove(&turn)).ok_or_else(|| refuse("it was not traced"))?;

        trace.marks.retain(|&index, _| index < turn);
        transcript.turns.truncate(turn);
        // Another try gets another seed.
        mark.floor.failures = floor.failures + 1;
        mark.floor.again = Some(speaker).filter(|_| was_thought_up && proposal.is_none());
        *floor = mark.floor;
        mark.minds.retain(|(member, _)| members.contains(member));
        let again = (
            Turn::new(speaker, &floor, members.len()),
            TurnIn(conversation.id()),
        );
        if let Some(mut recording) = conversation.get_mut::<Recording>() {
            recording.truncate(mark.recorded);
        }
        conversation
            .despawn_related::<CurrentTurn>()
            .remove::<(Stalled, Ended, Forethought)>();

        let world = conversation.into_world_mut();
        for (member, mind) in mark.minds {
            mind.restore(world.entity_mut(member));
        }
        if let Some(proposal) = proposal {
            world.spawn((again, Approved(proposal)));
        }
        Ok(())
    }
}

fn proposal_of(record: &TurnRecord, chosen: usize) -> Option<Proposal> {
    let candidate = record.candidates.get(chosen)?;
    let mut line = Line::new(&candidate.text).with_emotion(&candidate.emotion);
    line.addressee.clone_from(&record.addressee);
    line.whispered = record.observation.as_ref().is_some_and(|it| it.whispered);
    // The game has had the deed and the deal, and is not given them twice.
    line.direction = record.direction.clone().filter(|_| !candidate.vetoed);
    let mut proposal = Proposal::from(line);
    proposal.reading.clone_from(&record.reading);
    proposal.estimate.clone_from(&record.tom);
    proposal.candidates.clone_from(&record.candidates);
    proposal.chosen = Some(chosen);
    Some(proposal)
}

fn stop_keeping_calls(removed: On<Remove, Trace>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<KeepsCalls>();
}

fn mark(
    begun: On<Add, Turn>,
    turns: Query<&TurnIn>,
    mut conversations: Query<(
        &mut Trace,
        &Transcript,
        &Floor,
        &Members,
        Option<&Recording>,
    )>,
    minds: Query<(Entity, Mind)>,
) {
    if let Ok(&TurnIn(conversation)) = turns.get(begun.entity)
        && let Ok((mut trace, transcript, floor, members, recording)) =
            conversations.get_mut(conversation)
    {
        let minds = minds.iter_many(members.iter());
        let mark = Mark {
            floor: floor.order(),
            minds: minds.map(|(it, mind)| (it, mind.save().1)).collect(),
            recorded: recording.map_or(0., Recording::seconds),
        };
        trace.marks.insert(transcript.turns.len(), mark);
        if trace.marks.len() > Trace::DEPTH {
            trace.marks.pop_first();
        }
    }
}
