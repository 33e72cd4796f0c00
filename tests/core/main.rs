//! The core with virtual time: game, session and journal.

mod bench;
mod game;
mod journal;
#[path = "../support/notation.rs"]
mod notation;
mod session;
