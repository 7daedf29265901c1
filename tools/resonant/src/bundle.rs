//! A model folder to ship beside a game.

use std::{
    env::consts::{ARCH, OS},
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use resonant_face::Landmarker;
use resonant_language::ModelChoice;
use resonant_mind::{Error, ErrorKind, Voice};
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

use crate::{
    needs::{GameOptions, Need},
    print,
};

const PLATFORMS: [&str; 4] = [
    "linux-x86_64",
    "linux-aarch64",
    "macos-aarch64",
    "windows-x86_64",
];
const FOUND_BY_A_GAME: &str = "resonant-models";

#[derive(Args)]
pub struct Bundle {
    /// The folder to fill. A game finds one called resonant-models beside its executable
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Where the game will run [default: as this machine]
    #[arg(long, value_delimiter = ',', value_parser = PLATFORMS)]
    platform: Vec<String>,
    /// Change nothing but the checksums of its libraries, which you have signed since
    #[arg(long)]
    signed: bool,
    #[command(flatten)]
    game: GameOptions,
}

impl Bundle {
    pub fn run(mut self) -> Result<()> {
        resonant_authoring::check_folder_writable(&self.out)?;
        if self.signed {
            return Ok(Store::new(&self.out).accept_signed_libraries()?);
        }
        let source = Store::default().repairing();
        // They suit any player's machine.
        let light_voices = EmbeddedVoices::new(source.clone()).preferring_kokoro(false);
        let needs = self.game.needs(light_voices.cast())?;
        if self.platform.is_empty() {
            self.platform.push(format!("{OS}-{ARCH}"));
        }
        // Started from here, this machine's runtime does not go into a bundle for another.
        source.onnx_session(1)?;
        source.bundle(&self.out, |bundle| {
            for platform in &self.platform {
                bundle.fetch(&format!("onnxruntime-{platform}"))?;
            }
            for need in &needs {
                eprintln!("Bundling {}", need.name());
                pack(need, bundle).map_err(|error| error.about(need.name()))?;
            }
            Ok(())
        })?;

        let notices = self.out.join("NOTICES.txt");
        let write = || fs::write(&notices, gather_notices(&self.out)?);
        write().with_context(|| format!("cannot write {}", notices.display()))?;
        if !self.out.ends_with(FOUND_BY_A_GAME) {
            eprintln!(
                "Ship it as {FOUND_BY_A_GAME} beside the game, or name it in RESONANT_MODELS."
            );
        }
        print(&self.out.to_string_lossy())
    }
}

fn pack(need: &Need, bundle: &Store) -> Result<(), Error> {
    if let Need::Language(ModelChoice::Embedded(model)) = need
        && Path::new(&model.name).is_file()
    {
        let advice =
            "a game opens that file by its path, so ship it yourself and pass `--without language`";
        return Err(Error::new(ErrorKind::BadInput, advice));
    }
    need.meet(bundle)?;
    if let pictures @ [_, ..] = &need.pictures(bundle)?[..] {
        let landmarker = Landmarker::load(bundle)?;
        pictures.iter().try_for_each(|it| landmarker.keep(it))?;
    }
    if let Some(note) = need.note(bundle) {
        eprintln!("warning: {note}");
    }
    Ok(())
}

/// Each model's notice, and then the licences that they name.
fn gather_notices(bundle: &Path) -> io::Result<String> {
    let folders = fs::read_dir(bundle)?.map(|it| Ok(it?.path()));
    let mut folders = folders.collect::<io::Result<Vec<_>>>()?;
    folders.retain(|it| it.join("NOTICE").is_file());
    folders.sort();
    let mut text = String::from("The models in this folder\n=========================\n\n");
    text += "Where a model's own folder has LICENSE files, they apply too.\n\n";
    for folder in folders {
        let name = folder.file_name().unwrap_or_default().display();
        text += &format!("{name}\n{}\n", fs::read_to_string(folder.join("NOTICE"))?);
    }
    Ok(text + include_str!("bundle/notices.txt"))
}
