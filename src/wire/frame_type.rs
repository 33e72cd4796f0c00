//! The type byte of a frame and the length that goes with it (wire.md, section 1.1).

use std::fmt;

use super::{FRAME_BYTES_MAX, packed_newtype};

/// The first byte of a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct FrameType(pub u8);
packed_newtype!(FrameType(u8));

/// How long a frame of some type is.
#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(usize),
    FieldEntries,
    NeedEntries,
    System,
}

macro_rules! frame_types {
    ($($byte:literal $name:ident $length:expr,)*) => {
        impl FrameType {
            $(pub const $name: Self = Self($byte);)*
        }

        const LENGTHS: [Length; FrameType::COUNT] = {
            use Length::{FieldEntries, Fixed, NeedEntries, System};
            [$($length),*]
        };
    };
}

frame_types! {
    0x00 EMPTY Fixed(0x91),
    0x01 GROUP_PASSED Fixed(0x91),
    0x02 REJECTED Fixed(0x91),
    0x03 HELLO Fixed(0x1C),
    0x04 START_FLAGS Fixed(0x11),
    0x05 GROUP_BEGIN Fixed(0x91),
    0x06 GROUP_END Fixed(0x91),
    0x07 PART Fixed(0x91),
    0x08 STATE_SIZE Fixed(0x14),
    0x09 STATE_BLOCK Fixed(0x91),
    0x0A CREATE_BUILDING Fixed(0x50),
    0x0B CREATE_PERSON Fixed(0x2A),
    0x0C CREATE_PLAYER Fixed(0x49),
    0x0D CHANGE_IDENTITY Fixed(0x18),
    0x0E DELETE_RECORD Fixed(0x91),
    0x0F TRANSFER_MONEY Fixed(0x21),
    0x10 TRANSFER_MONEY_WITH_DEBT Fixed(0x91),
    0x11 TRADE_GOODS Fixed(0x27),
    0x12 PRODUCE_GOODS Fixed(0x1E),
    0x13 MOVE_OBJECT Fixed(0x1C),
    0x14 RELEASE_STACK Fixed(0x16),
    0x15 CREATE_OBJECT Fixed(0x39),
    0x16 ADD_TO_FIELDS FieldEntries,
    0x17 SET_FIELDS FieldEntries,
    0x18 ADD_TO_NEEDS NeedEntries,
    0x19 CHANGE_BITS Fixed(0x24),
    0x1A ADD_TO_FLOAT Fixed(0x1C),
    0x1B CHANGE_RELATIONSHIP Fixed(0x28),
    0x1C CREATE_EVENT Fixed(0x14),
    0x1D UPDATE_EVENT Fixed(0x5F),
    0x1E GAME_TIME Fixed(0x1E),
    0x1F RETURN_TO_MAIN_LOOP Fixed(0x91),
    0x20 SYSTEM System,
    0x21 KILL_PERSON Fixed(0x18),
    0x22 RECORD_CRIME Fixed(0x3D),
    0x23 RETIRE_CRIME Fixed(0x18),
    0x24 ADD_EVIDENCE Fixed(0x18),
    0x25 DROP_EVIDENCE Fixed(0x1C),
    0x26 CUTSCENE_STATE Fixed(0x18),
    0x27 CREATE_CUTSCENE Fixed(0x18),
    0x28 CREATE_CUTSCENE_WITHOUT_ID Fixed(0x14),
    0x29 ADD_CUTSCENE_MEMBER Fixed(0x18),
    0x2A REMOVE_CUTSCENE_MEMBER Fixed(0x18),
    0x2B REMOVE_OBJECT Fixed(0x1C),
    0x2C SET_PLANT Fixed(0x21),
    0x2D CREATE_SERMON_TOPIC Fixed(0x1F),
    0x2E FIGURE_WALK_TO_CELL Fixed(0x20),
    0x2F FIGURE_WALK_TO_MARKER Fixed(0x3C),
    0x30 FIGURE_CHANGE_SCENE Fixed(0x3C),
    0x31 FIGURE_STOP Fixed(0x14),
    0x32 FIGURE_SET_POSITION Fixed(0x34),
    0x33 FIGURE_HIDE_OR_SHOW Fixed(0x18),
    0x34 FIGURE_PLACE Fixed(0x1C),
    0x35 FIGURE_GO_TO_BUILDING Fixed(0x5D),
    0x36 FIGURE_GO_TO_ROOM Fixed(0x1C),
    0x37 FIGURE_ANIMATE Fixed(0x45),
    0x38 SET_BUILDING_OWNER Fixed(0x1C),
    0x39 SET_HOME Fixed(0x18),
    0x3A UPGRADE_BUILDING Fixed(0x18),
    0x3B DEMOLISH_BUILDING Fixed(0x14),
    0x3C HAND_CRIMES_TO_TRIAL Fixed(0x20),
    0x3D HIRE_WORKER Fixed(0x27),
    0x3E FIGURE_CHANGE_MODEL Fixed(0x34),
    0x3F REPLACE_MARKET_ROW Fixed(0x91),
    0x40 ADJUST_MARKET_ROW Fixed(0x2F),
    0x41 TOWN_STATISTICS Fixed(0x4A),
    0x42 REFRESH_SMOKE Fixed(0x14),
    0x43 REFRESH_FURNISHINGS Fixed(0x14),
    0x44 OFFICE_CANDIDACY Fixed(0x17),
    0x45 OFFICE_ACTION Fixed(0x1F),
    0x46 CHANGE_LAW Fixed(0x19),
    0x47 CHANGE_TASK Fixed(0x1C),
    0x48 SET_PROFESSION Fixed(0x15),
    0x49 SPAWN_EXTRA Fixed(0x36),
    0x4A REMOVE_CART Fixed(0x14),
    0x4B CHAT Fixed(0x90),
    0x4C ERECT_BUILDING Fixed(0x35),
    0x4D STOP_SCRIPT Fixed(0x14),
    0x4E FIGHT_WALK_TO_CELL Fixed(0x40),
    0x4F FIGHT_PATH Fixed(0x34),
    0x50 FIGHT_SET_ORDER Fixed(0x44),
    0x51 FIGHT_UPDATE_ORDER Fixed(0x44),
    0x52 FIGHT_DAMAGE Fixed(0x1C),
    0x53 EVIDENCE_MARKET Fixed(0x24),
    0x54 REGULARS_TABLE Fixed(0x1C),
    0x55 FIGHT_ACTION Fixed(0x61),
    0x56 SHARED_SETTINGS Fixed(0x38),
    0x57 FIGURE_DELETE Fixed(0x14),
    0x58 CANCEL_CUTSCENE Fixed(0x14),
    0x59 CLAIM_CUTSCENE_MEMBERS Fixed(0x91),
    0x5A ADD_ACTION_POINTS Fixed(0x18),
    0x5B ADD_CUSTODY Fixed(0x1C),
    0x5C SWAP_OFFICES Fixed(0x1A),
    0x5D ADD_SKILL Fixed(0x1C),
    0x5E SPY_REPORT Fixed(0x34),
    0x5F LOBBY Fixed(0x80),
    0x60 GRAVEYARD_ORDER Fixed(0x2F),
    0x61 MOVE_GRAVE Fixed(0x29),
    0x62 RAISE_DEAD Fixed(0x29),
    0x63 CREATE_ALCHEMIST Fixed(0x34),
    0x64 ALCHEMIST_ORDER Fixed(0x28),
    0x65 SET_CUTSCENE_HOST Fixed(0x91),
    0x66 RESERVE_EFFECT Fixed(0x18),
    0x67 CANNON_SHOTS Fixed(0x90),
    0x68 SET_CART_ROUTE Fixed(0x18),
    0x69 CLEAR_CART_ROUTE Fixed(0x14),
}

impl FrameType {
    /// The game's types are the bytes below this number.
    pub const COUNT: usize = 106;

    /// Every type that the game knows, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).take(Self::COUNT).map(Self)
    }

    pub fn is_known(self) -> bool {
        usize::from(self.0) < Self::COUNT
    }

    #[inline]
    pub(super) fn length(self) -> Length {
        LENGTHS.get(usize::from(self.0)).copied().unwrap_or(Length::Fixed(FRAME_BYTES_MAX))
    }
}

impl fmt::Debug for FrameType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#04X}", self.0)
    }
}
