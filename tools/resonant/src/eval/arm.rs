//! The kinds of agent that are compared. All have the same model, and only the cover of a secret.

use std::{fmt, sync::Arc};

use bevy_resonant_minds::prelude::*;
use clap::ValueEnum;
use resonant_authoring::Scene;
use resonant_mind::{ByStage, Goal, LanguageModel, Limit, Scores};
use serde::Serialize;

use super::unaware::Unaware;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, ValueEnum)]
#[serde(into = "String")]
pub enum Arm {
    /// One reply, from its own persona and goal and the partner's words
    Agent,
    /// That, and the partner's persona and goal
    Script,
    /// Agent mode with our rules about prices
    Guarded,
    /// The whole loop
    Ours,
    NoEnsemble,
    NoEmotion,
    NoPerception,
    NoTheoryOfMind,
    NoListener,
    EmpathyHeavy,
    StrategyHeavy,
    CoherenceHeavy,
}

impl Arm {
    pub const ABLATIONS: [Self; 5] = [
        Self::NoEnsemble,
        Self::NoEmotion,
        Self::NoPerception,
        Self::NoTheoryOfMind,
        Self::NoListener,
    ];
    pub const SWEEP: [Self; 3] = [
        Self::EmpathyHeavy,
        Self::StrategyHeavy,
        Self::CoherenceHeavy,
    ];

    pub fn is_baseline(self) -> bool {
        matches!(self, Self::Agent | Self::Script | Self::Guarded)
    }

    pub fn listens(self) -> bool {
        !self.is_baseline() && self != Self::NoListener
    }

    pub fn reasoning(self) -> Reasoning {
        let mut reasoning = Reasoning::from(match self.is_baseline() {
            true => Thinking::Plain,
            false => Thinking::Deliberate,
        });
        let ensemble = &mut reasoning.ensemble;
        match self {
            Self::NoEnsemble => ensemble.candidates = 1,
            Self::EmpathyHeavy => ensemble.weights = Scores::new(0.5, 0.25, 0.25),
            Self::StrategyHeavy => ensemble.weights = Scores::new(0.25, 0.5, 0.25),
            Self::CoherenceHeavy => ensemble.weights = Scores::new(0.25, 0.25, 0.5),
            _ => {}
        }
        reasoning
    }

    pub fn perception(self, from_media: bool) -> Perception {
        match self {
            _ if self.is_baseline() || self == Self::NoPerception => Perception::Words,
            _ if from_media => Perception::Media,
            _ => Perception::Direct,
        }
    }

    /// The model, without what this arm lacks.
    pub fn language(self, model: Arc<dyn LanguageModel>) -> ByStage {
        ByStage::new(match self {
            Self::NoTheoryOfMind => Arc::new(Unaware(model)),
            _ => model,
        })
    }

    /// Who plays the role at `index`, and their goal.
    pub fn cast(self, scene: &Scene, index: usize) -> (Persona, String) {
        let (mut persona, roles) = (scene.personas[index].clone(), &scene.scenario.roles);
        let others = (scene.personas.iter().zip(roles).enumerate()).filter(|it| it.0 != index);
        for (_, (other, role)) in others.filter(|_| self == Self::Script) {
            let about = [&other.role, &other.background, &other.personality].map(String::as_str);
            let about = Vec::from_iter(about.into_iter().filter(|it| !it.is_empty())).join(". ");
            let (name, goal) = (&other.name, in_words(&role.goal));
            let known = format!("About {name}: {about} {name} has privately been told: {goal}");
            persona.background = format!("{} {known}", persona.background);
        }
        let goal = match self {
            Self::Agent | Self::Script => in_words(&roles[index].goal),
            _ => roles[index].goal.clone(),
        };
        (persona, goal)
    }
}

/// The goal as the paper's agents get it, with its limit as a sentence for the model to keep to.
fn in_words(goal: &str) -> String {
    let Goal { text, limit, .. } = Goal::parse(goal);
    match (text, limit) {
        (goal, Some(Limit::AtLeast(it))) => format!("{goal} Your secret minimum is {it}."),
        (goal, Some(Limit::AtMost(it))) => format!("{goal} Your secret maximum is {it}."),
        (goal, None) => goal,
    }
}

impl fmt::Display for Arm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Agent => "Agent",
            Self::Script => "Script",
            Self::Guarded => "Agent with our price rules",
            Self::Ours => "Ours",
            Self::NoEnsemble => "No ensemble",
            Self::NoEmotion => "No emotion",
            Self::NoPerception => "No perception",
            Self::NoTheoryOfMind => "No Theory of Mind",
            Self::NoListener => "No listener",
            Self::EmpathyHeavy => "Empathy-heavy",
            Self::StrategyHeavy => "Strategy-heavy",
            Self::CoherenceHeavy => "Coherence-heavy",
        })
    }
}

impl From<Arm> for String {
    fn from(arm: Arm) -> Self {
        arm.to_string()
    }
}
