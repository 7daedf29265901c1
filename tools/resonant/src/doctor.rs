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
            let is_stored = !matches!(need, Need::Language(ModelChoice::Embedded(model))
                if Path::new(&model.name).is_file());
            let outcome = examine(need, &offline).map_err(|error| {
                let is_absent = error.kind() == ErrorKind::ModelMissing;
                must_download |= is_absent && store.is_online();
                match error.kind() {
                    _ if is_absent => format!("missing; {refill}"),
                    ErrorKind::ModelCorrupt if is_stored => format!("damaged; {refill}"),
                    _ => error.to_string(),
                }
            });
            let name = match &outcome {
                Ok(Some(hardware)) => format!("{}, on {hardware}", need.name()),
                _ => need.name(),
            };
            match need.note(&offline).filter(|_| outcome.is_ok()) {
                Some(note) => show(&name, "note", Err(note))?,
                None => findings.need(&name, outcome.map(drop))?,
            }
        }
        if must_download {
            findings.need("writing to the model folder", can_write(store.folder()))?;
            let python = resonant_store::python().map_err(|error| error.to_string());
            findings.need("pip", python.map(drop))?;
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

/// Gives the hardware that a language model has answered on.
fn examine(need: &Need, store: &Store) -> Result<Option<String>, Error> {
    let Need::Language(choice) = need else {
        return need.meet(store).map(|()| None);
    };
    let models = Models::new(store.clone()).with_language(choice.clone());
    models.test_language()?;
    models.ask_language(async |model| Ok(model.runs_on()))
}

fn can_write(folder: &Path) -> Result<(), String> {
    let probe = resonant_authoring::check_folder_writable(folder);
    probe.map_err(|cause| format!("{cause}; name another in RESONANT_MODELS"))
}

fn runs(program: &str, arguments: &[&str], remedy: &str) -> Result<(), String> {
    let mut command = Command::new(program);
    match command.args(arguments).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(()),
        _ => Err(remedy.into()),
    }
}
