use crate::{Bdie, Candidate, Line, Reading};

/// A line that an agent means to say, and how it got there.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Proposal {
    /// The line.
    pub line: Line,
    /// What it took the partner's line to mean, if anything was at stake.
    pub reading: Option<Reading>,
    /// The estimate of the partner's mind that it answers.
    pub estimate: Option<Bdie>,
    /// The replies that were considered. None were for an authored line.
    pub candidates: Vec<Candidate>,
    /// The index of the one that won.
    pub chosen: Option<usize>,
    /// Whether the estimate was made before the partner's line.
    pub(crate) estimate_is_earlier: bool,
}

impl From<Line> for Proposal {
    fn from(line: Line) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }
}
