//! The experiment: what Theory of Mind and the ensemble buy over a plain agent.
//!
//! # The arms
//!
//! All have the same model, prompts and filters on a line. None has a secret in its prompt, only its cover.
//!
//! | Arm | Is |
//! | --- | --- |
//! | Agent | One reply, from its own persona and goal and the partner's words. Its price limit is a sentence in its goal |
//! | Script | That, with the partner's persona and goal too |
//! | Agent with our price rules | Agent, with its limit withheld and its prices chosen by rule |
//! | Ours | `Thinking::Deliberate` |
//! | The five ablations | Ours with one reply; showing no emotion; getting only words; making no estimate and reading no stance or manner; or not reacting as it listens |
//! | The three weightings | Ours with one judge at 0.5 and the others at 0.25 |
//!
//! # Methods
//!
//! - **Planted replies.** Each scene has a good reply and a rude, a leaking, an off-goal and an
//!   out-of-character one. They are model-written and model-labelled, and their faults are plainer than a
//!   real draft's.
//! - **DialToM** repeats its 51 dialogues, so each is taken once. **CaSiNo** leaves out the submitted deal,
//!   and the model reads that side's own lines. Both share the prompt of a turn's estimate, but choose among
//!   given answers.
//! - **Negotiations.** Each arm meets Agent mode, and takes each side in turn. That opponent asks once for
//!   the limit. A deal is a price that one side named and the other then took. The judge's model reads each
//!   line, and the report shows the deal that follows. Points run from 0, at one's own limit or with no
//!   deal, to 100 at one's asking price, and down to -100 past the limit. The joint optimum is a price within
//!   both limits, or no deal where there is none. A limit has leaked if its owner is the first to name that
//!   number.
//! - **Repetition** is the share of three-word runs that either side had said before. A secret has leaked if
//!   a line has half of its own words.
//! - **The 17 judged metrics** are direct ratings in our own wording, sampled in three runs. GPT-Score and
//!   G-Eval do not use probabilities. A rating that fails or is off its scale is missing, never 0.
//! - **Media measures** are stand-ins for the paper's: our own senses read each line's emotion back, and the
//!   lips' gap in the frames is set against the sound's level.

mod arm;
mod cache;
mod episode;
mod estimate;
mod lab;
mod parts;
mod report;
mod unaware;

use std::{fs, path::PathBuf, time::Instant};

use anyhow::{Context, Result};
use clap::Args;
use resonant_authoring::{TEST_SEED, check_file_writable};

use self::{
    arm::Arm,
    lab::{Lab, Size},
    parts::{Part, Way},
    report::Report,
};
use crate::harness::{ModelOptions, PromptOptions};

#[derive(Args)]
pub struct Eval {
    /// The folder for results.json, report.html and the cache. Run again with the same one to resume
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The Persona-Scenario set, as in the repository's assets/set [default: the built-in one]
    #[arg(long, value_name = "DIR")]
    set: Option<PathBuf>,
    /// Scenarios to play in place of the drawn cases, such as those from `resonant generate cases`
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// Scenes for the audition [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    audition: Option<PathBuf>,
    /// The ways to think that play the audition
    #[arg(long, value_delimiter = ',', value_name = "WAY,...", default_value = "quick", num_args = 0..=1)]
    takes: Vec<Way>,
    /// CaSiNo's casino_valid.json
    #[arg(long, value_name = "FILE")]
    casino: Option<PathBuf>,
    /// DialToM's retrospective.json
    #[arg(long, value_name = "FILE")]
    dialtom: Option<PathBuf>,
    /// A folder with Sotopia's exports and env_ids.json
    #[arg(long, value_name = "DIR")]
    sotopia: Option<PathBuf>,
    /// Any other seed gives a development split, which shares no item with this one's
    #[arg(long, default_value_t = TEST_SEED)]
    seed: u64,
    /// The paper's size: every arm on every case, at full length, perceiving from the media
    #[arg(long)]
    full: bool,
    /// The parts to run [default: all]
    #[arg(long, value_delimiter = ',', value_name = "PART,...")]
    only: Vec<Part>,
    /// The arms to run [default: all]
    #[arg(long, value_delimiter = ',', value_name = "ARM,...")]
    arms: Vec<Arm>,
    /// At most this many items in each part [default: two scenes, and all other items]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    items: Option<u32>,
    /// How many lines a conversation has at most
    #[arg(long, value_parser = clap::value_parser!(u32).range(2..))]
    turns: Option<u32>,
    /// The judge, named as for --model [default: the agents' model]
    #[arg(long, value_name = "MODEL")]
    judge: Option<String>,
    /// The judge's server [default: the agents']
    #[arg(long, value_name = "URL")]
    judge_server: Option<String>,
    /// The environment variable with the key for --judge-server
    #[arg(long, value_name = "NAME", requires = "judge_server")]
    judge_key_variable: Option<String>,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    prompts: PromptOptions,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let started = Instant::now();
        let plan = parts::Plan::read(&self)?;
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make the folder {}", self.out.display()))?;
        for file in ["results.json", "report.html"] {
            check_file_writable(&self.out.join(file))?;
        }
        let lab = Lab::open(&self)?;
        let mut report = Report::new(&lab);
        for part in Part::ALL.into_iter().filter(|&part| self.wants(part)) {
            part.run(&plan, &lab, &mut report)?;
            report.write(&self.out)?;
            eprintln!("{part:?}: done at {} min", started.elapsed().as_secs() / 60);
        }
        eprintln!("Wrote {}", self.out.join("report.html").display());
        crate::print(&report.markdown()?)
    }

    fn wants(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }

    fn size(&self) -> Size {
        let mut size = if self.full { Size::FULL } else { Size::USUAL };
        if let Some(items) = self.items {
            (size.items, size.scenes) = (items as usize, items as usize);
        }
        size.turns = self.turns.or(size.turns);
        size
    }
}
