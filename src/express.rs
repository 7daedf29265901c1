mod animation;
#[cfg(feature = "audio")]
mod audio;
pub(crate) mod head;
mod performance;
mod playback;
mod reaction;
mod texture;

use bevy::{ecs::schedule::ScheduleConfigs, ecs::system::ScheduleSystem, prelude::*};

#[cfg(feature = "audio")]
pub use self::audio::{SpeechChannel, SpeechPlaybackPlugin};
pub(crate) use self::playback::Playback;
pub use self::{
    animation::Animation,
    head::{Face, TalkingHead},
    performance::Performance,
    reaction::Reactive,
    texture::FaceTexturePlugin,
};
use crate::turn;

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        animation::tick,
        playback::prepare,
        playback::voice,
        reaction::start,
        playback::play,
        reaction::show,
        turn::commit,
        animation::follow_turns,
    )
        .chain()
}
