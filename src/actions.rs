//! Deeds as a game's own Rust types.

use bevy::prelude::*;
use resonant_mind::{Action, Deed, Error, Refusal};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;

use crate::failure::ReportExt;

/// What an agent may do as it speaks. Each action is a struct of text, numbers, booleans and enums
/// without data, whose doc comments the model reads. A number is always one that was said aloud.
///
/// An agent with actions starts no sentence before its whole line is decided.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::prelude::*;
/// /// Rent the room to the guest.
/// #[derive(schemars::JsonSchema, serde::Deserialize)]
/// struct RentRoom {
///     /// In silver.
///     price: u32,
/// }
///
/// # #[derive(Resource)] struct Purse(u32);
/// fn equip(mut innkeeper: EntityCommands) {
///     innkeeper
///         .insert(Actions::default().with::<RentRoom>())
///         .observe(|mut rent: On<Intends<RentRoom>>, purse: Res<Purse>| {
///             if rent.action.price > purse.0 {
///                 rent.refuse("The guest does not have that much.");
///             }
///         })
///         .observe(|rent: On<Acted<RentRoom>>, mut purse: ResMut<Purse>| {
///             purse.0 = purse.0.saturating_sub(rent.action.price);
///         });
/// }
/// ```
#[derive(Clone, Component, Debug, Default)]
pub struct Actions {
    kinds: Vec<Kind>,
    faults: Vec<Error>,
}

#[derive(Clone, Debug)]
struct Kind {
    action: Action,
    /// Gives the game's reason, if it refuses.
    intend: fn(&mut World, Entity, &Deed) -> Option<String>,
    act: fn(&mut World, Entity, &Deed),
}

impl Actions {
    /// Adds `A`. If it needs a number, such as a price, the partner must have offered or accepted that.
    /// A type of another shape raises [`Failed`](crate::events::Failed), and is left out.
    #[must_use]
    pub fn with<A: DeserializeOwned + JsonSchema + Send + Sync + 'static>(self) -> Self {
        self.adding::<A>(false)
    }

    /// Adds `A`, whose numbers the agent chooses alone, as for a gift or a fine.
    #[must_use]
    pub fn with_one_sided<A: DeserializeOwned + JsonSchema + Send + Sync + 'static>(self) -> Self {
        self.adding::<A>(true)
    }

    fn adding<A: DeserializeOwned + JsonSchema + Send + Sync + 'static>(
        mut self,
        is_one_sided: bool,
    ) -> Self {
        let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<A>();
        match Action::from_schema(A::schema_name(), schema.as_value()) {
            Ok(mut action) => {
                action.is_one_sided = is_one_sided;
                self.kinds.retain(|kind| kind.action.name != action.name);
                self.kinds.push(Kind {
                    action,
                    intend: intend::<A>,
                    act: act::<A>,
                });
            }
            Err(error) => self.faults.push(error),
        }
        self
    }

    pub(crate) fn allowed(&self) -> Vec<Action> {
        self.kinds.iter().map(|kind| kind.action.clone()).collect()
    }
}

/// An agent has chosen a line that does `A`, and has not said a word of it yet.
#[derive(Debug, EntityEvent)]
pub struct Intends<A: Send + Sync + 'static> {
    /// The agent.
    pub entity: Entity,
    /// What it means to do.
    pub action: A,
    refusal: Option<String>,
}

impl<A: Send + Sync + 'static> Intends<A> {
    /// Has the agent drop that line and turn the matter down instead. It may give your `reason`.
    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.refusal = Some(reason.into());
    }
}

/// An agent has spoken a line that does `A` to its end. Now the game makes it so.
#[derive(Debug, EntityEvent)]
#[non_exhaustive]
pub struct Acted<A: Send + Sync + 'static> {
    /// The agent.
    pub entity: Entity,
    /// What it does.
    pub action: A,
}

/// Asks the game whether `agent` may do `deed`.
pub(crate) fn vet(world: &mut World, agent: Entity, deed: &Deed) -> Option<Refusal> {
    let Some(kind) = kind_of(world, agent, deed) else {
        // The game took the action away while the agent was thinking.
        let action = Action::from_schema(&deed.name, &serde_json::json!({ "type": "null" }));
        return Some(Refusal::new(action.ok()?, ""));
    };
    (kind.intend)(world, agent, deed).map(|reason| Refusal::new(kind.action, reason))
}

pub(crate) fn carry_out(world: &mut World, agent: Entity, deed: &Deed) {
    if let Some(kind) = kind_of(world, agent, deed) {
        (kind.act)(world, agent, deed);
    }
}

pub(crate) fn report_faults(
    added: On<Insert, Actions>,
    mut commands: Commands,
    all: Query<&Actions>,
) {
    for fault in all.get(added.entity).iter().flat_map(|it| &it.faults) {
        commands.report_once(added.entity, fault.clone());
    }
}

fn kind_of(world: &World, agent: Entity, deed: &Deed) -> Option<Kind> {
    let mut kinds = world.get::<Actions>(agent)?.kinds.iter();
    kinds.find(|kind| kind.action.name == deed.name).cloned()
}

fn intend<A: DeserializeOwned + Send + Sync + 'static>(
    world: &mut World,
    entity: Entity,
    deed: &Deed,
) -> Option<String> {
    let Ok(action) = A::deserialize(&deed.arguments) else {
        return Some(String::new());
    };
    let mut intent = Intends {
        entity,
        action,
        refusal: None,
    };
    world.trigger_ref(&mut intent);
    intent.refusal
}

fn act<A: DeserializeOwned + Send + Sync + 'static>(
    world: &mut World,
    entity: Entity,
    deed: &Deed,
) {
    if let Ok(action) = A::deserialize(&deed.arguments) {
        world.trigger(Acted { entity, action });
    }
}
