//! A scripted player that acts on the wire as the game does (client.md), and checks what the game relies on.
//!
//! [`Player`] does no I/O. [`run`] plays any number of them over sockets.

mod economy;
mod failure;
mod lobby;
mod mirror;
mod order;
mod player;
mod profile;
mod report;
mod requests;
mod runner;
mod saves;
mod script;

pub use failure::{Failure, POLL_FRAMES_MAX};
pub use lobby::LobbyExit;
pub use mirror::{Download, follow};
pub use player::{Player, Setup, Start};
pub use report::{Checkpoint, Disagreement, Moment, Report, RoundTrips, Traffic, compare};
pub use runner::{Bot, RunError, run, run_watched};
pub use saves::{SaveError, SaveFiles};

#[cfg(test)]
mod tests;
