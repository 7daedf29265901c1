//! What a script can read of a mind.

use bevy::{
    ecs::system::{SystemId, SystemParam},
    prelude::*,
};
use bevy_resonant_minds::{
    Memory, Unsaved,
    mind::{MemberId, Recollection},
    prelude::*,
};
use bevy_yarnspinner::prelude::*;

#[derive(Resource)]
pub(crate) struct Functions {
    trust: SystemId<In<String>, f32>,
    paid: SystemId<In<String>, f32>,
    dealt: SystemId<In<(String, String)>, f32>,
    released: SystemId<In<(String, String)>, bool>,
}

impl FromWorld for Functions {
    fn from_world(world: &mut World) -> Self {
        Self {
            trust: world.register_system(trust),
            paid: world.register_system(paid),
            dealt: world.register_system(dealt),
            released: world.register_system(released),
        }
    }
}

impl Functions {
    pub fn add_to(&self, library: &mut YarnLibrary) {
        library
            .add_function("trust", self.trust)
            .add_function("paid", self.paid)
            .add_function("dealt", self.dealt)
            .add_function("released", self.released);
    }
}

type Mind<'a> = (&'a Member, &'a Feelings, &'a Secrets, &'a Memory);

#[derive(SystemParam)]
struct Cast<'w, 's> {
    agents: Query<'w, 's, (Mind<'static>, Option<&'static InConversation>), Without<Unsaved>>,
    players: Query<'w, 's, (&'static Member, Option<&'static InConversation>), With<Player>>,
}

impl Cast<'_, '_> {
    /// The agent of that name and the player, with a preference for those who are talking.
    fn find(&self, name: &str) -> Option<(Mind<'_>, &MemberId)> {
        let named = self.agents.iter().filter(|it| it.0.0.name == name);
        let Some((mind, joined)) = named.max_by_key(|it| it.1.is_some()) else {
            error!("a script asks about {name}, and no agent has that name");
            return None;
        };
        let (player, _) = self.players.iter().max_by_key(|it| it.1 == joined)?;
        Some((mind, &player.id))
    }

    /// The latest is last.
    fn deals(&self, name: &str) -> Vec<&Deal> {
        let lines = self.find(name).map_or(&[][..], |it| it.0.3.recollections());
        Vec::from_iter(lines.iter().filter_map(|it| match it {
            Recollection::Said { line, .. } => line.deal.as_ref(),
            _ => None,
        }))
    }
}

fn trust(In(name): In<String>, cast: Cast) -> f32 {
    (cast.find(&name)).map_or(0., |(mind, player)| mind.1.toward(player).trust)
}

fn paid(In(name): In<String>, cast: Cast) -> f32 {
    cast.deals(&name).last().map_or(0., |it| it.price as f32)
}

fn dealt(In((name, ware)): In<(String, String)>, cast: Cast) -> f32 {
    let deals = cast.deals(&name).into_iter().filter(|it| it.ware == ware);
    deals.fold(0., |count, it| count + it.quantity as f32)
}

fn released(In((name, id)): In<(String, String)>, cast: Cast) -> bool {
    (cast.find(&name)).is_some_and(|(mind, player)| mind.2.is_released_to(&id, player))
}
