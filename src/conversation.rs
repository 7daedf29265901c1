use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
};

use bevy::{platform::time::Instant, prelude::*};
use resonant_mind::{Line, Scenario};

use crate::{
    Agent, Member, Player,
    perceive::Hearing,
    turn::{Approved, CurrentTurn, Turn, TurnIn},
};

/// A scene in which [`Members`] take turns to speak.
///
/// Agents among themselves start at once, with the first who joined. Where there is a [`Player`],
/// they wait for a line, unless [`Conversation::opener`] says otherwise.
#[derive(Clone, Component, Debug)]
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
}

impl From<&Scenario> for Conversation {
    fn from(scenario: &Scenario) -> Self {
        Self::new(&scenario.setting).with_max_turns(scenario.max_turns)
    }
}

/// Puts an [`Agent`] or a [`Player`] in a [`Conversation`].
#[derive(Clone, Component, Copy, Debug, Eq, PartialEq)]
#[relationship(relationship_target = Members)]
pub struct InConversation(pub Entity);

/// Who is in a [`Conversation`], in the order that they joined.
#[derive(Component, Debug, Default, Deref)]
#[relationship_target(relationship = InConversation)]
pub struct Members(Vec<Entity>);

/// Marks a [`Conversation`] that is over. Remove it to carry on.
#[derive(Clone, Component, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Ended {
    /// Someone took leave.
    Farewell,
    /// [`Conversation::max_turns`] were spoken.
    OutOfTurns,
}

/// Marks a [`Conversation`] whose last turn failed. Remove it to try again; a new line, or new
/// [`Models`](crate::Models), removes it too.
#[derive(Clone, Component, Copy, Debug)]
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
    /// When the last line ended.
    pub silent_since: Option<Instant>,
    /// Authored lines that wait for the floor.
    pub queue: VecDeque<(Entity, Line)>,
}

pub(crate) fn give_floor(
    mut commands: Commands,
    conversations: Query<
        (Entity, &Conversation, &Members, &mut Floor, Has<Stalled>),
        (Without<CurrentTurn>, Without<Ended>),
    >,
    busy: Query<(), Or<(With<Hearing>, (With<Agent>, Without<Member>))>>,
    players: Query<(), With<Player>>,
    agents: Query<(), With<Agent>>,
    seated: Query<(), With<Member>>,
) {
    for (entity, conversation, members, mut floor, stalled) in conversations {
        if members.iter().any(|member| busy.contains(member)) {
            continue;
        }
        let present: Vec<_> = members
            .iter()
            .filter(|&member| seated.contains(member))
            .collect();
        let next = match floor.last {
            None if present.iter().any(|&member| players.contains(member)) => conversation.opener,
            None => conversation.opener.or(present.first().copied()),
            Some((speaker, expected)) => expected
                .filter(|expected| present.contains(expected))
                .or_else(|| {
                    let after = present
                        .iter()
                        .position(|&member| member == speaker)
                        .map_or(0, |at| at + 1);
                    present.get(after).or(present.first()).copied()
                }),
        };
        let next = next.filter(|next| agents.contains(*next) && present.contains(next));
        // One who has only just been spawned is seated next frame.
        floor.queue.retain(|(speaker, _)| members.contains(speaker));
        let turn =
            |speaker, floor: &Floor| (Turn::new(speaker, floor, present.len()), TurnIn(entity));

        if let Some(&(speaker, _)) = floor.queue.front() {
            if let Some((_, line)) = floor.queue.pop_front_if(|_| present.contains(&speaker)) {
                commands.spawn((turn(speaker, &floor), Approved(line.into())));
                commands.entity(entity).try_remove::<Stalled>();
            }
        } else if let Some(speaker) = next.filter(|_| !stalled && present.len() > 1) {
            commands.spawn(turn(speaker, &floor));
        }
    }
}
