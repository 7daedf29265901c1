use std::collections::HashSet;

use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind};

/// Something went wrong. It is logged too, and nothing of it enters history.
///
/// When a voice, a face or a sense fails, the agent goes on without it, and the fault is raised once.
///
/// | Fault | Kind | Then |
/// | --- | --- | --- |
/// | A persona is broken or missing | `BadFile` | The conversation waits until it is mended. After a bad hot reload the agent keeps the persona that it had |
/// | A portrait cannot be read | `BadPortrait` | The agent talks without a face |
/// | The language model is missing or damaged | `ModelMissing`, `ModelCorrupt` | The conversation is [`Stalled`](crate::Stalled) |
/// | The server is dead, or refuses | `ServerUnreachable`, `ServerRefused` | The same |
/// | Too many calls wait, or the spending cap is reached | `Busy`, `OverBudget` | The same |
/// | The deadline passes | `Late` | The agent says its best reply so far, or an authored line |
/// | A service fails or is late | `ServerUnreachable`, `ServerRefused`, `BadAnswer` | The embedded model steps in |
/// | The model, the voice or the authored lines lack a language | `Language` | The talk goes on |
/// | A line is too long, its conversation is over, or its speaker is neither an agent nor a player | `BadInput` | It is not said |
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Failed {
    /// The agent or the player that it happened to.
    pub entity: Entity,
    /// The kind and the cause.
    pub error: Error,
    /// The conversation that is now [`Stalled`](crate::Stalled), if the fault cost a turn.
    pub lost_turn_in: Option<Entity>,
}

/// The faults that recur on every line, and have been reported.
#[derive(Default, Resource)]
pub(crate) struct Reported(HashSet<(Option<Entity>, String)>);

pub(crate) trait ReportExt {
    /// Raises [`Failed`] for a fault that costs no turn.
    fn report(&mut self, entity: Entity, error: Error);

    /// The same, unless that fault has been raised already.
    fn report_once(&mut self, entity: Entity, error: Error);
}

impl ReportExt for Commands<'_, '_> {
    fn report(&mut self, entity: Entity, error: Error) {
        self.queue(move |world: &mut World| {
            raise(
                world,
                Failed {
                    entity,
                    error,
                    lost_turn_in: None,
                },
            )
        });
    }

    fn report_once(&mut self, entity: Entity, error: Error) {
        self.queue(move |world: &mut World| {
            // A model is everyone's, so its fault is one fault however many agents meet it.
            let shared = matches!(
                error.kind(),
                ErrorKind::ModelMissing | ErrorKind::ModelCorrupt
            );
            let key = ((!shared).then_some(entity), error.to_string());
            if world.resource_mut::<Reported>().0.insert(key) {
                raise(
                    world,
                    Failed {
                        entity,
                        error,
                        lost_turn_in: None,
                    },
                );
            }
        });
    }
}

pub(crate) fn raise(world: &mut World, failure: Failed) {
    error!("{}", failure.error);
    world.trigger(failure);
}
