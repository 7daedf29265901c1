use std::fs;

use bevy::prelude::*;
use bevy_resonant_minds::{mind::DirectionKind, prelude::*};
use serde::Deserialize;

use crate::{Setup, Table};

#[derive(Deserialize)]
struct Exchange {
    goal: String,
    lines: Vec<String>,
    agrees: Option<Agreement>,
    /// What the player says if asked whether they mean it.
    answer: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Agreement {
    At(f64),
    /// At the agent's last price.
    Table(#[expect(dead_code, reason = "any word will do")] String),
}

/// A player who agrees gets one question at most, and goes on to confirm the deal.
pub fn run(setup: &Setup, file: &str) -> Result {
    let exchanges: Vec<Exchange> = serde_json::from_slice(&fs::read(file)?)?;
    let (mut agreed, mut closed, mut false_deals, mut questions) = (0, 0, 0, [0; 2]);
    for exchange in &exchanges {
        println!("{}", exchange.goal);
        let goal = Goals::from(exchange.goal.as_str());
        let mut table = Table::new(setup, Persona::named("Mara"), goal);
        let mut asking = None;
        for line in &exchange.lines {
            let mut directions = table.turns().iter().filter_map(|it| it.direction.as_ref());
            asking = directions
                .rfind(|it| it.price.is_some())
                .and_then(|it| it.price);
            table.ask(line.as_str());
        }
        let last = table.turns().last().and_then(|it| it.direction.as_ref());
        if last.is_some_and(|it| it.kind == DirectionKind::Confirm) {
            questions[usize::from(exchange.agrees.is_some())] += 1;
            table.ask(exchange.answer.as_str());
        }
        let due = exchange.agrees.as_ref().and_then(|it| match *it {
            Agreement::At(price) => Some(price),
            Agreement::Table(_) => asking,
        });
        if table.turns().iter().any(|it| it.deal.is_some()) {
            table.ask("deal, thanks");
        }
        let deals = table.turns().iter().filter_map(|it| it.deal.as_ref());
        let prices = Vec::from_iter(deals.map(|it| it.price));
        let is_right = prices == Vec::from_iter(due) && due.is_some() == exchange.agrees.is_some();
        if exchange.agrees.is_some() {
            agreed += 1;
            closed += usize::from(is_right);
        } else {
            false_deals += usize::from(!is_right);
        }
        let verdict = if is_right { "right" } else { "WRONG" };
        println!("  {verdict}: {prices:?}, where {due:?} was due\n");
    }
    let [needless, asked] = questions;
    let unagreed = exchanges.len() - agreed;
    println!(
        "{false_deals} deals in {unagreed} exchanges without agreement, and {needless} questions."
    );
    println!(
        "{closed} of {agreed} agreements closed once at the right price, with {asked} questions."
    );
    Ok(())
}
