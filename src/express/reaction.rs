use bevy::prelude::*;
use resonant_face::Activity;
use resonant_mind::EmotionWeights;

use super::{Animation, Playback};
use crate::{
    InConversation, Member, Members, Models,
    bridge::{self, Bridge, Job},
    events::Reacted,
    failure::ReportExt,
    reason::Minds,
    turn::{Approved, CurrentTurn, Turn, TurnIn},
};

/// A listener hears this many seconds of a line before its face gives anything away.
const DELAY: f64 = 0.7;
/// A listener shows less than a speaker does.
const STRENGTH: f32 = 0.75;

/// Makes an agent's face react to each line that it hears, at the cost of one short model call.
#[derive(Clone, Component, Copy, Debug, Default)]
pub struct Reactive;

#[derive(Component, Debug)]
pub(super) struct Reacting {
    /// It gives nothing if the language model fails, which the next turn will report.
    job: Job<Option<(String, EmotionWeights)>>,
    turn: Entity,
    /// When the listener began to hear the line.
    since: Option<f64>,
}

pub(super) fn start(
    mut commands: Commands,
    bridge: Res<Bridge>,
    models: Res<Models>,
    minds: Minds,
    turns: Query<(Entity, &Turn, &TurnIn, &Approved), Added<Playback>>,
    conversations: Query<&Members>,
    identities: Query<&Member>,
    reactive: Query<(), With<Reactive>>,
) {
    for (turn, &Turn { speaker, .. }, &TurnIn(conversation), proposal) in turns {
        let (Ok(members), Ok(identity)) =
            (conversations.get(conversation), identities.get(speaker))
        else {
            continue;
        };
        for listener in members
            .iter()
            .filter(|&member| member != speaker && reactive.contains(member))
        {
            let Some((view, reasoner)) = minds.of(listener, conversation) else {
                continue;
            };
            let (identity, words, adapter) = (
                identity.0.clone(),
                proposal.line.text.clone(),
                models.emotion.clone(),
            );
            let job = bridge.run(async move {
                let Ok(emotion) =
                    async { reasoner.await?.react(&view, &identity, &words).await }.await
                else {
                    return Ok(None);
                };
                bridge::blocking(move || {
                    let weights = adapter
                        .map(|adapter| adapter.load()?.weights(&emotion))
                        .transpose()?;
                    Ok(Some((emotion, weights.unwrap_or_default())))
                })
                .await
            });
            commands.entity(listener).try_insert(Reacting {
                job,
                turn,
                since: None,
            });
        }
    }
}

pub(super) fn show(
    mut commands: Commands,
    listeners: Query<(
        Entity,
        &mut Reacting,
        &mut Animation,
        Option<&InConversation>,
    )>,
    conversations: Query<&CurrentTurn>,
    playbacks: Query<&Playback>,
) {
    for (entity, mut reacting, mut animation, conversation) in listeners {
        let current = conversation.and_then(|conversation| conversations.get(conversation.0).ok());
        let outdated = current.is_some_and(|turn| {
            **turn != reacting.turn && playbacks.get(**turn).is_ok_and(Playback::has_started)
        });
        let Some(&InConversation(conversation)) = conversation.filter(|_| !outdated) else {
            commands.entity(entity).try_remove::<Reacting>();
            continue;
        };
        if animation.activity() == Activity::Listening {
            reacting.since.get_or_insert(animation.clock);
        }
        let still_speaking = playbacks
            .get(reacting.turn)
            .is_ok_and(|playback| !playback.is_over());
        if still_speaking
            && reacting
                .since
                .is_none_or(|since| animation.clock < since + DELAY)
        {
            continue;
        }
        let Some(outcome) = reacting.job.poll() else {
            continue;
        };
        commands.entity(entity).try_remove::<Reacting>();
        match outcome {
            Ok(Some((emotion, weights))) => {
                animation.feel(EmotionWeights::NEUTRAL.mix(weights, STRENGTH));
                commands.trigger(Reacted {
                    entity,
                    conversation,
                    emotion,
                    weights,
                });
            }
            Ok(None) => {}
            Err(error) => commands.report_once(entity, error),
        }
    }
}
