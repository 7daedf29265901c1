//! A model's cache and its decoding. llama-cpp-2's own context aborts the process when a GPU fails.

use std::{
    ffi::c_char,
    marker::PhantomData,
    ptr::{self, NonNull},
    slice,
};

use llama_cpp_2::{model::LlamaModel, token::LlamaToken};
use llama_cpp_sys_2 as sys;

use crate::complaints::{self, explained};

/// What `resonant_decode` gives when it caught an exception.
const THREW: i32 = i32::MIN;

unsafe extern "C" {
    fn resonant_decode(
        context: *mut sys::llama_context,
        batch: sys::llama_batch,
        report: unsafe extern "C" fn(*const c_char),
    ) -> i32;
}

/// The size of a [`Context`].
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The tokens that it caches, over all sequences.
    pub tokens: u32,
    /// The most that are decoded at once.
    pub batch: usize,
    /// How many sequences it has.
    pub sequences: usize,
    /// The threads that it computes on.
    pub threads: usize,
}

/// A token to decode.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The token.
    pub token: LlamaToken,
    /// Its place in its sequences.
    pub position: usize,
    /// The sequences that it goes to.
    pub sequences: &'a [i32],
    /// Whether the logits that follow it are wanted.
    pub asks: bool,
}

/// Sequences of tokens that share one cache.
#[derive(Debug)]
pub struct Context<'m> {
    raw: NonNull<sys::llama_context>,
    shape: Shape,
    vocabulary: usize,
    window: usize,
    /// Any further call would throw again, and freeing it would end the process.
    is_broken: bool,
    model: PhantomData<&'m LlamaModel>,
}

impl<'m> Context<'m> {
    /// The error is llama.cpp's own.
    pub fn new(model: &'m LlamaModel, shape: Shape) -> Result<Self, String> {
        // SAFETY: `LlamaModel` is a transparent wrapper of this pointer, in the version that is pinned.
        let raw_model = unsafe { *ptr::from_ref(model).cast::<*mut sys::llama_model>() };
        // SAFETY: the model is alive for as long as the context.
        let (raw, window) = unsafe {
            let mut parameters = sys::llama_context_default_params();
            parameters.n_ctx = shape.tokens;
            parameters.n_batch = shape.batch as u32;
            parameters.n_ubatch = shape.batch as u32;
            parameters.n_seq_max = shape.sequences as u32;
            parameters.n_threads = shape.threads as i32;
            parameters.n_threads_batch = shape.threads as i32;
            parameters.kv_unified = true;
            parameters.swa_full = true;
            let create = || NonNull::new(sys::llama_init_from_model(raw_model, parameters));
            (explained(create)?, sys::llama_model_n_swa(raw_model))
        };
        Ok(Self {
            raw,
            shape,
            vocabulary: model.n_vocab().unsigned_abs() as usize,
            window: window.max(0) as usize,
            is_broken: false,
            model: PhantomData,
        })
    }

    /// The tokens that it can cache, which llama.cpp rounds up.
    pub fn capacity(&self) -> usize {
        // SAFETY: the context is alive.
        unsafe { sys::llama_n_ctx(self.raw.as_ptr()) as usize }
    }

    /// Decodes a batch. After an error, the cache is empty.
    pub fn decode<'a>(&mut self, entries: impl Iterator<Item = Entry<'a>>) -> Result<(), String> {
        let entries = Vec::from_iter(entries);
        if self.is_broken || entries.len() > self.shape.batch {
            return Err("the context cannot take this batch".into());
        }
        let column = |value: fn(&Entry) -> i32| Vec::from_iter(entries.iter().map(value));
        let mut tokens = column(|it| it.token.0);
        let mut positions = column(|it| it.position as i32);
        let mut counts = column(|it| it.sequences.len() as i32);
        let mut asks = Vec::from_iter(entries.iter().map(|it| i8::from(it.asks)));
        let sequences = entries.iter().map(|it| it.sequences.as_ptr().cast_mut());
        let mut sequences = Vec::from_iter(sequences);
        let batch = sys::llama_batch {
            n_tokens: entries.len() as i32,
            token: tokens.as_mut_ptr(),
            embd: ptr::null_mut(),
            pos: positions.as_mut_ptr(),
            n_seq_id: counts.as_mut_ptr(),
            seq_id: sequences.as_mut_ptr(),
            logits: asks.as_mut_ptr(),
        };
        let mut code = 0;
        let outcome = explained(|| {
            // SAFETY: each column has a value for each token, and llama.cpp only reads and checks them.
            code = unsafe { resonant_decode(self.raw.as_ptr(), batch, complaints::note) };
            (code == 0).then_some(())
        });
        self.is_broken = code == THREW;
        if outcome.is_err() {
            // SAFETY: the memory is the context's, and only its records are cleared.
            unsafe { sys::llama_memory_clear(self.memory(), false) };
        }
        outcome
    }

    /// The logits that follow the last batch's entry `row`, if it asked for them.
    pub fn logits(&self, row: usize) -> Option<&[f32]> {
        if self.is_broken {
            return None;
        }
        // SAFETY: it gives null or a value for each token, which stays until the next decode.
        unsafe {
            let logits = NonNull::new(sys::llama_get_logits_ith(self.raw.as_ptr(), row as i32))?;
            Some(slice::from_raw_parts(logits.as_ptr(), self.vocabulary))
        }
    }

    /// Shortens a sequence. A recurrent model's can only be emptied.
    pub fn truncate(&mut self, sequence: i32, length: usize) {
        let from = if length == 0 { -1 } else { length as i32 };
        // SAFETY: the memory is the context's, and llama.cpp checks the sequence.
        unsafe { sys::llama_memory_seq_rm(self.memory(), sequence, from, -1) };
    }

    /// Gives the empty sequence `to` the first `length` tokens of `from`.
    pub fn copy(&mut self, from: i32, to: i32, length: usize) {
        // SAFETY: as above.
        unsafe { sys::llama_memory_seq_cp(self.memory(), from, to, -1, length as i32) };
    }

    /// Whether a sequence can go on from its first `length` tokens. A model with a sliding window
    /// reuses the cells of those that were behind the window at the sequence's end.
    pub fn can_resume(&self, sequence: i32, length: usize) -> bool {
        // SAFETY: as above.
        let oldest = || unsafe { sys::llama_memory_seq_pos_min(self.memory(), sequence) };
        self.window == 0 || oldest().max(0) as usize <= (length + 1).saturating_sub(self.window)
    }

    fn memory(&self) -> sys::llama_memory_t {
        // SAFETY: the context is alive.
        unsafe { sys::llama_get_memory(self.raw.as_ptr()) }
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        if !self.is_broken {
            // SAFETY: nothing uses the context after this.
            unsafe { sys::llama_free(self.raw.as_ptr()) };
        }
    }
}
