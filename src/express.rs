mod animation;
#[cfg(feature = "audio")]
mod audio;
mod backchannel;
mod face_pose;
mod filming;
mod head;
#[cfg(feature = "morph")]
mod morph;
mod playback;
mod reaction;
mod texture;
mod visibility;
#[cfg(feature = "vrm")]
mod vrm;

use bevy::{ecs::schedule::ScheduleConfigs, ecs::system::ScheduleSystem, prelude::*};

#[cfg(feature = "audio")]
pub use self::audio::{SpeechChannel, SpeechPlaybackPlugin};
#[cfg(feature = "senses")]
pub(crate) use self::backchannel::Murmur;
#[cfg(feature = "morph")]
pub use self::morph::{MorphHead, MorphHeadPlugin};
#[cfg(feature = "vrm")]
pub use self::vrm::{VrmHead, VrmHeadPlugin};
pub use self::{
    animation::Animation,
    backchannel::Backchannels,
    face_pose::FacePose,
    head::{Face, FaceSettings, TalkingHead},
    reaction::Reactive,
    texture::FaceTexturePlugin,
    visibility::ShowsFace,
};
pub(crate) use self::{playback::Playback, reaction::Reacting};
use crate::{
    Agent,
    schedule::is_playing,
    turn::{Approved, Settled},
};

/// The agent's face is a 3D model, of which there are no frames to perceive.
#[derive(Component, Debug, Default)]
pub(crate) struct Modelled;

pub(crate) fn plugin(app: &mut App) {
    app.register_required_components::<Agent, Animation>()
        .register_required_components::<Approved, Playback>()
        .register_required_components::<Settled, Playback>()
        .init_resource::<FaceSettings>()
        .add_observer(backchannel::consider);
}

/// Readies the faces of those who have just been cast.
pub(crate) fn dress() -> ScheduleConfigs<ScheduleSystem> {
    (animation::take_character, head::rig).chain()
}

/// Moves each line on.
pub(crate) fn perform() -> ScheduleConfigs<ScheduleSystem> {
    (
        animation::tick,
        playback::voice,
        reaction::start,
        playback::play.run_if(is_playing),
        playback::rehearse,
        reaction::show,
        backchannel::utter.run_if(is_playing),
    )
        .chain()
}

/// Has each face follow the turns as they now stand.
pub(crate) fn pose() -> ScheduleConfigs<ScheduleSystem> {
    (animation::follow_turns, face_pose::sample).chain()
}
