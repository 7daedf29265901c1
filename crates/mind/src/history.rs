use serde::{Deserialize, Serialize};

use crate::{Identity, Line, Observation, Proposal, Scores};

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
        inference: Option<Bdie>,
        /// Whether that estimate was made before this line.
        inferred_earlier: bool,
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

/// What one member has heard and said, oldest first.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct History {
    lines: Vec<Recollection>,
    summary: Summary,
}

impl History {
    /// Everything, oldest first.
    pub fn recollections(&self) -> &[Recollection] {
        &self.lines
    }

    /// Records someone else's line.
    pub fn hear(&mut self, speaker: Identity, observation: Observation) {
        self.lines.push(Recollection::Heard {
            speaker,
            observation,
            inference: None,
            inferred_earlier: false,
        });
    }

    /// Records the member's own line.
    pub fn say(&mut self, line: Line, scores: Option<Scores>) {
        self.lines.push(Recollection::Said { line, scores });
    }

    /// Records the member's own line, with the estimate and the scores that led to it.
    pub fn perform(&mut self, proposal: &Proposal) {
        self.answer_with(proposal);
        let chosen = (proposal.chosen).and_then(|index| proposal.candidates.get(index));
        self.say(proposal.line.clone(), chosen.and_then(|it| it.scores));
    }

    /// What stands in for the oldest lines.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Whether so much was said since the last summary that it is time for another.
    pub fn needs_summary(&self) -> bool {
        self.recent(usize::MAX).len() >= LINES_BETWEEN_SUMMARIES
    }

    /// Has `summary` stand in for the oldest lines. They are still kept.
    pub fn condense(&mut self, summary: Summary) {
        self.summary = summary;
    }

    pub(crate) fn answer_with(&mut self, proposal: &Proposal) {
        self.infer(proposal.estimate.clone(), proposal.estimate_is_earlier);
    }

    /// Attaches an estimate to the line that is about to be answered.
    pub(crate) fn infer(&mut self, estimate: Option<Bdie>, is_earlier: bool) {
        if let Some(Recollection::Heard {
            inference,
            inferred_earlier,
            ..
        }) = self.lines.last_mut()
        {
            (*inference, *inferred_earlier) = (estimate, is_earlier);
        }
    }

    /// The latest line, if it is someone else's.
    pub fn unanswered(&self) -> Option<(&Identity, &Observation)> {
        match self.lines.last()? {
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
        let lines = self.lines.get(self.summary.lines..).unwrap_or_default();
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
