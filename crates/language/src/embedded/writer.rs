use std::mem;

use llama_cpp_2::{
    context::LlamaContext, model::LlamaModel, sampling::LlamaSampler, token::LlamaToken,
};
use resonant_mind::{Field, text};

/// Whether copying runs of words from the prompt is discouraged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Novelty {
    Required,
    Optional,
}

/// Writes one draft a token at a time: each field's stem, and then what the model makes of it.
pub(super) struct Writer<'a> {
    model: &'a LlamaModel,
    fields: &'a [Field],
    sampler: LlamaSampler,
    /// The last is the one being written.
    values: Vec<String>,
    /// A token can end inside a character.
    bytes: Vec<u8>,
    sampled: usize,
    pending: Vec<LlamaToken>,
    position: usize,
}

impl<'a> Writer<'a> {
    /// `prompt` ends with the first field's stem. All but its last token are in the cache.
    pub fn new(
        model: &'a LlamaModel,
        fields: &'a [Field],
        prompt: &[LlamaToken],
        temperature: f32,
        seed: u32,
        novelty: Novelty,
    ) -> Self {
        let mut samplers = vec![
            LlamaSampler::top_k(40),
            LlamaSampler::min_p(0.05, 1),
            LlamaSampler::temp(temperature),
            LlamaSampler::dist(seed),
        ];
        if novelty == Novelty::Required {
            // A small model falls into repeating earlier lines.
            samplers.insert(0, LlamaSampler::dry(model, 0.8, 1.75, 7, 2048, [""; 0]));
        }
        let position = prompt.len().saturating_sub(1);
        let pending = if fields.is_empty() {
            &[]
        } else {
            &prompt[position..]
        };
        Self {
            model,
            fields,
            sampler: LlamaSampler::chain_simple(samplers).with_tokens(prompt),
            values: fields.first().map(|_| String::new()).into_iter().collect(),
            bytes: Vec::new(),
            sampled: 0,
            pending: pending.to_vec(),
            position,
        }
    }

    /// The most that the draft adds to its prompt.
    pub fn most_tokens(&self) -> usize {
        // A token is at least a byte.
        self.fields
            .iter()
            .map(|field| field.max_tokens + field.stem.to_string().len())
            .sum()
    }

    /// The tokens to decode next, and the position of the first. None once the draft is whole.
    pub fn take_pending(&mut self) -> (usize, Vec<LlamaToken>) {
        let start = self.position;
        self.position += self.pending.len();
        (start, mem::take(&mut self.pending))
    }

    /// Samples a token. Gives the index of the field that it went to, and that field's value.
    pub fn advance(&mut self, context: &LlamaContext, row: i32) -> (usize, &str) {
        let vocab = self.model.vocab();
        let index = self.values.len() - 1;
        let (field, value) = (&self.fields[index], &mut self.values[index]);
        // Chance and penalties choose among words. Within one, they would only misspell it.
        let logits = (0..).zip(context.get_logits_ith(row));
        let likeliest = logits
            .max_by(|a, b| a.1.total_cmp(b.1))
            .map(|(id, _)| LlamaToken(id));
        let mid_word = |token: &LlamaToken| {
            let piece = vocab.token_to_piece(*token, false, None);
            !value.is_empty() && piece.first().is_some_and(u8::is_ascii_alphanumeric)
        };
        let forced = likeliest
            .filter(mid_word)
            .inspect(|&token| self.sampler.accept(token));
        let token = forced.unwrap_or_else(|| self.sampler.sample(context, row));
        let piece = vocab.token_to_piece(token, false, None);
        let long_enough = self.sampled * 2 >= field.max_tokens
            && piece.starts_with(b" ")
            && text::ends_sentence(value);
        self.sampled += 1;

        let mut ended = vocab.is_eog(token) || long_enough;
        let read = value.len();
        if !ended {
            self.bytes.extend(piece);
            *value = self
                .bytes
                .utf8_chunks()
                .map(|chunk| chunk.valid())
                .collect();
            let end = value.find(|c| field.ends_at.contains(c));
            value.truncate(end.unwrap_or(value.len()));
            ended = end.is_some() || self.sampled >= field.max_tokens;
        }
        if !ended {
            self.pending.push(token);
        } else if let Some(next) = self.fields.get(index + 1) {
            // The model reads the value without whatever ended it.
            let text = format!("{}{}", value.get(read..).unwrap_or_default(), next.stem);
            self.pending = vocab.tokenize(text.as_bytes(), false, false);
            self.sampler.accept_many(&self.pending);
            self.values.push(String::new());
            self.bytes.clear();
            self.sampled = 0;
        }
        (index, &self.values[index])
    }

    pub fn into_values(mut self) -> Vec<String> {
        self.values.resize(self.fields.len(), String::new());
        self.values
    }
}
