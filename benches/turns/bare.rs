//! llama.cpp with its own defaults and none of the plugin, as the measure of `plain`.

use std::{hint, io, num::NonZero, time::Instant};

use bevy::prelude::*;
use bevy_resonant_minds::Store;
use llama_cpp_2::{
    context::{LlamaContext, params::LlamaContextParams},
    llama_batch::LlamaBatch,
    model::{LlamaModel, params::LlamaModelParams},
    sampling::LlamaSampler,
    token::LlamaToken,
};

/// Takes counts of cached, read and written tokens, and prints the seconds that the last two take.
pub fn serve() -> Result {
    let backend = &resonant_llama::start(&Store::default())?.backend;
    let settings = crate::scene::model();
    let path = settings.fetch(&Store::default())?;
    let model = LlamaModel::load_from_file(backend, path, &LlamaModelParams::default())?;
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZero::new(2048))
        .with_n_threads(settings.threads as i32)
        .with_n_threads_batch(settings.threads as i32);
    let mut context = model.new_context(backend, parameters)?;
    let mut held = 0;
    println!();
    for request in io::stdin().lines() {
        let counts: Result<Vec<i32>, _> = request?.split(' ').map(str::parse).collect();
        let [cached, read, written] = counts?[..] else {
            return Err("a request is three counts".into());
        };
        held = held.min(cached);
        context.kv_cache_seq_rm(0, Some(held as u32), None)?;
        let missing = cached - held;
        decode(&mut context, &mut held, missing)?;

        let (started, mut sampler) = (Instant::now(), LlamaSampler::greedy());
        for step in 0..written {
            let count = if step == 0 { read + 1 } else { 1 };
            decode(&mut context, &mut held, count)?;
            hint::black_box(sampler.sample(&context, count - 1));
        }
        println!("{}", started.elapsed().as_secs_f64());
    }
    Ok(())
}

/// Every token costs the same, so any will do.
fn decode(context: &mut LlamaContext, held: &mut i32, count: i32) -> Result {
    let mut batch = LlamaBatch::new(count.max(1) as usize, 1);
    for index in 0..count {
        batch.add(LlamaToken(1000 + *held), *held, &[0], index + 1 == count)?;
        *held += 1;
    }
    if count > 0 {
        context.decode(&mut batch)?;
    }
    Ok(())
}
