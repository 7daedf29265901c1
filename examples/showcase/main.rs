//! Two NPCs with private goals talk face to face, each perceiving the other's rendered face and
//! voice. Watch them, or take one side and type. With no display, the scene is recorded to a video.

#![expect(clippy::print_stdout, reason = "the dialogue goes to the terminal too")]

mod controls;
mod mind_panel;
mod recorded;
mod repertoire;
mod speak_button;
mod stage;

use std::{env, path::PathBuf};

use bevy::prelude::*;
use bevy_resonant_minds::{ModelChoice, prelude::*, services::Services};
use clap::{CommandFactory, Parser, error::ErrorKind::InvalidValue};
use resonant_dialogue_view::DialogueViewPlugin;
use resonant_inspector::InspectorPlugin;

use self::repertoire::ASSETS;

/// Two NPCs with private goals talk face to face.
#[derive(Clone, Parser, Resource)]
struct Options {
    /// Which scenario to start with: a number, or a name such as copper-pan from assets/set/scenarios
    #[arg(long, default_value = "1", value_parser = repertoire::find)]
    scenario: usize,
    /// Take the first or the second part yourself
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=2))]
    play: Option<u8>,
    /// How many lines are spoken [default: the scenario's, or no limit when you play]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    turns: Option<u32>,
    /// Makes the conversation repeatable
    #[arg(long)]
    seed: Option<u64>,
    /// A preset, a GGUF file, hf:owner/repo/file.gguf, or a name on the server
    #[arg(long)]
    model: Option<String>,
    /// An OpenAI-compatible server, such as http://localhost:11434/v1
    #[arg(long)]
    server: Option<String>,
    /// The environment variable with that server's key [default: OPENAI_API_KEY, for OpenAI alone]
    #[arg(long)]
    key_variable: Option<String>,
    /// A TOML file that names services for speech, perception and video
    #[arg(long, value_parser = |path: &str| Services::read(path))]
    services: Option<Services>,
    /// plain, quick, deliberate or paper
    #[arg(long, default_value = "deliberate")]
    thinking: Thinking,
    /// Record to this MP4 and open no window
    #[arg(long)]
    record: Option<PathBuf>,
    /// Close the window when the conversation ends
    #[arg(long)]
    once: bool,
}

fn main() -> AppExit {
    let options = Options::parse();
    let language = ModelChoice::from_flags(
        options.model.as_deref(),
        options.server.as_deref(),
        options.key_variable.as_deref(),
    );
    let services = options.services.clone().unwrap_or_default();
    let models = Models::default()
        .with_language(language)
        .with_services(&services);
    let models =
        models.unwrap_or_else(|cause| Options::command().error(InvalidValue, cause).exit());
    let assets = AssetPlugin {
        file_path: ASSETS.into(),
        ..default()
    };
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display =
        cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    if options.record.is_some() || !has_display {
        return recorded::run(options, models, assets);
    }

    let window = Window {
        title: "Resonant Minds".into(),
        resolution: (1280, 720).into(),
        ..default()
    };
    let plugins = DefaultPlugins.set(assets).set(WindowPlugin {
        primary_window: Some(window),
        ..default()
    });
    App::new()
        .insert_resource(models)
        .insert_resource(options)
        .add_plugins((
            plugins,
            ResonantMindsPlugins,
            DialogueViewPlugin::default(),
            InspectorPlugin::default(),
        ))
        .add_plugins((
            stage::plugin,
            controls::plugin,
            speak_button::plugin,
            mind_panel::plugin,
        ))
        .add_observer(
            |_: On<ConversationEnded>, options: Res<Options>, mut exit: MessageWriter<AppExit>| {
                exit.write_batch(options.once.then_some(AppExit::Success));
            },
        )
        .add_observer(
            |failure: On<Failed>, options: Res<Options>, mut exit: MessageWriter<AppExit>| {
                exit.write_batch(
                    (options.once && failure.lost_turn_in.is_some()).then(AppExit::error),
                );
            },
        )
        .run()
}
