//! The operator's side: RCON, orders, bans, the status page and the metrics.
//! Everything here reads one [`Status`](crate::session::Status) and touches no socket.

pub mod bans;
pub mod http;
pub mod metrics;
pub mod order;
pub mod page;
pub mod rcon;
pub mod replies;

#[cfg(test)]
mod tests;
