//! The demo town: its people, its buildings and their ids.

use std::sync::Arc;

use super::{buildings, goods};
use crate::wire::{GameTime, text};
use crate::world::alchemy::Recipe;
use crate::world::offices::{Appointment, OfficeNumber, OfficeState};
use crate::world::plants::Cell;
use crate::world::{
    BuildingSlot, BuildingType, Catalog, Counter, Id, Kind, NewPerson, Refusal, Town, World, building, person,
};

pub const NAME: &str = "Lindenfurt";

pub const TOWN_PERSON: Id = Id(1);
/// The heads of the two computer families.
pub const MERCHANT: Id = Id(10);
pub const SEXTON: Id = Id(20);
/// Eight without work, one for each seat to hire.
pub const CITIZENS: [Id; 8] = [Id(30), Id(32), Id(34), Id(36), Id(38), Id(40), Id(42), Id(44)];
pub const ALCHEMIST: Id = Id(950);

pub const MARKET: Id = Id(100);
/// The store of the market's first stall. It sells logs and nails, and has room for one more good.
pub const MARKET_STORE: Id = Id(102);
pub const TENEMENT: Id = Id(200);
pub const INN: Id = Id(250);
pub const DEN: Id = Id(300);
pub const TRADING_POST: Id = Id(350);
pub const HOUSE_FOR_SALE: Id = Id(400);
pub const WORKSHOP: Id = Id(500);
pub const FOREST: Id = Id(600);
pub const GRAVEYARD: Id = Id(700);
pub const LABORATORY: Id = Id(800);
/// The id counter of the fresh town.
pub const FIRST_FREE_ID: Id = Id(1000);

/// The offices with lower numbers take candidates. This one is the merchant's, and the next the sexton's.
pub const FIRST_HELD_OFFICE: OfficeNumber = OfficeNumber(10);

const TREASURY: i32 = 1_000_000;
const FAMILY_PURSE: i32 = 20_000;
const CITIZEN_PURSE: i32 = 300;
const MARKET_STOCK: i32 = 80;

const HEADS: [(Id, &str, &str); 2] = [(MERCHANT, "Aldith", "Kornmesser"), (SEXTON, "Wendel", "Grabner")];
const CITIZEN_NAMES: [&str; 8] = ["Berta", "Cunz", "Dietlind", "Eberle", "Fye", "Götz", "Hille", "Jost"];

const BUILDINGS: [(Id, BuildingType, Id, &str); 10] = [
    (MARKET, buildings::MARKET, TOWN_PERSON, "Linden Market"),
    (TENEMENT, BuildingType(buildings::TENEMENT.0 + 2), TOWN_PERSON, "Ford Row"),
    (INN, buildings::INN, TOWN_PERSON, "The Wet Boot"),
    (DEN, buildings::DEN, TOWN_PERSON, "The Old Mill"),
    (TRADING_POST, buildings::TRADING_POST, TOWN_PERSON, "Road to Salzhaven"),
    (HOUSE_FOR_SALE, buildings::RESIDENCE, TOWN_PERSON, "Stork House"),
    (WORKSHOP, buildings::WORKSHOP, MERCHANT, "Kornmesser's Joinery"),
    (FOREST, buildings::FOREST, MERCHANT, "Owl Wood"),
    (GRAVEYARD, buildings::GRAVEYARD, SEXTON, "Quiet Acre"),
    (LABORATORY, buildings::LABORATORY, SEXTON, "The Green Flask"),
];

/// Builds the town by the same rules that a game runs on.
pub fn found(catalog: Arc<Catalog>) -> Result<World, Refusal> {
    let town = |name, currency| Town { name: text::encode(name), currency };
    let towns = [town(NAME, goods::PENNY), town("Salzhaven", goods::CROWN), Town::default(), Town::default()];
    let mut world = World::new(catalog, towns);
    world.set_clock(GameTime::morning_of(0));
    world.set(world.town_person().ok_or(Refusal::NoPerson)?, person::FIRST_NAME, text::encode(NAME));
    world.add_goods(TOWN_PERSON, goods::PENNY, TREASURY)?;
    for (id, first_name, family_name) in HEADS {
        settle(&mut world, id, Kind::COMPUTER_HEAD, [first_name, family_name], FAMILY_PURSE)?;
    }
    for (id, first_name) in CITIZENS.into_iter().zip(CITIZEN_NAMES) {
        settle(&mut world, id, Kind::CITIZEN, [first_name, ""], CITIZEN_PURSE)?;
    }
    for (id, building_type, owner, name) in BUILDINGS {
        world.set_counter(Counter::Id, id.0);
        let slot = world.create_building(building_type, world.find_person(owner))?;
        world.set(slot, building::NAME, text::encode(name));
    }
    open_for_business(&mut world)?;
    fill_offices(&mut world)?;
    world.set_counter(Counter::Id, FIRST_FREE_ID.0);
    Ok(world)
}

fn settle(
    world: &mut World,
    id: Id,
    kind: Kind,
    [first_name, family_name]: [&str; 2],
    purse: i32,
) -> Result<(), Refusal> {
    world.set_counter(Counter::Id, id.0);
    let slot = world.create_person(NewPerson::of_kind(kind), 0)?;
    world.set(slot, person::FIRST_NAME, text::encode(first_name));
    world.name_family(slot, text::encode(family_name));
    world.add_goods(id, goods::PENNY, purse)
}

fn open_for_business(world: &mut World) -> Result<(), Refusal> {
    let find =
        |world: &World, id| -> Result<BuildingSlot, _> { world.find_building(id).ok_or(Refusal::NoBuilding) };
    world.set(find(world, HOUSE_FOR_SALE)?, building::FLAGS, building::FLAG_FOR_SALE);
    for good in [goods::LOG, goods::NAIL] {
        world.add_goods(MARKET_STORE, good, MARKET_STOCK + 1)?;
    }
    world.create_object(WORKSHOP, goods::CART, 1)?;
    for x in [10, 20, 30] {
        world.set_plant(find(world, FOREST)?, Cell { x, y: 10 }, goods::OAK)?;
    }
    world.set_counter(Counter::Id, ALCHEMIST.0);
    world.hire_alchemist(find(world, LABORATORY)?, Recipe(goods::TONIC.0.into()))?;
    world.set(
        world.find_person(ALCHEMIST).ok_or(Refusal::NoPerson)?,
        person::FIRST_NAME,
        text::encode("Ulrich"),
    );
    Ok(())
}

fn fill_offices(world: &mut World) -> Result<(), Refusal> {
    let open = (0..FIRST_HELD_OFFICE.0).map(|_| (Id::NONE, OfficeState::OPEN));
    let held = [MERCHANT, SEXTON].map(|holder| (holder, OfficeState::HELD));
    for (office, (holder, state)) in (0..).map(OfficeNumber).zip(open.chain(held)) {
        world.apply_appointment(Appointment { office, holder, challenger: Id::NONE, state })?;
    }
    Ok(())
}
