//! One NPC with a face and a voice, and a box to type to her in.

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use resonant_dialogue_view::DialogueViewPlugin;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
        ))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let inn = commands
        .spawn(Conversation::new("A wet night at the inn."))
        .id();
    commands
        .spawn((
            Agent::new(assets.load("personas/mara.persona.ron")),
            Goals::from("Rent the room for 12 silver. [at least 8]"),
            TalkingHead::default(),
            InConversation(inn),
        ))
        .observe(|line: On<LineStarted>| info!("{}", line.text));
    commands
        .spawn((Player::named("Tom"), InConversation(inn)))
        .say("How much for a room?");
}
