//! The fields of every command that the server looks into, one module for each layout.
//! `STAMP`, `SEED` and `NUMBER` are the server's to fill in.

use crate::wire::{Field, Frame, GameTime};
use crate::world::alchemy::Recipe;
use crate::world::graveyard::GraveSize;
use crate::world::offices::{OfficeKind, OfficeNumber, OfficeState};
use crate::world::plants::Cell;
use crate::world::{BuildingType, Id, Job, Kind, Name, ObjectType, Profession, TownIndex};

macro_rules! frames {
    ($($(#[$doc:meta])* $command:ident {
        $($(#[$field_doc:meta])* $field:ident: $kind:ty = $offset:literal,)*
        $(; $($extra:item)*)?
    })*) => {$(
        $(#[$doc])*
        pub mod $command {
            use super::*;
            $($(#[$field_doc])* pub const $field: Field<Frame, $kind> = Field::at($offset);)*
            $($($extra)*)?
        }
    )*};
}

/// Ids that stand for what the sending seat created last.
pub mod placeholder {
    use super::Id;

    pub const LAST_PERSON: Id = Id(-2);
    pub const LAST_BUILDING: Id = Id(-3);
    pub const LAST_OBJECT: Id = Id(-4);
}

frames! {
    /// 0x0A
    create_building {
        STAMP: Id = 0x10,
        TYPE: BuildingType = 0x14,
        OWNER: Id = 0x16,
        FLAGS: u16 = 0x1A,
        HAS_TYPE_DATA: i32 = 0x1C,
        TYPE_DATA: [u8; 0x30] = 0x20,
    }
    /// 0x0B
    create_person {
        STAMP: Id = 0x10,
        KIND: Kind = 0x14,
        FATHER: Id = 0x15,
        MOTHER: Id = 0x19,
        BUILDING: Id = 0x1F,
        PROFESSION: Profession = 0x23,
        SEED: u32 = 0x26,
    }
    /// 0x0C
    create_player {
        STAMP: Id = 0x10,
        FATHER: Id = 0x14,
        MOTHER: Id = 0x18,
        AGE: u16 = 0x1C,
        PROFESSION: Profession = 0x1E,
        /// The coat's number plus `person::COAT_OF_ARMS_BASE`.
        COAT_OF_ARMS: i32 = 0x1F,
        SEX: u8 = 0x23,
        FAITH: u8 = 0x24,
        FIRST_NAME: Name = 0x25,
        FAMILY_NAME: Name = 0x35,
        SEED: u32 = 0x45,
    }
    /// 0x0D
    change_identity {
        PLAYER: Id = 0x10,
        HEIR: Id = 0x14,
    }
    /// 0x0E
    delete_record {
        SHORT_ID: u16 = 0x10,
    }
    /// 0x0F and 0x10
    money {
        RECEIVER: Id = 0x10,
        PAYER: Id = 0x14,
        STAMP: Id = 0x18,
        TOWN: TownIndex = 0x1C,
        AMOUNT: i32 = 0x1D,
    }
    /// 0x11
    trade {
        DESTINATION: Id = 0x10,
        SOURCE: Id = 0x14,
        GOOD: ObjectType = 0x18,
        STAMP: Id = 0x1A,
        TOWN: TownIndex = 0x1E,
        QUANTITY: i32 = 0x1F,
        UNIT_PRICE: i32 = 0x23,
    }
    /// 0x12
    produce {
        STORE: Id = 0x10,
        PRODUCT: ObjectType = 0x14,
        RUNS: i32 = 0x16,
        STAMP: Id = 0x1A,
    }
    /// 0x13
    move_object {
        NEW_PARENT: Id = 0x10,
        OLD_PARENT: Id = 0x14,
        OBJECT: Id = 0x18,
    }
    /// 0x14
    release_stack {
        STORE: Id = 0x10,
        GOOD: ObjectType = 0x14,
    }
    /// 0x15
    create_object {
        PARENT: Id = 0x10,
        TYPE: ObjectType = 0x14,
        TYPE_DATA: [u8; 0x1F] = 0x16,
        STAMP: Id = 0x35,
    }
    /// 0x16, 0x17 and 0x18
    entries {
        TARGET: Id = 0x10,
        COUNT: u8 = 0x14,
        BYTES: [u8; 0x7C] = 0x15,
        ;
        /// A 0x16 or 0x17 with one entry, for a field of 1, 2 or 4 bytes.
        pub fn single<R: crate::wire::Layout, T: crate::wire::Packed>(
            frame_type: crate::wire::FrameType,
            target: Id,
            field: Field<R, T>,
            value: T,
        ) -> Frame {
            and(Frame::new(frame_type).with(TARGET, target), field, value)
        }

        /// `frame` with one more such entry.
        pub fn and<R: crate::wire::Layout, T: crate::wire::Packed>(
            mut frame: Frame,
            field: Field<R, T>,
            value: T,
        ) -> Frame {
            use crate::wire::Packed;
            let end = frame.table_length().unwrap_or(crate::wire::FRAME_BYTES_MAX);
            let [low, high] = (field.offset() as u16).to_le_bytes();
            let room = frame.bytes_mut().get_mut(end..).unwrap_or_default();
            [T::BYTES as u8, 1, low, high].pack(room);
            value.pack(room.get_mut(4..).unwrap_or_default());
            frame.with(COUNT, frame.get(COUNT) + 1)
        }
    }
    /// 0x19
    change_bits {
        TARGET: Id = 0x10,
        OFFSET: i32 = 0x14,
        WIDTH: i32 = 0x18,
        SET: u32 = 0x1C,
        CLEAR: u32 = 0x20,
    }
    /// 0x1A
    add_to_float {
        TARGET: Id = 0x10,
        OFFSET: i32 = 0x14,
        DELTA: f32 = 0x18,
    }
    /// 0x1B
    relationship {
        FROM: Id = 0x10,
        TO: Id = 0x14,
        DELTA: i32 = 0x18,
        MODE: i32 = 0x1C,
        ;
        /// Changes how everybody has lately felt about one person.
        pub const MODE_FADE: i32 = 3;
        /// Changes how everybody feels about everybody.
        pub const MODE_DRIFT: i32 = 4;
    }
    /// 0x1C, 0x22 and 0x27
    numbered {
        NUMBER: Id = 0x10,
        /// Only in 0x27.
        SEED: u32 = 0x14,
    }
    /// 0x21
    kill_person {
        PERSON: Id = 0x10,
        /// 0 keeps the record.
        ERASE: i32 = 0x14,
    }
    /// 0x2B
    remove_object {
        HOLDER: Id = 0x10,
        /// Something inside the holder, if that is a building.
        CONTAINER: Id = 0x14,
        OBJECT: Id = 0x18,
    }
    /// 0x2C
    set_plant {
        NUMBER: Id = 0x10,
        FOREST: Id = 0x14,
        CELL: Cell = 0x18,
        SPECIES: ObjectType = 0x1A,
        CLAIM: u8 = 0x1C,
        JOB: Id = 0x1D,
    }
    /// 0x2D
    sermon_topic {
        STAMP: Id = 0x10,
        PARENT: Id = 0x14,
        TOPIC: [u8; 6] = 0x18,
    }
    /// 0x38
    set_owner {
        BUILDING: Id = 0x10,
        PROPRIETOR: Id = 0x14,
        OWNER: Id = 0x18,
    }
    /// 0x39
    set_home {
        BUILDING: Id = 0x10,
        PERSON: Id = 0x14,
    }
    /// 0x3A
    upgrade {
        BUILDING: Id = 0x10,
        STAMP: Id = 0x14,
    }
    /// 0x3B
    demolish {
        BUILDING: Id = 0x10,
    }
    /// 0x3D
    hire {
        WORKPLACE: Id = 0x10,
        HOME: Id = 0x14,
        KIND: Kind = 0x18,
        APPLICANT: Id = 0x19,
        JOB: Job = 0x1D,
        PROFESSION: Profession = 0x1E,
        STAMP: Id = 0x1F,
        SEED: u32 = 0x23,
    }
    /// 0x44
    candidacy {
        CANDIDATE: Id = 0x10,
        FIRST_OFFICE: OfficeNumber = 0x14,
        SECOND_OFFICE: OfficeNumber = 0x15,
        KIND: OfficeKind = 0x16,
    }
    /// 0x45
    office_action {
        OFFICE: OfficeNumber = 0x10,
        HOLDER: Id = 0x11,
        STATE: OfficeState = 0x15,
        CHECK: u8 = 0x16,
        CHALLENGER: Id = 0x17,
        ;
        /// The check code with which the guard passes at once.
        pub const UNCONDITIONAL: u8 = 0xFF;
    }
    /// 0x49
    spawn_extra {
        STAMP: Id = 0x10,
        KIND: Kind = 0x14,
        BUILDING: Id = 0x17,
        PROFESSION: Profession = 0x1F,
        CARRIED_TYPE: u8 = 0x21,
        SEED: u32 = 0x22,
        LABEL: Name = 0x26,
    }
    /// 0x4A
    remove_cart {
        CART: Id = 0x10,
    }
    /// 0x4C
    erect_building {
        OWNER: Id = 0x10,
        STAMP: Id = 0x14,
        TYPE: BuildingType = 0x18,
    }
    /// 0x53
    evidence_market {
        OPERATION: u32 = 0x10,
        BUYER: Id = 0x14,
        BUILDING: Id = 0x18,
        OFFER: Id = 0x1C,
        ;
        pub const CLEAR: u32 = u32::from_be_bytes(*b"cler");
        pub const BUY: u32 = u32::from_be_bytes(*b"buy ");
    }
    /// 0x54
    regulars_table {
        OPERATION: u32 = 0x10,
        PERSON: Id = 0x14,
        BUILDING: Id = 0x18,
        ;
        pub const JOIN: u32 = u32::from_be_bytes(*b"join");
        pub const LEAVE: u32 = u32::from_be_bytes(*b"leav");
        pub const CLEAR: u32 = u32::from_be_bytes(*b"cler");
    }
    /// 0x57
    delete_figure {
        PERSON: Id = 0x10,
    }
    /// 0x59
    claim_members {
        CUTSCENE: Id = 0x10,
        MEMBERS: [Id; 16] = 0x14,
    }
    /// 0x5A
    action_points {
        PERSON: Id = 0x10,
        DELTA: i32 = 0x14,
    }
    /// 0x5B
    custody {
        PERSON: Id = 0x10,
        VACATE: i32 = 0x18,
    }
    /// 0x5C
    swap_offices {
        ACTOR: Id = 0x10,
        OFFICES: [OfficeNumber; 2] = 0x14,
        COST: i32 = 0x16,
    }
    /// 0x5D
    add_skill {
        PERSON: Id = 0x10,
        SKILL: i32 = 0x14,
    }
    /// 0x5E
    spy_report {
        STAMP: Id = 0x10,
        KEEPER: Id = 0x14,
        TIME: GameTime = 0x18,
        SUBJECT: Id = 0x26,
        FINDINGS: [u8; 5] = 0x2E,
        PROGRESS: u8 = 0x33,
    }
    /// 0x60
    graveyard_order {
        ORDER: i32 = 0x10,
        PERSON: Id = 0x14,
        BUILDING: Id = 0x18,
        SIZE: GraveSize = 0x1C,
        GRAVE: u8 = 0x20,
        /// A price or a count, by order.
        AMOUNT: i32 = 0x23,
        STAMP: Id = 0x27,
        SEED: u32 = 0x2B,
        ;
        pub const BURY: i32 = 0;
        pub const LEASE: i32 = 1;
        pub const EXTEND: i32 = 2;
        pub const SET_HOLDER: i32 = 3;
        pub const OPEN_SIZE: i32 = 4;
        pub const CHANGE_CONDITION: i32 = 5;
        pub const ADD_STRANGERS: i32 = 6;
    }
    /// 0x61
    move_grave {
        PERSON: Id = 0x10,
        BUILDING: Id = 0x14,
        SIZE: GraveSize = 0x18,
        GRAVE: u8 = 0x1C,
        TARGET_SIZE: GraveSize = 0x1D,
        PRICE: i32 = 0x21,
        STAMP: Id = 0x25,
    }
    /// 0x62
    raise_dead {
        SEED: u32 = 0x10,
        STAMP: Id = 0x14,
        BUILDING: Id = 0x18,
        SIZE: GraveSize = 0x1C,
        GRAVE: u8 = 0x20,
        CORPSE: Id = 0x21,
        JOB: i32 = 0x25,
        ;
        /// The jobs that the dead can do.
        pub const JOBS: [i32; 2] = [0x1B, 0x1C];
    }
    /// 0x63
    hire_alchemist {
        SEED: u32 = 0x10,
        STAMP: Id = 0x14,
        BUILDING: Id = 0x18,
        RECIPE: Recipe = 0x24,
    }
    /// 0x64
    alchemist_order {
        ORDER: u32 = 0x10,
        PERSON: Id = 0x14,
        RECIPE: Recipe = 0x18,
        STAMP: Id = 0x24,
        ;
        pub const SET_ABILITY: u32 = u32::from_be_bytes(*b"aCsS");
        pub const CHANGE_MOOD: u32 = u32::from_be_bytes(*b"aSmS");
        pub const SET_MASTERY: u32 = u32::from_be_bytes(*b"aSRc");
        pub const ADD_RECIPE: u32 = u32::from_be_bytes(*b"aadR");
        pub const REMOVE_RECIPE: u32 = u32::from_be_bytes(*b"asdR");
        pub const DISMISS: u32 = u32::from_be_bytes(*b"FirE");
    }
}
