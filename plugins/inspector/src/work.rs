//! What the panels share: the documents, and the agent in focus.

use bevy::prelude::*;
use bevy_resonant_minds::{Unsaved, mind::Scenario, prelude::*};

use crate::{
    live::Live,
    shelf::{DraftId, Shelf},
    state::Inspector,
};

/// The documents, and which of them is being worked on.
pub(crate) struct Work {
    pub personas: Shelf<Persona>,
    pub scenarios: Shelf<Scenario>,
    pub live: Live,
    pub focus: Option<Focus>,
    /// The game's agent that the focus came from.
    pub agent: Option<Entity>,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Focus {
    Persona(DraftId),
    Scenario(DraftId),
}

/// Marks a rehearsal's conversation and its members.
#[derive(Component)]
#[require(Unsaved)]
pub(crate) struct StandIn;

impl Work {
    pub fn choose(&mut self, focus: Focus, world: &mut World) {
        (self.focus, self.agent) = (Some(focus), None);
        world.resource_mut::<Inspector>().selected = None;
    }

    /// The game may select an agent too, or despawn the one that is selected.
    pub fn follow_selection(&mut self, world: &mut World) {
        self.focus = self.focus.filter(|focus| match focus {
            Focus::Persona(id) => self.personas.drafts.contains_key(id),
            Focus::Scenario(id) => self.scenarios.drafts.contains_key(id),
        });
        let selected = world.resource::<Inspector>().selected;
        let was_despawned = selected.is_some_and(|it| world.get::<Agent>(it).is_none());
        self.agent = selected.filter(|_| !was_despawned);
        if was_despawned || self.agent.is_none() && self.focus.is_none() {
            // A scene that starts again has new agents with the same personas.
            let cast = agents(world).into_iter().map(|(agent, _)| agent);
            self.agent = cast
                .into_iter()
                .find(|&agent| self.focus.is_none() || self.focus_of(agent, world) == self.focus);
        }
        if let Some(agent) = self.agent {
            self.focus = self.focus_of(agent, world);
        }
        if self.agent != selected {
            world.resource_mut::<Inspector>().selected = self.agent;
        }
    }

    fn focus_of(&mut self, agent: Entity, world: &World) -> Option<Focus> {
        let draft = self.live.draft_of(agent, &mut self.personas, world);
        draft.map(Focus::Persona)
    }
}

/// The game's agents with their names, oldest first.
pub(crate) fn agents(world: &mut World) -> Vec<(Entity, String)> {
    let mut agents = world.query_filtered::<(Entity, &Member), (With<Agent>, Without<StandIn>)>();
    let mut agents = Vec::from_iter(agents.iter(world).map(|(it, who)| (it, who.name.clone())));
    agents.sort_by_key(|(agent, _)| agent.index_u32());
    agents
}
