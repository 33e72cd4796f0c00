//! The link protocol (docs/link-protocol.md).

mod message;

pub use message::*;
