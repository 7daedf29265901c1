//! The prompts that an agent keeps.

use minijinja::{Value, context, value::Serde};

use crate::{
    Author, Bdie, Emotion, Error, Language, Line, Prompt, Prompts, Recollection, Text, View,
};

const STRONG_MOOD: f32 = 0.6;
const MOST_EXAMPLES: usize = 8;

impl View {
    /// One of the agent's prompts, with `lines` past lines at most.
    pub(crate) fn log(&self, log: Log, prompts: &Prompts, lines: usize) -> Result<Prompt, Error> {
        let alone = |name: &str, details| {
            let system = prompts.render(name, &context! { ..details, ..self.public_context() })?;
            Ok(Prompt::default().with(Author::System, system))
        };
        let (section, context) = match log {
            Log::Private => ("reply", self.private_context()),
            Log::Public => ("theory_of_mind", self.public_context()),
            Log::Reading => return alone("reading.system", context! { examples => lines > 0 }),
            Log::Lookup => return alone("lookup.system", context! { examples => lines > 0 }),
            Log::Alone("bark") => return alone("bark.system", self.private_context()),
            Log::Alone(section) => {
                let name = format!("{section}.system");
                return alone(&name, context! { examples => lines > 0 });
            }
            Log::Blank | Log::Act => return alone("guard.system", context! {}),
        };
        let render = |name: &str, details: Value| {
            let context = context! { ..details, ..context.clone() };
            prompts.render(&format!("{section}.{name}"), &context)
        };
        let summary = self.history.summary().text.as_str();
        let mut prompt = Prompt::default()
            .with(Author::System, render("system", context! {})?)
            .with(Author::User, render("scene", context! { summary })?);
        let recent = self.history.recent(lines);
        for (recollection, number) in recent.iter().zip(1..) {
            match recollection {
                Recollection::Heard {
                    speaker,
                    observation,
                    estimate,
                    estimate_is_earlier,
                } => {
                    let details = context! { speaker => speaker.name.as_str(), observation => Serde(observation) };
                    let mut texts = vec![render("heard", details)?];
                    if let (Log::Private, Some(estimate)) = (log, estimate)
                        && (!estimate_is_earlier || number == recent.len())
                    {
                        texts.insert(
                            usize::from(!estimate_is_earlier),
                            self.inferred(prompts, estimate, *estimate_is_earlier)?,
                        );
                    }
                    texts
                        .into_iter()
                        .for_each(|text| prompt.push(Author::User, text));
                }
                Recollection::Said { line, .. } if self.was_confided(line) => {}
                Recollection::Said { line, scores } => {
                    let details =
                        context! { text => line.text.as_str(), emotion => line.shown.as_str() };
                    if log == Log::Public {
                        prompt.push(Author::User, render("said", details)?);
                        continue;
                    }
                    prompt.push(Author::Assistant, render("said", details)?);
                    let named = scores.iter().flat_map(|scores| scores.named());
                    let best_judge = named.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
                    let details = context! { best_judge, scores => Serde(scores) };
                    prompt.push(Author::User, render("decided", details)?);
                }
            }
        }
        Ok(prompt)
    }

    pub(crate) fn inferred(
        &self,
        prompts: &Prompts,
        estimate: &Bdie,
        earlier: bool,
    ) -> Result<Text, Error> {
        let context = context! { tom => Serde(estimate), earlier, ..self.public_context() };
        prompts.render("reply.inferred", &context)
    }

    /// Whether the line told a secret that the present partner has not earned.
    fn was_confided(&self, line: &Line) -> bool {
        let told = line.direction.as_ref();
        let told = told.filter(|it| it.kind == crate::DirectionKind::Confess);
        let mut secrets = self.persona.secrets.iter();
        let secret = told.and_then(|told| secrets.find(|it| told.secret.as_ref() == Some(&it.id)));
        (secret.zip(self.partner())).is_some_and(|(secret, it)| !self.may_tell(secret, it))
    }

    /// What a bystander could know.
    pub(crate) fn public_context(&self) -> Value {
        context! {
            name => self.persona.name.as_str(),
            partner => self.partner().map_or("", |partner| &partner.name),
            others => Serde(&self.names()[1..]),
            setting => self.setting.as_str(),
            language => (self.language != Language::ENGLISH).then(|| self.language.to_string()),
        }
    }

    /// That, and what only the agent knows. Of a kept secret, there is only its cover.
    pub(crate) fn private_context(&self) -> Value {
        let (told, secrets): (Vec<_>, Vec<_>) =
            (self.persona.secrets.iter()).partition(|it| self.is_open(it));
        let known = secrets.iter().filter(|_| self.knows_secrets);
        let is_moody =
            (self.mood.iter()).any(|(it, weight)| it != Emotion::Neutral && weight > STRONG_MOOD);
        let covers = written(secrets.iter().filter_map(|secret| secret.cover.as_ref()));
        let mut goals = Vec::from_iter(self.all_goals());
        goals.retain(|goal| !goal.text.is_empty());
        let own = self.history.recollections().iter();
        let own = own.filter(|line| matches!(line, Recollection::Said { .. }));
        let examples = written(&self.persona.examples);
        let [sold, bought] = [false, true].map(|buys| {
            let dealt = self.wares.iter().filter(|it| it.available() > 0);
            Serde(written(
                dealt.filter(|it| it.buys == buys).map(|it| &it.name),
            ))
        });
        context! {
            aim => goals.first().map(|goal| goal.aim()),
            turn => own.count(),
            role => self.persona.role.as_str(),
            facts => Serde(written(&self.persona.facts)),
            background => self.persona.background.as_str(),
            personality => self.persona.personality.as_str(),
            samples => Serde(&examples[examples.len().saturating_sub(MOST_EXAMPLES)..]),
            sold,
            bought,
            traits => Serde(self.persona.traits.adjectives()),
            knowledge => Serde(written(self.standing_knowledge())),
            goals => Serde(written(goals.iter().map(|goal| &goal.text))),
            has_uncovered_secret => covers.len() < secrets.len(),
            covers => Serde(covers),
            released => Serde(written(told.iter().map(|it| &it.fact))),
            secrets => Serde(written(known.map(|it| &it.fact))),
            situation => Serde(written(&self.facts)),
            recalled => Serde(&self.recalled.knowledge),
            remembered_answers => self.recalled.lines_answer,
            remembered => Serde(&self.recalled.lines),
            trust => self.relationship.trust,
            warmth => self.relationship.warmth,
            mood => is_moody.then(|| self.mood.describe()),
            tom => Serde(self.history.fresh_estimate()),
            leads => self.leads,
            closing => self.closing,
            last_word => self.has_last_word,
            opening => self.history.recollections().is_empty(),
            ..self.public_context()
        }
    }
}

fn written<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let texts = texts.into_iter().map(|text| text.trim());
    texts.filter(|text| !text.is_empty()).collect()
}

/// Each only grows at its end, until it is summarised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Log {
    /// The paper's three layers: system, core, and then the empirical one, turn by turn.
    Private,
    /// The scene and what was said and seen. A model that is told the agent's private text credits
    /// the partner with knowing it, so Theory of Mind reads this instead.
    Public,
    /// How to read a line, with examples. It is the same for every agent.
    Reading,
    /// How to find a question's answer. The request starts with the agent's notes.
    Lookup,
    /// For questions about a line on its own.
    Blank,
    /// For what a line does. A trained reader has a prompt of its own for that question alone.
    Act,
    /// Only the system text of that section of the templates.
    Alone(&'static str),
}
