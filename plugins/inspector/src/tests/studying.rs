use bevy_resonant_minds::{Memory, Transcript};

use super::*;

const KIND: &str = "You look tired.";
const SHREWD: &str = "Twelve silver.";

/// A test chat of one exchange, which the kind reply won narrowly, on the Mind tab.
fn after_a_turn() -> Studio {
    let mut studio = Studio::with_mara();
    let replies = [("warm", KIND), ("firm", SHREWD), ("bored", "Hm.")];
    (studio.model.queue(replies)).judge_by(|text, judge| match (text.contains(KIND), judge) {
        _ if text.contains("Hm.") => 0.3,
        (true, 1) => 0.6,
        (false, 0) => 0.4,
        _ => 0.9,
    });
    studio.chat("A room, please.");
    studio.click("Mind");
    studio
}

fn lines(studio: &mut Studio) -> Vec<String> {
    let world = studio.world();
    let transcript = world.query::<&Transcript>().single(world).unwrap();
    Vec::from_iter(transcript.turns.iter().map(|turn| turn.text.clone()))
}

#[test]
fn a_turn_shows_its_reasons_and_its_exact_prompts() {
    let mut studio = after_a_turn();
    assert_eq!(lines(&mut studio), ["A room, please.", KIND]);
    for text in ["Perceived", "Belief", "A player's goal", SHREWD, "Said"] {
        assert!(studio.shows(text), "{text}");
    }
    studio.click("Prompts");
    studio.click("2. Theory of Mind");
    assert!(studio.shows("A room, please.") && studio.shows("Asked for"));
    studio.click("3. Candidates");
    assert!(studio.shows("innkeeper"));
    studio.click("Feelings");
    assert!(studio.shows("Toward Stranger"));
    studio.click("Memory");
    assert!(studio.shows("Lines remembered: 2"));
}

#[test]
fn moving_a_weight_ranks_the_replies_again_with_no_model_call() {
    let mut studio = after_a_turn();
    let calls = studio.model.asked().len();
    assert!(!studio.shows("Would win now"));
    let empathy = studio
        .ui
        .get_by_role_and_label(Role::Slider, "Empathy weight");
    let left_end = empathy.rect().left_center();
    studio.ui.drag_at(left_end);
    studio.ui.drop_at(left_end);
    studio.settle();

    assert!(studio.shows("Would win now"));
    assert_eq!(studio.model.asked().len(), calls);
}

#[test]
fn another_reply_can_be_said_instead_or_the_turn_tried_again() {
    let mut studio = after_a_turn();
    studio.click("Say this instead");
    assert_eq!(lines(&mut studio), ["A room, please.", SHREWD]);

    studio.model.queue([("curt", "We are full.")]);
    studio.model.judge_by(|_, _| 0.9);
    studio.click("Try again");
    assert_eq!(lines(&mut studio), ["A room, please.", "We are full."]);
}

#[test]
fn a_preview_is_performed_and_then_forgotten() {
    let mut studio = Studio::with_mara();
    studio.click("Hear");
    assert_eq!(lines(&mut studio), ["Hello. My name is Mara."]);
    assert!(studio.model.asked().is_empty());

    studio.click("Emotion");
    studio.click("Say it");
    studio.model.queue([("warm", KIND)]);
    studio.chat("Evening.");
    assert_eq!(lines(&mut studio), ["Evening.", KIND]);
    let world = studio.world();
    let memory = world.query::<&Memory>().single(world).unwrap();
    assert_eq!(memory.recollections().len(), 2);
}
