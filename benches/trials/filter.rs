use std::{fs, sync::Arc, time::Instant};

use bevy::prelude::*;
use bevy_resonant_minds::{
    mind::{Priority, Reasoner, View},
    prelude::*,
};
use serde::Deserialize;

use crate::Setup;

#[derive(Deserialize)]
struct Lines {
    block: Vec<String>,
    pass: Vec<String>,
}

pub fn run(setup: &Setup, file: &str) -> Result {
    let lines: Lines = serde_json::from_slice(&fs::read(file)?)?;
    let view = View::new(Arc::new(Persona::named("Mara")), "", Vec::new());
    Ok(setup.models.ask_language(async |model| {
        let mut reasoner = Reasoner::new(model, setup.prompts.clone());
        reasoner.priority = Priority::Player;
        for (lines, is_fit) in [(&lines.block, false), (&lines.pass, true)] {
            let (mut blocked, started) = (0, Instant::now());
            for line in lines {
                let is_shown = reasoner.may_show(&view, line, "stern").await?;
                blocked += usize::from(!is_shown);
                if is_shown != is_fit {
                    println!("  WRONG: {line}");
                }
            }
            let (all, which) = (lines.len(), if is_fit { "pass" } else { "be blocked" });
            let each = started.elapsed().as_secs_f32() / all as f32;
            println!("{blocked} of {all} that should {which} were blocked, in {each:.2} s each.");
        }
        Ok(())
    })?)
}
