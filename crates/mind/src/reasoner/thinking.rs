use std::str::FromStr;

use crate::{Error, ErrorKind};

/// How much an agent thinks before it speaks.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Thinking {
    /// One reply, with no Theory of Mind.
    Plain,
    /// One reply, using the estimate of the partner's mind that was made during the turn before.
    Quick,
    /// A fresh estimate of the partner's mind, several replies, and three judges.
    Deliberate,
    /// The same stages as the paper runs them: eleven calls in a row, each with a chain of thought.
    Paper,
}

impl FromStr for Thinking {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "plain" => Ok(Self::Plain),
            "quick" => Ok(Self::Quick),
            "deliberate" => Ok(Self::Deliberate),
            "paper" => Ok(Self::Paper),
            _ => Err(Error::new(
                ErrorKind::BadInput,
                "the ways to think are plain, quick, deliberate and paper",
            )),
        }
    }
}
