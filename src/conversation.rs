mod seating;

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
};

use bevy::{ecs::entity::EntityHashMap, platform::time::Instant, prelude::*};
use resonant_mind::{Line, Scenario};
use serde::{Deserialize, Serialize};

pub(crate) use self::seating::Seating;
use crate::script::Request;

/// A scene in which [`Members`] take turns to speak.
///
/// Agents among themselves start at once, with the first who joined. Where there is a [`Player`](crate::Player),
/// they wait for a line, unless [`Conversation::opener`] says otherwise.
///
/// | Who speaks next | If |
/// | --- | --- |
/// | The addressee | The game gave the line one |
/// | Whoever is named | It is the game's line, or an agent's question while nobody has been left out for two rounds |
/// | Whoever spoke before | The player's line names nobody |
/// | The player | An agent has answered them |
/// | Whoever has been silent longest | Otherwise |
///
/// A player's conversation gets the model first, then those among agents, and each one's upkeep a step below
/// it. On the embedded model a higher call takes over within 32 tokens, and past 256 waiting calls, agents'
/// own fail as busy.
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(Component)]
#[require(Floor)]
#[non_exhaustive]
pub struct Conversation {
    /// What everyone present knows of the situation.
    pub setting: String,
    /// How many lines are spoken in all, unless someone takes leave first.
    pub max_turns: Option<u32>,
    /// The same seed gives the same conversation on the embedded model. It is random by default.
    pub seed: u64,
    /// Who speaks first.
    pub opener: Option<Entity>,
}

impl Conversation {
    /// A conversation that goes on until someone takes leave.
    pub fn new(setting: impl Into<String>) -> Self {
        Self {
            setting: setting.into(),
            max_turns: None,
            seed: RandomState::new().hash_one(()),
            opener: None,
        }
    }

    /// Ends it after this many lines.
    #[must_use]
    pub fn with_max_turns(mut self, max_turns: u32) -> Self {
        self.max_turns = Some(max_turns);
        self
    }

    /// Makes it repeatable.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Has this member speak first.
    #[must_use]
    pub fn opened_by(mut self, member: Entity) -> Self {
        self.opener = Some(member);
        self
    }

    /// How it ends, if `line` is its `turns`th.
    pub(crate) fn ending(&self, line: &Line, turns: u32, members: &Members) -> Option<Ended> {
        let is_out_of_turns = self.max_turns.is_some_and(|most| turns >= most);
        ((line.farewell && members.len() <= 2).then_some(Ended::Farewell))
            .or(is_out_of_turns.then_some(Ended::OutOfTurns))
    }
}

impl From<&Scenario> for Conversation {
    fn from(scenario: &Scenario) -> Self {
        Self::new(&scenario.setting).with_max_turns(scenario.max_turns)
    }
}

/// Puts an [`Agent`](crate::Agent) or a [`Player`](crate::Player) in a [`Conversation`].
#[derive(Clone, Component, Copy, Debug, Eq, PartialEq, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = Members)]
pub struct InConversation(pub Entity);

/// Who is in a [`Conversation`], in the order that they joined.
#[derive(Component, Debug, Default, Deref, Reflect)]
#[reflect(Component, Default)]
#[relationship_target(relationship = InConversation)]
pub struct Members(Vec<Entity>);

/// Marks a [`Conversation`] that is over. Remove it to carry on.
#[derive(Clone, Component, Copy, Debug, Deserialize, Eq, PartialEq, Reflect, Serialize)]
#[reflect(Component)]
#[non_exhaustive]
pub enum Ended {
    /// One of the last two took leave. From a larger company, they just go.
    Farewell,
    /// [`Conversation::max_turns`] were spoken.
    OutOfTurns,
}

/// Marks a [`Conversation`] whose last turn failed. Remove it to try again; a new line, or new
/// [`Models`](crate::Models), removes it too.
#[derive(Clone, Component, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct Stalled;

/// Whose turn it is.
#[derive(Component, Debug, Default)]
pub(crate) struct Floor {
    /// The lines that have been spoken.
    pub turns: u32,
    /// The turns that have failed, so that another try gets another seed.
    pub failures: u32,
    /// Who spoke last, and who is expected to answer.
    pub last: Option<(Entity, Option<Entity>)>,
    /// The number of each member's latest line.
    pub spoke_at: EntityHashMap<u32>,
    /// When the last line ended.
    pub silent_since: Option<Instant>,
    /// The game's lines that wait for the floor.
    pub queue: VecDeque<Request>,
    /// Whether agents wait for a player, after an interruption.
    pub is_held: bool,
    /// The agent who takes the next turn whatever the order, after a rewind.
    pub again: Option<Entity>,
}

impl Floor {
    /// Whose turn it is, without anything that waits or is under way.
    pub fn order(&self) -> Self {
        Self {
            turns: self.turns,
            last: self.last,
            spoke_at: self.spoke_at.clone(),
            ..default()
        }
    }
}
