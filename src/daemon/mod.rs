//! The event loop, its sockets, signals and systemd.

pub mod logging;
