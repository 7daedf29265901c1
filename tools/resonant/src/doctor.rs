//! What is missing or damaged. It changes nothing and downloads nothing.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use bevy_resonant_minds::Models;
use clap::Args;
use resonant_language::ModelChoice;
use resonant_mind::{Error, ErrorKind, Voice};
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

use crate::{
    needs::{GameOptions, Need},
    print,
};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

#[derive(Args)]
pub struct Doctor {
    /// A bundle, or another model folder [default: the usual one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    game: GameOptions,
}

/// Prints each finding, and counts those that would stop a game.
#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn need(&mut self, what: &str, outcome: Result<(), String>) -> Result<()> {
        self.faults += usize::from(outcome.is_err());
        show(what, "FAULT", outcome)
    }
}

fn show(what: &str, otherwise: &str, outcome: Result<(), String>) -> Result<()> {
    print(&match outcome {
        Ok(()) => format!("ok     {what}"),
        Err(remedy) => format!("{otherwise:6} {what}: {remedy}"),
    })
}

impl Doctor {
    pub fn run(self) -> Result<()> {
        let store = self.folder.map_or_else(Store::default, Store::new);
        let (offline, mut findings) = (store.clone().offline(), Findings::default());
        let (kind, refill) = match store.is_online() {
            true => ("Model folder", "run `resonant fetch` with the same options"),
            false => (
                "Bundle",
                "run `resonant bundle` again with the same options",
            ),
        };
        print(&format!("{kind}: {}", store.folder().display()))?;

        let cast = EmbeddedVoices::new(store.clone()).cast();
        let needs = match self.game.needs(cast) {
            Ok(needs) => needs,
            Err(error) => {
                findings.need("the personas", Err(format!("{error:#}")))?;
                Vec::new()
            }
        };
        let mut must_download = false;
        for need in &needs {
            let outcome = examine(need, &offline).map_err(|error| {
                let is_absent = error.kind() == ErrorKind::ModelMissing;
                must_download |= is_absent && store.is_online();
                match error.kind() {
                    _ if is_absent => format!("missing; {refill}"),
                    ErrorKind::ModelCorrupt => format!("damaged; {refill}"),
                    _ => error.to_string(),
                }
            });
            match need.note(&offline).filter(|_| outcome.is_ok()) {
                Some(note) => show(&need.name(), "note", Err(note))?,
                None => findings.need(&need.name(), outcome)?,
            }
        }
        if must_download {
            findings.need("writing to the model folder", can_write(store.folder()))?;
            let remedy = "some models come as wheels, so install Python 3 with pip";
            findings.need("pip", runs(PYTHON, &["-m", "pip", "--version"], remedy))?;
        }
        #[cfg(target_arch = "x86_64")]
        {
            let remedy = "the embedded language model needs it, so use a server on this machine";
            let has_it = is_x86_feature_detected!("avx2").then_some(());
            show("AVX2", "note", has_it.ok_or(remedy.into()))?;
        }
        let remedy = "install it to record or perceive videos";
        show("ffmpeg", "note", runs("ffmpeg", &["-version"], remedy))?;
        let remedy = "install it for voices in other languages";
        show(
            "eSpeak NG",
            "note",
            runs("espeak-ng", &["--version"], remedy),
        )?;
        ensure!(findings.faults == 0, "{} to mend", findings.faults);
        Ok(())
    }
}

fn examine(need: &Need, store: &Store) -> Result<(), Error> {
    match need {
        Need::Language(choice) => answers(choice, store),
        _ => need.meet(store),
    }
}

fn answers(choice: &ModelChoice, store: &Store) -> Result<(), Error> {
    let models = Models::new(store.clone()).with_language(choice.clone());
    models.test_language().map(drop)
}

fn can_write(folder: &Path) -> Result<(), String> {
    let nearest = folder.ancestors().find(|it| it.exists());
    let probe = tempfile::tempfile_in(nearest.unwrap_or(".".as_ref()));
    (probe.map(drop)).map_err(|cause| format!("{cause}; name another in RESONANT_MODELS"))
}

fn runs(program: &str, arguments: &[&str], remedy: &str) -> Result<(), String> {
    let mut command = Command::new(program);
    match command.args(arguments).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(()),
        _ => Err(remedy.into()),
    }
}
