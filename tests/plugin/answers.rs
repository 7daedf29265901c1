//! A question gets the fact that answers it, or an honest shrug.

use bevy::prelude::*;
use bevy_resonant_minds::{
    mind::{Direction, DirectionKind, Secret, Stage},
    prelude::*,
};

use crate::inn::Inn;

const FERRY: &str = "The ferry leaves at 6, from the \"old\" landing below the mill.";
const COVER: &str = "The cellar is flooded.";

/// Mara's reply to a question, which the model looks up as `note`.
fn ask(question: &str, note: &str, rest: impl Bundle) -> (Inn, Option<Direction>) {
    let mut inn = Inn::new(9);
    let mut persona = Persona::named("Mara");
    persona.knowledge = [FERRY, "The cellar key is lost."].map(String::from).into();
    (persona.secrets).push(Secret::new("wine", "She hides wine in the cellar.").with_cover(COVER));
    inn.app
        .spawn_agent(persona, (InConversation(inn.scene), rest));
    let tom = inn.player("Tom");
    inn.model.fill_in("move", "ask").fill_in("note", note);
    inn.model.queue([("calm", "At 6, so hurry.")]);
    inn.say(tom, question);
    inn.run_to_rest();
    let direction = inn.turns()[1].direction.clone();
    (inn, direction)
}

#[test]
fn the_note_that_answers_is_handed_over_whole_and_its_numbers_are_no_prices() {
    let option = "The ferry leaves at 6, from the 'old' landing be";
    let goal = Goals::from("Rent the room for 12. [at least 8]");
    let (inn, direction) = ask("when do i sail", option, goal);
    let direction = direction.unwrap();
    assert_eq!(direction.kind, DirectionKind::Answer);
    assert_eq!(direction.fact.as_deref(), Some(FERRY));
    assert!(inn.prompts(Stage::Candidates)[0].contains("to it: The ferry leaves"));
    assert_eq!(inn.turns()[1].text, "At 6, so hurry.");
    assert!(inn.prompts(Stage::Guard).is_empty());
}

#[test]
fn what_no_note_holds_is_shrugged_off_and_small_talk_is_free() {
    for (note, kind) in [
        ("unknown", Some(DirectionKind::Shrug)),
        ("personal", None),
        ("something else", None),
    ] {
        let (_, direction) = ask("who is the duke", note, ());
        assert_eq!(direction.map(|it| it.kind), kind, "{note}");
    }
}

#[test]
fn a_question_near_a_secret_gets_the_cover_unless_another_note_answers_it() {
    for (note, kind) in [
        ("The cellar key is lost.", DirectionKind::Answer),
        (COVER, DirectionKind::Cover),
        ("unknown", DirectionKind::Cover),
    ] {
        let (inn, direction) = ask("can i get into the cellar", note, ());
        assert_eq!(direction.unwrap().kind, kind, "{note}");
        assert!(inn.model.asked().iter().all(|it| !it.1.contains("wine")));
    }
}

#[test]
fn lore_and_the_partners_own_words_can_answer() {
    let lore = Lore::from_iter(["Wolves hunt in the forest."]);
    let (mut inn, direction) = ask("are there wolves", "Wolves hunt in the forest.", lore);
    assert_eq!(direction.unwrap().kind, DirectionKind::Answer);

    let (ilse, told) = (inn.player("Ilse"), "Ilse said: My horse is Biscuit.");
    inn.model.fill_in("note", told);
    for line in ["My horse is Biscuit.", "what is the horse called"] {
        inn.say(ilse, line);
        inn.run_to_rest();
    }
    let direction = inn.turns().last().unwrap().direction.as_ref();
    assert_eq!(direction.unwrap().fact.as_deref(), Some(told));
}

#[test]
fn an_agent_who_was_told_nothing_improvises() {
    let mut inn = Inn::new(9);
    inn.agent("Mara", ());
    let tom = inn.player("Tom");
    inn.model.fill_in("move", "ask").fill_in("note", "unknown");
    inn.say(tom, "who is the duke");
    inn.run_to_rest();
    assert!(inn.turns()[1].direction.is_none() && inn.prompts(Stage::Lookup).is_empty());
}
