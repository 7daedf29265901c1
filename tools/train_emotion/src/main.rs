//! Trains the text-to-emotion adapter.
//!
//! ```sh
//! RAYON_NUM_THREADS=1 cargo run -p train_emotion -- --out crates/emotion/weights/minilm.safetensors
//! ```
//!
//! `data/descriptors.txt` is model-written and model-labelled. A line gives weights, then the descriptors
//! that have them, and neutral takes what is left of 1. Those that the held-out set has too are dropped.
//!
//! Training minimises KL divergence with AdamW, for 30 epochs in batches of 16, which more threads only
//! slow. The rate falls on a cosine from 1e-3 to 1e-6, and gradients are clipped to a norm of 1. A seed
//! repeats byte for byte on one machine. Tune on the misses that `--validate` prints, never on the held-out
//! set.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "a command")]

mod data;
mod gate;
mod model;
mod train;
mod validate;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Parser};
use fastrand::Rng;
use resonant_emotion::{Encoder, EncoderSettings, Pooling, TextAdapter};
use resonant_store::Store;

/// Trains the text-to-emotion adapter.
#[derive(Parser)]
#[command(group = ArgGroup::new("goal").args(["out", "validate", "gate"]).required(true).multiple(true))]
struct Arguments {
    /// Where to write the weights.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Where to write the gate, which tells speech that shows a feeling from plain speech.
    #[arg(long, value_name = "FILE")]
    gate: Option<PathBuf>,
    /// Keeps a random fifth of the descriptors out of training, and scores the result on them.
    #[arg(long)]
    validate: bool,
    /// A table of descriptors to use in place of the built-in one.
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Decides the split, the first weights, the order of examples, the noise and the dropout.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The noise added to embeddings, relative to their spread. 0 is the paper's recipe exactly.
    #[arg(long, default_value_t = 0.8)]
    noise: f32,
    /// A folder with model.onnx and tokenizer.json, to use in place of MiniLM.
    #[arg(long, value_name = "FOLDER", requires = "name")]
    encoder: Option<PathBuf>,
    /// That encoder's name, which the weights file records.
    #[arg(long, requires = "encoder")]
    name: Option<String>,
    /// That encoder's pooling: mean, first, last or model.
    #[arg(long, requires = "encoder", default_value_t = Pooling::Mean)]
    pooling: Pooling,
    /// The most tokens that that encoder reads.
    #[arg(long, requires = "encoder", default_value_t = EncoderSettings::DEFAULT_WINDOW)]
    window: usize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    ensure!(
        (0.0..=10.0).contains(&arguments.noise),
        "--noise must be from 0 to 10"
    );
    let mut examples = match &arguments.data {
        Some(path) => fs::read_to_string(path)
            .map_err(anyhow::Error::from)
            .and_then(|table| data::parse(&table))
            .with_context(|| path.display().to_string())?,
        None => data::parse(data::DESCRIPTORS)?,
    };
    let dropped = data::drop_held_out(&mut examples);
    eprintln!("Dropped {dropped} descriptors that the held-out test also has");

    let mut random = Rng::with_seed(arguments.seed);
    random.shuffle(&mut examples);
    let mut validation = Vec::new();
    if arguments.validate {
        ensure!(examples.len() >= 5, "too few descriptors to keep a fifth");
        validation = examples.split_off(examples.len() * 4 / 5);
    }

    let store = Store::default();
    let settings = match arguments.name.zip(arguments.encoder) {
        Some((name, folder)) => {
            EncoderSettings::new(name, folder, arguments.pooling).with_window(arguments.window)
        }
        None => EncoderSettings::minilm(&store)?,
    };
    let encoder = Encoder::load(&store, settings)?;
    eprintln!("Training on {} descriptors", examples.len());
    let model = train::train(
        &encoder,
        &examples,
        arguments.noise,
        &mut random,
        |epoch, loss| {
            eprintln!("Epoch {epoch}: loss {loss:.4}");
        },
    )?;
    let weights = train::export(&model, &encoder)?;
    // What is scored and saved has been through the loader that a game uses.
    let gate = arguments.gate.as_ref().map(|_| gate::train(&encoder));
    let mut adapter = TextAdapter::new(encoder, &weights)?;
    if let Some((path, gate)) = arguments.gate.zip(gate.transpose()?) {
        adapter = adapter.with_gate(&gate)?;
        gate::report(&adapter)?;
        fs::write(&path, gate).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(path) = &arguments.out {
        fs::write(path, weights).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if arguments.validate {
        validate::report(&adapter, &validation)?;
    }
    Ok(())
}
