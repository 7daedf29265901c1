//! Counting what language models use, and capping it.

use std::{
    collections::HashMap,
    iter::Sum,
    ops::AddAssign,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use crate::{Error, ErrorKind, Stage};

/// What language model calls have used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// Requests to a server, or calls to the embedded model.
    pub calls: u64,
    /// Prompt tokens that had to be read.
    pub read: u64,
    /// Prompt tokens that a cache already held.
    pub cached: u64,
    /// Tokens that were written, hidden reasoning included.
    pub written: u64,
    /// What a server charges for them, in the currency of its prices.
    pub cost: f64,
    /// How long the calls ran, without their wait in a queue.
    pub time: Duration,
    /// How much of that was inside llama.cpp's `decode`.
    pub computing: Duration,
}

impl Usage {
    /// The tokens that were read or written, without the cached ones.
    pub fn tokens(&self) -> u64 {
        self.read + self.written
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.read += other.read;
        self.cached += other.cached;
        self.written += other.written;
        self.cost += other.cost;
        self.time += other.time;
        self.computing += other.computing;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        let mut total = Self::default();
        usages.for_each(|usage| total += usage);
        total
    }
}

/// The most that may be used. Calls that are under way when it is reached still finish.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cap {
    /// Of [`Usage::cost`]. It is reached at once by a server whose costs turn out to be unknown.
    Cost(f64),
    /// Of [`Usage::tokens`].
    Tokens(u64),
}

/// Running totals of [`Usage`], with an optional [`Cap`]. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    readings: Arc<Mutex<Readings>>,
    trunk: Option<Box<Self>>,
}

#[derive(Debug, Default)]
struct Readings {
    stages: HashMap<Stage, Usage>,
    cap: Option<Cap>,
}

impl Meter {
    /// A meter of its own for part of the work. This one still counts and caps that work.
    #[must_use]
    pub fn branch(&self) -> Self {
        Self {
            readings: Arc::default(),
            trunk: Some(Box::new(self.clone())),
        }
    }

    /// Everything so far.
    pub fn total(&self) -> Usage {
        self.readings().stages.values().copied().sum()
    }

    /// One stage's share of it.
    pub fn of(&self, stage: Stage) -> Usage {
        let usage = self.readings().stages.get(&stage).copied();
        usage.unwrap_or_default()
    }

    /// Sets or lifts the cap.
    pub fn set_cap(&self, cap: Option<Cap>) {
        self.readings().cap = cap;
    }

    /// For a back end: fails with [`ErrorKind::OverBudget`] once the cap has been reached.
    pub fn check(&self) -> Result<(), Error> {
        self.trunk.as_deref().map_or(Ok(()), Self::check)?;
        let total = self.total();
        let cap = match self.readings().cap {
            Some(Cap::Cost(most)) if total.cost >= most => format!("{most} in cost"),
            Some(Cap::Tokens(most)) if total.tokens() >= most => format!("{most} tokens"),
            _ => return Ok(()),
        };
        let message = format!("the spending cap of {cap} has been reached");
        Err(Error::new(ErrorKind::OverBudget, message))
    }

    /// For a back end: whether a [`Cap::Cost`] applies.
    pub fn caps_cost(&self) -> bool {
        matches!(self.readings().cap, Some(Cap::Cost(_)))
            || self.trunk.as_deref().is_some_and(Self::caps_cost)
    }

    /// For a back end: adds what a call used, even one that failed or was cancelled.
    pub fn record(&self, stage: Stage, usage: Usage) {
        *self.readings().stages.entry(stage).or_default() += usage;
        if let Some(trunk) = &self.trunk {
            trunk.record(stage, usage);
        }
    }

    fn readings(&self) -> MutexGuard<'_, Readings> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
