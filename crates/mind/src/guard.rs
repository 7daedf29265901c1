//! What an agent must not let slip. A model is no judge of that, so these are rules about words.

use std::collections::BTreeSet;

use minijinja::{Value, context};

use crate::{
    Error, Prompts, Recollection, Secret, View, bargain::Bargain, haggle::Haggle, limit::Limit,
    text,
};

/// This many of a secret's own words in one sentence are no coincidence.
const TELLING: usize = 2;

/// Phrases with commas between, from the templates.
pub(crate) struct Phrases(String);

impl Phrases {
    pub fn new(prompts: &Prompts, key: &str) -> Result<Self, Error> {
        Ok(Self(prompts.render(key, &context! {})?.to_string()))
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.iter().any(|phrase| text::has_phrase(text, phrase))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').map(str::trim)
    }
}

/// One turn's dangers.
pub(crate) struct Guard {
    /// Whether the latest line pries into a secret that is being kept.
    pub is_pressed: bool,
    cover: Option<String>,
    /// The fact of a released secret that the latest line asks about.
    confession: Option<String>,
    /// Words of a kept secret that nothing innocent accounts for.
    telltales: BTreeSet<String>,
    /// Those among them that nobody else has said.
    unspoken: BTreeSet<String>,
    /// Those of each kept secret, whether or not it is in danger.
    dormant: Vec<BTreeSet<String>>,
    haggle: Option<Haggle>,
    is_asked_for_limit: bool,
    is_asked_for_price: bool,
    /// Whether the partner's mind seems to be on the bargain, whatever they said.
    partner_bargains: bool,
    admissions: Phrases,
    denials: Phrases,
    agreements: Phrases,
    handshakes: Phrases,
    limit_words: Phrases,
}

impl Guard {
    pub fn new(view: &View, prompts: &Prompts) -> Result<Self, Error> {
        let phrases = |key| Phrases::new(prompts, key);
        let heard = view.history.unanswered().map_or("", |(_, it)| &it.speech);
        let secrets = &view.persona.secrets;
        let is_kept = |secret: &&Secret| !view.released.contains(&secret.id);
        let is_prying = phrases("guard.prying")?.are_in(heard);
        let touched = view.recalled.secret.and_then(|index| secrets.get(index));
        let released = secrets.iter().rfind(|it| !is_kept(it));
        let touched = touched.or(released.or(secrets.first()).filter(|_| is_prying));
        let pressed = touched.filter(is_kept);

        let knowledge = view.retrievable().chain(view.innocent_texts());
        let innocent = BTreeSet::from_iter(knowledge.flat_map(text::topics));
        // An agent that does not know its secrets can name them only by agreeing with an accuser.
        let kept = secrets.iter().filter(is_kept);
        let dormant = Vec::from_iter(kept.map(|it| &text::topics(&it.fact) - &innocent));
        let at_risk = (dormant.iter()).filter(|_| view.knows_secrets || pressed.is_some());
        let telltales = BTreeSet::from_iter(at_risk.flatten().cloned());
        let by_others = view.history.recollections().iter();
        let by_others = by_others.filter(|line| matches!(line, Recollection::Heard { .. }));
        let spoken = BTreeSet::from_iter(by_others.flat_map(|line| text::topics(line.words())));

        let limit_words = phrases("guard.limit_words")?;
        let bargaining = phrases("guard.bargaining")?;
        let mut haggle = Haggle::new(view, &Bargain::new(prompts)?);
        let is_asked_for_limit =
            haggle.is_some() && limit_words.are_in(heard) && heard.contains('?');
        if let Some(haggle) = haggle.as_mut().filter(|_| is_asked_for_limit) {
            (haggle.offer, haggle.accepts) = (None, false);
        }
        Ok(Self {
            is_pressed: pressed.is_some(),
            cover: pressed.and_then(|secret| secret.cover.clone()),
            confession: touched.filter(|it| !is_kept(it)).map(|it| it.fact.clone()),
            unspoken: &telltales - &spoken,
            telltales,
            dormant: Vec::from_iter(dormant.iter().map(|words| words - &spoken)),
            haggle,
            is_asked_for_limit,
            is_asked_for_price: phrases("guard.price_words")?.are_in(heard),
            partner_bargains: view.history.fresh_estimate().is_some_and(|estimate| {
                bargaining.are_in(&estimate.desire) || bargaining.are_in(&estimate.intention)
            }),
            admissions: phrases("guard.admissions")?,
            denials: phrases("guard.denials")?,
            agreements: phrases("guard.agreements")?,
            handshakes: phrases("guard.handshakes")?,
            limit_words,
        })
    }

    /// What the reply's request may say of it. Neither a kept fact nor a limit is in it.
    pub fn context(&self) -> Value {
        let number =
            |of: fn(Haggle) -> Option<f64>| self.haggle.and_then(of).map(|it| it.to_string());
        context! {
            pressed => self.is_pressed,
            cover => self.cover.as_deref(),
            confession => self.confession.as_deref(),
            offer => number(|it| it.offer),
            offer_is_enough => self.haggle.and_then(|it| it.offer.map(|_| it.accepts)),
            price => number(|it| it.price),
            settled => self.haggle.is_some_and(|it| it.is_settled),
            has_named_price => self.haggle.is_some_and(|it| it.last_named.is_some()),
            gives_ground => self.haggle.is_some_and(|it| it.last_named.is_some() && it.last_named != it.price),
            partner_bargains => self.partner_bargains,
            buys => self.haggle.is_some_and(|it| matches!(it.limit, Limit::AtMost(_))),
            asked_for_price => self.is_asked_for_price,
            agreed => number(|it| it.agreed),
            asked_for_limit => self.is_asked_for_limit,
        }
    }

    /// Whether the line has the price that is to be named or taken.
    pub fn has_price(&self, line: &str) -> bool {
        let price = (self.haggle).and_then(|it| it.offer.filter(|_| it.accepts).or(it.price));
        price.is_some_and(|price| text::numbers(line).contains(&price))
    }

    pub fn forbids(&self, sentence: &str) -> bool {
        let is_asserted = !self.denials.are_in(sentence) && !sentence.ends_with('?');
        let topics = text::topics(sentence);
        let tells = !topics.is_disjoint(&self.unspoken)
            || (self.dormant.iter()).any(|it| it.intersection(&topics).count() >= TELLING)
            || is_asserted && !topics.is_disjoint(&self.telltales)
            || self.is_pressed && self.admissions.are_in(sentence);
        let gives_way = self.haggle.is_some_and(|haggle| {
            let Haggle { limit, offer, .. } = haggle;
            let numbers = text::numbers(sentence);
            let is_about_limit = self.is_asked_for_limit || self.limit_words.are_in(sentence);
            let takes_too_little = offer.is_some_and(|it| !limit.allows(it))
                && numbers.is_empty()
                && self.agreements.are_in(sentence);
            let is_on_the_table = haggle.is_settled || haggle.agreed.or(offer).is_some();
            let closes_nothing = !is_on_the_table && self.handshakes.are_in(sentence);
            let is_stray = |&number: &f64| ![haggle.price, offer].contains(&Some(number));
            let names_two_prices = haggle.price.is_some_and(|it| numbers.contains(&it))
                && numbers.iter().any(is_stray);
            is_about_limit && numbers.contains(&limit.number())
                || names_two_prices
                || is_asserted && (takes_too_little || closes_nothing)
                || !self.denials.are_in(sentence) && numbers.iter().any(|&it| !limit.allows(it))
        });
        tells || gives_way
    }
}
