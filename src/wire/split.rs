//! Extra bytes that follow a command in type 7 parts (wire.md, section 7).

use super::{Field, Frame};

/// The first part starts with the length of the whole.
pub const EXTRA_BYTES: Field<Frame, u16> = Field::at(0x10);
pub const EXTRA_BYTES_MAX: u16 = 0x3FE;
