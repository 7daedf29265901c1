//! What an agent knows, hides and feels, for a game to read and set.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::prelude::*;
use resonant_mind::{EmotionWeights, Manner, MemberId, Proposal, Relationship, Secret};
use serde::{Deserialize, Serialize};

/// How much of each line's feeling goes into the mood.
const MOOD_SWING: f32 = 0.25;

/// What is true now, such as the place, the hour and what the player carries. The model reads all of
/// it in every turn, so keep it to a few short sentences, and put the rest in [`Lore`].
#[derive(Clone, Component, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(Component, Default)]
pub struct Facts(pub Vec<String>);

impl<T: Into<String>> FromIterator<T> for Facts {
    fn from_iter<I: IntoIterator<Item = T>>(facts: I) -> Self {
        Self(facts.into_iter().map(Into::into).collect())
    }
}

/// What an agent has always known, a sentence or two an entry. The entries that bear on a line are
/// found by meaning. Clones share their text, and it is not saved.
#[derive(Clone, Component, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
pub struct Lore(pub Vec<Arc<str>>);

impl<T: Into<Arc<str>>> FromIterator<T> for Lore {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        Self(entries.into_iter().map(Into::into).collect())
    }
}

/// The events of the world that an agent has learned of. They are found as [`Lore`] is, and saved.
#[derive(Clone, Component, Debug, Default, Deref, Deserialize, PartialEq, Reflect, Serialize)]
#[reflect(Component, Default)]
#[serde(transparent)]
pub struct News(Vec<String>);

impl News {
    /// Tells this agent, and no other.
    pub fn learn(&mut self, event: impl Into<String>) {
        let event = event.into();
        self.0.retain(|known| *known != event);
        self.0.push(event);
    }
}

/// Which of its persona's secrets an agent may tell. Until then, no prompt holds the fact.
///
/// A line presses on a secret if it is near the fact or the cover in meaning, or is read as prying. The agent
/// then confesses or covers, unless another of its notes answers the question. Covering, it shows the emotion
/// that it chose, and fear flickers over its face for half a second: more with neuroticism, less with
/// conscientiousness.
#[derive(Clone, Component, Debug, Default, Deserialize, PartialEq, Reflect, Serialize)]
#[reflect(opaque, Component, Debug, Default, Deserialize, Serialize)]
pub struct Secrets {
    pub(crate) released: BTreeSet<String>,
    evidence: BTreeSet<String>,
    /// Those whom it may tell each secret that is not released to all.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) confidants: BTreeMap<String, BTreeSet<MemberId>>,
}

impl Secrets {
    /// Lets the agent tell anyone the secret with this id, from its next turn.
    pub fn release(&mut self, id: impl Into<String>) {
        self.released.insert(id.into());
    }

    /// Lets the agent tell it to this one alone, as their trust does when it meets the secret's rule.
    pub fn release_to(&mut self, id: impl Into<String>, confidant: MemberId) {
        (self.confidants.entry(id.into()).or_default()).insert(confidant);
    }

    /// Whether the agent may tell it to someone.
    pub fn is_released(&self, id: &str) -> bool {
        self.released.contains(id) || self.confidants.contains_key(id)
    }

    /// Whether the agent may tell it to `listener`.
    pub fn is_released_to(&self, id: &str, listener: &MemberId) -> bool {
        self.released.contains(id)
            || self
                .confidants
                .get(id)
                .is_some_and(|it| it.contains(listener))
    }

    /// Those who meet the secret's rule and may not be told yet. `None` is everyone.
    pub(crate) fn newly_earned(
        &self,
        secret: &Secret,
        feelings: &Feelings,
    ) -> Vec<Option<MemberId>> {
        let Some(rule) = secret
            .release
            .as_ref()
            .filter(|_| !self.released.contains(&secret.id))
        else {
            return Vec::new();
        };
        if !rule.evidence.is_empty() && rule.evidence.iter().all(|it| self.evidence.contains(it)) {
            return vec![None];
        }
        let trusted = feelings
            .relationships
            .iter()
            .filter(|(other, relationship)| {
                rule.trust.is_some_and(|least| relationship.trust >= least)
                    && !self.is_released_to(&secret.id, other)
            });
        trusted.map(|(other, _)| Some(other.clone())).collect()
    }

    /// Notes that the agent was shown something that a secret's `release` may name.
    pub fn show(&mut self, evidence: impl Into<String>) {
        self.evidence.insert(evidence.into());
    }
}

/// Puts the facts of an agent's secrets in its prompt, so that a strong model can lie well. The model
/// is then asked whether each draft gives one away, which it can get wrong, and no line is streamed.
#[derive(Clone, Component, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct KnowsSecrets;

/// An agent's mood, and how it stands toward each partner. Both drift with what it feels as it talks.
///
/// Each line moves trust and warmth by up to 0.06, and as much again if the partner was kind or rude.
#[derive(Clone, Component, Debug, Default, Deserialize, PartialEq, Reflect, Serialize)]
#[reflect(opaque, Component, Debug, Default, Deserialize, Serialize)]
pub struct Feelings {
    /// A strong one colours its replies.
    pub mood: EmotionWeights,
    relationships: BTreeMap<MemberId, Relationship>,
}

impl Feelings {
    /// How it stands toward `other`.
    pub fn toward(&self, other: &MemberId) -> Relationship {
        self.relationships.get(other).copied().unwrap_or_default()
    }

    /// Sets that. Each part is kept from 0 to 1.
    pub fn set(&mut self, other: MemberId, Relationship { trust, warmth, .. }: Relationship) {
        let [trust, warmth] =
            [trust, warmth].map(|it| if it.is_nan() { 0.5 } else { it.clamp(0., 1.) });
        self.relationships
            .insert(other, Relationship::new(trust, warmth));
    }

    /// Takes in what it felt as it answered, and how the partner came across.
    pub(crate) fn absorb(&mut self, felt: Option<EmotionWeights>, answer: &Proposal) {
        self.mood = felt.map_or(self.mood, |felt| self.mood.mix(felt, MOOD_SWING));
        let Some(other) = answer.line.addressee.clone() else {
            return;
        };
        let relationship = self.relationships.entry(other).or_default();
        if let Some(felt) = felt {
            relationship.absorb(felt);
        }
        match answer.reading.as_ref().and_then(|it| it.manner) {
            Some(Manner::Kind) => relationship.shift(1., 1.),
            Some(Manner::Rude) => relationship.shift(-0.5, -1.),
            _ => {}
        }
    }
}
