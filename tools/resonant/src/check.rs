use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use resonant_authoring::{Scene, read, read_persona};
use resonant_mind::{Goal, Persona};

use crate::{print, warned};

#[derive(Args)]
pub struct Check {
    /// A .persona.ron, .persona.json, .scenario.ron or .scenario.json file
    file: PathBuf,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let Self { file } = self;
        let stem = file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let mut goals = Vec::new();
        let (json, personas) = if stem.contains(".scenario") {
            let scene = warned(Scene::read(&file)?);
            goals.extend(scene.scenario.roles.iter().map(|it| it.goal.clone()));
            (
                serde_json::to_string_pretty(&scene.scenario)?,
                scene.personas,
            )
        } else if stem.contains(".persona") {
            let as_written: Persona = warned(read(&file)?);
            (
                serde_json::to_string_pretty(&as_written)?,
                vec![read_persona(&file)?.value],
            )
        } else {
            bail!(
                "{}: the name must end in .persona.ron, .persona.json, .scenario.ron or .scenario.json",
                file.display()
            );
        };
        for goal in goals.iter().chain(personas.iter().flat_map(|it| &it.goals)) {
            if let Some(fault) = Goal::parse(goal).fault {
                eprintln!("warning: {}: the goal {goal:?}: {fault}", file.display());
            }
        }
        for persona in &personas {
            if let Some(portrait) = persona.portrait_path() {
                let found = std::path::Path::new(portrait).exists();
                ensure!(
                    found,
                    "{}: {}'s `portrait`, {portrait}, is not a file or a folder",
                    file.display(),
                    persona.name
                );
            }
        }
        print(&json)
    }
}
