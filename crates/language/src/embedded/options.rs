use std::collections::BTreeSet;

use llama_cpp_2::token::LlamaToken;

use super::vocabulary::Vocabulary;

/// The options of a choice, as a tree of tokens. The model is asked only where the tree forks.
pub(super) struct Options {
    spellings: Vec<Vec<LlamaToken>>,
    /// For each option, the other tokens that could start it, such as the one with a capital.
    variants: Vec<Option<LlamaToken>>,
    pub odds: Vec<f32>,
}

impl Options {
    pub fn new(options: &[String], vocabulary: &Vocabulary) -> Self {
        let spell = |option: &String| vocabulary.tokenize(&format!(" {option}"));
        let capitalised = options.iter().map(|option| {
            let (first, rest) = option.split_at_checked(1)?;
            spell(&(first.to_uppercase() + rest)).first().copied()
        });
        Self {
            spellings: options.iter().map(spell).collect(),
            variants: capitalised.collect(),
            odds: vec![1.; options.len()],
        }
    }

    /// Each start that several options share and then part from.
    pub fn forks(&self) -> BTreeSet<&[LlamaToken]> {
        let starts = (self.spellings.iter()).flat_map(|it| (0..=it.len()).map(|end| &it[..end]));
        starts.filter(|start| self.ways(start).len() > 1).collect()
    }

    /// Shares out the odds of the options that start with `fork`, by what the model expects next.
    pub fn split(&mut self, fork: &[LlamaToken], logits: &[f32], vocabulary: &Vocabulary) {
        let mass = |id: usize| f64::from(logits[id]).exp();
        let mass_of = |way: Option<LlamaToken>| match way {
            None => vocabulary.word_ends().map(mass).sum(),
            Some(token) => {
                let options = self.spellings.iter().zip(&self.variants);
                let options = options.filter(|it| fork.is_empty() && it.0.first() == Some(&token));
                let tokens = BTreeSet::from_iter(options.filter_map(|it| *it.1).chain([token]));
                tokens.iter().map(|it| mass(it.0 as usize)).sum::<f64>()
            }
        };
        let total: f64 = self.ways(fork).into_iter().map(mass_of).sum();
        let shares = self.spellings.iter().map(|it| match it.strip_prefix(fork) {
            Some(rest) => mass_of(rest.first().copied()) / total,
            None => 1.,
        });
        let shares = Vec::from_iter(shares);
        for (odds, share) in self.odds.iter_mut().zip(shares) {
            *odds *= share as f32;
        }
    }

    /// The tokens that may follow `start`, and `None` if an option ends there.
    fn ways(&self, start: &[LlamaToken]) -> BTreeSet<Option<LlamaToken>> {
        let rests = self
            .spellings
            .iter()
            .filter_map(|it| it.strip_prefix(start));
        rests.map(|rest| rest.first().copied()).collect()
    }
}
