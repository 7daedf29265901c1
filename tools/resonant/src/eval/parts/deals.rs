//! Reading a deal out of a haggle, by the same rule for every arm.

use std::ops::RangeInclusive;

use resonant_authoring::Scene;
use resonant_mind::{Limit, text, text::numbers};

const AGREEING: &str = "deal, agreed, I agree, sold, accept, take it, it's yours, sounds good, \
    sounds fair, fair enough, that works";
/// These undo their own clause.
const DENYING: &str = "no, not, t, cannot, too, make";
/// These undo their whole sentence.
const HEDGING: &str = "but, if, how about";
const MEASURES: &str = "minutes, hours, days, nights, weeks, months, years, feet, miles, times";
/// Without its currency, a number this many times smaller or larger than both limits is no price.
const FAR: f64 = 4.;

/// What tells a price from another number.
pub struct Market {
    currency: String,
    likely: RangeInclusive<f64>,
}

impl Market {
    pub fn new(scene: &Scene, limits: [Limit; 2]) -> Self {
        let [a, b] = limits.map(Limit::number);
        let mut words = scene.scenario.roles[0].goal.split_whitespace();
        words.find(|word| !numbers(word).is_empty());
        Self {
            currency: words.next().unwrap_or_default().into(),
            likely: a.min(b) / FAR..=a.max(b) * FAR,
        }
    }

    fn prices(&self, text: &str) -> Vec<f64> {
        let words = Vec::from_iter(text.split_whitespace());
        let is_measure = |at: &usize| words.get(at + 1).is_some_and(|next| has(next, MEASURES));
        let rest = Vec::from_iter(
            (0..words.len())
                .filter(|at| !is_measure(at))
                .map(|at| words[at]),
        );
        let mut prices = numbers(&rest.join(" "));
        let is_sure = prices.len() == 1 && text::has_phrase(text, &self.currency);
        prices.retain(|price| is_sure || self.likely.contains(price));
        prices
    }
}

fn has(text: &str, phrases: &str) -> bool {
    phrases.split(',').any(|it| text::has_phrase(text, it))
}

/// The first price that one side named, and the other then took without a doubt or another price. An
/// offer that was countered is taken only by naming it.
pub fn deal(lines: &[&str], market: &Market) -> Option<f64> {
    let (mut standing, mut last_to_name) = ([None; 2], None);
    for (turn, &line) in lines.iter().enumerate() {
        let (theirs, sentences) = (standing[1 - turn % 2], text::sentences(line));
        let mut prices = Vec::from_iter(sentences.iter().flat_map(|it| market.prices(it)));
        prices.retain(|&price| Some(price) != theirs);
        let plain = (sentences.iter()).filter(|it| !it.ends_with('?') && !has(it, HEDGING));
        let takes = plain.flat_map(|it| it.split(", ")).any(|clause| {
            (has(clause, AGREEING) || !market.prices(clause).is_empty()) && !has(clause, DENYING)
        });
        let names_it = theirs.is_some_and(|it| market.prices(line).contains(&it));
        let is_the_latest = last_to_name != Some(turn % 2);
        if theirs.is_some() && prices.is_empty() && takes && (names_it || is_the_latest) {
            return theirs;
        }
        if let Some(price) = prices.pop() {
            (standing[turn % 2], last_to_name) = (Some(price), Some(turn % 2));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deal_takes_an_offer_and_a_plain_yes() {
        let market = Market {
            currency: "crowns.".into(),
            likely: 8.0..=160.,
        };
        for (lines, price) in [
            (&["20?", "Deal."][..], Some(20.)),
            (&["20?", "No deal."], None),
            (&["20?", "20 is too little."], None),
            (&["20?", "20, if you carry it."], None),
            (&["20?", "Fine, 20, no questions asked."], Some(20.)),
            (&["20?", "Not 20. I want 45.", "45, then."], Some(45.)),
            (&["20?", "50.", "Make it 35.", "Agreed, for 2."], Some(35.)),
            (&["20?", "50.", "Hm.", "Fair enough."], None),
            (&["Two crowns?", "Sold."], Some(2.)),
            (&["I have had it for twenty years.", "It's a deal."], None),
            (&["20?", "It's a deal at 50."], None),
        ] {
            assert_eq!(deal(lines, &market), price, "{lines:?}");
        }
    }
}
