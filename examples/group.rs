//! Three at a table. Name someone to ask them, or press F2 to whisper to Mara.

use bevy::prelude::*;
use bevy_resonant_minds::{mind::MemberId, prelude::*};
use resonant_dialogue_view::DialogueViewPlugin;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
        ))
        .add_systems(Startup, setup)
        .add_systems(Update, whisper)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let table = commands.spawn(Conversation::new("Supper at the inn.")).id();
    for persona in ["personas/mara.persona.ron", "personas/ilse.persona.ron"] {
        commands.spawn((
            Agent::new(assets.load(persona)),
            TalkingHead::default(),
            InConversation(table),
        ));
    }
    commands
        .spawn((Player::named("Tom"), InConversation(table)))
        .say("Ilse, what brings you here?");
}

fn whisper(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    tom: Single<Entity, With<Player>>,
) {
    if keys.just_pressed(KeyCode::F2) {
        let line = Line::new("Can she be trusted?").whispered_to(MemberId::new("Mara"));
        commands.entity(*tom).interrupt().say(line);
    }
}
