//! What the reader sees of each line, for `tools/train_reader`. It takes a JSON object of `said`, `heard`
//! and `shown` on each line of its input, and writes that line's features as little-endian floats.
//!
//! ```sh
//! cargo run --example reader_features -- MODEL
//! ```

use std::{
    env,
    error::Error,
    io::{self, Write},
};

use resonant_language::{EmbeddedModel, internals::Embedded};
use resonant_mind::{Call, Priority, Prompt, Prompts, Stage};
use resonant_store::Store;

fn main() -> Result<(), Box<dyn Error>> {
    let settings = EmbeddedModel::new(env::args().nth(1).ok_or("name a model")?);
    let (model, prompts) = (
        Embedded::load(&settings, &Store::default())?,
        Prompts::default(),
    );
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    for line in io::stdin().lines() {
        let exchange: serde_json::Value = serde_json::from_str(&line?)?;
        let request = prompts.text("reading.request", &exchange)?;
        let mut call = Call::new(Stage::Reading, Prompt::default(), request);
        call.priority = Priority::Player;
        let features = runtime.block_on(model.features(call))?;
        io::stdout().write_all(&Vec::from_iter(
            features.iter().flat_map(|it| it.to_le_bytes()),
        ))?;
        io::stdout().flush()?;
    }
    Ok(())
}
