use std::{
    collections::{HashMap, VecDeque},
    fmt, future,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Poll, Waker},
};

use crate::{
    Answer, Author, Call, Draft, Error, ErrorKind, Field, LanguageModel, Prompt, Shape, Stage,
    Stream, Text, Usage, Wording,
};

/// A language model for tests. It says what it was given, and records what it was asked. Each word
/// of a prompt counts as a token.
///
/// Clones share one script, so a test keeps one and gives the other to the app.
#[derive(Clone, Default)]
pub struct ScriptedModel(Arc<Mutex<Script>>);

#[derive(Default)]
struct Script {
    turns: VecDeque<Vec<[String; 2]>>,
    judge: Option<Box<dyn Fn(&str, usize) -> f32 + Send>>,
    failures: Vec<(Stage, Error)>,
    held: Option<Stage>,
    is_slow: bool,
    values: HashMap<String, String>,
    context: Option<usize>,
    warmed: Vec<String>,
    waiting: Vec<Waker>,
    asked: Vec<(Stage, String)>,
}

impl ScriptedModel {
    /// Queues one turn's candidates, each an emotion and a line. Drafts beyond them come out empty.
    /// With no turn queued, the model makes up numbered lines.
    pub fn queue<'a>(&self, candidates: impl IntoIterator<Item = (&'a str, &'a str)>) -> &Self {
        let candidates = candidates
            .into_iter()
            .map(|(emotion, line)| [emotion.into(), line.into()]);
        self.script().turns.push_back(candidates.collect());
        self
    }

    /// Scores each text by `judge`, which also gets the question's index in its call. Otherwise all score 1.
    pub fn judge_by(&self, judge: impl Fn(&str, usize) -> f32 + Send + 'static) -> &Self {
        self.script().judge = Some(Box::new(judge));
        self
    }

    /// Fills in every field called `name` with `value`, such as an action's argument.
    pub fn fill_in(&self, name: &str, value: &str) -> &Self {
        self.script().values.insert(name.into(), value.into());
        self
    }

    /// Fails the next call of `stage`.
    pub fn fail(&self, stage: Stage, error: Error) -> &Self {
        self.script().failures.push((stage, error));
        self
    }

    /// Leaves the calls of `stage` unanswered until [`ScriptedModel::release`].
    pub fn hold(&self, stage: Stage) -> &Self {
        self.script().held = Some(stage);
        self
    }

    /// Answers the calls that are being held.
    pub fn release(&self) {
        let mut script = self.script();
        script.held = None;
        script.waiting.drain(..).for_each(Waker::wake);
    }

    /// Has it pass for a model on a CPU, which is asked less at a time.
    #[doc(hidden)]
    pub fn be_slow(&self) -> &Self {
        self.script().is_slow = true;
        self
    }

    /// Refuses a log of more than this many characters, as a model with a full context does.
    #[doc(hidden)]
    pub fn limit_context(&self, characters: usize) -> &Self {
        self.script().context = Some(characters);
        self
    }

    /// Each log that it was asked to read ahead.
    #[doc(hidden)]
    pub fn warmed(&self) -> Vec<String> {
        self.script().warmed.clone()
    }

    /// Each call so far, with every word of it that a real model would read.
    pub fn asked(&self) -> Vec<(Stage, String)> {
        self.script().asked.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fit(&self, log: &Prompt) -> Result<(), Error> {
        match self.script().context {
            Some(most) if log.to_string().len() > most => Err(Error::new(
                ErrorKind::ContextFull,
                "the scripted context is full",
            )),
            _ => Ok(()),
        }
    }

    async fn receive(&self, call: Call, extras: Vec<&Text>) -> Result<(), Error> {
        self.fit(&call.prompt)?;
        let mut prompt = call.prompt.with(Author::User, call.request);
        extras
            .into_iter()
            .for_each(|text| prompt.push(Author::User, text.clone()));
        let prompt = prompt.to_string();
        let read = prompt.split_whitespace().count() as u64;
        (call.meter).record(
            call.stage,
            Usage {
                calls: 1,
                read,
                ..Usage::default()
            },
        );
        self.script().asked.push((call.stage, prompt));
        future::poll_fn(|context| {
            let mut script = self.script();
            if script.held == Some(call.stage) {
                script.waiting.push(context.waker().clone());
                return Poll::Pending;
            }
            let failure = script
                .failures
                .iter()
                .position(|(stage, _)| *stage == call.stage);
            Poll::Ready(failure.map_or(Ok(()), |index| Err(script.failures.remove(index).1)))
        })
        .await
    }
}

fn made_up(field: &Field) -> String {
    match &field.shape {
        Shape::Words => format!("scripted {}", field.name),
        Shape::OneOf(options) => options.first().cloned().unwrap_or_default(),
        Shape::Integer | Shape::Number => "1".into(),
    }
}

fn texts_of(field: &Field) -> [&Text; 2] {
    [&field.description, &field.stem]
}

impl LanguageModel for ScriptedModel {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        Box::pin(async move {
            let (seed, is_reply) = (call.seed % 1000, call.stage == Stage::Candidates);
            self.receive(call, drafts.iter().flatten().flat_map(texts_of).collect())
                .await?;
            let queued = self.script().turns.pop_front_if(|_| is_reply);
            let mut replies = (0..).map(|draft| match &queued {
                Some(queued) => queued.get(draft).cloned().unwrap_or_default(),
                None => ["calm".into(), format!("Line {seed}, draft {draft}.")],
            });
            let mut reply = <[String; 2]>::default();
            let mut value = |field: &Field| match field.name.split('_').next() {
                Some("emotion" | "tone") if is_reply => {
                    reply = replies.next().unwrap_or_default();
                    reply[0].clone()
                }
                Some("line") => reply[1].clone(),
                _ => made_up(field),
            };
            let values = drafts.iter().map(|it| it.iter().map(&mut value).collect());
            let values: Vec<Vec<String>> = values.collect();
            for (draft, values) in values.iter().enumerate() {
                for (field, value) in values.iter().enumerate() {
                    stream.iter().for_each(|stream| stream(draft, field, value));
                }
            }
            Ok(values)
        })
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        Box::pin(async move {
            self.receive(call, fields.iter().flat_map(texts_of).collect())
                .await?;
            let values = &self.script().values;
            let value = |it: &Field| values.get(&it.name).cloned().unwrap_or_else(|| made_up(it));
            Ok(fields.iter().map(value).collect())
        })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async move {
            self.receive(
                call,
                texts
                    .iter()
                    .chain(&questions)
                    .flat_map(|it| [&it.description, &it.stem])
                    .collect(),
            )
            .await?;
            let script = self.script();
            let score = |text: &Wording, question| {
                script
                    .judge
                    .as_ref()
                    .map_or(1., |judge| judge(&text.description.to_string(), question))
            };
            let scores = |text| {
                (0..questions.len())
                    .map(|question| score(text, question))
                    .collect()
            };
            Ok(texts.iter().map(scores).collect())
        })
    }

    fn warm(&self, call: Call) -> Answer<'_, ()> {
        self.script().warmed.push(call.prompt.to_string());
        Box::pin(future::ready(self.fit(&call.prompt)))
    }

    fn is_slow(&self) -> bool {
        self.script().is_slow
    }
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("ScriptedModel").finish_non_exhaustive()
    }
}
