use std::{array, sync::Arc};

use crate::curve::{mix, smoothstep};

/// Numbers that ease towards whatever they were last set to.
#[derive(Clone, Debug)]
pub(super) struct Eased<const N: usize> {
    first: [f32; N],
    seconds: f32,
    changes: Arc<Vec<Change<N>>>,
}

#[derive(Clone, Debug)]
struct Change<const N: usize> {
    at: f64,
    to: [f32; N],
}

impl<const N: usize> Eased<N> {
    pub fn new(first: [f32; N], seconds: f32) -> Self {
        Self {
            first,
            seconds,
            changes: Arc::default(),
        }
    }

    /// Heads for `to` from `at`, in place of any later changes.
    pub fn set(&mut self, at: f64, to: [f32; N]) {
        let kept = self.changes.partition_point(|change| change.at <= at);
        let heading = self.changes[..kept].last().map_or(self.first, |c| c.to);
        if at.is_finite() && (heading != to || kept < self.changes.len()) {
            let changes = Arc::make_mut(&mut self.changes);
            changes.truncate(kept);
            changes.push(Change { at, to });
        }
    }

    /// Each change fades in over the ones still under way, so speed is continuous too.
    pub fn at(&self, time: f64) -> [f32; N] {
        let (done, pending) = self.changes.split_at(self.finished(time));
        let settled = done.last().map_or(self.first, |change| change.to);
        let begun = pending.iter().take_while(|change| change.at < time);
        begun.fold(settled, |value, change| {
            let amount = smoothstep(0., self.seconds, (time - change.at) as f32);
            array::from_fn(|i| mix(value[i], change.to[i], amount))
        })
    }

    /// The end of the latest change that is under way.
    pub fn heading(&self, time: f64) -> Option<[f32; N]> {
        let pending = self.changes[self.finished(time)..].iter();
        Some(pending.take_while(|change| change.at < time).last()?.to)
    }

    pub fn forget_before(&mut self, time: f64) {
        if let Some(last) = self.finished(time).checked_sub(1) {
            self.first = self.changes[last].to;
            Arc::make_mut(&mut self.changes).drain(..=last);
        }
    }

    fn finished(&self, time: f64) -> usize {
        self.changes
            .partition_point(|change| change.at + f64::from(self.seconds) <= time)
    }
}
