//! Start flags and the transfer of the town (wire.md, section 4).

use super::{Field, Frame, FrameType, packed_newtype};

pub const BLOCK_BYTES: usize = 0x80;
/// The largest upload or download.
pub const STATE_BYTES_MAX: usize = 8 << 20;

pub const FLAGS: Field<Frame, StartFlags> = Field::at(0x10);
pub const TOTAL_BYTES: Field<Frame, u32> = Field::at(0x10);
pub const BLOCK: Field<Frame, [u8; BLOCK_BYTES]> = Field::at(0x10);

/// The bits that a type 4 frame adds to a client's start flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StartFlags(pub u8);
packed_newtype!(StartFlags(u8));

impl StartFlags {
    pub const UPLOAD: Self = Self(0x01);
    pub const WAIT: Self = Self(0x02);
    pub const GO: Self = Self(0x04);
    pub const WORLD_MASTER: Self = Self(0x08);

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn to_frame(self) -> Frame {
        Frame::new(FrameType::START_FLAGS).with(FLAGS, self)
    }
}

/// The size frame and the blocks that carry `state`, padded with zeros to a whole block.
pub fn transfer(state: &[u8]) -> impl Iterator<Item = Frame> {
    let total = u32::try_from(state.len().next_multiple_of(BLOCK_BYTES)).unwrap_or(u32::MAX);
    let blocks = state
        .chunks(BLOCK_BYTES)
        .map(|block| Frame::new(FrameType::STATE_BLOCK).with(BLOCK, super::Packed::unpack(block)));
    std::iter::once(Frame::new(FrameType::STATE_SIZE).with(TOTAL_BYTES, total)).chain(blocks)
}
