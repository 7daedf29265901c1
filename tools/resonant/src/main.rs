//! The Resonant Minds command line.

#![expect(
    clippy::print_stderr,
    reason = "progress and errors go to the terminal"
)]

mod audition;
mod bundle;
mod chat;
mod check;
mod converse;
mod doctor;
mod eval;
mod fetch;
mod generate;
mod harness;
mod import;
mod needs;
mod perceive;
mod perform;
mod serve;
mod set;
mod voices;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use bevy::log::tracing_subscriber::{self, EnvFilter};
use clap::Parser;
use serde::Serialize;

/// Socially aware NPCs, from the terminal. Models are kept in the folder that RESONANT_MODELS names,
/// or in your cache folder.
#[derive(Parser)]
#[command(name = "resonant", version)]
enum Command {
    /// Run a scenario, and write its transcript and video
    Converse(converse::Converse),
    /// Talk to a persona, a line of standard input at a time
    Chat(chat::Chat),
    /// Put a writer's lines to a persona, and show what has changed since an earlier run
    Audition(audition::Audition),
    /// Make a clip of one line
    Say(perform::Say),
    /// Draw a portrait with an emotion
    Face(perform::Still),
    /// Print the eight weights of each description
    Emotion(perform::Weights),
    /// Read words and feeling from a picture, a sound or a video
    Perceive(perceive::Perceive),
    /// List the voices, or name the one that is nearest to a recording
    Voices(voices::Voices),
    /// Print a persona or a scenario as normalised JSON, or what is wrong with it
    Check(check::Check),
    /// Convert character cards and Sotopia exports to personas and scenarios
    Import(import::Import),
    /// Write personas, scenarios and test cases with a language model
    Generate(generate::Generate),
    /// Compare the whole loop with plain agents and with its ablations
    Eval(Box<eval::Eval>),
    /// Give other machines speech, video and perception from the embedded models
    Serve(serve::Serve),
    /// Download every default model, and mend any that is damaged
    Fetch(fetch::Fetch),
    /// Write all that a game needs to run offline into a folder, to ship beside it
    Bundle(bundle::Bundle),
    /// Say what is missing or damaged, and how to mend it
    Doctor(doctor::Doctor),
}

fn main() -> ExitCode {
    let command = Command::parse();
    // The commands report their own failures.
    let usual = "resonant_store=info,resonant_mind=warn,resonant_voice=warn,resonant_language=warn,\
        bevy_resonant_minds::reason=warn";
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| usual.into());
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr);
    log.with_ansi(false)
        .with_target(false)
        .with_level(false)
        .without_time()
        .init();

    let outcome = match command {
        Command::Converse(command) => command.run(),
        Command::Chat(command) => command.run(),
        Command::Audition(command) => command.run(),
        Command::Say(command) => command.run(),
        Command::Face(command) => command.run(),
        Command::Emotion(command) => command.run(),
        Command::Perceive(command) => command.run(),
        Command::Voices(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Fetch(command) => command.run(),
        Command::Bundle(command) => command.run(),
        Command::Doctor(command) => command.run(),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Unlike `println!`, it does not panic on a closed pipe.
fn print(line: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

fn print_json(value: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string(value)?)
}

/// Takes a document that was read, and shows its warnings.
fn warned<T>(parsed: resonant_authoring::Parsed<T>) -> T {
    parsed
        .warnings
        .iter()
        .for_each(|warning| eprintln!("warning: {warning}"));
    parsed.value
}

fn script_line(speaker: &str, emotion: &str, text: &str) -> String {
    match emotion {
        "" => format!("{speaker}: {text}"),
        _ => format!("{speaker} ({emotion}): {text}"),
    }
}
