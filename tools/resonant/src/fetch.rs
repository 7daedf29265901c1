use anyhow::{Context, Result};
use clap::Args;
use resonant_mind::Voice;
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

use crate::{needs::GameOptions, print};

#[derive(Args)]
pub struct Fetch {
    #[command(flatten)]
    game: GameOptions,
}

impl Fetch {
    pub fn run(self) -> Result<()> {
        let store = Store::default().repairing();
        for need in self.game.needs(EmbeddedVoices::new(store.clone()).cast())? {
            need.meet(&store).with_context(|| need.name())?;
        }
        print(&store.folder().to_string_lossy())
    }
}
