use anyhow::Result;
use clap::Args;
use resonant_emotion::TextAdapter;
use resonant_face::{Landmarker, stock_portrait};
use resonant_language::EmbeddedModel;
use resonant_mind::Voice;
use resonant_senses::LocalSenses;
use resonant_store::Store;
use resonant_voice::LocalVoices;

use crate::print;

#[derive(Args)]
pub struct Fetch {
    /// The language model: a preset (default, small, tiny) or hf:owner/repo/file.gguf
    #[arg(long, default_value = "default")]
    model: String,
}

impl Fetch {
    pub fn run(self) -> Result<()> {
        let store = Store::default().repairing();
        EmbeddedModel::new(self.model).fetch(&store)?;
        TextAdapter::load(&store)?;
        Landmarker::load(&store)?;
        LocalSenses::load(&store)?;
        stock_portrait(&store, "P001")?;
        let voices = LocalVoices::new(store.clone());
        voices
            .cast()
            .iter()
            .try_for_each(|voice| voices.prepare(voice))?;
        print(&store.folder().to_string_lossy())
    }
}
