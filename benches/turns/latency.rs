//! From the end of the player's line to the first audio.
//!
//! The ways to think take each turn one after another, so that a noisy machine treats them alike.
//! Each has a process of its own, so that none finds its work in another's cache.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

use crate::{contender::Lap, scene::LINES};

/// This program again, which prints a line when it is ready and then one for each that it reads.
struct Helper(Child);

impl Helper {
    fn start(arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command
            .args(arguments)
            .args(env::args().filter(|it| it.starts_with("--")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut helper = Self(command.spawn()?);
        helper.answer()?;
        Ok(helper)
    }

    fn ask(&mut self, line: &str) -> Result<String> {
        writeln!(self.0.stdin.as_mut().ok_or("no pipe")?, "{line}")?;
        self.answer()
    }

    fn answer(&mut self) -> Result<String> {
        let mut answers = BufReader::new(self.0.stdout.as_mut().ok_or("no pipe")?).lines();
        Ok(answers.next().ok_or("a child process has stopped")??)
    }
}

pub fn run(mut ways: Vec<Thinking>) -> Result {
    // The others are measured against it.
    if !ways.contains(&Thinking::Plain) {
        ways.push(Thinking::Plain);
    }
    let names = Vec::from_iter(ways.iter().map(|it| format!("{it:?}").to_lowercase()));
    let contenders = names.iter().map(|name| Helper::start(&["contender", name]));
    let mut contenders = contenders.collect::<Result<Vec<_>>>()?;
    let (mut bare, mut bare_seconds) = (Helper::start(&["bare"])?, 0.);
    let mut laps = Vec::from_iter(ways.iter().map(|_| Vec::new()));
    for line in LINES {
        println!("Tom: {line}");
        for (index, contender) in contenders.iter_mut().enumerate() {
            let lap: Lap = serde_json::from_str(&contender.ask(line)?)?;
            println!("  {}, {:.1} s: {}", names[index], lap.seconds, lap.reply);
            if ways[index] == Thinking::Plain {
                let tokens = format!("{} {} {}", lap.cached, lap.read, lap.written);
                bare_seconds += bare.ask(&tokens)?.parse::<f64>()? + lap.bare_voice;
            }
            laps[index].push(lap);
        }
    }

    let turns = LINES.len() as f64;
    let mean = |way: usize, of: fn(&Lap) -> f64| laps[way].iter().map(of).sum::<f64>() / turns;
    let plain = ways.iter().position(|&way| way == Thinking::Plain);
    let plain = plain.map_or(f64::NAN, |way| mean(way, |lap| lap.seconds));
    println!("\nMeans over {turns} turns, to the first audio");
    println!("thinking    seconds  × plain   read  written  outside  words in the reply");
    for (way, name) in names.iter().enumerate() {
        let seconds = mean(way, |lap| lap.seconds);
        println!(
            "{name:<11} {seconds:7.2} {:8.2} {:6.0} {:8.0} {:7.1}% {:6.0}",
            seconds / plain,
            mean(way, |lap| lap.read as f64),
            mean(way, |lap| lap.written as f64),
            100. * (1. - mean(way, |lap| lap.inside) / seconds),
            mean(way, |lap| lap.reply.split_whitespace().count() as f64),
        );
    }
    let bare = bare_seconds / turns;
    println!(
        "Bare llama.cpp and the voice: {bare:.2} s. Plain is {:.2} times that.",
        plain / bare
    );
    Ok(())
}
