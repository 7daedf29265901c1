//! SmolLM2's safetensors to GGUF, a tensor at a time so that memory stays small.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    num::NonZeroU32,
    path::Path,
};

use half::bf16;
use safetensors::{Dtype, tensor::Metadata};
use serde::{Deserialize, de::DeserializeOwned};

use super::gguf::{Gguf, Precision};

#[derive(Deserialize)]
struct Config {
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
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: Bpe,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: BTreeMap<String, usize>,
    merges: Vec<String>,
}

#[derive(Deserialize)]
struct TokenizerConfig {
    chat_template: String,
}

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
    gguf.set_text("general.architecture", "llama")?;
    for (key, value) in [
        ("llama.context_length", config.max_position_embeddings),
        ("llama.embedding_length", config.hidden_size),
        ("llama.feed_forward_length", config.intermediate_size),
        ("llama.block_count", config.num_hidden_layers),
        (
            "llama.attention.head_count",
            config.num_attention_heads.get(),
        ),
        ("llama.attention.head_count_kv", config.num_key_value_heads),
        ("llama.rope.dimension_count", head_size),
        ("tokenizer.ggml.bos_token_id", config.bos_token_id),
        ("tokenizer.ggml.eos_token_id", config.eos_token_id),
    ] {
        gguf.set_integer(key, value)?;
    }
    gguf.set_float(
        "llama.attention.layer_norm_rms_epsilon",
        config.rms_norm_eps,
    )?;
    gguf.set_float("llama.rope.freq_base", config.rope_theta)?;
    describe_tokenizer(&mut gguf, sources)?;

    let mut file = File::open(sources.join("model.safetensors"))?;
    let mut header_length = [0; 8];
    file.read_exact(&mut header_length)?;
    let header = io::BufReader::new((&file).take(u64::from_le_bytes(header_length)));
    let metadata: Metadata = serde_json::from_reader(header)?;
    let data_start = u64::from_le_bytes(header_length).saturating_add(8);
    let data_end = data_start.saturating_add(metadata.data_len() as u64);
    require(
        data_end <= file.metadata()?.len(),
        "the tensors are cut short",
    )?;

    let mut tensors: Vec<_> = metadata.tensors().into_iter().collect();
    tensors.sort_by_key(|(_, info)| info.data_offsets);
    let mut plan = Vec::new();
    for (name, info) in tensors {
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
        plan.push((name, info, precision));
    }

    let mut out = gguf.write_header(out)?;
    for (name, info, precision) in plan {
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        file.seek(SeekFrom::Start(data_start + start as u64))?;
        file.read_exact(&mut bytes)?;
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
        report(end as u64, metadata.data_len() as u64);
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
    let TokenizerConfig { chat_template } = read_json(&sources.join("tokenizer_config.json"))?;
    let mut tokens: Vec<_> = model.vocab.keys().cloned().collect();
    tokens.sort_by_key(|token| model.vocab[token]);
    let mut kinds = vec![NORMAL; tokens.len()];
    for token in added_tokens {
        require(token.id < kinds.len(), "an added token is unknown")?;
        kinds[token.id] = CONTROL;
    }

    gguf.set_text("tokenizer.ggml.model", "gpt2")?;
    gguf.set_text("tokenizer.ggml.pre", "smollm")?;
    gguf.set_text("tokenizer.chat_template", &chat_template)?;
    gguf.set_texts("tokenizer.ggml.tokens", &tokens)?;
    gguf.set_texts("tokenizer.ggml.merges", &model.merges)?;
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
