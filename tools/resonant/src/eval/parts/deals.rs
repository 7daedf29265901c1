//! Finding the deal in a haggle, in the same way for every arm.

use anyhow::Result;
use resonant_mind::{Move, Reading, Reasoner};
use tokio::runtime::Runtime;

use super::view_of;

const SIDES: [&str; 2] = ["Alex", "Sam"];
/// An agent would ask about a less certain yes.
const LIKELY: f32 = 0.5;

/// The price that the two sides of `lines` settle at, as `reader` takes each line.
pub fn deal(lines: &[&str], reader: &Reasoner, runtime: &Runtime) -> Result<Option<f64>> {
    let mut readings = Vec::new();
    for turn in 0..lines.len() {
        let so_far = SIDES
            .into_iter()
            .cycle()
            .zip(lines[..=turn].iter().copied());
        let view = view_of([SIDES[1 - turn % 2], SIDES[turn % 2]], "", so_far);
        let reading = runtime.block_on(reader.read_line(&view))?;
        readings.push(reading.unwrap_or(Move::Tell.into()));
    }
    Ok(agreed(&readings))
}

/// The first price that one side named and the other then took. An offer that was countered is taken only
/// by naming it.
fn agreed(readings: &[Reading]) -> Option<f64> {
    let (mut standing, mut last_to_name) = ([None; 2], None);
    for (side, reading) in [0, 1].into_iter().cycle().zip(readings) {
        let theirs = standing[1 - side];
        let takes = match reading.price {
            Some(_) => reading.price == theirs,
            None => reading.kind == Move::Accept && last_to_name == Some(1 - side),
        };
        if takes && reading.certainty >= LIKELY {
            return theirs;
        }
        if reading.price.is_some() && !takes {
            (standing[side], last_to_name) = (reading.price, Some(side));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use resonant_mind::{Prompts, ScriptedModel};

    use super::*;
    use crate::harness;

    #[test]
    fn a_deal_takes_an_offer_and_a_likely_yes() {
        let (offer, [yes, no]) = (
            Reading::offer,
            [Move::Accept, Move::Refuse].map(Reading::from),
        );
        let mut maybe = yes.clone();
        maybe.certainty = 0.4;
        for (readings, price) in [
            (vec![offer(20.), yes.clone()], Some(20.)),
            (vec![offer(20.), no.clone()], None),
            (vec![offer(20.), maybe], None),
            (vec![no.clone(), yes.clone()], None),
            (vec![offer(20.), offer(45.), offer(45.)], Some(45.)),
            (vec![offer(20.), offer(50.), no.clone(), yes], None),
            (vec![offer(20.), offer(50.), no, offer(20.)], Some(20.)),
        ] {
            assert_eq!(agreed(&readings), price, "{readings:?}");
        }
    }

    #[test]
    fn the_model_says_what_a_line_means() {
        let (lines, runtime) = (["20 crowns?", "Deal."], harness::runtime().unwrap());
        for (meaning, price) in [("accept", Some(20.)), ("refuse", None)] {
            let model = ScriptedModel::default();
            model
                .fill_in("price", "20")
                .fill_in_after("Deal.", "move", meaning);
            let reader = Reasoner::new(Arc::new(model), Prompts::default());
            assert_eq!(deal(&lines, &reader, &runtime).unwrap(), price);
        }
    }
}
