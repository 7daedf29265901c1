//! `Wares`. The scripted model reads a line as it is told to.

use bevy::prelude::*;
use bevy_resonant_minds::{
    TurnRecord,
    mind::{DirectionKind, DirectionKind::*, Move, Reading, Stage},
    prelude::*,
};

use crate::inn::Inn;

#[derive(Deref, DerefMut)]
struct Shop {
    #[deref]
    inn: Inn,
    dov: Entity,
    tom: Entity,
}

fn wares() -> Wares {
    Wares::from([
        Ware::new("lantern", 12).with_limit(8).with_stock(1),
        Ware::new("torch", 3).with_stock(5),
        Ware::wanted("pelt", 4).with_limit(6).with_stock(0),
    ])
}

impl Shop {
    fn new() -> Self {
        let mut inn = Inn::new(9999);
        let dov = inn.agent("Dov", (wares(), Reasoning::from(Thinking::Plain)));
        let tom = inn.player("Tom");
        Self { inn, dov, tom }
    }

    /// `read` is as in "move=offer price=9".
    fn hear(&mut self, line: &str, read: &str) -> TurnRecord {
        for (field, value) in read.split(' ').filter_map(|it| it.split_once('=')) {
            (self.model).fill_in_after(&format!("B: \"{line}\""), field, value);
        }
        self.inn.reply_to(self.tom, line)
    }

    fn yes(&mut self) -> TurnRecord {
        self.hear("Yes.", "move=accept")
    }

    fn wares(&mut self) -> Mut<'_, Wares> {
        self.inn.app.world_mut().get_mut(self.dov).unwrap()
    }

    fn deals(&self) -> Vec<(&str, u32, f64)> {
        let deals = self.turns().iter().filter_map(|it| it.deal.as_ref());
        deals.map(|it| (&*it.ware, it.quantity, it.price)).collect()
    }
}

fn directed(turn: &TurnRecord) -> (DirectionKind, Option<f64>) {
    (turn.direction.as_ref().map(|it| (it.kind, it.price))).unwrap()
}

#[test]
fn a_ware_is_quoted_before_it_is_sold_and_is_not_sold_once_it_is_gone() {
    let mut shop = Shop::new();
    let quote = shop.hear("I'll take the lamp.", "move=accept item=lantern");
    assert_eq!(directed(&quote), (Quote, Some(12.)));
    assert_eq!(quote.reading.unwrap().ware.unwrap(), "lantern");
    shop.yes();
    shop.yes();
    assert_eq!(shop.deals(), [("lantern", 1, 12.)]);
    assert_eq!(shop.wares()[0].stock, Some(0));

    let again = shop.hear("Another lamp, for 20.", "move=offer price=20 item=lantern");
    assert_eq!(directed(&again), (Refuse, None));
    assert!(
        shop.prompts(Stage::Candidates)
            .last()
            .unwrap()
            .contains("sold out")
    );
}

#[test]
fn a_count_is_no_price_and_stops_at_the_stock() {
    let mut shop = Shop::new();
    let quote = shop.hear("4 torches", "move=offer price=4 quantity=4");
    assert_eq!(directed(&quote), (Quote, Some(12.)));
    let fewer = shop.hear("No, 9 for 27.", "move=offer price=27 quantity=9");
    assert_eq!(directed(&fewer), (Quote, Some(15.)));
    assert!(fewer.text.contains("5 of the torch"), "{}", fewer.text);
    shop.yes();
    assert_eq!(shop.deals(), [("torch", 5, 15.)]);
}

#[test]
fn an_offer_for_several_is_said_back_as_a_total_before_it_closes() {
    let mut shop = Shop::new();
    let asked = shop.hear(
        "2 pelts at 4 each",
        "move=offer price=4 quantity=2 per=each side=sells",
    );
    assert_eq!(directed(&asked), (Confirm, Some(8.)));
    assert!(shop.yes().deal.unwrap().bought);
    assert_eq!(shop.wares()[2].stock, Some(2));
}

#[test]
fn a_shop_neither_buys_what_it_sells_nor_sells_what_it_never_had() {
    let mut shop = Shop::new();
    for (line, read) in [
        ("Buy my lantern for 12?", "move=offer price=12 side=sells"),
        ("A horse for 12.", "move=offer price=12 item=other"),
    ] {
        shop.hear("The torch?", "move=ask_price");
        assert_eq!(directed(&shop.hear(line, read)), (Refuse, None));
        shop.yes();
    }
    assert_eq!(shop.deals(), []);
}

#[test]
fn a_yes_with_strings_is_asked_about() {
    let mut shop = Shop::new();
    shop.hear("The torch?", "move=ask_price");
    let turn = shop.hear("Fine, on credit.", "move=accept terms=conditional");
    assert_eq!((directed(&turn), turn.deal), ((Confirm, Some(3.)), None));
}

#[test]
fn the_game_may_change_a_price_refuse_a_deal_or_empty_the_shelf_mid_line() {
    let mut shop = Shop::new();
    shop.hear("The lantern?", "move=ask_price");
    shop.wares()[0].price = 20.;
    assert_eq!(directed(&shop.yes()), (Quote, Some(20.)));

    let refuse = |mut deal: On<Intends<Deal>>| deal.refuse("No coins.");
    let observer = shop.world_mut().add_observer(refuse).id();
    assert_eq!(directed(&shop.yes()), (Refuse, None));
    assert_eq!(shop.wares()[0].stock, Some(1));
    shop.world_mut().despawn(observer);

    shop.hear("The lantern?", "move=ask_price");
    shop.add_observer(|line: On<LineStarted>, mut wares: Single<&mut Wares>| {
        wares[0].stock = Some(line.deal.is_none().into());
    });
    shop.yes();
    assert_eq!(shop.deals(), []);
}

#[test]
fn a_goal_and_a_shop_keep_their_own_prices() {
    let mut shop = Shop::new();
    let (dov, room) = (shop.dov, Goals::from("Rent the room for 30. [at least 25]"));
    shop.world_mut().entity_mut(dov).insert(room);
    shop.hear("The torch?", "move=ask_price");
    shop.hear("And a bed?", "move=ask_price item=other");
    shop.yes();
    assert_eq!(shop.deals(), [("Rent the room for 30.", 1, 30.)]);
    assert_eq!(*shop.wares(), wares());
}

#[test]
fn no_run_of_moves_passes_a_limit_or_the_stock_or_closes_without_a_yes() {
    use Move::*;
    let mut random = fastrand::Rng::with_seed(20);
    let mut closed = 0;
    for _ in 0..12 {
        let (mut shop, mut left) = (Shop::new(), [1, 5, u32::MAX]);
        for _ in 0..14 {
            let moves = [
                AskPrice, Offer, Offer, Accept, Refuse, Tell, Browse, Request,
            ];
            let mut reading = Reading::from(random.choice(moves).unwrap());
            reading.price = (reading.kind == Offer).then(|| random.u8(1..20).into());
            if random.bool() {
                reading = reading.of(&wares()[random.usize(..3)], random.u32(1..4));
            }
            let (tom, line) = (shop.tom, Line::new("Well.").meaning(reading.clone()));
            shop.say(tom, line);
            let count = shop.turns().len();
            let scene = shop.scene;
            shop.run_until(|world| {
                world.entity_mut(scene).skip();
                false
            });
            let Some(deal) = shop.turns()[count + 1].deal.clone() else {
                continue;
            };
            let at = wares().iter().position(|it| it.name == deal.ware).unwrap();
            let each = deal.price / f64::from(deal.quantity);
            assert!([each >= 8., each >= 3., each <= 6.][at], "{deal:?}");
            assert!(matches!(reading.kind, Offer | Accept));
            assert!(reading.price.is_none_or(|it| it == deal.price));
            left[at] = left[at].checked_sub(deal.quantity).unwrap();
            closed += 1;
        }
    }
    assert!(closed > 5, "{closed}");
}

#[test]
fn a_ware_goes_by_any_word_of_its_own_and_a_near_miss_gets_it_offered() {
    let mut shop = Shop::new();
    *shop.wares() = Wares::from([Ware::new("mountain bike", 140), Ware::new("fuel cell", 45)]);
    let bike = shop.hear("And the bicycle?", "move=ask_price item=bike");
    assert_eq!(directed(&bike), (Quote, Some(140.)));
    let cell = shop.hear("A power cell for 45.", "move=offer price=45 item=other");
    assert_eq!(directed(&cell), (Confirm, Some(45.)));
}

#[test]
fn a_line_that_asks_for_a_yes_ends_with_its_question() {
    let mut shop = Shop::new();
    shop.hear("The lantern?", "move=ask_price item=lantern");
    (shop.model).queue([("glad", "So, 12 for it? You have a deal.")]);
    let asked = shop.hear("Hand me the lantern.", "move=request item=lantern");
    assert_eq!(directed(&asked), (Confirm, Some(12.)));
    assert_eq!(asked.text, "So, 12 for it?");
}

#[test]
fn a_count_for_the_ware_in_hand_needs_only_a_yes() {
    let mut shop = Shop::new();
    shop.hear("The torch?", "move=ask_price item=torch");
    let asked = shop.hear("Give me 4.", "move=offer price=4 quantity=4");
    assert_eq!(directed(&asked), (Confirm, Some(12.)));
    shop.yes();
    assert_eq!(shop.deals(), [("torch", 4, 12.)]);
}
