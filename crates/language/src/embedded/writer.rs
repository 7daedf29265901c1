use llama_cpp_2::{
    sampling::LlamaSampler,
    token::{LlamaToken, data::LlamaTokenData, data_array::LlamaTokenDataArray},
};
use resonant_mind::{Draft, Field, Shape, text};

use super::vocabulary::Vocabulary;

/// A token this far below the likeliest is never chosen, whatever the penalties on the others.
const OUT_OF_REACH: f32 = 12.;

/// Writes one draft a token at a time: each field's stem, and then what the model makes of it.
pub(super) struct Writer {
    fields: Draft,
    sampler: LlamaSampler,
    /// The prompt and all that has followed it.
    tokens: Vec<LlamaToken>,
    values: Vec<String>,
    /// The index of the field that is being written.
    field: usize,
    /// Its value. A token can end inside a character.
    bytes: Vec<u8>,
    sampled: usize,
}

impl Writer {
    /// `prompt` ends with the first field's [`lead_in`].
    pub fn new(fields: Draft, prompt: Vec<LlamaToken>, sampler: LlamaSampler) -> Self {
        let values = Vec::from_iter(fields.iter().map(|field| field.start.to_string()));
        Self {
            bytes: values.first().cloned().unwrap_or_default().into(),
            sampler: sampler.with_tokens(&prompt),
            tokens: prompt,
            values,
            fields,
            field: 0,
            sampled: 0,
        }
    }

    pub fn tokens(&self) -> &[LlamaToken] {
        &self.tokens
    }

    pub fn values(&self) -> &[String] {
        &self.values
    }

    pub fn is_done(&self) -> bool {
        self.field == self.fields.len()
    }

    /// The index and the first words of the field that it has gone on to from `field`.
    pub fn begun_after(&self, field: usize) -> Option<(usize, &str)> {
        let value = self.values.get(self.field).filter(|_| self.field > field)?;
        Some((self.field, value))
    }

    /// The most tokens that it will still add.
    pub fn room(&self, vocabulary: &Vocabulary) -> usize {
        let to_come = self.fields[self.field..].iter().map(|field| {
            // The end of the value before a stem is tokenised again with it.
            field.max_tokens + vocabulary.tokenize(&lead_in(field)).len() + 2
        });
        to_come.sum::<usize>() - self.sampled
    }

    /// Samples a token. Gives the index of the field that it went to, and that field's value.
    pub fn advance(&mut self, vocabulary: &Vocabulary, logits: &[f32]) -> (usize, &str) {
        let token = self.sample(vocabulary, logits);
        let (index, piece) = (self.field, vocabulary.piece(token));
        let (field, value) = (&self.fields[index], &mut self.values[index]);
        let is_long = self.sampled >= field.enough_tokens;
        let hesitates = value.ends_with("..") || value.ends_with('…');
        let is_whole = (is_long || field.brief) && text::ends_sentence(value) && !hesitates;
        self.sampled += 1;

        let mut ended = match field.shape {
            _ if vocabulary.ends_answer(token) => true,
            Shape::Words => is_whole && piece.starts_with(b" "),
            _ => !leads_to(&field.shape, &self.bytes, piece),
        };
        let mut unread = String::new();
        if !ended {
            let read = self.bytes.len();
            self.bytes.extend(piece);
            *value = (self.bytes.utf8_chunks().map(|chunk| chunk.valid())).collect();
            let end = value.find(|c| field.shape == Shape::Words && field.ends_at.contains(c));
            value.truncate(end.unwrap_or(value.len()));
            unread = value.get(read..).unwrap_or_default().into();
            if let Some(name) = &field.worn_name {
                *value = without_address(value, name);
            }
            let is_enough = field.brief && is_long && text::ends_clause(value);
            ended = end.is_some() || is_enough || self.sampled >= field.max_tokens;
        }
        if ended {
            (self.field, self.sampled) = (index + 1, 0);
            self.bytes.clear();
        }
        if !ended {
            self.tokens.push(token);
        } else if let Some(next) = self.fields.get(self.field) {
            // The model reads the value without whatever ended it.
            let text = unread + &lead_in(next);
            self.bytes = next.start.to_string().into();
            let mut stem = vocabulary.tokenize(&text);
            if stem.is_empty() {
                stem = vocabulary.tokenize("\n");
            }
            self.sampler.accept_many(&stem);
            self.tokens.extend(stem);
        }
        (index, &self.values[index])
    }

    fn sample(&mut self, vocabulary: &Vocabulary, logits: &[f32]) -> LlamaToken {
        let shape = &self.fields[self.field].shape;
        let may_end = is_value_of(shape, &self.bytes);
        let allowed = (0..).map(LlamaToken).zip(logits).filter(|&(token, _)| {
            *shape == Shape::Words || {
                let piece = vocabulary.piece(token);
                let ends = may_end && !piece.first().is_some_and(u8::is_ascii_alphanumeric);
                ends || leads_to(shape, &self.bytes, piece)
            }
        });
        let best = allowed.clone().max_by(|a, b| a.1.total_cmp(b.1));
        let (likeliest, &top) = best.unwrap_or((LlamaToken(0), &0.));
        // Chance and penalties choose among words. Within one, they would only misspell it. Digits are
        // choices too: the likeliest at each step would make most ratings 0, 10 or 100.
        let is_mid_word = !matches!(shape, Shape::Integer | Shape::Number)
            && !self.bytes.is_empty()
            && (vocabulary.piece(likeliest).first()).is_some_and(u8::is_ascii_alphanumeric);
        let mut token = likeliest;
        if !is_mid_word {
            let near = allowed.filter(|&(_, &logit)| logit > top - OUT_OF_REACH);
            let near = near.map(|(token, &logit)| LlamaTokenData::new(token, logit, 0.));
            let mut choices = LlamaTokenDataArray::from_iter(near, false);
            if !choices.data.is_empty() {
                self.sampler.apply(&mut choices);
                token = choices.selected_token().unwrap_or(likeliest);
            }
        }
        self.sampler.accept(token);
        token
    }
}

/// Drops the name where it opens the text or closes a clause. A model that may not write it makes up another.
fn without_address(text: &str, name: &str) -> String {
    let mut text = text.to_owned();
    for stop in ['.', '!', '?', ','] {
        text = text.replace(&format!(", {name}{stop}"), &stop.to_string());
    }
    let mut rest = text
        .strip_prefix(&format!("{name}, "))
        .unwrap_or("")
        .chars();
    match rest.next() {
        Some(first) => first.to_uppercase().chain(rest).collect(),
        None => text,
    }
}

/// What the model reads before it writes a field.
pub(super) fn lead_in(field: &Field) -> String {
    format!("{}{}", field.stem, field.start)
}

/// Whether `piece` takes `written` nearer to a value of the shape. One space may come first.
fn leads_to(shape: &Shape, written: &[u8], piece: &[u8]) -> bool {
    let start = [written, piece].concat();
    let start = start.strip_prefix(b" ").unwrap_or(&start);
    !piece.is_empty()
        && match shape {
            Shape::OneOf(options) => options.iter().any(|it| it.as_bytes().starts_with(start)),
            _ => is_value_of(shape, &[start, b"0"].concat()) && start.trim_ascii() == start,
        }
}

fn is_value_of(shape: &Shape, written: &[u8]) -> bool {
    let written = str::from_utf8(written).unwrap_or_default().trim_start();
    let is_plain = written.bytes().all(|it| b"-.0123456789".contains(&it));
    match shape {
        Shape::Integer => is_plain && written.parse::<i64>().is_ok(),
        Shape::Number => is_plain && written.parse::<f64>().is_ok(),
        Shape::OneOf(options) => options.iter().any(|option| option == written),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_is_dropped() {
        let said = without_address(
            "Tom, sit. Are you Tom? Well, Tom? No, Tom, no. Ask Ann, Tomas.",
            "Tom",
        );
        assert_eq!(said, "Sit. Are you Tom? Well? No, no. Ask Ann, Tomas.");
    }
}
