//! Finding what an agent knows that bears on the line it has just heard.

mod gist;

use std::sync::Arc;

use self::gist::{Gist, Gists};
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
pub struct Recall(Arc<Gists>);

/// A sentence of someone else's. The agent's own would only feed its inventions back to it.
struct Statement<'a> {
    speaker: &'a str,
    gist: Arc<Gist>,
    /// Whether no prompt holds it now.
    is_old: bool,
    is_of_present_thread: bool,
}

impl Statement<'_> {
    fn quoted(&self) -> (String, String) {
        (self.speaker.into(), self.gist.text.clone())
    }

    fn noted(&self) -> String {
        format!("{} said: {}", self.speaker, self.gist.text)
    }
}

impl PartialEq for Statement<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.speaker, &self.gist.text) == (other.speaker, &other.gist.text)
    }
}

impl Recall {
    /// One that also retrieves by meaning.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self(Gists::new(embedder).into())
    }

    /// Embeds all that the agent could recall, so that [`Recall::bring_to_mind`] is quick.
    pub fn prepare(&self, view: &View) -> Result<(), Error> {
        self.statements(view)?;
        let mut texts = loose_knowledge(view).chain(secrets(view).map(|it| it.1));
        texts.try_for_each(|text| self.0.of(text).map(drop))
    }

    /// Adds to `view` the knowledge, the old lines and the secret that its latest line touches.
    pub fn bring_to_mind(&self, view: &mut View) -> Result<(), Error> {
        let (asker, heard) = (view.history.unanswered())
            .map(|(who, it)| (who.name.as_str(), it.speech.as_str()))
            .unzip();
        let cue = heard.unwrap_or(&view.setting);
        let statements = self.statements(view)?;
        let ranked = self.rank(cue, statements.iter().map(|it| Ok((it, it.gist.clone()))))?;

        let loose = loose_knowledge(view).map(|it| (it.to_owned(), it));
        let mut nearby = self.nearest(cue, loose, WORTH_A_LOOK, MOST)?;
        let said = best(&ranked, |_| true, RELEVANT, 1);
        nearby.extend(said.iter().map(|it| it.noted()));

        let is_own = |it: &&Statement| it.is_of_present_thread && Some(it.speaker) == asker;
        let mut answers = best(&ranked, is_own, MIGHT_ANSWER, MOST_ABOUT_THE_ASKER);
        // What was said once is a fact, and what is said again and again is a habit of speech.
        answers.sort_by_cached_key(|answer| {
            let is_alike = |it: &&Statement| !it.gist.topics.is_disjoint(&answer.gist.topics);
            let mut alike = statements.iter().filter(is_own).filter(is_alike);
            alike.nth(SAID_OFTEN).is_some()
        });
        let is_old = |answer: &&&Statement| {
            answer.is_old || statements.iter().any(|it| it.is_old && it == **answer)
        };
        let old_answers = answers.iter().filter(is_old).take(MOST_OLD_ANSWERS);
        let old_answers = Vec::from_iter(old_answers.map(|it| it.noted()));
        for answer in &old_answers {
            if !nearby.contains(answer) {
                nearby.push(answer.clone());
            }
        }

        let secrets = secrets(view).filter(|_| heard.is_some());
        let secret = self.nearest(cue, secrets, TOUCHES_A_SECRET, 1)?.pop();
        nearby.extend(secret.and_then(|index| view.persona.secrets[index].cover.clone()));
        let knowledge = view.retrievable().map(|text| (text.to_owned(), text));
        let lines = best(&ranked, |it| it.is_old, RELEVANT, MOST);
        view.recalled = Recalled {
            action: self.action(view)?,
            nearby,
            knowledge: self.nearest(cue, knowledge, RELEVANT, MOST)?,
            lines: lines.iter().map(|it| it.quoted()).collect(),
            lines_answer: false,
            answers: answers.iter().take(MOST).map(|it| it.quoted()).collect(),
            has_old_answers: !old_answers.is_empty(),
            secret,
        };
        Ok(())
    }

    fn action(&self, view: &View) -> Result<Option<String>, Error> {
        for line in view.history.recollections().iter().rev().take(2) {
            let actions = (view.actions.iter()).map(|it| (it.name.clone(), &*it.description));
            let found = self.nearest(line.words(), actions, TOUCHES_AN_ACTION, 1)?;
            if let Some(name) = found.into_iter().next() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Those of every thread, up to the line that is to be answered.
    fn statements<'a>(&self, view: &'a View) -> Result<Vec<Statement<'a>>, Error> {
        let summarised = view.history.summary().lines;
        let elsewhere = view.history.other_threads().map(|it| (it, true, false));
        let here = (view.answered().iter().enumerate()).map(|(at, it)| (it, at < summarised, true));
        let mut statements = Vec::new();
        for (line, is_old, is_of_present_thread) in elsewhere.chain(here) {
            if let Recollection::Heard { speaker, .. } = line {
                let gists = self.0.of_statements(line.words())?;
                statements.extend(gists.iter().map(|gist| Statement {
                    speaker: &speaker.name,
                    gist: gist.clone(),
                    is_old,
                    is_of_present_thread,
                }));
            }
        }
        Ok(statements)
    }

    fn nearest<'t, T: Clone + PartialEq>(
        &self,
        cue: &str,
        items: impl Iterator<Item = (T, &'t str)>,
        least: f32,
        most: usize,
    ) -> Result<Vec<T>, Error> {
        let ranked = self.rank(cue, items.map(|(item, text)| Ok((item, self.0.of(text)?))))?;
        Ok(best(&ranked, |_| true, least, most))
    }

    /// The nearest is first, and of equals the latest.
    fn rank<T>(
        &self,
        cue: &str,
        items: impl Iterator<Item = Result<(T, Arc<Gist>), Error>>,
    ) -> Result<Vec<(f32, T)>, Error> {
        let items = items.collect::<Result<Vec<_>, _>>()?;
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let cue = self.0.of(cue)?;
        let scored = (items.into_iter().rev()).map(|(item, gist)| (gist.likeness_to(&cue), item));
        let mut ranked = Vec::from_iter(scored);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked)
    }
}

fn best<T: Clone + PartialEq>(
    ranked: &[(f32, T)],
    is_wanted: impl Fn(&T) -> bool,
    least: f32,
    most: usize,
) -> Vec<T> {
    let mut best = Vec::new();
    for (_, item) in ranked.iter().filter(|it| it.0 >= least && is_wanted(&it.1)) {
        if best.len() == most {
            break;
        }
        if !best.contains(item) {
            best.push(item.clone());
        }
    }
    best
}

/// All that it has been told, but for its standing knowledge.
fn loose_knowledge(view: &View) -> impl Iterator<Item = &str> {
    let prose = [&view.persona.background, &view.setting].map(|it| text::sentences(it));
    let facts = view.persona.facts.iter().chain(&view.facts);
    (prose.into_iter().flatten())
        .chain(facts.map(String::as_str))
        .chain(view.retrievable())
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
