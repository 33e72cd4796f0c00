//! Bytes to and from typed frames, lobby records and beacons.
//! Nothing here knows the game's rules.

pub mod beacon;
pub mod chat;
mod field;
mod frame;
mod frame_type;
pub mod hello;
pub mod lobby;
mod pacer;
mod reader;
pub mod sanitise;
pub mod scene;
mod seat;
pub mod split;
pub mod start;
pub mod system;
pub mod text;
mod time;

pub(crate) use field::packed_newtype;
pub use field::{Field, Layout, Packed};
pub use frame::{FRAME_BYTES_MAX, FRAME_BYTES_MIN, Frame, HEADER_BYTES, Index, Sequence};
pub use frame_type::FrameType;
pub use pacer::{FRAMES_PER_SECOND_MAX, Pacer};
pub use reader::{BadLength, FrameReader};
pub use seat::{PerSeat, SEATS_MAX, Seat, SeatSet};
pub use time::GameTime;

/// The game's TCP port unless one is set (wire.md, section 1).
pub const DEFAULT_PORT: u16 = 7531;
