//! The game's numbers, each with a type of its own (catalog.md, section 5).

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wire::packed_newtype;

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub $inner);
        packed_newtype!($name($inner));
    )*};
}

numbers! {
    /// Names a person, a building, an object or a corpse.
    Id(i32);
    /// A row of `A_Obj.dat`.
    ObjectType(u16);
    ObjectClass(u8);
    /// A row of `A_Geb.dat`.
    BuildingType(u8);
    BuildingClass(u8);
    /// What part a person plays (records.md, section 3).
    Kind(u8);
    /// A line of descent. Those with the top bit set name a family.
    Lineage(u16);
    /// A trade and the level reached in it (persons.md, section 4).
    Profession(u8);
    /// What an employee does.
    Job(u8);
    /// One of the four towns. Frames may hold any value.
    TownIndex(u8);
}

impl Id {
    pub const NONE: Self = Self(-1);

    /// The id, unless it stands for "none".
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ObjectType {
    /// The number of rows in the catalog.
    pub const COUNT: usize = 732;

    /// The type of a free slot.
    pub const NONE: Self = Self(0);
    pub const DIVIDED_STORE: Self = Self(0x2A);
    /// Starts with a 6 in its type data. What it is in the game is not known.
    pub const PRESET_TO_SIX: Self = Self(0xB8);
    pub const SPY_REPORT: Self = Self(0xCA);
    pub const PRODUCT_LIST: Self = Self(0xFF);
    pub const GENERAL_STORE: Self = Self(0x116);
    pub const EVIDENCE_MARKET: Self = Self(0x12C);
    pub const REGULARS_TABLE: Self = Self(0x12D);
    /// What a newly hired fighter gets.
    pub const BASIC_WEAPON: Self = Self(0x154);
    pub const SERMON_TOPIC: Self = Self(0x1B5);
    pub const CARGO_HOLD: Self = Self(0x1DD);
    /// No search finds an object of this type.
    pub const UNSEARCHABLE: Self = Self(0x7FFF);
    pub const STALLS: [Self; 7] =
        [Self(0x92), Self(0x93), Self(0x94), Self(0x95), Self(0x96), Self(0x97), Self(0x2DB)];

    pub fn is_in_catalog(self) -> bool {
        usize::from(self.0) < Self::COUNT
    }

    /// Whether goods are made in it.
    pub fn is_workshop_store(self) -> bool {
        matches!(self, Self::DIVIDED_STORE | Self::GENERAL_STORE)
    }

    /// In a store a stack's count is its stock plus 1.
    pub fn is_store(self) -> bool {
        self.is_workshop_store() || matches!(self.0, 0x1DB | 0x1DC)
    }

    /// Whether its contents are limited in number.
    pub fn has_capacity(self) -> bool {
        self.is_store() || self == Self::CARGO_HOLD
    }

    /// The size of the cargo hold that an object of this type is created with.
    pub fn cart_size(self) -> Option<u8> {
        matches!(self.0, 0x134..=0x136).then(|| (self.0 - 0x133) as u8)
    }

    /// The uses that a weapon which needs ammunition starts with (alchemy.md, section 6.2).
    pub fn ammunition(self) -> Option<i32> {
        match self.0 {
            0x15E | 0x160 => Some(15),
            0x174 | 0x176 => Some(6),
            _ => None,
        }
    }

    pub fn is_weapon(self) -> bool {
        matches!(self.0, 0 | 0x154 | 0x156 | 0x158 | 0x16E | 0x172) || self.ammunition().is_some()
    }

    pub fn is_never_carried(self) -> bool {
        matches!(self.0, 0x179 | 0x17A)
    }

    /// A tree's width in cells, or 0 for anything else (plants.md, section 2).
    pub fn plant_width(self) -> i8 {
        match self.0 {
            0x1B7 => 3,
            0x1B8 | 0x1B9 => 5,
            _ => 0,
        }
    }
}

impl ObjectClass {
    pub const ROOM: Self = Self(0x02);
    pub const SIDE_ROOM: Self = Self(0x06);
    pub const MONEY: Self = Self(0x09);
    pub const STORE: Self = Self(0x11);
    pub const RAW_MATERIAL: Self = Self(0x17);
    pub const CART: Self = Self(0x1D);
    pub const EQUIPMENT: Self = Self(0x20);
    pub const INTERMEDIATE: Self = Self(0x25);

    pub fn is_room(self) -> bool {
        matches!(self, Self::ROOM | Self::SIDE_ROOM)
    }

    /// Whether other goods are made from it.
    pub fn is_material(self) -> bool {
        matches!(self, Self::RAW_MATERIAL | Self::INTERMEDIATE)
    }

    pub fn is_carriable(self) -> bool {
        matches!(self.0, 0x08 | 0x0C | 0x12 | 0x19 | 0x20 | 0x22 | 0x27)
    }
}

impl BuildingType {
    /// The number of rows in the catalog.
    pub const COUNT: usize = 88;

    /// The type of a free slot.
    pub const NONE: Self = Self(0);
    pub const FOREST: Self = Self(0x1E);

    pub fn is_in_catalog(self) -> bool {
        usize::from(self.0) < Self::COUNT
    }

    pub fn is_church(self) -> bool {
        matches!(self.0, 0x14..=0x16)
    }

    pub fn is_graveyard(self) -> bool {
        matches!(self.0, 0x48..=0x4A)
    }

    pub fn is_laboratory(self) -> bool {
        matches!(self.0, 0x4B..=0x4D)
    }

    /// How many residents fit (persons.md, section 6).
    pub fn home_capacity(self) -> u8 {
        match self.0 {
            1 => 8,
            2 => 12,
            3 => 20,
            _ => 0,
        }
    }
}

impl BuildingClass {
    pub const TENEMENT: Self = Self(0x01);
    pub const RESIDENCE: Self = Self(0x02);
    pub const MARKET: Self = Self(0x0A);
    pub const GRAVEYARD: Self = Self(0x1D);
    pub const LABORATORY: Self = Self(0x1E);

    /// Whether a person who is created in it works there.
    pub fn is_workplace(self) -> bool {
        matches!(self.0, 0x04..=0x16) && !matches!(self.0, 0x0A | 0x0F | 0x11)
    }

    /// Building group 2: it yields raw materials, and goes back to the town when its owner dies.
    pub fn is_concession(self) -> bool {
        matches!(self.0, 0x0B..=0x0D)
    }

    /// Whether its master has to go when a human takes it over.
    pub fn is_run_by_its_owner(self) -> bool {
        matches!(self.0, 0x05 | 0x09)
    }
}

impl Kind {
    pub const CITIZEN: Self = Self(0);
    pub const EMPLOYEE: Self = Self(1);
    pub const MASTER: Self = Self(2);
    pub const NOTABLE: Self = Self(3);
    pub const COMPUTER_HEAD: Self = Self(5);
    pub const LOCAL_HUMAN: Self = Self(6);
    pub const HUMAN: Self = Self(7);
    pub const PREDECESSOR: Self = Self(9);
    pub const TOWN: Self = Self(10);
    pub const EXTRA: Self = Self(13);
    pub const DEAD: Self = Self(15);
    pub const TEMPLATE: Self = Self(16);
    pub const RAISED_DEAD: Self = Self(20);
    pub const FIRST_RULER: Self = Self(21);
    pub const SECOND_RULER: Self = Self(22);

    pub fn is_human(self) -> bool {
        matches!(self, Self::LOCAL_HUMAN | Self::HUMAN)
    }

    pub fn is_family_head(self) -> bool {
        self == Self::COMPUTER_HEAD || self.is_human()
    }
}

impl Lineage {
    /// That of a person without descent.
    pub const NONE: Self = Self(0x7FFF);
    /// That of a free grave or an unused family.
    pub const UNUSED: Self = Self(0xFFFF);
    const FAMILY_BIT: u16 = 0x8000;

    pub fn of_family(number: u16) -> Self {
        Self(Self::FAMILY_BIT | number)
    }

    pub fn family(self) -> Option<usize> {
        (self.0 & Self::FAMILY_BIT != 0).then_some(usize::from(self.0 & 0xF))
    }
}

impl Profession {
    pub const NONE: Self = Self(0);
    pub const ALCHEMIST: Self = Self(0x52);

    /// The group of trades and the level in it, which is better the higher it is.
    pub fn group_and_level(self) -> (usize, u8) {
        let (group, last) = match self.0 {
            0x01..=0x06 => (11, 0x06),
            0x07..=0x0C => (9, 0x0C),
            0x0D..=0x12 => (7, 0x12),
            0x13..=0x18 => (6, 0x18),
            0x19..=0x1E => (8, 0x1E),
            0x1F..=0x21 => return (16, 0),
            0x22..=0x27 => (5, 0x27),
            0x28..=0x2D => (12, 0x2D),
            0x2E..=0x33 => (1, 0x33),
            0x34..=0x39 => (10, 0x39),
            0x3A..=0x3F => (2, 0x3F),
            0x40..=0x45 => (3, 0x45),
            0x46..=0x4B => (4, 0x4B),
            0x4C..=0x51 => (13, 0x51),
            0x53..=0x58 => (14, 0x58),
            0x59..=0x5E => (15, 0x5E),
            _ => return (0, 0),
        };
        (group, last + 1 - self.0)
    }
}

impl Job {
    pub fn is_armed(self) -> bool {
        matches!(self.0, 0x01 | 0x02 | 0x0F | 0x10 | 0x13 | 0x14)
    }
}
