//! What reasoning asks of a language model.

use std::{fmt, pin::Pin, sync::Arc};

use crate::{Error, Prompt, Text};

/// The future that a [`LanguageModel`] answers with.
pub type Answer<'a, T> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send + 'a>>;

/// A language model, described by what is wanted of it, so that each back end can do the work in
/// its own best way.
///
/// # Contract
///
/// - No method blocks or panics. Futures are polled on a tokio runtime, many at once.
/// - Dropping a future cancels its work.
/// - An answer has exactly the shape asked for. A field that the model left out is empty.
/// - An error is never passed off as text.
pub trait LanguageModel: fmt::Debug + Send + Sync {
    /// Writes several alternatives. Each has a value for each of its fields, and a later field
    /// follows from the earlier ones. `stream` gets the values as they grow.
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>>;

    /// Fills in a form: a value for each field, none of which depends on another.
    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>>;

    /// Asks every yes-or-no question about every text. The answer is indexed by text and then by
    /// question, and runs from 0 for a clear no to 1 for a clear yes.
    fn judge(
        &self,
        call: Call,
        texts: Vec<Text>,
        questions: Vec<Text>,
    ) -> Answer<'_, Vec<Vec<f32>>>;

    /// Whether calls are slow enough that a player should not wait for several.
    fn is_slow(&self) -> bool {
        false
    }
}

/// What all requests to a [`LanguageModel`] have in common.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// The part of reasoning that is asking.
    pub stage: Stage,
    /// The log so far. Later calls will extend it, so it is worth caching.
    pub prompt: Prompt,
    /// The user's request, after the log. It is not part of later calls.
    pub request: Text,
    /// 0 takes the likeliest words; higher is more varied.
    pub temperature: f32,
    /// The same seed gives the same answer, where the back end can promise that.
    pub seed: u64,
    /// Who goes first when calls have to queue.
    pub priority: Priority,
}

impl Call {
    /// A call for the likeliest answer, at normal priority.
    pub fn new(stage: Stage, prompt: Prompt, request: Text) -> Self {
        Self {
            stage,
            prompt,
            request,
            temperature: 0.,
            seed: 0,
            priority: Priority::default(),
        }
    }
}

/// The part of reasoning that a [`Call`] serves.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// Estimating the partner's mind.
    TheoryOfMind,
    /// Drafting replies.
    Candidates,
    /// Scoring the drafts.
    Judges,
    /// Telling whether a line takes leave.
    Farewell,
    /// Naming what a listener feels.
    Reaction,
}

/// Who goes first when calls have to queue.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Priority {
    /// NPCs among themselves.
    #[default]
    Normal,
    /// A player is waiting.
    Player,
}

/// A short piece of text for a model to write.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its key in a JSON answer.
    pub name: &'static str,
    /// What belongs in it, for a back end that takes instructions.
    pub description: Text,
    /// Words that lead into it, for a back end that can continue a text. They are not in the value.
    pub stem: Text,
    /// Characters that end such a continuation. They are not in the value either.
    pub ends_at: &'static str,
    /// Its greatest length. Past half of this, the end of a sentence may end it.
    pub max_tokens: usize,
}

impl Field {
    /// A field that ends with its line.
    pub fn new(name: &'static str, description: Text, stem: Text, max_tokens: usize) -> Self {
        Self {
            name,
            description,
            stem,
            ends_at: "\n",
            max_tokens,
        }
    }

    /// Sets the characters that end a continuation.
    #[must_use]
    pub fn ending_at(mut self, characters: &'static str) -> Self {
        self.ends_at = characters;
        self
    }
}

/// The fields of one alternative for [`LanguageModel::generate`], in the order to write them.
pub type Draft = Vec<Field>;

/// Takes a draft's index, a field's index, and all of that field's value so far.
pub type Stream = Arc<dyn Fn(usize, usize, &str) + Send + Sync>;
