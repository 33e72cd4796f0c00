//! The demo's building types. Each constant is the first level of its trade.

use super::goods::{
    BENCH, CELLAR, EVIDENCE_MARKET, EXPORTS, HALL, IMPORTS, JOINERS_STALL, LOFT, REGULARS_TABLE, SHELF,
    STORE, TIMBER_STALL, YARD,
};
use crate::wire::{Layout, text};
use crate::world::catalog::{BUILDING_TYPES_BYTES, BuildingRow, Entry, building_row};
use crate::world::{BuildingClass, BuildingType, ObjectType};

struct Trade {
    first_level: BuildingType,
    name: &'static str,
    class: BuildingClass,
    levels: u8,
    /// For inputs, for other goods, and undivided.
    stacks: [u8; 3],
    entries: &'static [Entry],
}

/// Comes with every new building.
const fn has(object_type: ObjectType) -> Entry {
    Entry::default_of(object_type)
}

/// Can be bought later.
const fn may_get(object_type: ObjectType) -> Entry {
    Entry(object_type.0)
}

macro_rules! trades {
    ($($constant:ident = $number:literal, $name:literal, class $class:literal, levels $levels:literal,
        stacks $stacks:expr, $entries:expr;)*) => {
        $(pub const $constant: BuildingType = BuildingType($number);)*
        const TRADES: &[Trade] = &[$(Trade {
            first_level: $constant,
            name: $name,
            class: BuildingClass($class),
            levels: $levels,
            stacks: $stacks,
            entries: &$entries,
        }),*];
    };
}

trades! {
    TENEMENT = 0x01, "Tenement", class 0x01, levels 3, stacks [0, 0, 0], [has(HALL)];
    RESIDENCE = 0x04, "Residence", class 0x02, levels 2, stacks [0, 0, 4], [has(HALL), has(SHELF)];
    DEN = 0x0B, "Den", class 0x04, levels 1, stacks [0, 0, 0], [has(HALL), has(CELLAR), has(EVIDENCE_MARKET)];
    BANK = 0x0E, "Bank", class 0x05, levels 1, stacks [0, 0, 0], [has(HALL)];
    CHAPEL = 0x14, "Chapel", class 0x07, levels 1, stacks [0, 0, 0], [has(HALL)];
    FOREST = 0x1E, "Forest", class 0x0B, levels 1, stacks [3, 2, 0], [has(YARD), has(STORE)];
    WORKSHOP = 0x29, "Joinery", class 0x08, levels 3, stacks [3, 4, 0],
        [has(BENCH), has(YARD), has(HALL), has(STORE), may_get(BENCH), Entry::GAP, may_get(LOFT), has(BENCH)];
    INN = 0x35, "Inn", class 0x16, levels 1, stacks [0, 0, 0], [has(HALL), has(REGULARS_TABLE)];
    MARKET = 0x44, "Market", class 0x0A, levels 1, stacks [0, 0, 0],
        [has(JOINERS_STALL), has(SHELF), has(TIMBER_STALL), has(SHELF)];
    TRADING_POST = 0x47, "Trading post", class 0x1C, levels 1, stacks [0, 0, 0],
        [has(YARD), has(IMPORTS), has(EXPORTS)];
    GRAVEYARD = 0x48, "Graveyard", class 0x1D, levels 3, stacks [2, 2, 0], [has(YARD), has(STORE)];
    LABORATORY = 0x4B, "Laboratory", class 0x1E, levels 1, stacks [2, 4, 0], [has(HALL), has(STORE)];
}

/// The contents of `A_Geb.dat`.
pub fn file() -> Vec<u8> {
    let mut file = vec![0; BUILDING_TYPES_BYTES];
    for trade in TRADES {
        let rows = file.chunks_mut(BuildingRow::BYTES).skip(trade.first_level.0.into());
        for (level, row) in (1..=trade.levels).zip(rows) {
            let entry = |index: usize| trade.entries.get(index).copied().unwrap_or(Entry::END);
            building_row::CLASS.write(row, trade.class);
            building_row::NAME.write(row, text::encode(trade.name));
            building_row::ENTRY_COUNT.write(row, trade.entries.len() as u8);
            building_row::ENTRIES.write(row, std::array::from_fn(entry));
            building_row::STACKS.write(row, trade.stacks);
            building_row::LEVEL.write(row, level);
            building_row::HIGHEST_LEVEL.write(row, trade.levels);
        }
    }
    file
}
