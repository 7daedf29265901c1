use bevy::prelude::*;
use resonant_mind::{Deal, Line, Ware};
use serde::{Deserialize, Serialize};

use crate::turn::{Approved, Turn};

/// What an agent sells and buys. Change it at any time; it is the game's to save.
///
/// Each sale or purchase is one [`Deal`], which the game may refuse through
/// [`Intends`](crate::events::Intends). By the time of [`Acted`](crate::events::Acted), the stock has moved.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::prelude::*;
/// fn open_shop(mut keeper: EntityCommands) {
///     keeper
///         .insert(Wares::from([
///             Ware::new("lantern", 12).with_limit(8).with_stock(1),
///             Ware::wanted("wolf pelt", 4),
///         ]))
///         .observe(|deal: On<Acted<Deal>>| info!("{:?}", deal.action));
/// }
/// ```
#[derive(
    Clone, Component, Debug, Default, Deref, DerefMut, Deserialize, PartialEq, Reflect, Serialize,
)]
#[reflect(opaque, Component, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Wares(pub Vec<Ware>);

impl<const N: usize> From<[Ware; N]> for Wares {
    fn from(wares: [Ware; N]) -> Self {
        Self(wares.into())
    }
}

/// The deal that `line` closes, if that is over one of a shop's wares.
fn sale(line: &Line) -> Option<&Deal> {
    line.direction.as_ref()?.lot.and(line.deal.as_ref())
}

/// Whether `line` closes a deal that the shop can no longer make good.
pub(crate) fn falls_short(wares: Option<&Wares>, line: &Line) -> bool {
    sale(line).is_some_and(|deal| {
        !wares.into_iter().flat_map(|it| it.iter()).any(|it| {
            (&it.name, it.buys) == (&deal.ware, deal.bought) && it.available() >= deal.quantity
        })
    })
}

/// The game may take a ware away while the line that sells it is being spoken.
pub(crate) fn withdraw(turns: Query<(&Turn, &mut Approved)>, shops: Query<&Wares>) {
    for (turn, mut approved) in turns {
        if falls_short(shops.get(turn.speaker).ok(), &approved.line) {
            let line = &mut approved.0.line;
            (line.deal, line.direction) = (None, None);
        }
    }
}

pub(crate) fn move_stock(world: &mut World, agent: Entity, line: &Line) {
    let Some((deal, mut wares)) = sale(line).zip(world.get_mut::<Wares>(agent)) else {
        return;
    };
    let named = wares.iter_mut().filter(|it| it.name == deal.ware);
    for stock in named.filter_map(|it| it.stock.as_mut()) {
        *stock = match deal.bought {
            true => stock.saturating_add(deal.quantity),
            false => stock.saturating_sub(deal.quantity),
        };
    }
}
