use std::str::FromStr;

use crate::{Error, ErrorKind};

/// How much an agent thinks before it speaks.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Thinking {
    /// One reply, with no Theory of Mind.
    Plain,
    /// One reply, using the estimate of the partner's mind from the turn before.
    Quick,
    /// A fresh estimate of the partner's mind, several replies, and three judges.
    Deliberate,
}

impl FromStr for Thinking {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "plain" => Ok(Self::Plain),
            "quick" => Ok(Self::Quick),
            "deliberate" => Ok(Self::Deliberate),
            _ => Err(Error::new(
                ErrorKind::BadInput,
                "the ways to think are plain, quick and deliberate",
            )),
        }
    }
}
