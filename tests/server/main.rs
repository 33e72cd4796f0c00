//! The server and the binary over real sockets.
#![cfg(unix)]

mod daemon;
mod support;
