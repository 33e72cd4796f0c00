//! A dedicated server for *Europa 1400: The Guild, Gold Edition*.

#![warn(missing_docs, unreachable_pub)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

// Each module uses only those before it (docs/architecture.md). They are open to the tests,
// benchmarks and fuzz targets, and are no part of the promised interface.
#[doc(hidden)]
pub mod wire;

#[doc(hidden)]
pub mod vfs;

#[doc(hidden)]
pub mod world;

#[doc(hidden)]
pub mod savegame;

#[doc(hidden)]
pub mod commands;

#[doc(hidden)]
pub mod demo;

#[doc(hidden)]
pub mod game;

#[doc(hidden)]
pub mod session;

#[doc(hidden)]
pub mod journal;

#[doc(hidden)]
pub mod query;

#[doc(hidden)]
pub mod admin;

#[doc(hidden)]
pub mod config;

#[cfg(unix)]
#[doc(hidden)]
pub mod daemon;

#[doc(hidden)]
pub mod link;

#[doc(hidden)]
pub mod bot;

#[doc(hidden)]
pub mod cli;

pub use config::{JournalSync, Settings, SettingsError, Sources, TicketSettings};
pub use query::QueryServe;
pub use session::auth::{
    Authenticator, BasicAuthenticator, Newcomer, PlayerId, TicketAuthenticator, TicketError, Verdict,
};
pub use wire::link::{PlayerEvent, PlayerEventKind, PlayerNumber, Secret};
