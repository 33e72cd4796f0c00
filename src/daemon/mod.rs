//! The event loop, its sockets, signals and systemd.

mod admin_peer;
mod admin_port;
mod ban_file;
mod beacon;
mod datagrams;
mod desk;
mod error;
mod event_loop;
pub mod game_files;
mod game_port;
pub mod logging;
mod orders;
mod panics;
pub mod query_port;
mod reload;
mod server;
pub mod setup;
mod signals;
pub mod systemd;

pub use error::{Crashed, StartError};
pub use server::{Remote, Server};
pub use signals::Signals;
