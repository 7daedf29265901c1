//! Mara knows the hour and some lore. Press F2, and she learns what has just happened.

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
        .add_systems(Update, spread_news)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let inn = commands
        .spawn(Conversation::new("A wet night at the inn."))
        .id();
    commands.spawn((
        Agent::new(assets.load("personas/mara.persona.ron")),
        Facts::from_iter(["It is past midnight."]),
        Lore::from_iter([
            "The physician lives beside the mill.",
            "Wolves hunt in the north forest.",
        ]),
        TalkingHead::default(),
        InConversation(inn),
    ));
    commands
        .spawn((Player::named("Tom"), InConversation(inn)))
        .say("Where can I find a doctor?");
}

fn spread_news(keys: Res<ButtonInput<KeyCode>>, mut news: Single<&mut News>) {
    if keys.just_pressed(KeyCode::F2) {
        news.learn("The north bridge has just been swept away.");
    }
}
