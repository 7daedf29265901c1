use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_kira_audio::prelude::{
    AudioApp, AudioChannel, AudioControl, AudioInstance, AudioPlugin, AudioSource, AudioTween,
    Decibels, Frame, PlaybackState, SpatialAudioEmitter, StaticSoundData,
};
use resonant_mind::Audio;

use super::Animation;
use crate::{
    ResonantMindsSystems,
    events::{Backchanneled, SentenceStarted},
    turn::{CurrentTurn, Turn},
};

/// A sound starts within this many frames, unless there is no device to play it on.
const FRAMES_TO_START: u32 = 3;
/// A sound that has not moved for this many seconds is on a device that has stopped.
const PATIENCE: f32 = 0.5;

/// Plays speech through `bevy_kira_audio`, and keeps lips in step with it. With no sound device,
/// the game's own clock moves them. A speaker that has a `SpatialAudioEmitter` is heard from where it
/// stands, once the game has added `SpatialAudioPlugin` and a `SpatialAudioReceiver`.
///
/// It adds `bevy_kira_audio`'s plugin, unless the game has added that before it.
#[derive(Debug, Default)]
pub struct SpeechPlaybackPlugin;

impl Plugin for SpeechPlaybackPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<AudioPlugin>() {
            app.add_plugins(AudioPlugin);
        }
        app.add_audio_channel::<SpeechChannel>()
            .init_resource::<Unstarted>()
            .add_observer(play)
            .add_observer(murmur)
            .add_observer(stop)
            .add_systems(
                Update,
                follow
                    .after(ResonantMindsSystems::Reason)
                    .before(ResonantMindsSystems::Express),
            );
    }
}

/// The `AudioChannel` that speech plays on, for setting its volume.
#[derive(Debug, Resource)]
pub struct SpeechChannel;

/// The last sound that did not start. With no device the channel keeps every sound for ever, so it is
/// given no more while it holds this one.
#[derive(Default, Resource)]
struct Unstarted(Option<Handle<AudioInstance>>);

/// The sentence that a turn is playing.
#[derive(Component)]
struct Sounding {
    instance: Handle<AudioInstance>,
    /// When it starts on the speaker's track.
    start: f64,
    position: Option<f64>,
    is_paused: bool,
    frames: u32,
    stuck_for: f32,
}

#[derive(SystemParam)]
struct Speakers<'w, 's> {
    unstarted: Res<'w, Unstarted>,
    channel: Res<'w, AudioChannel<SpeechChannel>>,
    sources: ResMut<'w, Assets<AudioSource>>,
    emitters: Query<'w, 's, &'static mut SpatialAudioEmitter>,
}

impl Speakers<'_, '_> {
    fn can_play(&self, audio: &Audio) -> bool {
        let is_held = |sound| self.channel.state(sound) == PlaybackState::Queued;
        !self.unstarted.0.as_ref().is_some_and(is_held) && !audio.samples().is_empty()
    }

    fn play(&mut self, speaker: Entity, audio: &Audio) -> Handle<AudioInstance> {
        let frames = audio.samples().iter().copied().map(Frame::from_mono);
        let sound = StaticSoundData {
            sample_rate: audio.sample_rate(),
            frames: frames.collect(),
            settings: default(),
            slice: None,
        };
        let mut command = self.channel.play(self.sources.add(AudioSource { sound }));
        let instance = command.handle();
        if let Ok(mut emitter) = self.emitters.get_mut(speaker) {
            // It must not be heard at full volume for the frame before it is placed.
            command.with_volume(Decibels::SILENCE);
            emitter.instances = vec![instance.clone()];
        }
        instance
    }
}

fn murmur(sound: On<Backchanneled>, mut speakers: Speakers) {
    if speakers.can_play(&sound.speech.audio) {
        speakers.play(sound.entity, &sound.speech.audio);
    }
}

fn play(
    sentence: On<SentenceStarted>,
    mut commands: Commands,
    mut speakers: Speakers,
    turns: Query<&CurrentTurn>,
) {
    let audio = sentence.performance.speech().map(|speech| &speech.audio);
    let audio = audio.filter(|audio| speakers.can_play(audio));
    let (Some(audio), Ok(turn)) = (audio, turns.get(sentence.conversation)) else {
        return;
    };
    let instance = speakers.play(sentence.entity, audio);
    commands.entity(**turn).try_insert(Sounding {
        instance,
        is_paused: false,
        start: sentence.performance.start,
        position: None,
        frames: 0,
        stuck_for: 0.,
    });
}

fn stop(
    discard: On<Discard, Sounding>,
    sounds: Query<&Sounding>,
    mut instances: ResMut<Assets<AudioInstance>>,
) {
    if let Some(mut instance) = sounds
        .get(discard.entity)
        .ok()
        .and_then(|sound| instances.get_mut(&sound.instance))
    {
        instance.stop(AudioTween::default());
    }
}

fn follow(
    time: Res<Time<Real>>,
    game_time: Res<Time<Virtual>>,
    mut instances: ResMut<Assets<AudioInstance>>,
    mut unstarted: ResMut<Unstarted>,
    turns: Query<(&Turn, &mut Sounding)>,
    mut faces: Query<&mut Animation>,
) {
    for (turn, mut sound) in turns {
        if sound.is_paused != game_time.is_paused()
            && let Some(mut instance) = instances.get_mut(&sound.instance)
        {
            sound.is_paused = game_time.is_paused();
            match sound.is_paused {
                true => instance.pause(AudioTween::default()),
                false => instance.resume(AudioTween::default()),
            };
        }
        if game_time.is_paused() {
            continue;
        }
        sound.frames += 1;
        let position = match instances.get(&sound.instance) {
            Some(instance) => instance.state().position(),
            None if sound.position.is_some() => None,
            None if sound.frames <= FRAMES_TO_START => {
                faces
                    .get_mut(turn.speaker)
                    .iter_mut()
                    .for_each(|face| face.audio_clock = Some(sound.start));
                None
            }
            None => {
                unstarted.0 = Some(sound.instance.clone());
                None
            }
        };
        let Some(position) = position else { continue };
        let moved = sound.position.replace(position) != Some(position);
        sound.stuck_for = if moved {
            0.
        } else {
            sound.stuck_for + time.delta_secs()
        };
        if let Some(mut face) = faces
            .get_mut(turn.speaker)
            .ok()
            .filter(|_| sound.stuck_for < PATIENCE)
        {
            face.audio_clock = Some(sound.start + position);
        }
    }
}
