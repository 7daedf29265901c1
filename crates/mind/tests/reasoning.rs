//! The reasoner on the scripted model.

use std::sync::{Arc, Mutex};

use futures_lite::future::{block_on, poll_once};
use resonant_mind::*;

fn tom() -> Identity {
    Identity::new(MemberId::new("tom"), "Tom")
}

fn mara(heard: &str) -> View {
    let mut view = View::new(Arc::new(Persona::named("Mara")), "An inn.", vec![tom()]);
    view.history.hear(tom(), Observation::of_words(heard));
    view
}

fn propose(model: &ScriptedModel, view: &View) -> Result<Proposal, Error> {
    block_on(Reasoner::new(Arc::new(model.clone()), Prompts::default()).propose(view.clone(), drop))
}

fn last_prompt(model: &ScriptedModel, stage: Stage) -> String {
    model
        .asked()
        .into_iter()
        .rfind(|(asker, _)| *asker == stage)
        .unwrap()
        .1
}

#[test]
fn prompts_only_grow_at_their_end_and_hold_past_decisions() {
    let model = ScriptedModel::default();
    model.judge_by(|_, judge| [0.2, 0.9, 0.4][judge]);
    let mut view = mara("Line zero.");
    let mut logs = [String::new(), String::new()];
    for turn in 0..6 {
        let proposal = propose(&model, &view).unwrap();
        for (stage, log) in [Stage::Candidates, Stage::TheoryOfMind]
            .into_iter()
            .zip(&mut logs)
        {
            let prompt = last_prompt(&model, stage);
            assert!(
                prompt.starts_with(&*log),
                "{prompt}\nshould start with\n{log}"
            );
            let newest = view.history.recollections().last().unwrap().words();
            *log = prompt[..prompt.rfind(newest).unwrap()].into();
        }
        view.history.perform(&proposal);
        view.history
            .hear(tom(), Observation::of_words(format!("Question {turn}?")));
    }
    assert_eq!(logs[0].matches("for its strategy").count(), 5);
    assert_eq!(logs[0].matches("Tom intends to").count(), 5);
}

#[test]
fn a_wild_score_cannot_win() {
    for wild in [85., -1., f32::NAN, f32::INFINITY] {
        let model = ScriptedModel::default();
        model.queue([("", "Wild."), ("", "Sound.")]);
        model.judge_by(move |text, _| if text.contains("Wild") { wild } else { 0.1 });
        assert_eq!(propose(&model, &mara("Well?")).unwrap().line.text, "Sound.");
    }
}

#[test]
fn a_reply_that_parrots_loses() {
    let model = ScriptedModel::default();
    model.queue([("", "I need a room for tonight!"), ("", "We are full.")]);
    let proposal = propose(&model, &mara("I need a room for tonight.")).unwrap();
    assert_eq!(proposal.chosen, Some(1));
}

#[test]
fn drafts_with_nothing_to_say_are_an_error() {
    let model = ScriptedModel::default();
    model.queue([("calm", "*wipes the bar*")]);
    assert_eq!(
        propose(&model, &mara("Well?")).unwrap_err().kind(),
        ErrorKind::ModelFailed
    );
}

#[test]
fn taking_leave_needs_both_the_draft_and_a_second_look() {
    for (line, act, farewell) in [
        ("Goodbye.", "leaves", true),
        ("I never said goodbye.", "denies", false),
        ("Sit.", "leaves", false),
    ] {
        let slow = ScriptedModel::default().be_slow().clone();
        for model in [ScriptedModel::default(), slow] {
            model.queue([("", line)]).fill_in("act", act);
            model.fill_in_after("oodbye.", "leaves", "yes");
            let said = propose(&model, &mara("Well?")).unwrap().line;
            assert_eq!(said.farewell, farewell, "{line}");
        }
    }
}

#[test]
fn a_line_is_settled_before_it_is_asked_whether_it_takes_leave() {
    let (model, settled) = (ScriptedModel::default(), Arc::new(Mutex::new(false)));
    model.be_slow().hold(Stage::Farewell);
    model.queue([("", "A."), ("", "B."), ("", "C.")]);
    let (reasoner, seen) = (
        Reasoner::new(Arc::new(model.clone()), Prompts::default()),
        settled.clone(),
    );
    let turn = reasoner.propose(mara("Well?"), move |thought| {
        *seen.lock().unwrap() |= matches!(thought, Thought::Settled(_));
    });
    assert!(block_on(poll_once(turn)).is_none() && *settled.lock().unwrap());
}

#[test]
fn a_draft_that_gives_in_to_a_threat_is_vetoed() {
    let model = ScriptedModel::default();
    model.queue([("", "Very well, take it."), ("", "Try me.")]);
    model.fill_in("move", "threaten");
    model.fill_in_after("Very well", "act", "agrees");
    let proposal = propose(&model, &mara("The key, or else.")).unwrap();
    assert!(proposal.candidates[0].vetoed && proposal.line.text == "Try me.");
}

#[test]
fn a_full_context_drops_old_lines_and_keeps_the_goal() {
    let model = ScriptedModel::default();
    let mut view = mara("The first words.");
    view.goals.push("Sell the room.".into());
    (0..12).for_each(|turn| {
        view.history
            .hear(tom(), Observation::of_words(format!("Question {turn}?")))
    });
    model.fail(
        Stage::Candidates,
        Error::new(ErrorKind::ContextFull, "full"),
    );
    propose(&model, &view).unwrap();

    let prompt = last_prompt(&model, Stage::Candidates);
    assert!(prompt.contains("Sell the room.") && prompt.contains("Question 11?"));
    assert!(!prompt.contains("The first words."));
}

#[test]
fn the_paper_makes_eleven_calls_that_each_reason_first() {
    let model = ScriptedModel::default();
    model.queue([("calm", "One."), ("firm", "Two."), ("kind", "Three.")]);
    let mut reasoner = Reasoner::new(Arc::new(model.clone()), Prompts::default());
    reasoner.thinking = Thinking::Paper;
    let proposal = block_on(reasoner.propose(mara("Well?"), drop)).unwrap();

    let asked = model.asked().into_iter().filter(|it| it.0 != Stage::Filter);
    let (stages, prompts): (Vec<_>, Vec<_>) = asked.unzip();
    assert_eq!(stages[..2], [Stage::TheoryOfMind, Stage::Candidates]);
    assert_eq!(stages[2..], [Stage::Judges; 9]);
    assert!(prompts.iter().all(|it| it.contains("{\"reasoning\": \"")));
    assert_eq!(proposal.candidates[2].text, "Three.");
    assert_eq!(
        proposal.candidates[2].scores,
        Some(Scores::new(0.1, 0.1, 0.1))
    );
}

#[test]
fn a_slow_model_settles_early_only_on_the_reply_that_all_the_scores_choose() {
    let (mut random, mut early) = (fastrand::Rng::with_seed(8), 0);
    for _ in 0..200 {
        let model = ScriptedModel::default();
        model.be_slow().queue([("", "A."), ("", "B."), ("", "C.")]);
        let scores = Mutex::new(random.fork());
        model.judge_by(move |_, _| scores.lock().unwrap().f32().powi(3));
        let mut reasoner = Reasoner::new(Arc::new(model.clone()), Prompts::default());
        reasoner.ensemble.weights = Scores::new(random.f32(), random.f32(), random.f32().powi(4));

        let (tell, thoughts) = std::sync::mpsc::channel();
        let tell = move |thought| tell.send(thought).unwrap();
        let proposal = block_on(reasoner.propose(mara("Well?"), tell)).unwrap();
        assert!(proposal.candidates.iter().all(|it| it.scores.is_some()));
        for thought in thoughts {
            if let Thought::Settled(settled) = thought {
                assert_eq!(settled.line, proposal.line);
                early += 1;
            }
        }
    }
    assert!(early > 50, "{early}");
}

#[test]
fn each_stage_may_have_its_own_model() {
    let [writer, judge] = [(); 2].map(|()| ScriptedModel::default());
    let models =
        ByStage::new(Arc::new(writer.clone())).with(Stage::Judges, Arc::new(judge.clone()));
    block_on(Reasoner::new(Arc::new(models), Prompts::default()).propose(mara("Well?"), drop))
        .unwrap();
    let stages = |model: ScriptedModel| Vec::from_iter(model.asked().into_iter().map(|it| it.0));
    assert_eq!(
        stages(writer),
        [
            Stage::Reading,
            Stage::TheoryOfMind,
            Stage::Candidates,
            Stage::Filter,
            Stage::Filter,
            Stage::Filter
        ]
    );
    assert_eq!(stages(judge), [Stage::Judges]);
}
