use bevy::prelude::*;
use bevy_resonant_minds::{
    Spending, StableId, Trace, Unsaved,
    mind::{Cap, Error, MemberId, Stage},
    prelude::*,
};

use crate::inn::{AngerOrFear, Inn};

fn traced_inn() -> (Inn, Entity, Entity) {
    let mut inn = Inn::new(20);
    let scene = inn.scene;
    inn.world_mut().entity_mut(scene).insert(Trace::default());
    let (mara, tom) = (inn.agent("Mara", ()), inn.player("Tom"));
    inn.model
        .queue([("calm", "Twelve."), ("warm", "Ten for you.")]);
    for line in ["How much?", "That is dear."] {
        inn.say(tom, line);
        inn.run_to_rest();
    }
    (inn, mara, tom)
}

fn rewind(inn: &mut Inn, turn: usize, candidate: Option<usize>) -> Result<(), Error> {
    let scene = inn.scene;
    let outcome = Trace::rewind(inn.world_mut().entity_mut(scene), turn, candidate);
    inn.run_to_rest();
    outcome
}

#[test]
fn a_traced_turn_holds_its_prompts_and_its_share_of_the_tokens() {
    let (mut inn, _, tom) = traced_inn();
    let calls = &inn.turns()[1].calls;
    let stages = Vec::from_iter(calls.iter().map(|call| call.stage));
    assert_eq!(
        stages,
        [
            Stage::Reading,
            Stage::TheoryOfMind,
            Stage::Candidates,
            Stage::Filter,
            Stage::Filter,
            Stage::Judges
        ]
    );
    assert!(calls[2].prompt.contains("How much?"));
    assert!(calls[2].answer.as_ref().unwrap().contains("Ten for you."));

    let spending = inn.world().resource::<Spending>().clone();
    let calls = inn.turns().iter().flat_map(|turn| &turn.calls);
    let drafting = calls.filter(|call| call.stage == Stage::Candidates);
    let read: u64 = drafting.map(|call| call.read).sum();
    assert!(read > 0);
    assert_eq!(read, spending.of(Stage::Candidates).read);

    spending.set_cap(Some(Cap::Tokens(1)));
    inn.say(tom, "Well?");
    inn.run_to_rest();
    assert_eq!(inn.failures()[0].error.kind(), ErrorKind::OverBudget);
}

#[test]
fn rewinding_to_another_reply_forgets_all_that_followed() {
    let (mut inn, mara, tom) = traced_inn();
    rewind(&mut inn, 1, Some(1)).unwrap();
    assert_eq!(inn.memory(mara), ["How much?", "Ten for you."]);
    assert_eq!(inn.turns().len(), 2);
    assert_eq!(inn.turns()[1].chosen, Some(1));

    inn.model.queue([("dry", "Nine, then.")]);
    rewind(&mut inn, 1, None).unwrap();
    assert_eq!(inn.memory(mara), ["How much?", "Nine, then."]);

    rewind(&mut inn, 0, None).unwrap();
    assert!(inn.memory(mara).is_empty() && inn.turns().is_empty());
    inn.say(tom, "Hello again.");
    inn.run_to_rest();
    assert_eq!(inn.speakers(), ["Tom", "Mara"]);
}

#[test]
fn a_rewind_that_cannot_be_made_changes_nothing() {
    let (mut inn, mara, _) = traced_inn();
    for (turn, candidate) in [(9, None), (1, Some(9)), (0, Some(0))] {
        let refusal = rewind(&mut inn, turn, candidate).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::BadInput);
        assert_eq!((inn.turns().len(), inn.memory(mara).len()), (4, 4));
    }
}

#[test]
fn a_line_with_weights_shows_exactly_those() {
    let mut inn = Inn::with(2, |models| {
        bevy_resonant_minds::Headless::new(models.with_emotion_adapter(AngerOrFear))
    });
    let mara = inn.agent("Mara", ());
    let weights = EmotionWeights::from(Emotion::Sadness).mix(Emotion::Happiness.into(), 0.3);
    inn.say(mara, Line::new("Goodbye, old house.").with_weights(weights));
    inn.run_to_rest();
    assert_eq!(inn.turns()[0].weights, weights);
    assert_eq!(inn.memory(mara), ["Goodbye, old house."]);
}

#[test]
fn an_unsaved_agent_is_neither_captured_nor_restored() {
    let mut inn = Inn::new(2);
    let scene = inn.scene;
    inn.world_mut().entity_mut(scene).insert(Unsaved);
    let extra = inn.agent("Extra", (Unsaved, StableId(MemberId::new("extra"))));
    inn.say(extra, "Rhubarb.");
    inn.run_to_rest();
    SavedMinds::default().restore(inn.world_mut());
    assert_eq!(inn.memory(extra), ["Rhubarb."]);
    assert_eq!(SavedMinds::capture(inn.world_mut()), SavedMinds::default());
    inn.world_mut().despawn(extra);
    assert_eq!(SavedMinds::capture(inn.world_mut()), SavedMinds::default());
}
