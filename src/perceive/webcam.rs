//! The player's face.

use std::time::Duration;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use resonant_senses::PictureSource;

use super::{GLANCES, PlayerCues};
use crate::failure::ReportExt;

const BETWEEN_GLANCES: Duration = Duration::from_millis(400);

/// Lets agents see a [`Player`](crate::Player)'s face over the last three seconds of each line, spoken
/// or typed. Nothing is filmed until the game adds this, and removing it closes the device and forgets
/// the pictures.
///
/// If the source fails, [`Failed`](crate::events::Failed) is raised and this is removed.
#[derive(Component, Debug, Reflect)]
#[reflect(Component, from_reflect = false)]
#[require(PlayerCues)]
#[component(on_remove = forget)]
pub struct Webcam {
    #[reflect(ignore)]
    source: Box<dyn PictureSource>,
    #[reflect(ignore)]
    last_glance: Option<Duration>,
}

impl Webcam {
    /// Looks through `source`.
    pub fn new(source: impl PictureSource + 'static) -> Self {
        Self {
            source: Box::new(source),
            last_glance: None,
        }
    }

    /// Looks through the system's first camera.
    #[cfg(feature = "camera")]
    pub fn device() -> Self {
        Self::new(resonant_senses::CameraDevice::default())
    }
}

fn forget(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut cues) = world.get_mut::<PlayerCues>(context.entity) {
        cues.frames.clear();
    }
}

pub(super) fn glance(
    mut commands: Commands,
    time: Res<Time<Real>>,
    players: Query<(Entity, &mut Webcam, &mut PlayerCues)>,
) {
    for (entity, mut webcam, mut cues) in players {
        let elapsed = (webcam.last_glance).map(|then| time.elapsed().saturating_sub(then));
        if elapsed.is_some_and(|it| it < BETWEEN_GLANCES) {
            continue;
        }
        webcam.last_glance = Some(time.elapsed());
        match webcam.source.read(elapsed.unwrap_or_default()) {
            Ok(picture) => cues.frames.extend(picture),
            Err(error) => {
                commands.entity(entity).try_remove::<Webcam>();
                commands.report(entity, error);
            }
        }
        if cues.frames.len() > GLANCES {
            cues.frames.pop_front();
        }
    }
}
