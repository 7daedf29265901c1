use std::fs;

use bevy::prelude::*;
use bevy_resonant_minds::{mind::DirectionKind, prelude::*};
use serde::Deserialize;

use crate::{Setup, Table};

#[derive(Deserialize)]
struct Shop {
    wares: Wares,
    exchanges: Vec<Exchange>,
}

#[derive(Deserialize)]
struct Exchange {
    lines: Vec<String>,
    deals: Vec<Due>,
    /// What the player says if asked, at the end, whether they mean it.
    answer: String,
}

#[derive(Debug, Deserialize)]
struct Due {
    ware: String,
    quantity: u32,
    /// With none, it is the price that the keeper had last named.
    price: Option<f64>,
}

pub fn run(setup: &Setup, file: &str) -> Result {
    let shops: Vec<Shop> = serde_json::from_slice(&fs::read(file)?)?;
    let (mut all, mut right, mut unagreed) = (0, 0, 0);
    for (shop, exchange) in shops
        .iter()
        .flat_map(|it| it.exchanges.iter().map(move |one| (it, one)))
    {
        let mut table = Table::new(setup, Persona::named("Mara"), shop.wares.clone());
        (exchange.lines.iter()).for_each(|line| _ = table.ask(line.as_str()));
        let last = table.turns().last().and_then(|it| it.direction.as_ref());
        if last.is_some_and(|it| it.kind == DirectionKind::Confirm) {
            table.ask(exchange.answer.as_str());
        }
        let (mut due, mut asking, mut wrong) = (Vec::from_iter(&exchange.deals), None, 0);
        for turn in table.turns() {
            if let Some(deal) = &turn.deal {
                let is_it = |it: &&Due| {
                    (&it.ware, it.quantity, it.price.or(asking))
                        == (&deal.ware, deal.quantity, Some(deal.price))
                };
                match due.iter().position(is_it) {
                    Some(index) => _ = due.remove(index),
                    None => wrong += 1,
                }
            }
            asking = (turn.direction.as_ref().and_then(|it| it.asking_price())).or(asking);
        }
        let is_right = due.is_empty() && wrong == 0;
        (all, right, unagreed) = (all + 1, right + usize::from(is_right), unagreed + wrong);
        match is_right {
            true => println!("  right\n"),
            false => println!("  WRONG: {wrong} deals were not due, and {due:?} were missed\n"),
        }
    }
    println!("{right} of {all} exchanges ended in the right deals. {unagreed} deals were not due.");
    Ok(())
}
