//! A turn: read, decide, word, judge. It uses all of the other modules, and none uses it.

mod acting;
mod barking;
mod deciding;
mod editor;
mod farewell;
mod filter;
mod inference;
mod judging;
mod log;
mod lookup;
mod order;
mod paper;
mod reading;
mod recall;
mod suggesting;
mod tally;
mod thinking;
mod upkeep;
mod view;
mod way_out;
mod wording;

use std::sync::Arc;

use minijinja::Value;

use self::log::Log;
pub use self::{
    deciding::Plan,
    filter::{ContentLevel, Filter, Offence},
    recall::Recall,
    suggesting::Menu,
    thinking::Thinking,
    view::View,
};
use crate::{
    Bdie, Call, Ensemble, Error, ErrorKind, Field, LanguageModel, MemberId, Meter, Priority,
    Prompts, Proposal, Segment, Shape, Stage, Text, derive_seed,
};

/// The most past lines that a prompt holds, however far the summary lags.
const MOST_LINES: usize = 24;
const ANALYSIS_TEMPERATURE: f32 = 0.3;
const EMOTION_TOKENS: usize = 8;
const OPTION_TOKENS: usize = 24;
const OPTION_CHARACTERS: usize = 48;
const ENDS_OF_AN_EMOTION: &str = ",.;:!?()\"\n";
const ENDS_OF_A_QUOTE: &str = "\"”\n";

type OnThought = Arc<dyn Fn(Thought) + Send + Sync>;

/// A step on the way to a [`Proposal`].
#[derive(Clone, Debug, PartialEq)]
pub enum Thought {
    /// The partner's mind was estimated.
    Inferred(Bdie),
    /// A candidate, by its index, has grown to this text.
    Drafted(usize, String),
    /// The best reply so far, for when time runs out.
    Favoured(Proposal),
    /// The line will start with these whole sentences, so they can be spoken.
    Settled(Proposal),
}

/// Reasons for one turn of one agent. Reasoning changes nothing, so it can be dropped at any time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reasoner {
    /// The model to ask.
    pub model: Arc<dyn LanguageModel>,
    /// The templates of its prompts.
    pub prompts: Prompts,
    /// How much to think.
    pub thinking: Thinking,
    /// How replies are weighed.
    pub ensemble: Ensemble,
    /// The most characters in a line.
    pub longest_line: usize,
    /// What it may not say.
    pub filter: Filter,
    /// The turn's seed, from which each stage derives its own.
    pub seed: u64,
    /// Who goes first when calls have to queue.
    pub priority: Priority,
    /// Counts what the calls use.
    pub meter: Meter,
    /// Whose cached prompts the calls extend. Without it, the persona's name tells.
    pub agent: Option<MemberId>,
}

impl Reasoner {
    /// The usual [`longest_line`](Self::longest_line).
    pub const LONGEST_LINE: usize = 600;

    /// One that deliberates.
    pub fn new(model: Arc<dyn LanguageModel>, prompts: Prompts) -> Self {
        Self {
            model,
            prompts,
            thinking: Thinking::Deliberate,
            ensemble: Ensemble::default(),
            longest_line: Self::LONGEST_LINE,
            filter: Filter::default(),
            seed: 0,
            priority: Priority::default(),
            meter: Meter::default(),
            agent: None,
        }
    }

    /// [Decides](Self::decide) and [words](Self::word), and tells `on_thought` of each step.
    pub async fn propose(
        &self,
        view: View,
        on_thought: impl Fn(Thought) + Send + Sync + 'static,
    ) -> Result<Proposal, Error> {
        let plan = self.decide(view, &on_thought).await?;
        self.word(plan, on_thought).await
    }

    /// How many replies it drafts.
    fn drafts(&self) -> usize {
        match self.thinking {
            Thinking::Plain | Thinking::Quick => 1,
            _ => self.ensemble.candidates.clamp(1, Ensemble::MAX_CANDIDATES),
        }
    }

    fn field(
        &self,
        section: &str,
        name: &str,
        context: &Value,
        max_tokens: usize,
    ) -> Result<Field, Error> {
        let render = |suffix| (self.prompts).render(&format!("{section}.{name}{suffix}"), context);
        Ok(Field::new(name, render("")?, render("_stem")?, max_tokens))
    }

    fn choice(
        &self,
        section: &str,
        name: &str,
        context: &Value,
        of: Shape,
    ) -> Result<Field, Error> {
        Ok((self.field(section, name, context, OPTION_TOKENS)?).shaped(of))
    }

    /// The odds of each option of each of `fields`. Whatever the model leaves out is 0.
    async fn weigh(
        &self,
        place: (Stage, &View, Log),
        request: Text,
        fields: &[Field],
    ) -> Result<Vec<Vec<f32>>, Error> {
        let weigh = |mut call: Call| {
            call.temperature = 0.;
            self.model.weigh(call, fields.into())
        };
        let mut all = self.ask(place, request, weigh).await?;
        all.resize(fields.len(), Vec::new());
        for (odds, field) in all.iter_mut().zip(fields) {
            odds.resize(field.options().len(), 0.);
            let wild = odds.iter_mut().filter(|it| !(0.0..=1.).contains(*it));
            wild.for_each(|it| *it = 0.);
        }
        Ok(all)
    }

    /// The odds of the options of each of `section`'s `questions`, on that section's own log.
    async fn weigh_alone(
        &self,
        (stage, view, section): (Stage, &View, &'static str),
        context: &Value,
        questions: Vec<(&'static str, Shape)>,
    ) -> Result<Vec<Vec<f32>>, Error> {
        let field = |(name, shape)| self.choice(section, name, context, shape);
        let fields: Vec<_> = questions.into_iter().map(field).collect::<Result<_, _>>()?;
        let request = (self.prompts).render(&format!("{section}.request"), context)?;
        (self.weigh((stage, view, Log::Alone(section)), request, &fields)).await
    }

    /// A call on one of the agent's logs, with `lines` past lines at most.
    fn call(&self, stage: Stage, view: &View, log: Log, lines: usize) -> Result<Call, Error> {
        self.meter.check()?;
        let owner = match log {
            Log::Reading | Log::Blank | Log::Act | Log::Alone("terms" | "way_out" | "filter") => {
                format!("{log:?}")
            }
            _ => format!("{:?}/{}/{log:?}", self.agent, view.persona.name),
        };
        Ok(Call {
            temperature: ANALYSIS_TEMPERATURE,
            seed: derive_seed(self.seed, stage as u8),
            priority: self.priority,
            meter: self.meter.clone(),
            log: derive_seed(0, owner),
            ..Call::new(stage, view.log(log, &self.prompts, lines)?, Text::default())
        })
    }

    /// Makes `request` with as many past lines, or examples, as the model has room for.
    async fn ask<T, F>(
        &self,
        (stage, view, log): (Stage, &View, Log),
        request: Text,
        ask: impl Fn(Call) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut lines = MOST_LINES;
        loop {
            let mut call = self.call(stage, view, log, lines)?;
            call.request = request.clone();
            let fewer = match log {
                Log::Reading | Log::Lookup | Log::Alone(_) => (lines > 0).then_some(0),
                _ => Some(view.history.recent(lines).len() / 2).filter(|&it| it > 0),
            };
            match (ask(call).await, fewer) {
                (Err(error), Some(fewer)) if error.kind() == ErrorKind::ContextFull => {
                    lines = fewer
                }
                (answer, _) => return answer,
            }
        }
    }
}

/// The option that stands for a text: only its start, so that a server need not write out a long one.
fn option_for(text: &str) -> String {
    let start = String::from_iter(text.trim().chars().take(OPTION_CHARACTERS));
    Text::from_iter([Segment::Untrusted(start.trim_end().into())]).to_string()
}

/// The first of each that there is.
fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in all {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// The index of the best odds. The earliest wins a tie.
fn likeliest(odds: &[f32]) -> usize {
    let best = (0..odds.len())
        .rev()
        .max_by(|&a, &b| odds[a].total_cmp(&odds[b]));
    best.unwrap_or(0)
}
