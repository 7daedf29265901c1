//! The models and the settings that every part of a run shares.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use bevy_resonant_minds::{ModelChoice, Models};
use clap::ValueEnum;
use resonant_mind::{LanguageModel, Prompts, Reasoner};
use tokio::runtime::Runtime;

use super::{
    Eval,
    arm::Arm,
    cache::{Cache, Cached},
    parts::Way,
};
use crate::harness;

#[derive(Clone, Copy)]
pub struct Size {
    /// How many of the cases each ablation plays.
    pub ablated: usize,
    /// How many each of the other weightings plays.
    pub swept: usize,
    /// How many of an arm's episodes are voiced and drawn.
    pub performed: usize,
    pub negotiations: usize,
    /// The most drawn scenes that a part plays. They take most of a run's time.
    pub scenes: usize,
    /// Without it, a conversation is as long as its scenario says.
    pub turns: Option<u32>,
    /// The most items in any part.
    pub items: usize,
    pub perceives_media: bool,
}

impl Size {
    pub const USUAL: Self = Self {
        ablated: 1,
        swept: 0,
        performed: 1,
        scenes: 2,
        negotiations: 10,
        turns: Some(6),
        items: usize::MAX,
        perceives_media: false,
    };
    pub const FULL: Self = Self {
        ablated: usize::MAX,
        swept: usize::MAX,
        performed: usize::MAX,
        scenes: usize::MAX,
        turns: None,
        perceives_media: true,
        ..Self::USUAL
    };
}

pub struct Lab {
    pub model: Cached,
    pub judge: Cached,
    pub cache: Cache,
    /// Everything but the language model, loaded once for all episodes.
    pub models: Models,
    pub prompts: Prompts,
    pub seed: u64,
    pub size: Size,
    pub arms: Vec<Arm>,
    pub takes: Vec<Way>,
    pub out: PathBuf,
    pub runtime: Runtime,
}

impl Lab {
    pub fn open(options: &Eval) -> Result<Self> {
        let (models, cache) = (Models::default(), Cache::open(&options.out)?);
        let load = |choice: &ModelChoice| Cached::load(choice, models.store(), cache.clone());
        let (prompts, agents) = (options.prompts.read()?, &options.model);
        let (server, key_variable) = match options.judge_server {
            Some(_) => (&options.judge_server, &options.judge_key_variable),
            None => (&agents.server, &agents.key_variable),
        };
        let judge = ModelChoice::from_flags(
            options.judge.as_deref().or(agents.model.as_deref()),
            server.as_deref(),
            key_variable.as_deref(),
        );
        let model = load(&agents.choice())?;
        let mut arms = Arm::value_variants().to_vec();
        arms.retain(|arm| options.arms.is_empty() || options.arms.contains(arm));
        Ok(Self {
            judge: match judge == agents.choice() {
                true => model.clone(),
                false => load(&judge)?,
            },
            model,
            cache,
            models,
            prompts,
            seed: options.seed,
            size: options.size(),
            arms,
            takes: options.takes.clone(),
            out: options.out.clone(),
            runtime: harness::runtime()?,
        })
    }

    pub fn language(&self) -> Arc<dyn LanguageModel> {
        Arc::new(self.model.clone())
    }

    pub fn reasoner(&self) -> Reasoner {
        Reasoner::new(self.language(), self.prompts.clone())
    }
}

/// Goes through `items`, and shows how far it is.
pub fn counting<'a, T>(what: &'a str, items: &'a [T]) -> impl Iterator<Item = &'a T> {
    items.iter().zip(1..).map(move |(item, number)| {
        eprintln!("{what}: {number} of {}", items.len());
        item
    })
}
