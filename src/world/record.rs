//! Persons, buildings and objects: the game's bytes, with typed handles in place of its pointers.

use std::num::NonZeroU16;

use super::{BuildingType, Id, ObjectType, building, object, person};
use crate::wire::Layout;

/// A position in one of the three tables. It is always in range, but the record there may be free.
pub trait Slot: Copy + Into<Record> {
    type Image: Layout;
    /// The size of the table.
    const COUNT: usize;

    fn new(index: usize) -> Option<Self>;
    fn index(self) -> usize;
}

macro_rules! tables {
    ($($image:ident: $count:literal of $bytes:literal bytes at $slot:ident;)*) => {$(
        /// Holds the position plus 1, so that an `Option` of it takes no more room.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $slot(NonZeroU16);

        impl Slot for $slot {
            type Image = $image;
            const COUNT: usize = $count;

            #[inline]
            fn new(index: usize) -> Option<Self> {
                (index < Self::COUNT).then(|| Self(NonZeroU16::MIN.saturating_add(index as u16)))
            }

            #[inline]
            fn index(self) -> usize {
                usize::from(self.0.get() - 1)
            }
        }

        impl From<$slot> for Record {
            #[inline]
            fn from(slot: $slot) -> Self {
                Self::$image(slot)
            }
        }

        impl Layout for $image {
            const BYTES: usize = $bytes;
        }
    )*};
}

tables! {
    Person: 768 of 0x21C bytes at PersonSlot;
    Building: 256 of 0xA9 bytes at BuildingSlot;
    Object: 20488 of 0x43 bytes at ObjectSlot;
}

impl PersonSlot {
    /// How records name a person's slot, or nobody.
    pub fn number(slot: Option<Self>) -> u16 {
        slot.map_or(person::NO_SLOT, |slot| slot.index() as u16)
    }
}

/// Any of the three things that an id can name, and that can hold objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    Person(PersonSlot),
    Building(BuildingSlot),
    Object(ObjectSlot),
}

impl Record {
    pub fn size_bytes(self) -> usize {
        match self {
            Self::Person(_) => Person::BYTES,
            Self::Building(_) => Building::BYTES,
            Self::Object(_) => Object::BYTES,
        }
    }
}

/// The two ends of the objects that a record holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub(super) first: Option<ObjectSlot>,
    pub(super) last: Option<ObjectSlot>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Person {
    pub(crate) image: [u8; Self::BYTES],
    pub(crate) workplace: Option<BuildingSlot>,
    pub(crate) home: Option<BuildingSlot>,
    pub(super) list: List,
}

impl Person {
    pub(crate) fn is_used(&self) -> bool {
        person::SLOT.read(&self.image) != person::NO_SLOT
    }
}

/// The cleared state (persons.md, section 2).
impl Default for Person {
    fn default() -> Self {
        let mut image = [0; Self::BYTES];
        person::SLOT.write(&mut image, person::NO_SLOT);
        person::ID.write(&mut image, Id::NONE);
        person::RELATIVES.write(&mut image, [Id::NONE; person::RELATIVES_COUNT]);
        Self { image, workplace: None, home: None, list: List::default() }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Building {
    pub(crate) image: [u8; Self::BYTES],
    pub(super) list: List,
}

impl Building {
    pub(crate) fn is_used(&self) -> bool {
        building::TYPE.read(&self.image) != BuildingType::NONE
    }
}

impl Default for Building {
    fn default() -> Self {
        Self { image: [0; Self::BYTES], list: List::default() }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Object {
    pub(crate) image: [u8; Self::BYTES],
    pub(super) list: List,
    /// The record in whose list it is. That need not be the one that its parent id names.
    pub(super) holder: Option<Record>,
    pub(super) previous: Option<ObjectSlot>,
    pub(super) next: Option<ObjectSlot>,
}

impl Object {
    pub(crate) fn is_used(&self) -> bool {
        object::TYPE.read(&self.image) != ObjectType::NONE
    }
}

impl Default for Object {
    fn default() -> Self {
        Self { image: [0; Self::BYTES], list: List::default(), holder: None, previous: None, next: None }
    }
}
