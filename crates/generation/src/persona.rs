//! From a few facts to a whole persona.

use resonant_mind::{BigFive, Error, ErrorKind, Persona, Secret, derive_seed, text};
use serde_json::json;

use crate::{
    FactChecker, Generator, about,
    keywords::{keywords, random_traits},
};

/// How often a fact or a story is written before it is left out.
const TRIES: usize = 3;
/// Every new sentence is checked against each of them.
const MOST_FACTS: usize = 50;
/// A small model doubts even a plain contradiction, so it overrules the checker only when it is sure.
const LEAST_CLASH: f32 = 0.03;

/// A persona that was filled in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enriched {
    /// All that it had, and what was written.
    pub persona: Persona,
    /// Each sentence that was thrown out, with the one that it contradicts.
    pub contradictions: Vec<(String, String)>,
}

impl Generator {
    /// Adds facts that contradict no others. Then it writes the background, the personality and a
    /// secret, where there are none. A persona with no personality whose traits are all medium gets
    /// random traits. The checks block for a moment each.
    pub async fn enrich(&self, persona: Persona, checker: &FactChecker) -> Result<Enriched, Error> {
        if persona.name.trim().is_empty() || persona.facts.len() > MOST_FACTS {
            let message =
                format!("a persona to enrich needs a name, and {MOST_FACTS} facts at most");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        let leads = self
            .prompts
            .text("fact.leads", &about(&persona))?
            .to_string();
        let mut rich = Enriched {
            persona,
            contradictions: Vec::new(),
        };
        for lead in leads.lines() {
            if !rich.persona.facts.iter().any(|it| it.starts_with(lead)) {
                let fact = self
                    .consistent(&mut rich, checker, ("fact", lead), 1)
                    .await?;
                rich.persona.facts.extend(fact);
            }
        }
        if rich.persona.background.trim().is_empty() {
            let story = self
                .consistent(&mut rich, checker, ("background", ""), 2)
                .await?;
            rich.persona.background = story.unwrap_or_default();
        }
        if rich.persona.personality.trim().is_empty() {
            let persona = &mut rich.persona;
            let mut random = fastrand::Rng::with_seed(derive_seed(self.seed, &persona.name));
            if persona.traits == BigFive::default() {
                persona.traits = random_traits(&mut random);
            }
            let mut about = about(persona);
            about["keywords"] = keywords(persona.traits, &mut random).into();
            persona.personality = self.write(("persona", "personality"), about, 2).await?;
        }
        if rich.persona.secrets.is_empty() {
            let name = rich.persona.name.clone();
            let fact = self
                .consistent(&mut rich, checker, ("secret", &name), 1)
                .await?;
            (rich.persona.secrets).extend(fact.map(|fact| Secret::new("secret", fact)));
        }
        Ok(rich)
    }

    /// `lead` and what the model makes of `section`, written again while it contradicts what is known.
    async fn consistent(
        &self,
        rich: &mut Enriched,
        checker: &FactChecker,
        (section, lead): (&str, &str),
        sentences: usize,
    ) -> Result<Option<String>, Error> {
        let persona = &rich.persona;
        let mut known = text::sentences(&persona.background);
        known.extend(persona.facts.iter().map(String::as_str));
        'tries: for attempt in 0..TRIES {
            let mut about = about(persona);
            (about["lead"], about["attempt"]) = (lead.into(), attempt.into());
            let rest = self.write(("persona", section), about, sentences).await?;
            let written = format!("{lead} {rest}");
            for new in text::sentences(&written) {
                for &old in &known {
                    if checker.contradict(old, new)? && self.confirms_clash(old, new).await? {
                        rich.contradictions.push((new.into(), old.into()));
                        continue 'tries;
                    }
                }
            }
            return Ok(Some(written.trim().into()));
        }
        Ok(None)
    }

    /// The checker takes two unusual facts about one person for rivals, so the model has a say too.
    async fn confirms_clash(&self, old: &str, new: &str) -> Result<bool, Error> {
        let pair = json!({ "old": old, "new": new });
        let text = |key| self.prompts.text(key, &pair).map(Into::into);
        let (texts, questions) = (vec![text("clash.pair")?], vec![text("clash.question")?]);
        let mut call = self.call("clash", &pair)?;
        call.temperature = 0.;
        let chances = self.model.judge(call, texts, questions).await?.concat();
        Ok(chances.iter().any(|&chance| chance > LEAST_CLASH))
    }
}
