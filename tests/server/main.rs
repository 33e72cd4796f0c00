//! The server and the binary over real sockets.
#![cfg(unix)]

mod command_line;
mod console;
mod daemon;
mod queries;
mod service;
mod status_page;
mod support;
