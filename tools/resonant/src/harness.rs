//! What the commands that run the turn loop share.

use std::{io, mem, path::PathBuf};

use anyhow::{Context, Result};
use bevy::prelude::*;
use bevy_resonant_minds::{
    GameLanguage, Headless, ModelChoice, PromptTemplates, prelude::*, services::Services,
};
use clap::Args;
use resonant_mind::{Error, Language, Prompts};
use tokio::runtime::{Builder, Runtime};

#[derive(Args)]
pub struct ModelOptions {
    /// A preset (default, fast, quality, small, tiny), a GGUF file, hf:owner/repo/file.gguf, or a name on the server
    #[arg(long, global = true)]
    pub model: Option<String>,
    /// An OpenAI-compatible server, such as http://localhost:11434/v1
    #[arg(long, global = true, value_name = "URL")]
    pub server: Option<String>,
    /// The environment variable with that server's key [default: OPENAI_API_KEY, for OpenAI alone]
    #[arg(long, global = true, value_name = "NAME")]
    pub key_variable: Option<String>,
}

impl ModelOptions {
    pub fn choice(&self) -> ModelChoice {
        ModelChoice::from_flags(
            self.model.as_deref(),
            self.server.as_deref(),
            self.key_variable.as_deref(),
        )
    }
}

#[derive(Args)]
pub struct PromptOptions {
    /// A TOML file of prompt templates that replace the built-in ones
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
}

impl PromptOptions {
    pub fn read(&self) -> Result<Prompts> {
        let Some(path) = &self.prompts else {
            return Ok(Prompts::default());
        };
        let prompts = Prompts::default().overridden(&resonant_authoring::read_text(path)?);
        prompts.with_context(|| path.display().to_string())
    }
}

#[derive(Args)]
pub struct ServiceOptions {
    /// A TOML file that names services for speech, perception and video, and a cache
    #[arg(long, value_name = "FILE")]
    services: Option<PathBuf>,
}

impl ServiceOptions {
    pub fn models(&self) -> Result<Models> {
        let Some(path) = &self.services else {
            return Ok(Models::default());
        };
        let models = Models::default().with_services(&Services::read(path)?);
        models.with_context(|| path.display().to_string())
    }
}

#[derive(Args)]
pub struct MindOptions {
    #[command(flatten)]
    model: ModelOptions,
    /// plain, quick, deliberate or paper
    #[arg(long, default_value = "deliberate")]
    pub thinking: Thinking,
    /// Makes the conversation repeatable
    #[arg(long)]
    pub seed: Option<u64>,
    /// What personas that name no language speak, such as de
    #[arg(long, value_name = "CODE", default_value = "en")]
    language: Language,
    #[command(flatten)]
    prompts: PromptOptions,
}

impl MindOptions {
    pub fn app(&self, models: Models) -> Result<Headless> {
        let mut app = app(models.with_language(self.model.choice()));
        app.insert_resource(PromptTemplates(self.prompts.read()?))
            .insert_resource(GameLanguage(self.language))
            .insert_resource(AcceptsSubtitles);
        Ok(app)
    }

    pub fn seeded(&self, conversation: Conversation) -> Conversation {
        let seed = self.seed.unwrap_or(conversation.seed);
        conversation.with_seed(seed)
    }
}

/// The part that a persona plays toward the one who types.
#[derive(Args)]
pub struct PartOptions {
    /// The persona's private goal
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// What both know of the situation
    #[arg(long, value_name = "TEXT", default_value = "Two people meet and talk.")]
    pub setting: String,
    /// What the persona calls you
    #[arg(long, value_name = "NAME", default_value = "Stranger")]
    pub player: String,
    /// The persona's shop: a JSON list of { "name", "price", "limit", "stock", "buys" }
    #[arg(long, value_name = "FILE")]
    wares: Option<PathBuf>,
}

impl PartOptions {
    pub fn read(&self) -> Result<(Goals, Wares)> {
        let wares = self.wares.as_deref().map(resonant_authoring::read);
        let wares = wares.transpose()?.map(crate::warned).unwrap_or_default();
        Ok((Goals(Vec::from_iter(self.goal.clone())), Wares(wares)))
    }
}

/// Every [`Failed`] that has not been taken yet.
#[derive(Default, Resource)]
struct Faults(Vec<Error>);

/// A service's fault is only a warning, since an embedded model has stepped in.
#[derive(Resource)]
pub struct AcceptsFallbacks;

/// What cannot do a language is only a warning, since the lines are still written.
#[derive(Resource)]
struct AcceptsSubtitles;

pub fn app(models: Models) -> Headless {
    let mut app = Headless::new(models);
    app.init_resource::<Faults>().add_observer(note_fault);
    app
}

fn note_fault(
    failed: On<Failed>,
    mut faults: ResMut<Faults>,
    accepts: Option<Res<AcceptsFallbacks>>,
    subtitles: Option<Res<AcceptsSubtitles>>,
) {
    use ErrorKind::{BadAnswer, ServerRefused, ServerUnreachable};
    let is_remote = matches!(
        failed.error.kind(),
        BadAnswer | ServerRefused | ServerUnreachable
    );
    let is_covered = is_remote && accepts.is_some()
        || failed.error.kind() == ErrorKind::Language && subtitles.is_some();
    match is_covered && failed.lost_turn_in.is_none() {
        true => eprintln!("warning: {}", failed.error),
        false => faults.0.push(failed.error.clone()),
    }
}

/// A game carries on without a face or a voice, but a command that was asked for them has failed.
pub fn run_to_rest_or_fault(app: &mut Headless) -> Result<()> {
    app.run_until(|world| has_fault(world));
    Ok(take_fault(app)?)
}

pub fn has_fault(world: &World) -> bool {
    !world.resource::<Faults>().0.is_empty()
}

pub fn take_fault(app: &mut Headless) -> Result<(), Error> {
    let faults = mem::take(&mut app.world_mut().resource_mut::<Faults>().0);
    faults.into_iter().next().map_or(Ok(()), Err)
}

/// For asking a language model outside the turn loop.
pub fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}
