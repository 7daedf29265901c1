//! A shop with three wares, and a purse. The suggested replies are enough to buy and sell.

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
        .insert_resource(Purse(15.))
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
            Wares::from([
                Ware::new("lantern", 12).with_limit(8).with_stock(1),
                Ware::new("candle", 2),
                Ware::wanted("wolf pelt", 4).with_limit(6),
            ]),
            TalkingHead::default(),
            InConversation(inn),
        ))
        .observe(|mut deal: On<Intends<Deal>>, purse: Res<Purse>| {
            if !deal.action.bought && deal.action.price > purse.0 {
                deal.refuse("Tom does not have that much.");
            }
        })
        .observe(|deal: On<Acted<Deal>>, mut purse: ResMut<Purse>| {
            purse.0 += deal.action.price * if deal.action.bought { 1. } else { -1. };
            info!("{:?} leaves Tom with {}", deal.action, purse.0);
        });
    commands.spawn((Player::named("Tom"), InConversation(inn)));
}

#[derive(Resource)]
struct Purse(f64);
