use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_resonant_minds::{Reactive, Recording, Transcript, prelude::*};
use clap::Args;
use resonant_authoring::{Scene, check_file_writable, replace_file};

use crate::{
    harness::{self, AcceptsFallbacks, MindOptions, ServiceOptions},
    warned,
};

#[derive(Args)]
pub struct Converse {
    /// A .scenario.ron or .scenario.json file
    scenario: PathBuf,
    /// The folder for transcript.json and conversation.mp4
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many lines are spoken at most [default: the scenario's]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    turns: Option<u32>,
    /// No voices, faces or video; agents get each other's words and emotion directly
    #[arg(long)]
    text_only: bool,
    #[command(flatten)]
    mind: MindOptions,
    #[command(flatten)]
    services: ServiceOptions,
}

impl Converse {
    pub fn run(self) -> Result<()> {
        let Scene {
            scenario, personas, ..
        } = warned(Scene::read(&self.scenario)?);
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make the folder {}", self.out.display()))?;
        let [transcript, video] =
            ["transcript.json", "conversation.mp4"].map(|it| self.out.join(it));
        check_file_writable(&transcript)?;
        let mut app = self.mind.app(match self.text_only {
            true => Models::default().without_voice(),
            false => self.services.models()?,
        })?;
        app.insert_resource(AcceptsFallbacks);
        app.add_observer(|line: On<LineStarted>, members: Query<&Member>| {
            if let Ok(speaker) = members.get(line.entity) {
                eprintln!(
                    "{}",
                    crate::script_line(&speaker.name, &line.shown, &line.text)
                );
            }
        });

        let conversation =
            Conversation::from(&scenario).with_max_turns(self.turns.unwrap_or(scenario.max_turns));
        let scene = app
            .world_mut()
            .spawn((self.mind.seeded(conversation), Transcript::default()))
            .id();
        if !self.text_only {
            Recording::check_encoder()?;
            check_file_writable(&video)?;
            app.world_mut()
                .entity_mut(scene)
                .insert(Recording::default());
        }
        for (persona, role) in personas.into_iter().zip(&scenario.roles) {
            let mind = (
                Goals::from(role.goal.as_str()),
                Reasoning::from(self.mind.thinking),
                Reactive,
            );
            let agent = app.spawn_agent(persona, (mind, InConversation(scene)));
            if !self.text_only {
                app.world_mut()
                    .entity_mut(agent)
                    .insert((TalkingHead::default(), Perception::Media));
            }
        }
        let outcome = harness::run_to_rest_or_fault(&mut app);

        // What was said before a fault is still worth having.
        let scene = app.world().entity(scene);
        replace_file(
            &transcript,
            &serde_json::to_vec_pretty(&scene.get::<Transcript>())?,
        )?;
        eprintln!("Wrote {}", transcript.display());
        outcome?;
        if let Some(recording) = scene.get::<Recording>() {
            recording.save_video(&video)?;
            eprintln!("Wrote {}", video.display());
        }
        Ok(())
    }
}
