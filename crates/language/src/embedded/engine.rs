use std::time::Instant;

use llama_cpp_2::{
    context::LlamaContext, llama_backend::LlamaBackend, model::LlamaModel, token::LlamaToken,
};
use resonant_mind::{Author, Call, Draft, Error, Stream, Text, derive_seed};

use super::{
    cache::{Cache, MAX_BRANCHES, Run, shared},
    chat::Chat,
    writer::{Novelty, Writer},
};
use crate::EmbeddedModel;

/// Tells whether anyone still waits for the answer.
pub(super) type Wanted<'a> = &'a dyn Fn() -> bool;

pub(super) enum Halt {
    Cancelled,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Answers calls, with every alternative of a call in one batch.
pub(super) struct Engine<'m> {
    model: &'m LlamaModel,
    chat: Chat<'m>,
    cache: Cache<'m>,
}

impl<'m> Engine<'m> {
    pub fn new(
        backend: &LlamaBackend,
        model: &'m LlamaModel,
        settings: &EmbeddedModel,
    ) -> Result<Self, Error> {
        Ok(Self {
            model,
            chat: Chat::new(model)?,
            cache: Cache::new(backend, model, settings)?,
        })
    }

    /// Continues each field's stem.
    pub fn write(
        &mut self,
        call: &Call,
        drafts: &[Draft],
        novelty: Novelty,
        stream: Option<&Stream>,
        wanted: Wanted,
    ) -> Result<Vec<Vec<String>>, Halt> {
        let (started, decoded) = (Instant::now(), self.cache.decoded);
        let asked = call.prompt.clone().with(Author::User, call.request.clone());
        let mut written = Vec::new();
        for drafts in drafts.chunks(MAX_BRANCHES) {
            let first_stem = |draft: &Draft| {
                draft
                    .first()
                    .map(|field| field.stem.to_string())
                    .unwrap_or_default()
            };
            let prompts = drafts
                .iter()
                .map(|draft| self.chat.tokens(&asked, &first_stem(draft)));
            let prompts = prompts.collect::<Result<Vec<_>, _>>()?;
            let mut writers: Vec<_> = (drafts.iter().zip(&prompts).zip(written.len()..))
                .map(|((draft, prompt), index)| {
                    let seed = derive_seed(call.seed, index) as u32;
                    Writer::new(self.model, draft, prompt, call.temperature, seed, novelty)
                })
                .collect();
            self.branch(
                call,
                &prompts,
                writers.iter().map(Writer::most_tokens).sum(),
                wanted,
            )?;

            loop {
                let pending: Vec<_> = writers.iter_mut().map(Writer::take_pending).collect();
                if pending.iter().all(|(_, tokens)| tokens.is_empty()) {
                    break;
                }
                let runs = (0..).zip(&pending).map(|(sequence, (start, tokens))| Run {
                    sequence,
                    start: *start,
                    tokens,
                });
                let mut advance = |index: usize, context: &LlamaContext, row| {
                    let (field, value) = writers[index].advance(context, row);
                    stream
                        .iter()
                        .for_each(|stream| stream(written.len() + index, field, value));
                };
                self.cache
                    .decode(&runs.collect::<Vec<_>>(), Some(&mut advance), wanted)?;
            }
            written.extend(writers.into_iter().map(Writer::into_values));
        }
        self.log(call, started, decoded);
        Ok(written)
    }

    /// Reads the odds of "Yes" against "No". It needs no decoding, and a small model that is asked
    /// for a digit gives every text the same one.
    pub fn judge(
        &mut self,
        call: &Call,
        texts: &[Text],
        questions: &[Text],
        wanted: Wanted,
    ) -> Result<Vec<Vec<f32>>, Halt> {
        let (started, decoded) = (Instant::now(), self.cache.decoded);
        let first_tokens = |spellings: [&str; 2]| {
            spellings.map(|word| {
                self.model
                    .vocab()
                    .tokenize(word.as_bytes(), false, false)
                    .first()
                    .copied()
            })
        };
        let (yes, no) = (first_tokens(["Yes", "yes"]), first_tokens(["No", "no"]));
        let asked = call.prompt.clone().with(Author::User, call.request.clone());
        let mut prompts = Vec::new();
        for text in texts {
            for question in questions {
                let prompt = (asked.clone().with(Author::User, text.clone()))
                    .with(Author::User, question.clone())
                    .with(Author::User, "Answer Yes or No.".into());
                prompts.push(self.chat.tokens(&prompt, "")?);
            }
        }

        let mut scores = Vec::new();
        for prompts in prompts.chunks(MAX_BRANCHES) {
            self.branch(call, prompts, 0, wanted)?;
            let runs = (0..).zip(prompts).map(|(sequence, prompt)| {
                let start = prompt.len().saturating_sub(1);
                Run {
                    sequence,
                    start,
                    tokens: &prompt[start..],
                }
            });
            let mut score = |_, context: &LlamaContext, row| {
                let logits = context.get_logits_ith(row);
                let mass = |tokens: [Option<LlamaToken>; 2]| -> f64 {
                    tokens
                        .iter()
                        .flatten()
                        .map(|token| f64::from(logits[token.0 as usize]).exp())
                        .sum()
                };
                scores.push((mass(yes) / (mass(yes) + mass(no))) as f32);
            };
            self.cache
                .decode(&runs.collect::<Vec<_>>(), Some(&mut score), wanted)?;
        }
        self.log(call, started, decoded);
        let mut scores = scores.into_iter();
        Ok(texts
            .iter()
            .map(|_| scores.by_ref().take(questions.len()).collect())
            .collect())
    }

    fn branch(
        &mut self,
        call: &Call,
        prompts: &[Vec<LlamaToken>],
        growth: usize,
        wanted: Wanted,
    ) -> Result<(), Halt> {
        let log = self
            .chat
            .tokens(&call.prompt.clone().with(Author::User, "\u{1}".into()), "")?;
        self.cache
            .branch(prompts, shared(&log, &prompts[0]), growth, wanted)
    }

    fn log(&self, call: &Call, started: Instant, decoded_before: usize) {
        let (tokens, seconds) = (
            self.cache.decoded - decoded_before,
            started.elapsed().as_secs_f32(),
        );
        tracing::debug!(stage = ?call.stage, tokens, seconds, "answered");
    }
}
