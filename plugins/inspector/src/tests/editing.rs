use bevy_egui::egui::{Key, Modifiers};
use bevy_resonant_minds::mind::Scenario;

use super::*;

#[test]
fn an_edit_reaches_the_games_agent_on_its_next_turn_and_not_the_file() {
    let mut studio = Studio::with(&[(MARA, MARAS_FILE)]);
    let [_, _, tom] = studio.spawn_mara();
    studio.fill("Background", "She once sailed with smugglers.");
    studio.world().entity_mut(tom).say("Good evening.");
    studio.settle();

    assert!(studio.last_prompt().contains("sailed with smugglers"));
    assert!(studio.shows("Unsaved") && studio.shows("Mara •"));
    assert_eq!(studio.read(MARA), MARAS_FILE);
}

#[test]
fn undo_and_redo_walk_through_edits_by_button_and_by_key() {
    let mut studio = Studio::with_mara();
    studio.fill("Role", "smuggler");
    studio.fill("Name", "Marit");
    let fields = |studio: &Studio| [studio.text_of("Name"), studio.text_of("Role")];

    studio.click("Undo");
    assert_eq!(fields(&studio), ["Mara", "smuggler"]);
    studio.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(fields(&studio), ["Mara", "innkeeper"]);
    assert!(!studio.shows("Unsaved"));
    studio.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    studio.click("Redo");
    assert_eq!(fields(&studio), ["Marit", "smuggler"]);
}

#[test]
fn a_problem_shows_and_reaches_neither_the_agent_nor_the_file() {
    let mut studio = Studio::with(&[(MARA, MARAS_FILE)]);
    let [_, mara, _] = studio.spawn_mara();
    studio.fill("Name", "");
    studio.press(Modifiers::COMMAND, Key::S);

    assert!(studio.shows("`name` is empty"));
    assert_eq!(studio.world().get::<Member>(mara).unwrap().name, "Mara");
    assert_eq!(studio.read(MARA), MARAS_FILE);
}

#[test]
fn looking_at_a_persona_changes_nothing_in_it() {
    let odd = r#"(name: "Odd", traits: (openness: 0.123456), secrets: [
        (id: "a", fact: "b", cover: Some(""), release: Some(()))], pronunciations: {"": "x"})"#;
    let mut studio = Studio::with(&[("odd.persona.ron", odd)]);
    studio.click("Odd");
    assert!(studio.shows("Big Five") && !studio.shows("Unsaved"));
}

#[test]
fn a_new_persona_and_a_duplicate_get_files_named_after_them() {
    let mut studio = Studio::with(&[]);
    studio.click("New");
    studio.click("Persona");
    studio.fill("Name", "../Old Bram");
    studio.click("Save");
    studio.click("Duplicate");
    studio.click("Save");

    assert!(
        studio
            .read("personas/old-bram.persona.ron")
            .contains("../Old Bram")
    );
    assert!(
        studio
            .read("personas/old-bram-copy.persona.ron")
            .contains("Old Bram copy")
    );
    assert_eq!(
        studio.world().resource::<Desk>().work.personas.drafts.len(),
        2
    );
}

#[test]
fn a_persona_from_code_can_be_edited_and_given_a_file() {
    let mut studio = Studio::with(&[]);
    let mut bex = Persona::named("Bex");
    bex.portrait = Some(studio.path("faces/bex.png").display().to_string());
    let agent = studio.ui.state_mut().spawn_agent(bex, ());
    studio.settle();
    studio.fill("Name", "Rebecca");
    studio.click("Save");

    assert_eq!(studio.world().get::<Member>(agent).unwrap().name, "Rebecca");
    let file = studio.read("personas/rebecca.persona.ron");
    assert!(file.contains(r#""../faces/bex.png""#), "{file}");
}

#[test]
fn search_narrows_the_list_and_spawn_adds_an_agent() {
    let mut studio = Studio::with(&[
        (MARA, MARAS_FILE),
        ("tom.persona.json", r#"{"name": "Tom"}"#),
    ]);
    studio.fill("Search", "TOM");
    assert!(!studio.shows("Mara"));
    studio.click("Tom");
    studio.click("Spawn");
    studio.click("In the game, alone");

    let agents = crate::work::agents(studio.world());
    assert_eq!(Vec::from_iter(agents.iter().map(|(_, name)| name)), ["Tom"]);
}

#[test]
fn a_scenario_is_edited_saved_and_played() {
    let scenario = r#"{"title": "Room", "setting": "An inn.", "max_turns": 2, "roles": [
        {"persona": "../personas/mara.persona.ron"}, {"persona": "..\\tom.persona.json"}]}"#;
    let mut studio = Studio::with(&[
        (MARA, MARAS_FILE),
        ("tom.persona.json", r#"{"name": "Tom"}"#),
        ("scenarios/room.scenario.json", scenario),
    ]);
    studio.click("Room");
    studio.fill("Setting, which everyone knows", "A leaking barn.");
    studio.click("Save");
    studio.click("Play the scenario");

    let saved = resonant_authoring::read::<Scenario>(&studio.path("scenarios/room.scenario.json"));
    assert_eq!(saved.unwrap().value.setting, "A leaking barn.");
    assert!(studio.last_prompt().contains("A leaking barn."));
    assert!(studio.shows("The conversation has ended."));
}

#[test]
fn generating_fills_in_only_what_is_missing() {
    let file = r#"(name: "Mara", background: "She keeps an inn.")"#;
    let mut studio = Studio::with(&[(MARA, file)]);
    studio.model.fill_in("personality", "She is brisk.");
    studio.click("Mara");
    studio.click("Generate the rest");

    assert_eq!(studio.text_of("Background"), "She keeps an inn.");
    assert_eq!(studio.text_of("Personality"), "She is brisk.");
    assert_eq!(studio.read(MARA), file);
}
