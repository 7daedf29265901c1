//! A Yarn script that hands the talk to the mind, and takes it back.

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use bevy_yarnspinner::prelude::*;
use resonant_dialogue_view::DialogueViewPlugin;
use resonant_yarn::{Script, ScriptPlugin};

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
        ))
        .add_plugins(YarnSpinnerPlugin::with_yarn_source(YarnFileSource::file(
            "tavern/bell.yarn",
        )))
        .add_plugins(ScriptPlugin::default())
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let scene = (
        Conversation::new("A wet night at the inn."),
        Script::new("Mara"),
    );
    let inn = commands.spawn(scene).id();
    commands.spawn((
        Agent::new(assets.load("personas/mara.persona.ron")),
        TalkingHead::default(),
        InConversation(inn),
    ));
    commands.spawn((Player::named("Tom"), InConversation(inn)));
}
