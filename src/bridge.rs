//! The only module that knows tokio and crossbeam-channel.
//!
//! A [`Job`] lives in a component of the entity that wants its results, and has a channel of its
//! own. Dropping it cancels the work, so a stale result has nowhere to arrive.

use std::{
    fmt,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, Sender};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Quitting;
use tokio::{
    runtime::{Builder, Runtime},
    sync::{Mutex, OwnedMutexGuard},
    task::AbortHandle,
    time::timeout,
};

/// Our own work gives up within moments of [`Quitting`]. This bounds a game's own model, or a read
/// from a hub that has fallen silent.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(30);

#[derive(Resource)]
pub(crate) struct Bridge {
    /// Only `drop` takes it.
    runtime: Option<Runtime>,
    started: AtomicU64,
    ended: Arc<AtomicU64>,
    turnstile: Option<Arc<Mutex<()>>>,
    /// Each job and each piece of detached work holds a clone.
    working: Arc<()>,
    quitting: Quitting,
}

impl Bridge {
    /// Runs `work`. Whatever it sends, and then its error if it fails, come out of the job.
    pub fn spawn<T, F>(&self, work: impl FnOnce(Outbox<T>) -> F) -> Job<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let (sender, receiver) = crossbeam_channel::unbounded();
        let work = work(Outbox(sender.clone()));
        self.started.fetch_add(1, Ordering::SeqCst);
        let ending = Ending {
            sender,
            outcome: None,
            ended: self.ended.clone(),
            _working: self.working.clone(),
        };
        let task = self.runtime().spawn(async move { ending.with(work.await) });
        Job {
            receiver,
            task: task.abort_handle(),
        }
    }

    /// Runs `work` for its one result.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Job<T> {
        self.spawn(|outbox| async move { work.await.map(|value| outbox.send(value)) })
    }

    /// Runs blocking work that nothing but quitting waits for.
    pub fn detach(&self, work: impl FnOnce() + Send + 'static) {
        let token = self.working.clone();
        self.runtime().spawn_blocking(move || {
            work();
            drop(token);
        });
    }

    /// Makes [`Bridge::turnstile`] let one job through at a time.
    pub fn keep_order(&mut self) {
        self.turnstile = Some(default());
    }

    /// Waits until the jobs that were started earlier have let go of theirs, if order is kept.
    /// llama.cpp's rounding depends on the order of its calls, so a seeded run needs that.
    pub fn turnstile(&self) -> impl Future<Output = Option<OwnedMutexGuard<()>>> + use<> {
        let turnstile = self.turnstile.clone();
        async { Some(turnstile?.lock_owned().await) }
    }

    /// Counts as a job until it is dropped, for work that runs on a thread of its own.
    pub fn ticket(&self) -> Ticket {
        self.started.fetch_add(1, Ordering::SeqCst);
        Ticket(self.ended.clone())
    }

    /// How many jobs were ever started.
    pub fn started(&self) -> u64 {
        self.started.load(Ordering::SeqCst)
    }

    /// Whether every job has sent all that it will.
    pub fn is_idle(&self) -> bool {
        self.ended.load(Ordering::SeqCst) == self.started()
    }

    /// How many jobs and pieces of detached work are under way.
    #[cfg(feature = "pacing")]
    pub fn working(&self) -> usize {
        Arc::strong_count(&self.working) - 1
    }

    fn runtime(&self) -> &Runtime {
        self.runtime
            .as_ref()
            .expect("the runtime lives until the bridge is dropped")
    }
}

impl Default for Bridge {
    fn default() -> Self {
        let quitting = Quitting::default();
        let heeded = quitting.clone();
        // Models compute on threads of their own, so one worker is enough to drive their futures.
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("resonant")
            .on_thread_start(move || heeded.heed())
            .enable_all()
            .build();
        Self {
            runtime: Some(runtime.expect("a process that runs Bevy can start a thread")),
            started: default(),
            ended: default(),
            turnstile: None,
            working: default(),
            quitting,
        }
    }
}

impl Drop for Bridge {
    /// No work outlives it, since a native library crashes if the process ends under it.
    fn drop(&mut self) {
        self.quitting.begin();
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(LONGEST_SHUTDOWN);
        }
    }
}

/// Runs blocking work with the models on a thread that the app waits for when it quits.
pub fn run_errand(world: &World, work: impl FnOnce() + Send + 'static) {
    world.resource::<Bridge>().detach(work);
}

/// Runs a model's blocking call from within a job.
pub(crate) async fn blocking<T: Send + 'static>(
    call: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(call)
        .await
        .map_err(ErrorKind::ModelFailed.about("a model crashed"))?
}

/// Runs `work` to its end on this thread, for a caller that has no [`Bridge`].
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let runtime = Builder::new_current_thread().enable_all().build();
    (runtime.map_err(ErrorKind::Io.about("cannot start a runtime"))?).block_on(async {
        let mut work = pin!(work);
        loop {
            Quitting::check()?;
            if let Ok(outcome) = timeout(Quitting::GLANCE, &mut work).await {
                return outcome;
            }
        }
    })
}

/// Work in progress, which is cancelled when this is dropped.
pub(crate) struct Job<T> {
    receiver: Receiver<Result<T, Error>>,
    task: AbortHandle,
}

impl<T> Job<T> {
    /// The next result that has arrived. Never blocks.
    pub fn poll(&self) -> Option<Result<T, Error>> {
        self.receiver.try_recv().ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl<T> fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Job").finish_non_exhaustive()
    }
}

/// See [`Bridge::ticket`].
#[derive(Debug)]
pub(crate) struct Ticket(Arc<AtomicU64>);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

/// The work's end of a [`Job`].
pub(crate) struct Outbox<T>(Sender<Result<T, Error>>);

impl<T> Outbox<T> {
    pub fn send(&self, value: T) {
        // Nobody listens to a job that was just cancelled.
        self.0.send(Ok(value)).ok();
    }
}

impl<T> Clone for Outbox<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Closes a job however it ends, so that a panic in a model cannot leave a turn stuck.
struct Ending<T> {
    sender: Sender<Result<T, Error>>,
    outcome: Option<Result<(), Error>>,
    ended: Arc<AtomicU64>,
    _working: Arc<()>,
}

impl<T> Ending<T> {
    fn with(mut self, outcome: Result<(), Error>) {
        self.outcome = Some(outcome);
    }
}

impl<T> Drop for Ending<T> {
    fn drop(&mut self) {
        let crashed = || Err(Error::new(ErrorKind::ModelFailed, "a model crashed"));
        if let Err(error) = self.outcome.take().unwrap_or_else(crashed) {
            self.sender.send(Err(error)).ok();
        }
        self.ended.fetch_add(1, Ordering::SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quitting_calls_off_blocking_work_and_waits_for_it() {
        let (bridge, (sender, steps)) = (Bridge::default(), crossbeam_channel::unbounded());
        let work = move || {
            sender.send("begun").unwrap();
            block_on(std::future::pending::<Result<(), _>>()).unwrap_err();
            std::thread::sleep(Duration::from_millis(700));
            sender.send("ended").unwrap();
            Ok(())
        };
        let detached = work.clone();
        bridge.detach(move || drop(detached()));
        let _job = bridge.run(blocking(work));
        assert_eq!([steps.recv(), steps.recv()], [Ok("begun"); 2]);
        drop(bridge);
        assert_eq!(Vec::from_iter(steps.try_iter()), ["ended"; 2]);
    }
}
