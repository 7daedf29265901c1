//! Deeds as a game's own Rust types.

use bevy::prelude::*;
use resonant_mind::{Action, Deal, Deed, Error, Line};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;

use crate::{failure::ReportExt, shop};

/// What an agent may do as it speaks. Each action is a struct of text, numbers, booleans and enums
/// without data, whose doc comments the model reads. The agent chooses its deed before it words its line.
///
/// A deed that the partner did not call for needs the model to be certain, which the default one hardly ever
/// is. A price must be one that the partner has offered or accepted, and where a goal has a limit, an action
/// with a price goes with the deal and with nothing else. The same deed is not repeated within six lines.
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
#[derive(Clone, Component, Debug, Default, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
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
    /// Where a goal has a limit, it goes with the [`Deal`], at the deal's price.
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

/// An agent means to do `A`, or to close a [`Deal`], and has not drafted a word of its line yet.
#[derive(Debug, EntityEvent)]
pub struct Intends<A: Send + Sync + 'static> {
    /// The agent.
    pub entity: Entity,
    /// What it means to do.
    pub action: A,
    refusal: Option<String>,
}

impl<A: Send + Sync + 'static> Intends<A> {
    /// Has the agent turn the matter down instead. It may give your `reason`.
    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.refusal = Some(reason.into());
    }
}

/// An agent has spoken a line that does `A`, or closes a [`Deal`], to its end. Now the game makes it so.
#[derive(Debug, EntityEvent)]
#[non_exhaustive]
pub struct Acted<A: Send + Sync + 'static> {
    /// The agent.
    pub entity: Entity,
    /// What it does.
    pub action: A,
}

/// Asks the game whether `agent` may do what `line` does. Gives its reason, if it refuses.
pub(crate) fn vet(world: &mut World, agent: Entity, line: &Line) -> Option<String> {
    if shop::falls_short(world.get(agent), line) {
        return Some(String::new());
    }
    let deal = line.deal.clone();
    deal.and_then(|deal| ask::<Deal>(world, agent, deal))
        .or_else(|| {
            let deed = line.deed.as_ref()?;
            // The game may have taken the action away while the agent was thinking.
            kind_of(world, agent, deed)
                .map_or(Some(String::new()), |it| (it.intend)(world, agent, deed))
        })
}

pub(crate) fn carry_out(world: &mut World, entity: Entity, line: &Line) {
    // An observer of the deal may take the action away.
    let kind = line
        .deed
        .as_ref()
        .and_then(|deed| kind_of(world, entity, deed));
    shop::move_stock(world, entity, line);
    if let Some(action) = line.deal.clone() {
        world.trigger(Acted { entity, action });
    }
    if let Some((kind, deed)) = kind.zip(line.deed.as_ref()) {
        (kind.act)(world, entity, deed);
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
    A::deserialize(&deed.arguments).map_or(Some(String::new()), |action| ask(world, entity, action))
}

fn ask<A: Send + Sync + 'static>(world: &mut World, entity: Entity, action: A) -> Option<String> {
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
