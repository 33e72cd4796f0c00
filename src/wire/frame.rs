//! One frame: a 16-byte header and a payload (wire.md, section 1).

use std::fmt;

use serde::{Deserialize, Serialize};

use super::frame_type::Length;
use super::{Field, FrameType, Layout, Packed, Seat, packed_newtype, system};

pub const HEADER_BYTES: usize = 0x10;
pub const FRAME_BYTES_MIN: usize = 0x11;
pub const FRAME_BYTES_MAX: usize = 0x91;

const TYPE: Field<Frame, FrameType> = Field::at(0x00);
const LENGTH: Field<Frame, u16> = Field::at(0x01);
const SENDER: Field<Frame, u8> = Field::at(0x03);
const INDEX: Field<Frame, Index> = Field::at(0x04);
const SEQUENCE: Field<Frame, Sequence> = Field::at(0x08);
const LINK: Field<Frame, Sequence> = Field::at(0x0C);
const ENTRY_COUNT: Field<Frame, u8> = Field::at(0x14);

const ENTRIES_OFFSET: usize = 0x15;
const FIELD_ENTRY_HEADER_BYTES: usize = 4;
const NEED_ENTRY_BYTES: usize = 5;
const SYSTEM_BYTES: usize = 0x8D;
const SERVER_SENDER: u8 = 0xFF;
const INDEX_MASK: u32 = 0x7FFF;

/// A frame's number on its sender's connection: 1, 2, 3 and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sequence(pub u32);
packed_newtype!(Sequence(u32));

impl Sequence {
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// The number by which a game finds the request that a frame answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index(i32);
packed_newtype!(Index(i32));

impl Index {
    pub const NONE: Self = Self(-1);

    /// Puts it into the frame that `bytes` start with.
    #[inline]
    pub fn write(self, bytes: &mut [u8]) {
        INDEX.write(bytes, self);
    }
}

/// A frame at its full size. Bytes past the length that was received are zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Frame([u8; FRAME_BYTES_MAX]);

impl Layout for Frame {
    const BYTES: usize = FRAME_BYTES_MAX;
}

impl Frame {
    /// An empty frame with the header of one that the server originates.
    pub fn new(frame_type: FrameType) -> Self {
        Self([0; FRAME_BYTES_MAX]).with(TYPE, frame_type).with(SENDER, SERVER_SENDER).with(INDEX, Index::NONE)
    }

    /// Takes at most [`FRAME_BYTES_MAX`] bytes and fills the rest with zeros.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut frame = [0; FRAME_BYTES_MAX];
        let length = bytes.len().min(FRAME_BYTES_MAX);
        if let (Some(target), Some(source)) = (frame.get_mut(..length), bytes.get(..length)) {
            target.copy_from_slice(source);
        }
        Self(frame)
    }

    /// Gives the frame the header of a client's request (client.md, section 4).
    #[must_use]
    pub fn as_request(self, sequence: Sequence) -> Self {
        self.with(SENDER, 0)
            .with(INDEX, Index((sequence.0 & INDEX_MASK).cast_signed()))
            .with(SEQUENCE, sequence)
    }

    #[inline]
    pub fn get<T: Packed>(&self, field: Field<Self, T>) -> T {
        field.read(&self.0)
    }

    #[inline]
    pub fn set<T: Packed>(&mut self, field: Field<Self, T>, value: T) {
        field.write(&mut self.0, value);
    }

    #[inline]
    #[must_use]
    pub fn with<T: Packed>(mut self, field: Field<Self, T>, value: T) -> Self {
        self.set(field, value);
        self
    }

    /// All [`FRAME_BYTES_MAX`] bytes, whatever the frame's length.
    #[inline]
    pub fn bytes(&self) -> &[u8; FRAME_BYTES_MAX] {
        &self.0
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8; FRAME_BYTES_MAX] {
        &mut self.0
    }

    #[inline]
    pub fn frame_type(&self) -> FrameType {
        self.get(TYPE)
    }

    #[inline]
    pub fn set_type(&mut self, frame_type: FrameType) {
        self.set(TYPE, frame_type);
    }

    /// The seat in the header, or `None` for a frame that the server originated.
    #[inline]
    pub fn sender(&self) -> Option<Seat> {
        Seat::new(self.get(SENDER))
    }

    #[inline]
    pub fn set_sender(&mut self, seat: Seat) {
        self.set(SENDER, seat.number());
    }

    /// Whether the receiver takes this frame for the answer to a request of its own.
    #[inline]
    pub fn is_answer(&self) -> bool {
        self.index() != Index::NONE
    }

    #[inline]
    pub fn index(&self) -> Index {
        self.get(INDEX)
    }

    #[inline]
    pub fn sequence(&self) -> Sequence {
        self.get(SEQUENCE)
    }

    pub fn set_sequence(&mut self, sequence: Sequence) {
        self.set(SEQUENCE, sequence);
    }

    /// The sequence of the next part of a split message (wire.md, section 7).
    #[inline]
    pub fn link(&self) -> Option<Sequence> {
        Some(self.get(LINK)).filter(|link| link.0 != 0)
    }

    pub fn set_link(&mut self, next_part: Sequence) {
        self.set(LINK, next_part);
    }

    /// The length by the table, or `None` if the frame's entries run past [`FRAME_BYTES_MAX`].
    #[inline]
    pub fn table_length(&self) -> Option<usize> {
        let entry_count = usize::from(self.get(ENTRY_COUNT));
        let length = match self.frame_type().length() {
            Length::Fixed(length) => length,
            Length::System if self.get(system::KIND) == system::SystemKind::SYNC => FRAME_BYTES_MIN,
            Length::System => SYSTEM_BYTES,
            Length::NeedEntries => ENTRIES_OFFSET + entry_count * NEED_ENTRY_BYTES,
            Length::FieldEntries => (0..entry_count).try_fold(ENTRIES_OFFSET, |offset, _| {
                let [width, count] = *self.0.get(offset..)?.first_chunk()?;
                Some(offset + FIELD_ENTRY_HEADER_BYTES + usize::from(width) * usize::from(count))
            })?,
        };
        (length <= FRAME_BYTES_MAX).then_some(length)
    }

    /// Writes the table's length into the header, as every outgoing frame needs.
    #[inline]
    pub fn seal(&mut self) {
        let length = self.table_length().unwrap_or(FRAME_BYTES_MAX);
        self.set(LENGTH, length as u16);
    }

    /// The bytes that the header's length covers: those received, or those to send after [`Frame::seal`].
    #[inline]
    pub fn wire_bytes(&self) -> &[u8] {
        self.0.get(..usize::from(self.get(LENGTH))).unwrap_or(&self.0)
    }

    /// Appends the frame with the table's length.
    pub fn encode(mut self, out: &mut Vec<u8>) {
        self.seal();
        out.extend_from_slice(self.wire_bytes());
    }

    /// Appends a sealed frame. Only the echo to its sender keeps the index.
    #[inline]
    pub fn write(&self, is_echo: bool, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(self.wire_bytes());
        if !is_echo {
            Index::NONE.write(out.get_mut(start..).unwrap_or_default());
        }
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let used = self.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        self.0.iter().take(used.max(HEADER_BYTES)).enumerate().try_for_each(|(offset, byte)| {
            let gap = match offset {
                HEADER_BYTES => " | ",
                _ if offset > 0 && offset % 4 == 0 => " ",
                _ => "",
            };
            write!(formatter, "{gap}{byte:02x}")
        })
    }
}

impl Serialize for Frame {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.wire_bytes())
    }
}

impl<'de> Deserialize<'de> for Frame {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self::from_bytes)
    }
}
