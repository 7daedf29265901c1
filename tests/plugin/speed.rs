//! What keeps a turn short: streaming, thinking ahead, warming, summaries, deadlines and the cap.

use std::{sync::Arc, time::Duration};

use bevy::{diagnostic::DiagnosticsStore, prelude::*, time::TimeUpdateStrategy};
use bevy_resonant_minds::{
    Deadline, Headless, Memory, NeedsReview, ReasoningDiagnosticsPlugin, Spending, ThinkAhead,
    mind::{Answer, Call, Cap, Draft, Error, Field, LanguageModel, Stage, Stream, Wording},
    prelude::*,
};
use tokio::sync::Notify;

use crate::inn::{Ah, Inn};

/// Writes a sentence and a half, and the rest or an error when it is told to.
#[derive(Clone, Debug, Default)]
struct Halting {
    go_on: Arc<Notify>,
    fails: bool,
}

impl LanguageModel for Halting {
    fn generate(
        &self,
        _: Call,
        _: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        Box::pin(async move {
            let stream = stream.unwrap();
            stream(0, 0, "wary");
            stream(0, 1, "Dr. Vale is out. He");
            self.go_on.notified().await;
            match self.fails {
                true => Err(Error::new(
                    ErrorKind::ServerUnreachable,
                    "the answer broke off",
                )),
                false => Ok(vec![vec![
                    "wary".into(),
                    "Dr. Vale is out. He left.".into(),
                ]]),
            }
        })
    }

    fn fill(&self, _: Call, _: Vec<Field>) -> Answer<'_, Vec<String>> {
        Box::pin(async { Ok(vec!["fine".into()]) })
    }

    fn judge(&self, _: Call, _: Vec<Wording>, _: Vec<Wording>) -> Answer<'_, Vec<Vec<f32>>> {
        unreachable!("a plain thinker only drafts")
    }
}

#[derive(Default, Resource)]
struct Sentences(Vec<String>);

fn ask(model: &Halting, rest: impl Bundle) -> (Inn, Entity) {
    let mut inn = Inn::with(9, |models| {
        Headless::new(models.with_language_model(model.clone()))
    });
    inn.init_resource::<Sentences>().add_observer(
        |it: On<SentenceStarted>, mut all: ResMut<Sentences>| all.0.push(it.text.clone()),
    );
    let mara = inn.agent("Mara", (Reasoning::from(Thinking::Plain), rest));
    let tom = inn.player("Tom");
    inn.say(tom, "Is the doctor in?");
    (inn, mara)
}

fn run_until_asked(inn: &mut Inn, stage: Stage, times: usize) {
    let model = inn.model.clone();
    assert!(inn.run_until(|_| model.asked().iter().filter(|it| it.0 == stage).count() >= times));
}

fn pass(inn: &mut Inn, time: Duration) {
    inn.insert_resource(TimeUpdateStrategy::ManualDuration(time))
        .update();
}

#[test]
fn speech_starts_on_the_first_sentence_and_a_broken_stream_ends_the_line_there() {
    for (fails, line) in [
        (false, "Dr. Vale is out. He left."),
        (true, "Dr. Vale is out."),
    ] {
        let model = Halting { fails, ..default() };
        let (mut inn, mara) = ask(&model, ());
        assert!(inn.run_until(|world| !world.resource::<Sentences>().0.is_empty()));
        assert_eq!(inn.world().resource::<Sentences>().0, ["Dr. Vale is out."]);

        model.go_on.notify_one();
        inn.run_to_rest();
        assert_eq!(inn.world().resource::<Sentences>().0.join(" "), line);
        assert_eq!((inn.memory(mara)[1], &*inn.turns()[1].text), (line, line));
        assert_eq!(inn.failures().len(), usize::from(fails));
    }
}

#[test]
fn nothing_is_spoken_while_the_game_may_still_refuse_it() {
    let model = Halting::default();
    model.go_on.notify_one();
    let (mut inn, _) = ask(&model, NeedsReview);
    inn.run_to_rest();
    assert!(inn.world().resource::<Sentences>().0.is_empty());
}

#[test]
fn a_deadline_takes_the_best_so_far_and_then_an_authored_line() {
    for (stuck_at, line) in [
        (Stage::Judges, "Twelve silver."),
        (Stage::Candidates, "One moment."),
    ] {
        let mut inn = Inn::new(9);
        inn.model
            .queue([("firm", "Twelve silver."), ("kind", "Ten.")])
            .hold(stuck_at);
        let deadline = Deadline::after(Duration::from_secs(5)).or_say(["One moment."]);
        let (mara, tom) = (inn.agent("Mara", deadline), inn.player("Tom"));
        inn.say(tom, "How much?");
        run_until_asked(&mut inn, stuck_at, 1);
        pass(&mut inn, Duration::from_secs(4));
        assert!(inn.failures().is_empty());

        pass(&mut inn, Duration::from_secs(2));
        inn.run_to_rest();
        assert_eq!(inn.memory(mara), ["How much?", line]);
        assert_eq!(inn.failures()[0].error.kind(), ErrorKind::Late);
    }
}

/// Mara is halfway through her line, and Tom has worked out his answer.
fn thinking_ahead() -> (Inn, Entity, Entity) {
    let mut inn = Inn::with(2, |models| Headless::new(models.with_voice(Ah)));
    inn.insert_resource(ThinkAhead(true));
    inn.model.queue([("", "Too dear.")]).queue([("", "Go on?")]);
    let (mara, tom) = (inn.agent("Mara", ()), inn.agent("Tom", ()));
    inn.say(mara, "The room is free. It costs twelve silver.");
    assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > 1.55));
    assert!(inn.prompts(Stage::Candidates)[0].contains("twelve silver"));
    assert!(
        inn.memory(tom).is_empty() && inn.get::<TheoryOfMind>(tom).unwrap().iter().count() == 0
    );
    (inn, mara, tom)
}

#[test]
fn an_answer_that_was_worked_out_during_the_line_is_used() {
    let (mut inn, _, tom) = thinking_ahead();
    inn.run_to_rest();
    assert_eq!(
        (inn.memory(tom)[1], inn.prompts(Stage::Candidates).len()),
        ("Too dear.", 1)
    );
}

#[test]
fn it_is_thrown_away_if_the_line_is_interrupted_or_a_goal_changes() {
    let (mut inn, mara, tom) = thinking_ahead();
    inn.world_mut().entity_mut(mara).interrupt();
    inn.run_to_rest();
    assert_eq!(
        [inn.memory(mara), inn.memory(tom)],
        [["The room is free. It costs—", "Go on?"]; 2]
    );
    assert!(!inn.prompts(Stage::Candidates)[1].contains("twelve"));

    let (mut inn, _, tom) = thinking_ahead();
    inn.world_mut()
        .entity_mut(tom)
        .insert(Goals::from("Pay anything."));
    inn.run_to_rest();
    assert_eq!(inn.memory(tom)[1], "Go on?");
}

#[test]
fn only_agents_with_company_use_the_model_and_their_next_prompt_is_read_ahead() {
    for thinking in [Thinking::Plain, Thinking::Quick, Thinking::Deliberate] {
        let mut inn = Inn::new(20);
        inn.spawn_agent(Persona::named("Hermit"), ());
        inn.agent("Mara", Reasoning::from(thinking));
        inn.run_to_rest();
        assert!(inn.model.warmed().is_empty());

        let tom = inn.player("Tom");
        for line in ["One?", "Two?", "Three?"] {
            inn.run_to_rest();
            let warmed = inn
                .model
                .warmed()
                .into_iter()
                .rfind(|it| it.contains("You are Mara"));
            inn.say(tom, line);
            inn.run_to_rest();
            let prompt = inn.prompts(Stage::Candidates).pop().unwrap();
            let unread = prompt.strip_prefix(&warmed.unwrap()).unwrap();
            assert!(
                unread
                    .trim_start_matches(['\n'])
                    .trim_start_matches("[user]\n")
                    .starts_with("Tom says"),
                "{unread}"
            );
        }
    }
}

#[test]
fn what_is_being_typed_is_read_ahead_and_not_remembered() {
    let mut inn = Inn::new(20);
    let mara = inn.agent("Mara", Reasoning::from(Thinking::Quick));
    let tom = inn.player("Tom");
    inn.say(tom, "Evening.");
    inn.run_to_rest();
    let typing = bevy_resonant_minds::Typing("Have you a".into());
    inn.world_mut().entity_mut(tom).insert(typing);
    inn.run_to_rest();
    assert_eq!(inn.memory(mara).len(), 2);

    let mut warmed = inn.model.warmed().into_iter();
    let warmed = warmed.rfind(|it| it.contains("You are Mara")).unwrap();
    inn.say(tom, "Have you a room?");
    inn.run_to_rest();
    let prompt = inn.prompts(Stage::Candidates).pop().unwrap();
    let unread = prompt.strip_prefix(warmed.trim_end_matches('"')).unwrap();
    assert!(unread.starts_with(" room?"), "{unread}");
}

#[test]
fn old_turns_are_summarised_whatever_the_context_holds() {
    for context in [usize::MAX, 700] {
        let mut inn = Inn::new(200);
        inn.model.limit_context(context);
        let mara = inn.agent("Mara", Goals::from("Sell the room."));
        let tom = inn.player("Tom");
        for turn in 0..if context == 700 { 100 } else { 20 } {
            inn.say(tom, format!("Question {turn}?"));
            inn.run_to_rest();
        }
        let prompt = inn.prompts(Stage::Candidates).pop().unwrap();
        for kept in ["You are Mara", "Sell the room.", "scripted summary"] {
            assert!(prompt.contains(kept), "{prompt}");
        }
        assert!(!prompt.contains("Question 0?") && inn.failures().is_empty());
        let memory = inn.get::<Memory>(mara).unwrap();
        assert!(memory.recollections().len() - memory.summary().lines <= 16);
        assert!(
            inn.prompts(Stage::Summary)
                .iter()
                .all(|it| !it.contains("Sell the room."))
        );
    }
}

#[test]
fn the_spending_cap_stops_the_calls_and_diagnostics_show_the_tokens() {
    let mut inn = Inn::new(100);
    inn.add_plugins(ReasoningDiagnosticsPlugin);
    let spending = inn.world().resource::<Spending>().clone();
    spending.set_cap(Some(Cap::Tokens(1000)));
    inn.agent("Mara", ());
    inn.agent("Tom", ());
    inn.run_to_rest();

    assert!(inn.get::<Stalled>(inn.scene).is_some());
    assert_eq!(inn.failures()[0].error.kind(), ErrorKind::OverBudget);
    let last = inn
        .model
        .asked()
        .pop()
        .unwrap()
        .1
        .split_whitespace()
        .count() as u64;
    assert!((1000..1000 + last).contains(&spending.total().tokens()));
    let store = inn.world().resource::<DiagnosticsStore>();
    let read = store.get(&ReasoningDiagnosticsPlugin::TOKENS_READ).unwrap();
    assert_eq!(read.value(), Some(spending.total().read as f64));
}
