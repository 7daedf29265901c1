//! Whether anybody can see a face.

use std::sync::{Arc, atomic::Ordering};

use bevy::{camera::visibility::VisibilityClass, ecs::system::SystemParam, prelude::*};

use super::TalkingHead;

/// Says that this node, sprite or mesh shows an agent's [`TalkingHead`], so that the face is not
/// drawn while it is hidden or off camera. It may be on the agent itself.
///
/// It is optional. A face is drawn unless it is known to be unseen:
///
/// | The texture | Frames are drawn |
/// | --- | --- |
/// | Was never asked for | Never |
/// | Is held, by a node, a sprite or a material | Until the last holder is dropped |
/// | Is held only by entities with `ShowsFace` | While one of them is visible |
/// | Was asked for and not held, as by egui | Always |
///
/// If egui shows a face that something else also holds, give egui a strong handle. Perception and recordings
/// draw their own frames, seen or not.
#[derive(Clone, Component, Copy, Debug, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = FaceShownBy, allow_self_referential)]
pub struct ShowsFace(pub Entity);

/// The entities that have [`ShowsFace`] for this agent.
#[derive(Component, Debug, Reflect)]
#[reflect(Component)]
#[relationship_target(relationship = ShowsFace)]
pub struct FaceShownBy(Vec<Entity>);

#[derive(SystemParam)]
pub(super) struct Sight<'w, 's> {
    entities: Query<
        'w,
        's,
        (
            &'static InheritedVisibility,
            &'static ViewVisibility,
            Has<VisibilityClass>,
        ),
    >,
}

impl Sight<'_, '_> {
    /// Cameras cull only what has a class, which UI nodes do not. What has no visibility at all is
    /// taken to be seen.
    pub fn sees(&self, entity: Entity) -> bool {
        match self.entities.get(entity) {
            Ok((_, in_view, true)) => in_view.get(),
            Ok((inherited, _, false)) => inherited.get(),
            Err(_) => true,
        }
    }
}

/// Follows who has a face's texture.
#[derive(Debug, Default)]
pub(super) struct Audience {
    /// Something took the texture's id, and cannot be followed.
    unseen_user: bool,
}

impl Audience {
    pub fn is_watching(
        &mut self,
        head: &TalkingHead,
        displays: Option<&FaceShownBy>,
        sight: &Sight,
    ) -> bool {
        let asked = head.asked.swap(false, Ordering::Relaxed);
        let holders = match &head.image {
            Handle::Strong(handle) => Arc::strong_count(handle) - 1,
            Handle::Uuid(..) => 0,
        };
        self.unseen_user = holders == 0 && (asked || self.unseen_user);
        let displays = displays.map_or(&[][..], |displays| &displays.0);
        asked
            || self.unseen_user
            || holders > displays.len()
            || displays.iter().any(|&display| sight.sees(display))
    }
}
