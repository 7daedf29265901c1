//! Whether a game can run all night, and leave at once.
//!
//! ```sh
//! scripts/bench soak scripted   # 10,000 turns over 50 agents, with faults
//! scripts/bench soak real       # 30 minutes on the default models
//! scripts/bench soak quit       # quitting in the middle of a turn
//! ```
//!
//! A number after the first two sets the turns or the minutes.
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

mod flaky;
mod gauges;
mod town;

use std::{
    env, panic,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_resonant_minds::{Deadline, Face, prelude::*};

use self::{
    flaky::{Flaky, PANIC},
    gauges::Gauges,
    town::{Tally, Town},
};

const READINGS: u32 = 10;

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| !it.starts_with("--")));
    let size = |usual| arguments.get(1).map_or(Ok(usual), |it| it.parse());
    match arguments.first().map_or("scripted", String::as_str) {
        "scripted" => scripted(size(10_000)?),
        "real" => real(size(30)?),
        "quit" => quit(),
        _ => Err("the measurements are scripted, real and quit".into()),
    }
}

fn scripted(turns: u32) -> Result {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if info.payload_as_str() != Some(PANIC) {
            report(info);
        }
    }));
    let models = Models::text_only(Flaky).with_voice(Flaky);
    let mut town = Town::new(models, 25, |mut agent| {
        let face = Face(std::sync::Arc::new(Flaky));
        agent.insert((face, Deadline::after(Duration::from_millis(500))));
    });
    (town.world_mut().resource_mut::<Time<Virtual>>()).set_relative_speed(8.);
    let mut gauges = Gauges::default();
    for reading in 1..=READINGS {
        while town.turns() < turns * reading / READINGS {
            town.play_a_frame();
            town.meddle(0.05)?;
        }
        gauges.read(&mut town)?;
    }
    gauges.conclude(&town)
}

fn real(minutes: u32) -> Result {
    let mut town = Town::new(Models::default(), 2, |mut agent| {
        agent.insert(Perception::Media);
    });
    let (mut gauges, start) = (Gauges::default(), Instant::now());
    for reading in 1..=READINGS {
        while start.elapsed() < Duration::from_secs(60) * minutes * reading / READINGS {
            town.play_a_frame();
            town.meddle(0.0003)?;
        }
        gauges.read(&mut town)?;
    }
    gauges.conclude(&town)
}

/// It quits at moments all through a first turn: loading, reading a long prompt, writing, speaking.
fn quit() -> Result {
    for seconds in [0.2, 0.7, 1.5, 3., 6., 10., 15., 20., 25., 35.] {
        let mut town = Town::new(Models::default(), 1, |mut agent| {
            agent.insert(Perception::Media);
        });
        let start = Instant::now();
        while start.elapsed().as_secs_f64() < seconds {
            town.play_a_frame();
        }
        let (sentences, start) = (town.world().resource::<Tally>().sentences, Instant::now());
        drop(town);
        let took = start.elapsed().as_secs_f64();
        println!("Quitting at {seconds} s, after {sentences} sentences, took {took:.2} s");
    }
    Ok(())
}
