//! Voices a line a sentence at a time, and plays each as soon as the one before has ended.

use std::collections::VecDeque;

use bevy::prelude::*;
use resonant_face::Activity;
use resonant_mind::{EmotionWeights, Error, Speech, SpeechRequest, text};

use super::{Animation, Face, Performance, head::Rigging};
use crate::{
    Models,
    bridge::{self, Bridge, Job},
    casting::Casting,
    events::{LineStarted, SentenceStarted},
    failure::ReportExt,
    turn::{Approved, Turn, TurnIn},
};

/// How fast a line with no voice goes by.
const READ_CHARS_A_SECOND: f32 = 16.;

#[derive(Component, Debug)]
pub(crate) struct Playback {
    pub weights: EmotionWeights,
    pub performed: Vec<Performance>,
    /// None once the whole line is voiced.
    voicing: Option<Job<Voiced>>,
    ready: VecDeque<(String, Option<Speech>)>,
    stage: Stage,
}

#[derive(Debug, PartialEq)]
enum Stage {
    Waiting,
    Playing,
    Over,
}

enum Voiced {
    Emotion(EmotionWeights),
    Sentence(String, Option<Speech>),
    /// The line goes on without whatever failed.
    Fault(Error),
    Whole,
}

impl Playback {
    pub fn has_started(&self) -> bool {
        self.stage != Stage::Waiting
    }

    pub fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }
}

pub(super) fn voice(
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    turns: Query<(Entity, &Turn, &Approved), Without<Playback>>,
    castings: Query<&Casting>,
) {
    for (entity, turn, proposal) in turns {
        let (line, adapter, voice) = (
            proposal.line.clone(),
            models.emotion.clone(),
            models.voice.clone(),
        );
        // A player has no casting: the player has already read or said the line.
        let voice_name = castings
            .get(turn.speaker)
            .ok()
            .map(|casting| casting.voice.clone());
        let job = bridge.spawn(|outbox| async move {
            let fault = |error| outbox.send(Voiced::Fault(error));
            let mut weights = EmotionWeights::NEUTRAL;
            if let Some(adapter) = adapter.filter(|_| !line.shown.is_empty()) {
                let read = bridge::blocking(move || adapter.load()?.weights(&line.shown)).await;
                weights = read.map_err(fault).unwrap_or_default();
            }
            outbox.send(Voiced::Emotion(weights));

            for (sentence, name) in text::sentences(&line.text)
                .into_iter()
                .zip(voice_name.iter().cycle())
            {
                let request = SpeechRequest::new(sentence, name, weights);
                let speech = match voice.clone() {
                    Some(voice) => bridge::blocking(move || voice.speak(&request))
                        .await
                        .map_err(fault)
                        .ok(),
                    None => None,
                };
                outbox.send(Voiced::Sentence(sentence.into(), speech));
            }
            outbox.send(Voiced::Whole);
            Ok(())
        });
        commands.entity(entity).try_insert(Playback {
            weights: default(),
            performed: Vec::new(),
            voicing: Some(job),
            ready: VecDeque::new(),
            stage: Stage::Waiting,
        });
    }
}

pub(super) fn play(
    mut commands: Commands,
    turns: Query<(&Turn, &TurnIn, &Approved, &mut Playback)>,
    mut faces: Query<(&mut Animation, Option<&Face>, Has<Rigging>)>,
) {
    for (
        &Turn {
            speaker: entity, ..
        },
        &TurnIn(conversation),
        proposal,
        mut playback,
    ) in turns
    {
        while let Some(voiced) = playback.voicing.as_ref().and_then(Job::poll) {
            match voiced {
                Ok(Voiced::Emotion(weights)) => playback.weights = weights,
                Ok(Voiced::Sentence(text, speech)) => playback.ready.push_back((text, speech)),
                Ok(Voiced::Fault(error)) => commands.report_once(entity, error),
                Ok(Voiced::Whole) => playback.voicing = None,
                Err(error) => {
                    commands.report(entity, error);
                    playback.voicing = None;
                }
            }
        }

        let mut face = faces.get_mut(entity).ok();
        let held =
            face.as_ref()
                .is_some_and(|(animation, _, rigging)| match playback.performed.last() {
                    Some(sentence) => animation.clock < sentence.end(),
                    None => *rigging,
                });
        if held || playback.ready.is_empty() && playback.voicing.is_some() {
            continue;
        }
        let weights = playback.weights;
        if !playback.has_started() {
            playback.stage = Stage::Playing;
            if let Some((animation, ..)) = &mut face {
                animation.feel(weights);
                animation.act(Activity::Speaking);
            }
            commands.trigger(LineStarted {
                entity,
                conversation,
                line: proposal.line.clone(),
                weights,
            });
        }
        let Some(((text, speech), (mut animation, face, _))) = playback.ready.pop_front().zip(face)
        else {
            playback.stage = Stage::Over;
            continue;
        };
        let start = animation.clock;
        speech
            .iter()
            .for_each(|speech| animation.track.speak(start, speech));
        let reading_time = text.chars().count() as f32 / READ_CHARS_A_SECOND;
        let performance = Performance {
            seconds: speech
                .as_ref()
                .map_or(reading_time, |speech| speech.audio.seconds()),
            speech,
            track: animation.track.clone(),
            start,
            frames: face.map(|face| face.0.clone()),
        };
        playback.performed.push(performance.clone());
        commands.trigger(SentenceStarted {
            entity,
            conversation,
            text,
            performance,
        });
    }
}
