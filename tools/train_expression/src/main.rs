//! Fits the expression reader, scores it with each person left out, and writes its weights.
//!
//! The people are openpeople's (MIT licence): their expression sheets, and their portraits as
//! `resonant_face` animates them. Run `cargo run -p train_expression` when the renderer changes.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "a command")]

mod examples;
mod faces;
mod fit;
mod scores;

use std::fs;

use anyhow::{Context, Result};
use fastrand::Rng;
use resonant_face::STOCK_PORTRAITS;
use resonant_store::Store;

use self::{faces::Studio, scores::Scores};

const WEIGHTS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../crates/senses/assets/expression.bin"
);

fn main() -> Result<()> {
    let mut random = Rng::with_seed(1);
    let studio = Studio::new(Store::default())?;
    let mut people = Vec::new();
    for id in STOCK_PORTRAITS {
        eprintln!("Measuring {id}");
        people.push(studio.person(id, &mut random).context(id)?);
    }
    let everybody: Vec<_> = people.iter().collect();
    fs::write(WEIGHTS, fit::reader(&everybody, &mut random).to_bytes()).context(WEIGHTS)?;

    let mut scores = Scores::default();
    for (index, id) in STOCK_PORTRAITS.iter().enumerate() {
        eprintln!("Fitting without {id}");
        let mut others = everybody.clone();
        let left_out = others.remove(index);
        scores.add(&fit::reader(&others, &mut random), left_out);
    }
    print!("{scores}");
    Ok(())
}
