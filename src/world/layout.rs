//! The fields of the three records that commands address by offset (records.md, sections 3, 5 and 6).

pub const NAME_BYTES: usize = 16;

/// Windows-1252 text that may fill its field without a terminator.
pub type Name = [u8; NAME_BYTES];

pub mod person {
    use super::Name;
    use crate::wire::Field;
    use crate::world::offices::OfficeKind;
    use crate::world::{Id, Kind, Lineage, Person, Profession};

    pub const RELATIVES_COUNT: usize = 8;
    /// The slot number of a free record, and of nobody.
    pub const NO_SLOT: u16 = 0xFFFF;
    /// What clients add to the number of a coat of arms. Saves hold it without.
    pub const COAT_OF_ARMS_BASE: i32 = 0x59A;
    pub const COATS_OF_ARMS: i32 = 8;

    pub const SLOT: Field<Person, u16> = Field::at(0x000);
    pub const KIND: Field<Person, Kind> = Field::at(0x002);
    pub const ID: Field<Person, Id> = Field::at(0x004);
    pub const ALIVE: Field<Person, u8> = Field::at(0x008);
    pub const RANK: Field<Person, u8> = Field::at(0x00D);
    pub const FIRST_NAME: Field<Person, Name> = Field::at(0x030);
    pub const FAMILY_NAME: Field<Person, Name> = Field::at(0x040);
    pub const LINEAGE: Field<Person, Lineage> = Field::at(0x050);
    pub const COAT_OF_ARMS: Field<Person, i32> = Field::at(0x054);
    /// The spouse, the father, the mother and the children.
    pub const RELATIVES: Field<Person, [Id; RELATIVES_COUNT]> = Field::at(0x05C);
    pub const SPOUSE: Field<Person, Id> = Field::at(0x05C);
    pub const FATHER: Field<Person, Id> = Field::at(0x060);
    pub const MOTHER: Field<Person, Id> = Field::at(0x064);
    pub const CHILDREN: Field<Person, [Id; 5]> = Field::at(0x068);
    pub const FIRST_NEED_LEVEL: Field<Person, f32> = Field::at(0x090);
    pub const NEED_BYTES: usize = 12;
    pub const PROFESSION: Field<Person, Profession> = Field::at(0x164);
    pub const OFFICE: Field<Person, OfficeKind> = Field::at(0x166);
    pub const CANDIDACY: Field<Person, OfficeKind> = Field::at(0x168);
    pub const GUILD_OFFICE: Field<Person, OfficeKind> = Field::at(0x169);
    pub const WORKPLACE_LINK: Field<Person, u32> = Field::at(0x16C);
    pub const HOME_LINK: Field<Person, u32> = Field::at(0x170);
    pub const LIST_LINK: Field<Person, u32> = Field::at(0x178);
    pub const ACTION_POINTS: Field<Person, i32> = Field::at(0x194);
    pub const STATE_FLAGS: Field<Person, u32> = Field::at(0x1C8);
    pub const ROLE_FLAGS: Field<Person, u32> = Field::at(0x1CC);
    pub const CUTSCENE: Field<Person, Id> = Field::at(0x20C);

    pub const STATE_RESERVED_FOR_HIRING: u32 = 0x2000;
    pub const STATE_LOVER: u32 = 0x80_0000;
    pub const ROLE_ALCHEMIST: u32 = 0x4;
}

pub mod building {
    use crate::wire::Field;
    use crate::world::{Building, BuildingType, Id};

    pub const TYPE_DATA_BYTES: usize = 0x30;

    pub const TYPE: Field<Building, BuildingType> = Field::at(0x00);
    pub const ID: Field<Building, Id> = Field::at(0x01);
    pub const NAME: Field<Building, [u8; 32]> = Field::at(0x05);
    /// A person's slot number, as is [`OWNER`].
    pub const PROPRIETOR: Field<Building, u16> = Field::at(0x25);
    pub const OWNER: Field<Building, u16> = Field::at(0x27);
    pub const FLAGS: Field<Building, u16> = Field::at(0x5A);
    pub const LIST_LINK: Field<Building, u32> = Field::at(0x5D);
    pub const TYPE_DATA: Field<Building, [u8; TYPE_DATA_BYTES]> = Field::at(0x65);
    pub const RESIDENTS: Field<Building, u8> = Field::at(0x65);
    /// Leads to a graveyard or an alchemist.
    pub const SIDE_LINK: Field<Building, u32> = Field::at(0x65);
    pub const PLANT_MAP_LINK: Field<Building, u32> = Field::at(0x71);

    pub const FLAG_FOR_SALE: u16 = 0x0002;
}

pub mod object {
    use crate::wire::{Field, GameTime};
    use crate::world::{Id, Object, ObjectType};

    pub const TYPE_DATA_BYTES: usize = 0x1F;

    pub const TYPE: Field<Object, ObjectType> = Field::at(0x00);
    pub const ID: Field<Object, Id> = Field::at(0x02);
    pub const PARENT: Field<Object, Id> = Field::at(0x06);
    pub const ROOT: Field<Object, Id> = Field::at(0x0A);
    /// The amount in a stack, or the size of a store.
    pub const COUNT: Field<Object, i32> = Field::at(0x0E);
    pub const QUALITY: Field<Object, u8> = Field::at(0x12);
    pub const FLAGS: Field<Object, u8> = Field::at(0x13);
    pub const LIST_LINK: Field<Object, u32> = Field::at(0x14);
    pub const TYPE_DATA: Field<Object, [u8; TYPE_DATA_BYTES]> = Field::at(0x1C);
    pub const NEXT_LINK: Field<Object, u32> = Field::at(0x3F);

    // What the type data means depends on the type.
    pub const PRESET: Field<Object, u8> = Field::at(0x1C);
    /// The stacks that a store allows; in a divided store, those of inputs.
    pub const STACKS: Field<Object, u8> = Field::at(0x1C);
    pub const OUTPUT_STACKS: Field<Object, u8> = Field::at(0x1D);
    /// The quarters of a stack's capacity that are held back from other buyers.
    pub const RESERVE: Field<Object, i32> = Field::at(0x1C);
    pub const CART_HOME: Field<Object, Id> = Field::at(0x1C);
    pub const CART_EVENT: Field<Object, u32> = Field::at(0x24);
    pub const CART_STATE: Field<Object, u8> = Field::at(0x31);
    pub const USES_LEFT: Field<Object, i32> = Field::at(0x20);
    pub const EVIDENCE_OFFERS: Field<Object, [Id; 3]> = Field::at(0x1C);
    pub const EVIDENCE_DAY: Field<Object, i32> = Field::at(0x28);
    pub const REGULARS: Field<Object, [Id; 4]> = Field::at(0x1C);
    pub const SERMON: Field<Object, [u8; 6]> = Field::at(0x1C);
    pub const REPORT_TIME: Field<Object, GameTime> = Field::at(0x1C);
    pub const REPORT_SUBJECT: Field<Object, Id> = Field::at(0x2A);
    pub const REPORT_FINDINGS: Field<Object, [u8; 5]> = Field::at(0x32);
    pub const REPORT_PROGRESS: Field<Object, u8> = Field::at(0x37);
}
