//! Every way in which a read or a request can be refused.

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Messages are lower-case clauses, since they follow the name of a file and a field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("cut short: {0}")]
    CutShort(String),
    #[error("bad checksum: {0}")]
    Checksum(String),
    #[error("{0} is missing")]
    MissingMember(String),
    #[error("not valid {format}: {cause}")]
    Malformed { format: String, cause: String },
    /// Sound data of a kind that ndpeek does not read or write.
    #[error("{0}")]
    Unsupported(String),
    #[error("{what} is past the limit of {limit}")]
    Limit { what: String, limit: String },
    #[error("{0}")]
    Io(String),
    #[error("the host could not be reached: {0}")]
    Unreachable(String),
    /// The host was there, but has gone silent or keeps breaking off.
    #[error("the host {0}")]
    Interrupted(String),
    #[error("the file changed while it was open, or was deleted; open it again")]
    Changed,
    #[error("the host no longer has the file; it was deleted or moved while it was open")]
    Deleted,
    #[error("the link has expired; open a new one")]
    Expired,
    #[error("there is no field \"{key}\" in {}", if parent.is_empty() { "the root" } else { parent })]
    NoSuchField { parent: String, key: String },
    /// The data is sound, but what was asked of it makes no sense.
    #[error("{0}")]
    Request(String),
    /// A mistake in these `bytes` of an expression's `text`.
    #[error("{}: {cause}", part_of(text, bytes))]
    InExpression { text: String, bytes: Range<usize>, cause: String },
    /// Code that loads on first use did not arrive. Asking again tries again.
    #[error("part of the viewer could not be loaded: {0}")]
    PartUnavailable(String),
    #[error("the worker stopped unexpectedly ({0}) and was restarted")]
    WorkerDied(String),
    #[error("{place}: {cause}")]
    Within { place: String, cause: Box<Error> },
}

fn part_of(text: &str, bytes: &Range<usize>) -> String {
    match text.get(bytes.clone()).unwrap_or(text) {
        "" => format!("at the end of `{text}`"),
        part if part == text.trim() => format!("in `{part}`"),
        part => format!("at `{part}` in `{text}`"),
    }
}

impl Error {
    pub fn malformed(format: &str, cause: impl ToString) -> Self {
        Self::Malformed { format: format.to_owned(), cause: cause.to_string() }
    }

    /// Names the file, member, field or row in which this happened.
    pub fn within(self, place: impl ToString) -> Self {
        Self::Within { place: place.to_string(), cause: Box::new(self) }
    }

    /// Whether the neighbours of the item that gave this error can still be read and trusted.
    pub fn is_about_one_item(&self) -> bool {
        !matches!(
            self.cause(),
            Self::Io(_)
                | Self::Unreachable(_)
                | Self::Interrupted(_)
                | Self::Changed
                | Self::Deleted
                | Self::Expired
                | Self::Checksum(_)
                | Self::PartUnavailable(_)
        )
    }

    /// Such a failure says nothing about the data, and must not be remembered.
    pub fn is_missing_part(&self) -> bool {
        matches!(self.cause(), Self::PartUnavailable(_))
    }

    /// The error without the places around it.
    pub fn cause(&self) -> &Self {
        match self {
            Self::Within { cause, .. } => cause.cause(),
            other => other,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}
