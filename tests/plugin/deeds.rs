use bevy::prelude::*;
use bevy_resonant_minds::{mind::Stage, prelude::*};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inn::Inn;

/// Sell something to the guest.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
struct Sell {
    item: Item,
    /// In silver.
    price: u8,
    tip: Option<f32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
enum Item {
    Ale,
    /// For one night.
    Room,
}

#[derive(Default, Resource)]
struct Sales(Vec<Sell>);

fn shop() -> (Inn, Entity, Entity) {
    let mut inn = Inn::new(20);
    inn.model
        .fill_in("item", "Room")
        .fill_in("price", "9")
        .judge_by(|text, _| f32::from(text.contains("Deal")));
    inn.init_resource::<Sales>()
        .add_observer(|sale: On<Acted<Sell>>, mut sales: ResMut<Sales>| {
            sales.0.push(sale.action.clone())
        });
    let (mara, tom) = (
        inn.agent("Mara", Actions::default().with::<Sell>()),
        inn.player("Tom"),
    );
    (inn, mara, tom)
}

fn prices(inn: &Inn) -> Vec<u8> {
    inn.world()
        .resource::<Sales>()
        .0
        .iter()
        .map(|it| it.price)
        .collect()
}

#[test]
fn only_an_agreement_acts_and_only_once() {
    let (mut inn, _, tom) = shop();
    for (asked, replies, sold) in [
        ("A room?", ["Deal, if you can pay.", "No."], &[][..]),
        ("Nine silver?", ["Twelve.", "Eleven."], &[]),
        ("Nine, and I mend the roof.", ["Deal.", "Deal, then."], &[9]),
        ("So it is nine.", ["Deal is done.", "Sit."], &[9]),
    ] {
        inn.model.queue(replies.map(|line| ("calm", line)));
        inn.say(tom, asked);
        inn.run_to_rest();
        assert_eq!(prices(&inn), sold, "{asked}");
    }
    assert_eq!(inn.world().resource::<Sales>().0[0].item, Item::Room);
}

#[test]
fn a_refused_deed_is_neither_done_nor_claimed() {
    for (second_try, said) in [
        ("Your purse is too light.", "Your purse is too light."),
        ("Deal!", "I'm afraid I can't do that."),
    ] {
        let (mut inn, mara, tom) = shop();
        inn.add_observer(|mut sale: On<Intends<Sell>>| sale.refuse("He has four coins."));
        inn.model
            .queue([("glad", "Deal. Here is the key.")])
            .queue([("wry", second_try)]);
        inn.say(tom, "Nine silver?");
        inn.run_to_rest();
        assert_eq!(inn.memory(mara), ["Nine silver?", said]);
        assert!(inn.prompts(Stage::Candidates)[1].contains("He has four coins."));
        assert_eq!((inn.turns().len(), prices(&inn)), (2, vec![]));
    }
}

#[test]
fn a_line_that_is_interrupted_does_nothing_and_one_that_is_skipped_does() {
    for is_skipped in [false, true] {
        let (mut inn, mara, tom) = shop();
        inn.model
            .queue([("glad", "Deal, and here is the key to the best room.")]);
        inn.say(tom, "Nine silver?");
        assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > 1.));
        let mut agent = inn.world_mut().entity_mut(mara);
        if is_skipped {
            agent.skip()
        } else {
            agent.interrupt()
        };
        inn.run_to_rest();
        assert!(inn.world().resource::<Time>().elapsed_secs() < 1.3);
        assert_eq!(
            (inn.memory(mara)[1].ends_with("room."), prices(&inn).len()),
            (is_skipped, is_skipped.into())
        );
    }
}

#[test]
fn an_action_may_have_no_arguments_and_one_of_another_shape_is_reported() {
    /// Call the guards.
    #[derive(Deserialize, JsonSchema)]
    struct CallGuards;

    #[derive(Deserialize, JsonSchema)]
    struct Pack {
        _goods: Vec<String>,
    }

    let mut inn = Inn::new(2);
    inn.add_observer(|call: On<Acted<CallGuards>>, mut commands: Commands| {
        commands.entity(call.entity).despawn()
    });
    let mara = inn.agent(
        "Mara",
        Actions::default().with::<Pack>().with::<CallGuards>(),
    );
    let tom = inn.player("Tom");
    inn.say(tom, "Your money or your life.");
    inn.run_to_rest();
    assert!(inn.world().get_entity(mara).is_err());
    assert!(
        inn.failures()[0]
            .error
            .to_string()
            .contains("Pack cannot take `_goods`")
    );
}
