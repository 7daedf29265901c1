mod cache;
mod portrait;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bevy::prelude::*;
use resonant_face::{DEFAULT_RESOLUTION, FrameSource};

use self::cache::{RigCache, Sitting};
use super::Reactive;
use crate::{Models, bridge::Bridge, casting::Casting, failure::ReportExt};

/// Gives an agent a face: its persona's portrait, animated and streamed into a texture.
///
/// Frames are drawn only while something may be showing them; see [`ShowsFace`](crate::ShowsFace).
///
/// The handle is there at once and never changes, and the image arrives with the first frame. After a change
/// of resolution, Bevy rebinds a material only when the material itself is changed. A quarter of the cores,
/// up to four, draw the frames, and a late frame is dropped. Agents with the same picture share one rig, and
/// 64 MiB of rigs that nobody uses are kept.
#[derive(Clone, Component, Debug, Default, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
#[require(Reactive)]
pub struct TalkingHead {
    pub(super) image: Handle<Image>,
    /// Whether the game has asked for the texture since the last frame was due.
    pub(super) asked: Arc<AtomicBool>,
}

impl TalkingHead {
    /// The texture, for a UI node, a sprite, a material or egui.
    ///
    /// The handle is there as soon as the component is on an entity, and stays the same. Like an
    /// asset that is loading, the image arrives later, with the first frame.
    pub fn image(&self) -> &Handle<Image> {
        self.asked.store(true, Ordering::Relaxed);
        &self.image
    }
}

/// How every [`TalkingHead`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Resource)]
#[non_exhaustive]
pub struct FaceSettings {
    /// The most frames that a face gets in a second. The default is 25.
    pub frame_rate: u32,
    /// The side of a portrait's texture, from 64 to 2,048 pixels. The default is 512. Sprites keep
    /// their own size.
    ///
    /// Changing it rigs the portraits again and resizes their textures. UI nodes and sprites follow;
    /// Bevy rebinds a material only when the material itself is changed.
    pub resolution: u32,
}

impl FaceSettings {
    /// Sets [`Self::frame_rate`].
    #[must_use]
    pub fn with_frame_rate(self, frame_rate: u32) -> Self {
        Self { frame_rate, ..self }
    }

    /// Sets [`Self::resolution`].
    #[must_use]
    pub fn with_resolution(self, resolution: u32) -> Self {
        Self { resolution, ..self }
    }
}

impl Default for FaceSettings {
    fn default() -> Self {
        Self {
            frame_rate: 25,
            resolution: DEFAULT_RESOLUTION,
        }
    }
}

/// What draws an agent's frames. A [`TalkingHead`] gets one from the portrait, unless the game has
/// put its own here. Agents with the same portrait share one.
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct Face(pub Arc<dyn FrameSource>);

/// What the [`Face`] is made from.
#[derive(Component, Debug)]
pub(crate) struct Portrayed(Sitting);

/// The agent is waiting for the face that [`Portrayed`] names.
#[derive(Component, Debug)]
pub(crate) struct Rigging;

pub(crate) fn rig(
    mut commands: Commands,
    mut cache: Local<RigCache>,
    models: Res<Models>,
    bridge: Res<Bridge>,
    settings: Res<FaceSettings>,
    heads: Query<(Entity, &Casting, Option<&Portrayed>, Has<Face>), With<TalkingHead>>,
    recast: Query<
        Entity,
        (
            With<TalkingHead>,
            Or<(Changed<Casting>, Added<TalkingHead>)>,
        ),
    >,
    waiting: Query<(Entity, &Portrayed), With<Rigging>>,
) {
    cache.receive();
    let mut serve = |commands: &mut Commands, entity, sitting: &Sitting| {
        let mut agent = commands.entity(entity);
        let Some(portrait) = cache.get_or_start(sitting, &models, &bridge) else {
            agent.try_insert(Rigging);
            return;
        };
        agent.try_remove::<Rigging>();
        if let Some(face) = &portrait.face {
            agent.try_insert(face.clone());
        }
        if let Some(fault) = &portrait.fault {
            commands.report_once(entity, fault.clone());
        }
    };
    for (entity, Portrayed(sitting)) in waiting {
        serve(&mut commands, entity, sitting);
    }

    let due = if settings.is_changed() || models.is_changed() {
        Vec::from_iter(&heads)
    } else {
        Vec::from_iter(heads.iter_many(recast))
    };
    for (entity, casting, portrayed, has_face) in due {
        let sitting = Sitting::new(&casting.picture, settings.resolution);
        if portrayed.map_or(!has_face, |old| old.0 != sitting || models.is_changed()) {
            serve(&mut commands, entity, &sitting);
            commands.entity(entity).try_insert(Portrayed(sitting));
        }
    }
    cache.trim();
}
