//! Whisper's encoder, and greedy decoding with the key-value cache.

use std::{collections::HashMap, fs};

use ort::{
    session::{RunOptions, Session},
    value::{DynValue, Tensor},
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use super::{
    graph,
    mel::{BANDS, FRAMES, Spectrogram},
    vocabulary::{END, NO_SPEECH, Vocabulary},
};

const THREADS: usize = 2;
const CACHE: &str = "past_key_values";
/// Batch, heads, tokens, values.
const EMPTY_CACHE: [usize; 4] = [1, 8, 0, 64];
/// About twice what the fastest talker needs.
const MAX_TOKENS_A_SECOND: f32 = 12.;
const MAX_TOKENS: usize = 400;
/// Past this probability of no speech, nothing is decoded.
const SURELY_SILENT: f32 = 0.6;
/// The least mean log-probability of a transcript's tokens. A lone word is often under -1.
const PLAUSIBLE: f32 = -1.5;

pub(super) struct Whisper {
    encoder: Session,
    decoder: Session,
    pub vocabulary: Vocabulary,
}

/// What the decoder keeps between steps, by the name of the input that takes it.
type State = HashMap<String, DynValue>;

impl Whisper {
    pub fn load(store: &Store) -> Result<Self, Error> {
        let folder = store.fetch("whisper-base")?;
        let open = |file: &str, edit: fn(&mut [u8])| {
            let path = folder.join(file);
            let mut bytes =
                fs::read(&path).map_err(ErrorKind::ModelCorrupt.about(path.display()))?;
            edit(&mut bytes);
            (store.onnx_session(THREADS)?.commit_from_memory(&bytes))
                .map_err(ErrorKind::ModelCorrupt.about(path.display()))
        };
        Ok(Self {
            encoder: open("encoder_model_quantized.onnx", |_| {})?,
            decoder: open("decoder_model_merged_quantized.onnx", graph::keep_quantised)?,
            vocabulary: Vocabulary::load(&folder)?,
        })
    }

    /// `None` when Whisper hears no speech, or only guesses.
    pub fn transcribe(
        &mut self,
        sound: &Spectrogram,
        prompt: [i64; 4],
    ) -> ort::Result<Option<String>> {
        let mut state = self.encode(sound)?;
        let mut steps = self.decode(&prompt, &mut state)?;
        let no_speech = log_probability(&steps[0], NO_SPEECH).exp();
        if no_speech > SURELY_SILENT {
            return Ok(None);
        }
        let limit = MAX_TOKENS.min(((sound.seconds() + 1.) * MAX_TOKENS_A_SECOND) as usize);
        let (mut tokens, mut log_probabilities) = (Vec::new(), Vec::new());
        while let Some(mut logits) = steps.pop() {
            logits.truncate(END + 1);
            for &token in self.vocabulary.unspoken.iter().filter(|&&t| t < END) {
                logits[token] = f32::NEG_INFINITY;
            }
            let best = (0..=END).max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
            let token = best.unwrap_or(END);
            log_probabilities.push(log_probability(&logits, token));
            if token == END || tokens.len() == limit {
                break;
            }
            tokens.push(token);
            if let Some(repeats) = loop_start(&tokens) {
                tokens.truncate(repeats);
                log_probabilities.truncate(repeats);
                break;
            }
            steps = self.decode(&[token as i64], &mut state)?;
        }
        let confidence = log_probabilities.iter().sum::<f32>() / log_probabilities.len() as f32;
        let text = self.vocabulary.text(&tokens);
        Ok((confidence > PLAUSIBLE && text.contains(char::is_alphanumeric)).then_some(text))
    }

    fn encode(&mut self, sound: &Spectrogram) -> ort::Result<State> {
        let features = Tensor::from_array(([1, BANDS, FRAMES], sound.features()))?;
        // Otherwise the encoder would hold on to its working memory between lines.
        let mut options = RunOptions::new()?;
        options.set("memory.enable_memory_arena_shrinkage", "cpu:0")?;
        let outputs = tracing::trace_span!("onnx").in_scope(|| {
            self.encoder
                .run_with_options(ort::inputs![features], &options)
        })?;
        let encoded = outputs.into_iter().take(1);
        let mut state: State = encoded
            .map(|(_, value)| ("encoder_hidden_states".into(), value))
            .collect();
        for input in self.decoder.inputs() {
            if input.name().starts_with(CACHE) {
                let empty = Tensor::<f32>::new(self.decoder.allocator(), EMPTY_CACHE)?;
                state.insert(input.name().into(), empty.into_dyn());
            }
        }
        Ok(state)
    }

    /// The logits that follow each of `tokens`: the prompt, or one more token.
    fn decode(&mut self, tokens: &[i64], state: &mut State) -> ort::Result<Vec<Vec<f32>>> {
        let cached = tokens.len() == 1;
        let mut inputs = ort::inputs![
            "input_ids" => Tensor::from_array(([1, tokens.len()], tokens.to_vec()))?,
            "use_cache_branch" => Tensor::from_array(([1], vec![cached]))?,
        ];
        inputs.extend(
            state
                .iter()
                .map(|(name, v)| (name.clone().into(), v.into())),
        );
        let mut logits = Vec::new();
        let outputs = tracing::trace_span!("onnx").in_scope(|| self.decoder.run(inputs))?;
        for (name, value) in outputs {
            match name.strip_prefix("present") {
                // Only the first step computes the keys and values of the sound.
                Some(part) if cached && part.contains("encoder") => {}
                Some(part) => drop(state.insert(format!("{CACHE}{part}"), value)),
                None => {
                    let (_, values) = value.try_extract_tensor::<f32>()?;
                    let rows = values.chunks(values.len() / tokens.len());
                    logits = rows.map(<[f32]>::to_vec).collect();
                }
            }
        }
        Ok(logits)
    }
}

fn log_probability(logits: &[f32], token: usize) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    logits[token] - top - logits.iter().map(|l| (l - top).exp()).sum::<f32>().ln()
}

/// Where the repeats begin, if the tokens end in one phrase said more often than people say it.
fn loop_start(tokens: &[usize]) -> Option<usize> {
    const MIN_TIMES: usize = 4;
    const MIN_TOKENS: usize = 16;
    (1..=tokens.len() / MIN_TIMES).find_map(|period| {
        let length = MIN_TOKENS.max(period * MIN_TIMES);
        let start = tokens.len().checked_sub(length)?;
        (tokens[start + period..] == tokens[start..tokens.len() - period]).then_some(start + period)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_cut_to_one_saying_but_emphasis_is_kept() {
        let ending = |phrase: &[usize], times| [&[7, 8, 9], &*phrase.repeat(times)].concat();
        assert_eq!(loop_start(&ending(&[1, 2], 5)), None);
        assert_eq!(loop_start(&ending(&[1, 2], 8)), Some(5));
        assert_eq!(loop_start(&ending(&[1, 2, 3, 4, 5, 6], 3)), None);
        assert_eq!(loop_start(&ending(&[1, 2, 3, 4, 5, 6], 4)), Some(9));
    }
}
