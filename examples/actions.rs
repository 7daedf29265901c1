//! Haggle for a room. The game hears of the bargain as a typed action, and may refuse it.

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

const PURSE: u32 = 10;

/// Rent the room to the guest.
#[derive(schemars::JsonSchema, serde::Deserialize)]
struct RentRoom {
    price: u32,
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
            Actions::default().with::<RentRoom>(),
            TalkingHead::default(),
            InConversation(inn),
        ))
        .observe(|mut rent: On<Intends<RentRoom>>| {
            if rent.action.price > PURSE {
                rent.refuse("Tom does not have that much.");
            }
        })
        .observe(|rent: On<Acted<RentRoom>>| info!("Rented for {}", rent.action.price));
    commands
        .spawn((Player::named("Tom"), InConversation(inn)))
        .say("How much for a room?");
}
