//! Granite's or SmolLM2's safetensors to GGUF, a tensor at a time so that memory stays small.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    num::NonZeroU32,
    ops::Range,
    path::{Path, PathBuf},
};

use half::bf16;
use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};
use serde::{Deserialize, de::DeserializeOwned};

use super::gguf::{Gguf, Precision};

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    model_type: String,
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: NonZeroU32,
    num_key_value_heads: u32,
    max_position_embeddings: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    bos_token_id: u32,
    eos_token_id: u32,
    // Only Granite has these.
    attention_multiplier: Option<f32>,
    embedding_multiplier: Option<f32>,
    residual_multiplier: Option<f32>,
    logits_scaling: Option<f32>,
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: Bpe,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: BTreeMap<String, usize>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

#[derive(Deserialize)]
struct TokenizerConfig {
    chat_template: String,
}

/// Granite's own template can add a header with today's date, which would make no seeded run repeat.
const GRANITE_TEMPLATE: &str = "\
{% for it in messages %}<|start_of_role|>{{ it.role }}<|end_of_role|>{{ it.content }}<|end_of_text|>\n{% endfor %}\
{% if add_generation_prompt %}<|start_of_role|>assistant<|end_of_role|>{% endif %}";

/// Parts of a tensor's name, and llama.cpp's words for them.
const RENAMES: [(&str, &str); 12] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

/// `sources` is a folder with the model's files from the hub.
pub fn to_gguf(
    sources: &Path,
    out: &Path,
    precision: Precision,
    report: &dyn Fn(u64, u64),
) -> io::Result<()> {
    let config: Config = read_json(&sources.join("config.json"))?;
    let head_size = config.hidden_size / config.num_attention_heads;
    let mut gguf = Gguf::new();
    describe_model(&mut gguf, &config, sources)?;
    describe_tokenizer(&mut gguf, sources)?;

    let mut plan = Vec::new();
    for Tensor { name, info, shard } in tensors(sources)? {
        require(info.dtype == Dtype::BF16, "a tensor is not bfloat16")?;
        let name = RENAMES
            .iter()
            .fold(name, |name, (from, to)| name.replace(from, to));
        let precision = match info.shape.len() {
            1 => Precision::Full,
            // The embedding is also the output layer, where errors cost the most.
            _ if name.starts_with("token_embd") => Precision::Q8,
            _ => precision,
        };
        gguf.declare_tensor(&name, &info.shape, precision)?;
        plan.push((Tensor { name, info, shard }, precision));
    }

    let mut out = gguf.write_header(out)?;
    let total = plan.iter().map(|it| it.0.range().len() as u64).sum();
    let mut done = 0;
    for (tensor, precision) in plan {
        resonant_store::Quitting::check().map_err(io::Error::other)?;
        let mut bytes = vec![0; tensor.range().len()];
        let mut file = File::open(&tensor.shard)?;
        file.seek(SeekFrom::Start(tensor.range().start as u64))?;
        file.read_exact(&mut bytes)?;
        let Tensor { name, info, .. } = tensor;
        let mut values: Vec<f32> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&pair| bf16::from_le_bytes(pair).to_f32())
            .collect();
        let columns = info.shape.last().copied().unwrap_or(1);
        if name.contains("attn_q") || name.contains("attn_k") {
            let (rows, head_size) = (values.len() / columns, head_size as usize);
            let is_whole = head_size.is_multiple_of(2) && rows.is_multiple_of(head_size);
            require(is_whole, "a tensor's rows are not whole heads")?;
            values = interleave_heads(&values, columns, head_size);
        }
        out.append(&values, columns, precision)?;
        done += bytes.len() as u64;
        report(done, total);
    }
    Ok(())
}

struct Tensor {
    name: String,
    /// Its offsets count from the start of its file.
    info: TensorInfo,
    shard: PathBuf,
}

impl Tensor {
    fn range(&self) -> Range<usize> {
        self.info.data_offsets.0..self.info.data_offsets.1
    }
}

/// Those of every shard, in the order that they are stored.
fn tensors(sources: &Path) -> io::Result<Vec<Tensor>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(sources)? {
        let shard = entry?.path();
        if shard.extension().is_none_or(|it| it != "safetensors") {
            continue;
        }
        let mut file = File::open(&shard)?;
        let mut header_length = [0; 8];
        file.read_exact(&mut header_length)?;
        let header = io::BufReader::new((&file).take(u64::from_le_bytes(header_length)));
        let metadata: Metadata = serde_json::from_reader(header)?;
        let start = u64::from_le_bytes(header_length).saturating_add(8);
        let end = start.saturating_add(metadata.data_len() as u64);
        require(end <= file.metadata()?.len(), "the tensors are cut short")?;
        for (name, info) in metadata.tensors() {
            let (mut info, shard) = (info.clone(), shard.clone());
            info.data_offsets.0 += start as usize;
            info.data_offsets.1 += start as usize;
            all.push(Tensor { name, info, shard });
        }
    }
    all.sort_by_key(|it| (it.shard.clone(), it.info.data_offsets));
    Ok(all)
}

fn describe_model(gguf: &mut Gguf, config: &Config, sources: &Path) -> io::Result<()> {
    let (architecture, splitter, template) = match config.model_type.as_str() {
        "granite" => ("granite", "refact", GRANITE_TEMPLATE.into()),
        _ => {
            let own: TokenizerConfig = read_json(&sources.join("tokenizer_config.json"))?;
            ("llama", "smollm", own.chat_template)
        }
    };
    gguf.set_text("general.architecture", architecture)?;
    gguf.set_text("tokenizer.ggml.pre", splitter)?;
    gguf.set_text("tokenizer.chat_template", &template)?;
    gguf.set_integer("tokenizer.ggml.bos_token_id", config.bos_token_id)?;
    gguf.set_integer("tokenizer.ggml.eos_token_id", config.eos_token_id)?;
    let heads = config.num_attention_heads;
    for (key, value) in [
        ("context_length", config.max_position_embeddings),
        ("embedding_length", config.hidden_size),
        ("feed_forward_length", config.intermediate_size),
        ("block_count", config.num_hidden_layers),
        ("attention.head_count", heads.get()),
        ("attention.head_count_kv", config.num_key_value_heads),
        ("rope.dimension_count", config.hidden_size / heads),
    ] {
        gguf.set_integer(&format!("{architecture}.{key}"), value)?;
    }
    for (key, value) in [
        (
            "attention.layer_norm_rms_epsilon",
            Some(config.rms_norm_eps),
        ),
        ("rope.freq_base", Some(config.rope_theta)),
        ("attention.scale", config.attention_multiplier),
        ("embedding_scale", config.embedding_multiplier),
        ("residual_scale", config.residual_multiplier),
        ("logit_scale", config.logits_scaling),
    ] {
        if let Some(value) = value {
            gguf.set_float(&format!("{architecture}.{key}"), value)?;
        }
    }
    Ok(())
}

fn describe_tokenizer(gguf: &mut Gguf, sources: &Path) -> io::Result<()> {
    const NORMAL: i32 = 1;
    const CONTROL: i32 = 3;
    let Tokenizer {
        added_tokens,
        model,
    } = read_json(&sources.join("tokenizer.json"))?;
    let normal = (model.vocab.into_iter()).map(|(token, id)| (id, (token, NORMAL)));
    let added = (added_tokens.into_iter()).map(|it| (it.id, (it.content, CONTROL)));
    let by_id = BTreeMap::from_iter(normal.chain(added));
    let is_whole = by_id.keys().copied().eq(0..by_id.len());
    require(is_whole, "the tokens' ids have a gap")?;
    let (tokens, kinds): (Vec<_>, Vec<_>) = by_id.into_values().unzip();
    let merges = model.merges.into_iter().map(|merge| match merge {
        Merge::Joined(joined) => joined,
        Merge::Pair(pair) => pair.join(" "),
    });

    gguf.set_text("tokenizer.ggml.model", "gpt2")?;
    gguf.set_texts("tokenizer.ggml.tokens", &tokens)?;
    gguf.set_texts("tokenizer.ggml.merges", &Vec::from_iter(merges))?;
    gguf.set_integers("tokenizer.ggml.token_type", &kinds)
}

/// Transformers rotates each head's two halves against each other; llama.cpp rotates neighbours.
fn interleave_heads(values: &[f32], columns: usize, head_size: usize) -> Vec<f32> {
    let mut rows = Vec::new();
    for head in values.chunks(columns * head_size) {
        let (first, second) = head.split_at(head.len() / 2);
        rows.extend(
            first
                .chunks(columns)
                .zip(second.chunks(columns))
                .flat_map(<[_; 2]>::from),
        );
    }
    rows.concat()
}

fn require(holds: bool, otherwise: &str) -> io::Result<()> {
    holds
        .then_some(())
        .ok_or_else(|| io::Error::other(otherwise))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}
