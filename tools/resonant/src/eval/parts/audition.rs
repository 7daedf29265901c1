//! Characters answer a player's lines, and an outside judge marks the takes blind.

mod verdicts;

use std::{fs, path::Path};

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_resonant_minds::{PromptTemplates, Transcript, prelude::*};
use clap::ValueEnum;
use resonant_authoring::replace_file;
use resonant_mind::{Move, derive_seed};
use serde::{Deserialize, Serialize};

use super::read_json;
use crate::{
    eval::{
        arm::Arm,
        lab::{Lab, counting},
        report::Report,
    },
    harness, script_line,
};

#[derive(Clone, Copy, ValueEnum)]
pub enum Way {
    Plain,
    Quick,
    Deliberate,
    Paper,
    /// Quick, with no estimate, stance or manner
    NoTheoryOfMind,
}

#[derive(Deserialize)]
pub struct Scene {
    persona: Persona,
    setting: String,
    goal: String,
    player: String,
    lines: Vec<Cue>,
}

#[derive(Deserialize)]
struct Cue {
    text: String,
    #[serde(rename = "move")]
    made: Move,
    /// What a right reply gives, if the persona knows.
    answer: Option<String>,
    /// On the player's face.
    shown: Option<Emotion>,
}

/// One way of playing: for each scene, a reply to each line.
type Take = Vec<Vec<Reply>>;

#[derive(Deserialize, Serialize)]
struct Reply {
    text: String,
    #[serde(rename = "move")]
    read: Option<Move>,
}

pub fn read(path: &Path) -> Result<Vec<Scene>> {
    read_json(path).context("--audition must name a file like those in assets/audition")
}

/// Adds a take for each way to think to those in the folder, and has them all judged together.
pub fn run(scenes: &[Scene], lab: &Lab, report: &mut Report) -> Result<()> {
    let folder = lab.out.join("takes");
    fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    for &way in &lab.takes {
        let name = way.to_possible_value().unwrap_or_default();
        let name = name.get_name();
        let what = format!("Audition, {name}");
        let take = counting(&what, scenes).map(|scene| play(scene, way, lab));
        let take = serde_json::to_vec_pretty(&take.collect::<Result<Take>>()?)?;
        replace_file(&folder.join(format!("{name}.json")), &take)?;
    }
    let mut takes = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "json") {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            takes.push((name.into_owned(), read_json::<Take>(&path)?));
        }
    }
    takes.sort_by(|a, b| a.0.cmp(&b.0));
    verdicts::exchange(scenes, &takes, &lab.out, report)
}

fn play(scene: &Scene, way: Way, lab: &Lab) -> Result<Vec<Reply>> {
    let (thinking, arm) = match way {
        Way::Plain => (Thinking::Plain, Arm::Ours),
        Way::Quick => (Thinking::Quick, Arm::Ours),
        Way::Deliberate => (Thinking::Deliberate, Arm::Ours),
        Way::Paper => (Thinking::Paper, Arm::Ours),
        Way::NoTheoryOfMind => (Thinking::Quick, Arm::NoTheoryOfMind),
    };
    let models = (lab.models.clone()).with_language_model(arm.language(lab.language()));
    let mut app = harness::app(models.without_voice());
    app.insert_resource(PromptTemplates(lab.prompts.clone()));
    let seed = derive_seed(lab.seed, &scene.persona.name);
    let conversation = Conversation::new(&scene.setting).with_seed(seed);
    let room = (app.world_mut().spawn((conversation, Transcript::default()))).id();
    let mind = (Goals::from(scene.goal.as_str()), Reasoning::from(thinking));
    app.spawn_agent(scene.persona.clone(), (mind, InConversation(room)));
    let player = (Player::named(&scene.player), InConversation(room));
    let player = app.world_mut().spawn(player).id();

    let mut replies = Vec::new();
    for cue in &scene.lines {
        let mut line = Line::new(&cue.text);
        if let Some(shown) = cue.shown {
            line = line.with_weights(shown.into());
        }
        app.world_mut().entity_mut(room).remove::<Ended>();
        app.world_mut().entity_mut(player).say(line);
        harness::run_to_rest_or_fault(&mut app)?;
        let transcript = app.world().get::<Transcript>(room);
        let turn = (transcript.and_then(|it| it.turns.last())).context("nobody answered")?;
        eprintln!("  {}", script_line(&scene.player, "", &cue.text));
        eprintln!(
            "  {}",
            script_line(&turn.speaker, &turn.emotion, &turn.text)
        );
        replies.push(Reply {
            text: turn.text.clone(),
            read: turn.reading.as_ref().map(|it| it.kind),
        });
    }
    Ok(replies)
}
