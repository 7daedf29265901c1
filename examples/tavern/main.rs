//! A small mystery: somebody in this tavern stole the chapel bell.
//!
//! It has a dozen NPCs, a Yarn quest, a shop, barks, a secret that evidence releases, and quicksaves. A
//! gamepad can play all of it.

mod controls;
mod quest;
mod room;
mod saving;
mod talking;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use bevy_yarnspinner::prelude::*;
use resonant_dialogue_view::{DialogueViewPlugin, Dock};
use resonant_yarn::ScriptPlugin;

fn main() -> AppExit {
    let window = Window {
        title: "The Heron Inn".into(),
        ..default()
    };
    App::new()
        .insert_resource(ClearColor(Color::srgb_u8(14, 16, 23)))
        .add_plugins((
            DefaultPlugins
                .set(WindowPlugin {
                    primary_window: Some(window),
                    ..default()
                })
                .set(ImagePlugin::default_nearest()),
            ResonantMindsPlugins,
            DialogueViewPlugin::default().docked(Dock::Right),
            YarnSpinnerPlugin::with_yarn_source(YarnFileSource::file("tavern/bell.yarn"))
                .with_development_file_generation(DevelopmentFileGeneration::None),
            ScriptPlugin::default(),
            quest::plugin,
            room::plugin,
            saving::plugin,
            talking::plugin,
        ))
        .run()
}
