//! The parts of the experiment, and what each is run on.

mod audition;
mod casino;
mod deals;
mod dialogues;
mod dialtom;
mod judging;
mod media;
mod negotiations;
mod planted;
mod sotopia;
mod wording;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::ValueEnum;
use resonant_authoring::{CASES, Scene, TEST_SEED, draw_cases};
use resonant_mind::{Identity, MemberId, Observation, Persona, View};
use serde::de::DeserializeOwned;

pub use self::audition::Way;
use super::{Eval, lab::Lab, report::Report};
use crate::{set::BuiltIn, warned};

#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
pub enum Part {
    /// Answers to a player's lines, for an outside judge
    Audition,
    /// Whether the ensemble finds the good reply among bad ones
    Planted,
    /// Questions on a speaker's mind
    Dialtom,
    /// What a negotiator needs most
    Casino,
    /// Haggling against Agent mode, scored by the price agreed
    Negotiations,
    /// The cases, in every mode and ablation
    Dialogues,
    /// Sotopia's hard scenarios
    Sotopia,
    /// Those dialogues, voiced and drawn
    Media,
    /// Those dialogues, before the judge
    Judged,
}

/// Every input, read before any model is asked, so that a bad file cannot cost an hour.
pub struct Plan {
    audition: Vec<audition::Scene>,
    cases: Vec<Scene>,
    negotiations: Vec<Scene>,
    planted: Vec<planted::Set>,
    dialtom: Vec<dialtom::Item>,
    casino: Vec<casino::Dialogue>,
    sotopia: Vec<Scene>,
}

impl Part {
    pub const ALL: [Self; 9] = [
        Self::Audition,
        Self::Planted,
        Self::Dialtom,
        Self::Casino,
        Self::Negotiations,
        Self::Dialogues,
        Self::Sotopia,
        Self::Media,
        Self::Judged,
    ];

    pub fn run(self, plan: &Plan, lab: &Lab, report: &mut Report) -> Result<()> {
        match self {
            Self::Audition => audition::run(&plan.audition, lab, report),
            Self::Planted => planted::run(&plan.planted, lab, report),
            Self::Dialtom => dialtom::run(&plan.dialtom, lab, report),
            Self::Casino => casino::run(&plan.casino, lab, report),
            Self::Negotiations => negotiations::run(&plan.negotiations, lab, report),
            Self::Dialogues => dialogues::run(&plan.cases, lab, report),
            Self::Sotopia => sotopia::run(&plan.sotopia, lab, report),
            Self::Media => media::run(lab, report),
            Self::Judged => judging::run(lab, report),
        }
    }
}

impl Plan {
    pub fn read(options: &Eval) -> Result<Self> {
        let (size, is_test) = (options.size(), options.seed == TEST_SEED);
        let built_in = BuiltIn::unpack()?;
        let folder = built_in.or(options.set.as_deref(), "set");
        let scenarios = folder.join("scenarios");
        let mut set = warned(
            Scene::read_folder(&scenarios)
                .context("--set must name the repository's assets/set, or a folder like it")?,
        );
        let draw = |scenes: &[Scene], count| draw_cases(scenes, count, options.seed);
        let mut haggles = set.clone();
        haggles.retain(negotiations::has_limits);
        if !is_test {
            let tested = draw_cases(&haggles, size.negotiations, TEST_SEED);
            let mut free = draw(&set, usize::MAX);
            free.retain(|it| tested.iter().all(|other| other.scenario != it.scenario));
            set = free;
        }
        let outside = |part, path: &Option<PathBuf>| {
            if path.is_none() && options.wants(part) {
                let flag = format!("{part:?}").to_lowercase();
                eprintln!("warning: without --{flag}, that part is left out");
            }
            path.clone().filter(|_| options.wants(part))
        };
        let usual = if is_test { "unseen" } else { "seen" };
        let scenes = built_in.or(
            options.audition.as_deref(),
            &format!("audition/{usual}.json"),
        );
        let mut plan = Self {
            audition: match options.wants(Part::Audition) {
                true => audition::read(&scenes)?,
                false => Vec::new(),
            },
            cases: match &options.cases {
                Some(folder) => warned(Scene::read_folder(folder)?),
                None if is_test => draw(&set, CASES),
                None => set.into_iter().take(CASES).collect(),
            },
            negotiations: draw(&haggles, size.negotiations),
            planted: match options.wants(Part::Planted) {
                true => half(planted::read(&folder)?, is_test),
                false => Vec::new(),
            },
            dialtom: outside(Part::Dialtom, &options.dialtom)
                .map_or(Ok(Vec::new()), |path| dialtom::read(&path))
                .map(|items| half(items, is_test))?,
            // All of it is test data.
            casino: outside(Part::Casino, &options.casino)
                .filter(|_| is_test)
                .map_or(Ok(Vec::new()), |path| casino::read(&path))?,
            sotopia: outside(Part::Sotopia, &options.sotopia)
                .filter(|_| is_test)
                .map_or(Ok(Vec::new()), |path| sotopia::read(&path))?,
        };
        plan.cases.truncate(match options.cases {
            Some(_) => size.items,
            None => size.scenes,
        });
        plan.negotiations.truncate(size.scenes);
        plan.sotopia.truncate(size.scenes);
        if let Some(Scene { scenario, .. }) = plan.cases.iter().find(|it| it.personas.len() != 2) {
            anyhow::bail!("a case has two roles, and \"{}\" has more", scenario.title);
        }
        plan.audition.truncate(size.items);
        plan.planted.truncate(size.items);
        plan.dialtom.truncate(size.items);
        plan.casino.truncate(size.items);
        Ok(plan)
    }
}

/// Every other item is for development, from the first.
fn half<T>(items: Vec<T>, is_test: bool) -> Vec<T> {
    items.into_iter().skip(is_test.into()).step_by(2).collect()
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || {
        let text = fs::read_to_string(path)?;
        anyhow::Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
    };
    read().with_context(|| path.display().to_string())
}

/// What `observer` knows after these lines, each a name and words, between it and `partner`.
fn view_of<'a>(
    [observer, partner]: [&str; 2],
    scene: &str,
    lines: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> View {
    let partner = Identity::new(MemberId::new(partner), partner);
    let mut view = View::new(
        Persona::named(observer).into(),
        scene,
        vec![partner.clone()],
    );
    for (speaker, words) in lines {
        match speaker == observer {
            true => view.history.say(words.into(), None),
            false => (view.history).hear(partner.clone(), Observation::of_words(words)),
        }
    }
    view
}
