//! The demo's object types. Their numbers are those that the rules give a meaning (catalog.md, section 6).

use crate::wire::{Layout, text};
use crate::world::catalog::{OBJECT_TYPES_BYTES, ObjectRow, object_row};
use crate::world::{ObjectClass, ObjectType};

const FITTING: ObjectClass = ObjectClass(0x01);
/// A person can carry three of these.
const WARE: ObjectClass = ObjectClass(0x08);

macro_rules! goods {
    ($($constant:ident = $number:literal, $name:literal, $class:expr;)*) => {
        $(pub const $constant: ObjectType = ObjectType($number);)*
        const GOODS: &[(ObjectType, &str, ObjectClass)] = &[$(($constant, $name, $class)),*];
    };
}

goods! {
    PENNY = 0x01, "Penny", ObjectClass::MONEY;
    CROWN = 0x02, "Crown", ObjectClass::MONEY;

    HALL = 0x50, "Hall", ObjectClass::ROOM;
    LOFT = 0x51, "Loft", ObjectClass::SIDE_ROOM;
    CELLAR = 0x54, "Cellar", ObjectClass::ROOM;
    JOINERS_STALL = 0x92, "Joiner's stall", ObjectClass::ROOM;
    TIMBER_STALL = 0x95, "Timber stall", ObjectClass::ROOM;
    YARD = 0xFD, "Yard", ObjectClass::ROOM;

    STORE = 0x2A, "Store", ObjectClass::STORE;
    SHELF = 0x116, "Shelf", ObjectClass::STORE;
    IMPORTS = 0x1DB, "Imports", ObjectClass::STORE;
    EXPORTS = 0x1DC, "Exports", ObjectClass::STORE;
    CARGO_HOLD = 0x1DD, "Cargo hold", ObjectClass::STORE;
    BARROW = 0x134, "Barrow", ObjectClass::CART;
    CART = 0x135, "Cart", ObjectClass::CART;
    WAGON = 0x136, "Wagon", ObjectClass::CART;

    BENCH = 0x60, "Bench", FITTING;
    SPY_REPORT = 0xCA, "Spy report", FITTING;
    PRODUCT_LIST = 0xFF, "Product list", FITTING;
    EVIDENCE_MARKET = 0x12C, "Evidence market", FITTING;
    REGULARS_TABLE = 0x12D, "Regulars' table", FITTING;
    SERMON_TOPIC = 0x1B5, "Sermon topic", FITTING;
    BIRCH = 0x1B7, "Birch", FITTING;
    OAK = 0x1B8, "Oak", FITTING;

    LOG = 0x1CA, "Log", ObjectClass::RAW_MATERIAL;
    PLANK = 0x1D4, "Plank", ObjectClass::INTERMEDIATE;
    NAIL = 0x61, "Nail", WARE;
    CHEST = 0x155, "Chest", WARE;
    CANDLE = 0x228, "Candle", WARE;
    TONIC = 0x230, "Tonic", WARE;
    ELIXIR = 0x231, "Elixir", WARE;
    ALE = 0x179, "Ale", WARE;
    CUDGEL = 0x154, "Cudgel", ObjectClass::EQUIPMENT;
    SLING = 0x15E, "Sling", ObjectClass::EQUIPMENT;
}

struct Recipe {
    product: ObjectType,
    batch: u16,
    ingredients: &'static [(u16, ObjectType)],
}

const RECIPES: [Recipe; 5] = [
    Recipe { product: LOG, batch: 2, ingredients: &[] },
    Recipe { product: PLANK, batch: 2, ingredients: &[(1, LOG)] },
    Recipe { product: CHEST, batch: 1, ingredients: &[(2, PLANK), (1, NAIL)] },
    Recipe { product: TONIC, batch: 3, ingredients: &[(1, LOG)] },
    Recipe { product: ELIXIR, batch: 1, ingredients: &[(2, TONIC)] },
];

/// The contents of `A_Obj.dat`.
pub fn file() -> Vec<u8> {
    let mut file = vec![0; OBJECT_TYPES_BYTES];
    for (number, row) in (0..).map(ObjectType).zip(file.chunks_mut(ObjectRow::BYTES)) {
        if let Some(&(_, name, class)) = GOODS.iter().find(|good| good.0 == number) {
            object_row::NAME.write(row, text::encode(name));
            object_row::CLASS.write(row, class);
        }
        if let Some(recipe) = RECIPES.iter().find(|recipe| recipe.product == number) {
            let part = |index: usize| recipe.ingredients.get(index).copied().unwrap_or_default();
            object_row::BATCH.write(row, recipe.batch);
            object_row::AMOUNTS.write(row, std::array::from_fn(|index| part(index).0));
            object_row::INGREDIENTS.write(row, std::array::from_fn(|index| part(index).1));
        }
    }
    file
}
