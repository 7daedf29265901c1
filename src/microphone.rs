//! The player's voice: it stops an agent who is speaking, and becomes the player's line.

use std::collections::VecDeque;

use bevy::prelude::*;
use resonant_mind::{Audio, Error, ErrorKind, Line, Media, Observation};
use resonant_senses::{Gate, Heard, Listener, SoundSource};

use crate::{
    Animation, DialogueCommandsExt, Ended, InConversation, Member, Models, ResonantMindsSystems,
    bridge::{self, Bridge, Job},
    conversation::Floor,
    events::{SpeechBegan, SpeechHeard},
    express::{Murmur, Playback},
    failure::ReportExt,
    perceive::{Acquaintances, PlayerCues},
    turn::Turn,
};

/// An utterance is dropped while this many wait to be transcribed.
const MOST_WAITING: usize = 4;

pub(crate) fn plugin(app: &mut App) {
    let systems = (listen, speak_up).chain();
    app.add_systems(Update, systems.in_set(ResonantMindsSystems::Perceive));
}

/// Lets a [`Player`](crate::Player) speak their lines. Nothing is recorded until the game adds this,
/// and removing it closes the device.
///
/// If the source fails, [`Failed`](crate::events::Failed) is raised and this is removed.
///
/// A line ends after 0.8 s of silence, or at 30 s. The agents' own voices are told from the player's by
/// comparing spectra with what is being played, at a delay of up to half a second. With `barges_in` off, an
/// agent who talks on through a loudspeaker is transcribed too.
#[derive(Component, Debug, Reflect)]
#[reflect(Component, from_reflect = false)]
#[require(PlayerCues, Acquaintances)]
pub struct Microphone {
    /// When sound is taken for speech. For push-to-talk, open and shut it as the button moves.
    #[reflect(ignore)]
    pub gate: Gate,
    /// Whether speaking interrupts an agent. It does by default.
    pub barges_in: bool,
    #[reflect(ignore)]
    source: Box<dyn SoundSource>,
    #[reflect(ignore)]
    listener: Listener,
    #[reflect(ignore)]
    transcribing: VecDeque<Job<Observation>>,
}

impl Microphone {
    /// Listens to `source` for a voice.
    pub fn new(source: impl SoundSource + 'static) -> Self {
        Self {
            gate: Gate::Voice,
            barges_in: true,
            source: Box::new(source),
            listener: Listener::default(),
            transcribing: VecDeque::new(),
        }
    }

    /// Listens to the system's default input for a voice.
    #[cfg(feature = "microphone")]
    pub fn device() -> Self {
        Self::new(resonant_senses::MicrophoneDevice::default())
    }

    /// Sets [`Self::gate`].
    #[must_use]
    pub fn with_gate(self, gate: Gate) -> Self {
        Self { gate, ..self }
    }

    /// Sets the silence that ends an utterance. The default is 0.8 s.
    #[must_use]
    pub fn with_pause(mut self, seconds: f32) -> Self {
        self.listener.pause = seconds;
        self
    }

    /// Whether the player is in the middle of an utterance.
    pub fn is_speaking(&self) -> bool {
        self.listener.is_speaking()
    }

    /// How loud it is now, from 0 to 1, for a meter.
    pub fn level(&self) -> f32 {
        self.listener.level()
    }
}

fn listen(
    mut commands: Commands,
    time: Res<Time<Real>>,
    models: Res<Models>,
    bridge: Res<Bridge>,
    language: Res<crate::GameLanguage>,
    players: Query<(
        Entity,
        &Member,
        &mut Microphone,
        &PlayerCues,
        &Acquaintances,
    )>,
    turns: Query<(&Turn, &Playback)>,
    murmurs: Query<(&Murmur, &Animation)>,
    faces: Query<&Animation>,
) {
    for (entity, member, mut microphone, cues, known) in players {
        let Some(senses) = &models.senses else {
            let error = Error::new(ErrorKind::ModelMissing, "a microphone needs senses");
            commands.report_once(entity, error);
            continue;
        };
        if microphone.is_added() {
            senses.warm_up(&bridge);
        }
        let lines = turns.iter().filter_map(|(turn, playback)| {
            (playback.performed.last()?).sounding_at(faces.get(turn.speaker).ok()?.clock())
        });
        let murmurs = murmurs
            .iter()
            .filter_map(|(it, face)| it.sounding_at(face.clock()));
        let playing: Vec<(&Audio, f32)> = lines.chain(murmurs).collect();

        let microphone = &mut *microphone;
        let heard = (microphone.source.read(time.delta()))
            .and_then(|sound| microphone.listener.hear(&sound, microphone.gate, &playing));
        let heard = heard.unwrap_or_else(|error| {
            commands.entity(entity).try_remove::<Microphone>();
            commands.report(entity, error);
            Vec::new()
        });
        for heard in heard {
            match heard {
                Heard::Onset => {
                    if microphone.barges_in {
                        commands.entity(entity).interrupt();
                    }
                    commands.trigger(SpeechBegan { entity });
                }
                Heard::Utterance(_) if microphone.transcribing.len() >= MOST_WAITING => {
                    let cause = "the player speaks faster than it can be transcribed";
                    commands.report_once(entity, Error::new(ErrorKind::Busy, cause));
                }
                Heard::Utterance(sound) => {
                    let mut media = Media::default();
                    media.language = language.0;
                    (media.audio, media.frames) = (Some(sound), cues.frames.clone().into());
                    let (senses, known, id) = (senses.clone(), known.clone(), member.id.clone());
                    let job =
                        bridge::blocking(move || known.perceive(&*senses.load()?, id, &media));
                    microphone.transcribing.push_back(bridge.run(job));
                }
            }
        }
    }
}

fn speak_up(mut commands: Commands, players: Query<(Entity, &mut Microphone)>) {
    for (entity, mut microphone) in players {
        let Some(outcome) = microphone.transcribing.front().and_then(Job::poll) else {
            continue;
        };
        microphone.transcribing.pop_front();
        let observation = outcome.map_err(|error| commands.report_once(entity, error));
        let observation = observation.unwrap_or_default();
        // An observer may start a conversation for the line to go into.
        commands.trigger(SpeechHeard {
            entity,
            observation: observation.clone(),
        });
        (commands.entity(entity)).queue_silenced(|player: EntityWorldMut| say(player, observation));
    }
}

fn say(mut player: EntityWorldMut, observation: Observation) {
    let joined = player.get::<InConversation>().map(|it| it.0);
    let Some(conversation) = joined.filter(|&it| player.world().get::<Ended>(it).is_none()) else {
        return;
    };
    if !observation.was_heard() {
        // A cough must not leave the agents waiting for a line.
        if let Some(mut floor) = player.into_world_mut().get_mut::<Floor>(conversation) {
            floor.is_held = false;
        }
        return;
    }
    let line = Line::new(&observation.speech).with_emotion(&observation.emotion);
    player.say(line.with_weights(observation.weights));
    if let Some(mut cues) = player.get_mut::<PlayerCues>() {
        cues.heard.truncate(MOST_WAITING);
        cues.heard.push_front(observation);
    }
}
