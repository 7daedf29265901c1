//! Yarn scripts, through `resonant_yarn`.

use bevy::prelude::*;
use bevy_resonant_minds::{Scripted, mind::Secret, prelude::*};
use bevy_yarnspinner::prelude::*;
use resonant_yarn::{Script, ScriptPlugin, ScriptVariables};

use crate::inn::Inn;

const TAVERN: &str = include_str!("../../assets/tavern/bell.yarn");

/// `name`, who has a secret called "bell", and Tom.
fn stage(yarn: &str, node: &str, name: &str) -> (Inn, Entity, Entity) {
    let mut inn = Inn::new(99);
    let source = YarnSpinnerPlugin::with_yarn_source(YarnFile::new("test.yarn", yarn))
        .with_development_file_generation(DevelopmentFileGeneration::None);
    inn.add_plugins((source, ScriptPlugin::default()));
    let (scene, mut persona) = (inn.scene, Persona::named(name));
    persona.secrets.push(Secret::new("bell", "He stole it."));
    let agent = inn.spawn_agent(persona, InConversation(scene));
    let tom = inn.player("Tom");
    inn.world_mut()
        .entity_mut(tom)
        .insert(bevy_resonant_minds::Suggestions::default());
    inn.world_mut().entity_mut(scene).insert(Script::new(node));
    settle(&mut inn);
    (inn, agent, tom)
}

/// A script takes a frame for each command, in which no turn is under way.
fn settle(inn: &mut Inn) {
    (0..8).for_each(|_| inn.run_to_rest());
}

fn choose(inn: &mut Inn, tom: Entity, words: &str) -> String {
    inn.choose(tom, words);
    settle(inn);
    inn.turns().last().unwrap().text.clone()
}

#[test]
fn a_script_is_performed_hands_over_and_resumes_at_the_deal() {
    let (mut inn, mara, tom) = stage(TAVERN, "Mara", "Mara");
    assert_eq!(inn.turns()[0].emotion, "amused");
    assert_eq!(inn.suggestions(tom).len(), 3);
    // Words that are no option leave the script where it is.
    inn.reply_to(tom, "Boo.");
    choose(&mut inn, tom, "Who slept");
    assert!(inn.model.asked().iter().all(|it| !it.1.contains("Boo")));

    choose(&mut inn, tom, "your price");
    assert!(choose(&mut inn, tom, "How about 9").contains("haggle like my mother"));
    assert!(inn.memory(mara)[0].starts_with("You look half drowned"));
    assert!(inn.get::<Script>(inn.scene).is_none() && inn.get::<Scripted>(mara).is_none());
    assert!(inn.get::<Goals>(mara).unwrap().is_empty());
}

#[test]
fn a_save_in_the_middle_of_a_handover_resumes_there_with_its_variables() {
    let (mut inn, _, tom) = stage(TAVERN, "Mara", "Mara");
    choose(&mut inn, tom, "a bed");
    choose(&mut inn, tom, "your price");
    (inn.world_mut().resource_mut::<ScriptVariables>()).set("$coins", 7);
    let save = (
        SavedMinds::capture(inn.world_mut()),
        inn.world().resource::<ScriptVariables>(),
        inn.get::<Script>(inn.scene),
    );
    let save = serde_json::to_string(&save).unwrap();

    let (mut inn, _, tom) = stage(TAVERN, "Mara", "Mara");
    let (minds, variables, script): (SavedMinds, ScriptVariables, Script) =
        serde_json::from_str(&save).unwrap();
    let scene = inn.scene;
    inn.insert_resource(variables);
    inn.world_mut().entity_mut(scene).insert(script);
    minds.restore(inn.world_mut());
    settle(&mut inn);
    assert!(choose(&mut inn, tom, "deal at 12").contains("pays in full"));
    let variables = inn.world().resource::<ScriptVariables>();
    assert_eq!(variables.get("$coins"), Some(7.into()));
}

#[test]
fn the_players_words_and_a_confession_are_ways_out() {
    let (mut inn, _, tom) = stage(TAVERN, "Osk", "Osk");
    assert_eq!(choose(&mut inn, tom, "Never mind"), "You do that.");

    let (mut inn, osk, tom) = stage(TAVERN, "Osk", "Osk");
    (inn.world_mut().get_mut::<Secrets>(osk).unwrap()).release("bell");
    settle(&mut inn);
    assert_eq!(
        choose(&mut inn, tom, "the truth"),
        "What will you do with me?"
    );
}

#[test]
fn a_script_reads_the_mind_keeps_its_variables_and_passes_over_a_stranger() {
    let yarn = r#"title: Start
---
<<declare $visits = 0>>
<<set $visits to $visits + 1>>
Nobody: This cannot be said.
<<if released("Dov", "bell") or dealt("Dov", "rope") > 0>>
    Dov: Known.
<<elseif trust("Dov") > 0.4>>
    Visit {$visits}.
<<endif>>
===
"#;
    let (mut inn, dov, _) = stage(yarn, "Start", "Dov");
    for is_released in [false, true] {
        if is_released {
            (inn.world_mut().get_mut::<Secrets>(dov).unwrap()).release("bell");
        }
        let scene = inn.scene;
        inn.world_mut()
            .entity_mut(scene)
            .insert(Script::new("Start"));
        settle(&mut inn);
    }
    assert_eq!(inn.memory(dov), ["Visit 1.", "Visit 2.", "Known."]);
}
