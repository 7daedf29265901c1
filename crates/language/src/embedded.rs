//! llama.cpp, on a thread of its own, because a context borrows its model and decodes one batch at
//! a time.

mod cache;
mod chat;
pub(crate) mod convert;
mod engine;
pub(crate) mod gguf;
mod options;
mod pool;
mod presets;
mod queue;
mod reader;
mod vocabulary;
mod worker;
mod writer;

use std::{fmt, mem, path::PathBuf};

use crossbeam_channel::Sender;
use resonant_mind::{
    Answer, Call, Draft, Error, ErrorKind, Field, LanguageModel, Priority, Stream, Usage, Wording,
};
use resonant_store::Store;
use tokio::sync::{Semaphore, mpsc};

pub(crate) use self::presets::locate;
use self::{
    engine::Engine,
    queue::{Halt, Job, Shift},
    vocabulary::Novelty,
    worker::Worker,
};
use crate::EmbeddedModel;

/// The most calls that wait for the context.
const MAX_WAITING: usize = 256;

/// A GGUF model, loaded.
pub struct Embedded {
    path: PathBuf,
    places: Semaphore,
    jobs: Sender<Job>,
    /// Declared after `jobs`, so that the queue closes before the thread is joined.
    worker: Worker,
}

impl Embedded {
    /// Downloads it first if need be.
    pub fn load(settings: &EmbeddedModel, store: &Store) -> Result<Self, Error> {
        // A machine that cannot run it is found out before gigabytes are downloaded.
        let llama = resonant_llama::start(store)?;
        let model = locate(&settings.name, store)?;
        let (jobs, arrivals) = crossbeam_channel::unbounded();
        Ok(Self {
            path: model.path.clone(),
            places: Semaphore::new(MAX_WAITING),
            worker: Worker::start(llama, model, settings, arrivals)?,
            jobs,
        })
    }

    /// What the reader's heads would see of the call's request, for training them.
    pub fn features(&self, call: Call) -> Answer<'_, Vec<f32>> {
        self.submit(call, |engine, shift| engine.features(shift))
    }

    fn submit<T: Send + 'static>(
        &self,
        call: Call,
        mut work: impl FnMut(&mut Engine, &mut Shift) -> Result<T, Halt> + Send + 'static,
    ) -> Answer<'_, T> {
        Box::pin(async move {
            // NPCs among themselves cannot crowd a player out.
            let place = self.places.try_acquire();
            if place.is_err() && call.priority < Priority::Player {
                let message = format!("{MAX_WAITING} calls are waiting for the language model");
                return Err(Error::new(ErrorKind::Busy, message));
            }
            let (reply, mut answer) = mpsc::channel(1);
            let (asker, refusal, mut has_started) = (reply.clone(), reply.clone(), false);
            let run = move |engine: &mut Engine, shift: &mut Shift| {
                let mut usage = Usage::default();
                usage.calls = u64::from(!mem::replace(&mut has_started, true));
                shift.count(usage);
                shift.call.meter.check()?;
                reply.try_send(Ok(work(engine, shift)?)).ok();
                Ok(())
            };
            let job = Job {
                call,
                is_wanted: Box::new(move || !asker.is_closed()),
                run: Box::new(run),
                fail: Box::new(move |error| drop(refusal.try_send(Err(error)))),
            };
            self.jobs.send(job).map_err(|_| stopped())?;
            answer.recv().await.ok_or_else(stopped)?
        })
    }

    fn write(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        novelty: Novelty,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        let mut writers = Vec::new();
        self.submit(call, move |engine, shift| {
            if writers.is_empty() {
                writers = engine.writers(shift.call, &drafts, novelty)?;
            }
            engine.write(&mut writers, stream.as_ref(), shift)?;
            Ok(writers.iter().map(|it| it.values().to_vec()).collect())
        })
    }
}

fn stopped() -> Error {
    Error::new(
        ErrorKind::ModelFailed,
        "the language model's thread has stopped",
    )
}

impl LanguageModel for Embedded {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        self.write(call, drafts, Novelty::Required, stream)
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        let drafts = fields.into_iter().map(|field| vec![field]).collect();
        let written = self.write(call, drafts, Novelty::Optional, None);
        Box::pin(async { Ok(written.await?.concat()) })
    }

    fn weigh(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        self.submit(call, move |engine, shift| engine.weigh(&fields, shift))
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        self.submit(call, move |engine, shift| {
            engine.judge(&texts, &questions, shift)
        })
    }

    fn warm(&self, call: Call) -> Answer<'_, ()> {
        self.submit(call, |engine, shift| engine.warm(shift))
    }

    fn is_slow(&self) -> bool {
        !self.worker.placement().is_all_on_gpu()
    }

    fn runs_on(&self) -> Option<String> {
        Some(self.worker.placement().to_string())
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Embedded").field(&self.path).finish()
    }
}
