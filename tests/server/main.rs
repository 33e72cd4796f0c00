//! The server and the binary over real sockets.
#![cfg(unix)]
