//! The thread that holds the model: on a GPU if there is one that works, and otherwise on the CPU.

use std::{
    mem,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Receiver, Sender};
use resonant_llama::{Llama, Placement};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Quitting;
use thread_priority::ThreadPriority;

use super::{
    engine::Engine,
    presets::Located,
    queue::{self, Job},
    reader::Reader,
    stopped,
};
use crate::EmbeddedModel;

/// On a scale from 0 to 99, where a thread starts at about 50.
const BELOW_THE_GAME: u8 = 36;

pub(super) struct Worker {
    thread: Option<JoinHandle<()>>,
    placement: Arc<Mutex<Placement>>,
}

impl Worker {
    /// Returns once the model is loaded. The thread ends when nobody can send more jobs.
    pub fn start(
        llama: &'static Llama,
        model: Located,
        settings: &EmbeddedModel,
        arrivals: Receiver<Job>,
    ) -> Result<Self, Error> {
        let placement = Arc::new(Mutex::new(Placement::cpu(llama)));
        let (report, started) = crossbeam_channel::bounded(1);
        let host = Host {
            path: model.path,
            reader: model.reader,
            is_checked: model.is_checked,
            settings: settings.clone(),
            placement: placement.clone(),
            report: Some(report),
            arrivals,
            waiting: Vec::new(),
        };
        let quitting = Quitting::current();
        let thread = thread::Builder::new().name("resonant llama".into());
        let thread = thread.spawn(move || {
            quitting.heed();
            host.run(llama);
        });
        let worker = Self {
            thread: Some(thread.map_err(ErrorKind::Io.about("cannot start a thread"))?),
            placement,
        };
        started.recv().map_err(|_| stopped())??;
        Ok(worker)
    }

    pub fn placement(&self) -> Placement {
        let placement = self.placement.lock();
        placement.unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Worker {
    /// llama.cpp crashes if the process exits under it. No call is alive by now, so the wait is one
    /// chunk of tokens at most.
    fn drop(&mut self) {
        if let Some(Err(_)) = self.thread.take().map(JoinHandle::join) {
            tracing::error!("the language model's thread panicked");
        }
    }
}

struct Host {
    path: PathBuf,
    reader: Option<&'static [u8]>,
    is_checked: bool,
    settings: EmbeddedModel,
    placement: Arc<Mutex<Placement>>,
    /// Takes how the first load went.
    report: Option<Sender<Result<(), Error>>>,
    arrivals: Receiver<Job>,
    waiting: Vec<Job>,
}

impl Host {
    fn run(mut self, llama: &'static Llama) {
        let (tokens, layers) = (self.settings.context_tokens, self.settings.gpu_layers);
        let setback = match Placement::choose(llama, &self.path, tokens, layers) {
            Ok(best) if best.has_gpu() => match self.serve(&best) {
                Ok(()) => return,
                Err(error) => Some(format!("{best} has failed ({error})")),
            },
            chosen => chosen.err(),
        };
        if let Some(setback) = setback.filter(|_| Quitting::check().is_ok()) {
            tracing::warn!("{setback}, so the language model runs on the CPU");
        }
        let Err(error) = self.serve(&Placement::cpu(llama)) else {
            return;
        };
        match self.report {
            Some(report) => drop(report.send(Err(error))),
            None => (self.waiting.into_iter().chain(self.arrivals))
                .for_each(|job| (job.fail)(error.clone())),
        }
    }

    fn serve(&mut self, placement: &Placement) -> Result<(), Error> {
        let kind = match self.is_checked {
            true => ErrorKind::ModelFailed,
            false => ErrorKind::ModelCorrupt,
        };
        let path = self.path.display();
        let model = (placement.load(&self.path))
            .map_err(kind.about(format_args!("llama.cpp cannot load {path}")))?;
        let reader = self.reader.map(Reader::new).transpose()?;
        let engine = Engine::new(&model, placement, &self.settings, reader);
        let engine = engine.map_err(|error| error.about(path))?;
        *(self.placement.lock()).unwrap_or_else(PoisonError::into_inner) = placement.clone();
        if let Some(report) = self.report.take() {
            report.send(Ok(())).ok();
            // The model may outlive the app that loaded it.
            Quitting::default().heed();
            give_way_to_the_game();
        }
        let served = queue::serve(
            engine,
            &self.arrivals,
            &mut self.waiting,
            placement.has_gpu(),
        );
        served.map_err(|cause| {
            // The waiting jobs' samplers point into it, and a lost device cannot be freed.
            mem::forget(model);
            Error::new(ErrorKind::ModelFailed, cause)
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
