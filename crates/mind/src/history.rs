use serde::{Deserialize, Serialize};

use crate::{Identity, Line, Observation, Scores};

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

/// What one member has heard and said, oldest first.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(transparent)]
pub struct History(Vec<Recollection>);

impl History {
    /// Everything, oldest first.
    pub fn recollections(&self) -> &[Recollection] {
        &self.0
    }

    /// Records someone else's line.
    pub fn hear(&mut self, speaker: Identity, observation: Observation) {
        self.0.push(Recollection::Heard {
            speaker,
            observation,
            inference: None,
        });
    }

    /// Records the member's own line.
    pub fn say(&mut self, line: Line, scores: Option<Scores>) {
        self.0.push(Recollection::Said { line, scores });
    }

    /// Attaches an estimate to the line that is about to be answered.
    pub fn infer(&mut self, estimate: Bdie) {
        if let Some(Recollection::Heard { inference, .. }) = self.0.last_mut() {
            *inference = Some(estimate);
        }
    }

    /// The latest line, if it is someone else's.
    pub fn unanswered(&self) -> Option<(&Identity, &Observation)> {
        match self.0.last()? {
            Recollection::Heard {
                speaker,
                observation,
                ..
            } => Some((speaker, observation)),
            Recollection::Said { .. } => None,
        }
    }

    /// The latest lines, `most` at most. The start moves in jumps, so that a prompt made from them
    /// keeps its cached prefix for many turns.
    pub(crate) fn recent(&self, most: usize) -> &[Recollection] {
        let jump = (most / 2).max(1);
        let start = self.0.len().saturating_sub(most).next_multiple_of(jump);
        &self.0[start.min(self.0.len())..]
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
