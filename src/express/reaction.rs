//! A listener's face follows a line sentence by sentence: an emotion, and perhaps a nod or a shake.

use bevy::prelude::*;
use resonant_face::Gesture;
use resonant_mind::{Emotion, EmotionWeights, Observation, Thinking, text};

use super::{Animation, Backchannels, Playback};
use crate::{
    InConversation, Member, Members, Player, Scripted,
    bridge::{Bridge, Job},
    conversation::Floor,
    events::Reacted,
    failure::ReportExt,
    perceive::Ears,
    reason::Minds,
    turn::{Approved, CurrentTurn, Turn, TurnIn},
};

/// A listener hears this share of a sentence before its face gives anything away.
const HEARD: f32 = 0.6;
/// A listener shows less than a speaker does.
const STRENGTH: f32 = 0.75;

/// Makes an agent's face react to what it hears, at the cost of a short model call a sentence.
#[derive(Clone, Component, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Backchannels)]
pub struct Reactive;

#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub(crate) struct Reacting {
    job: Job<Reaction>,
    turn: Entity,
    /// The index of the sentence that the next reaction is to.
    sentence: usize,
}

struct Reaction {
    emotion: String,
    weights: Result<EmotionWeights, resonant_mind::Error>,
    is_to_a_question: bool,
}

pub(super) fn start(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    ears: Ears,
    turns: Query<(Entity, &Turn, &TurnIn, &Approved), Added<Approved>>,
    conversations: Query<(&Members, &Floor)>,
    speakers: Query<(&Member, Has<Player>)>,
    reactive: Query<(), (With<Reactive>, Without<Scripted>)>,
) {
    for (turn, &Turn { speaker, .. }, &TurnIn(conversation), proposal) in turns {
        let (Ok((members, floor)), Ok((identity, is_typed))) =
            (conversations.get(conversation), speakers.get(speaker))
        else {
            continue;
        };
        let audience = ears.audience(members, speaker, &proposal.line).into_iter();
        for listener in audience.filter(|&it| reactive.contains(it)) {
            let Some(brief) = minds.brief(listener, conversation, floor, 0) else {
                continue;
            };
            let (identity, line) = (identity.0.clone(), proposal.line.text.clone());
            let (models, whispered) = (brief.models.clone(), proposal.line.whispered);
            let job = brief.spawn(&bridge, move |reasoner, view, outbox| async move {
                let sentences = match reasoner.thinking {
                    _ if !is_typed => text::sentences(&line),
                    // The reply's own emotion will come as soon as a reaction would.
                    Thinking::Plain | Thinking::Quick => Vec::new(),
                    _ => vec![line.as_str()],
                };
                for (index, sentence) in sentences.iter().enumerate() {
                    let mut view = view.clone();
                    let mut so_far = Observation::of_words(sentences[..=index].join(" "));
                    so_far.whispered = whispered;
                    view.history.hear(identity.clone(), so_far);
                    let emotion = reasoner.react(&view).await?;
                    outbox.send(Reaction {
                        weights: models.weigh_emotion(emotion.clone()).await,
                        emotion,
                        is_to_a_question: sentence.ends_with('?'),
                    });
                }
                Ok(())
            });
            (commands.entity(listener)).try_insert(Reacting {
                job,
                turn,
                sentence: 0,
            });
        }
    }
}

pub(super) fn show(
    mut commands: Commands,
    listeners: Query<(Entity, &mut Reacting, Option<&InConversation>)>,
    conversations: Query<&CurrentTurn>,
    turns: Query<(&Turn, &Playback)>,
    mut faces: Query<&mut Animation>,
) {
    for (entity, mut reacting, conversation) in listeners {
        let current = conversation.and_then(|it| conversations.get(it.0).ok());
        let is_outdated = current.is_some_and(|turn| {
            **turn != reacting.turn && turns.get(**turn).is_ok_and(|it| it.1.has_started())
        });
        let Some(&InConversation(conversation)) = conversation.filter(|_| !is_outdated) else {
            commands.entity(entity).try_remove::<Reacting>();
            continue;
        };
        if let Ok((turn, playback)) = turns.get(reacting.turn)
            && let Ok(speaker) = faces.get(turn.speaker)
            && (playback.performed.get(reacting.sentence))
                .is_none_or(|sentence| sentence.progress(speaker.clock) < HEARD)
        {
            continue;
        }
        // If the language model has failed, the next turn will say so.
        let Some(Ok(Reaction {
            emotion,
            weights,
            is_to_a_question,
        })) = reacting.job.poll()
        else {
            continue;
        };
        reacting.sentence += 1;
        let weights = weights.map_err(|error| commands.report_once(entity, error));
        let weights = weights.unwrap_or_default();
        let gesture = gesture(weights, is_to_a_question);
        if let Ok(mut face) = faces.get_mut(entity) {
            face.feel(EmotionWeights::NEUTRAL.mix(weights, STRENGTH));
            gesture.into_iter().for_each(|it| face.gesture(it));
        }
        commands.trigger(Reacted {
            entity,
            conversation,
            emotion,
            weights,
            gesture,
        });
    }
}

/// A calm listener nods along, but not to a question, where a nod would be an answer.
fn gesture(weights: EmotionWeights, is_to_a_question: bool) -> Option<Gesture> {
    match weights.strongest() {
        Emotion::Anger | Emotion::Contempt | Emotion::Disgust => Some(Gesture::Shake),
        Emotion::Happiness | Emotion::Neutral if !is_to_a_question => Some(Gesture::Nod),
        _ => None,
    }
}
