use bevy::prelude::*;

/// The stages of the loop, which run in this order in [`Update`].
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, SystemSet)]
#[non_exhaustive]
pub enum ResonantMindsSystems {
    /// Personas and portraits are taken up, and turns that lost their members are dropped.
    Prepare,
    /// A finished line becomes each listener's observation.
    Perceive,
    /// The next speaker is chosen, and decides what to say.
    Reason,
    /// Lines are voiced and played, and faces move.
    Express,
    /// Faces are drawn and recorded.
    Present,
}

/// Pausing virtual time pauses the scene. Models go on thinking.
pub(crate) fn is_playing(time: Res<Time<Virtual>>) -> bool {
    !time.is_paused()
}
