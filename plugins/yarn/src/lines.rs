//! Lines are performed one at a time, and options are the player's suggestions.

use bevy::prelude::*;
use bevy_resonant_minds::{Suggestions, prelude::*};
use bevy_yarnspinner::{
    events::{PresentLine, PresentOptions},
    prelude::*,
};

use crate::run::Run;

fn line_of(written: &LocalizedLine) -> Line {
    let mut tags = written.metadata.iter();
    let emotion = tags.find_map(|it| it.strip_prefix("emotion:"));
    Line::new(written.text_without_character_name().trim())
        .with_emotion(emotion.unwrap_or_default().replace('_', " "))
        .with_id(written.id.to_string())
}

pub(crate) fn perform(
    shown: On<PresentLine>,
    mut commands: Commands,
    mut runs: Query<(&mut Run, &mut DialogueRunner, Option<&Members>)>,
    members: Query<(Entity, &Member, Has<Agent>)>,
) {
    let Ok((mut run, mut runner, present)) = runs.get_mut(shown.entity) else {
        return;
    };
    let name = shown.line.character_name();
    let mut present = members.iter_many(present.into_iter().flat_map(|it| it.iter()));
    match present.find(|(_, it, is_agent)| name.map_or(*is_agent, |name| it.name == name)) {
        Some((speaker, ..)) => {
            let line = line_of(&shown.line);
            run.line.clone_from(&line.id);
            commands.entity(speaker).say(line);
        }
        None => {
            error!("nobody in the conversation can say {:?}", shown.line.text);
            runner.continue_in_next_update();
        }
    }
}

pub(crate) fn note_options(shown: On<PresentOptions>, mut runs: Query<&mut Run>) {
    if let Ok(mut run) = runs.get_mut(shown.entity) {
        let available = shown.options.iter().filter(|it| it.is_available);
        run.options = available.map(|it| (it.id, line_of(&it.line))).collect();
    }
}

/// The player's suggestions are a script's options.
#[derive(Component)]
pub(crate) struct Choosing;

pub(crate) fn offer_options(
    mut commands: Commands,
    runs: Query<&Run>,
    players: Query<
        (
            Entity,
            Option<&InConversation>,
            Option<&Suggestions>,
            Has<Choosing>,
        ),
        With<Player>,
    >,
) {
    for (player, joined, shown, was_choosing) in players {
        let run = joined.and_then(|it| runs.get(it.0).ok());
        let options = run.iter().flat_map(|it| &it.options);
        let options = Suggestions(options.map(|it| it.1.clone()).collect());
        let mut player = commands.entity(player);
        if !options.is_empty() && shown != Some(&options) {
            player.try_insert((options, Choosing));
        } else if options.is_empty() && was_choosing {
            player.try_insert(options).try_remove::<Choosing>();
        }
    }
}

pub(crate) fn go_on(said: On<LineFinished>, mut runs: Query<(&mut Run, &mut DialogueRunner)>) {
    let Ok((mut run, mut runner)) = runs.get_mut(said.conversation) else {
        return;
    };
    let chosen = run.options.iter().find(|it| it.1.id == said.id);
    if let Some(&(option, _)) = chosen {
        run.options.clear();
        if let Err(cause) = runner.select_option(option) {
            error!("{cause}");
        }
    } else if run
        .line
        .take_if(|it| said.id.as_ref() == Some(it))
        .is_some()
        && runner.is_running()
    {
        runner.continue_in_next_update();
    }
}

pub(crate) fn pass_over(
    dropped: On<LineDropped>,
    runs: Query<(Entity, &mut Run, &mut DialogueRunner)>,
    joined: Query<&InConversation>,
) {
    let joined = joined.get(dropped.entity).ok();
    for (conversation, mut run, mut runner) in runs {
        let is_theirs = |id: &mut String| {
            dropped.id.as_ref() == Some(id) && joined.is_none_or(|it| it.0 == conversation)
        };
        if run.line.take_if(is_theirs).is_some() && runner.is_running() {
            runner.continue_in_next_update();
        }
    }
}
