//! Mara haggles in German. Her voice is English, so the log says that she has subtitles only.

use bevy::prelude::*;
use bevy_resonant_minds::{GameLanguage, prelude::*};
use resonant_dialogue_view::DialogueViewPlugin;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
        ))
        .insert_resource(GameLanguage("de".parse().unwrap_or_default()))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let inn = commands
        .spawn(Conversation::new("A wet night at the inn."))
        .id();
    commands.spawn((
        Agent::new(assets.load("personas/mara.persona.ron")),
        Wares::from([Ware::new("Zimmer", 12).with_limit(8).with_stock(1)]),
        TalkingHead::default(),
        InConversation(inn),
    ));
    commands.spawn((Player::named("Tom"), InConversation(inn)));
}
