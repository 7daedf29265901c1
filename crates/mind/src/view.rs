use std::sync::Arc;

use minijinja::{Value, context, value::Serde};

use crate::{Author, Bdie, Error, History, Identity, Persona, Prompt, Prompts, Recollection};

/// Everything that one agent reasons from. It holds nothing of another agent but their
/// [`Identity`] and what was observed of them, so no prompt can.
#[derive(Clone, Debug)]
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

    /// The paper's three layers: system, core, and then the empirical one, turn by turn.
    pub(crate) fn private_log(&self, prompts: &Prompts, lines: usize) -> Result<Prompt, Error> {
        let context = self.private_context();
        let mut log = Prompt::default()
            .with(Author::System, prompts.render("reply.system", &context)?)
            .with(Author::User, prompts.render("reply.scene", &context)?);
        for recollection in self.history.recent(lines) {
            match recollection {
                Recollection::Heard {
                    speaker,
                    observation,
                    inference,
                } => {
                    let context = context! { speaker => speaker.name.as_str(), observation => Serde(observation), ..context.clone() };
                    log.push(Author::User, prompts.render("reply.heard", &context)?);
                    if let Some(tom) = inference {
                        let context = context! { tom => Serde(tom), ..context };
                        log.push(Author::User, prompts.render("reply.inferred", &context)?);
                    }
                }
                Recollection::Said { line, scores } => {
                    let context = context! { text => line.text.as_str(), emotion => line.felt.as_str(), ..context.clone() };
                    log.push(Author::Assistant, prompts.render("reply.said", &context)?);
                    let best = scores.and_then(|scores| {
                        scores
                            .named()
                            .into_iter()
                            .max_by(|a, b| a.1.total_cmp(&b.1))
                    });
                    if let Some((best_judge, _)) = best {
                        let context = context! { best_judge, scores => Serde(scores), ..context };
                        log.push(Author::User, prompts.render("reply.decided", &context)?);
                    }
                }
            }
        }
        Ok(log)
    }

    /// The scene and what was said and seen. A model that is told the agent's private text credits
    /// the partner with knowing it, so Theory of Mind reads this instead.
    pub(crate) fn public_log(&self, prompts: &Prompts, lines: usize) -> Result<Prompt, Error> {
        let context = self.public_context();
        let mut log = Prompt::default()
            .with(
                Author::System,
                prompts.render("theory_of_mind.system", &context)?,
            )
            .with(
                Author::User,
                prompts.render("theory_of_mind.scene", &context)?,
            );
        for recollection in self.history.recent(lines) {
            let text = match recollection {
                Recollection::Heard { speaker, observation, .. } => prompts.render(
                    "theory_of_mind.heard",
                    &context! { speaker => speaker.name.as_str(), observation => Serde(observation), ..context.clone() },
                ),
                Recollection::Said { line, .. } => prompts.render(
                    "theory_of_mind.said",
                    &context! { text => line.text.as_str(), ..context.clone() },
                ),
            };
            log.push(Author::User, text?);
        }
        Ok(log)
    }
}

fn written<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let texts = texts.into_iter().map(|text| text.trim());
    texts.filter(|text| !text.is_empty()).collect()
}
