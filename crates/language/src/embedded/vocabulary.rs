use llama_cpp_2::{model::LlamaModel, sampling::LlamaSampler, token::LlamaToken};

/// Whether copying runs of words from the prompt is discouraged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Novelty {
    Required,
    Optional,
}

/// A model's tokens, and the ways to choose among them.
pub(super) struct Vocabulary<'m> {
    model: &'m LlamaModel,
    /// Each token's bytes. A special token has none.
    pieces: Vec<Vec<u8>>,
    yes: Vec<usize>,
    no: Vec<usize>,
}

impl<'m> Vocabulary<'m> {
    pub fn new(model: &'m LlamaModel) -> Self {
        let vocab = model.vocab();
        let pieces =
            (0..model.n_vocab()).map(|id| vocab.token_to_piece(LlamaToken(id), false, None));
        let pieces: Vec<_> = pieces.collect();
        let spelling = |word: &[u8]| {
            let ids = 0..pieces.len();
            Vec::from_iter(ids.filter(|&id| pieces[id].trim_ascii().eq_ignore_ascii_case(word)))
        };
        let (yes, no) = (spelling(b"yes"), spelling(b"no"));
        Self {
            model,
            pieces,
            yes,
            no,
        }
    }

    pub fn piece(&self, token: LlamaToken) -> &[u8] {
        &self.pieces[token.0 as usize]
    }

    pub fn ends_answer(&self, token: LlamaToken) -> bool {
        self.model.vocab().is_eog(token)
    }

    pub fn tokenize(&self, text: &str) -> Vec<LlamaToken> {
        self.model.vocab().tokenize(text.as_bytes(), false, false)
    }

    /// The tokens that end a word by starting with no letter, digit or underscore.
    pub fn word_ends(&self) -> impl Iterator<Item = usize> {
        let goes_on = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_';
        (0..self.pieces.len()).filter(move |&id| !self.pieces[id].first().is_some_and(goes_on))
    }

    pub fn chance_of_yes(&self, logits: &[f32]) -> f32 {
        let mass =
            |ids: &[usize]| -> f64 { ids.iter().map(|&id| f64::from(logits[id]).exp()).sum() };
        (mass(&self.yes) / (mass(&self.yes) + mass(&self.no))) as f32
    }

    pub fn sampler(&self, temperature: f32, seed: u32, novelty: Novelty) -> LlamaSampler {
        // A small model falls into repeating earlier lines.
        let penalty = (novelty == Novelty::Required)
            .then(|| LlamaSampler::dry(self.model, 0.8, 1.75, 9, 2048, [""; 0]));
        LlamaSampler::chain_simple(penalty.into_iter().chain([
            LlamaSampler::top_k(40),
            LlamaSampler::min_p(0.05, 1),
            LlamaSampler::temp(temperature),
            LlamaSampler::dist(seed),
        ]))
    }
}
