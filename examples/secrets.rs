//! Mara keeps her secret whatever you say, until you press F2.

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
        .add_systems(Update, release)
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
    commands
        .spawn((Player::named("Tom"), InConversation(inn)))
        .say("What do you keep in the cellar?");
}

fn release(keys: Res<ButtonInput<KeyCode>>, mut secrets: Single<&mut Secrets>) {
    if keys.just_pressed(KeyCode::F2) {
        secrets.release("wine");
    }
}
