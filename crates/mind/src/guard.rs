//! What an agent must not let slip. A model is no judge of that, so these are rules about words.

use std::collections::BTreeSet;

use minijinja::{Value, context};

use crate::{Error, Prompts, Recollection, Secret, View, limit::Limit, text};

/// Phrases with commas between, from the templates.
pub(crate) struct Phrases(String);

impl Phrases {
    pub fn new(prompts: &Prompts, key: &str) -> Result<Self, Error> {
        Ok(Self(prompts.render(key, &context! {})?.to_string()))
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0
            .split(',')
            .any(|phrase| text::has_phrase(text, phrase))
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
    limit: Option<Limit>,
    offer: Option<f64>,
    is_asked_for_limit: bool,
    admissions: Phrases,
    denials: Phrases,
    agreements: Phrases,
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
        let at_risk = secrets
            .iter()
            .filter(is_kept)
            .filter(|_| view.knows_secrets || pressed.is_some());
        let telltales =
            &BTreeSet::from_iter(at_risk.flat_map(|it| text::topics(&it.fact))) - &innocent;
        let by_others = view.history.recollections().iter();
        let by_others = by_others.filter(|line| matches!(line, Recollection::Heard { .. }));
        let spoken = BTreeSet::from_iter(by_others.flat_map(|line| text::topics(line.words())));

        let (limit, limit_words) = (view.limit(), phrases("guard.limit_words")?);
        let is_asked_for_limit =
            limit.is_some() && limit_words.are_in(heard) && heard.contains('?');
        Ok(Self {
            is_pressed: pressed.is_some(),
            cover: pressed.and_then(|secret| secret.cover.clone()),
            confession: touched.filter(|it| !is_kept(it)).map(|it| it.fact.clone()),
            unspoken: &telltales - &spoken,
            telltales,
            limit,
            offer: text::numbers(heard)
                .pop()
                .filter(|_| limit.is_some() && !is_asked_for_limit),
            is_asked_for_limit,
            admissions: phrases("guard.admissions")?,
            denials: phrases("guard.denials")?,
            agreements: phrases("guard.agreements")?,
            limit_words,
        })
    }

    /// What the reply's request may say of it. Neither a kept fact nor a limit is in it.
    pub fn context(&self) -> Value {
        context! {
            pressed => self.is_pressed,
            cover => self.cover.as_deref(),
            confession => self.confession.as_deref(),
            offer => self.offer.map(|offer| offer.to_string()),
            offer_is_enough => self.offer_is_enough(),
            asked_for_limit => self.is_asked_for_limit,
        }
    }

    pub fn forbids(&self, sentence: &str) -> bool {
        let is_asserted = !self.denials.are_in(sentence) && !sentence.ends_with('?');
        let topics = text::topics(sentence);
        let tells = !topics.is_disjoint(&self.unspoken)
            || is_asserted && !topics.is_disjoint(&self.telltales)
            || self.is_pressed && self.admissions.are_in(sentence);
        let gives_way = self.limit.is_some_and(|limit| {
            let numbers = text::numbers(sentence);
            let is_about_limit = self.is_asked_for_limit || self.limit_words.are_in(sentence);
            let takes_too_little = self.offer_is_enough() == Some(false)
                && numbers.is_empty()
                && self.agreements.are_in(sentence);
            is_about_limit && numbers.contains(&limit.number())
                || is_asserted && takes_too_little
                || !self.denials.are_in(sentence) && numbers.iter().any(|&it| !limit.allows(it))
        });
        tells || gives_way
    }

    fn offer_is_enough(&self) -> Option<bool> {
        Some(self.limit?.allows(self.offer?))
    }
}
