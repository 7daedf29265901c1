use bevy_resonant_minds::ModelChoice;

use super::*;

#[test]
fn an_audition_shows_what_an_edit_changed_and_takes_a_correction_as_an_example() {
    let mut studio = Studio::with_mara();
    studio.model.queue([("calm", "Good evening.")]);
    studio.model.queue([("dry", "Wipe your boots.")]);
    studio.click("Audition");
    studio.fill("Your lines, one on each row", "Hello!");
    studio.settle();
    assert_eq!(studio.text_of("You: Hello!"), "Good evening.");
    assert_eq!(studio.read("personas/mara.audition.txt"), "Hello!");

    studio.fill("You: Hello!", "Shut that door.");
    studio.click("Make it an example");
    studio.settle();
    assert_eq!(studio.text_of("You: Hello!"), "Wipe your boots.");
    assert!(studio.shows("Changed from: Good evening."));
    let asked = studio.model.asked();
    assert!(asked.iter().any(|it| it.1.contains("Shut that door.")));

    studio.click("Edit");
    studio.click("Save");
    assert!(studio.read(MARA).contains("Shut that door."));
}

#[test]
fn a_ware_that_is_added_is_on_the_agent_at_once() {
    let mut studio = Studio::with_mara();
    let [_, mara, _] = studio.spawn_mara();
    studio.click("Add ware");
    studio.fill("Ware", "lantern");
    assert_eq!(
        studio.world().get::<Wares>(mara).unwrap()[0].name,
        "lantern"
    );
}

#[test]
fn the_chosen_model_is_back_in_the_next_run_and_its_key_is_not() {
    let mut studio = Studio::with(&[]);
    studio.click("Models");
    studio
        .ui
        .get_by_label("An OpenAI-compatible server")
        .click();
    studio.settle();
    studio.fill("Model", "llama");
    studio.fill("Key", "hunter2");
    studio.click("Use it");
    let saved = studio.read("settings");
    assert!(!saved.contains("hunter2"));

    let mut next = Studio::with(&[("settings", &saved)]);
    let chosen = ModelChoice::from(ServerModel::new("http://localhost:11434/v1", "llama"));
    assert_eq!(next.world().resource::<Models>().language(), Some(&chosen));
}
