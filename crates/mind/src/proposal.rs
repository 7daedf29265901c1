use crate::{Bdie, Candidate, Line};

/// A line that an agent means to say, and how it got there.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Proposal {
    /// The line.
    pub line: Line,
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

/// A step on the way to a [`Proposal`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Thought {
    /// The partner's mind was estimated.
    Inferred(Bdie),
    /// A candidate, by its index, has grown to this text.
    Drafted(usize, String),
    /// The best reply so far, for when time runs out.
    Favoured(Proposal),
    /// The line will start with these whole sentences, so they can be spoken.
    Settled(Proposal),
}
