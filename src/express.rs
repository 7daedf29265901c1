mod animation;
#[cfg(feature = "audio")]
mod audio;
mod face_pose;
pub(crate) mod head;
#[cfg(feature = "morph")]
mod morph;
mod performance;
mod playback;
mod reaction;
mod texture;
mod visibility;

use bevy::{ecs::schedule::ScheduleConfigs, ecs::system::ScheduleSystem, prelude::*};

#[cfg(feature = "audio")]
pub use self::audio::{SpeechChannel, SpeechPlaybackPlugin};
#[cfg(feature = "morph")]
pub use self::morph::{MorphHead, MorphHeadPlugin};
pub use self::{
    animation::Animation,
    face_pose::FacePose,
    head::{Face, FaceSettings, TalkingHead},
    performance::Performance,
    reaction::Reactive,
    texture::FaceTexturePlugin,
    visibility::ShowsFace,
};
pub(crate) use self::{playback::Playback, reaction::Reacting};
use crate::{is_playing, turn};

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        animation::tick,
        playback::prepare,
        playback::voice,
        reaction::start,
        playback::play.run_if(is_playing),
        reaction::show,
        turn::commit,
        animation::follow_turns,
        face_pose::sample,
    )
        .chain()
}
