use crate::{Candidate, Scores};

/// The scores that are in, which decide what is still worth asking.
pub(super) struct Tally {
    weights: [f32; 3],
    scores: Vec<[Option<f32>; 3]>,
    eligible: Vec<usize>,
}

impl Tally {
    pub fn new(candidates: &[Candidate], weights: Scores) -> Self {
        let all_vetoed = candidates.iter().all(|candidate| candidate.vetoed);
        let eligible = (0..candidates.len()).filter(|&it| all_vetoed || !candidates[it].vetoed);
        Self {
            weights: weights.named().map(|(_, weight)| weight),
            scores: vec![[None; 3]; candidates.len()],
            eligible: eligible.collect(),
        }
    }

    /// The replies and the judges to ask next. `sparingly` asks the fewest judges who could decide
    /// it, and leaves the replies that cannot win until the winner is certain.
    pub fn next_round(&self, sparingly: bool) -> Option<(Vec<usize>, Vec<usize>)> {
        let mut replies = match sparingly && !self.is_certain() {
            true => self.contenders(),
            false => (0..self.scores.len()).collect(),
        };
        let is_open = |reply: usize, judge: usize| self.scores[reply][judge].is_none();
        let mut judges = vec![0, 1, 2];
        judges.retain(|&judge| replies.iter().any(|&reply| is_open(reply, judge)));
        if sparingly {
            judges.sort_by(|&a, &b| self.weights[b].abs().total_cmp(&self.weights[a].abs()));
            let weight =
                |judges: &[usize]| judges.iter().map(|&it| self.weights[it].abs()).sum::<f32>();
            let outweigh = |&count: &usize| weight(&judges[..count]) > weight(&judges[count..]);
            judges.truncate((1..judges.len()).find(outweigh).unwrap_or(judges.len()));
        }
        replies.retain(|&reply| judges.iter().any(|&judge| is_open(reply, judge)));
        (!replies.is_empty()).then_some((replies, judges))
    }

    /// A score that is out of range must not win by it.
    pub fn enter(&mut self, reply: usize, judge: usize, score: f32) {
        let is_sane = (0.0..=1.0).contains(&score);
        self.scores[reply][judge] = Some(if is_sane { score } else { 0. });
    }

    /// Those that are not in yet are 0.
    pub fn scores(&self, reply: usize) -> [f32; 3] {
        self.scores[reply].map(Option::unwrap_or_default)
    }

    /// Whether no score that is still to come can change the winner.
    pub fn is_certain(&self) -> bool {
        let contenders = self.contenders();
        let is_scored = |&reply: &usize| self.scores[reply].iter().all(Option::is_some);
        contenders.len() == 1 || contenders.iter().all(is_scored)
    }

    fn contenders(&self) -> Vec<usize> {
        let total = |reply: usize, unknown: fn(f32, f32) -> f32| -> f32 {
            let votes = self.scores[reply].iter().zip(self.weights);
            (votes.map(|(score, weight)| score.map_or(unknown(weight, 0.), |it| it * weight))).sum()
        };
        let least = self.eligible.iter().map(|&reply| total(reply, f32::min));
        let to_beat = least.fold(f32::MIN, f32::max);
        let mut contenders = self.eligible.clone();
        contenders.retain(|&reply| total(reply, f32::max) + f32::EPSILON >= to_beat);
        contenders
    }
}
