//! Decides which call the one context works on. A call gives way to a higher one between decodes,
//! and later carries on from where it was.

use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use resonant_mind::{Call, Error, ErrorKind, Priority, Usage};

use super::engine::Engine;

/// A turn's next call follows its last within this time, and lower work must not slip between them.
const GRACE: Duration = Duration::from_millis(30);

pub(super) struct Job {
    pub call: Call,
    /// Tells whether anyone still waits for the answer.
    pub is_wanted: Box<dyn Fn() -> bool + Send>,
    /// Gives the answer, unless it halts. It can then be run again, and carries on.
    pub run: Box<dyn FnMut(&mut Engine, &mut Shift) -> Result<(), Halt> + Send>,
    /// Gives an error for an answer.
    pub fail: Box<dyn Fn(Error) + Send>,
}

pub(super) enum Halt {
    Cancelled,
    Outranked,
    Failed(Error),
    /// The back end could not decode, for this reason.
    Broke(String),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// One call's time on the context.
pub(super) struct Shift<'a> {
    pub call: &'a Call,
    is_wanted: &'a dyn Fn() -> bool,
    arrivals: &'a Receiver<Job>,
    waiting: &'a mut Vec<Job>,
    counted_until: Instant,
}

impl Shift<'_> {
    /// Whether to decode more.
    pub fn proceed(&mut self) -> Result<(), Halt> {
        self.waiting.extend(self.arrivals.try_iter());
        if !(self.is_wanted)() {
            Err(Halt::Cancelled)
        } else if highest(self.waiting) > Some(self.call.priority) {
            Err(Halt::Outranked)
        } else {
            Ok(())
        }
    }

    /// Tells the meter of `usage`, and of the time since it was last told.
    pub fn count(&mut self, mut usage: Usage) {
        usage.time = self.counted_until.elapsed();
        self.counted_until += usage.time;
        self.call.meter.record(self.call.stage, usage);
    }
}

/// Runs jobs until nobody can send more. If the engine `has_understudy`, a back end that breaks ends
/// this early with its reason, and its job is still `waiting`.
pub(super) fn serve(
    mut engine: Engine,
    arrivals: &Receiver<Job>,
    waiting: &mut Vec<Job>,
    has_understudy: bool,
) -> Result<(), String> {
    let mut last = None;
    loop {
        waiting.extend(arrivals.try_iter());
        waiting.retain(|job| (job.is_wanted)());
        if waiting.is_empty() {
            let Ok(job) = arrivals.recv() else {
                return Ok(());
            };
            waiting.push(job);
        }
        let until = Instant::now() + GRACE;
        while highest(waiting) < last
            && let Ok(job) = arrivals.recv_deadline(until)
        {
            waiting.push(job);
        }
        last = highest(waiting);
        let Some(next) = (waiting.iter()).position(|job| Some(job.call.priority) == last) else {
            continue;
        };
        let mut job = waiting.remove(next);
        let mut shift = Shift {
            call: &job.call,
            is_wanted: &job.is_wanted,
            arrivals,
            waiting,
            counted_until: Instant::now(),
        };
        let (started, before) = (Instant::now(), job.call.meter.total());
        let outcome = (job.run)(&mut engine, &mut shift);
        let after = job.call.meter.total();
        tracing::debug!(
            stage = ?job.call.stage,
            read = after.read - before.read,
            written = after.written - before.written,
            seconds = started.elapsed().as_secs_f32(),
        );
        match outcome {
            Ok(()) | Err(Halt::Cancelled) => {}
            Err(Halt::Outranked) => waiting.insert(0, job),
            Err(Halt::Failed(error)) => (job.fail)(error),
            Err(Halt::Broke(cause)) if has_understudy => {
                waiting.insert(0, job);
                return Err(cause);
            }
            Err(Halt::Broke(cause)) => (job.fail)(ErrorKind::ModelFailed.about("llama.cpp")(cause)),
        }
    }
}

fn highest(jobs: &[Job]) -> Option<Priority> {
    let wanted = jobs.iter().filter(|job| (job.is_wanted)());
    wanted.map(|job| job.call.priority).max()
}
