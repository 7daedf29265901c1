mod acquaintances;
mod utterance;
#[cfg(feature = "senses")]
mod webcam;

use std::collections::{BTreeMap, VecDeque};

use bevy::{ecs::system::SystemParam, prelude::*};
use resonant_mind::{
    Emotion, EmotionWeights, Frame, History, Identity, Line, Observation, Reading,
};

#[cfg(feature = "senses")]
pub use self::webcam::Webcam;
pub(crate) use self::{acquaintances::Acquaintances, utterance::Utterance};
use crate::{
    Agent, GameLanguage, Member, Members, Memory, Models, ResonantMindsSystems,
    bridge::{self, Bridge, Job},
    casting::Casting,
    events::Perceived,
    express::Modelled,
    failure::ReportExt,
};

/// Frames that are looked at, over a whole line.
const GLANCES: usize = 8;

pub(crate) fn plugin(app: &mut App) {
    let systems = (warm_up, overhear, receive).chain();
    app.register_required_components::<Agent, Perception>()
        .add_systems(Update, systems.in_set(ResonantMindsSystems::Perceive));
    #[cfg(feature = "senses")]
    app.add_systems(Update, webcam::glance.in_set(ResonantMindsSystems::Prepare));
}

/// How an agent takes in what others say.
#[derive(Clone, Component, Copy, Debug, Default, Eq, Hash, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Acquaintances)]
#[non_exhaustive]
pub enum Perception {
    /// It gets the exact words and the emotion that was shown. This is free, and never mishears.
    #[default]
    Direct,
    /// It listens to the sound and looks at the rendered face. A line that has neither, such as a
    /// player's typed one, reaches it directly.
    Media,
    /// It gets the exact words, and nothing of how they were said.
    Words,
}

/// What a player's own devices have picked up.
#[derive(Component, Debug, Default)]
pub(crate) struct PlayerCues {
    /// Their latest spoken lines, as the senses read them.
    pub heard: VecDeque<Observation>,
    /// The camera's latest pictures, oldest first.
    pub frames: VecDeque<Frame>,
}

/// A line that a listener has yet to take in. The conversation waits for it.
#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub(crate) struct Hearing {
    speaker: Entity,
    identity: Identity,
    /// The direct one, until the senses give theirs.
    observation: Observation,
    reading: Option<Reading>,
    sensing: Option<Job<Observation>>,
}

impl Hearing {
    pub fn is_done(&self) -> bool {
        self.sensing.is_none()
    }

    /// Puts the line in `history` as it is perceived so far.
    pub fn enter(&self, history: &mut History) {
        let mut observation = self.observation.clone();
        observation.reading.clone_from(&self.reading);
        history.hear(self.identity.clone(), observation);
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

/// The listeners who have begun to perceive a turn's line while it is still being spoken.
#[derive(Component, Debug)]
pub(crate) struct Overheard(pub BTreeMap<Entity, Hearing>);

/// The agent has made no estimate from the last line that it heard.
#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub(crate) struct Unestimated;

#[derive(SystemParam)]
pub(crate) struct Ears<'w, 's> {
    models: Res<'w, Models>,
    bridge: Res<'w, Bridge>,
    listeners: Query<'w, 's, (&'static Member, &'static Perception, &'static Acquaintances)>,
    players: Query<'w, 's, &'static PlayerCues>,
    castings: Query<'w, 's, &'static Casting>,
    modelled: Query<'w, 's, (), With<Modelled>>,
    usual: Res<'w, GameLanguage>,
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
        let cues = self.players.get(utterance.speaker).ok();
        let spoken =
            cues.and_then(|cues| cues.heard.iter().find(|it| it.speech == utterance.words));
        let mut observation = (spoken.cloned()).unwrap_or_else(|| utterance.observed_directly());
        let is_reading = (self.listeners.get(listener)).is_ok_and(|it| *it.1 == Perception::Words);
        if is_reading {
            observation = Observation::of_words(observation.speech);
            observation.whispered = utterance.whispered;
        }
        let sensing =
            (spoken.is_none() && !is_reading).then(|| self.sense(listener, utterance, cues));
        let listener = self.listeners.get(listener).ok();
        Hearing {
            speaker: utterance.speaker,
            identity: utterance.identity.clone(),
            observation,
            reading: listener.and_then(|it| utterance.reading_by(&it.0.id)),
            sensing: sensing.flatten(),
        }
    }

    fn sense(
        &self,
        listener: Entity,
        utterance: &Utterance,
        cues: Option<&PlayerCues>,
    ) -> Option<Job<Observation>> {
        let (_, &perception, known) = self.listeners.get(listener).ok()?;
        let filmed = Vec::from_iter(cues.into_iter().flat_map(|cues| cues.frames.clone()));
        let is_sensed =
            !filmed.is_empty() || perception == Perception::Media && utterance.has_media();
        let senses = self.models.senses.clone().filter(|_| is_sensed)?;
        let (heard, known) = (utterance.clone(), known.clone());
        let drawn = heard.drawn(self.modelled.contains(heard.speaker));
        let language = (self.castings.get(heard.speaker)).map_or(self.usual.0, |it| it.language);
        Some(self.bridge.run(bridge::blocking(move || {
            let mut media = heard.media();
            media.frames.extend(filmed);
            media.language = language;
            // A silent character is read, as a player would read the subtitles.
            media.words = media.audio.is_none().then_some(heard.words);
            let mut observation = known.perceive(&*senses.load()?, heard.identity.id, &media)?;
            drawn.into_iter().for_each(|it| see(&mut observation, it));
            observation.speech = media.words.unwrap_or(observation.speech);
            observation.whispered = heard.whispered;
            Ok(observation)
        })))
    }
}

/// A drawn face is plain to read, so it outweighs the voice. A blank one says nothing against that.
fn see(observation: &mut Observation, drawn: EmotionWeights) {
    const SURENESS: f32 = 0.85;
    let weight = SURENESS * (1. - drawn[Emotion::Neutral]);
    observation.cues.face = Some(drawn);
    observation.expression = match drawn.leading() {
        Emotion::Neutral => "a still face".into(),
        shown => {
            observation.weights = observation.weights.mix(drawn, weight.max(0.6));
            observation.confidence = Some(observation.confidence.unwrap_or(0.).max(weight));
            format!("a look of {shown}")
        }
    };
    observation.emotion = observation.weights.describe();
}

fn overhear(mut commands: Commands, turns: Query<&mut Overheard>) {
    for mut overheard in turns {
        for (listener, hearing) in &mut overheard.0 {
            hearing.poll(*listener, &mut commands);
        }
    }
}

fn warm_up(models: Res<Models>, bridge: Res<Bridge>, agents: Query<&Perception, Changed<Member>>) {
    if let Some(senses) = &models.senses
        && agents.iter().any(|it| *it == Perception::Media)
    {
        senses.warm_up(&bridge);
    }
}

fn receive(mut commands: Commands, listeners: Query<(Entity, &mut Hearing, &mut Memory)>) {
    for (entity, mut hearing, mut memory) in listeners {
        hearing.poll(entity, &mut commands);
        if !hearing.is_done() {
            continue;
        }
        hearing.enter(&mut memory);
        commands
            .entity(entity)
            .try_remove::<Hearing>()
            .try_insert(Unestimated);
        commands.trigger(Perceived {
            entity,
            speaker: hearing.speaker,
            observation: hearing.observation.clone(),
        });
    }
}
