//! F5 saves what Mara remembers, and F9 takes her back to it, also after a restart.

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
        .add_systems(Update, save_or_load)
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

fn save_or_load(world: &mut World) {
    const FILE: &str = "minds.save.json";
    let keys = world.resource::<ButtonInput<KeyCode>>();
    let outcome = match [KeyCode::F5, KeyCode::F9].map(|key| keys.just_pressed(key)) {
        [true, _] => SavedMinds::capture(world).write(FILE),
        [_, true] => SavedMinds::read(FILE).map(|minds| minds.restore(world)),
        _ => Ok(()),
    };
    if let Err(error) = outcome {
        error!("{error}");
    }
}
