use serde::{Deserialize, Serialize};

/// A number for each of the three judges: their scores of one reply, or the weights of their votes.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// Does it answer how the partner feels?
    pub empathy: f32,
    /// Does it advance the speaker's private goal?
    pub strategy: f32,
    /// Does it fit the persona and what was said?
    pub coherence: f32,
}

impl Scores {
    /// A number for each judge.
    pub const fn new(empathy: f32, strategy: f32, coherence: f32) -> Self {
        Self {
            empathy,
            strategy,
            coherence,
        }
    }

    /// Each number with its judge's name.
    pub fn named(self) -> [(&'static str, f32); 3] {
        [
            ("empathy", self.empathy),
            ("strategy", self.strategy),
            ("coherence", self.coherence),
        ]
    }

    /// The sum of these scores, each times its weight.
    pub fn weighted(self, weights: Self) -> f32 {
        self.empathy * weights.empathy
            + self.strategy * weights.strategy
            + self.coherence * weights.coherence
    }
}

/// A reply that an agent considered.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The words.
    pub text: String,
    /// The emotion to say them with, in words.
    pub emotion: String,
    /// The judges' scores from 0 to 1, unless there was nothing to weigh it against.
    pub scores: Option<Scores>,
    /// Whether it was ruled out: for a wrong price, for giving a secret away, for reciting a goal, or by
    /// the content filter, which also takes its words away.
    pub vetoed: bool,
    /// Whether the model that wrote it says that it takes leave.
    #[serde(skip)]
    pub(crate) leaves: bool,
    /// Whether it names the agent's price without having been told to.
    #[serde(skip)]
    pub(crate) quotes: bool,
}

/// How many replies an agent drafts, and how much each judge counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ensemble {
    /// The paper's K, from 1 to [`Ensemble::MAX_CANDIDATES`].
    pub candidates: usize,
    /// The paper's lambdas. Only their proportions matter.
    pub weights: Scores,
}

impl Ensemble {
    /// The most replies that an agent drafts for one turn.
    pub const MAX_CANDIDATES: usize = 8;

    /// The index of the candidate with the best weighted score; the earliest wins a tie. A vetoed
    /// one wins only if all are.
    pub fn choose(&self, candidates: &[Candidate]) -> Option<usize> {
        let total =
            |candidate: &Candidate| candidate.scores.map_or(0., |s| s.weighted(self.weights));
        let worse = |a: &Candidate, b: &Candidate| {
            b.vetoed.cmp(&a.vetoed).then(total(a).total_cmp(&total(b)))
        };
        (0..candidates.len())
            .rev()
            .max_by(|&a, &b| worse(&candidates[a], &candidates[b]))
    }
}

impl Default for Ensemble {
    fn default() -> Self {
        Self {
            candidates: 3,
            weights: Scores::new(1. / 3., 1. / 3., 1. / 3.),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_is_the_weighted_argmax_of_those_not_vetoed() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut scores = || Scores::new(random.f32(), random.f32(), random.f32());
        for round in 0..500 {
            let ensemble = Ensemble {
                candidates: 4,
                weights: scores(),
            };
            let candidates: Vec<_> = (0..4)
                .map(|index| Candidate {
                    scores: Some(scores()),
                    vetoed: index == round % 5,
                    ..Candidate::default()
                })
                .collect();
            let total =
                |candidate: &Candidate| candidate.scores.unwrap().weighted(ensemble.weights);
            let chosen = &candidates[ensemble.choose(&candidates).unwrap()];
            assert!(!chosen.vetoed);
            assert!(
                candidates
                    .iter()
                    .all(|other| other.vetoed || total(other) <= total(chosen))
            );
        }
    }

    #[test]
    fn the_earliest_wins_a_tie() {
        let tied = vec![Candidate::default(); 3];
        assert_eq!(Ensemble::default().choose(&tied), Some(0));
        assert_eq!(Ensemble::default().choose(&[]), None);
    }
}
