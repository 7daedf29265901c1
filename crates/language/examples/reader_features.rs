//! What the reader sees of each line, for `tools/train_reader`. Each line of its input is a JSON object of
//! values for the stage's request, and it writes the features as little-endian floats.
//!
//! ```sh
//! cargo run --example reader_features -- MODEL STAGE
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
    let (template, stage) = match env::args().nth(2).as_deref() {
        Some("reading") => ("reading.request", Stage::Reading),
        Some("lookup") => ("lookup.request", Stage::Lookup),
        Some("guard") => ("guard.request", Stage::Guard),
        Some("order") => ("order.request", Stage::Order),
        Some("terms") => ("terms.request", Stage::Terms),
        Some("filter") => ("filter.request", Stage::Filter),
        _ => return Err("name a stage: reading, lookup, guard, order, terms or filter".into()),
    };
    let (model, prompts) = (
        Embedded::load(&settings, &Store::default())?,
        Prompts::default(),
    );
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    for line in io::stdin().lines() {
        let exchange: serde_json::Value = serde_json::from_str(&line?)?;
        let request = prompts.text(template, &exchange)?;
        let mut call = Call::new(stage, Prompt::default(), request);
        call.priority = Priority::Player;
        let features = runtime.block_on(model.features(call))?;
        io::stdout().write_all(&Vec::from_iter(
            features.iter().flat_map(|it| it.to_le_bytes()),
        ))?;
        io::stdout().flush()?;
    }
    Ok(())
}
