//! The loaded model. Its pitch curve is edited inside the graph, so it sings the new melody itself.

use std::{collections::HashMap, fs, iter};

use ort::{
    session::{RunOptions, Session},
    value::Tensor,
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;
use serde::Deserialize;

use crate::{graph::Graph, said::Said};

pub(super) const STYLE: usize = 256;
const SAMPLE_RATE: u32 = 24_000;
const SAMPLES_PER_FRAME: usize = 600;
/// Each symbol's length in frames.
const LENGTHS: &str = "/encoder/Clip_output_0";
/// The pitch in hertz, twice a frame.
const PITCH: &str = "/encoder/Squeeze_output_0";
/// Under this many hertz, the curve means no voice.
const LOWEST_PITCH: f32 = 45.;
/// The model starts each sound this many samples before its own lengths say.
const EARLY: usize = 2 * SAMPLES_PER_FRAME;
/// The silence that is kept before the first sound.
const LEAD_IN: usize = 2 * SAMPLES_PER_FRAME;
/// 40 dB under the peak.
const AUDIBLE: f32 = 0.01;

pub(super) struct Model {
    session: Session,
    ids: HashMap<char, i64>,
}

#[derive(Clone, Copy)]
pub(super) struct Melody {
    /// The voice's usual pitch, in semitones above 1 Hz.
    pub middle: f32,
    pub shift: f32,
    pub widening: f32,
}

#[derive(Deserialize)]
struct Tokenizer {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: HashMap<char, i64>,
}

impl Model {
    pub fn load(store: &Store, threads: usize) -> Result<Self, Error> {
        let (folder, mut builder) = (store.fetch("kokoro")?, store.onnx_session(threads)?);
        let mut open = || -> Result<_, Box<dyn std::error::Error>> {
            let tokenizer: Tokenizer =
                serde_json::from_slice(&fs::read(folder.join("tokenizer.json"))?)?;
            let bytes = edit(fs::read(folder.join("model.onnx"))?).ok_or("it is not Kokoro")?;
            Ok(Self {
                session: builder.commit_from_memory(&bytes)?,
                ids: tokenizer.model.vocab,
            })
        };
        let subject = format!("cannot load the voice in {}", folder.display());
        open().map_err(ErrorKind::ModelCorrupt.about(subject))
    }

    pub fn say(
        &mut self,
        symbols: &str,
        style: Vec<f32>,
        melody: Melody,
        duration: f32,
    ) -> Result<Said, Error> {
        let padded = iter::once('$').chain(symbols.chars()).chain(['$']);
        let known = padded.filter_map(|symbol| Some((symbol, *self.ids.get(&symbol)?)));
        let (symbols, ids): (Vec<char>, _) = known.unzip();
        let (mut samples, frames) = (self.run(ids, style, melody, duration))
            .map_err(ErrorKind::ModelFailed.about("the voice failed"))?;

        let mut lengths = Vec::from_iter(frames.iter().map(|&n| n as usize * SAMPLES_PER_FRAME));
        if let [opening, first, ..] = &mut lengths[..] {
            // The first sound may start well inside the opening mark.
            let said_onset = opening.saturating_sub(EARLY);
            let peak = samples.iter().fold(0., |peak, it| it.abs().max(peak));
            let onset = samples.iter().position(|it| it.abs() > peak * AUDIBLE);
            let onset = onset.unwrap_or(0).min(said_onset);
            (*opening, *first) = (onset.min(LEAD_IN), *first + said_onset - onset);
            samples.drain(..onset - *opening);
        }
        Ok(Said {
            samples,
            sample_rate: SAMPLE_RATE,
            symbols: symbols.into_iter().zip(lengths).collect(),
        })
    }

    fn run(
        &mut self,
        ids: Vec<i64>,
        style: Vec<f32>,
        melody: Melody,
        duration: f32,
    ) -> ort::Result<(Vec<f32>, Vec<f32>)> {
        let number = |value: f32| Tensor::from_array(([1], vec![value]));
        let hertz = |semitones: f32| number((semitones / 12.).exp2());
        let mut options = RunOptions::new()?;
        options.set("memory.enable_memory_arena_shrinkage", "cpu:0")?;
        let inputs = ort::inputs![
            "input_ids" => Tensor::from_array(([1, ids.len()], ids))?,
            "style" => Tensor::from_array(([1, STYLE], style))?,
            "speed" => number(duration.recip())?,
            "lowest" => number(LOWEST_PITCH)?,
            "old_middle" => hertz(melody.middle)?,
            "new_middle" => hertz(melody.middle + melody.shift)?,
            "widening" => number(melody.widening)?,
        ];
        let outputs = (tracing::trace_span!("onnx"))
            .in_scope(|| self.session.run_with_options(inputs, &options))?;
        let floats = |name: &str| outputs[name].try_extract_tensor().map(|(_, v)| v.to_vec());
        Ok((floats("waveform")?, floats(LENGTHS)?))
    }
}

fn edit(model: Vec<u8>) -> Option<Vec<u8>> {
    let mut graph = Graph::new(model);
    let pitch = &graph.divert(PITCH)?;
    graph.output(LENGTHS);
    for input in ["lowest", "old_middle", "new_middle", "widening"] {
        graph.input(input);
    }
    graph.node("Greater", &[pitch, "lowest"], "is_voiced");
    graph.node("Max", &[pitch, "lowest"], "positive");
    graph.node("Div", &["positive", "old_middle"], "interval");
    graph.node("Pow", &["interval", "widening"], "widened");
    graph.node("Mul", &["widened", "new_middle"], "moved");
    graph.node("Where", &["is_voiced", "moved", pitch], PITCH);
    Some(graph.into_bytes())
}
