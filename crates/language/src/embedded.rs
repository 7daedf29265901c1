//! llama.cpp, on a thread of its own, because a context borrows its model and decodes one batch at
//! a time.

mod cache;
mod chat;
mod convert;
mod engine;
mod gguf;
mod writer;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::LazyLock,
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Receiver, Sender};
use llama_cpp_2::{
    LogOptions,
    llama_backend::LlamaBackend,
    model::{LlamaModel, params::LlamaModelParams},
};
use resonant_mind::{
    Answer, Call, Draft, Error, ErrorKind, Field, LanguageModel, Priority, Stream, Text,
};
use resonant_store::Store;
use tokio::sync::oneshot;

use self::{
    engine::{Engine, Halt, Wanted},
    gguf::Precision,
    writer::Novelty,
};
use crate::EmbeddedModel;

/// Each preset's name, its model in the manifest, and the precision that it runs at.
const PRESETS: [(&str, &str, Precision); 3] = [
    ("default", "smollm2-1.7b", Precision::Q4),
    ("small", "smollm2-360m", Precision::Q8),
    ("tiny", "smollm2-135m", Precision::Q8),
];

/// A process may have only one.
static BACKEND: LazyLock<Result<LlamaBackend, String>> = LazyLock::new(|| {
    llama_cpp_2::send_logs_to_tracing(LogOptions::default().with_logs_enabled(false));
    LlamaBackend::init().map_err(|cause| cause.to_string())
});

pub(crate) fn locate(name: &str, store: &Store) -> Result<PathBuf, Error> {
    if let Some(&(_, id, precision)) = PRESETS.iter().find(|(preset, ..)| *preset == name) {
        const FILE: &str = "model.gguf";
        let folder = store.fetch_converted(id, precision.name(), |sources, out, report| {
            convert::to_gguf(sources, &out.join(FILE), precision, report)
                .map_err(ErrorKind::Io.about(format_args!("cannot convert {id}")))
        })?;
        return Ok(folder.join(FILE));
    }
    let on_hub = name.strip_prefix("hf:").and_then(|name| {
        let (at, _) = name.match_indices('/').nth(1)?;
        Some((&name[..at], &name[at + 1..]))
    });
    match on_hub {
        Some((repo, path)) => store.fetch_from_hub(repo, path),
        None if Path::new(name).is_file() => Ok(name.into()),
        None => Err(Error::new(
            ErrorKind::ModelMissing,
            format!(
                "the model {name} is not a file, a preset (default, small, tiny) or hf:owner/repo/file.gguf"
            ),
        )),
    }
}

struct Job {
    priority: Priority,
    run: Box<dyn FnOnce(&mut Engine) + Send>,
}

pub(crate) struct Embedded {
    path: PathBuf,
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
    pub fn load(settings: &EmbeddedModel, store: &Store) -> Result<Self, Error> {
        let path = locate(&settings.name, store)?;
        let backend = BACKEND
            .as_ref()
            .map_err(ErrorKind::ModelFailed.about("llama.cpp"))?;
        // The weights are repacked for the CPU, so a memory map would hold them twice.
        let parameters = LlamaModelParams::default().with_use_mmap(false);
        let model = LlamaModel::load_from_file(backend, &path, &parameters).map_err(|_| {
            let message = format!(
                "{} is damaged, or is not a GGUF model that llama.cpp knows",
                path.display()
            );
            Error::new(ErrorKind::ModelCorrupt, message)
        })?;

        let (jobs, queue) = crossbeam_channel::unbounded();
        let (report, started) = crossbeam_channel::bounded(1);
        let settings = settings.clone();
        let work = move || match Engine::new(backend, &model, &settings) {
            Ok(engine) => {
                report.send(Ok(())).ok();
                serve(engine, &queue);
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
            jobs,
            _worker: worker,
        })
    }

    fn submit<T: Send + 'static>(
        &self,
        priority: Priority,
        work: impl FnOnce(&mut Engine, Wanted) -> Result<T, Halt> + Send + 'static,
    ) -> Answer<'_, T> {
        let (reply, answer) = oneshot::channel();
        let run = Box::new(
            move |engine: &mut Engine| match work(engine, &|| !reply.is_closed()) {
                Ok(value) => drop(reply.send(Ok(value))),
                Err(Halt::Failed(error)) => drop(reply.send(Err(error))),
                Err(Halt::Cancelled) => {}
            },
        );
        Box::pin(async move {
            self.jobs
                .send(Job { priority, run })
                .map_err(|_| stopped())?;
            answer.await.map_err(|_| stopped())?
        })
    }
}

fn serve(mut engine: Engine, queue: &Receiver<Job>) {
    let mut waiting = Vec::new();
    loop {
        if waiting.is_empty() {
            waiting.extend(queue.recv());
        }
        waiting.extend(queue.try_iter());
        let Some(next) = (0..waiting.len())
            .rev()
            .max_by_key(|&index| waiting[index].priority)
        else {
            return;
        };
        (waiting.remove(next).run)(&mut engine);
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
        self.submit(call.priority, move |engine, wanted| {
            engine.write(&call, &drafts, Novelty::Required, stream.as_ref(), wanted)
        })
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        let drafts: Vec<Draft> = fields.into_iter().map(|field| vec![field]).collect();
        self.submit(call.priority, move |engine, wanted| {
            Ok(engine
                .write(&call, &drafts, Novelty::Optional, None, wanted)?
                .concat())
        })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Text>,
        questions: Vec<Text>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        self.submit(call.priority, move |engine, wanted| {
            engine.judge(&call, &texts, &questions, wanted)
        })
    }

    fn is_slow(&self) -> bool {
        !BACKEND
            .as_ref()
            .is_ok_and(LlamaBackend::supports_gpu_offload)
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Embedded").field(&self.path).finish()
    }
}
