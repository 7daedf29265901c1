use bevy::{ecs::system::SystemParam, prelude::*};
use resonant_face::Pose;
use resonant_mind::{Audio, EmotionWeights, Frame, Identity, Line, Media, Observation};

use crate::{
    InConversation, Member, Members, Memory, Models, Performance, ThinkAhead,
    bridge::{self, Bridge, Job},
    events::Perceived,
    express::Playback,
    failure::ReportExt,
    reason::Upkeep,
    turn::{Approved, Turn, TurnIn},
};

/// Frames that are looked at, over a whole line.
const GLANCES: usize = 8;

/// How an agent takes in what others say.
#[derive(Clone, Component, Copy, Debug, Default, Eq, Hash, PartialEq)]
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
    speaker: Entity,
    identity: Identity,
    words: String,
    shown: String,
    whispered: bool,
    weights: EmotionWeights,
    performances: Vec<Performance>,
}

impl Utterance {
    pub fn new(
        speaker: Entity,
        identity: &Identity,
        line: &Line,
        playback: &Playback,
        performances: Vec<Performance>,
    ) -> Self {
        Self {
            speaker,
            identity: identity.clone(),
            words: line.text.clone(),
            shown: line.shown.clone(),
            whispered: line.whispered,
            weights: playback.weights(),
            performances,
        }
    }

    fn observed_directly(&self) -> Observation {
        let mut observation = Observation::of_words(&self.words);
        observation.emotion.clone_from(&self.shown);
        (observation.weights, observation.whispered) = (self.weights, self.whispered);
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
pub(crate) struct Hearing {
    speaker: Entity,
    identity: Identity,
    /// The direct one, until the senses give theirs.
    observation: Observation,
    sensing: Option<Job<Observation>>,
}

impl Hearing {
    /// Who spoke and what was made of it, once that is known.
    pub fn observed(&self) -> Option<(&Identity, &Observation)> {
        (self.sensing.is_none()).then_some((&self.identity, &self.observation))
    }

    /// Puts the line in `memory` as it is perceived so far.
    pub fn enter(&self, memory: &mut Memory) {
        memory.hear(self.identity.clone(), self.observation.clone());
    }

    fn poll(&mut self, listener: Entity, commands: &mut Commands) {
        match self.sensing.as_ref().and_then(Job::poll) {
            Some(Ok(observation)) => self.observation = observation,
            Some(Err(error)) => commands.report_once(listener, error),
            None => return,
        }
        self.sensing = None;
    }
}

/// The agent has made no estimate from the last line that it heard.
#[derive(Component, Debug)]
pub(crate) struct Unestimated;

#[derive(SystemParam)]
pub(crate) struct Ears<'w, 's> {
    models: Res<'w, Models>,
    bridge: Res<'w, Bridge>,
    listeners: Query<'w, 's, (&'static Member, &'static Perception)>,
}

impl Ears<'_, '_> {
    /// The agents among `members` who hear `speaker` say `line`.
    pub fn audience(&self, members: &Members, speaker: Entity, line: &Line) -> Vec<Entity> {
        let hears = |&it: &Entity| {
            self.listeners
                .get(it)
                .is_ok_and(|it| line.reaches(&it.0.id))
        };
        members
            .iter()
            .filter(|&it| it != speaker)
            .filter(hears)
            .collect()
    }

    /// Starts perceiving.
    pub fn hear(&self, listener: Entity, utterance: &Utterance) -> Hearing {
        let perception = self
            .listeners
            .get(listener)
            .map_or_else(|_| default(), |it| *it.1);
        let senses = self.models.senses.clone();
        let senses = senses.filter(|_| perception == Perception::Media && utterance.has_media());
        let sensing = senses.map(|senses| {
            let heard = utterance.clone();
            self.bridge.run(bridge::blocking(move || {
                let media = heard.media();
                let mut observation = senses.load()?.perceive(&media)?;
                // A silent character is read, as a player would read the subtitles.
                if media.audio.is_none() {
                    observation.speech = heard.words;
                }
                observation.whispered = heard.whispered;
                Ok(observation)
            }))
        });
        Hearing {
            speaker: utterance.speaker,
            identity: utterance.identity.clone(),
            observation: utterance.observed_directly(),
            sensing,
        }
    }
}

/// Perceives a line as it will have been performed, while it is still being spoken.
pub(crate) fn overhear(
    mut commands: Commands,
    think_ahead: Res<ThinkAhead>,
    ears: Ears,
    turns: Query<(&mut Turn, &TurnIn, &Approved, &Playback)>,
    conversations: Query<&Members>,
    identities: Query<&Member>,
) {
    for (mut turn, &TurnIn(conversation), proposal, playback) in turns {
        if think_ahead.0
            && turn.overheard.is_empty()
            && let Ok(members) = conversations.get(conversation)
            && let audience = ears.audience(members, turn.speaker, &proposal.line)
            && !audience.is_empty()
            && let Ok(identity) = identities.get(turn.speaker)
            && let Some(performances) = playback.rehearse(&proposal.line.text)
        {
            let utterance = Utterance::new(
                turn.speaker,
                identity,
                &proposal.line,
                playback,
                performances,
            );
            let hearings = audience
                .into_iter()
                .map(|it| (it, ears.hear(it, &utterance)));
            turn.overheard = hearings.collect();
        }
        for (listener, hearing) in &mut turn.overheard {
            hearing.poll(*listener, &mut commands);
        }
    }
}

pub(crate) fn receive(
    mut commands: Commands,
    listeners: Query<(Entity, &mut Hearing, &mut Memory)>,
) {
    for (entity, mut hearing, mut memory) in listeners {
        hearing.poll(entity, &mut commands);
        let Some((_, observation)) = hearing.observed() else {
            continue;
        };
        hearing.enter(&mut memory);
        commands
            .entity(entity)
            .try_remove::<Hearing>()
            .try_insert(Unestimated);
        commands.trigger(Perceived {
            entity,
            speaker: hearing.speaker,
            observation: observation.clone(),
        });
    }
}

/// Turns each agent's memory to the thread that it shares with its company.
pub(crate) fn meet(
    mut commands: Commands,
    agents: Query<(Entity, &InConversation, &mut Memory), Without<Hearing>>,
    conversations: Query<Ref<Members>>,
    identities: Query<Ref<Member>>,
) {
    for (entity, &InConversation(conversation), mut memory) in agents {
        let Ok(members) = conversations.get(conversation) else {
            continue;
        };
        let others = || identities.iter_many(members.iter().filter(|&it| it != entity));
        let is_due =
            members.is_changed() || memory.is_changed() || others().any(|it| it.is_added());
        if is_due
            && memory
                .bypass_change_detection()
                .meet(others().map(|it| it.id.clone()))
        {
            memory.set_changed();
            // A summary that is under way is of the other thread.
            commands
                .entity(entity)
                .try_remove::<(Upkeep, Unestimated)>();
        }
    }
}
