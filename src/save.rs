//! All that agents remember, as one value for a game's save file.

mod file;

use std::collections::{BTreeMap, BTreeSet};

use bevy::{ecs::query::QueryData, prelude::*};
use resonant_mind::MemberId;
use serde::{Deserialize, Serialize};

pub use self::file::SaveFile;
use crate::{
    Agent, Ended, Feelings, Member, Members, Memory, News, Player, Secrets, StableId, Stalled,
    TheoryOfMind,
    conversation::Floor,
    express::Reacting,
    perceive::{Hearing, Unestimated},
    reason::{Forethought, Upkeep},
    turn::CurrentTurn,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Absent>()
        .add_observer(wake)
        .add_observer(put_away);
}

/// Every agent's [`Memory`], [`TheoryOfMind`], [`Feelings`], [`Secrets`] and [`News`], by id, and
/// whose turn it is in each conversation. It is a plain serde value for a self-describing format, so
/// it can be a field of your own save. Deserialising a newer version fails.
///
/// Personas, goals, facts, lore and who stands where are the game's, and are not in it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::SavedMinds;
/// fn quicksave(world: &mut World) -> Result {
///     Ok(SavedMinds::capture(world).write("quick.json")?)
/// }
///
/// fn quickload(world: &mut World) -> Result {
///     SavedMinds::read("quick.json")?.restore(world);
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct SavedMinds {
    version: Version,
    agents: BTreeMap<MemberId, SavedAgent>,
    conversations: Vec<SavedFloor>,
}

/// Leaves an agent or a conversation out of [`SavedMinds`]: it is neither captured nor restored.
#[derive(Clone, Component, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Unsaved;

#[derive(Bundle, Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct SavedAgent {
    memory: Memory,
    theory_of_mind: TheoryOfMind,
    feelings: Feelings,
    secrets: Secrets,
    news: News,
}

impl SavedAgent {
    /// Drops whatever the agent was in the middle of.
    pub fn restore(self, mut agent: EntityWorldMut) {
        agent
            .remove::<(Hearing, Unestimated, Upkeep, Reacting)>()
            .insert(self);
    }
}

/// A conversation has no id, so it is known by its members.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct SavedFloor {
    members: BTreeSet<MemberId>,
    turns: u32,
    last: Option<MemberId>,
    expected: Option<MemberId>,
    ended: Option<Ended>,
}

/// The floors of a save that was restored before this conversation's members had their ids.
#[derive(Component, Debug)]
pub(crate) struct AwaitedFloor(Vec<SavedFloor>);

impl SavedMinds {
    /// The minds as they are. A line that is still being spoken is not in them.
    pub fn capture(world: &mut World) -> Self {
        let mut agents = world
            .get_resource::<Absent>()
            .map_or_else(default, |it| it.0.clone());
        let mut minds = world.query_filtered::<Mind, Without<Unsaved>>();
        agents.extend(minds.iter(world).map(|mind| mind.save()));

        let mut conversations =
            world.query_filtered::<(&Members, &Floor, Option<&Ended>), (Without<Unsaved>, Without<AwaitedFloor>)>();
        let mut awaited = world.query::<&AwaitedFloor>();
        let awaited = awaited.iter(world).next().map(|it| it.0.clone());
        let id = |member| world.get::<Member>(member).map(|it| it.id.clone());
        let conversations = conversations
            .iter(world)
            .map(|(members, floor, ended)| SavedFloor {
                members: members.iter().filter_map(id).collect(),
                turns: floor.turns,
                last: floor.last.and_then(|(speaker, _)| id(speaker)),
                expected: floor.last.and_then(|(_, expected)| id(expected?)),
                ended: ended.copied(),
            });
        Self {
            version: Version,
            agents,
            conversations: conversations.chain(awaited.into_iter().flatten()).collect(),
        }
    }

    /// Cancels all that is being thought or said, and puts the minds back. An agent that is not in
    /// the save forgets everything, and one that is not in the world gets its mind when it spawns.
    pub fn restore(mut self, world: &mut World) {
        let mut conversations = world.query_filtered::<Entity, (With<Floor>, Without<Unsaved>)>();
        for conversation in Vec::from_iter(conversations.iter(world)) {
            (world.entity_mut(conversation))
                .despawn_related::<CurrentTurn>()
                .remove::<(Stalled, Forethought)>()
                .insert((Floor::default(), AwaitedFloor(self.conversations.clone())));
        }
        world.run_system_cached(resume_floors).ok();

        let mut agents =
            world.query_filtered::<(Entity, Option<&Member>), (With<Agent>, Without<Unsaved>)>();
        let agents = agents
            .iter(world)
            .map(|(entity, it)| (entity, it.map(|it| it.id.clone())));
        for (entity, id) in Vec::from_iter(agents) {
            let saved = id
                .and_then(|id| self.agents.remove(&id))
                .unwrap_or_default();
            saved.restore(world.entity_mut(entity));
        }
        world.insert_resource(Absent(self.agents));
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(into = "u64", try_from = "u64")]
struct Version;

impl From<Version> for u64 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        let known = u64::from(Self);
        (version == known)
            .then_some(Self)
            .ok_or_else(|| format!("it is version {version}, and this release reads up to {known}"))
    }
}

#[derive(QueryData)]
pub(crate) struct Mind {
    member: &'static Member,
    memory: &'static Memory,
    theory_of_mind: &'static TheoryOfMind,
    feelings: &'static Feelings,
    secrets: &'static Secrets,
    news: &'static News,
    hearing: Option<&'static Hearing>,
}

impl MindItem<'_, '_> {
    pub fn save(&self) -> (MemberId, SavedAgent) {
        let mut memory = self.memory.clone();
        // The speaker already remembers this line.
        self.hearing
            .iter()
            .for_each(|hearing| hearing.enter(&mut memory));
        let saved = SavedAgent {
            memory,
            theory_of_mind: self.theory_of_mind.clone(),
            feelings: self.feelings.clone(),
            secrets: self.secrets.clone(),
            news: self.news.clone(),
        };
        (self.member.id.clone(), saved)
    }
}

/// Puts back whose turn it was, in each conversation whose members are all known by now.
pub(crate) fn resume_floors(
    mut commands: Commands,
    conversations: Query<(Entity, &AwaitedFloor, &mut Floor, Option<&Members>)>,
    seated: Query<(&Member, Entity)>,
    unseated: Query<(), (Or<(With<Agent>, With<Player>)>, Without<Member>)>,
) {
    for (entity, awaited, mut floor, members) in conversations {
        let members = || members.into_iter().flat_map(|it| it.iter());
        if members().any(|member| unseated.contains(member)) {
            continue;
        }
        let members = BTreeMap::from_iter(seated.iter_many(members()).map(|it| (&it.0.id, it.1)));
        let find = |id: &Option<MemberId>| members.get(id.as_ref()?).copied();
        let mut conversation = commands.entity(entity);
        conversation.try_remove::<AwaitedFloor>();
        let is_theirs = |it: &&SavedFloor| it.members.iter().eq(members.keys().copied());
        if let Some(saved) = awaited.0.iter().find(is_theirs) {
            floor.turns = saved.turns;
            floor.last = find(&saved.last).map(|speaker| (speaker, find(&saved.expected)));
            match saved.ended {
                Some(ended) => conversation.try_insert(ended),
                None => conversation.try_remove::<Ended>(),
            };
        }
    }
}

/// The minds of agents who are not in the world now.
#[derive(Default, Resource)]
struct Absent(BTreeMap<MemberId, SavedAgent>);

fn wake(
    seated: On<Add, Member>,
    mut commands: Commands,
    mut absent: ResMut<Absent>,
    agents: Query<&Member, (With<Agent>, Without<Unsaved>)>,
) {
    if let Some(saved) = agents
        .get(seated.entity)
        .ok()
        .and_then(|it| absent.0.remove(&it.id))
    {
        commands.entity(seated.entity).try_insert(saved);
    }
}

/// Only a chosen id says that the next agent to have it is the same character.
fn put_away(
    gone: On<Despawn, StableId>,
    mut absent: ResMut<Absent>,
    minds: Query<Mind, Without<Unsaved>>,
) {
    absent
        .0
        .extend(minds.get(gone.entity).ok().map(|mind| mind.save()));
}
