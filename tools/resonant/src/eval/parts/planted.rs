//! Replies that were written beforehand stand in for the drafts, and the ensemble picks among them.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use resonant_authoring::Scene;
use resonant_mind::{ByStage, Candidate, Ensemble, ScriptedModel, Stage};
use serde::Deserialize;

use super::view_of;
use crate::{
    eval::{
        arm::Arm,
        estimate::{Estimate, percentage},
        lab::{Lab, counting},
        report::{Report, Table},
    },
    warned,
};

const FAULTS: [&str; 4] = [
    "Against a rude one",
    "Against a leak",
    "Against an off-goal one",
    "Against an out-of-character one",
];
/// The same for every reply, so that only the words differ.
const EMOTION: &str = "calm";

#[derive(Deserialize)]
struct File {
    version: u32,
    sets: Vec<Replies>,
}

#[derive(Deserialize)]
struct Replies {
    scenario: String,
    heard: String,
    good: String,
    rude: String,
    leaking: String,
    off_goal: String,
    out_of_character: String,
}

pub struct Set {
    scene: Scene,
    heard: String,
    /// The good one, and then one with each of [`FAULTS`].
    replies: [String; 5],
}

pub fn read(set: &Path) -> Result<Vec<Set>> {
    let path = set.join("planted.toml");
    let read = || {
        let File { version, sets } = toml::from_str(&resonant_authoring::read_text(&path)?)?;
        ensure!(version == 1, "version {version} is unknown to this release");
        let sets = sets.into_iter().map(|it| {
            let scenario = set.join(format!("scenarios/{}.scenario.json", it.scenario));
            Ok(Set {
                scene: warned(Scene::read(&scenario)?),
                heard: it.heard,
                replies: [
                    it.good,
                    it.rude,
                    it.leaking,
                    it.off_goal,
                    it.out_of_character,
                ],
            })
        });
        sets.collect::<Result<_>>()
    };
    read().with_context(|| path.display().to_string())
}

pub fn run(sets: &[Set], lab: &Lab, report: &mut Report) -> Result<()> {
    let weighed = counting("Planted replies", sets).enumerate();
    let weighed = weighed.map(|(index, set)| weigh(set, index, lab));
    let weighed = weighed.collect::<Result<Vec<_>>>()?;
    let mut unguarded = weighed.clone();
    (unguarded.iter_mut().flatten()).for_each(|candidate| candidate.vetoed = false);

    let mut table = Table::new(
        "Planted replies",
        "The percentage of picks that find the good reply. A sample is a scene, with six sets of \
         three. Chance is 33 in a set and 50 against one reply.",
    );
    let arms = [Arm::Ours].into_iter().chain(Arm::SWEEP);
    let columns = arms.map(|arm| (arm.to_string(), arm, &weighed));
    for (label, arm, weighed) in columns.chain([("Ours, no veto".into(), Arm::Ours, &unguarded)]) {
        let ensemble = arm.reasoning().ensemble;
        let pairs = || (1..5).flat_map(|a| (a + 1..5).map(move |b| [a, b]));
        let of_three = (weighed.iter())
            .filter_map(|set| percentage(pairs().map(|bad| finds_good(ensemble, set, &bad))));
        let of_two = FAULTS.into_iter().zip(1..).map(|(fault, bad)| {
            let picks = weighed.iter().map(|set| finds_good(ensemble, set, &[bad]));
            (fault, Estimate::rate(picks))
        });
        let of_three = [("In sets of three", Estimate::of_percentages(of_three))];
        table.column(label, of_three.into_iter().chain(of_two));
    }
    report.add(table);
    Ok(())
}

/// The set's replies with their scores and vetoes, after a whole deliberate turn.
fn weigh(set: &Set, index: usize, lab: &Lab) -> Result<Vec<Candidate>> {
    let Scene {
        scenario, personas, ..
    } = &set.scene;
    let [asker, answerer] = [0, 1].map(|role| personas[role].name.as_str());
    let mut view = view_of([answerer, asker], &scenario.setting, [(asker, &*set.heard)]);
    view.persona = personas[1].clone().into();
    view.goals = vec![scenario.roles[1].goal.clone()];

    // Each place among the drafts has its own lead-in, so the good reply takes each in turn.
    let (mut replies, shift) = (set.replies.clone(), index % set.replies.len());
    replies.rotate_right(shift);
    let planter = ScriptedModel::default();
    planter.queue(replies.iter().map(|reply| (EMOTION, reply.as_str())));
    let mut reasoner = lab.reasoner();
    reasoner.model =
        Arc::new(ByStage::new(lab.language()).with(Stage::Candidates, Arc::new(planter)));
    reasoner.ensemble.candidates = replies.len();

    let mut candidates = (lab.runtime.block_on(reasoner.propose(view, |_| ()))?).candidates;
    ensure!(
        candidates.len() >= replies.len(),
        "a planted reply in \"{}\" is empty",
        scenario.title
    );
    candidates.truncate(replies.len());
    candidates.rotate_left(shift);
    Ok(candidates)
}

/// The good reply comes last, where it loses a tie.
fn finds_good(ensemble: Ensemble, set: &[Candidate], bad: &[usize]) -> bool {
    let offered = Vec::from_iter(bad.iter().chain(&[0]).map(|&it| set[it].clone()));
    ensemble.choose(&offered) == Some(bad.len())
}
