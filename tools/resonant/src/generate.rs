use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use bevy_resonant_minds::Models;
use clap::{Args, Subcommand};
use resonant_authoring::{
    CASES, Imported, OpenFile, Scene, TEST_SEED, check_folder_writable, draw_cases, read_personas,
};
use resonant_generation::{FactChecker, Generator};
use resonant_mind::{Error, Persona, Scenario, derive_seed};

use crate::{harness::ModelOptions, print, set::BuiltIn, warned};

/// How many personas are drawn for a recast case, of whom the two that fit best play.
const AUDITIONS: usize = 6;

#[derive(Args)]
pub struct Generate {
    #[command(subcommand)]
    what: What,
    /// The same seed gives the same result
    #[arg(long, global = true, default_value_t = TEST_SEED)]
    seed: u64,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Subcommand)]
enum What {
    /// Expand a few facts into a whole persona
    Persona {
        /// What others call them
        name: String,
        /// Short sentences about them
        facts: Vec<String>,
        /// Their trade, such as "an innkeeper"
        #[arg(long, default_value = "")]
        role: String,
        /// A new .persona.ron or .persona.json file
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Cast the two personas who best fit a setting, and write a private goal for each
    Scenario {
        /// What everyone present knows of the situation
        setting: String,
        /// Such as negotiation or persuasion
        #[arg(long, default_value = "")]
        kind: String,
        /// A folder of personas to choose from [default: the built-in set's]
        #[arg(long, value_name = "DIR")]
        personas: Option<PathBuf>,
        /// The folder for the scenario and copies of its personas
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Draw test cases from a folder of scenarios
    Cases {
        /// How many
        #[arg(long, default_value_t = CASES)]
        count: usize,
        /// The scenarios to draw from [default: the built-in set's]
        #[arg(long, value_name = "DIR")]
        scenarios: Option<PathBuf>,
        /// Give each a matched cast from all the scenarios' personas, and new goals
        #[arg(long)]
        recast: bool,
        /// The folder for the cases and copies of their personas
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let (models, seed) = (
            Models::default().with_language(self.model.choice()),
            self.seed,
        );
        if let What::Scenario { out, .. } | What::Cases { out, .. } = &self.what {
            check_folder_writable(out)?;
        }
        let set = BuiltIn::unpack()?;
        match self.what {
            What::Persona {
                name,
                facts,
                role,
                out,
            } => {
                let mut sparse = Persona::named(name);
                (sparse.facts, sparse.role) = (facts, role);
                write_persona(sparse, &out, &models, seed)
            }
            What::Scenario {
                setting,
                kind,
                personas,
                out,
            } => {
                ensure!(!setting.trim().is_empty(), "the setting is empty");
                let personas = set.or(personas.as_deref(), "set/personas");
                let pool = warned(read_personas(&personas)?);
                ensure!(
                    pool.len() > 1,
                    "{} has only one persona",
                    personas.display()
                );
                let mut scenario = Scenario::new(setting, []);
                scenario.kind = kind;
                let mut scene = cast(scenario, &[], &pool, &models, seed)?;
                let names = Vec::from_iter(scene.personas.iter().map(|it| it.name.as_str()));
                scene.scenario.title = names.join(" and ");
                write_scenes(vec![scene], &out)
            }
            What::Cases {
                count,
                scenarios,
                recast,
                out,
            } => {
                let scenarios = set.or(scenarios.as_deref(), "set/scenarios");
                let all = warned(Scene::read_folder(&scenarios)?);
                let mut cases = draw_cases(&all, count, seed);
                ensure!(
                    count == 0 || !cases.is_empty(),
                    "every scenario in {} is a test case, and only the seed {TEST_SEED} draws those",
                    scenarios.display()
                );
                for case in cases.iter_mut().filter(|_| recast) {
                    let mut pool = Vec::from_iter(all.iter().flat_map(|it| it.personas.clone()));
                    let seed = derive_seed(seed, &case.scenario.setting);
                    pool.sort_by_cached_key(|it| derive_seed(seed, &it.name));
                    pool.dedup();
                    pool.truncate(AUDITIONS);
                    *case = cast(case.scenario.clone(), &case.personas, &pool, &models, seed)?;
                }
                write_scenes(cases, &out)
            }
        }
    }
}

fn write_persona(sparse: Persona, out: &Path, models: &Models, seed: u64) -> Result<()> {
    // Written at once, so that a bad path or name is refused before the model's minute of work.
    let mut file = OpenFile::create(out, &sparse)?;
    let enrich = || {
        let checker = FactChecker::load(models.store())?;
        models
            .ask_language(async |model| Generator::new(model, seed).enrich(sparse, &checker).await)
    };
    let rich = enrich().inspect_err(|_| drop(fs::remove_file(out)))?;
    for (new, old) in &rich.contradictions {
        eprintln!("Left out \"{new}\", which contradicts \"{old}\"");
    }
    file.overwrite(&rich.persona)?;
    print(&out.to_string_lossy())
}

/// The scenario with the two of `pool` who fit it best in place of its `former` cast.
fn cast(
    mut scenario: Scenario,
    former: &[Persona],
    pool: &[Persona],
    models: &Models,
    seed: u64,
) -> Result<Scene, Error> {
    models.ask_language(async |model| {
        let generator = Generator::new(model, seed);
        let order = generator.rank(pool, &scenario.setting).await?;
        let cast = Vec::from_iter(order.into_iter().take(2).map(|it| pool[it].clone()));
        scenario.setting = renamed(&scenario.setting, former, &cast);
        scenario.roles.clear();
        for (persona, partner) in cast.iter().zip(cast.iter().rev()) {
            let role = generator.role(persona, &partner.name, &scenario.setting, &scenario.kind);
            let role = role.await?;
            eprintln!("{}: {}", persona.name, role.goal);
            scenario.roles.push(role);
        }
        Ok(Scene::new(scenario, cast))
    })
}

/// Word by word, so that two who swap parts swap names.
fn renamed(setting: &str, former: &[Persona], cast: &[Persona]) -> String {
    let words = setting.split_inclusive(|c: char| !c.is_alphanumeric());
    String::from_iter(words.map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        match former.iter().zip(cast).find(|(old, _)| old.name == word) {
            Some((_, new)) => piece.replacen(word, &new.name, 1),
            None => piece.into(),
        }
    }))
}

fn write_scenes(scenes: Vec<Scene>, out: &Path) -> Result<()> {
    let written = Imported::from_iter(scenes).write(out)?;
    written
        .iter()
        .try_for_each(|path| print(&path.to_string_lossy()))
}
