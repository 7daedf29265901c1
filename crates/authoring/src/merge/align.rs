//! Tells which element of a list became which, so that its comments and unknown fields follow it.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this, the diff settles for a coarser answer.
const PATIENCE: Duration = Duration::from_millis(200);
const MOST_COMPARISONS: usize = 2_500;
const LEAST_LIKENESS: f64 = 0.5;

/// For each new element, the index of the old one that it came from. No index is given twice.
pub(super) fn origins(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut pairs = Pairs {
        origins: vec![None; new.len()],
        is_used: vec![false; old.len()],
    };
    let deadline = Some(Instant::now() + PATIENCE);
    let diff = capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    let pair_in_order = |pairs: &mut Pairs, tag| {
        for run in diff.iter().filter(|run| run.tag() == tag) {
            let (from, to) = pairs.unpaired(run.old_range(), run.new_range());
            (from.into_iter().zip(to)).for_each(|(from, to)| pairs.join(from, to));
        }
    };

    pair_in_order(&mut pairs, DiffTag::Equal);
    pairs.join_moved(old, new);
    pairs.join_reworded(old, new);
    // What is left in the place of another was rewritten.
    pair_in_order(&mut pairs, DiffTag::Replace);
    pairs.origins
}

struct Pairs {
    origins: Vec<Option<usize>>,
    is_used: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, from: usize, to: usize) {
        if !self.is_used[from] && self.origins[to].is_none() {
            (self.is_used[from], self.origins[to]) = (true, Some(from));
        }
    }

    fn unpaired(
        &self,
        old: impl Iterator<Item = usize>,
        new: impl Iterator<Item = usize>,
    ) -> (Vec<usize>, Vec<usize>) {
        (
            old.filter(|&from| !self.is_used[from]).collect(),
            new.filter(|&to| self.origins[to].is_none()).collect(),
        )
    }

    fn join_moved(&mut self, old: &[String], new: &[String]) {
        let (gone, come) = self.unpaired(0..old.len(), 0..new.len());
        let mut places = HashMap::<_, VecDeque<_>>::new();
        for from in gone {
            places.entry(&old[from]).or_default().push_back(from);
        }
        for to in come {
            if let Some(from) = places.get_mut(&new[to]).and_then(VecDeque::pop_front) {
                self.join(from, to);
            }
        }
    }

    fn join_reworded(&mut self, old: &[String], new: &[String]) {
        let (gone, come) = self.unpaired(0..old.len(), 0..new.len());
        if gone.len().saturating_mul(come.len()) > MOST_COMPARISONS {
            return;
        }
        let mut likely: Vec<_> = (gone.iter())
            .flat_map(|&from| come.iter().map(move |&to| (from, to)))
            .map(|(from, to)| (strsim::sorensen_dice(&old[from], &new[to]), from, to))
            .filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS)
            .collect();
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, from, to) in likely {
            self.join(from, to);
        }
    }
}
