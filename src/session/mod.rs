//! Who a player is, and the seat that outlives their connection.

mod status;

pub use status::{PlayerStatus, Presence, Status};
