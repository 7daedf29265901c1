//! One loaded voice.

use std::{collections::HashMap, f32::consts::TAU, fs, path::Path, sync::LazyLock};

use ort::{
    session::{RunOptions, Session},
    value::{Tensor, TensorRef},
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;
use serde::Deserialize;

use super::graph;
use crate::visemes::TimedSymbol;

pub(super) const SAMPLE_RATE: u32 = 22_050;
const SAMPLES_PER_FRAME: usize = 256;
/// The model wants this between any two symbols.
const BLANK: char = '_';
const CHANNELS: usize = 192;
/// More frames than the longest sentence has.
const NOISE_LENGTH: usize = 2048;

/// Given a sentence of only a word or two, these voices babble for seconds.
const NEED_A_LEAD_IN: [&str; 1] = ["norman"];
/// "Then he turned around." It is said before a short sentence, and cut off again.
const LEAD_IN: &str = "ðˈɛn hiː tˈɜːnd ɐɹˈaʊnd. ";
const SHORT_SENTENCE: usize = 30;

/// Gaussian noise that every line shares.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(1);
    let gaussian = |_| (-2. * (1. - random.f32()).ln()).sqrt() * (TAU * random.f32()).cos();
    (0..CHANNELS * NOISE_LENGTH).map(gaussian).collect()
});

pub(super) struct Model {
    session: Session,
    config: Config,
    needs_lead_in: bool,
}

#[derive(Deserialize)]
struct Config {
    inference: Inference,
    phoneme_id_map: HashMap<char, [i64; 1]>,
}

#[derive(Deserialize)]
struct Inference {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

/// A sentence's sound, and symbols whose lengths add up to it.
pub(super) struct Said {
    pub samples: Vec<f32>,
    pub symbols: Vec<TimedSymbol>,
}

impl Model {
    pub fn load(store: &Store, name: &str) -> Result<Self, Error> {
        let folder = store.fetch(&format!("piper-{name}"))?;
        let corrupt = || format!("cannot load the voice in {}", folder.display());
        let config = serde_json::from_slice(&read(&folder, "json")?)
            .map_err(ErrorKind::ModelCorrupt.about(corrupt()))?;
        let bytes = graph::edit(read(&folder, "onnx")?)
            .ok_or("it is not a Piper model")
            .map_err(ErrorKind::ModelCorrupt.about(corrupt()))?;
        let builder = store.onnx_session(1)?;
        let open = || {
            builder
                .with_memory_pattern(false)?
                .commit_from_memory(&bytes)
        };
        let session = open().map_err(ErrorKind::ModelCorrupt.about(corrupt()))?;
        Ok(Self {
            session,
            config,
            needs_lead_in: NEED_A_LEAD_IN.contains(&name),
        })
    }

    /// Voices eSpeak IPA, taking `duration` times as long as usual.
    pub fn say(&mut self, ipa: &str, duration: f32) -> Result<Said, Error> {
        if !self.needs_lead_in || ipa.chars().count() >= SHORT_SENTENCE {
            return self.say_alone(ipa, duration);
        }
        let mut said = self.say_alone(&format!("{LEAD_IN}{ipa}"), duration)?;
        // The start mark goes too, and the space after the lead-in stays.
        let cut = said
            .symbols
            .drain(..LEAD_IN.chars().count().min(said.symbols.len()));
        let cut: usize = cut.map(|(_, samples)| samples).sum();
        said.samples.drain(..cut.min(said.samples.len()));
        Ok(said)
    }

    fn say_alone(&mut self, ipa: &str, duration: f32) -> Result<Said, Error> {
        let ids = &self.config.phoneme_id_map;
        let (symbols, ids): (Vec<char>, Vec<i64>) = format!("^{ipa}")
            .chars()
            .filter(|symbol| ids.contains_key(symbol))
            .flat_map(|symbol| [symbol, BLANK])
            .chain(['$'])
            .filter_map(|symbol| Some((symbol, ids.get(&symbol)?[0])))
            .unzip();
        let (samples, frames) = self
            .run(ids, duration)
            .map_err(ErrorKind::ModelFailed.about("the voice failed"))?;
        let lengths = frames.iter().map(|&n| n as usize * SAMPLES_PER_FRAME);
        let symbols = absorb_blanks(symbols.into_iter().zip(lengths));
        Ok(Said { samples, symbols })
    }

    fn run(&mut self, ids: Vec<i64>, duration: f32) -> ort::Result<(Vec<f32>, Vec<f32>)> {
        let usual = &self.config.inference;
        let scales = vec![
            usual.noise_scale,
            usual.length_scale * duration,
            usual.noise_w,
        ];
        let noise = |channels: usize| {
            let values = &NOISE[..channels * NOISE_LENGTH];
            TensorRef::from_array_view(([1, channels, NOISE_LENGTH], values))
        };
        // Otherwise each voice would hold on to the memory of its longest sentence.
        let mut options = RunOptions::new()?;
        options.set("memory.enable_memory_arena_shrinkage", "cpu:0")?;
        let inputs = ort::inputs![
            "input_lengths" => Tensor::from_array(([1], vec![ids.len() as i64]))?,
            "input" => Tensor::from_array(([1, ids.len()], ids))?,
            "scales" => Tensor::from_array(([3], scales))?,
            graph::RHYTHM_NOISE => noise(2)?,
            graph::SOUND_NOISE => noise(CHANNELS)?,
        ];
        let outputs = self.session.run_with_options(inputs, &options)?;
        let floats = |name: &str| outputs[name].try_extract_tensor().map(|(_, v)| v.to_vec());
        Ok((floats("output")?, floats(graph::LENGTHS)?))
    }
}

/// The voices start each sound during the blank before it, so the blank's time is that sound's.
fn absorb_blanks(symbols: impl Iterator<Item = TimedSymbol>) -> Vec<TimedSymbol> {
    let mut pending = 0;
    let absorb = |(symbol, samples)| {
        pending += samples;
        (symbol != BLANK).then(|| (symbol, std::mem::take(&mut pending)))
    };
    symbols.filter_map(absorb).collect()
}

/// Reads the file in `folder` that has this extension.
fn read(folder: &Path, extension: &str) -> Result<Vec<u8>, Error> {
    fs::read_dir(folder)
        .and_then(|entries| {
            let mut paths = entries.flatten().map(|entry| entry.path());
            let path = paths.find(|path| path.extension().is_some_and(|e| e == extension));
            fs::read(path.ok_or(std::io::ErrorKind::NotFound)?)
        })
        .map_err(ErrorKind::ModelCorrupt.about(folder.join(format!("*.{extension}")).display()))
}
