//! The link's core against a scripted server.

mod bench;
mod flow;
mod lobby;
mod resume;
