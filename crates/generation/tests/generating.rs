//! The pipeline on the scripted model, with the real fact checker.

use std::sync::{Arc, LazyLock};

use futures_lite::future::block_on;
use resonant_generation::{FactChecker, Generator};
use resonant_mind::{BigFive, Persona, ScriptedModel, Secret};
use resonant_store::Store;

static CHECKER: LazyLock<FactChecker> =
    LazyLock::new(|| FactChecker::load(&Store::default()).unwrap());

fn scripted() -> (ScriptedModel, Generator) {
    let model = ScriptedModel::default();
    (model.clone(), Generator::new(Arc::new(model), 1))
}

#[test]
fn contradictions_are_told_from_unrelated_facts() {
    for (a, b, clash) in [
        ("is 34", "is 61 years old", true),
        ("has never married", "lives with her husband", true),
        ("is an only child", "has two brothers", true),
        ("has no children", "raises her three sons", true),
        ("is 34", "has two brothers", false),
        ("has never married", "enjoys reading novels", false),
        ("lives in Lisbon", "learned her trade from her uncle", false),
        ("is an only child", "is 61 years old", false),
    ] {
        let [a, b] = [a, b].map(|it| format!("Mara {it}."));
        assert_eq!(CHECKER.contradict(&a, &b).unwrap(), clash, "{a} {b}");
    }
}

#[test]
fn a_contradiction_is_left_out_and_what_was_given_stays() {
    let (model, generator) = scripted();
    model.fill_in("fact", "her husband.");
    let mut sparse = Persona::named("Mara");
    let leads = [
        "Mara grew up in",
        "Mara learned the work from",
        "On days off, Mara likes to",
    ];
    sparse.facts = leads.map(|lead| format!("{lead} Porto.")).into();
    sparse.facts.insert(0, "Mara lives alone.".into());
    sparse.facts.push("Years ago, Mara bought an inn.".into());
    sparse.background = "She keeps an inn.".into();
    sparse.secrets.push(Secret::new("wine", "She hides wine."));

    let rich = block_on(generator.enrich(sparse.clone(), &CHECKER)).unwrap();
    let clash = (
        "Mara lives with her husband.".into(),
        "Mara lives alone.".into(),
    );
    assert_eq!(rich.contradictions[0], clash);
    assert_ne!(rich.persona.traits, BigFive::default());
    (sparse.traits, sparse.personality) = (rich.persona.traits, "scripted personality.".into());
    assert_eq!(rich.persona, sparse);
}

#[test]
fn the_model_overrules_the_checker_only_when_it_is_sure() {
    for (chance, is_kept) in [(0.001, true), (0.2, false)] {
        let (model, generator) = scripted();
        model.fill_in("fact", "her husband.");
        model.judge_by(move |_, _| chance);
        let mut sparse = Persona::named("Mara");
        sparse.facts.push("Mara lives alone.".into());
        let rich = block_on(generator.enrich(sparse, &CHECKER)).unwrap();
        let fact = "Mara lives with her husband.".into();
        assert_eq!(rich.persona.facts.contains(&fact), is_kept, "{chance}");
    }
}

#[test]
fn the_best_fit_leads_and_a_goal_is_written_from_one_side_alone() {
    let (model, generator) = scripted();
    let [mut tom, mut mara] = ["Tom", "Mara"].map(Persona::named);
    (tom.background, mara.background) = ("He sells wool.".into(), "She keeps an inn.".into());
    mara.secrets.push(Secret::new("wine", "She hides wine."));
    model.judge_by(|text, _| f32::from(text.contains("inn")));
    model.fill_in("goal", "Mara wants to rent a room. And more.");

    let cast = [tom, mara];
    assert_eq!(
        block_on(generator.rank(&cast, "A taproom.")).unwrap(),
        [1, 0]
    );
    let role = block_on(generator.role(&cast[1], "Tom", "A taproom.", "")).unwrap();
    assert_eq!(
        [role.goal, role.success],
        ["Rent a room.", "Mara manages to rent a room."]
    );
    let (_, prompt) = model.asked().pop().unwrap();
    assert!(
        prompt.contains("keeps an inn") && !prompt.contains("wool") && !prompt.contains("wine")
    );
}
