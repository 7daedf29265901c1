use std::{collections::BTreeSet, mem, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};

use crate::{Identity, Line, MemberId, Observation, Proposal, Scores};

/// With this many lines since the last summary, it is time for another.
const LINES_BETWEEN_SUMMARIES: usize = 16;

/// An estimate of another's mind: their belief, desire, intention and emotion, a sentence each.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bdie {
    /// What they take the situation to be.
    pub belief: String,
    /// What they want.
    pub desire: String,
    /// What they mean to do next.
    pub intention: String,
    /// What they feel.
    pub emotion: String,
}

impl Bdie {
    /// The four facets, each with its name.
    pub fn facets(&self) -> [(&'static str, &str); 4] {
        [
            ("belief", &self.belief),
            ("desire", &self.desire),
            ("intention", &self.intention),
            ("emotion", &self.emotion),
        ]
    }

    pub(crate) fn from_facets(mut facets: impl Iterator<Item = String>) -> Self {
        let mut next = || facets.next().unwrap_or_default();
        Self {
            belief: next(),
            desire: next(),
            intention: next(),
            emotion: next(),
        }
    }
}

/// One line of a conversation, as one member lived it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Recollection {
    /// Someone else spoke.
    #[non_exhaustive]
    Heard {
        /// Who did.
        speaker: Identity,
        /// What the member heard and saw.
        observation: Observation,
        /// The estimate of the speaker's mind that the member answered with.
        estimate: Option<Bdie>,
        /// Whether that estimate was made before this line.
        estimate_is_earlier: bool,
    },
    /// The member spoke.
    #[non_exhaustive]
    Said {
        /// What they said.
        line: Line,
        /// How the judges scored it, if it was weighed.
        scores: Option<Scores>,
    },
}

impl Recollection {
    /// The words that were heard or said.
    pub fn words(&self) -> &str {
        match self {
            Self::Heard { observation, .. } => &observation.speech,
            Self::Said { line, .. } => &line.text,
        }
    }
}

/// A few sentences that stand in for old lines.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The sentences.
    pub text: String,
    /// How many of the oldest lines it replaces in prompts.
    pub lines: usize,
}

/// What one member has heard and said. It keeps a thread for each circle of people, and goes on with
/// the one that it last met.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct History {
    now: Thread,
    /// The most recent is last.
    others: Vec<Thread>,
}

/// All the talk with one circle of people, over any number of conversations.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
struct Thread {
    company: BTreeSet<MemberId>,
    lines: Lines,
    summary: Summary,
}

/// Copied only when it is changed, since a game's frame hands a history to every job.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "Vec<Recollection>")]
struct Lines(Arc<Vec<Recollection>>);

impl Lines {
    fn edit(&mut self) -> &mut Vec<Recollection> {
        Arc::make_mut(&mut self.0)
    }
}

impl Deref for Lines {
    type Target = [Recollection];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl From<Vec<Recollection>> for Lines {
    fn from(lines: Vec<Recollection>) -> Self {
        Self(lines.into())
    }
}

impl Serialize for Lines {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl History {
    /// The most lines that a thread keeps. Its oldest summarised ones go first.
    pub const MAX_LINES: usize = 2000;

    /// Goes on with the latest thread that has any of `company` in it, or starts one. Gives whether
    /// that is another thread than before.
    pub fn meet(&mut self, company: impl IntoIterator<Item = MemberId>) -> bool {
        let company = BTreeSet::from_iter(company);
        let has_any = |thread: &Thread| !thread.company.is_disjoint(&company);
        let is_other = !has_any(&self.now) && !company.is_empty() && !self.now.company.is_empty();
        if is_other {
            let earlier = self.others.iter().rposition(has_any);
            let thread = earlier.map(|at| self.others.remove(at)).unwrap_or_default();
            let left = mem::replace(&mut self.now, thread);
            self.others
                .extend(Some(left).filter(|it| !it.lines.is_empty()));
        }
        self.now.company.extend(company);
        is_other
    }

    pub(crate) fn other_threads(&self) -> impl Iterator<Item = &Recollection> {
        self.others.iter().flat_map(|it| it.lines.iter())
    }

    /// Whether any thread has a line that is in no prompt.
    pub(crate) fn has_old_lines(&self) -> bool {
        self.now.summary.lines > 0 || self.other_threads().next().is_some()
    }

    /// The present thread, oldest first.
    pub fn recollections(&self) -> &[Recollection] {
        &self.now.lines
    }

    /// Records someone else's line.
    pub fn hear(&mut self, speaker: Identity, observation: Observation) {
        self.now.lines.edit().push(Recollection::Heard {
            speaker,
            observation,
            estimate: None,
            estimate_is_earlier: false,
        });
    }

    /// Records the member's own line.
    pub fn say(&mut self, line: Line, scores: Option<Scores>) {
        self.now
            .lines
            .edit()
            .push(Recollection::Said { line, scores });
    }

    /// Records the member's own line, with the estimate and the scores that led to it.
    pub fn perform(&mut self, proposal: &Proposal) {
        self.answer_with(proposal);
        let chosen = (proposal.chosen).and_then(|index| proposal.candidates.get(index));
        self.say(proposal.line.clone(), chosen.and_then(|it| it.scores));
    }

    /// What stands in for the oldest lines.
    pub fn summary(&self) -> &Summary {
        &self.now.summary
    }

    /// Whether so much was said since the last summary that it is time for another.
    pub fn needs_summary(&self) -> bool {
        self.recent(usize::MAX).len() >= LINES_BETWEEN_SUMMARIES
    }

    /// Has `summary` stand in for the oldest lines. They are still kept.
    pub fn condense(&mut self, mut summary: Summary) {
        let Thread { lines, .. } = &mut self.now;
        let forgotten = lines
            .len()
            .saturating_sub(Self::MAX_LINES)
            .min(summary.lines);
        if forgotten > 0 {
            lines.edit().drain(..forgotten);
        }
        summary.lines -= forgotten;
        self.now.summary = summary;
    }

    /// The estimate that was made from the latest line, if that is still to be answered.
    pub(crate) fn fresh_estimate(&self) -> Option<&Bdie> {
        match self.now.lines.last()? {
            Recollection::Heard {
                estimate,
                estimate_is_earlier: false,
                ..
            } => estimate.as_ref(),
            _ => None,
        }
    }

    pub(crate) fn answer_with(&mut self, proposal: &Proposal) {
        self.infer(proposal.estimate.clone(), proposal.estimate_is_earlier);
        if let Some(Recollection::Heard { observation, .. }) = self.unanswered_mut() {
            observation.reading = proposal.reading.clone().or(observation.reading.take());
        }
    }

    /// Attaches an estimate to the line that is about to be answered.
    pub(crate) fn infer(&mut self, new: Option<Bdie>, is_earlier: bool) {
        if let Some(Recollection::Heard {
            estimate,
            estimate_is_earlier,
            ..
        }) = self.unanswered_mut()
        {
            (*estimate, *estimate_is_earlier) = (new, is_earlier);
        }
    }

    fn unanswered_mut(&mut self) -> Option<&mut Recollection> {
        self.unanswered()?;
        self.now.lines.edit().last_mut()
    }

    /// The latest line, if it is someone else's.
    pub fn unanswered(&self) -> Option<(&Identity, &Observation)> {
        match self.now.lines.last()? {
            Recollection::Heard {
                speaker,
                observation,
                ..
            } => Some((speaker, observation)),
            Recollection::Said { .. } => None,
        }
    }

    /// The lines since the summary, `most` at most. The start moves in jumps, so that a prompt made from them
    /// keeps its cached prefix for many turns.
    pub(crate) fn recent(&self, most: usize) -> &[Recollection] {
        let jump = (most / 2).max(1);
        let lines = self
            .now
            .lines
            .get(self.now.summary.lines..)
            .unwrap_or_default();
        let start = lines.len().saturating_sub(most).next_multiple_of(jump);
        &lines[start.min(lines.len())..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_recent_lines_are_bounded_and_their_start_seldom_moves() {
        let mut history = History::default();
        let mut starts = Vec::new();
        for turn in 0..100 {
            history.say(Line::new(turn.to_string()), None);
            let recent = history.recent(16);
            assert!(recent.len() <= 16);
            assert_eq!(recent.last(), history.recollections().last());
            starts.push(recent[0].words().to_owned());
        }
        starts.dedup();
        assert_eq!(starts.len(), 12);
    }
}
