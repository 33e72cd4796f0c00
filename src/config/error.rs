//! Why settings were refused.

use std::fmt::Display;

use crate::wire::text;

/// A setting that cannot be used. Its one line names the source, the key and what is allowed,
/// and never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

impl SettingsError {
    pub(super) fn new(message: impl Display) -> Self {
        Self(text::printable(&message.to_string()))
    }

    pub(super) fn at(source: impl Display, message: impl Display) -> Self {
        Self::new(format_args!("{source}: {message}"))
    }
}
