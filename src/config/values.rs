//! The types of settings that have none elsewhere.

use std::path::PathBuf;

/// How signed tickets are checked. All three values are needed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TicketSettings {
    /// The identity service's public keys.
    pub jwks_file: PathBuf,
    /// The `iss` claim that a ticket must carry.
    pub issuer: String,
    /// The `aud` claim that a ticket must carry.
    pub audience: String,
}

/// When the journal is forced to disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum JournalSync {
    /// About once a second. Only a power loss can cost frames.
    #[default]
    Periodic,
    /// Before any player is sent a frame.
    Always,
}
