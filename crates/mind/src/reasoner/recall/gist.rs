//! Texts as they are compared. Every turn compares the whole of an agent's memory, so each is worked out once.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
    sync::{Arc, Mutex, PoisonError},
};

use crate::{Embedder, Error, text};

/// What sharing all of a cue's topics adds to its likeness in meaning. Names need it.
const SHARED_WORDS: f32 = 0.35;
/// How many are kept, at 2 KB each, before those that have fallen out of use are dropped.
const MOST_KEPT: usize = 10_000;

#[derive(Debug)]
pub(super) struct Gist {
    pub text: String,
    pub topics: BTreeSet<String>,
    embedding: Option<Vec<f32>>,
}

impl Gist {
    pub fn likeness_to(&self, cue: &Self) -> f32 {
        let shared = self.topics.intersection(&cue.topics).count() as f32;
        match cue.embedding.as_ref().zip(self.embedding.as_ref()) {
            Some((a, b)) => {
                let meaning: f32 = a.iter().zip(b).map(|(a, b)| a * b).sum();
                meaning + SHARED_WORDS * shared / cue.topics.len().max(1) as f32
            }
            None => shared,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Gists {
    embedder: Option<Arc<dyn Embedder>>,
    texts: Memo<Gist>,
    lines: Memo<Vec<Arc<Gist>>>,
}

impl Gists {
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self {
            embedder: Some(embedder),
            ..Self::default()
        }
    }

    pub fn of(&self, text: &str) -> Result<Arc<Gist>, Error> {
        self.texts.get(text, || {
            Ok(Gist {
                text: text.into(),
                topics: text::topics(text),
                embedding: (self.embedder.as_ref().map(|it| it.embed(text))).transpose()?,
            })
        })
    }

    /// One for each sentence of a line but its questions, which are no facts.
    pub fn of_statements(&self, line: &str) -> Result<Arc<Vec<Arc<Gist>>>, Error> {
        self.lines.get(line, || {
            let sentences = text::sentences(line).into_iter();
            let statements = sentences.filter(|it| !it.ends_with(['?', '？']));
            statements.map(|it| self.of(it)).collect()
        })
    }
}

/// The newer and the older half of what has been made of texts.
#[derive(Debug)]
struct Memo<T>(Mutex<[HashMap<String, Arc<T>>; 2]>);

impl<T> Memo<T> {
    fn get(&self, text: &str, make: impl FnOnce() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let halves = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = halves()[0].get(text) {
            return Ok(known.clone());
        }
        let older = halves()[1].remove(text);
        let made = older.map_or_else(|| make().map(Arc::new), Ok)?;
        let [newer, older] = &mut *halves();
        if newer.len() >= MOST_KEPT {
            *older = mem::take(newer);
        }
        newer.insert(text.into(), made.clone());
        Ok(made)
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
