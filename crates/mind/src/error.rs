use std::fmt::Display;

/// Why something failed: a kind to match on, and a message that names the cause.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A persona or scenario cannot be read.
    BadFile,
    /// A portrait cannot be read or holds no usable face.
    BadPortrait,
    /// A setting, a text or a piece of media is unusable or past a limit.
    BadInput,
    /// A model is not on disk and cannot be downloaded, or its cargo feature is off.
    ModelMissing,
    /// A model's files are damaged or of the wrong kind.
    ModelCorrupt,
    /// A model loaded but failed while running, or gave nothing usable.
    ModelFailed,
    /// The prompt does not fit the language model's context.
    ContextFull,
    /// The server did not answer.
    ServerUnreachable,
    /// The server answered with an error.
    ServerRefused,
    /// A service answered with something unusable, such as a sound that is cut short.
    BadAnswer,
    /// A line is not among those that were baked.
    NotBaked,
    /// So many calls are waiting for the language model that it takes no more.
    Busy,
    /// The spending cap has been reached.
    OverBudget,
    /// The deadline passed with nothing to say.
    Late,
    /// A character's language is unknown, or a model or a voice lacks it. Its lines still show.
    Language,
    /// A file cannot be written, or another program cannot be run.
    Io,
}

impl Error {
    /// An error whose `message` names the cause.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
        }
    }

    /// What went wrong, for code to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts `subject`, such as a file's name, before the message.
    #[must_use]
    pub fn about(self, subject: impl Display) -> Self {
        Self::new(self.kind, format_args!("{subject}: {}", self.message))
    }
}

impl ErrorKind {
    /// For `map_err`: turns any error into one of this kind, with `subject` before its message.
    pub fn about<E: Display>(self, subject: impl Display) -> impl FnOnce(E) -> Error {
        move |cause| Error::new(self, format_args!("{subject}: {cause}"))
    }
}
