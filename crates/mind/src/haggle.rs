//! What price to name next. A small model gives all its ground at once or none, so this is a rule.

use crate::{Recollection, View, bargain::Bargain, limit::Limit, text};

/// The share of its ground that an agent gives each time that it is pushed: at least this, and up to
/// [`SOFTNESS`] more if it is agreeable.
const STEP: f64 = 0.15;
const SOFTNESS: f64 = 0.3;
/// It keeps the rest, so that no price tells its limit.
const MOST_GROUND: f64 = 0.8;
/// Once it has named a price, an agent takes any that its limit allows. One who is less agreeable than
/// this holds out for another round.
const HARD: f64 = 0.35;

/// Older lines belong to another haggle.
const MOST_LINES: usize = 60;

/// Where an agent with a [`Limit`] stands in this turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Haggle {
    pub limit: Limit,
    /// What the partner has just offered.
    pub offer: Option<f64>,
    /// Whether to take that offer.
    pub accepts: bool,
    /// What to name instead. There is none if the goal has no price to start from.
    pub price: Option<f64>,
    /// The last that it named.
    pub last_named: Option<f64>,
    /// Its own last price, if the partner has just agreed to it.
    pub agreed: Option<f64>,
    /// Whether a deal was struck, and the partner has not just asked for a better one.
    pub is_settled: bool,
}

impl Haggle {
    pub fn new(view: &View, bargain: &Bargain) -> Option<Self> {
        let (goal, limit) = view.limited_goal()?;
        let wish = (text::numbers(&goal).into_iter()).find(|&it| limit.allows(it));
        let heard = view.history.unanswered().map_or("", |(_, it)| &it.speech);

        let lines = view.history.recollections();
        let lines = &lines[lines.len().saturating_sub(MOST_LINES)..];
        let deal = |at: usize| match &lines[at] {
            Recollection::Said { line, .. } if bargain.is_accepted_by(&line.text) => {
                let mut terms = bargain.terms(&lines[..at], &line.text).into_iter();
                Some((terms.find(|&it| limit.allows(it))?, &lines[at + 1..]))
            }
            _ => None,
        };
        let (struck, since_deal) = (0..lines.len()).rev().find_map(deal).unzip();
        // "Nine it is, then" does not reopen a deal at nine.
        let is_new = |&offer: &f64| struck.is_none_or(|it| !limit.at(it).allows(offer));
        let offer = bargain.offers(heard).pop().filter(is_new);
        let own = since_deal.unwrap_or(lines).iter();
        let own = own.filter(|line| matches!(line, Recollection::Said { .. }));
        let named = own.filter_map(|line| bargain.offers(line.words()).pop());
        let named = Vec::from_iter(named.filter(|&price| limit.allows(price)));
        let agreed = (named.last().copied()).filter(|&last| {
            text::numbers(heard).iter().all(|&it| it == last) && bargain.is_accepted_by(heard)
        });

        // It gives ground only for a counter or a no.
        let bargaining = (since_deal.unwrap_or(lines).iter()).skip_while(|line| {
            matches!(line, Recollection::Heard { .. }) || bargain.offers(line.words()).is_empty()
        });
        let pushes = bargaining.filter(|line| {
            let words = line.words();
            matches!(line, Recollection::Heard { .. })
                && (bargain.is_declined_by(words) || !bargain.offers(words).is_empty())
        });
        let agreeableness = f64::from(view.persona.traits.agreeableness);
        let step = STEP + SOFTNESS * agreeableness;
        let ground = match view.closing {
            true => MOST_GROUND,
            false => MOST_GROUND.min(step * pushes.count() as f64),
        };
        let is_settled = since_deal.is_some() && offer.is_none();
        let price = wish.filter(|_| !is_settled).map(|wish| {
            let price = between(wish, limit.number(), ground);
            // It does not go back on a price that it has named or taken.
            let is_softer = |last: &f64| limit.at(*last).allows(price);
            let last = named.last().copied().or(struck);
            last.filter(is_softer).unwrap_or(price)
        });
        let is_worth_taking = |offer| {
            let is_time = view.closing || named.len() > usize::from(agreeableness < HARD);
            limit.allows(offer) && (is_time || price.is_none_or(|it| limit.at(it).allows(offer)))
        };
        Some(Self {
            limit,
            offer,
            accepts: offer.is_some_and(is_worth_taking),
            price,
            last_named: named.last().copied(),
            agreed: agreed.filter(|_| !is_settled),
            is_settled,
        })
    }
}

/// A round number about that share of the way from `wish` to `limit`, and short of it.
fn between(wish: f64, limit: f64, share: f64) -> f64 {
    let gap = limit - wish;
    let units = [1000., 500., 100., 50., 10., 5.];
    let unit = units.into_iter().find(|unit| gap.abs() >= unit * 6.);
    let unit = unit.unwrap_or(1.);
    wish + (gap * share / unit).trunc() * unit
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Identity, MemberId, Observation, Persona, Prompts};

    /// The partner has the last line.
    fn after(goal: &str, lines: &[&str], closing: bool) -> Haggle {
        let tom = Identity::new(MemberId::new("Tom"), "Tom");
        let mut view = View::new(Persona::named("Mara").into(), "", vec![tom.clone()]);
        (view.goals, view.closing) = (vec![goal.into()], closing);
        for (index, &line) in lines.iter().enumerate() {
            match (lines.len() - index) % 2 {
                1 => view.history.hear(tom.clone(), Observation::of_words(line)),
                _ => view.history.say(line.into(), None),
            }
        }
        Haggle::new(&view, &Bargain::new(&Prompts::default()).unwrap()).unwrap()
    }

    #[test]
    fn ground_is_given_a_step_at_a_time() {
        let sell = "Sell it for 100 crowns. [at least 60]";
        for (lines, closing, accepts, price) in [
            (&["70?"][..], false, false, 100.),
            (&["120?"], false, true, 100.),
            (&["100.", "50?"], false, false, 90.),
            (&["100.", "70?"], false, true, 90.),
            (&["100.", "70?", "90.", "72?"], false, true, 80.),
            (&["100.", "50?", "90.", "55?"], false, false, 80.),
            (&["100.", "It is a fine one."], false, false, 100.),
            (&["100.", "That is too much."], false, false, 90.),
            (&["75.", "50?"], false, false, 75.),
            (&["100.", "60?"], true, true, 70.),
            (&["100.", "59?"], true, false, 70.),
        ] {
            let haggle = after(sell, lines, closing);
            assert_eq!((haggle.accepts, haggle.price), (accepts, Some(price)));
        }
        let buy = "Buy it for 20. [at most 40]";
        assert_eq!(after(buy, &["20.", "38."], false).price, Some(26.));
        assert_eq!(after(buy, &["20.", "Deal."], false).agreed, Some(20.));
        assert_eq!(after(buy, &["20.", "Fine, 30."], false).agreed, None);
        assert_eq!(
            after(buy, &["20.", "Okay. I can't go to 25."], false).agreed,
            None
        );
        assert_eq!(
            after(buy, &["30?", "Deal.", "Any news?"], false).price,
            None
        );
        assert!(after("Sell it. [at least 8]", &["Nine?"], false).accepts);
    }

    #[test]
    fn a_deal_stands() {
        let sell = "Sell it for 100 crowns. [at least 60]";
        let buy = "Buy it for 20. [at most 90]";
        for (goal, no_worse, worse) in [(sell, "75, then.", "65?"), (buy, "65, then.", "75?")] {
            for line in ["Good, 70 it is.", no_worse] {
                let haggle = after(goal, &["70?", "Deal.", line], false);
                assert!(haggle.is_settled && haggle.price.is_none(), "{line}");
            }
            let haggle = after(goal, &["70?", "Deal.", worse], false);
            assert_eq!((haggle.accepts, haggle.price), (false, Some(70.)));
        }
    }

    #[test]
    fn a_price_is_never_at_the_limit_or_past_it() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let [wish, limit] = [0; 2].map(|_| f64::from(random.u32(1..5000)));
            let price = between(wish, limit, random.f64() * MOST_GROUND);
            let share = (price - wish) / (limit - wish);
            assert!(wish == limit || (0.0..1.).contains(&share), "{price}");
        }
    }
}
