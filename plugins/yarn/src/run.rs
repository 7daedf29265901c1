//! Starting and stopping a conversation's script.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use bevy_yarnspinner::{
    events::{DialogueCompleted, NodeStarted},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{ScriptVariables, functions::Functions};

/// Runs a Yarn node in this [`Conversation`], whose agents meanwhile say only what it tells them to. It
/// is removed when the script ends, and they are then free.
///
/// The conversation gets a `DialogueRunner`, and its events. Add your own commands to it in an
/// observer of `On<Add, DialogueRunner>`.
#[derive(Clone, Component, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Script {
    /// The node that it is in. A script that was saved and is inserted again starts that node over.
    pub node: String,
}

impl Script {
    /// One that starts at `node`.
    pub fn new(node: impl Into<String>) -> Self {
        Self { node: node.into() }
    }
}

/// What a running script is waiting for.
#[derive(Component, Default)]
pub(crate) struct Run {
    /// The id of the line that is being said.
    pub line: Option<String>,
    pub options: Vec<(OptionId, Line)>,
    /// Each a name, and the player's words unless it is an outcome.
    pub ways_out: Vec<(String, Option<String>)>,
    pub handover: Option<Handover>,
    pub reached: Arc<Mutex<String>>,
}

pub(crate) struct Handover {
    pub agent: Entity,
    pub goal: Option<String>,
    pub is_over: Arc<std::sync::atomic::AtomicBool>,
}

pub(crate) fn start(
    mut commands: Commands,
    project: Res<YarnProject>,
    functions: Res<Functions>,
    mut variables: ResMut<ScriptVariables>,
    scripts: Query<(Entity, &Script, &Members), Without<Run>>,
    seated: Query<(), With<Member>>,
) {
    for (conversation, script, members) in scripts {
        if !members.iter().all(|it| seated.contains(it)) {
            continue;
        }
        // A new runner puts every variable back to its declared value.
        let values = variables.0.variables();
        let builder = project.build_dialogue_runner(&mut commands);
        let mut runner = (builder.with_variable_storage(variables.0.clone_shallow())).build();
        (values.into_iter()).for_each(|(name, value)| variables.set(name, value));

        let run = Run::default();
        let reached = run.reached.clone();
        let reached = move || {
            reached
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone()
        };
        runner.library_mut().add_function("reached", reached);
        functions.add_to(runner.library_mut());
        crate::handover::add_commands(&mut runner, conversation, &mut commands);
        match runner.try_start_node(&script.node) {
            Ok(_) => _ = commands.entity(conversation).try_insert((runner, run)),
            Err(cause) => {
                error!("{cause}");
                commands.entity(conversation).try_remove::<Script>();
            }
        }
    }
}

pub(crate) fn note_node(started: On<NodeStarted>, mut scripts: Query<&mut Script>) {
    if let Ok(mut script) = scripts.get_mut(started.entity) {
        script.node.clone_from(&started.node_name);
    }
}

pub(crate) fn complete(completed: On<DialogueCompleted>, mut commands: Commands) {
    commands.entity(completed.entity).try_remove::<Script>();
}

pub(crate) fn stop_with_the_talk(
    mut commands: Commands,
    ended: Query<Entity, (With<Script>, With<Ended>)>,
) {
    for conversation in ended {
        commands.entity(conversation).try_remove::<Script>();
    }
}

pub(crate) fn stop(gone: On<Discard, Script>, mut commands: Commands) {
    (commands.entity(gone.entity)).try_remove::<(Run, DialogueRunner)>();
}
