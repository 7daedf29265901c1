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
mod writer;

use std::{
    fmt, mem,
    path::PathBuf,
    sync::LazyLock,
    thread::{self, JoinHandle},
};

use crossbeam_channel::Sender;
use llama_cpp_2::{
    LogOptions,
    llama_backend::LlamaBackend,
    model::{LlamaModel, params::LlamaModelParams},
};
use resonant_mind::{
    Answer, Call, Draft, Error, ErrorKind, Field, LanguageModel, Priority, Stream, Usage, Wording,
};
use resonant_store::Store;
use thread_priority::ThreadPriority;
use tokio::sync::{Semaphore, mpsc};

pub(crate) use self::presets::locate;
use self::{
    engine::Engine,
    queue::{Halt, Job, Shift},
    reader::Reader,
    vocabulary::Novelty,
};
use crate::EmbeddedModel;

/// The most calls that wait for the context.
const MAX_WAITING: usize = 256;
/// On a scale from 0 to 99, where a thread starts at about 50.
const BELOW_THE_GAME: u8 = 36;

/// A process may have only one.
static BACKEND: LazyLock<Result<LlamaBackend, String>> = LazyLock::new(|| {
    llama_cpp_2::send_logs_to_tracing(LogOptions::default().with_logs_enabled(false));
    LlamaBackend::init().map_err(|cause| cause.to_string())
});

/// A GGUF model, loaded.
pub struct Embedded {
    path: PathBuf,
    uses_gpu: bool,
    places: Semaphore,
    jobs: Sender<Job>,
    /// Declared after `jobs`, so that the queue closes before the thread is joined.
    _worker: Worker,
}

struct Worker(Option<JoinHandle<()>>);

impl Drop for Worker {
    /// llama.cpp crashes if the process exits under it. No call is alive by now, so the wait is one
    /// chunk of tokens at most.
    fn drop(&mut self) {
        if let Some(Err(_)) = self.0.take().map(JoinHandle::join) {
            tracing::error!("the language model's thread panicked");
        }
    }
}

impl Embedded {
    /// Downloads it first if need be.
    pub fn load(settings: &EmbeddedModel, store: &Store) -> Result<Self, Error> {
        let presets::Located { path, reader } = locate(&settings.name, store)?;
        let backend = BACKEND
            .as_ref()
            .map_err(ErrorKind::ModelFailed.about("llama.cpp"))?;
        let uses_gpu = settings.uses_gpu(backend);
        // The weights are repacked for the CPU, so a memory map would hold them twice.
        let parameters = LlamaModelParams::default()
            .with_use_mmap(false)
            .with_n_gpu_layers(settings.gpu_layers.min(i32::MAX as u32));
        let model = LlamaModel::load_from_file(backend, &path, &parameters).map_err(|_| {
            let message = format!(
                "{} is damaged, or is not a GGUF model that llama.cpp knows",
                path.display()
            );
            Error::new(ErrorKind::ModelCorrupt, message)
        })?;

        let (jobs, arrivals) = crossbeam_channel::unbounded();
        let (report, started) = crossbeam_channel::bounded(1);
        let reader = reader.map(Reader::new).transpose()?;
        let settings = settings.clone();
        let work = move || match Engine::new(backend, &model, &settings, reader) {
            Ok(engine) => {
                report.send(Ok(())).ok();
                give_way_to_the_game();
                queue::serve(engine, &arrivals);
            }
            Err(error) => drop(report.send(Err(error))),
        };
        let thread = thread::Builder::new()
            .name("resonant llama".into())
            .spawn(work);
        let worker = Worker(Some(
            thread.map_err(ErrorKind::Io.about("cannot start a thread"))?,
        ));
        started
            .recv()
            .map_err(|_| stopped())?
            .map_err(|error| error.about(path.display()))?;
        Ok(Self {
            path,
            uses_gpu,
            places: Semaphore::new(MAX_WAITING),
            jobs,
            _worker: worker,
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
            let (asker, mut has_started) = (reply.clone(), false);
            let run = move |engine: &mut Engine, shift: &mut Shift| {
                let mut usage = Usage::default();
                usage.calls = u64::from(!mem::replace(&mut has_started, true));
                shift.count(usage);
                let allowed = shift.call.meter.check().map_err(Halt::from);
                match allowed.and_then(|()| work(engine, shift)) {
                    Ok(value) => drop(reply.try_send(Ok(value))),
                    Err(Halt::Failed(error)) => drop(reply.try_send(Err(error))),
                    Err(Halt::Cancelled) => {}
                    Err(Halt::Outranked) => return false,
                }
                true
            };
            let job = Job {
                call,
                is_wanted: Box::new(move || !asker.is_closed()),
                run: Box::new(run),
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

/// The threads that llama.cpp starts from this one inherit its priority, so a frame or a voice gets
/// a core at once, even where there is none to spare.
fn give_way_to_the_game() {
    let priority = BELOW_THE_GAME.try_into().map(ThreadPriority::Crossplatform);
    if let Ok(Err(cause)) = priority.map(ThreadPriority::set_for_current) {
        tracing::debug!("the language model keeps the game's priority: {cause}");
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
        !self.uses_gpu
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Embedded").field(&self.path).finish()
    }
}
