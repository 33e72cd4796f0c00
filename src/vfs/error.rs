//! Why a file could not be had.

use std::fmt::Display;
use std::io;

use crate::wire::text;

/// A problem, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{place} {problem}")]
pub struct VfsError {
    place: String,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("was not found")]
    NotFound,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is neither a folder nor a zip archive")]
    NotAnArchive,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("holds more than {} MiB", bytes_max >> 20)]
    TooLarge { bytes_max: u64 },
}

impl VfsError {
    pub(super) fn new(place: impl Display, problem: Problem) -> Self {
        Self { place: text::printable(&place.to_string()), problem }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self.problem, Problem::NotFound)
    }
}

impl Problem {
    pub(super) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(text::printable(&cause.to_string()))
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::NotFound } else { Self::Unreadable(error) }
    }
}
