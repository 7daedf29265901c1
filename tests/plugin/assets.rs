use std::{fs, path::Path, thread, time::Duration};

use bevy::prelude::*;
use bevy_resonant_minds::{Headless, ScenarioAsset, mind::Stage, prelude::*};

use crate::inn::Inn;

fn watching(folder: &Path) -> Inn {
    let file_path = folder.to_str().unwrap().into();
    let assets = AssetPlugin {
        file_path,
        watch_for_changes_override: Some(true),
        ..default()
    };
    Inn::with(10, |models| Headless::with_assets(models, assets))
}

fn spawn(inn: &mut Inn, path: &'static str) -> Entity {
    let agent = (
        Agent::new(inn.world().load_asset(path)),
        InConversation(inn.scene),
    );
    inn.world_mut().spawn(agent).id()
}

/// The file watcher runs on real time.
fn wait_for(inn: &mut Inn, done: impl Fn(&Inn) -> bool) {
    let happened = (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        inn.run_to_rest();
        done(inn)
    });
    assert!(happened, "{:?}", inn.failures());
}

#[test]
fn an_edited_persona_applies_to_the_next_turn_and_a_broken_edit_keeps_the_last() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mara.persona.ron");
    fs::write(&file, r#"(name: "Mara", role: "an innkeeper")"#).unwrap();
    let mut inn = watching(folder.path());
    let (mara, tom) = (spawn(&mut inn, "mara.persona.ron"), inn.player("Tom"));
    let next_prompt = |inn: &mut Inn| {
        inn.say(tom, "Who are you?");
        inn.run_to_rest();
        inn.prompts(Stage::Candidates).pop().unwrap()
    };
    assert!(next_prompt(&mut inn).contains("Mara, an innkeeper"));

    fs::write(&file, r#"(name: "Marah", role: "a spy")"#).unwrap();
    wait_for(&mut inn, |inn| {
        inn.get::<Member>(mara).unwrap().name == "Marah"
    });
    assert!(next_prompt(&mut inn).contains("Marah, a spy"));

    fs::write(&file, "(name: ").unwrap();
    wait_for(&mut inn, |inn| !inn.failures().is_empty());
    assert!(next_prompt(&mut inn).contains("Marah, a spy"));
}

#[test]
fn a_broken_or_missing_persona_gives_one_error_that_names_the_place() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("bad.persona.json"),
        "{\n  \"name\": 7\n}",
    )
    .unwrap();
    for (path, cause) in [
        ("bad.persona.json", "line 2"),
        ("none.persona.ron", "not found"),
    ] {
        let mut inn = watching(folder.path());
        spawn(&mut inn, path);
        inn.agent("Tom", ());
        wait_for(&mut inn, |inn| !inn.failures().is_empty());
        inn.run_to_rest();

        let [Failed { error, .. }] = inn.failures() else {
            panic!("{:?}", inn.failures())
        };
        assert_eq!(error.kind(), ErrorKind::BadFile);
        assert!(
            error.to_string().contains(path) && error.to_string().contains(cause),
            "{error}"
        );
        assert!(inn.turns().is_empty());
    }
}

#[test]
fn every_showcase_scenario_loads_with_two_different_voices() {
    let mut inn = Inn::new(1);
    let files: Vec<_> = fs::read_dir("assets/scenarios")
        .unwrap()
        .map(|file| file.unwrap().file_name())
        .collect();
    assert!(files.len() >= 3);
    for file in files {
        let handle: Handle<ScenarioAsset> =
            inn.world().load_asset(Path::new("scenarios").join(file));
        inn.wait_for_asset(&handle).unwrap();
        let scenario = inn
            .world()
            .resource::<Assets<ScenarioAsset>>()
            .get(&handle)
            .unwrap();
        let personas = inn.world().resource::<Assets<PersonaAsset>>();
        let voice = |role: usize| {
            personas
                .get(&scenario.personas[role])
                .unwrap()
                .voice
                .clone()
                .unwrap()
        };
        assert_ne!(voice(0), voice(1));
        assert!(
            [voice(0), voice(1)]
                .iter()
                .all(|voice| Models::default().voices().contains(voice))
        );
    }
}
