use std::{
    io::{self, BufRead},
    mem,
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use bevy::prelude::*;
use bevy_resonant_minds::{Headless, SaveFile, Suggestions, Transcript, TurnRecord, prelude::*};
use clap::Args;
use resonant_authoring::read_persona;

use crate::{
    harness::{self, MindOptions, PartOptions},
    print, print_json, warned,
};

#[derive(Args)]
pub struct Chat {
    /// A .persona.ron or .persona.json file
    persona: PathBuf,
    #[command(flatten)]
    part: PartOptions,
    /// Suggest replies after each line. One that is typed back has its meaning for certain
    #[arg(long)]
    suggest: bool,
    /// The persona's memory: loaded if the file exists, and written after each turn
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// A secret that the persona may tell, by its id
    #[arg(long, value_name = "ID")]
    release: Vec<String>,
    /// Print each of the persona's turns as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mind: MindOptions,
}

impl Chat {
    pub fn run(self) -> Result<()> {
        let persona = warned(read_persona(&self.persona)?);
        let mind = (self.part.read()?, Reasoning::from(self.mind.thinking));
        let mut file = self.save.as_ref().map(SaveFile::open).transpose()?;
        let save = file.as_ref().map(SaveFile::read).transpose()?;
        let mut write_save = |app: &mut Headless| match &mut file {
            Some(file) => file.write(&SavedMinds::capture(app.world_mut())),
            None => Ok(()),
        };
        let mut app = self.mind.app(Models::default().without_voice())?;
        save.unwrap_or_default().restore(app.world_mut());
        let scene = app
            .world_mut()
            .spawn((
                self.mind.seeded(Conversation::new(&self.part.setting)),
                Transcript::default(),
            ))
            .id();
        if let Some(id) = self
            .release
            .iter()
            .find(|&id| persona.secrets.iter().all(|it| it.id != *id))
        {
            bail!("{}: no secret has the id {id:?}", self.persona.display());
        }
        let speaker = persona.name.clone();
        let agent = app.spawn_agent(persona, (mind, InConversation(scene)));
        let player = app
            .world_mut()
            .spawn((Player::named(&self.part.player), InConversation(scene)))
            .id();
        if self.suggest {
            (app.world_mut().entity_mut(player)).insert(Suggestions::default());
        }
        // A folder that cannot be written to is found out before anything is said.
        write_save(&mut app)?;

        // The saved mind arrives with the agent's first update.
        app.run_until(|world| world.get::<Member>(agent).is_some());
        if let Some(mut secrets) = app.world_mut().get_mut::<Secrets>(agent) {
            self.release.iter().for_each(|id| secrets.release(id));
        }
        // The model loads and reads the persona now, so that the first turn's time is like the rest.
        app.run_to_rest();

        let mut failures = 0;
        for (typed, number) in io::stdin().lock().lines().zip(1..) {
            let typed = typed.with_context(|| format!("standard input, line {number}"))?;
            let typed = typed.trim_start_matches('\u{feff}').trim();
            if typed.is_empty() {
                continue;
            }
            // The player may go on after the persona has taken leave.
            app.world_mut().entity_mut(scene).remove::<Ended>();
            let suggested = app.world().get::<Suggestions>(player);
            let chosen = suggested.and_then(|all| all.iter().find(|it| it.text == typed).cloned());
            (app.world_mut().entity_mut(player)).say(chosen.unwrap_or(typed.into()));
            app.run_to_rest();

            let turns = app
                .world_mut()
                .get_mut::<Transcript>(scene)
                .map(|mut transcript| mem::take(&mut transcript.turns));
            let mut turn = turns.and_then(|turns| turns.into_iter().nth(1));
            if let Err(error) = harness::take_fault(&mut app) {
                eprintln!("error: standard input, line {number}: {error}");
                failures += 1;
                turn.get_or_insert_with(|| {
                    let mut refused = TurnRecord::default();
                    (refused.speaker, refused.error) = (speaker.clone(), Some(error.to_string()));
                    refused
                });
            }
            write_save(&mut app)?;
            match turn {
                Some(turn) if self.json => print_json(&turn)?,
                Some(turn) if turn.error.is_none() => {
                    print(&crate::script_line(&speaker, &turn.emotion, &turn.text))?;
                    for suggestion in turn.suggestions.iter().flatten() {
                        print(&format!("  > {}", suggestion.text))?;
                    }
                }
                _ => {}
            }
        }
        ensure!(failures == 0, "{failures} of the turns failed");
        Ok(())
    }
}
