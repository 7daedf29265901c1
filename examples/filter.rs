//! A game for children, with a word of its own that nobody may say. Ask Mara about dragons.

use bevy::prelude::*;
use bevy_resonant_minds::{ContentFilter, mind::ContentLevel, prelude::*};
use resonant_dialogue_view::DialogueViewPlugin;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
        ))
        .insert_resource(ContentFilter::at(ContentLevel::Family).banning(["dragon", "dragons"]))
        .add_observer(|it: On<LineBlocked>| warn!("{:?}: {}", it.offence, it.text))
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
        TalkingHead::default(),
        InConversation(inn),
    ));
    commands.spawn((Player::named("Tom"), InConversation(inn)));
}
