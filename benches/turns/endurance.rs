//! Whether a long conversation, or a large cast, costs more.

use bevy::prelude::*;
use bevy_resonant_minds::{Memory, prelude::*};
use sysinfo::{ProcessesToUpdate, System, get_current_pid};

use crate::scene::{Inn, LINES};

const TOPICS: [&str; 13] = [
    "the north road",
    "your father",
    "the harvest",
    "the miller",
    "wolves",
    "the river",
    "taxes",
    "the fair",
    "your ale",
    "the old bridge",
    "the winter",
    "the priest",
    "horses",
];
const QUESTIONS: [&str; 4] = [
    "What can you tell me about",
    "People on the road kept talking about",
    "I have been wondering all day about",
    "Do you ever worry about",
];
const HOSTS: [&str; 12] = [
    "Ada", "Bram", "Cleo", "Dirk", "Edda", "Finn", "Greta", "Hugo", "Ines", "Joss", "Kara", "Lars",
];

/// All the model's work for each ten replies: summaries, estimates and warming too.
pub fn growth(thinking: Thinking) -> Result {
    let mut inn = Inn::new(Models::default().without_voice())?;
    let player = inn.guest("Mara", thinking);
    let mut decades = Vec::new();
    for decade in 0..10 {
        let before = inn.usage();
        for turn in decade * 10..decade * 10 + 10 {
            let (question, topic) = (
                QUESTIONS[turn % QUESTIONS.len()],
                TOPICS[turn % TOPICS.len()],
            );
            inn.say(player, &format!("{question} {topic}."));
            inn.run_to_rest();
        }
        let (usage, first) = (inn.usage(), decade * 10 + 1);
        let seconds = (usage.time - before.time).as_secs_f64();
        let tokens = (usage.tokens() - before.tokens()) as f64;
        println!(
            "{thinking:?}, turns {first} to {}: {seconds:.0} s, {tokens} tokens",
            first + 9
        );
        decades.push((seconds, tokens));
    }
    let (early, late) = (decades[1], decades[9]);
    let (seconds, tokens) = (late.0 / early.0, late.1 / early.1);
    println!("Turns 91 to 100 over 11 to 20: {seconds:.2} in seconds, {tokens:.2} in tokens");
    let world = inn.world_mut();
    println!(
        "Summary: {}",
        world.query::<&Memory>().single(world)?.summary().text
    );
    Ok(())
}

/// Twelve agents, with every voice among them, each answering twice.
pub fn dozen(thinking: Thinking) -> Result {
    let models = Models::default();
    let voices = models.voices();
    let mut inn = Inn::new(models)?;
    let players = HOSTS.map(|host| inn.guest(host, thinking));
    let mut personas = inn.world_mut().resource_mut::<Assets<PersonaAsset>>();
    for ((_, asset), voice) in personas.iter_mut().zip(voices.into_iter().cycle()) {
        let mut persona = Persona::clone(asset);
        persona.voice = Some(voice);
        *asset = persona.into();
    }
    for line in &LINES[..2] {
        let before = inn.usage();
        for player in players {
            inn.say(player, line);
            inn.run_to_rest();
        }
        let read = (inn.usage().read - before.read) / HOSTS.len() as u64;
        println!("{thinking:?}: {read} tokens read for each agent");
    }
    let (mut system, id) = (System::new(), get_current_pid()?);
    system.refresh_processes(ProcessesToUpdate::Some(&[id]), false);
    let process = system.process(id).ok_or("this process is not listed")?;
    println!("Memory: {} MB", process.memory() >> 20);
    Ok(())
}
