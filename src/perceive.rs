use bevy::prelude::*;
use resonant_face::Pose;
use resonant_mind::{Audio, EmotionWeights, Frame, Identity, Media, Observation};

use crate::{
    Memory, Models, Performance,
    bridge::{self, Bridge, Job},
    events::Perceived,
    failure::ReportExt,
};

/// Frames that are looked at, over a whole line.
const GLANCES: usize = 8;

/// How an agent takes in what others say.
#[derive(Clone, Component, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum Perception {
    /// It gets the exact words and the emotion that was shown. This is free, and never mishears.
    #[default]
    Direct,
    /// It listens to the sound and looks at the rendered face. A line that has neither, such as a
    /// player's, reaches it directly.
    Media,
}

/// All that leaves a speaker.
#[derive(Clone, Debug)]
pub(crate) struct Utterance {
    pub speaker: Entity,
    pub identity: Identity,
    pub words: String,
    pub shown: String,
    pub weights: EmotionWeights,
    pub performances: Vec<Performance>,
}

impl Utterance {
    fn observed_directly(&self) -> Observation {
        let mut observation = Observation::of_words(&self.words);
        observation.emotion.clone_from(&self.shown);
        observation.weights = self.weights;
        observation
    }

    fn has_media(&self) -> bool {
        self.performances
            .iter()
            .any(|part| part.speech().is_some() || part.frames().is_some())
    }

    /// Draws its own frames, so that what is perceived never depends on what was displayed.
    fn media(&self) -> Media {
        let mut media = Media::default();
        let sounds: Option<Vec<_>> = self
            .performances
            .iter()
            .map(|part| Some(&part.speech()?.audio))
            .collect();
        media.audio = sounds.filter(|sounds| !sounds.is_empty()).map(|sounds| {
            let samples: Vec<_> = sounds.iter().map(|sound| sound.samples()).collect();
            Audio::new(
                samples.concat(),
                sounds
                    .iter()
                    .map(|sound| sound.sample_rate())
                    .max()
                    .unwrap_or(1),
            )
        });

        let length: f32 = self.performances.iter().map(Performance::seconds).sum();
        for glance in 0..GLANCES {
            let mut offset = length * (glance as f32 + 0.5) / GLANCES as f32;
            for part in &self.performances {
                if offset < part.seconds() {
                    media.frames.extend(part.frame(offset));
                    break;
                }
                offset -= part.seconds();
            }
        }
        media.at_rest = self
            .performances
            .first()
            .and_then(Performance::frames)
            .map(|source| {
                let mut frame = Frame::default();
                source.draw(0., &Pose::default(), &mut frame);
                frame
            });
        media
    }
}

/// A line that a listener has yet to take in. The conversation waits for it.
#[derive(Component, Debug)]
pub(crate) enum Hearing {
    Due(Utterance),
    Sensing(Utterance, Job<Observation>),
}

pub(crate) fn start(
    models: Res<Models>,
    bridge: Res<Bridge>,
    listeners: Query<(&mut Hearing, &Perception)>,
) {
    for (mut hearing, perception) in listeners {
        let (Hearing::Due(utterance), Perception::Media, Some(senses)) =
            (&*hearing, perception, models.senses.clone())
        else {
            continue;
        };
        if utterance.has_media() {
            let heard = utterance.clone();
            let job = bridge.run(bridge::blocking(move || {
                let media = heard.media();
                let mut observation = senses.load()?.perceive(&media)?;
                // A silent character is read, as a player would read the subtitles.
                if media.audio.is_none() {
                    observation.speech = heard.words;
                }
                Ok(observation)
            }));
            *hearing = Hearing::Sensing(utterance.clone(), job);
        }
    }
}

pub(crate) fn receive(mut commands: Commands, listeners: Query<(Entity, &Hearing, &mut Memory)>) {
    for (entity, hearing, mut memory) in listeners {
        let (utterance, observation) = match hearing {
            Hearing::Due(utterance) => (utterance, utterance.observed_directly()),
            Hearing::Sensing(utterance, job) => match job.poll() {
                None => continue,
                Some(Ok(observation)) => (utterance, observation),
                Some(Err(error)) => {
                    commands.report_once(entity, error);
                    (utterance, utterance.observed_directly())
                }
            },
        };
        memory.hear(utterance.identity.clone(), observation.clone());
        commands.entity(entity).try_remove::<Hearing>();
        commands.trigger(Perceived {
            entity,
            speaker: utterance.speaker,
            observation,
        });
    }
}
