//! The key-value cache: a pool of prompts that outlive their calls, and branches that fork from one.

use std::{num::NonZero, ops::Range};

use llama_cpp_2::{
    context::{LlamaContext, params::LlamaContextParams},
    llama_backend::LlamaBackend,
    llama_batch::LlamaBatch,
    model::LlamaModel,
    token::LlamaToken,
};
use resonant_mind::{Error, ErrorKind};

use super::engine::{Halt, Wanted};
use crate::EmbeddedModel;

/// Branches are llama.cpp's first sequences, and the pool's are the rest.
pub(super) const MAX_BRANCHES: usize = 12;
const MAX_KEPT: usize = 12;
/// A decode cannot be aborted, so this bounds how long a cancelled call runs on.
const CHUNK: usize = 32;
/// A kept prompt that differs only in this many last tokens is the same log, grown.
const LOOSE_END: usize = 12;

pub(super) struct Cache<'m> {
    context: LlamaContext<'m>,
    batch: LlamaBatch<'static>,
    /// The least recently used comes first.
    kept: Vec<Kept>,
    /// A recurrent model's state can be copied only at its end.
    forks_anywhere: bool,
    /// All tokens ever decoded, to show what the cache saves.
    pub decoded: usize,
}

struct Kept {
    sequence: i32,
    tokens: Vec<LlamaToken>,
}

/// Tokens to add to a sequence.
pub(super) struct Run<'t> {
    pub sequence: i32,
    pub start: usize,
    pub tokens: &'t [LlamaToken],
}

impl<'m> Cache<'m> {
    pub fn new(
        backend: &LlamaBackend,
        model: &'m LlamaModel,
        settings: &EmbeddedModel,
    ) -> Result<Self, Error> {
        let threads = settings.threads.clamp(1, 256) as i32;
        let parameters = LlamaContextParams::default()
            .with_n_ctx(NonZero::new(settings.context_tokens.max(256)))
            .with_n_batch(CHUNK as u32)
            .with_n_ubatch(CHUNK as u32)
            .with_n_seq_max((MAX_BRANCHES + MAX_KEPT) as u32)
            .with_kv_unified(true)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        let context = model
            .new_context(backend, parameters)
            .map_err(ErrorKind::ModelFailed.about("cannot make room for its context"))?;
        Ok(Self {
            context,
            batch: LlamaBatch::new(CHUNK, 1),
            kept: Vec::new(),
            forks_anywhere: !(model.is_recurrent() || model.is_hybrid()),
            decoded: 0,
        })
    }

    /// Makes branch `i` hold all but the last token of `prompts[i]`, reading what they share once.
    /// The first `lasting` tokens are kept for later calls, and `growth` more tokens will fit.
    pub fn branch(
        &mut self,
        prompts: &[Vec<LlamaToken>],
        lasting: usize,
        growth: usize,
        wanted: Wanted,
    ) -> Result<(), Halt> {
        for branch in 0..MAX_BRANCHES {
            self.forget(branch as i32);
        }
        let prompts: Vec<_> = prompts
            .iter()
            .map(|prompt| &prompt[..prompt.len().saturating_sub(1)])
            .collect();
        let everyone: Vec<_> = (0..prompts.len()).collect();
        let lasting = lasting.min(shared_by(&prompts, &everyone));
        let unshared = (0..prompts.len()).map(|index| {
            let earlier = prompts[..index]
                .iter()
                .map(|earlier| shared(earlier, prompts[index]));
            prompts[index].len() + 1 - earlier.max().unwrap_or(lasting)
        });
        let trunk = self.keep(
            &prompts[0][..lasting],
            unshared.sum::<usize>() + growth,
            wanted,
        )?;
        self.copy(trunk, 0, lasting)?;

        // Each group's first member reads what the group shares, and then the group splits.
        let mut groups = vec![(everyone, lasting)];
        while !groups.is_empty() {
            let spans: Vec<Range<usize>> = groups
                .iter()
                .map(|(group, start)| *start..shared_by(&prompts, group))
                .collect();
            let runs = groups.iter().zip(&spans).map(|((group, _), span)| Run {
                sequence: group[0] as i32,
                start: span.start,
                tokens: &prompts[group[0]][span.clone()],
            });
            self.decode(&runs.collect::<Vec<_>>(), None, wanted)?;

            let mut smaller = Vec::new();
            for ((group, _), Range { end, .. }) in groups.iter().zip(spans) {
                let mut parts: Vec<Vec<usize>> = Vec::new();
                for &member in group {
                    let next = prompts[member].get(end);
                    match parts
                        .iter_mut()
                        .find(|part| next.is_some() && prompts[part[0]].get(end) == next)
                    {
                        Some(part) => part.push(member),
                        None => parts.push(vec![member]),
                    }
                }
                for part in &parts[1..] {
                    self.copy(group[0] as i32, part[0] as i32, end)?;
                }
                parts.retain(|part| prompts[part[0]].len() > end);
                smaller.extend(parts.into_iter().map(|part| (part, end)));
            }
            groups = smaller;
        }
        Ok(())
    }

    /// Decodes the runs together. `read` gets each run's index, and the context and row that hold
    /// the logits after its last token.
    pub fn decode(
        &mut self,
        runs: &[Run],
        mut read: Option<&mut dyn FnMut(usize, &LlamaContext, i32)>,
        wanted: Wanted,
    ) -> Result<(), Halt> {
        let places = runs.iter().enumerate();
        let places: Vec<_> = places
            .flat_map(|(index, run)| (0..run.tokens.len()).map(move |at| (index, at)))
            .collect();
        let is_last = |index: usize, at: usize| at + 1 == runs[index].tokens.len();
        for chunk in places.chunks(CHUNK) {
            if !wanted() {
                return Err(Halt::Cancelled);
            }
            self.batch.clear();
            for &(index, at) in chunk {
                let Run {
                    sequence,
                    start,
                    tokens,
                } = runs[index];
                let logits = read.is_some() && is_last(index, at);
                self.batch
                    .add(tokens[at], (start + at) as i32, &[sequence], logits)
                    .map_err(failed)?;
            }
            if let Err(cause) = self.context.decode(&mut self.batch) {
                self.context.clear_kv_cache();
                self.kept.clear();
                return Err(failed(cause));
            }
            self.decoded += chunk.len();
            for (row, &(index, at)) in chunk.iter().enumerate() {
                if let Some(read) = read.as_mut().filter(|_| is_last(index, at)) {
                    read(index, &self.context, row as i32);
                }
            }
        }
        Ok(())
    }

    /// Gives a sequence of the pool that holds `tokens`, with `room` more cells free.
    fn keep(&mut self, tokens: &[LlamaToken], room: usize, wanted: Wanted) -> Result<i32, Halt> {
        let (needed, capacity) = (tokens.len() + room, self.context.n_ctx() as usize);
        if needed > capacity {
            let message = format!(
                "the prompt needs {needed} tokens, and the model's context holds {capacity}"
            );
            return Err(Error::new(ErrorKind::ContextFull, message).into());
        }
        let mut own = self.nearest(tokens)?;
        let mut others: usize = self.kept.iter().map(|kept| kept.tokens.len()).sum();
        while needed + others > capacity {
            let evicted = self.kept.remove(0);
            self.forget(evicted.sequence);
            others -= evicted.tokens.len();
        }

        let sequence = own.sequence;
        let mut outcome = Ok(sequence);
        // A chunk at a time, so that what was read before a cancellation is not lost.
        for chunk in tokens[own.tokens.len()..].chunks(CHUNK) {
            let run = Run {
                sequence,
                start: own.tokens.len(),
                tokens: chunk,
            };
            match self.decode(&[run], None, wanted) {
                Ok(()) => own.tokens.extend(chunk),
                Err(Halt::Cancelled) => {
                    outcome = Err(Halt::Cancelled);
                    break;
                }
                Err(failure) => return Err(failure),
            }
        }
        self.kept.push(own);
        outcome
    }

    /// Takes from the pool a sequence that holds as much of the start of `tokens` as any does.
    fn nearest(&mut self, tokens: &[LlamaToken]) -> Result<Kept, Halt> {
        let overlaps = self
            .kept
            .iter()
            .map(|kept| shared(&kept.tokens, tokens))
            .enumerate();
        let (index, overlap) = overlaps
            .max_by_key(|&(_, overlap)| overlap)
            .unwrap_or_default();
        let grown = self
            .kept
            .get(index)
            .is_some_and(|kept| kept.tokens.len() <= overlap + LOOSE_END);
        if grown || self.kept.len() == MAX_KEPT && index == 0 {
            let mut own = self.kept.remove(index);
            own.tokens.truncate(overlap);
            // A recurrent model cannot be wound back.
            if self
                .context
                .kv_cache_seq_rm(own.sequence, Some(overlap as u32), None)
                .is_err()
            {
                self.forget(own.sequence);
                own.tokens.clear();
            }
            return Ok(own);
        }

        let source = self.kept.get(index).map(|kept| kept.sequence);
        let mut sequences = (MAX_BRANCHES..MAX_BRANCHES + MAX_KEPT).map(|sequence| sequence as i32);
        let free =
            sequences.find(|&sequence| self.kept.iter().all(|kept| kept.sequence != sequence));
        let sequence = free.unwrap_or_else(|| self.kept.remove(0).sequence);
        self.forget(sequence);
        let mut own = Kept {
            sequence,
            tokens: Vec::new(),
        };
        if let Some(source) = source.filter(|_| self.forks_anywhere) {
            self.copy(source, sequence, overlap)?;
            own.tokens.extend(&tokens[..overlap]);
        }
        Ok(own)
    }

    fn copy(&mut self, from: i32, to: i32, length: usize) -> Result<(), Halt> {
        self.context
            .kv_cache_seq_cp(from, to, None, Some(length as u32))
            .map_err(failed)
    }

    fn forget(&mut self, sequence: i32) {
        // Removing a whole sequence cannot fail.
        self.context.kv_cache_seq_rm(sequence, None, None).ok();
    }
}

/// The length of the start that two prompts have in common.
pub(super) fn shared(a: &[LlamaToken], b: &[LlamaToken]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn shared_by(prompts: &[&[LlamaToken]], group: &[usize]) -> usize {
    let overlaps = group
        .iter()
        .map(|&member| shared(prompts[group[0]], prompts[member]));
    overlaps.min().unwrap_or(0)
}

fn failed(cause: impl std::fmt::Display) -> Halt {
    ErrorKind::ModelFailed.about("llama.cpp")(cause).into()
}
