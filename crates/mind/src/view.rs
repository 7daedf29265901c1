use std::sync::Arc;

use minijinja::{Value, context, value::Serde};

use crate::{Author, Bdie, Error, History, Identity, Persona, Prompt, Prompts, Recollection, Text};

/// Everything that one agent reasons from. It holds nothing of another agent but their
/// [`Identity`] and what was observed of them, so no prompt can.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Who the agent is.
    pub persona: Arc<Persona>,
    /// What it wants here, besides its persona's own goals.
    pub goals: Vec<String>,
    /// What everyone present knows of the situation.
    pub scene: String,
    /// The others who are present.
    pub others: Vec<Identity>,
    /// What it has heard and said.
    pub history: History,
    /// Its latest estimate of the mind of whoever spoke last.
    pub estimate: Option<Bdie>,
    /// Whether its next line is the last that it gets.
    pub closing: bool,
}

impl View {
    /// The view of an agent who has just arrived.
    pub fn new(persona: Arc<Persona>, scene: impl Into<String>, others: Vec<Identity>) -> Self {
        Self {
            persona,
            goals: Vec::new(),
            scene: scene.into(),
            others,
            history: History::default(),
            estimate: None,
            closing: false,
        }
    }

    /// Whom the agent is answering: whoever it last heard, or else the first of the others.
    pub fn partner(&self) -> Option<&Identity> {
        let mut latest_first = self.history.recollections().iter().rev();
        let heard = latest_first.find_map(|recollection| match recollection {
            Recollection::Heard { speaker, .. } => {
                self.others.iter().find(|other| other.id == speaker.id)
            }
            Recollection::Said { .. } => None,
        });
        heard.or(self.others.first())
    }

    /// Whether the latest line is that of someone who is still present.
    pub fn is_answering(&self) -> bool {
        let unanswered = self.history.unanswered();
        unanswered
            .is_some_and(|(speaker, _)| self.others.iter().any(|other| other.id == speaker.id))
    }

    /// The agent's name, and then the others'.
    pub(crate) fn names(&self) -> Vec<&str> {
        let others = self.others.iter().map(|other| other.name.as_str());
        [self.persona.name.as_str()]
            .into_iter()
            .chain(others)
            .collect()
    }

    /// What a bystander could know.
    pub(crate) fn public_context(&self) -> Value {
        context! {
            name => self.persona.name.as_str(),
            partner => self.partner().map_or("", |partner| &partner.name),
            others => Serde(&self.names()[1..]),
            scene => self.scene.as_str(),
        }
    }

    /// That, and what only the agent knows. Of a secret, there is only its cover.
    pub(crate) fn private_context(&self) -> Value {
        let Persona { secrets, goals, .. } = &*self.persona;
        let covers = secrets.iter().filter_map(|secret| secret.cover.as_ref());
        let covers = written(covers);
        context! {
            role => self.persona.role.as_str(),
            facts => Serde(written(&self.persona.facts)),
            background => self.persona.background.as_str(),
            personality => self.persona.personality.as_str(),
            traits => Serde(self.persona.traits.adjectives()),
            knowledge => Serde(written(&self.persona.knowledge)),
            goals => Serde(written(self.goals.iter().chain(goals))),
            has_uncovered_secret => covers.len() < secrets.len(),
            covers => Serde(covers),
            closing => self.closing,
            opening => self.history.recollections().is_empty(),
            ..self.public_context()
        }
    }

    /// One of the agent's prompts, with `lines` past lines at most.
    pub(crate) fn log(&self, log: Log, prompts: &Prompts, lines: usize) -> Result<Prompt, Error> {
        let (section, context) = match log {
            Log::Private => ("reply", self.private_context()),
            Log::Public => ("theory_of_mind", self.public_context()),
            Log::Blank => {
                let system = prompts.render("farewell.system", &self.public_context())?;
                return Ok(Prompt::default().with(Author::System, system));
            }
        };
        let render = |name: &str, details: Value| {
            let context = context! { ..details, ..context.clone() };
            prompts.render(&format!("{section}.{name}"), &context)
        };
        let summary = self.history.summary().text.as_str();
        let mut prompt = Prompt::default()
            .with(Author::System, render("system", context! {})?)
            .with(Author::User, render("scene", context! { summary })?);
        for recollection in self.history.recent(lines) {
            match recollection {
                Recollection::Heard {
                    speaker,
                    observation,
                    inference,
                    inferred_earlier,
                } => {
                    let details = context! { speaker => speaker.name.as_str(), observation => Serde(observation) };
                    let mut texts = vec![render("heard", details)?];
                    if let (Log::Private, Some(estimate)) = (log, inference) {
                        texts.insert(
                            usize::from(!inferred_earlier),
                            self.inferred(prompts, estimate)?,
                        );
                    }
                    texts
                        .into_iter()
                        .for_each(|text| prompt.push(Author::User, text));
                }
                Recollection::Said { line, scores } => {
                    let details =
                        context! { text => line.text.as_str(), emotion => line.felt.as_str() };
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

    pub(crate) fn inferred(&self, prompts: &Prompts, estimate: &Bdie) -> Result<Text, Error> {
        let context = context! { tom => Serde(estimate), ..self.public_context() };
        prompts.render("reply.inferred", &context)
    }
}

/// The prompts that an agent keeps. Each only grows at its end, until it is summarised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Log {
    /// The paper's three layers: system, core, and then the empirical one, turn by turn.
    Private,
    /// The scene and what was said and seen. A model that is told the agent's private text credits
    /// the partner with knowing it, so Theory of Mind reads this instead.
    Public,
    /// For questions about a line on its own.
    Blank,
}

fn written<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let texts = texts.into_iter().map(|text| text.trim());
    texts.filter(|text| !text.is_empty()).collect()
}
