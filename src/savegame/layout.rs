//! Which bytes of each record the stream holds in which versions (savegame.md, section 3).
//! The loader and the writer share these tables.

use std::ops::Range;

use crate::wire::{Field, GameTime, Layout};
use crate::world::{Counter, Id, Lineage, Name, ObjectType, Profession};

/// The full number of a version that the reference gives by its last two digits.
pub(super) const fn version(digits: u32) -> u32 {
    0x10000 | digits
}

/// A run of bytes in the stream.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// Where it goes in the record, unless the mirror has no use for it.
    offset: Option<usize>,
    pub(super) length: usize,
    since: u32,
    before: u32,
}

const fn at(offset: usize, length: usize) -> Span {
    Span { offset: Some(offset), ..unused(length) }
}

const fn unused(length: usize) -> Span {
    Span { offset: None, length, since: 0, before: u32::MAX }
}

impl Span {
    const fn since(self, digits: u32) -> Self {
        Self { since: version(digits), ..self }
    }

    const fn before(self, digits: u32) -> Self {
        Self { before: version(digits), ..self }
    }

    pub(super) fn is_in(&self, version: u32) -> bool {
        (self.since..self.before).contains(&version)
    }

    pub(super) fn range(&self) -> Option<Range<usize>> {
        self.offset.map(|offset| offset..offset + self.length)
    }
}

/// Declares a record that exists only on its way into or out of the mirror.
macro_rules! image {
    ($name:ident, $bytes:literal, { $($field:ident: $kind:ty = $offset:literal,)* }) => {
        pub(super) struct $name;

        impl Layout for $name {
            const BYTES: usize = $bytes;
        }

        impl $name {
            $(pub(super) const $field: Field<Self, $kind> = Field::at($offset);)*
        }
    };
}

image!(HeaderImage, 0xF3, {
    TOWN: [u8; 32] = 0x05,
    PLAYERS_MAX: u8 = 0x2D,
    PLAYERS: u8 = 0x2E,
    CLOCK: GameTime = 0x2F,
    IDENTITY: [u32; 8] = 0x73,
    TITLE: [u8; 96] = 0x93,
});

/// The header after the version and the flags.
pub(super) const HEADER: &[Span] = &[
    at(0x05, 41),
    at(0x2E, 1).since(0x33),
    at(0x2F, 30).since(0x28),
    unused(21).since(0x54),
    unused(9).since(0x28),
    unused(8).since(0x2B),
    at(0x73, 32).since(0x34),
    unused(160 * 120 * 3).since(0x28),
    unused(4).since(0x38),
    at(0x93, 96).since(0x39),
];

image!(Globals, 0x4B, {
    ID_COUNTER: i32 = 0x00,
    EVENT_COUNTER: i32 = 0x04,
    CLOCK: GameTime = 0x08,
    TOWN_PERSON: Id = 0x17,
    LINEAGE_COUNTER: i32 = 0x1B,
    FAMILY_COUNTER: i32 = 0x1F,
    PERSON_COUNT: i32 = 0x23,
    CUTSCENE_COUNTER: i32 = 0x43,
    CRIME_COUNTER: i32 = 0x47,
});

/// The plant counter is not saved.
pub(super) const COUNTERS: [(Counter, Field<Globals, i32>); 6] = [
    (Counter::Id, Globals::ID_COUNTER),
    (Counter::Event, Globals::EVENT_COUNTER),
    (Counter::Lineage, Globals::LINEAGE_COUNTER),
    (Counter::Family, Globals::FAMILY_COUNTER),
    (Counter::Cutscene, Globals::CUTSCENE_COUNTER),
    (Counter::Crime, Globals::CRIME_COUNTER),
];

pub(super) const GLOBALS_BEFORE_TOWN: &[Span] = &[at(0x00, 22)];
pub(super) const GLOBALS_AFTER_TOWN: &[Span] =
    &[at(0x17, 16), unused(28), at(0x43, 4).since(0x30), at(0x47, 4).since(0x3D)];
pub(super) const DEFAULT_CUTSCENE_COUNTER: i32 = 1;
pub(super) const DEFAULT_CRIME_COUNTER: i32 = 1_000_000;

/// An object after its type.
pub(super) const OBJECT: &[Span] = &[at(0x02, 18), at(0x1C, 31)];

/// A building between its type and its type part.
pub(super) const BUILDING_HEAD: &[Span] = &[
    at(0x01, 47),
    at(0x34, 21),
    at(0x49, 4).since(0x28),
    unused(4).before(0x32),
    at(0x4D, 12).since(0x57),
    at(0x5A, 3),
];
pub(super) const BUILDING_TAIL: &[Span] = &[at(0x99, 16).since(0x43)];
pub(super) const GRAVEYARDS_SINCE: u32 = version(0x47);
pub(super) const ALCHEMISTS_SINCE: u32 = version(0x49);

pub(super) const SITE_BYTES: usize = 96;
pub(super) const SITES_MAX: usize = 65536;

image!(FamilyImage, 0xAC, {
    LINEAGE: Lineage = 0x00,
    NAME: Name = 0x02,
    PROFESSIONS: [Profession; 17] = 0x74,
});

pub(super) const FAMILY: &[Span] = &[
    at(0x00, 18),
    unused(48),
    unused(4).since(0x2C),
    unused(28).since(0x14),
    unused(4).since(0x56),
    at(0x74, 14).since(0x15),
    at(0x82, 3).since(0x46),
    unused(36),
    unused(4).since(0x18),
];

/// The ids of the judges and of the town's servants.
pub(super) const OFFICIALS: &[Span] = &[unused(8), unused(32).since(0x17)];

/// A person between the slot number and the ids of workplace and home.
pub(super) const PERSON_HEAD: &[Span] = &[
    at(0x20C, 4).since(0x3E),
    at(0x002, 1),
    at(0x004, 10),
    at(0x010, 24),
    at(0x028, 2).since(0x3B),
    at(0x02C, 4).since(0x3B),
    at(0x030, 16),
    at(0x040, 16).since(0x31),
    at(0x050, 2),
    at(0x054, 5),
    at(0x05C, 32),
    at(0x07C, 4).since(0x24),
    at(0x080, 5),
    at(0x088, 168),
    at(0x164, 6),
];
pub(super) const PERSON_TAIL: &[Span] = &[
    at(0x174, 2),
    at(0x176, 2).since(0x20),
    at(0x17C, 5),
    at(0x18C, 4),
    at(0x190, 34),
    at(0x1B4, 16),
    at(0x1C8, 4),
    at(0x1CC, 4).since(0x49),
    at(0x1D0, 32),
    at(0x1F0, 4).since(0x2A),
    at(0x1C5, 1).since(0x21),
    at(0x184, 4),
    at(0x1F4, 24).since(0x21),
    at(0x210, 9).since(0x36),
];

image!(MarketRowImage, 0x28, {
    GOOD: ObjectType = 0x00,
    AVAILABLE: i32 = 0x02,
    STALL: ObjectType = 0x22,
});

pub(super) const MARKET_TABLES: u8 = 5;
pub(super) const MARKET_HEAD_BYTES: usize = 16;
pub(super) const MARKET_ROW_COUNT_SINCE: u32 = version(0x48);
pub(super) const OLD_MARKET_ROWS: usize = 62;

image!(TownImage, 0x56, {
    NAME: [u8; 32] = 0x00,
    CURRENCY: ObjectType = 0x54,
});

pub(super) const TOWN: &[Span] = &[at(0x00, 32), unused(17), at(0x54, 2), unused(591), unused(8).since(0x37)];

/// The number of offices in the stream, if it has that section.
pub(super) fn office_count(stream_version: u32) -> Option<usize> {
    (stream_version >= version(0x45)).then_some(if stream_version >= version(0x51) { 42 } else { 37 })
}
