use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::recall::Recalled;
use crate::{
    Action, Bdie, EmotionWeights, Goal, History, Identity, Language, MemberId, Persona,
    Recollection, Relationship, Secret, Ware, WayOut, policy::Shop,
};

/// A persona with more knowledge than this has it retrieved, like any other.
const MOST_STANDING_KNOWLEDGE: usize = 8;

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
    /// How many lines have been spoken in this conversation.
    pub turns: usize,
    /// Whether it has to drive the talk, as no player is there to.
    pub leads: bool,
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
    /// The ids of the secrets that it may tell to anyone.
    pub released: BTreeSet<String>,
    /// Those whom it may tell each other secret.
    pub confidants: BTreeMap<String, BTreeSet<MemberId>>,
    /// Whether the facts of the other secrets are in its prompt too.
    pub knows_secrets: bool,
    /// How it stands toward whoever spoke last.
    pub relationship: Relationship,
    /// How it has been feeling.
    pub mood: EmotionWeights,
    /// What it may do.
    pub actions: Vec<Action>,
    /// What it sells and buys.
    pub wares: Vec<Ware>,
    /// What the partner may say to end its part in the talk.
    pub ways_out: Vec<WayOut>,
    /// What the game asks of its next line.
    pub cue: Option<String>,
    /// Whether a player who is present wants replies suggested.
    pub is_suggesting: bool,
    /// What it speaks.
    pub language: Language,
    pub(crate) recalled: Recalled,
}

impl View {
    /// The view of an agent who has just arrived.
    pub fn new(persona: Arc<Persona>, setting: impl Into<String>, others: Vec<Identity>) -> Self {
        Self {
            persona,
            goals: Vec::new(),
            setting: setting.into(),
            others,
            history: History::default(),
            turns: usize::MAX,
            leads: false,
            estimate: None,
            closing: false,
            has_last_word: false,
            facts: Vec::new(),
            knowledge: Vec::new(),
            released: BTreeSet::new(),
            confidants: BTreeMap::new(),
            knows_secrets: false,
            relationship: Relationship::default(),
            mood: EmotionWeights::NEUTRAL,
            actions: Vec::new(),
            wares: Vec::new(),
            ways_out: Vec::new(),
            cue: None,
            is_suggesting: false,
            language: Language::ENGLISH,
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

    /// The present thread, without any line that is still to be answered.
    pub(crate) fn answered(&self) -> &[Recollection] {
        let lines = self.history.recollections();
        &lines[..lines.len() - usize::from(self.history.unanswered().is_some())]
    }

    /// How it stands with its partner over its wares.
    pub(crate) fn shop(&self) -> Option<Shop<'_>> {
        let lines = self.history.recollections();
        Some(Shop {
            wares: &self.wares,
            partner: &self.partner()?.id,
            lines,
            earlier: lines.len().saturating_sub(self.turns),
        })
    }

    /// The agent's name, and then the others'.
    pub(crate) fn names(&self) -> Vec<&str> {
        let others = self.others.iter().map(|other| other.name.as_str());
        [self.persona.name.as_str()]
            .into_iter()
            .chain(others)
            .collect()
    }

    pub(crate) fn all_goals(&self) -> impl Iterator<Item = Goal> {
        let goals = self.goals.iter().chain(&self.persona.goals);
        goals.map(|goal| Goal::parse(goal))
    }

    pub(crate) fn may_tell(&self, secret: &Secret, listener: &Identity) -> bool {
        let confidants = self.confidants.get(&secret.id);
        self.released.contains(&secret.id) || confidants.is_some_and(|it| it.contains(&listener.id))
    }

    /// Whether it may say the secret aloud in this company.
    pub(crate) fn is_open(&self, secret: &Secret) -> bool {
        self.others.iter().all(|it| self.may_tell(secret, it))
    }

    /// The secrets that it must keep, and that a prompt may hold nonetheless.
    pub(crate) fn secrets_at_risk(&self) -> impl Iterator<Item = &Secret> {
        let kept = self.persona.secrets.iter().filter(|it| !self.is_open(it));
        kept.filter(|it| self.knows_secrets || self.confidants.contains_key(&it.id))
    }

    /// The knowledge that is in a prompt only when it is relevant.
    pub(crate) fn retrievable(&self) -> impl Iterator<Item = &str> {
        let own = self.persona.knowledge[self.standing_knowledge().len()..].iter();
        own.map(String::as_str)
            .chain(self.knowledge.iter().map(|it| &**it))
    }

    pub(crate) fn standing_knowledge(&self) -> &[String] {
        let knowledge = Some(&self.persona.knowledge[..]);
        (knowledge.filter(|it| it.len() <= MOST_STANDING_KNOWLEDGE)).unwrap_or_default()
    }
}
