use std::{
    collections::VecDeque,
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
    /// For a redraft: the last turn's candidates, from those that it left over.
    spare: Option<Vec<[String; 2]>>,
    /// Each a cue, a field's name and its value.
    values: Vec<[String; 3]>,
    context: Option<usize>,
    warmed: Vec<String>,
    waiting: Vec<Waker>,
    asked: Vec<(Stage, String)>,
}

impl ScriptedModel {
    /// Queues one turn's candidates, each an emotion and a line. Drafts beyond them come out empty,
    /// and a redraft gets those left over, or else the same again. With no turn queued, the model makes up numbered lines.
    pub fn queue<'a>(&self, candidates: impl IntoIterator<Item = (&'a str, &'a str)>) -> &Self {
        let candidates = candidates
            .into_iter()
            .map(|(emotion, line)| [emotion.into(), line.into()]);
        self.script().turns.push_back(candidates.collect());
        self
    }

    /// Scores each text by `judge`, which also gets the question's index in its call. Otherwise all
    /// score 1.
    pub fn judge_by(&self, judge: impl Fn(&str, usize) -> f32 + Send + 'static) -> &Self {
        self.script().judge = Some(Box::new(judge));
        self
    }

    /// Fills in every field called `name` with `value`, such as an action's argument. Otherwise a
    /// choice gets its first option, a line that holds the `price` is read as an offer, and the agent `agrees`
    /// to each action, whose field has its name.
    pub fn fill_in(&self, name: &str, value: &str) -> &Self {
        self.fill_in_after("", name, value)
    }

    /// The same, but only where the request, a stem or the draft's line holds `cue`. The latest rule wins.
    /// A reading's fields are `move` and `price`. The checks on a draft are `number`, `act` and `secret`, and
    /// it takes leave if its `leaves` is `yes` and its `act` is `leaves`. A shop reads `item`, `quantity`, `side`
    /// and `per`, a yes has its `terms`, and the filter asks for `content`. The others are `way_out`,
    /// `suggestion` and `remark`.
    pub fn fill_in_after(&self, cue: &str, name: &str, value: &str) -> &Self {
        (self.script().values).push([cue, name, value].map(String::from));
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
    pub fn be_slow(&self) -> &Self {
        self.script().is_slow = true;
        self
    }

    /// Refuses a log of more than this many characters, as a model with a full context does.
    pub fn limit_context(&self, characters: usize) -> &Self {
        self.script().context = Some(characters);
        self
    }

    /// Each log that it was asked to read ahead.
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

impl Script {
    fn value(&self, name: &str, text: &str) -> Option<&String> {
        let mut rules = self.values.iter();
        let rule = rules.rfind(|[cue, field, _]| field == name && text.contains(cue));
        rule.map(|[.., value]| value)
    }

    fn fill(&self, field: &Field, text: &str) -> String {
        let made_up = || match &field.shape {
            Shape::Words => format!("scripted {}", field.name),
            Shape::OneOf(options) if options.first().is_some_and(|it| it == "waits") => {
                "agrees".into()
            }
            Shape::OneOf(options) => options.first().cloned().unwrap_or_default(),
            Shape::Integer | Shape::Number => "1".into(),
        };
        (self.value(&field.name, text).cloned()).unwrap_or_else(made_up)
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
            let is_retry = call.is_retry;
            self.receive(call, drafts.iter().flatten().flat_map(texts_of).collect())
                .await?;
            let mut script = self.script();
            let queued = match is_retry {
                true => script.spare.take(),
                false => script.turns.pop_front_if(|_| is_reply),
            };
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
                _ if is_reply => script.fill(field, &reply[1]),
                _ => script.fill(field, &field.stem.to_string()),
            };
            let values = drafts.iter().map(|it| it.iter().map(&mut value).collect());
            let values: Vec<Vec<String>> = values.collect();
            let used = (drafts.iter().flatten()).filter(|it| it.name.starts_with("line"));
            let used = used.count();
            script.spare = queued.map(|it| it[if it.len() > used { used } else { 0 }..].into());
            drop(script);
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
            let stems = String::from_iter(fields.iter().map(|it| it.stem.to_string()));
            let (request, is_reading) = (
                call.request.to_string() + &stems,
                call.stage == Stage::Reading,
            );
            self.receive(call, fields.iter().flat_map(texts_of).collect())
                .await?;
            let script = self.script();
            let is_offer = (script.value("price", &request))
                .is_some_and(|price| fields.iter().any(|it| it.options().contains(price)));
            let value = |field: &Field| match script.value(&field.name, &request) {
                None if is_reading && is_offer && field.name == "move" => "offer".into(),
                _ => script.fill(field, &request),
            };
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
