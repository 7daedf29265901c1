//! Finding what an agent knows that bears on the line it has just heard.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use crate::{Embedder, Error, Recollection, View, text};

/// How many pieces of knowledge, and how many old sentences, go into one prompt.
const MOST: usize = 2;
const RELEVANT: f32 = 0.33;
const TOUCHES_A_SECRET: f32 = 0.38;
/// What sharing all of a line's topics adds to its likeness in meaning. Names need it.
const SHARED_WORDS: f32 = 0.35;
const MOST_EMBEDDINGS: usize = 20_000;

/// What came to mind for one turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recalled {
    pub knowledge: Vec<String>,
    /// Who said each sentence, and the sentence.
    pub lines: Vec<(String, String)>,
    /// The index of the persona's secret that the line touches.
    pub secret: Option<usize>,
}

/// Retrieves by meaning and by shared words, or without an [`Embedder`] by words alone. It keeps
/// the embeddings that it has made, and clones share them. Its methods block.
#[derive(Clone, Debug, Default)]
pub struct Recall {
    embedder: Option<Arc<dyn Embedder>>,
    embeddings: Arc<Mutex<HashMap<String, Arc<[f32]>>>>,
}

impl Recall {
    /// One that also retrieves by meaning.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self {
            embedder: Some(embedder),
            ..Self::default()
        }
    }

    /// Embeds all that the agent could recall, so that [`Recall::bring_to_mind`] is quick.
    pub fn prepare(&self, view: &View) -> Result<(), Error> {
        let old = old_sentences(view)
            .into_iter()
            .map(|(_, sentence)| sentence);
        let mut texts = old
            .chain(view.retrievable())
            .chain(secrets(view).map(|it| it.1));
        texts.try_for_each(|text| self.embed(text).map(drop))
    }

    /// Adds to `view` the knowledge, the old lines and the secret that its latest line touches.
    pub fn bring_to_mind(&self, view: &mut View) -> Result<(), Error> {
        let heard = view.history.unanswered().map(|(_, it)| it.speech.as_str());
        let cue = heard.unwrap_or(&view.scene);
        let knowledge = view.retrievable().map(|text| (text.to_owned(), text));
        let lines = old_sentences(view).into_iter();
        let lines = lines.map(|(name, text)| ((name.to_owned(), text.to_owned()), text));
        let secrets = secrets(view).filter(|_| heard.is_some());
        view.recalled = Recalled {
            knowledge: self.nearest(cue, knowledge, RELEVANT)?,
            lines: self.nearest(cue, lines, RELEVANT)?,
            secret: self
                .nearest(cue, secrets, TOUCHES_A_SECRET)?
                .first()
                .copied(),
        };
        Ok(())
    }

    fn nearest<'t, T: PartialEq>(
        &self,
        cue: &str,
        items: impl Iterator<Item = (T, &'t str)>,
        least: f32,
    ) -> Result<Vec<T>, Error> {
        let (topics, mut scored) = (text::topics(cue), Vec::new());
        for (item, text) in items {
            let shared = text::topics(text).intersection(&topics).count() as f32;
            let score = match self.embed(cue)?.zip(self.embed(text)?) {
                Some((a, b)) => {
                    let likeness: f32 = a.iter().zip(&*b).map(|(a, b)| a * b).sum();
                    likeness + SHARED_WORDS * shared / topics.len().max(1) as f32
                }
                None => shared,
            };
            scored.extend((score >= least).then_some((score, item)));
        }
        // Of equals, the latest is first.
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        scored.dedup_by(|a, b| a.1 == b.1);
        Ok(scored.into_iter().rev().take(MOST).map(|it| it.1).collect())
    }

    fn embed(&self, text: &str) -> Result<Option<Arc<[f32]>>, Error> {
        let Some(embedder) = &self.embedder else {
            return Ok(None);
        };
        let known = || {
            self.embeddings
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(embedding) = known().get(text) {
            return Ok(Some(embedding.clone()));
        }
        let embedding: Arc<[f32]> = embedder.embed(text)?.into();
        let mut known = known();
        if known.len() >= MOST_EMBEDDINGS {
            known.clear();
        }
        known.insert(text.into(), embedding.clone());
        Ok(Some(embedding))
    }
}

/// What others have said that no prompt holds now. A question is no fact, and the agent's own lines
/// would only feed its inventions back to it.
fn old_sentences(view: &View) -> Vec<(&str, &str)> {
    let heard = view.history.earlier().filter_map(|line| match line {
        Recollection::Heard { speaker, .. } => Some((speaker.name.as_str(), line.words())),
        Recollection::Said { .. } => None,
    });
    let sentences =
        heard.flat_map(|(name, it)| text::sentences(it).into_iter().map(move |it| (name, it)));
    sentences.filter(|(_, it)| !it.ends_with('?')).collect()
}

fn secrets(view: &View) -> impl Iterator<Item = (usize, &str)> {
    let secrets = view.persona.secrets.iter().enumerate();
    secrets.flat_map(|(index, it)| {
        it.cover
            .iter()
            .chain([&it.fact])
            .map(move |it| (index, &**it))
    })
}
