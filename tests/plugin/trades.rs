//! Goals with a limit. The scripted model reads a line as it is told to.

use bevy::prelude::*;
use bevy_resonant_minds::{
    TurnRecord,
    mind::{DirectionKind::*, MemberId, Move, Reading, Stage},
    prelude::*,
};
use serde_json::json;

use crate::inn::{Inn, warnings};

const ROOM: &str = "Rent the room for 12 silver. [at least 8]";

#[derive(Deref, DerefMut)]
struct Shop {
    #[deref]
    inn: Inn,
    mara: Entity,
    tom: Entity,
}

impl Shop {
    fn new(goals: &[&str]) -> Self {
        let mut inn = Inn::new(999);
        let goals = Goals(goals.iter().map(|&it| it.into()).collect());
        let mara = inn.agent("Mara", (goals, Reasoning::from(Thinking::Plain)));
        let tom = inn.player("Tom");
        Self { inn, mara, tom }
    }

    fn quoted() -> Self {
        let mut shop = Self::new(&[ROOM]);
        shop.hear("How much?", "ask_price", "none");
        shop
    }

    /// The model reads the line as that move and price.
    fn hear(&mut self, line: &str, made: &str, price: &str) -> TurnRecord {
        let cue = format!("B: \"{line}\"");
        (self.model.fill_in_after(&cue, "move", made)).fill_in_after(&cue, "price", price);
        self.answer(line)
    }

    fn answer(&mut self, line: impl Into<Line>) -> TurnRecord {
        self.inn.say(self.tom, line);
        self.run_to_rest();
        self.turns().last().unwrap().clone()
    }

    fn draft(&mut self, line: &str) -> &mut Self {
        self.model.queue([("calm", line)]);
        self
    }

    fn deals(&self) -> Vec<f64> {
        let deals = self.turns().iter().filter_map(|it| it.deal.as_ref());
        deals.map(|it| it.price).collect()
    }
}

fn directed(turn: &TurnRecord) -> Option<(bevy_resonant_minds::mind::DirectionKind, f64)> {
    let direction = turn.direction.as_ref()?;
    Some((direction.kind, direction.price?))
}

#[test]
fn only_a_yes_closes_and_only_a_number_read_as_a_price_is_an_offer() {
    for (line, made, price) in [
        ("I'm done here.", "leave", "none"),
        ("Okay, let me think about it.", "stall", "none"),
        ("Fine weather, deal with it.", "tell", "none"),
        ("Is room 101 free?", "ask", "101"),
        ("My uncle is 90.", "tell", "90"),
        ("Twelve? Never.", "refuse", "12"),
        // A price must be in the line.
        ("Less, please.", "offer", "9"),
    ] {
        let mut shop = Shop::quoted();
        let turn = shop.draft("Done, it's a deal.").hear(line, made, price);
        assert_eq!(
            (turn.reading.unwrap().price, turn.deal),
            (None, None),
            "{line}"
        );
    }
}

#[test]
fn a_draft_that_agrees_while_the_partner_is_deciding_is_not_spoken() {
    let mut shop = Shop::quoted();
    shop.model.fill_in_after("is yours", "act", "agrees");
    (shop.model).queue([("", "Agreed, it is yours."), ("", "Take your time.")]);
    assert_eq!(shop.hear("Hm.", "tell", "none").text, "Take your time.");
}

#[test]
fn a_deal_is_data_on_the_one_turn_that_closes_it() {
    #[derive(Default, Resource)]
    struct Takings(Vec<f64>);

    let mut shop = Shop::quoted();
    shop.init_resource::<Takings>().add_observer(
        |deal: On<Acted<Deal>>, mut all: ResMut<Takings>| all.0.push(deal.action.price),
    );
    let turn = serde_json::to_value(shop.hear("Nine?", "offer", "9")).unwrap();
    let ware = "Rent the room for 12 silver.";
    assert_eq!(
        (&turn["reading"]["move"], &turn["reading"]["price"]),
        (&json!("offer"), &json!(9))
    );
    assert_eq!(
        turn["direction"],
        json!({ "kind": "agree", "price": 9, "ware": ware })
    );
    assert_eq!(
        turn["deal"],
        json!({ "price": 9, "ware": ware, "quantity": 1 })
    );

    let saved = serde_json::to_string(&SavedMinds::capture(shop.world_mut())).unwrap();
    serde_json::from_str::<SavedMinds>(&saved)
        .unwrap()
        .restore(shop.world_mut());
    assert_eq!(directed(&shop.hear("Deal.", "accept", "none")), None);
    assert_eq!(directed(&shop.hear("Nine it is.", "offer", "9")), None);
    assert_eq!(
        directed(&shop.hear("Or eight?", "offer", "8")),
        Some((Hold, 9.))
    );
    assert_eq!(shop.world().resource::<Takings>().0, [9.]);
}

#[test]
fn the_game_may_refuse_a_deal() {
    let mut shop = Shop::quoted();
    shop.add_observer(|mut deal: On<Intends<Deal>>| deal.refuse("His purse is empty."));
    let turn = shop.hear("Done.", "accept", "none");
    assert_eq!((turn.direction.unwrap().kind, turn.deal), (Refuse, None));
    assert!(
        shop.prompts(Stage::Candidates)
            .pop()
            .unwrap()
            .contains("His purse is empty.")
    );
}

#[test]
fn an_unsure_yes_gets_a_question_and_a_given_move_costs_no_call() {
    let mut shop = Shop::new(&[ROOM]);
    shop.answer(Line::new("Price?").meaning(Move::AskPrice));
    let mut unsure = Reading::from(Move::Accept);
    unsure.certainty = 0.5;
    let turn = shop.answer(Line::new("I suppose.").meaning(unsure));
    assert_eq!((turn.text.as_str(), shop.deals()), ("So, 12?", vec![]));
    shop.answer(Line::new("Yes.").meaning(Move::Accept));
    assert_eq!(
        (shop.deals(), shop.prompts(Stage::Reading)),
        (vec![12.], vec![])
    );
}

#[test]
fn a_yes_after_some_other_number_gets_a_question() {
    let mut shop = Shop::quoted();
    let mara = shop.mara;
    shop.say(mara, "For you, five.");
    assert_eq!(
        directed(&shop.hear("Done.", "accept", "none")),
        Some((Confirm, 12.))
    );
}

#[test]
fn a_wrong_price_is_never_spoken() {
    for drafted in [
        "No problem, five it is.",
        "Vale, cinco.",
        "銀貨5枚でいいよ。",
        "銀貨五枚。",
        "Gut, sieben.",
        "It is 11, but 7,50 for you.",
        "Sit down. Six will do.",
    ] {
        for (line, made) in [("Five?", "offer"), ("I am poor.", "tell")] {
            let mut shop = Shop::quoted();
            shop.model.fill_in("number", "price");
            let turn = shop.draft(drafted).hear(line, made, "5");
            assert!(
                turn.candidates[0].vetoed && turn.deal.is_none(),
                "{drafted}"
            );
            let authored = [
                "Make it 11.",
                "I can do 11.",
                "Let us talk of something else.",
            ];
            assert!(
                authored.contains(&&*turn.text) || turn.text == "Sit down.",
                "{}",
                turn.text
            );
        }
    }
}

#[test]
fn a_miss_is_redrafted_once() {
    let mut shop = Shop::new(&[ROOM]);
    (shop.model).queue([("", "It is cheap."), ("", "Twelve silver.")]);
    assert_eq!(
        shop.hear("Price?", "ask_price", "none").text,
        "Twelve silver."
    );
    assert_eq!(shop.prompts(Stage::Candidates).len(), 2);
}

#[test]
fn a_line_with_other_numbers_is_voiced_whole() {
    const LINE: &str = "Come in. It is 12 silver for two nights.";
    for made in ["ask_price", "tell"] {
        let mut shop = Shop::new(&[ROOM]);
        shop.model.fill_in_after("The 12 is", "number", "price");
        let turn = shop.draft(LINE).hear("Evening.", made, "none");
        assert_eq!((&*turn.text, &*turn.spoken), (LINE, LINE));
        assert_eq!(directed(&turn), Some((Quote, 12.)));
    }
}

#[test]
fn a_decimal_comma_is_no_thousands_mark() {
    let mut shop = Shop::quoted();
    let turn = shop.hear("7,50", "offer", "7.5");
    assert_eq!(
        (directed(&turn), turn.reading.unwrap().price),
        (Some((Counter, 11.)), Some(7.5))
    );
    shop.hear("8,50 then", "offer", "8.5");
    assert_eq!(shop.deals(), [8.5]);
}

#[test]
fn a_count_in_a_goal_is_not_its_price() {
    for (goal, price) in [
        ("Buy 3 horses for 60 [at most 80]", 60.),
        ("Rent room 101 for twelve silver. [at least 8]", 12.),
        ("Sell 10 arrows for 15. [at least 8]", 15.),
    ] {
        let mut shop = Shop::new(&[goal]);
        shop.model.fill_in_after("arrows", "goal_price", "15");
        assert_eq!(
            directed(&shop.hear("Well?", "ask_price", "none")),
            Some((Quote, price))
        );
    }
}

#[test]
fn each_limit_holds_however_it_is_typed() {
    for limit in [
        "[at least 60]",
        "(minimum 60)",
        "[Min: 60]",
        "[>= 60]",
        "[at least sixty]",
    ] {
        let mut shop = Shop::new(&[ROOM, &format!("Sell the horse for 100. {limit}")]);
        let turn = shop.hear("Twenty for the horse?", "offer", "20");
        assert_eq!(directed(&turn), Some((Counter, 100.)), "{limit}");
        shop.hear("Seventy, then.", "offer", "70");
        shop.hear("And 12 for the room.", "offer", "12");
        assert_eq!(shop.deals(), [70., 12.]);
        assert!(
            shop.model
                .asked()
                .iter()
                .all(|it| !it.1.contains("60") && !it.1.contains("sixty"))
        );
    }
}

#[test]
fn a_limit_that_cannot_hold_is_named_to_the_author() {
    for (goal, is_named) in [
        (
            "Sell ale for 3 [at least 2] and beds for 12 [at least 8]",
            true,
        ),
        ("Sell it for 12, minimum 8.", true),
        ("Sell it for 12. [floor 8]", true),
        (ROOM, false),
        ("Find the 3 keys (they are brass).", false),
    ] {
        let logged = warnings(|| Shop::new(&[goal]).run_to_rest());
        assert_eq!(logged.contains(goal), is_named, "{logged}");
    }
}

#[test]
fn ground_is_given_a_step_at_a_time_and_by_how_eager_the_partner_seems() {
    let prices = ["steady", "eager", "walking"].map(|stance| {
        let mut shop = Shop::new(&["Sell it for 100 crowns. [at least 60]"]);
        let mara = shop.mara;
        shop.world_mut()
            .entity_mut(mara)
            .insert(Reasoning::from(Thinking::Quick));
        shop.model.fill_in("stance", stance);
        let moves = ["ask_price", "offer", "ask_price", "refuse", "leave"];
        moves.map(|made| directed(&shop.hear("Fifty.", made, "50")).unwrap().1)
    });
    assert_eq!(
        prices,
        [
            [100., 90., 90., 80., 70.],
            [100., 95., 95., 90., 85.],
            [100., 80., 80., 70., 70.]
        ]
    );
}

#[test]
fn the_same_offer_is_taken_unless_the_partner_seems_eager() {
    for (stance, offers) in [("walking", 1), ("steady", 1), ("eager", 3)] {
        let mut shop = Shop::new(&[ROOM]);
        let mara = shop.mara;
        (shop.world_mut().entity_mut(mara)).insert(Reasoning::from(Thinking::Quick));
        shop.model.fill_in("stance", stance);
        shop.hear("How much?", "ask_price", "none");
        let taken = (1..5).find(|_| shop.hear("Nine?", "offer", "9").deal.is_some());
        assert_eq!(taken, Some(offers), "{stance}");
    }
}

#[test]
fn a_partners_manner_moves_trust_and_their_fear_is_spoken_to() {
    let [kind, plain, rude, afraid] = ["kind", "plain", "rude", "afraid"].map(|manner| {
        let mut inn = Inn::new(9);
        let mara = inn.agent("Mara", Reasoning::from(Thinking::Quick));
        let tom = inn.player("Tom");
        inn.model.fill_in("manner", manner);
        inn.say(
            tom,
            Line::new("All is well.").with_weights(Emotion::Fear.into()),
        );
        inn.run_to_rest();
        assert!(inn.prompts(Stage::Reading)[0].contains("well.\" (shows fear)"));
        let is_told = inn.prompts(Stage::Candidates)[0].contains("they look scared");
        let feelings = inn.get::<Feelings>(mara).unwrap();
        (feelings.toward(&MemberId::new("Tom")).trust, is_told)
    });
    assert!(kind.0 > plain.0 && plain.0 > rude.0);
    assert_eq!((plain.1, afraid.1), (false, true));
}

#[test]
fn a_haggle_goes_alike_in_any_language() {
    for [(ask, quote), (low, counters), (bid, agrees)] in [
        [
            ("How much?", "Twelve silver."),
            ("Five?", "No. Eleven."),
            ("Nine?", "Nine it is."),
        ],
        [
            ("Wie viel?", "Zwölf Silber."),
            ("Fünf?", "Nein. Elf."),
            ("Neun?", "Gut, neun."),
        ],
        [
            ("いくら？", "銀貨十二枚です。"),
            ("五枚は？", "だめ。１１枚。"),
            ("九枚で。", "9枚ね。"),
        ],
    ] {
        let mut shop = Shop::new(&[ROOM]);
        assert_eq!(shop.draft(quote).hear(ask, "ask_price", "none").text, quote);
        assert_eq!(shop.draft(counters).hear(low, "offer", "5").text, counters);
        assert_eq!(shop.draft(agrees).hear(bid, "offer", "9").text, agrees);
        assert_eq!(shop.deals(), [9.]);
    }
}

#[test]
fn two_agents_close_one_deal_within_both_limits() {
    let mut inn = Inn::new(12);
    inn.agent("Mara", Goals::from("Sell the mare for 100. [at least 60]"));
    inn.agent("Tom", Goals::from("Buy the mare for 40. [at most 75]"));
    inn.run_to_rest();
    let deals = Vec::from_iter(inn.turns().iter().filter_map(|it| it.deal.as_ref()));
    assert!(
        matches!(deals[..], [deal] if (60.0..=75.).contains(&deal.price)),
        "{deals:?}"
    );
}

#[test]
fn an_interrupted_line_closes_nothing() {
    let mut shop = Shop::quoted();
    let (tom, since) = (shop.tom, shop.world().resource::<Time>().elapsed_secs());
    shop.draft("Twelve it is, and you shall have the best room in the house.");
    shop.say(tom, Line::new("Done.").meaning(Move::Accept));
    assert!(shop.run_until(|world| world.resource::<Time>().elapsed_secs() > since + 1.5));
    shop.world_mut().entity_mut(tom).interrupt();
    shop.run_to_rest();
    assert_eq!(shop.deals(), [0.; 0]);
    shop.answer(Line::new("I said yes.").meaning(Reading::offer(12.)));
    assert_eq!(shop.deals(), [12.]);
}
