//! One loaded voice.

use std::{collections::HashMap, f32::consts::TAU, fs, path::PathBuf, sync::LazyLock};

use ort::{
    session::{RunOptions, Session},
    value::{Tensor, TensorRef},
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;
use serde::Deserialize;

use super::graph;
use crate::{said::Said, visemes::TimedSymbol};

const SAMPLES_PER_FRAME: usize = 256;
/// The model wants this between any two symbols.
const BLANK: char = '_';
const CHANNELS: usize = 192;
/// More frames than the longest sentence has.
const NOISE_LENGTH: usize = 2048;

/// "Then he turned around." It is said before a short sentence, and cut off again.
const LEAD_IN: &str = "ðˈɛn hiː tˈɜːnd ɐɹˈaʊnd. ";
/// The voices learnt from whole sentences, and slur one with fewer symbols than this.
const LONE_WORD: usize = 10;
/// Under this many, `norman` babbles for seconds.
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
    needs_lead_in_under: usize,
}

#[derive(Deserialize)]
struct Config {
    audio: Sound,
    espeak: Language,
    inference: Inference,
    num_speakers: u32,
    phoneme_id_map: HashMap<String, Vec<i64>>,
}

#[derive(Deserialize)]
struct Sound {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Language {
    voice: String,
}

#[derive(Deserialize)]
struct Inference {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

impl Model {
    pub fn load(store: &Store, name: &str) -> Result<Self, Error> {
        let [model, config] = files(store, name)?;
        let corrupt = || format!("cannot load the voice {}", model.display());
        let read = |path| fs::read(path).map_err(ErrorKind::ModelCorrupt.about(corrupt()));
        let config: Config = serde_json::from_slice(&read(&config)?)
            .map_err(ErrorKind::ModelCorrupt.about(corrupt()))?;
        let bytes = graph::edit(read(&model)?);
        let session = (store.onnx_session(1)?.commit_from_memory(&bytes))
            .map_err(ErrorKind::ModelCorrupt.about(corrupt()))?;
        let needs_lead_in_under = match name {
            "norman" => SHORT_SENTENCE,
            _ if config.espeak.voice.starts_with("en") => LONE_WORD,
            _ => 0,
        };
        Ok(Self {
            session,
            config,
            needs_lead_in_under,
        })
    }

    /// eSpeak's name for the language that it was trained on.
    pub fn language(&self) -> &str {
        &self.config.espeak.voice
    }

    /// Voices eSpeak IPA, taking `duration` times as long as usual.
    pub fn say(&mut self, ipa: &str, duration: f32) -> Result<Said, Error> {
        if ipa.chars().count() >= self.needs_lead_in_under {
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
        let id = |symbol: char| self.config.phoneme_id_map.get(&symbol.to_string())?.first();
        let (symbols, ids): (Vec<char>, Vec<i64>) = format!("^{ipa}")
            .chars()
            .filter(|&symbol| id(symbol).is_some())
            .flat_map(|symbol| [symbol, BLANK])
            .chain(['$'])
            .filter_map(|symbol| Some((symbol, *id(symbol)?)))
            .unzip();
        let (samples, frames) = self
            .run(ids, duration)
            .map_err(ErrorKind::ModelFailed.about("the voice failed"))?;
        let lengths = frames.iter().map(|&n| n as usize * SAMPLES_PER_FRAME);
        let symbols = absorb_blanks(symbols.into_iter().zip(lengths));
        let sample_rate = self.config.audio.sample_rate;
        Ok(Said {
            samples,
            sample_rate,
            symbols,
        })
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
        let mut inputs = ort::inputs![
            "input_lengths" => Tensor::from_array(([1], vec![ids.len() as i64]))?,
            "input" => Tensor::from_array(([1, ids.len()], ids))?,
            "scales" => Tensor::from_array(([3], scales))?,
        ];
        let is_edited = self.session.outputs().len() > 1;
        if is_edited {
            inputs.extend(ort::inputs![
                graph::RHYTHM_NOISE => noise(2)?,
                graph::SOUND_NOISE => noise(CHANNELS)?,
            ]);
        }
        if self.config.num_speakers > 1 {
            inputs.extend(ort::inputs!["sid" => Tensor::from_array(([1], vec![0_i64]))?]);
        }
        let outputs = (tracing::trace_span!("onnx"))
            .in_scope(|| self.session.run_with_options(inputs, &options))?;
        let floats = |name: &str| outputs[name].try_extract_tensor().map(|(_, v)| v.to_vec());
        let lengths = is_edited.then(|| floats(graph::LENGTHS)).transpose()?;
        Ok((floats("output")?, lengths.unwrap_or_default()))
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

/// The model and its settings: pinned if it is one of ours, and otherwise as the hub has them now.
fn files(store: &Store, name: &str) -> Result<[PathBuf; 2], Error> {
    let [model, config] = ["onnx", "onnx.json"].map(|ending| {
        if let [locale, speaker, quality] = Vec::from_iter(name.split('-'))[..] {
            let language = locale.split('_').next().unwrap_or_default();
            let path = format!("{language}/{locale}/{speaker}/{quality}/{name}.{ending}");
            return store.fetch_from_hub("rhasspy/piper-voices", &path);
        }
        let folder = store.fetch(&format!("piper-{name}"))?;
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut paths = entries.map(|entry| entry.path());
        let path = paths.find(|path| path.to_string_lossy().ends_with(ending));
        Ok(path.unwrap_or_else(|| folder.join(format!("*.{ending}"))))
    });
    Ok([model?, config?])
}
