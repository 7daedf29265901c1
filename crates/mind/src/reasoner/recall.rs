//! Finding what an agent knows that bears on the line it has just heard.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
    sync::{Arc, Mutex, PoisonError},
};

use crate::{Embedder, Error, Recollection, View, text};

/// How many pieces of knowledge, and how many old sentences, go into one prompt.
const MOST: usize = 2;
const RELEVANT: f32 = 0.33;
/// The model chooses among these, so they need not be as near.
const WORTH_A_LOOK: f32 = 0.25;
/// A question seldom looks like its answer, so one about the asker casts a wider net.
const MOST_ABOUT_THE_ASKER: usize = 16;
/// Each of those that the model chooses among is read while the asker waits.
const MOST_OLD_ANSWERS: usize = 5;
const SAID_OFTEN: usize = 3;
const MIGHT_ANSWER: f32 = 0.1;
const TOUCHES_AN_ACTION: f32 = 0.25;
const TOUCHES_A_SECRET: f32 = 0.38;
/// What sharing all of a line's topics adds to its likeness in meaning. Names need it.
const SHARED_WORDS: f32 = 0.35;
/// The gists that are kept, at 2 KB each, before those that are no longer used are dropped.
const MOST_GISTS: usize = 10_000;

/// What came to mind for one turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recalled {
    pub knowledge: Vec<String>,
    /// What may answer the line, besides its standing knowledge.
    pub nearby: Vec<String>,
    /// Who said each sentence, and the sentence.
    pub lines: Vec<(String, String)>,
    /// Whether the partner has asked about themselves, and the first of `lines` is the likeliest answer.
    pub lines_answer: bool,
    /// What would serve as `lines`, if the partner has.
    pub answers: Vec<(String, String)>,
    /// Whether `nearby` has words of the partner's that are too old to be in a prompt.
    pub has_old_answers: bool,
    /// The index of the persona's secret that the line touches.
    pub secret: Option<usize>,
    /// The name of the action that the line, or the one that it answers, is about.
    pub action: Option<String>,
}

/// Retrieves by meaning and by shared words, or without an [`Embedder`] by words alone. It keeps
/// what it has made of each text, and clones share them. Its methods block.
#[derive(Clone, Debug, Default)]
pub struct Recall {
    embedder: Option<Arc<dyn Embedder>>,
    gists: Arc<Mutex<Gists>>,
}

/// A text as it is compared with others. Every turn compares the whole of an agent's memory.
#[derive(Debug)]
struct Gist {
    topics: BTreeSet<String>,
    embedding: Option<Vec<f32>>,
}

#[derive(Debug, Default)]
struct Gists {
    newer: HashMap<String, Arc<Gist>>,
    older: HashMap<String, Arc<Gist>>,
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
        let heard = all_sentences(view).into_iter().map(|it| it.1);
        let mut texts = (heard.chain(loose_knowledge(view))).chain(secrets(view).map(|it| it.1));
        texts.try_for_each(|text| self.gist(text).map(drop))
    }

    /// Adds to `view` the knowledge, the old lines and the secret that its latest line touches.
    pub fn bring_to_mind(&self, view: &mut View) -> Result<(), Error> {
        let heard = view.history.unanswered().map(|(_, it)| it.speech.as_str());
        let cue = heard.unwrap_or(&view.setting);
        let knowledge = view.retrievable().map(|text| (text.to_owned(), text));
        let secrets = secrets(view).filter(|_| heard.is_some());
        let old = old_sentences(view);
        let said = all_sentences(view).into_iter();
        let note = |name: &str, text: &str| format!("{name} said: {text}");
        let said = said.map(|(name, it)| (note(name, it), it));
        let loose = loose_knowledge(view).map(|it| (it.to_owned(), it));
        let mut nearby = self.nearest(cue, loose, WORTH_A_LOOK, MOST)?;
        nearby.extend(self.nearest(cue, said, RELEVANT, 1)?);
        let mut answers = self.answers(cue, view)?;
        let old_answers = (answers.iter()).filter(|(name, it)| old.contains(&(name, it)));
        let old_answers = Vec::from_iter(old_answers.map(|(name, it)| note(name, it)));
        for answer in old_answers.iter().take(MOST_OLD_ANSWERS) {
            if !nearby.contains(answer) {
                nearby.push(answer.clone());
            }
        }
        answers.truncate(MOST);
        let secret = self.nearest(cue, secrets, TOUCHES_A_SECRET, 1)?.pop();
        nearby.extend(secret.and_then(|index| view.persona.secrets[index].cover.clone()));
        let mut latest_first = view.history.recollections().iter().rev().take(2);
        let action = latest_first.try_fold(None, |found: Option<String>, line| {
            let actions = view
                .actions
                .iter()
                .map(|it| (it.name.clone(), &*it.description));
            Ok::<_, Error>(
                found.or(self
                    .nearest(line.words(), actions, TOUCHES_AN_ACTION, 1)?
                    .pop()),
            )
        })?;
        view.recalled = Recalled {
            action,
            nearby,
            knowledge: self.nearest(cue, knowledge, RELEVANT, MOST)?,
            lines: self.nearest(cue, old.into_iter().map(quoted), RELEVANT, MOST)?,
            lines_answer: false,
            answers,
            has_old_answers: !old_answers.is_empty(),
            secret,
        };
        Ok(())
    }

    /// What the partner has said, however lately, that may answer `question`.
    fn answers(&self, question: &str, view: &View) -> Result<Vec<(String, String)>, Error> {
        let asker = view.history.unanswered().map(|(who, _)| who.name.as_str());
        let mut own = sentences_heard(view.answered().iter());
        own.retain(|&(name, _)| Some(name) == asker);
        let habits = own.iter().map(|(_, text)| self.gist(text));
        let habits = habits.collect::<Result<Vec<_>, _>>()?;
        let own = own.into_iter().map(quoted);
        let mut lines = self.nearest(question, own, MIGHT_ANSWER, MOST_ABOUT_THE_ASKER)?;
        // What was said once is a fact, and what is said again and again is a habit of speech.
        lines.sort_by_cached_key(|(_, line)| {
            let topics = text::topics(line);
            let mut alike = habits.iter().filter(|it| !it.topics.is_disjoint(&topics));
            alike.nth(SAID_OFTEN).is_some()
        });
        Ok(lines)
    }

    fn nearest<'t, T: PartialEq>(
        &self,
        cue: &str,
        items: impl Iterator<Item = (T, &'t str)>,
        least: f32,
        most: usize,
    ) -> Result<Vec<T>, Error> {
        let mut items = items.peekable();
        if items.peek().is_none() {
            return Ok(Vec::new());
        }
        let (cue, mut scored) = (self.gist(cue)?, Vec::new());
        for (item, text) in items {
            let gist = self.gist(text)?;
            let shared = gist.topics.intersection(&cue.topics).count() as f32;
            let score = match cue.embedding.as_ref().zip(gist.embedding.as_ref()) {
                Some((a, b)) => {
                    let likeness: f32 = a.iter().zip(b).map(|(a, b)| a * b).sum();
                    likeness + SHARED_WORDS * shared / cue.topics.len().max(1) as f32
                }
                None => shared,
            };
            scored.extend((score >= least).then_some((score, item)));
        }
        // Of equals, the latest is first.
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        scored.dedup_by(|a, b| a.1 == b.1);
        Ok(scored.into_iter().rev().take(most).map(|it| it.1).collect())
    }

    fn gist(&self, text: &str) -> Result<Arc<Gist>, Error> {
        let known = || self.gists.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gist) = known().newer.get(text) {
            return Ok(gist.clone());
        }
        let older = known().older.remove(text);
        let gist = match older {
            Some(gist) => gist,
            None => Arc::new(Gist {
                topics: text::topics(text),
                embedding: (self.embedder.as_ref().map(|it| it.embed(text))).transpose()?,
            }),
        };
        let mut known = known();
        if known.newer.len() >= MOST_GISTS {
            known.older = mem::take(&mut known.newer);
        }
        known.newer.insert(text.into(), gist.clone());
        Ok(gist)
    }
}

/// What others have said that no prompt holds now. A question is no fact, and the agent's own lines
/// would only feed its inventions back to it.
fn old_sentences(view: &View) -> Vec<(&str, &str)> {
    sentences_heard(view.history.earlier())
}

/// Those and the later ones, up to the line that is to be answered.
fn all_sentences(view: &View) -> Vec<(&str, &str)> {
    let later = view.answered().iter().skip(view.history.summary().lines);
    sentences_heard(view.history.earlier().chain(later))
}

/// All that it has been told, but for its standing knowledge.
fn loose_knowledge(view: &View) -> impl Iterator<Item = &str> {
    let prose = [&view.persona.background, &view.setting].map(|it| text::sentences(it));
    let facts = view.persona.facts.iter().chain(&view.facts);
    (prose.into_iter().flatten())
        .chain(facts.map(String::as_str))
        .chain(view.retrievable())
}

fn sentences_heard<'a>(lines: impl Iterator<Item = &'a Recollection>) -> Vec<(&'a str, &'a str)> {
    let heard = lines.filter_map(|line| match line {
        Recollection::Heard { speaker, .. } => Some((speaker.name.as_str(), line.words())),
        Recollection::Said { .. } => None,
    });
    let sentences =
        heard.flat_map(|(name, it)| text::sentences(it).into_iter().map(move |it| (name, it)));
    sentences
        .filter(|(_, it)| !it.ends_with(['?', '？']))
        .collect()
}

fn quoted<'a>((name, text): (&str, &'a str)) -> ((String, String), &'a str) {
    ((name.into(), text.into()), text)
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
