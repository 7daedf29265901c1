//! What a turn costs on the default model. The first argument picks the measurement, and the rest
//! name ways to think.
//!
//! ```sh
//! scripts/bench turns latency paper deliberate quick plain
//! scripts/bench turns latency quick --typed --model=fast
//! scripts/bench turns silence deliberate quick
//! scripts/bench turns growth quick
//! scripts/bench turns suggestions quick
//! scripts/bench turns dozen quick
//! ```
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

mod bare;
mod contender;
mod endurance;
mod latency;
mod scene;
mod silence;
mod suggestions;

use std::env;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| !it.starts_with("--")));
    let (measurement, names) = match arguments.split_first() {
        Some((first, rest)) => (first.as_str(), rest),
        None => ("latency", &[][..]),
    };
    let mut ways: Vec<Thinking> = names
        .iter()
        .map(|it| it.parse())
        .collect::<Result<_, _>>()?;
    if ways.is_empty() {
        use Thinking::*;
        ways = vec![Paper, Deliberate, Quick, Plain];
    }
    match measurement {
        "latency" => latency::run(ways),
        "silence" => ways.into_iter().try_for_each(silence::run),
        "suggestions" => ways.into_iter().try_for_each(suggestions::run),
        "growth" => ways.into_iter().try_for_each(endurance::growth),
        "dozen" => ways.into_iter().try_for_each(endurance::dozen),
        "contender" => contender::serve(ways[0]),
        "bare" => bare::serve(),
        _ => Err("the measurements are latency, silence, suggestions, growth and dozen".into()),
    }
}
