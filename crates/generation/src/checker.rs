//! Natural-language inference, with a small RoBERTa that was trained for it.

use std::fmt;

use candle_core::{D, DType, Device, Module, Tensor};
use candle_nn::{VarBuilder, embedding, layer_norm, linear, ops::softmax};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;
use tokenizers::{Tokenizer, TruncationParams};

const LAYERS: usize = 6;
const WIDTH: usize = 768;
const HEADS: usize = 12;
const WORDS: usize = 50_265;
const PLACES: usize = 514;
/// RoBERTa counts places from after its padding token's id.
const FIRST_PLACE: u32 = 2;
const MOST_TOKENS: usize = 256;
/// Such models lean toward calling unrelated sentences contradictory, but seldom in both orders.
const SURE: f32 = 0.4;

/// Tells whether two sentences contradict each other. It errs toward yes.
pub struct FactChecker {
    tokenizer: Tokenizer,
    weights: VarBuilder<'static>,
}

impl FactChecker {
    /// Downloads the model if need be (330 MB), and reads it.
    pub fn load(store: &Store) -> Result<Self, Error> {
        let folder = store.fetch("nli")?;
        let load = || -> tokenizers::Result<Self> {
            let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams {
                    max_length: MOST_TOKENS,
                    ..TruncationParams::default()
                }))?;
            let tensors =
                candle_core::safetensors::load(folder.join("model.safetensors"), &Device::Cpu)?;
            let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
            Ok(Self { tokenizer, weights })
        };
        load().map_err(ErrorKind::ModelCorrupt.about(folder.display()))
    }

    /// Whether the two cannot both be true.
    pub fn contradict(&self, a: &str, b: &str) -> Result<bool, Error> {
        let is_sure = |pair: (&str, &str)| -> tokenizers::Result<bool> {
            let tokens = self.tokenizer.encode_fast(pair, true)?;
            Ok(self.chance_of_contradiction(tokens.get_ids())? > SURE)
        };
        let both = || -> tokenizers::Result<bool> { Ok(is_sure((a, b))? && is_sure((b, a))?) };
        both().map_err(ErrorKind::ModelFailed.about("the fact checker"))
    }

    fn chance_of_contradiction(&self, tokens: &[u32]) -> candle_core::Result<f32> {
        let (count, embeddings) = (tokens.len(), self.weights.pp("roberta.embeddings"));
        let look_up = |name: &str, rows, ids: Vec<u32>| {
            embedding(rows, WIDTH, embeddings.pp(name))?.forward(&Tensor::new(ids, &Device::Cpu)?)
        };
        let places = (FIRST_PLACE..).take(count).collect();
        let state = look_up("word_embeddings", WORDS, tokens.into())?
            + look_up("position_embeddings", PLACES, places)?
            + look_up("token_type_embeddings", 1, vec![0; count])?;
        let mut state = normalise(&embeddings, &state?)?;
        for layer in 0..LAYERS {
            state = encode(
                &self.weights.pp(format!("roberta.encoder.layer.{layer}")),
                &state,
            )?;
        }
        let head = self.weights.pp("classifier");
        let summary = project(&head.pp("dense"), &state.narrow(0, 0, 1)?, WIDTH)?.tanh()?;
        let chances = softmax(&project(&head.pp("out_proj"), &summary, 3)?, D::Minus1)?;
        chances.get(0)?.get(0)?.to_scalar()
    }
}

fn encode(layer: &VarBuilder, state: &Tensor) -> candle_core::Result<Tensor> {
    let (count, size) = (state.dim(0)?, WIDTH / HEADS);
    let by_head = |name| {
        let all = project(&layer.pp("attention.self").pp(name), state, WIDTH)?;
        all.reshape((count, HEADS, size))?
            .transpose(0, 1)?
            .contiguous()
    };
    let likeness = (by_head("query")?.matmul(&by_head("key")?.t()?)? / (size as f64).sqrt())?;
    let attended = softmax(&likeness, D::Minus1)?.matmul(&by_head("value")?)?;
    let attended = attended.transpose(0, 1)?.reshape((count, WIDTH))?;

    let add = |name, news: &Tensor, state: &Tensor| {
        let output = layer.pp(name);
        normalise(
            &output,
            &(project(&output.pp("dense"), news, WIDTH)? + state)?,
        )
    };
    let state = add("attention.output", &attended, state)?;
    let wide = project(&layer.pp("intermediate.dense"), &state, 4 * WIDTH)?.gelu_erf()?;
    add("output", &wide, &state)
}

fn project(weights: &VarBuilder, input: &Tensor, width: usize) -> candle_core::Result<Tensor> {
    linear(input.dim(1)?, width, weights.clone())?.forward(input)
}

fn normalise(weights: &VarBuilder, input: &Tensor) -> candle_core::Result<Tensor> {
    layer_norm(WIDTH, 1e-5, weights.pp("LayerNorm"))?.forward(input)
}

impl fmt::Debug for FactChecker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("FactChecker").finish_non_exhaustive()
    }
}
