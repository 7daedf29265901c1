//! The key-value cache: each agent's logs, which outlive their calls, and the branches that a call
//! forks from them. Whatever any sequence holds is never read again.

use std::time::Instant;

use llama_cpp_2::{model::LlamaModel, token::LlamaToken};
use resonant_llama::{Context, Entry, Placement, Shape};
use resonant_mind::{Error, ErrorKind, Priority, Usage};

use super::{
    pool::{Pool, shared},
    queue::{Halt, Shift},
};
use crate::EmbeddedModel;

/// How many sequences there are, and the most of them that are a call's branches.
const SEQUENCES: (usize, usize) = (64, 12);
/// A recurrent model has a state of tens of megabytes for each sequence, in use or not.
const RECURRENT_SEQUENCES: (usize, usize) = (10, 4);
/// A decode cannot be aborted, so its length bounds how long a cancelled or outranked call runs on.
const CPU_CHUNK: usize = 32;
/// Nothing outranks a player's call, and from 64 tokens llama.cpp has a faster kind of attention.
const PLAYER_CHUNK: usize = 64;
const GPU_CHUNK: usize = 512;

pub(super) struct Cache<'m> {
    context: Context<'m>,
    /// The most branches that are open at once.
    pub branches: usize,
    chunk: usize,
    pool: Pool,
    /// A recurrent model's state can be copied only at its end, and no token can serve two sequences.
    shares: bool,
}

/// A token to decode, and the sequences that it goes to.
pub(super) struct Step {
    token: LlamaToken,
    position: usize,
    sequences: Vec<i32>,
    /// The sequences among them that end here, and want the next token's logits.
    asking: Vec<i32>,
}

impl<'m> Cache<'m> {
    pub fn new(
        model: &'m LlamaModel,
        placement: &Placement,
        settings: &EmbeddedModel,
    ) -> Result<Self, Error> {
        let shares = !(model.is_recurrent() || model.is_hybrid());
        let (sequences, branches) = if shares {
            SEQUENCES
        } else {
            RECURRENT_SEQUENCES
        };
        let chunk = if placement.is_all_on_gpu() {
            GPU_CHUNK
        } else {
            CPU_CHUNK
        };
        let shape = Shape {
            tokens: settings.context_tokens.max(256),
            batch: chunk.max(PLAYER_CHUNK).max(sequences),
            sequences,
            threads: settings.threads.clamp(1, 256),
        };
        let context = Context::new(model, shape)
            .map_err(ErrorKind::ModelFailed.about("cannot make room for its context"))?;
        Ok(Self {
            context,
            branches,
            chunk,
            pool: Pool::new(sequences),
            shares,
        })
    }

    /// Gives a sequence for each prompt, and the steps that fill them. All the prompts start with
    /// `log`, which is kept for later calls. `growth` more tokens will fit.
    pub fn open(
        &mut self,
        log: &[LlamaToken],
        prompts: &[&[LlamaToken]],
        growth: usize,
        shift: &mut Shift,
    ) -> Result<(Vec<i32>, Vec<Step>), Halt> {
        let capacity = self.context.capacity();
        let unshared = prompts.iter().enumerate().map(|(index, prompt)| {
            let overlaps = prompts[..index].iter().map(|other| shared(other, prompt));
            let overlap = overlaps.max().filter(|_| self.shares);
            prompt.len() + 1 - overlap.unwrap_or(log.len())
        });
        let needed = log.len() + unshared.sum::<usize>() + growth;
        if needed > capacity {
            let message = format!(
                "the prompt needs {needed} tokens, and the model's context holds {capacity}"
            );
            return Err(Error::new(ErrorKind::ContextFull, message).into());
        }

        self.pool.begin_call();
        let trunk = self.pool.take(Some(shift.call.log));
        // A call that was overtaken by a later one must not wind the log back.
        if !self.pool.tokens(trunk).starts_with(log) || !prompts.is_empty() {
            self.adopt(trunk, log);
        }
        let cached = self.pool.tokens(trunk).len().min(log.len());
        if !self.shares {
            self.make_room(needed - cached);
            self.run(&self.plan([(trunk, log, false)]), shift, |_, _| ())?;
        }
        let mut branches = Vec::new();
        for prompt in prompts {
            branches.push(self.pool.take(None));
            self.adopt(
                branches[branches.len() - 1],
                &prompt[..prompt.len().saturating_sub(1)],
            );
        }
        let wanted = (branches.iter().zip(prompts)).map(|(&branch, &it)| (branch, it, true));
        let steps = self.plan(wanted.chain([(trunk, log, false)]));
        self.make_room(steps.len() + growth);

        let mut usage = Usage::default();
        usage.cached = cached as u64;
        shift.count(usage);
        Ok((branches, steps))
    }

    /// Gives `read` the index of each prompt, and the logits that follow it.
    pub fn look(
        &mut self,
        log: &[LlamaToken],
        prompts: &[Vec<LlamaToken>],
        shift: &mut Shift,
        mut read: impl FnMut(usize, &[f32]),
    ) -> Result<(), Halt> {
        for (chunk, first) in (prompts.chunks(self.branches)).zip((0..).step_by(self.branches)) {
            let chunk = Vec::from_iter(chunk.iter().map(Vec::as_slice));
            let (branches, steps) = self.open(log, &chunk, 0, shift)?;
            self.run(&steps, shift, |sequence, logits| {
                let at = branches.iter().position(|&it| it == sequence);
                at.into_iter().for_each(|at| read(first + at, logits));
            })?;
        }
        Ok(())
    }

    /// The steps that give each sequence the rest of its tokens, and then its logits if it asks.
    /// What sequences have in common is decoded once.
    pub fn plan<'t>(
        &self,
        targets: impl IntoIterator<Item = (i32, &'t [LlamaToken], bool)>,
    ) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        // Each earlier target's tokens, the first that it lacked, and the step of each from there.
        let mut paths: Vec<(&[LlamaToken], usize, Vec<usize>)> = Vec::new();
        for (sequence, tokens, asks) in targets {
            let start = self.pool.tokens(sequence).len();
            let kin = paths.iter().filter(|path| self.shares && path.1 == start);
            let kin =
                kin.map(|(other, _, path)| &path[..shared(other, tokens).saturating_sub(start)]);
            let mut path = kin.max_by_key(|it| it.len()).unwrap_or_default().to_vec();
            for (position, &token) in tokens.iter().enumerate().skip(start + path.len()) {
                path.push(steps.len());
                steps.push(Step {
                    token,
                    position,
                    sequences: Vec::new(),
                    asking: Vec::new(),
                });
            }
            path.iter()
                .for_each(|&at| steps[at].sequences.push(sequence));
            if let Some(&last) = path.last().filter(|_| asks) {
                steps[last].asking.push(sequence);
            }
            paths.push((tokens, start, path));
        }
        steps
    }

    /// Decodes the steps. `read` gets each sequence that asked, and its logits.
    pub fn run(
        &mut self,
        steps: &[Step],
        shift: &mut Shift,
        mut read: impl FnMut(i32, &[f32]),
    ) -> Result<(), Halt> {
        let length = match shift.call.priority {
            Priority::Player => self.chunk.max(PLAYER_CHUNK),
            _ => self.chunk,
        };
        for chunk in steps.chunks(length) {
            shift.proceed()?;
            let entries = chunk.iter().map(|step| Entry {
                token: step.token,
                position: step.position,
                sequences: &step.sequences,
                asks: !step.asking.is_empty(),
            });
            let started = Instant::now();
            if let Err(cause) = self.context.decode(entries) {
                self.pool.clear();
                return Err(Halt::Broke(cause));
            }
            let mut usage = Usage::default();
            usage.computing = started.elapsed();
            usage.written = chunk.iter().filter(|it| !it.asking.is_empty()).count() as u64;
            usage.read = chunk.len() as u64 - usage.written;
            shift.count(usage);
            for (row, step) in chunk.iter().enumerate() {
                self.pool.append(&step.sequences, step.token);
                for &sequence in &step.asking {
                    let logits = self.context.logits(row);
                    read(
                        sequence,
                        logits.ok_or(Halt::Broke("it gave no logits".into()))?,
                    );
                }
            }
        }
        Ok(())
    }

    /// Makes `sequence` hold as much of the start of `tokens` as any sequence does.
    fn adopt(&mut self, sequence: i32, tokens: &[LlamaToken]) {
        let can_resume = |source, length| self.context.can_resume(source, length);
        let (source, length) = self.pool.nearest(sequence, tokens, self.shares, can_resume);
        let kept = if source == sequence { length } else { 0 };
        if kept < self.pool.tokens(sequence).len() {
            self.context.truncate(sequence, kept);
        }
        if source != sequence {
            self.context.copy(source, sequence, length);
        }
        self.pool.copy(source, sequence, length);
    }

    fn make_room(&mut self, cells: usize) {
        let most = self.context.capacity().saturating_sub(cells);
        while let Some(sequence) = self.pool.evict(most) {
            self.context.truncate(sequence, 0);
        }
    }
}
