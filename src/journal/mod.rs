//! The durable record of a game, recovery from it, and the rest of the state folder (docs/formats.md).

mod archive;
pub mod crash;
pub mod format;
mod recover;
mod saves_index;
mod state_folder;
mod syncer;
mod walk;
mod writer;

pub use recover::{Found, recover};
pub use saves_index::SavesIndex;
pub use state_folder::{StateError, StateFolder, create_private_folder, write_private};
pub use syncer::Durability;
pub use walk::{Sent, Walk};
pub use writer::Journal;
