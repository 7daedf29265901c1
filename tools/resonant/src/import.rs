use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use resonant_authoring::import;

use crate::{print, warned};

#[derive(Args)]
pub struct Import {
    /// Character cards (.png or .json), Sotopia exports (.jsonl or .json), or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder to write to. No file in it is overwritten
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let imported = warned(import(&self.files)?);
        for path in imported.write(&self.out)? {
            print(&path.to_string_lossy())?;
        }
        Ok(())
    }
}
