use bevy::prelude::*;
use bevy_resonant_minds::{
    mind::{Reading, Stage},
    prelude::*,
};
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
    inn.model.fill_in("item", "Room").fill_in("price", "9");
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
    for (asked, is_willing, sold) in [
        ("A room?", true, &[][..]),
        ("Nine silver?", false, &[]),
        ("Nine, and I mend the roof.", true, &[9]),
        ("So it is nine.", true, &[9]),
    ] {
        inn.model
            .fill_in("Sell", if is_willing { "agrees" } else { "waits" });
        inn.model.queue([("calm", "Deal, at nine.")]);
        inn.say(tom, asked);
        inn.run_to_rest();
        assert_eq!(prices(&inn), sold, "{asked}");
    }
    assert_eq!(inn.world().resource::<Sales>().0[0].item, Item::Room);
}

#[test]
fn under_a_limit_a_priced_action_goes_with_the_deal_alone() {
    let (mut inn, mara, tom) = shop();
    let goal = Goals::from("Rent the room for 12 silver. [at least 8]");
    inn.world_mut().entity_mut(mara).insert(goal);
    for (offer, sold) in [(5., &[][..]), (8.5, &[]), (10., &[10]), (10., &[10])] {
        inn.say(tom, Line::new("Well?").meaning(Reading::offer(offer)));
        inn.run_to_rest();
        assert_eq!(prices(&inn), sold, "{offer}");
    }
}

#[test]
fn a_deed_happens_whatever_words_go_with_it() {
    /// Give the guest the key.
    #[derive(Deserialize, JsonSchema)]
    struct GiveKey;

    for line in [
        "Take the key, you won't regret it.",
        "I can't say no to you.",
        "Nimm ihn.",
    ] {
        let mut inn = Inn::new(2);
        inn.model.queue([("warm", line)]);
        inn.agent("Mara", Actions::default().with::<GiveKey>());
        let tom = inn.player("Tom");
        inn.say(tom, "May I have the key?");
        inn.run_to_rest();
        let turn = &inn.turns()[1];
        assert_eq!(
            (&*turn.text, &*turn.deed.as_ref().unwrap().name),
            (line, "GiveKey")
        );
    }
}

#[test]
fn an_agent_that_will_not_do_what_is_asked_says_no() {
    /// Open the gate.
    #[derive(Deserialize, JsonSchema)]
    struct Open;

    for (line, said) in [
        ("Open the gate.", "I'm afraid I can't do that."),
        ("Pass the salt.", "At once."),
    ] {
        let mut inn = Inn::new(2);
        inn.model
            .queue([("calm", "At once.")])
            .fill_in("act", "agrees");
        inn.model
            .fill_in("move", "request")
            .fill_in("Open", "refuses");
        inn.agent("Mara", Actions::default().with::<Open>());
        let tom = inn.player("Tom");
        inn.say(tom, line);
        inn.run_to_rest();
        assert_eq!((&*inn.turns()[1].text, &inn.turns()[1].deed), (said, &None));
    }
}

#[test]
fn a_refused_deed_is_neither_drafted_nor_claimed() {
    for (drafted, said) in [
        ("Your purse is too light.", "Your purse is too light."),
        ("Deal!", "I'm afraid I can't do that."),
    ] {
        let (mut inn, mara, tom) = shop();
        inn.add_observer(|mut sale: On<Intends<Sell>>| sale.refuse("He has four coins."));
        (inn.model.queue([("wry", drafted)])).fill_in_after("Deal!", "act", "agrees");
        inn.say(tom, "Nine silver?");
        inn.run_to_rest();
        assert_eq!(inn.memory(mara), ["Nine silver?", said]);
        assert!(inn.prompts(Stage::Candidates)[0].contains("He has four coins."));
        assert_eq!((inn.turns().len(), prices(&inn)), (2, vec![]));
    }
}

#[test]
fn a_line_that_is_interrupted_does_nothing_and_one_that_is_skipped_does() {
    for is_skipped in [false, true] {
        let (mut inn, mara, tom) = shop();
        inn.model
            .queue([("glad", "Nine, and here is the key to the best room.")]);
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
