//! The small sounds that a listener makes in a speaker's pauses.

use bevy::prelude::*;
use resonant_face::Gesture;
use resonant_mind::{Audio, BigFive, Emotion, Speech, SpeechRequest, derive_seed};

use super::{Animation, Playback};
use crate::{
    Conversation, Member, Models,
    bridge::{self, Bridge, Job},
    casting::Casting,
    conversation::Floor,
    events::{Backchanneled, Reacted},
    turn::{CurrentTurn, Turn},
};

/// 8 dB under speech.
const GAIN: f32 = 0.4;
/// No dictionary has a hum.
const HUM: [&str; 2] = ["mhm", "/mhˈʌm/"];

/// How readily an agent answers a speaker's pauses with an "mm-hm", a gasp or a scoff. Every
/// [`Reactive`](super::Reactive) agent has it.
///
/// They are English interjections in the listener's own voice, 8 dB under the speech. The chance grows with
/// extraversion and the strength of the reaction. "Mm-hm" and "Oh dear" come more from the agreeable, "Hah!"
/// and "Ugh" from the disagreeable, and "Oh!" from the neurotic. They have been tested only with a stand-in
/// voice.
#[derive(Clone, Component, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Backchannels {
    /// Multiplies the chance that its personality and its reaction give. The default is 1.
    pub rate: f32,
}

impl Backchannels {
    /// Listens in silence.
    pub const NEVER: Self = Self::at_rate(0.);

    /// Sets [`Self::rate`].
    pub const fn at_rate(rate: f32) -> Self {
        Self { rate }
    }
}

impl Default for Backchannels {
    fn default() -> Self {
        Self::at_rate(1.)
    }
}

/// A listener's sound, from when it is voiced until it has been made.
#[derive(Component, Debug)]
pub(crate) struct Murmur {
    turn: Entity,
    conversation: Entity,
    state: State,
}

#[derive(Debug)]
enum State {
    Voicing(Job<Speech>),
    AwaitingPause(Speech),
    /// With its start on the listener's clock.
    Made(Audio, f64),
}

impl Murmur {
    /// Its sound, and how far into it `clock` is.
    #[cfg(feature = "senses")]
    pub fn sounding_at(&self, clock: f64) -> Option<(&Audio, f32)> {
        match &self.state {
            State::Made(audio, start) => Some((audio, (clock - start) as f32)),
            _ => None,
        }
    }
}

/// What a reaction sounds like, and the chance that someone with these traits lets it out.
fn urge(reaction: &Reacted, traits: BigFive) -> Option<(&'static str, f32)> {
    let emotion = reaction.weights.strongest();
    let (sound, leaning) = match emotion {
        Emotion::Surprise | Emotion::Fear => ("Oh!", traits.neuroticism),
        Emotion::Contempt | Emotion::Anger => ("Hah!", 1. - traits.agreeableness),
        Emotion::Disgust => ("Ugh.", 1. - traits.agreeableness),
        Emotion::Sadness => ("Oh dear.", traits.agreeableness),
        // Like a nod, it would be taken for an answer to a question.
        _ if reaction.gesture != Some(Gesture::Nod) => return None,
        Emotion::Happiness | Emotion::Neutral => ("Mhm.", traits.agreeableness),
    };
    let chance = 0.5 * (leaning + traits.extraversion) * reaction.weights[emotion];
    Some((sound, chance))
}

pub(super) fn consider(
    reaction: On<Reacted>,
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    listeners: Query<(&Backchannels, &Member, &Casting, &Animation), Without<Murmur>>,
    conversations: Query<(&Conversation, &Floor, &CurrentTurn)>,
    turns: Query<&Playback>,
) {
    if let Some(voice) = (models.backchannel_voice.clone()).or_else(|| models.voice.clone())
        && let Ok((habit, member, casting, face)) = listeners.get(reaction.entity)
        && let Ok((conversation, floor, turn)) = conversations.get(reaction.conversation)
        && let Ok(Playback { performed, .. }) = turns.get(**turn)
        && !performed.is_empty()
        // The sounds are English ones.
        && casting.language == default()
        && let Some((sound, chance)) = urge(&reaction, face.traits())
        && let moment = format!("{} {} {}", member.id, floor.turns, performed.len())
        && (derive_seed(conversation.seed, moment) % 1000) as f32 / 1000. < chance * habit.rate
    {
        let mut request = SpeechRequest::new(sound, &casting.voice, reaction.weights);
        request.pronunciations.insert(HUM[0].into(), HUM[1].into());
        let job = bridge.run(bridge::blocking(move || {
            let mut speech = voice.speak(&request)?;
            let quiet = speech.audio.samples().iter().map(|sample| sample * GAIN);
            speech.audio = Audio::new(Vec::from_iter(quiet), speech.audio.sample_rate());
            Ok(speech)
        }));
        commands.entity(reaction.entity).try_insert(Murmur {
            turn: **turn,
            conversation: reaction.conversation,
            state: State::Voicing(job),
        });
    }
}

pub(super) fn utter(
    mut commands: Commands,
    listeners: Query<(Entity, &mut Murmur)>,
    turns: Query<(&Turn, &Playback)>,
    mut faces: Query<&mut Animation>,
) {
    for (entity, mut murmur) in listeners {
        let turn = turns.get(murmur.turn).ok();
        let is_pause = turn.is_some_and(|(turn, playback)| {
            let sentence = playback.performed.last().zip(faces.get(turn.speaker).ok());
            sentence.is_some_and(|(sentence, speaker)| sentence.is_pausing_at(speaker.clock))
        });
        let Ok(mut face) = faces.get_mut(entity) else {
            continue;
        };
        let is_over = match &murmur.state {
            State::Made(audio, start) => face.clock > start + f64::from(audio.seconds()),
            _ if turn.is_none() => true,
            // A voice that fails is reported when its owner next speaks.
            State::Voicing(job) => match job.poll() {
                Some(Ok(speech)) => {
                    murmur.state = State::AwaitingPause(speech);
                    false
                }
                outcome => outcome.is_some(),
            },
            State::AwaitingPause(speech) if is_pause => {
                let (speech, start) = (speech.clone(), face.clock);
                face.track.speak(start, &speech);
                murmur.state = State::Made(speech.audio.clone(), start);
                commands.trigger(Backchanneled {
                    entity,
                    conversation: murmur.conversation,
                    speech,
                });
                false
            }
            State::AwaitingPause(_) => false,
        };
        if is_over {
            commands.entity(entity).try_remove::<Murmur>();
        }
    }
}
