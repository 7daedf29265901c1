//! Agents' face textures, lent to egui while they are on show.

use std::collections::{HashMap, hash_map::Entry};

use bevy::prelude::*;
use bevy_egui::{
    EguiTextureHandle, EguiUserTextures,
    egui::{self, Align2, Sense, Spinner, TextureId, Ui, Vec2},
};
use bevy_resonant_minds::prelude::*;

const MOST_FACES: usize = 4;

#[derive(Default)]
pub(super) struct Faces(HashMap<Entity, (AssetId<Image>, TextureId)>);

impl Faces {
    pub fn show(&mut self, ui: &mut Ui, agents: &[Entity], world: &mut World) {
        let has_head = |agent: &Entity| world.get::<TalkingHead>(*agent).is_some();
        let heads = Vec::from_iter(agents.iter().copied().filter(has_head).take(MOST_FACES));
        self.keep_only(&heads, world);
        if heads.is_empty() {
            return;
        }
        let gaps = ui.spacing().item_spacing.x * (heads.len() - 1) as f32;
        let side = (ui.available_width() - gaps) / heads.len() as f32;
        let side = side.min(ui.available_height() * 0.45).floor();
        ui.horizontal(|ui| {
            ui.add_space((ui.available_width() - gaps - side * heads.len() as f32) / 2.);
            for agent in heads {
                let (place, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
                match self.texture(agent, world) {
                    Some((texture, size)) => {
                        let size = size * side / size.max_elem();
                        (egui::Image::new((texture, size)).corner_radius(6)).paint_at(
                            ui,
                            Align2::CENTER_BOTTOM.align_size_within_rect(size, place),
                        );
                    }
                    None => Spinner::new().paint_at(ui, place.shrink(side * 0.42)),
                }
            }
        });
    }

    /// A face is drawn for as long as egui holds its handle.
    pub fn keep_only(&mut self, agents: &[Entity], world: &mut World) {
        for (_, (image, _)) in self.0.extract_if(|agent, _| !agents.contains(agent)) {
            world.resource_mut::<EguiUserTextures>().remove_image(image);
        }
    }

    fn texture(&mut self, agent: Entity, world: &mut World) -> Option<(TextureId, Vec2)> {
        let (image, texture) = match self.0.entry(agent) {
            Entry::Occupied(lent) => *lent.get(),
            Entry::Vacant(place) => {
                let handle = world.get::<TalkingHead>(agent)?.image().clone();
                let mut textures = world.get_resource_mut::<EguiUserTextures>()?;
                *place.insert((
                    handle.id(),
                    textures.add_image(EguiTextureHandle::Strong(handle)),
                ))
            }
        };
        let size = world
            .get_resource::<Assets<Image>>()?
            .get(image)?
            .size_f32();
        Some((texture, size.to_array().into()))
    }
}
