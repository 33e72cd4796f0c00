//! Links against a real server.

mod chaos;
mod console;
mod files;
mod identity;
