//! The event loop, its sockets, signals and systemd.

mod datagrams;
pub mod logging;
pub mod query_port;
pub mod systemd;
