//! Who a player is, and the seat that outlives their connection.

pub mod auth;
mod status;

pub use status::{PlayerStatus, Presence, Status};
