use std::{collections::BTreeSet, sync::Arc};

use minijinja::{Value, context, value::Serde};

use crate::{
    Action, Bdie, Emotion, EmotionWeights, History, Identity, Persona, Recollection, Relationship,
    limit::Limit, recall::Recalled, text,
};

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
    pub setting: String,
    /// The others who are present.
    pub others: Vec<Identity>,
    /// What it has heard and said.
    pub history: History,
    /// Its latest estimate of the mind of whoever spoke last.
    pub estimate: Option<Bdie>,
    /// Whether its next line is the last that it gets.
    pub closing: bool,
    /// Whether its next line is the last of all.
    pub has_last_word: bool,
    /// What the game says is true now. All of it is read each turn.
    pub facts: Vec<String>,
    /// What else it knows. Only what bears on the latest line is read.
    pub knowledge: Vec<Arc<str>>,
    /// The ids of the secrets that it may now tell.
    pub released: BTreeSet<String>,
    /// Whether the facts of the other secrets are in its prompt too.
    pub knows_secrets: bool,
    /// How it stands toward whoever spoke last.
    pub relationship: Relationship,
    /// How it has been feeling.
    pub mood: EmotionWeights,
    /// What it may do.
    pub actions: Vec<Action>,
    /// What it meant to do in this turn, and may not.
    pub refusal: Option<Refusal>,
    pub(crate) recalled: Recalled,
}

/// The game's no to a deed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// What the agent meant to do.
    pub action: Action,
    /// Why it cannot, in words that the agent may use.
    pub reason: String,
}

impl Refusal {
    /// A refusal from its parts.
    pub fn new(action: Action, reason: impl Into<String>) -> Self {
        Self {
            action,
            reason: reason.into(),
        }
    }
}

/// A persona with more knowledge than this has it retrieved, like any other.
const MOST_STANDING_KNOWLEDGE: usize = 8;
const STRONG_MOOD: f32 = 0.6;

impl View {
    /// The view of an agent who has just arrived.
    pub fn new(persona: Arc<Persona>, setting: impl Into<String>, others: Vec<Identity>) -> Self {
        Self {
            persona,
            goals: Vec::new(),
            setting: setting.into(),
            others,
            history: History::default(),
            estimate: None,
            closing: false,
            has_last_word: false,
            facts: Vec::new(),
            knowledge: Vec::new(),
            released: BTreeSet::new(),
            knows_secrets: false,
            relationship: Relationship::default(),
            mood: EmotionWeights::NEUTRAL,
            actions: Vec::new(),
            refusal: None,
            recalled: Recalled::default(),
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

    /// Its goals, without their limits.
    pub(crate) fn open_goals(&self) -> Vec<String> {
        let goals = self.goals.iter().chain(&self.persona.goals);
        goals.map(|goal| Limit::split_from(goal).0).collect()
    }

    /// The first goal that has a limit, and that limit.
    pub(crate) fn limited_goal(&self) -> Option<(String, Limit)> {
        let goals = self.goals.iter().chain(&self.persona.goals);
        (goals.map(|goal| Limit::split_from(goal))).find_map(|(goal, limit)| Some((goal, limit?)))
    }

    /// The knowledge that is in a prompt only when it is relevant.
    pub(crate) fn retrievable(&self) -> impl Iterator<Item = &str> {
        let own = self.persona.knowledge[self.standing_knowledge().len()..].iter();
        own.map(String::as_str)
            .chain(self.knowledge.iter().map(|it| &**it))
    }

    /// The rest of what it may freely speak of.
    pub(crate) fn innocent_texts(&self) -> impl Iterator<Item = &str> {
        let Persona {
            role,
            background,
            facts,
            secrets,
            ..
        } = &*self.persona;
        let tellable = secrets
            .iter()
            .filter_map(|it| match self.released.contains(&it.id) {
                true => Some(&it.fact),
                false => it.cover.as_ref(),
            });
        let lists = facts
            .iter()
            .chain(&self.facts)
            .chain(self.standing_knowledge());
        let texts = [role, background, &self.setting]
            .into_iter()
            .chain(lists)
            .chain(tellable);
        texts.map(String::as_str).chain(self.names())
    }

    fn standing_knowledge(&self) -> &[String] {
        let knowledge = Some(&self.persona.knowledge[..]);
        (knowledge.filter(|it| it.len() <= MOST_STANDING_KNOWLEDGE)).unwrap_or_default()
    }

    /// What a bystander could know.
    pub(crate) fn public_context(&self) -> Value {
        context! {
            name => self.persona.name.as_str(),
            partner => self.partner().map_or("", |partner| &partner.name),
            others => Serde(&self.names()[1..]),
            setting => self.setting.as_str(),
        }
    }

    /// That, and what only the agent knows. Of a kept secret, there is only its cover.
    pub(crate) fn private_context(&self) -> Value {
        let (told, secrets): (Vec<_>, Vec<_>) =
            (self.persona.secrets.iter()).partition(|it| self.released.contains(&it.id));
        let known = secrets.iter().filter(|_| self.knows_secrets);
        let is_moody =
            (self.mood.iter()).any(|(it, weight)| it != Emotion::Neutral && weight > STRONG_MOOD);
        let covers = secrets.iter().filter_map(|secret| secret.cover.as_ref());
        let covers = written(covers);
        let goals = self.open_goals();
        let goals = written(&goals);
        // The rest of a goal is the private reason for it, which a reminder would only draw out.
        let aim = (goals.first()).and_then(|goal| text::sentences(goal).first().copied());
        let own = self.history.recollections().iter();
        let own = own.filter(|line| matches!(line, Recollection::Said { .. }));
        context! {
            aim,
            turn => own.count(),
            role => self.persona.role.as_str(),
            facts => Serde(written(&self.persona.facts)),
            background => self.persona.background.as_str(),
            personality => self.persona.personality.as_str(),
            traits => Serde(self.persona.traits.adjectives()),
            knowledge => Serde(written(self.standing_knowledge())),
            goals => Serde(&goals),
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
            refused => self.refusal.as_ref().map(|it| it.action.description.as_str()),
            reason => self.refusal.as_ref().map(|it| it.reason.as_str()),
            tom => Serde(self.history.fresh_estimate()),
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
