use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use resonant_mind::Voice;
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

use crate::{perceive::read_sound, print};

#[derive(Args)]
pub struct Voices {
    /// 3 to 5 seconds of one person speaking, in any form that ffmpeg reads. This matches; it does not clone
    #[arg(long = "match", value_name = "FILE")]
    clip: Option<PathBuf>,
}

impl Voices {
    pub fn run(self) -> Result<()> {
        let voices = EmbeddedVoices::new(Store::default());
        let Some(path) = self.clip else {
            return print(&voices.names().join("\n"));
        };
        let matched = read_sound(&path).and_then(|clip| Ok(voices.matching(&clip)?));
        print(&matched.with_context(|| path.display().to_string())?)
    }
}
