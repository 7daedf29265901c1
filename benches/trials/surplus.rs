//! What Theory of Mind earns a seller, against buyers whose eagerness only their words and faces tell.

use std::{collections::BTreeMap, fs};

use bevy::prelude::*;
use bevy_resonant_minds::{
    mind::{DirectionKind, Goal},
    prelude::*,
};
use serde::Deserialize;

use crate::{Setup, Table};

#[derive(Deserialize)]
struct Buyer {
    goal: String,
    kind: String,
    /// The most that they would pay.
    worth: f64,
    opening: Say,
    offers: Vec<Offer>,
    yes: String,
}

#[derive(Deserialize)]
struct Say {
    text: String,
    shown: Option<Emotion>,
}

#[derive(Deserialize)]
struct Offer {
    price: f64,
    #[serde(flatten)]
    say: Say,
}

impl From<&Say> for Line {
    fn from(say: &Say) -> Self {
        match say.shown {
            Some(shown) => Line::new(&say.text).with_weights(shown.into()),
            None => Line::new(&say.text),
        }
    }
}

pub fn run(setup: &Setup, file: &str) -> Result {
    let buyers: Vec<Buyer> = serde_json::from_slice(&fs::read(file)?)?;
    let mut totals = BTreeMap::<_, (usize, f64)>::new();
    for buyer in &buyers {
        let goal = Goal::parse(&buyer.goal);
        let limit = goal.limit.ok_or("a goal has no limit")?.number();
        for (name, thinking) in [("with", Thinking::Quick), ("without", Thinking::Plain)] {
            println!("{} ({}, {name})", buyer.goal, buyer.kind);
            let mut table = Table::new(setup, Persona::named("Mara"), Goals::from(&*buyer.goal));
            let agent = table.agent;
            (table.world_mut().entity_mut(agent)).insert(Reasoning::from(thinking));
            let price = haggle(&mut table, buyer);
            // As a share of the limit, so that a dear ware counts no more than a cheap one.
            let surplus = price.map_or(0., |price| price / limit - 1.);
            for kind in [&*buyer.kind, "all"] {
                let total = totals.entry((kind, name)).or_default();
                *total = (total.0 + usize::from(price.is_some()), total.1 + surplus);
            }
        }
    }
    for ((kind, name), (deals, surplus)) in totals {
        println!("{kind}, {name} Theory of Mind: {deals} deals, and a surplus of {surplus:.2}");
    }
    Ok(())
}

/// The buyer raises their offer while the seller asks for more than it, and then pays or leaves.
fn haggle(table: &mut Table, buyer: &Buyer) -> Option<f64> {
    let deal = |table: &Table| (table.turns().iter()).find_map(|it| Some(it.deal.as_ref()?.price));
    let asking = |table: &Table| {
        let mut latest_first = table.turns().iter().rev();
        latest_first.find_map(|it| it.direction.as_ref()?.asking_price())
    };
    let say = |table: &mut Table, line: Line| {
        table.ask(line);
        let last = table.turns().last().and_then(|it| it.direction.as_ref());
        if last.is_some_and(|it| it.kind == DirectionKind::Confirm)
            && asking(table) <= Some(buyer.worth)
        {
            table.ask("yes");
        }
    };
    say(table, (&buyer.opening).into());
    for offer in &buyer.offers {
        if deal(table).is_none() && asking(table).is_none_or(|it| it > offer.price) {
            say(table, (&offer.say).into());
        }
    }
    if deal(table).is_none() && asking(table).is_some_and(|it| it <= buyer.worth) {
        say(table, Line::new(&buyer.yes));
    }
    deal(table)
}
