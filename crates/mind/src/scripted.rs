use std::{
    collections::VecDeque,
    fmt, future,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Poll, Waker},
};

use crate::{
    Answer, Author, Call, Draft, Error, Field, LanguageModel, Stage, Stream, Text, Wording,
};

/// A language model for tests. It says what it was given, and records what it was asked.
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

    /// Scores each text by `judge`, which also gets the question's index. Otherwise all score 1.
    pub fn judge_by(&self, judge: impl Fn(&str, usize) -> f32 + Send + 'static) -> &Self {
        self.script().judge = Some(Box::new(judge));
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

    /// Each call so far, with every word of it that a real model would read.
    pub fn asked(&self) -> Vec<(Stage, String)> {
        self.script().asked.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn receive(&self, call: Call, extras: Vec<&Text>) -> Result<(), Error> {
        let mut prompt = call.prompt.with(Author::User, call.request);
        extras
            .into_iter()
            .for_each(|text| prompt.push(Author::User, text.clone()));
        self.script().asked.push((call.stage, prompt.to_string()));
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
            let seed = call.seed % 1000;
            self.receive(call, drafts.iter().flatten().flat_map(texts_of).collect())
                .await?;
            let queued = self.script().turns.pop_front();
            let values = (0..drafts.len()).map(|draft| match &queued {
                Some(queued) => queued.get(draft).cloned().unwrap_or_default(),
                None => ["calm".into(), format!("Line {seed}, draft {draft}.")],
            });
            let values: Vec<Vec<String>> = values.map(Vec::from).collect();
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
            Ok(fields
                .iter()
                .map(|field| format!("scripted {}", field.name))
                .collect())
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
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("ScriptedModel").finish_non_exhaustive()
    }
}
