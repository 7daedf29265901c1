//! What the commands that run the turn loop share.

use std::{fs, mem, path::PathBuf};

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_resonant_minds::{Headless, ModelChoice, PromptTemplates, prelude::*};
use clap::Args;
use resonant_mind::{Error, Prompts};

#[derive(Args)]
pub struct MindOptions {
    /// A preset (default, quality, small, tiny), a GGUF file, hf:owner/repo/file.gguf, or a name on the server
    #[arg(long)]
    model: Option<String>,
    /// An OpenAI-compatible server, such as http://localhost:11434/v1. The key is read from OPENAI_API_KEY
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// plain, quick, deliberate or paper
    #[arg(long, default_value = "deliberate")]
    pub thinking: Thinking,
    /// Makes the conversation repeatable
    #[arg(long)]
    seed: Option<u64>,
    /// A TOML file of prompt templates that replace the built-in ones
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
}

impl MindOptions {
    pub fn app(&self, voiced: bool) -> Result<Headless> {
        let models = Models::default().with_language(ModelChoice::from_flags(
            self.model.as_deref(),
            self.server.as_deref(),
        ));
        let mut app = app(if voiced {
            models
        } else {
            models.without_voice()
        });
        if let Some(path) = &self.prompts {
            let read = || anyhow::Ok(Prompts::default().overridden(&fs::read_to_string(path)?)?);
            app.insert_resource(PromptTemplates(
                read().with_context(|| path.display().to_string())?,
            ));
        }
        Ok(app)
    }

    pub fn seeded(&self, conversation: Conversation) -> Conversation {
        let seed = self.seed.unwrap_or(conversation.seed);
        conversation.with_seed(seed)
    }
}

/// Every [`Failed`] that has not been taken yet.
#[derive(Default, Resource)]
struct Faults(Vec<Error>);

pub fn app(models: Models) -> Headless {
    let mut app = Headless::new(models);
    app.init_resource::<Faults>()
        .add_observer(|failed: On<Failed>, mut faults: ResMut<Faults>| {
            faults.0.push(failed.error.clone())
        });
    app
}

/// A game carries on without a face or a voice, but a command that was asked for them has failed.
pub fn run_to_rest_or_fault(app: &mut Headless) -> Result<()> {
    app.run_until(|world| !world.resource::<Faults>().0.is_empty());
    take_fault(app)
}

pub fn take_fault(app: &mut Headless) -> Result<()> {
    let faults = mem::take(&mut app.world_mut().resource_mut::<Faults>().0);
    Ok(faults.into_iter().next().map_or(Ok(()), Err)?)
}
