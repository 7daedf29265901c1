use bevy::prelude::*;

/// The inspector's state.
#[derive(Debug, Default, Resource)]
#[non_exhaustive]
pub struct Inspector {
    /// Whether it is on show.
    pub open: bool,
    /// The agent that it shows. One that is despawned is dropped.
    pub selected: Option<Entity>,
}

pub(crate) fn is_open(inspector: Res<Inspector>) -> bool {
    inspector.open
}
