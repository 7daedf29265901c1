//! A small mystery: somebody in this tavern stole the chapel bell.
//!
//! It has a dozen NPCs, two to overhear, a room to haggle for, a secret that evidence releases, and
//! quicksaves.

#[path = "../showcase/pacing.rs"]
mod pacing;
mod quest;
mod room;
mod talking;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use resonant_dialogue_view::{DialogueStyle, DialogueViewPlugin};

fn main() -> AppExit {
    let window = Window {
        title: "The Heron Inn".into(),
        ..default()
    };
    App::new()
        .insert_resource(ClearColor(Color::srgb_u8(14, 16, 23)))
        .add_plugins((
            DefaultPlugins.set(WindowPlugin {
                primary_window: Some(window),
                ..default()
            }),
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
            pacing::plugin,
            quest::plugin,
            room::plugin,
            talking::plugin,
        ))
        .add_systems(PreStartup, choose_font)
        .run()
}

/// Bevy's own font has only ASCII.
fn choose_font(mut style: ResMut<DialogueStyle>, mut fonts: ResMut<Assets<Font>>) {
    style.font = fonts.add(Font::from_bytes(
        epaint_default_fonts::UBUNTU_LIGHT.to_vec(),
    ));
}
