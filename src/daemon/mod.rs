//! The event loop, its sockets, signals and systemd.

mod beacon;
mod datagrams;
mod error;
mod event_loop;
pub mod game_files;
mod game_port;
pub mod logging;
mod panics;
pub mod query_port;
mod server;
pub mod setup;
mod signals;
pub mod systemd;

pub use error::{Crashed, StartError};
pub use server::{Remote, Server};
pub use signals::Signals;
