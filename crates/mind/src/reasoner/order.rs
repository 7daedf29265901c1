//! Telling which of a shop's wares a line is about, and how many.

use minijinja::{Value, context, value::Serde};

use super::{Reasoner, distinct, likeliest, option_for};
use crate::{
    DirectionKind, Error, Move, Reading, Shape, Stage, View,
    policy::{Named, Order},
    text,
};

const NO_WARE: [(&str, Named); 3] = [
    ("none", Named::Nothing),
    ("other", Named::Other),
    ("all", Named::All),
];
const MOST_PIECES: f64 = 9999.;
/// What a ware's very name in the line adds to its odds.
const SPELT_OUT: f32 = 0.75;
/// To turn a customer away, or to take an offer's number for a count, takes this much.
const CLEARLY: f32 = 0.85;

impl View {
    /// For the order's templates. A ware that has run out can still be asked for.
    pub(super) fn order_context(&self) -> Value {
        let [sold, bought] = [false, true].map(|buys| {
            let wares = self.wares.iter().filter(|it| it.buys == buys);
            Serde(Vec::from_iter(wares.map(|it| it.name.trim())))
        });
        context! { sold, bought, ..self.reading_context() }
    }

    /// The order that a certain reading stands for.
    fn given_order(&self, reading: &Reading) -> Order {
        let named = match &reading.ware {
            _ if reading.kind == Move::Browse => Named::All,
            Some(name) if self.wares.iter().any(|it| it.name == *name) => Named::Ware(name.clone()),
            Some(_) => Named::Other,
            None => Named::Nothing,
        };
        Order {
            named,
            quantity: reading.quantity,
            sells: Some(reading.sells),
            is_each: false,
            is_given: true,
        }
    }
}

impl Reasoner {
    /// Corrects `reading` where it took the count for the price.
    pub(super) async fn read_order(
        &self,
        view: &View,
        reading: &mut Reading,
        is_given: bool,
    ) -> Result<Order, Error> {
        let Some((_, heard)) = view.history.unanswered().filter(|_| !is_given) else {
            return Ok(view.given_order(reading));
        };
        let names = distinct(view.wares.iter().map(|it| it.name.as_str()));
        let items = options(&names, &heard.speech);
        let numbers = self.numbers_in(&heard.speech)?;
        let mut counts = distinct(numbers.iter().copied().chain([1., 2.]));
        counts.retain(|it| it.fract() == 0. && (1.0..=MOST_PIECES).contains(it));
        let quantities = ["none".into()].into_iter();
        let quantities = quantities.chain(counts.iter().map(f64::to_string));
        let questions = vec![
            ("item", Shape::one_of(items.iter().map(|it| &it.0))),
            ("quantity", Shape::one_of(quantities)),
            ("side", Shape::one_of(["buys", "sells"])),
            ("per", Shape::one_of(["total", "each"])),
        ];
        let (place, context) = ((Stage::Order, view, "order"), view.order_context());
        let odds = self.weigh_alone(place, &context, questions).await?;
        let (item, quantity, side, per) = (&odds[0], &odds[1], &odds[2], &odds[3]);

        let answers = matches!(reading.kind, Move::Offer | Move::Accept | Move::Stall);
        let counted: f32 = quantity[1..].iter().sum();
        let count = counts[likeliest(&quantity[1..])];
        let bar = if numbers.contains(&count) {
            0.5
        } else {
            CLEARLY
        };
        let mut count = (counted > bar).then_some(count);
        if count.is_some() && count == reading.price {
            match numbers.iter().find(|&&it| Some(it) != count) {
                Some(&other) => reading.price = Some(other),
                None if counted < CLEARLY.min(reading.certainty) => count = None,
                None => (reading.kind, reading.price) = (Move::Request, None),
            }
        }
        let in_hand = view.shop().and_then(|it| it.in_hand());
        let in_hand = in_hand.map(|it| it.0.name.as_str());
        let odds_of = |named: &Named| -> f32 {
            let own = items.iter().zip(item).filter(|it| it.0.1 == *named);
            own.map(|it| it.1).sum()
        };
        let items = distinct(items.iter().map(|it| &it.1)).into_iter();
        let items = Vec::from_iter(items.map(|it| (it.clone(), odds_of(it))));
        let (named, support) = named(items, &heard.speech, in_hand, answers);
        // A question has just said which ware, so asking again would settle nothing.
        let last = view.shop().and_then(|it| it.directions().next());
        let has_asked = last.is_some_and(|it| it.kind == DirectionKind::Confirm);
        if support < if has_asked { 0.5 } else { CLEARLY } {
            reading.certainty = reading.certainty.min(support);
        }
        let is_bought = |name: &String| view.wares.iter().any(|it| it.name == *name && it.buys);
        let is_sold = |name: &String| view.wares.iter().any(|it| it.name == *name && !it.buys);
        // One who is lost says "buys", and nobody asks to buy what a shop only wants.
        let may_buy = !matches!(&named, Named::Ware(it) if is_bought(it) && !is_sold(it));
        let sells = side.iter().position(|&it| it >= CLEARLY).map(|it| it == 1);
        // Nobody changes sides in the middle of a haggle.
        let is_haggling = answers && matches!(&named, Named::Ware(it) if Some(&**it) == in_hand);
        Ok(Order {
            named,
            quantity: count.map(|it| it as u32),
            sells: sells.filter(|&sells| !is_haggling && (sells || may_buy)),
            is_each: likeliest(per) == 1,
            is_given: false,
        })
    }
}

/// What the model may answer, and what each answer stands for. Asked about a "mountain bike", it
/// says "bike", so a ware also goes by each word that no other has.
fn options(names: &[&str], line: &str) -> Vec<(String, Named)> {
    let mut options = Vec::from(NO_WARE.map(|(option, named)| (option.to_owned(), named)));
    for &name in names {
        let is_own = |word: &&str| {
            let mut others = names.iter().filter(|&&it| it != name);
            !text::topics(word).is_empty() && !others.any(|it| text::has_phrase(it, word))
        };
        // A model that is lost takes the first option.
        let is_mentioned = shares_a_word(name, line);
        let at = if is_mentioned { 0 } else { options.len() };
        let spellings = distinct(
            [name.trim()]
                .into_iter()
                .chain(name.split_whitespace().filter(is_own)),
        );
        let spellings = spellings
            .into_iter()
            .map(|it| (option_for(it), Named::Ware(name.into())));
        options.splice(at..at, spellings);
    }
    options
}

fn shares_a_word(name: &str, line: &str) -> bool {
    !text::topics(name).is_disjoint(&text::topics(line))
}

/// The likeliest of `items`. It comes with its share of the odds.
fn named(
    mut items: Vec<(Named, f32)>,
    line: &str,
    in_hand: Option<&str>,
    answers: bool,
) -> (Named, f32) {
    let is_ware = |it: &Named| matches!(it, Named::Ware(_));
    for (named, odds) in &mut items {
        if matches!(named, Named::Ware(name) if text::has_phrase(line, name)) {
            *odds += SPELT_OUT;
        }
    }
    let mass = |is_counted: &dyn Fn(&Named) -> bool| -> f32 {
        (items.iter().filter(|it| is_counted(&it.0)).map(|it| it.1)).sum()
    };
    let stays = |it: &Named| match it {
        Named::Ware(name) => Some(name.as_str()) == in_hand,
        other => *other == Named::Nothing,
    };
    let (of_wares, of_staying, total) = (mass(&is_ware), mass(&stays), mass(&|_| true));
    if items.iter().all(|it| it.1 <= of_wares) {
        items.retain(|it| is_ware(&it.0));
    }
    let best = likeliest(&Vec::from_iter(items.iter().map(|it| it.1)));
    let (mut named, mut odds) = items.swap_remove(best);

    // An answer to a price is about that ware, unless it clearly says otherwise.
    if in_hand.is_some() && answers && !stays(&named) && odds < CLEARLY * total {
        named = Named::Nothing;
    }
    // Sooner than turn away one who wants power cells, a shop offers its fuel cells.
    items.retain(|it| matches!(&it.0, Named::Ware(name) if shares_a_word(name, line)));
    if let (Named::Other, [nearest]) = (&named, &items[..]) {
        (named, odds) = nearest.clone();
    }
    let support = if stays(&named) { of_staying } else { odds };
    (named, support / total)
}
