use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings},
    prelude::*,
};
use bevy_resonant_minds::{
    NeedsReview, Reactive,
    mind::{MemberId, Scores, Stage},
    prelude::*,
};

use crate::inn::Inn;

#[test]
fn agents_alternate_until_turns_run_out() {
    let mut inn = Inn::new(4);
    let (mara, tom) = (inn.agent("Mara", ()), inn.agent("Tom", ()));
    inn.run_to_rest();

    assert_eq!(inn.speakers(), ["Mara", "Tom", "Mara", "Tom"]);
    assert_eq!(inn.get(inn.scene), Some(&Ended::OutOfTurns));
    assert_eq!(inn.memory(mara), inn.memory(tom));
    for (index, turn) in inn.turns().iter().enumerate() {
        assert_eq!(turn.candidates.len(), 3);
        assert_eq!(
            (turn.observation.is_some(), turn.tom.is_some()),
            (index > 0, index > 0)
        );
    }
    let estimate = inn
        .get::<TheoryOfMind>(mara)
        .unwrap()
        .of(&MemberId::new("Tom"))
        .unwrap();
    assert!(estimate.belief.starts_with("Tom believes"), "{estimate:?}");
}

#[test]
fn each_stage_raises_its_event_in_order() {
    #[derive(Default, Resource)]
    struct Log(Vec<&'static str>);
    fn log<E: Event>(_: On<E>, mut log: ResMut<Log>) {
        log.0.extend(std::any::type_name::<E>().rsplit("::").next());
        log.0.dedup();
    }

    let mut inn = Inn::new(2);
    inn.init_resource::<Log>()
        .add_observer(log::<Perceived>)
        .add_observer(log::<Inferred>)
        .add_observer(log::<Drafted>)
        .add_observer(log::<Proposed>)
        .add_observer(log::<LineStarted>)
        .add_observer(log::<SentenceStarted>)
        .add_observer(log::<Reacted>)
        .add_observer(log::<LineFinished>)
        .add_observer(log::<ConversationEnded>);
    inn.agent("Mara", Reactive);
    inn.agent("Tom", ());
    inn.run_to_rest();

    let expected = "Drafted Proposed LineStarted SentenceStarted LineFinished \
        Perceived Inferred Drafted Proposed LineStarted SentenceStarted Reacted LineFinished ConversationEnded Perceived";
    assert_eq!(inn.world().resource::<Log>().0.join(" "), expected);
}

#[test]
fn the_weights_and_the_number_of_candidates_are_the_agents_own() {
    for (weights, winner) in [
        (Scores::new(1., 0., 0.), "Poor you."),
        (Scores::new(0.2, 0.8, 0.), "Pay up."),
    ] {
        let mut inn = Inn::new(1);
        inn.model.queue([
            ("kind", "Poor you."),
            ("firm", "Pay up."),
            ("odd", "Unused."),
        ]);
        inn.model
            .judge_by(|text, judge| f32::from(text.contains(["Poor", "Pay", "Unused"][judge])));
        let mut reasoning = Reasoning::default();
        (reasoning.ensemble.candidates, reasoning.ensemble.weights) = (2, weights);
        inn.agent("Mara", reasoning);
        inn.agent("Tom", ());
        inn.run_to_rest();
        assert_eq!(
            (
                inn.turns()[0].text.as_str(),
                inn.turns()[0].candidates.len()
            ),
            (winner, 2)
        );
    }
}

#[test]
fn taking_leave_ends_it() {
    let mut inn = Inn::new(10);
    inn.model
        .queue([("calm", "Hello.")])
        .queue([("tired", "Good night, then.")])
        .fill_in_after("Good night", "leaves", "yes")
        .fill_in("act", "leaves");
    inn.agent("Mara", ());
    inn.agent("Tom", ());
    inn.run_to_rest();
    assert_eq!(
        (inn.turns().len(), inn.get(inn.scene)),
        (2, Some(&Ended::Farewell))
    );
}

#[test]
fn an_agent_waits_for_the_player_and_answers_each_line() {
    let mut inn = Inn::new(10);
    let (mara, tom) = (inn.agent("Mara", ()), inn.player("Tom"));
    inn.run_to_rest();
    assert!(inn.turns().is_empty());

    for line in ["A room?", "How much?"] {
        inn.say(tom, line);
        inn.run_to_rest();
    }
    assert_eq!(inn.speakers(), ["Tom", "Mara", "Tom", "Mara"]);
    assert_eq!(inn.memory(mara)[2], "How much?");
}

#[test]
fn three_agents_all_speak_and_namesakes_get_their_own_ids() {
    let mut inn = Inn::new(4);
    let members = ["Mara", "Guard", "Guard"].map(|name| inn.agent(name, ()));
    inn.run_to_rest();
    assert_eq!(inn.speakers(), ["Mara", "Guard", "Guard", "Mara"]);
    assert_eq!(
        members.map(|member| inn.get::<Member>(member).unwrap().id.to_string()),
        ["Mara", "Guard", "Guard 2"]
    );
    assert_eq!(members.map(|member| inn.memory(member).len()), [4; 3]);
}

#[test]
fn a_quick_thinker_answers_first_and_uses_its_estimate_next_time() {
    let mut inn = Inn::new(10);
    inn.agent("Mara", Reasoning::from(Thinking::Quick));
    let tom = inn.player("Tom");
    for line in ["A room?", "How much?"] {
        inn.say(tom, line);
        inn.run_to_rest();
    }
    let stages: Vec<_> = inn
        .model
        .asked()
        .into_iter()
        .map(|(stage, _)| stage)
        .collect();
    assert_eq!(
        stages,
        [
            Stage::Reading,
            Stage::Candidates,
            Stage::Filter,
            Stage::TheoryOfMind
        ]
        .repeat(2)
    );
    assert_eq!(
        (inn.turns()[1].tom.is_some(), inn.turns()[3].tom.is_some()),
        (false, true)
    );
}

#[test]
fn only_what_the_game_approves_is_spoken_or_remembered() {
    let mut inn = Inn::new(1);
    inn.model.queue([("rash", "The wine is downstairs.")]);
    let (mara, tom) = (inn.agent("Mara", NeedsReview), inn.agent("Tom", ()));
    inn.run_to_rest();
    assert!(inn.turns().is_empty());

    inn.world_mut().entity_mut(mara).approve("Never mind.");
    inn.run_to_rest();
    assert_eq!([inn.memory(mara), inn.memory(tom)], [["Never mind."]; 2]);
}

#[test]
fn the_systems_have_one_order() {
    let mut inn = Inn::new(1);
    inn.edit_schedule(Update, |update| {
        update.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
    });
    inn.agent("Mara", ());
    inn.agent("Tom", ());
    inn.run_to_rest();
    assert_eq!(inn.turns().len(), 1);
}
