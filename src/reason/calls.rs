//! A record of what a language model was asked, and what it answered.

use std::{
    fmt::Debug,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::{platform::time::Instant, prelude::Component};
use resonant_mind::{
    Answer, Author, Call, Draft, Field, LanguageModel, Meter, Stage, Stream, Text, Usage, Wording,
};
use serde::{Serialize, Serializer};

/// One call to a language model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CallRecord {
    /// The part of reasoning that asked.
    #[serde(serialize_with = "by_name")]
    pub stage: Stage,
    /// Every message, under its role.
    pub prompt: String,
    /// Each thing that was asked for after them: its description, which a server gets, and in brackets
    /// its stem, which the embedded model continues.
    pub asked: Vec<String>,
    /// The answer or the error, unless the call was cancelled.
    pub answer: Option<String>,
    /// Seconds from the end of the partner's line to its start. Thinking ahead makes them negative.
    pub start: f32,
    /// How long it took, with any wait in a queue.
    pub seconds: f32,
    /// Prompt tokens that had to be read.
    pub read: u64,
    /// Prompt tokens that a cache held.
    pub cached: u64,
    /// Tokens that were written.
    pub written: u64,
}

fn by_name<S: Serializer>(stage: &Stage, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&format_args!("{stage:?}"))
}

/// Has each turn of this conversation fill its [`CallLog`].
#[derive(Component, Debug, Default)]
pub(crate) struct KeepsCalls;

/// The calls that decided a turn. Clones share them.
#[derive(Clone, Component, Debug, Default)]
pub(crate) struct CallLog(Arc<Mutex<Vec<Entry>>>);

#[derive(Debug)]
struct Entry {
    stage: Stage,
    prompt: String,
    asked: Vec<String>,
    meter: Meter,
    began: Instant,
    outcome: Option<(Instant, String)>,
}

impl CallLog {
    pub fn around(self, model: Arc<dyn LanguageModel>) -> Arc<dyn LanguageModel> {
        Arc::new(Logged { model, log: self })
    }

    pub fn records(&self, since: Instant) -> Vec<CallRecord> {
        let between = |from, to: Instant| to.saturating_duration_since(from).as_secs_f32();
        let record = |entry: &Entry| {
            let (ended, answer) = entry.outcome.clone().unzip();
            let Usage {
                read,
                cached,
                written,
                ..
            } = entry.meter.total();
            CallRecord {
                stage: entry.stage,
                prompt: entry.prompt.trim_start().into(),
                asked: entry.asked.clone(),
                answer,
                start: between(since, entry.began) - between(entry.began, since),
                seconds: between(entry.began, ended.unwrap_or_else(Instant::now)),
                read,
                cached,
                written,
            }
        };
        self.entries().iter().map(record).collect()
    }

    fn note<'a, T: Debug + 'a>(
        &'a self,
        mut call: Call,
        asked: Vec<String>,
        ask: impl FnOnce(Call) -> Answer<'a, T>,
    ) -> Answer<'a, T> {
        call.meter = call.meter.branch();
        let prompt = call.prompt.clone().with(Author::User, call.request.clone());
        let index = {
            let mut entries = self.entries();
            entries.push(Entry {
                stage: call.stage,
                prompt: prompt.to_string(),
                asked,
                meter: call.meter.clone(),
                began: Instant::now(),
                outcome: None,
            });
            entries.len() - 1
        };
        let answer = ask(call);
        Box::pin(async move {
            let answer = answer.await;
            let shown = match &answer {
                Ok(values) => format!("{values:?}"),
                Err(error) => error.to_string(),
            };
            self.entries()[index].outcome = Some((Instant::now(), shown));
            answer
        })
    }

    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug)]
struct Logged {
    model: Arc<dyn LanguageModel>,
    log: CallLog,
}

impl LanguageModel for Logged {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        let asked = drafts.iter().flatten().map(of_field).collect();
        (self.log).note(call, asked, |it| self.model.generate(it, drafts, stream))
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        let asked = fields.iter().map(of_field).collect();
        self.log.note(call, asked, |it| self.model.fill(it, fields))
    }

    fn weigh(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        let with_options = |it| format!("{} ({})", of_field(it), it.options().join(", "));
        let asked = fields.iter().map(with_options).collect();
        self.log
            .note(call, asked, |it| self.model.weigh(it, fields))
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        let asked = texts.iter().chain(&questions);
        let asked = asked.map(|it| both(&it.description, &it.stem)).collect();
        (self.log).note(call, asked, |it| self.model.judge(it, texts, questions))
    }

    fn warm(&self, call: Call) -> Answer<'_, ()> {
        self.model.warm(call)
    }

    fn is_slow(&self) -> bool {
        self.model.is_slow()
    }
}

fn of_field(field: &Field) -> String {
    both(&field.description, &field.stem)
}

fn both(description: &Text, stem: &Text) -> String {
    match stem.segments() {
        [] => description.to_string(),
        _ => format!("{description} [{stem}]"),
    }
}
