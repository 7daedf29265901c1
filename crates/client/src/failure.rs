use std::{error::Error as _, iter};

use async_openai::error::OpenAIError;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};

/// Why a request has no answer. It may quote a key, so show it through
/// [`Endpoint::hide_secrets`](crate::Endpoint::hide_secrets).
#[derive(Debug, Deserialize, Serialize, thiserror::Error)]
pub enum Failure {
    /// The status is not one of success.
    #[error("HTTP {status}: {body}")]
    #[serde(skip)]
    Refused {
        /// The status.
        status: u16,
        /// The response's headers.
        headers: Box<HeaderMap>,
        /// The start of its body.
        body: String,
    },
    /// No response began.
    #[error("it does not answer: {0}")]
    Unreachable(String),
    /// The response ended too soon.
    #[error("its answer broke off: {0}")]
    BrokeOff(String),
    /// Nothing came for longer than [`Limits::silence`](crate::Limits::silence).
    #[error("it was silent for too long")]
    Silent,
    /// The answer, or one event of it, is past [`Limits::bytes`](crate::Limits::bytes).
    #[error("the answer does not end")]
    Endless,
}

impl From<reqwest::Error> for Failure {
    fn from(cause: reqwest::Error) -> Self {
        let cause = cause.without_url();
        let root = iter::successors(cause.source(), |&cause| cause.source()).last();
        let root = root.unwrap_or(&cause).to_string();
        if cause.is_timeout() && !cause.is_connect() {
            Self::Silent
        } else if cause.is_body() || cause.is_decode() {
            Self::BrokeOff(root)
        } else {
            Self::Unreachable(root)
        }
    }
}

impl From<OpenAIError> for Failure {
    fn from(cause: OpenAIError) -> Self {
        match cause {
            OpenAIError::Reqwest(cause) => cause.into(),
            OpenAIError::Boxed(cause) => match cause.downcast() {
                Ok(own) => *own,
                Err(other) => Self::BrokeOff(other.to_string()),
            },
            other => Self::BrokeOff(other.to_string()),
        }
    }
}

impl From<Failure> for OpenAIError {
    fn from(failure: Failure) -> Self {
        Self::Boxed(Box::new(failure))
    }
}
