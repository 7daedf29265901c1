//! What reasoning asks of a language model.

use std::{fmt, pin::Pin, sync::Arc};

use crate::{Error, Field, Meter, Prompt, Text};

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
/// - Calls that have to queue go in order of [`Call::priority`], and then of arrival.
/// - [`Call::meter`] is checked before work starts, and is told of all that the work used.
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

    /// Gives the odds of each option of each [`OneOf`](crate::Shape::OneOf) field, from 0 to 1. A back end that
    /// cannot tell them gives 1 to the option that it fills in.
    fn weigh(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async move {
            let values = self.fill(call, fields.clone()).await?;
            let odds = |(field, value): (&Field, &String)| {
                let is_it = |it: &String| {
                    let number = value.trim().parse::<f64>().ok();
                    it.eq_ignore_ascii_case(value.trim())
                        || number.is_some() && it.parse().ok() == number
                };
                Vec::from_iter(field.options().iter().map(|it| f32::from(is_it(it))))
            };
            Ok(fields.iter().zip(&values).map(odds).collect())
        })
    }

    /// Asks every yes-or-no question about every text. The answer is indexed by text and then by
    /// question, and runs from 0 for a clear no to 1 for a clear yes.
    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>>;

    /// Reads [`Call::prompt`] now, so that a later call that extends it is quick. It fails with
    /// [`ContextFull`](crate::ErrorKind::ContextFull) if a turn would not fit after the prompt.
    fn warm(&self, _call: Call) -> Answer<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    /// Whether calls are slow enough that a player should not wait for several.
    fn is_slow(&self) -> bool {
        false
    }

    /// The hardware that it computes on now, in words, if that is this machine's.
    fn runs_on(&self) -> Option<String> {
        None
    }
}

/// What all requests to a [`LanguageModel`] have in common.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The part of reasoning that is asking.
    pub stage: Stage,
    /// The log so far. Later calls will extend it, so it is worth caching.
    pub prompt: Prompt,
    /// Names that log, so that a cache can replace its earlier version.
    pub log: u64,
    /// The user's request, after the log. It is not part of later calls.
    pub request: Text,
    /// 0 takes the likeliest words; higher is more varied.
    pub temperature: f32,
    /// The same seed gives the same answer, where the back end can promise that.
    pub seed: u64,
    /// Who goes first when calls have to queue.
    pub priority: Priority,
    /// A cap on the whole of each answer. Without one, it follows from the fields' own.
    pub max_tokens: Option<usize>,
    /// Whether it is a second try, because the first answer would not do.
    pub is_retry: bool,
    /// Counts what the call uses.
    pub meter: Meter,
}

impl Call {
    /// A call for the likeliest answer, at normal priority.
    pub fn new(stage: Stage, prompt: Prompt, request: Text) -> Self {
        Self {
            stage,
            prompt,
            log: 0,
            request,
            temperature: 0.,
            seed: 0,
            priority: Priority::default(),
            max_tokens: None,
            is_retry: false,
            meter: Meter::default(),
        }
    }
}

/// The part of reasoning that a [`Call`] serves.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    // Seeds derive from this order, so a new stage goes last.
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
    /// Summing up old turns.
    Summary,
    /// Choosing what to do in the game's world.
    Deed,
    /// Writing personas and scenarios.
    Authoring,
    /// Telling what the partner's line means.
    Reading,
    /// Checking a draft for a wrong price or a leak.
    Guard,
    /// Finding what answers the partner's question.
    Lookup,
    /// Telling which ware the partner wants, and how many.
    Order,
    /// Telling whether the partner's yes has strings attached.
    Terms,
    /// Telling whether the partner has taken a way out of the talk.
    WayOut,
    /// Checking generated text for what must not be shown.
    Filter,
    /// Writing what the player might say.
    Suggestions,
    /// Writing a remark outside a conversation.
    Bark,
}

impl Stage {
    /// Every stage.
    pub const ALL: &[Self] = &[
        Self::TheoryOfMind,
        Self::Candidates,
        Self::Judges,
        Self::Farewell,
        Self::Reaction,
        Self::Summary,
        Self::Deed,
        Self::Authoring,
        Self::Reading,
        Self::Guard,
        Self::Lookup,
        Self::Order,
        Self::Terms,
        Self::WayOut,
        Self::Filter,
        Self::Suggestions,
        Self::Bark,
    ];
}

/// Who goes first when calls have to queue.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Priority {
    /// Nobody is waiting yet.
    Background,
    /// NPCs among themselves.
    #[default]
    Normal,
    /// A player is waiting.
    Player,
}

/// A text or a question for [`LanguageModel::judge`], put both ways that a back end may want it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wording {
    /// As the user would put it.
    pub description: Text,
    /// As part of the model's own answer, for a back end that can continue a text: a text's stem and
    /// then a question's lead up to "Yes" or "No". It may be empty.
    pub stem: Text,
    /// Whether a question's stem asks the opposite of its description, so that "No" means yes.
    pub is_stem_opposite: bool,
}

impl Wording {
    /// Both ways to put one thing.
    pub fn new(description: Text, stem: Text) -> Self {
        Self {
            description,
            stem,
            is_stem_opposite: false,
        }
    }
}

impl<T: Into<Text>> From<T> for Wording {
    fn from(description: T) -> Self {
        Self::new(description.into(), Text::default())
    }
}

/// The fields of one alternative for [`LanguageModel::generate`], in the order to write them.
pub type Draft = Vec<Field>;

/// Takes a draft's index, a field's index, and all of that field's value so far.
pub type Stream = Arc<dyn Fn(usize, usize, &str) + Send + Sync>;
