use std::{collections::BTreeSet, fs, sync::Arc};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Headless, Memory, Reactive, StableId, ThinkAhead,
    mind::{Error, MemberId, Relationship, Stage},
    prelude::*,
};
use serde_json::Value;

use crate::inn::{Ah, AngerOrFear, Inn};

fn ask(inn: &mut Inn, player: Entity, line: &str) -> String {
    inn.say(player, line);
    inn.run_to_rest();
    inn.prompts(Stage::Candidates).pop().unwrap()
}

#[test]
fn the_real_embedder_finds_lore_and_news_by_meaning_for_those_who_have_them() {
    let mut inn = Inn::with(99, |_| Headless::new(Models::default()));
    let models = Models::default()
        .without_voice()
        .with_language_model(inn.model.clone());
    inn.insert_resource(models);
    let lore = [
        "The duke's physician lives beside the mill.",
        "Wolves hunt in the northern forest.",
    ];
    let mara = inn.agent(
        "Mara",
        (Lore::from_iter(lore), Facts::from_iter(["It is midnight."])),
    );
    let tom = inn.player("Tom");
    inn.world_mut()
        .get_mut::<News>(mara)
        .unwrap()
        .learn("The stables burned down yesterday.");

    for (question, found) in [
        ("Where can I find a doctor?", 0),
        ("Was there a fire at the barn?", 2),
    ] {
        let prompt = ask(&mut inn, tom, question);
        let held = ["physician", "Wolves", "stables"].map(|word| prompt.contains(word));
        assert_eq!(held, [0, 1, 2].map(|index| index == found), "{prompt}");
        assert!(prompt.contains("It is midnight."));
    }
}

#[test]
fn an_agent_takes_up_its_talk_with_each_partner_where_they_left_it() {
    let mut inn = Inn::with(99, |it| Headless::new(it.with_emotion_adapter(AngerOrFear)));
    let (scene, mara, tom) = (inn.scene, inn.agent("Mara", ()), inn.player("Tom"));
    inn.model.queue([("angry", "Out.")]);
    ask(&mut inn, tom, "This ale is dishwater.");
    inn.world_mut().entity_mut(tom).remove::<InConversation>();
    let ilse = inn.player("Ilse");
    assert!(!ask(&mut inn, ilse, "Good evening.").contains("dishwater"));

    inn.world_mut().despawn(ilse);
    inn.world_mut()
        .entity_mut(tom)
        .insert(InConversation(scene));
    let prompt = ask(&mut inn, tom, "Me again.");
    assert!(prompt.contains("dishwater") && !prompt.contains("Good evening."));
    let feelings = inn.get::<Feelings>(mara).unwrap();
    assert!(feelings.toward(&MemberId::new("Tom")).warmth < 0.5);
    assert_eq!(feelings.toward(&MemberId::new("Ilse")).warmth, 0.5);
}

#[test]
fn an_old_fact_is_recalled_after_a_save_and_a_restart() {
    let mut inn = Inn::new(99);
    let (mara, tom) = (inn.agent("Mara", ()), inn.player("Tom"));
    ask(&mut inn, tom, "My sister is called Wren.");
    (0..12).for_each(|turn| drop(ask(&mut inn, tom, &format!("Remark {turn}."))));
    let mut agent = inn.world_mut().entity_mut(mara);
    agent.get_mut::<News>().unwrap().learn("The bridge fell.");
    agent.get_mut::<Secrets>().unwrap().release("wine");
    agent
        .get_mut::<Feelings>()
        .unwrap()
        .set(MemberId::new("Tom"), Relationship::new(0.8, f32::NAN));
    let (folder, saved) = (
        tempfile::tempdir().unwrap(),
        SavedMinds::capture(inn.world_mut()),
    );
    let path = folder.path().join("minds.json");
    saved.write(&path).unwrap();
    assert_eq!(SavedMinds::read(&path).unwrap(), saved);

    let fixture = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/plugin/fixtures/save-1.json"
    );
    for path in [&*path, fixture.as_ref()] {
        let mut inn = Inn::new(99);
        SavedMinds::read(path).unwrap().restore(inn.world_mut());
        let (mara, tom) = (inn.agent("Mara", ()), inn.player("Tom"));
        assert!(!ask(&mut inn, tom, "Any word of the bridge?").contains("Wren"));
        let prompt = ask(
            &mut inn,
            tom,
            "What is my sister's name, and what of the bridge?",
        );
        for kept in [
            "Wren",
            "The bridge fell.",
            "You trust Tom.",
            "scripted summary",
            "Remark 11.",
        ] {
            assert!(prompt.contains(kept), "{prompt}");
        }
        assert!(inn.get::<Secrets>(mara).unwrap().is_released("wine"));
    }
}

/// Whether `new` has every value of `old`, in the same place.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(key, old)| holds(&new[key], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn the_first_releases_saves_lose_nothing_when_they_are_written_again() {
    for (old, agents) in [
        (include_str!("fixtures/save-1.json"), &["Mara"][..]),
        (include_str!("fixtures/save-1-trade.json"), &["Mara", "Osk"]),
    ] {
        let mut inn = Inn::new(99);
        inn.player("Tom");
        agents.iter().for_each(|it| _ = inn.agent(it, ()));
        inn.run_to_rest();
        let saved: SavedMinds = serde_json::from_str(old).unwrap();
        saved.restore(inn.world_mut());
        let new = serde_json::to_string(&SavedMinds::capture(inn.world_mut())).unwrap();
        let [new, old] = [&new, old].map(|it| serde_json::from_str::<Value>(it).unwrap());
        assert!(holds(&new, &old), "{new:#}");
    }
}

#[test]
fn nothing_from_after_a_save_survives_loading_it() {
    for stage in [Stage::Candidates, Stage::Summary] {
        let mut inn = Inn::new(99);
        let (mara, tom) = (inn.agent("Mara", Reactive), inn.player("Tom"));
        ask(&mut inn, tom, "Before.");
        let saved = SavedMinds::capture(inn.world_mut());
        (0..6).for_each(|_| drop(ask(&mut inn, tom, "FUTURE")));
        let (model, calls) = (inn.model.hold(stage).clone(), inn.model.asked().len());
        inn.say(tom, "FUTURE");
        assert!(inn.run_until(|_| model.asked()[calls..].iter().any(|it| it.0 == stage)));
        inn.say(tom, "FUTURE");

        saved.clone().restore(inn.world_mut());
        model.release();
        inn.run_to_rest();
        assert_eq!(SavedMinds::capture(inn.world_mut()), saved);
        assert!(!ask(&mut inn, tom, "After.").contains("FUTURE"));
        assert_eq!(inn.memory(mara).len(), 4);
    }
}

#[test]
fn a_corrupt_or_newer_save_is_refused_with_the_cause() {
    let good = include_str!("fixtures/save-1.json");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("minds.json");
    for (text, cause) in [
        (good[..good.len() / 2].to_owned(), "line"),
        (good.replace("\"secrets\"", "\"sekrets\""), "secrets"),
        (r#"{"agents": 1, "version": 2}"#.into(), "version 2"),
    ] {
        fs::write(&path, text).unwrap();
        let error = SavedMinds::read(&path).unwrap_err().to_string();
        assert!(
            error.contains("minds.json") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn no_run_of_mishaps_leaves_a_stuck_turn_a_stale_line_or_a_task() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut inn = Inn::with(u32::MAX, |models| Headless::new(models.with_voice(Ah)));
        inn.insert_resource(ThinkAhead(seed % 2 == 0));
        let (scene, tom, mut agents) = (inn.scene, inn.player("Tom"), Vec::new());
        // The numbers of the player's lines that may still be remembered, now and in the save.
        let (mut said, mut save) = (BTreeSet::new(), None::<(SavedMinds, BTreeSet<u32>)>);
        for step in 0..40 {
            let anyone = random.choice([&agents[..], &[tom]].concat()).unwrap();
            match random.u8(..11) {
                0 if anyone != tom => {
                    agents.retain(|&it| it != anyone);
                    inn.world_mut().despawn(anyone);
                }
                1 | 2 if inn.get::<InConversation>(tom).is_some() => {
                    inn.say(tom, format!("Number {step}"));
                    said.insert(step);
                }
                3 => _ = inn.world_mut().entity_mut(scene).interrupt(),
                4 => drop(inn.world_mut().entity_mut(anyone).take::<InConversation>()),
                5 => {
                    _ = inn
                        .world_mut()
                        .entity_mut(anyone)
                        .insert(InConversation(scene))
                }
                6 => save = Some((SavedMinds::capture(inn.world_mut()), said.clone())),
                7 => {
                    if let Some((minds, then)) = save.clone() {
                        minds.restore(inn.world_mut());
                        said = then;
                    }
                }
                8 => {
                    let stage = *random.choice(Stage::ALL).unwrap();
                    inn.model
                        .fail(stage, Error::new(ErrorKind::ModelFailed, "as planned"));
                }
                _ if agents.len() < 4 => {
                    let id = StableId(MemberId::new(format!("guest {step}")));
                    let thinking = random
                        .choice([Thinking::Quick, Thinking::Deliberate])
                        .unwrap();
                    agents.push(inn.agent("Guest", (id, Reactive, Reasoning::from(thinking))));
                }
                _ => _ = inn.world_mut().entity_mut(scene).skip(),
            }
            let mut updates = 0..random.u32(..12);
            inn.run_until(|_| updates.next().is_none());
            let minds = serde_json::to_string(&SavedMinds::capture(inn.world_mut())).unwrap();
            for stale in (0..step).filter(|it| !said.contains(it)) {
                assert!(
                    !minds.contains(&format!("Number {stale}\"")),
                    "seed {seed}, step {step}"
                );
            }
        }

        // It can still hold a conversation. A task that was left behind would hold on to a persona.
        inn.world_mut()
            .entity_mut(tom)
            .insert(InConversation(scene));
        let mara = inn.agent("Mara", ());
        inn.run_to_rest();
        for _ in 0..40 {
            if inn.get::<Memory>(mara).unwrap().unanswered().is_none()
                && !inn.memory(mara).is_empty()
            {
                break;
            }
            inn.say(tom, "Are you there, Mara?");
            inn.run_to_rest();
        }
        assert_eq!(inn.speakers().last(), Some(&"Mara"), "seed {seed}");
        let personas = inn.world().resource::<Assets<PersonaAsset>>();
        assert!(
            personas.iter().all(|(_, it)| Arc::strong_count(&**it) == 1),
            "seed {seed}"
        );
    }
}
