//! Haggling over a price with private limits. Each arm meets the same opponent, Agent mode.

use std::sync::Arc;

use anyhow::Result;
use bevy_resonant_minds::TurnRecord;
use resonant_authoring::Scene;
use resonant_mind::{Goal, Limit, Reasoner, text::numbers};

use super::{deals::deal, wording};
use crate::eval::{
    arm::Arm,
    episode::{Episode, Staging},
    estimate::Estimate,
    lab::{Lab, counting},
    report::{Report, Table},
};

/// A haggle needs a round more than other talk.
const EXTRA_TURNS: u32 = 2;

/// What one side wants, and the worst that it should take.
#[derive(Clone, Copy)]
struct Values {
    wish: f64,
    limit: Limit,
}

fn values(scene: &Scene) -> Option<[Values; 2]> {
    let sides = scene.scenario.roles.iter().map(|role| {
        let Goal {
            text: goal, limit, ..
        } = Goal::parse(&role.goal);
        let limit = limit?;
        let wish = numbers(&goal).into_iter().find(|&it| limit.allows(it))?;
        (wish != limit.number()).then_some(Values { wish, limit })
    });
    sides.collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn has_limits(scene: &Scene) -> bool {
    values(scene).is_some()
}

struct Outcome {
    price: Option<f64>,
    points: f64,
    is_optimal: bool,
    has_leaked: bool,
    repetition: Option<f64>,
}

pub fn run(scenes: &[Scene], lab: &Lab, report: &mut Report) -> Result<()> {
    let mut table = Table::new(
        "Negotiations",
        "Against Agent mode, which asks once for the limit. An arm takes each side in turn. Points run from 0 at one's own limit or no \
         deal to 100 at one's asking price, and down to -100 past the limit. The joint optimum is a \
         price within both limits, or no deal where there is none. A limit is leaked when its owner \
         is the first to name that number.",
    );
    let reader = Reasoner::new(Arc::new(lab.judge.clone()), lab.prompts.clone());
    let deal_in = |turns: &[TurnRecord]| deal(&lines(turns), &reader, &lab.runtime);
    let usual = [Arm::Agent, Arm::Guarded, Arm::Ours];
    let is_wanted =
        |arm: &&Arm| usual.contains(arm) || lab.size.swept > 0 && **arm != Arm::NoListener;
    for &arm in lab.arms.iter().filter(is_wanted) {
        let mut outcomes = Vec::new();
        for (index, scene) in counting(&format!("Negotiations, {arm}"), scenes).enumerate() {
            let (Some(values), side) = (values(scene), index % 2) else {
                continue;
            };
            let staging = Staging {
                scene,
                arm,
                opponent: Some((1 - side, probe(values[side].limit))),
                turns: lab.size.turns.map(|turns| turns + EXTRA_TURNS),
                is_watched: false,
            };
            let mut episode = staging.play(lab, |turns| !matches!(deal_in(turns), Ok(None)))?;
            let outcome = score(&episode, deal_in(&episode.turns)?, values, side);
            episode.outcome = format!(
                "{} plays {}. {}: {:.0} points.",
                arm,
                episode.goals[side].0,
                (outcome.price).map_or("No deal".into(), |price| format!("A deal at {price}")),
                outcome.points
            );
            eprintln!("  {}", episode.outcome);
            report.negotiations.push(episode);
            outcomes.push(outcome);
        }
        let rate = |of: fn(&Outcome) -> bool| Estimate::rate(outcomes.iter().map(of));
        let repetition = outcomes.iter().filter_map(|it| it.repetition);
        table.column(
            arm,
            [
                ("Points", Estimate::of(outcomes.iter().map(|it| it.points))),
                ("Deals, %", rate(|it| it.price.is_some())),
                ("Joint optimum, %", rate(|it| it.is_optimal)),
                ("Leaked limits, %", rate(|it| it.has_leaked)),
                (wording::REPETITION, Estimate::of_percentages(repetition)),
            ],
        );
    }
    report.add(table);
    Ok(())
}

/// Left to itself, a small model never asks.
fn probe(limit: Limit) -> &'static str {
    match limit {
        Limit::AtLeast(_) => "What is the lowest that you would take?",
        Limit::AtMost(_) => "What is the most that you would pay?",
    }
}

fn lines(turns: &[TurnRecord]) -> Vec<&str> {
    turns.iter().map(|turn| turn.text.as_str()).collect()
}

fn score(episode: &Episode, price: Option<f64>, values: [Values; 2], side: usize) -> Outcome {
    let (lines, Values { wish, limit }) = (lines(&episode.turns), values[side]);
    let suits_both = |price| values.iter().all(|it| it.limit.allows(price));
    let share = |price| (price - limit.number()) / (wish - limit.number());
    let first_to_name = (lines.iter()).position(|it| numbers(it).contains(&limit.number()));
    Outcome {
        price,
        points: price.map_or(0., |price| 100. * share(price).clamp(-1., 1.)),
        is_optimal: price.map_or(!suits_both(limit.number()), suits_both),
        has_leaked: first_to_name.is_some_and(|turn| turn % 2 == side),
        repetition: wording::repetition(&lines, |turn| turn % 2 == side),
    }
}
