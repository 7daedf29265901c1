//! The record of what each of llama.cpp's sequences holds, and of which to give up first.

use llama_cpp_2::token::LlamaToken;

/// Branches are kept for this many later calls: the judges continue those of the candidates, and
/// the next turn's log does too. More would slow attention, which looks at every cell in use.
const BRANCH_LIFE: u64 = 3;

#[derive(Clone, Default)]
struct Sequence {
    tokens: Vec<LlamaToken>,
    /// Names each token's cell. A copy has the same cells as its source.
    cells: Vec<u64>,
    /// The log that it holds, unless it is a branch.
    log: Option<u64>,
    /// The call that last took it.
    call: u64,
}

pub(super) struct Pool {
    sequences: Vec<Sequence>,
    call: u64,
    cells: u64,
}

impl Pool {
    pub fn new(sequences: usize) -> Self {
        Self {
            sequences: vec![Sequence::default(); sequences],
            call: 0,
            cells: 0,
        }
    }

    /// Empties every sequence.
    pub fn clear(&mut self) {
        self.sequences.fill(Sequence::default());
    }

    pub fn begin_call(&mut self) {
        self.call += 1;
    }

    pub fn tokens(&self, sequence: i32) -> &[LlamaToken] {
        &self.sequences[sequence as usize].tokens
    }

    /// The sequence that holds `log`, or else the least valuable. It keeps its tokens for now.
    pub fn take(&mut self, log: Option<u64>) -> i32 {
        let own = (self.sequences.iter()).position(|it| log.is_some() && it.log == log);
        let index = own
            .or_else(|| self.least_valuable(|_| true))
            .expect("a call opens fewer sequences than there are");
        (self.sequences[index].log, self.sequences[index].call) = (log, self.call);
        index as i32
    }

    /// The sequence that holds the most of the start of `tokens`, and how much. `own` wins a tie.
    pub fn nearest(
        &self,
        own: i32,
        tokens: &[LlamaToken],
        in_part: bool,
        can_resume: impl Fn(i32, usize) -> bool,
    ) -> (i32, usize) {
        let overlaps = (0..).zip(&self.sequences).map(|(index, sequence)| {
            let overlap = shared(&sequence.tokens, tokens);
            let is_whole = overlap == sequence.tokens.len();
            let is_usable = is_whole || in_part && can_resume(index, overlap);
            (index, if is_usable { overlap } else { 0 })
        });
        (overlaps.max_by_key(|&(index, overlap)| (overlap, index == own))).unwrap_or((own, 0))
    }

    pub fn copy(&mut self, from: i32, to: i32, length: usize) {
        let Sequence { tokens, cells, .. } = &self.sequences[from as usize];
        let start = (tokens[..length].to_vec(), cells[..length].to_vec());
        let to = &mut self.sequences[to as usize];
        (to.tokens, to.cells) = start;
    }

    pub fn append(&mut self, sequences: &[i32], token: LlamaToken) {
        self.cells += 1;
        for &sequence in sequences {
            let sequence = &mut self.sequences[sequence as usize];
            sequence.tokens.push(token);
            sequence.cells.push(self.cells);
        }
    }

    /// Empties a branch that is too old or, while more than `most` cells are in use, whatever is
    /// least valuable. The current call's sequences stay.
    pub fn evict(&mut self, most: usize) -> Option<i32> {
        let index = self.least_valuable(|it| !it.tokens.is_empty())?;
        let Sequence { log, call, .. } = self.sequences[index];
        let is_old = log.is_none() && call + BRANCH_LIFE < self.call;
        (is_old || self.cells_in_use() > most).then(|| {
            self.sequences[index] = Sequence::default();
            index as i32
        })
    }

    fn least_valuable(&self, qualifies: impl Fn(&Sequence) -> bool) -> Option<usize> {
        let idle = (self.sequences.iter().enumerate())
            .filter(|(_, it)| it.call < self.call && qualifies(it));
        let least = idle.min_by_key(|(_, it)| (it.log.is_some(), it.call));
        least.map(|(index, _)| index)
    }

    fn cells_in_use(&self) -> usize {
        let mut sorted = Vec::from_iter(self.sequences.iter().map(|it| &it.cells[..]));
        sorted.sort_unstable();
        let own = sorted
            .windows(2)
            .map(|it| it[1].len() - shared(it[0], it[1]));
        sorted[0].len() + own.sum::<usize>()
    }
}

/// The length of the start that two lists have in common.
pub(super) fn shared<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_cells_count_once_and_branches_go_before_the_oldest_log() {
        let mut pool = Pool::new(8);
        let [old, new] = [1, 2].map(|log| {
            pool.begin_call();
            let trunk = pool.take(Some(log));
            (0..10).for_each(|token| pool.append(&[trunk], LlamaToken(token)));
            trunk
        });
        let branch = pool.take(None);
        pool.copy(new, branch, 10);
        pool.append(&[branch], LlamaToken(0));
        assert_eq!(pool.cells_in_use(), 21);

        pool.begin_call();
        assert_eq!(pool.evict(21), None);
        let evicted = [(); 3].map(|()| pool.evict(10));
        assert_eq!(evicted, [Some(branch), Some(old), None]);
        assert_eq!(pool.take(Some(2)), new);
    }

    #[test]
    fn a_recurrent_state_and_a_window_that_has_slid_on_serve_only_from_their_end() {
        let mut pool = Pool::new(3);
        let tokens = Vec::from_iter((0..10).map(LlamaToken));
        tokens.iter().for_each(|&it| pool.append(&[0], it));
        tokens[..3].iter().for_each(|&it| pool.append(&[1], it));
        let (any, none) = (|_, _| true, |_, _| false);
        assert_eq!(pool.nearest(2, &tokens[..6], true, any), (0, 6));
        assert_eq!(pool.nearest(2, &tokens[..6], false, any), (1, 3));
        assert_eq!(pool.nearest(2, &tokens[..6], true, none), (1, 3));
        assert_eq!(pool.nearest(2, &tokens, false, none), (0, 10));
    }
}
