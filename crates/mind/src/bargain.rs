//! What two people have agreed on. A small model takes any talk of a price for a deal, so these are
//! rules about words.

use crate::{Error, Prompts, Recollection, guard::Phrases, text};

pub(crate) struct Bargain {
    agreements: Phrases,
    refusals: Phrases,
    bounds: Phrases,
    negations: Phrases,
}

impl Bargain {
    pub fn new(prompts: &Prompts) -> Result<Self, Error> {
        Ok(Self {
            agreements: Phrases::new(prompts, "guard.agreements")?,
            refusals: Phrases::new(prompts, "deed.refusals")?,
            bounds: Phrases::new(prompts, "deed.bounds")?,
            negations: Phrases::new(prompts, "deed.negations")?,
        })
    }

    pub fn is_declined_by(&self, line: &str) -> bool {
        self.refusals.are_in(line) && !self.is_accepted_by(line)
    }

    /// The numbers that the partner is for, and that `reply` does not counter.
    pub fn terms(&self, recent: &[Recollection], reply: &str) -> Vec<f64> {
        let is_heard = |line: &&Recollection| matches!(line, Recollection::Heard { .. });
        let Some(latest) = recent.last().filter(is_heard).map(Recollection::words) else {
            return Vec::new();
        };
        let mut terms = self.offers(latest);
        if terms.is_empty() && self.is_accepted_by(latest) {
            let own = recent.iter().rev().filter(|line| !is_heard(line));
            let mut asked = own.map(|line| self.offers(line.words()));
            terms = asked.find(|it| !it.is_empty()).unwrap_or_default();
        }
        let named = text::numbers(reply);
        if named.is_empty() {
            return terms;
        }
        if terms.is_empty() && !self.is_declined_by(latest) {
            // An earlier offer stands until another is made.
            let mut earlier = recent
                .iter()
                .rev()
                .filter(is_heard)
                .map(|it| self.offers(it.words()));
            terms = earlier.find(|it| !it.is_empty()).unwrap_or_default();
        }
        terms.retain(|term| named.contains(term));
        terms
    }

    pub fn is_accepted_by(&self, line: &str) -> bool {
        clauses(line).any(|clause| {
            self.agreements.are_in(clause)
                && !self.refusals.are_in(clause)
                && !clause.ends_with('?')
        })
    }

    /// "Twelve is too much" offers nothing, and "I can't pay more than nine" offers nine.
    pub fn offers(&self, line: &str) -> Vec<f64> {
        let meant = clauses(line).map(|clause| match () {
            _ if self.bounds.are_in(clause) => clause.into(),
            _ if self.refusals.are_in(clause) => String::new(),
            _ => (clause.split_inclusive(' '))
                .take_while(|word| !self.negations.are_in(word))
                .collect(),
        });
        meant.flat_map(|it: String| text::numbers(&it)).collect()
    }
}

fn clauses(line: &str) -> impl Iterator<Item = &str> {
    (text::sentences(line).into_iter()).flat_map(|sentence| sentence.split(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{History, Identity, MemberId, Observation};

    /// The partner speaks first, and the last line is the agent's reply.
    fn agreed(lines: &[&str]) -> Vec<f64> {
        let (reply, earlier) = lines.split_last().unwrap();
        let (mut history, tom) = (
            History::default(),
            Identity::new(MemberId::new("Tom"), "Tom"),
        );
        for (index, &line) in earlier.iter().enumerate() {
            match index % 2 {
                0 => history.hear(tom.clone(), Observation::of_words(line)),
                _ => history.say(line.into(), None),
            }
        }
        let bargain = Bargain::new(&Prompts::default()).unwrap();
        let terms = bargain.terms(history.recollections(), reply);
        Vec::from_iter(terms.into_iter().filter(|_| !bargain.is_declined_by(reply)))
    }

    #[test]
    fn a_price_needs_both_sides() {
        for (lines, price) in [
            (&["How much?", "It is 12 silver."][..], None),
            (&["Nine?", "Deal."], Some(9.)),
            (&["Nine?", "Make it ten."], None),
            (&["Nine?", "I can't take nine."], None),
            (&["I don't want to pay twelve.", "Twelve it is."], None),
            (&["Twelve is too much, I'll pay nine.", "Fine."], Some(9.)),
            (&["I don't give rooms away for six.", "Six it is."], None),
            (&["Nine and not a coin more.", "Fine."], Some(9.)),
            (&["I can't pay more than nine.", "Nine it is."], Some(9.)),
            (
                &["How much?", "Twelve.", "All right.", "Here is the key."],
                Some(12.),
            ),
            (&["How much?", "Twelve.", "No deal.", "Twelve it is."], None),
            (
                &["How much?", "Twelve.", "Is the bed fine?", "It is."],
                None,
            ),
            (
                &["Nine?", "Let me think.", "Well?", "Nine, then."],
                Some(9.),
            ),
        ] {
            assert_eq!(agreed(lines), Vec::from_iter(price), "{lines:?}");
        }
    }
}
