//! A quicksave: the game's state, the minds, the shop, and how far the script has come.

use std::fs;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use resonant_dialogue_view::DialogueHistory;
use resonant_yarn::{Script, ScriptVariables};
use serde::{Deserialize, Serialize};

use crate::{
    controls::{self, pressed},
    quest::Quest,
    talking,
};

const FILE: &str = "tavern.save.json";

pub fn plugin(app: &mut App) {
    let systems = (
        save.pipe(announce).run_if(pressed(controls::SAVE)),
        load.pipe(announce).run_if(pressed(controls::LOAD)),
    );
    app.add_systems(Update, systems.before(ResonantMindsSystems::Prepare));
}

#[derive(Deserialize, Serialize)]
struct Save {
    quest: Quest,
    minds: SavedMinds,
    wares: Option<Wares>,
    variables: Option<ScriptVariables>,
    /// The names of those who were talking, and their script.
    talk: Option<(Vec<String>, Option<Script>)>,
}

fn save(world: &mut World) -> Result<&'static str> {
    let mut talks = world.query::<(&Members, Option<&Script>)>();
    let name = |member| Some(world.get::<Member>(member)?.name.clone());
    let talk = talks.iter(world).next();
    let save = Save {
        talk: talk.map(|(all, script)| (all.iter().filter_map(name).collect(), script.cloned())),
        quest: world.resource::<Quest>().clone(),
        minds: SavedMinds::capture(world),
        wares: world.query::<&Wares>().iter(world).next().cloned(),
        variables: world.get_resource().cloned(),
    };
    resonant_authoring::replace_file(FILE.as_ref(), &serde_json::to_vec(&save)?)?;
    Ok("Saved.")
}

fn load(world: &mut World) -> Result<&'static str> {
    let save: Save = serde_json::from_slice(&fs::read(FILE)?)?;
    let mut conversations = world.query_filtered::<Entity, With<Conversation>>();
    for conversation in Vec::from_iter(conversations.iter(world)) {
        world.despawn(conversation);
    }
    (world.query::<&mut DialogueHistory>().iter_mut(world)).for_each(|mut it| *it = default());
    let mut shops = world.query::<&mut Wares>();
    for (mut wares, saved) in shops.iter_mut(world).zip(save.wares) {
        *wares = saved;
    }
    world.insert_resource(save.quest);
    world.insert_resource(save.variables.unwrap_or_default());
    if let Some(talk) = save.talk {
        world.run_system_cached_with(talking::gather, talk)?;
    }
    save.minds.restore(world);
    Ok("Loaded.")
}

fn announce(In(outcome): In<Result<&'static str>>, mut quest: ResMut<Quest>) {
    quest.notice = match outcome {
        Ok(done) => done.into(),
        Err(error) => {
            let error = error.to_string();
            format!("{FILE}: {}", error.lines().next().unwrap_or_default())
        }
    };
}
