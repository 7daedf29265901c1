use bevy::prelude::*;
use resonant_mind::{
    Bdie, Candidate, Deal, Deed, Direction, EmotionWeights, MemberId, Move, Observation, Reading,
    Relationship,
};
use serde::Serialize;

use crate::{
    CallRecord, Feelings, Member, Memory,
    events::{Failed, LineFinished, LineStarted, Reacted, Suggested},
    reason::CallLog,
    turn::{Approved, CurrentTurn, Turn},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(note_line)
        .add_observer(note_end)
        .add_observer(note_reaction)
        .add_observer(note_suggestions)
        .add_observer(note_failure);
}

/// Put this on a [`Conversation`](crate::Conversation) to keep a record of each of its turns.
#[derive(Clone, Component, Debug, Default, Reflect, Serialize)]
#[reflect(opaque, Component, Debug, Default)]
#[non_exhaustive]
pub struct Transcript {
    /// The turns, failed ones too, oldest first.
    pub turns: Vec<TurnRecord>,
}

/// What happened in one turn, and why.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TurnRecord {
    /// The speaker's name.
    pub speaker: String,
    /// The speaker.
    #[serde(skip)]
    pub entity: Option<Entity>,
    /// Whom it was said to, if anyone in particular.
    pub addressee: Option<MemberId>,
    /// The line as it was shown.
    pub text: String,
    /// The line as it was voiced.
    pub spoken: String,
    /// The emotion that showed, in words.
    pub emotion: String,
    /// The same, as weights.
    pub weights: EmotionWeights,
    /// How the speaker stood toward the addressee before it.
    pub relationship: Option<Relationship>,
    /// What the speaker made of the line before.
    pub observation: Option<Observation>,
    /// What the speaker took that line to mean, if anything was at stake.
    pub reading: Option<Reading>,
    /// What the speaker decided that this line was to do.
    pub direction: Option<Direction>,
    /// The deal that it closed.
    pub deal: Option<Deal>,
    /// What the speaker did along with it.
    pub deed: Option<Deed>,
    /// The speaker's estimate of the partner's mind.
    pub tom: Option<Bdie>,
    /// The replies that the speaker considered.
    pub candidates: Vec<Candidate>,
    /// The index of the one that was spoken.
    pub chosen: Option<usize>,
    /// How the others felt by its end.
    pub listeners: Vec<ListenerRecord>,
    /// What a player with [`Suggestions`](crate::Suggestions) might answer.
    pub suggestions: Option<Vec<SuggestionRecord>>,
    /// How long it took.
    pub seconds: Seconds,
    /// The calls that decided it, in a conversation with a [`Trace`](crate::Trace).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallRecord>,
    /// Why the turn failed, if it did.
    pub error: Option<String>,
}

impl TurnRecord {
    /// Whether the speaker tried to think of a line, and was not just given one.
    pub fn was_thought_up(&self) -> bool {
        !self.candidates.is_empty() || !self.calls.is_empty() || self.error.is_some()
    }
}

/// How one listener reacted to a line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListenerRecord {
    /// The listener's name.
    pub name: String,
    /// What they felt, in words.
    pub emotion: String,
    /// The same, as weights.
    pub weights: EmotionWeights,
}

/// One suggested reply.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SuggestionRecord {
    /// The words.
    pub text: String,
    /// What they do.
    #[serde(rename = "move")]
    pub kind: Move,
}

/// The real time that a turn took.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// From the end of the partner's line until this line's text was whole.
    pub reason: f32,
}

fn note_line(
    line: On<LineStarted>,
    mut conversations: Query<(&mut Transcript, &CurrentTurn)>,
    turns: Query<(&Turn, &Approved, Option<&CallLog>)>,
    speakers: Query<(&Member, Option<(&Memory, &Feelings)>)>,
) {
    if let Ok((mut transcript, turn)) = conversations.get_mut(line.conversation)
        && let (Ok((turn, proposal, calls)), Ok((speaker, mind))) =
            (turns.get(**turn), speakers.get(line.entity))
    {
        transcript.turns.push(TurnRecord {
            speaker: speaker.name.clone(),
            entity: Some(line.entity),
            addressee: line.addressee.clone(),
            text: line.text.clone(),
            emotion: line.shown.clone(),
            weights: line.weights,
            relationship: mind.and_then(|(_, it)| Some(it.toward(line.addressee.as_ref()?))),
            observation: mind.and_then(|(memory, _)| Some(memory.unanswered()?.1.clone())),
            reading: proposal.reading.clone(),
            direction: line.direction.clone(),
            tom: proposal.estimate.clone(),
            candidates: proposal.candidates.clone(),
            chosen: proposal.chosen,
            seconds: Seconds {
                reason: turn.reasoning_time.as_secs_f32(),
            },
            calls: Vec::from_iter(calls.iter().flat_map(|it| it.records(turn.since))),
            ..default()
        });
    }
}

fn note_end(line: On<LineFinished>, mut transcripts: Query<&mut Transcript>) {
    if let Ok(mut transcript) = transcripts.get_mut(line.conversation)
        && let Some(turn) = transcript.turns.last_mut()
    {
        (turn.text, turn.spoken) = (line.text.clone(), line.spoken.clone());
        turn.direction.clone_from(&line.direction);
        (turn.deal, turn.deed) = (line.deal.clone(), line.deed.clone());
    }
}

fn note_reaction(
    reaction: On<Reacted>,
    mut transcripts: Query<&mut Transcript>,
    members: Query<&Member>,
) {
    if let (Ok(mut transcript), Ok(listener)) = (
        transcripts.get_mut(reaction.conversation),
        members.get(reaction.entity),
    ) && let Some(turn) = transcript
        .turns
        .iter_mut()
        .rfind(|turn| turn.error.is_none())
    {
        let Reacted {
            emotion, weights, ..
        } = reaction.event().clone();
        turn.listeners
            .retain(|earlier| earlier.name != listener.name);
        turn.listeners.push(ListenerRecord {
            name: listener.name.clone(),
            emotion,
            weights,
        });
    }
}

fn note_suggestions(suggested: On<Suggested>, mut transcripts: Query<&mut Transcript>) {
    if let Ok(mut transcript) = transcripts.get_mut(suggested.conversation)
        && let Some(turn) = transcript.turns.last_mut()
    {
        let records = suggested.lines.iter().map(|line| SuggestionRecord {
            text: line.text.clone(),
            kind: line.meant.as_ref().map_or(Move::Tell, |it| it.kind),
        });
        turn.suggestions = Some(records.collect());
    }
}

fn note_failure(
    failure: On<Failed>,
    mut transcripts: Query<&mut Transcript>,
    members: Query<&Member>,
) {
    if let Some(conversation) = failure.lost_turn_in
        && let (Ok(mut transcript), Ok(speaker)) = (
            transcripts.get_mut(conversation),
            members.get(failure.entity),
        )
    {
        let error = Some(failure.error.to_string());
        transcript.turns.push(TurnRecord {
            speaker: speaker.name.clone(),
            entity: Some(failure.entity),
            error,
            ..default()
        });
    }
}
