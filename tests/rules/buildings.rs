//! Buildings and the market (commands.md, section 7; objects.md, sections 6 and 7).

use gildehall::commands::entries::single;
use gildehall::commands::{create_building, demolish, erect_building, set_home, set_owner, upgrade};
use gildehall::demo::{buildings, goods};
use gildehall::wire::{Frame, FrameType};
use gildehall::world::catalog::{building_row, object_row};
use gildehall::world::{
    BuildingType, Counter, Id, Kind, ObjectClass, ObjectSlot, ObjectType, Profession, Refusal, Slot,
    building, object, person,
};

use crate::rig::*;

cases! {
    CREATE_BUILDING: a_building_takes_its_ids_in_the_order_of_its_entries, a_building_needs_an_owner_a_type_and_a_slot,
        a_block_of_type_data_leaves_the_side_record;
    ERECT_BUILDING: erecting_stamps_only_for_a_known_owner_and_keeps_stale_flags;
    SET_BUILDING_OWNER: a_new_owner_gets_the_home_and_the_carts, only_a_building_for_sale_passes_the_guard;
    SET_HOME: a_tenement_counts_its_residents;
    UPGRADE_BUILDING: an_upgrade_goes_up_to_the_highest_level, an_upgrade_offers_its_products_at_the_market;
    DEMOLISH_BUILDING: demolition_misses_the_carts_in_the_last_slots, demolition_frees_workers_and_residents;
}

fn rig() -> Rig {
    let mut rig = Rig::new();
    rig.person(10, Kind::CITIZEN);
    rig
}

fn create(building_type: BuildingType, owner: i32) -> Frame {
    use create_building::*;
    Frame::new(FrameType::CREATE_BUILDING).with(TYPE, building_type).with(OWNER, Id(owner))
}

fn hand_over(building: i32, owner: i32) -> Frame {
    use set_owner::*;
    let frame = Frame::new(FrameType::SET_BUILDING_OWNER).with(BUILDING, Id(building));
    frame.with(PROPRIETOR, Id(owner)).with(OWNER, Id(owner))
}

pub fn improve(building: i32) -> Frame {
    Frame::new(FrameType::UPGRADE_BUILDING).with(upgrade::BUILDING, Id(building))
}

fn tear_down(building: i32) -> Frame {
    Frame::new(FrameType::DEMOLISH_BUILDING).with(demolish::BUILDING, Id(building))
}

#[test]
fn a_building_takes_its_ids_in_the_order_of_its_entries() {
    let (mut tables, church) = (Tables::new(), BuildingType(0x14));
    tables
        .entries(church, &[0x8030, 0x31, 0x80FD, 0x8032, 0xFFFF, 0x8010, 0x802A, 0x33, 0x8034, 0x11, 0x8035]);
    tables.building(church, building_row::STACKS, [1, 4, 0]);
    for room in [0x10, 0x11] {
        tables.object(ObjectType(room), object_row::CLASS, ObjectClass::ROOM);
    }
    let mut rig = Rig::with(tables.catalog());
    rig.world.set_counter(Counter::Id, 2000);
    rig.accepts(create(church, -1), 12);
    let objects = || (2001..2012).map(|id| rig.thing(id));
    let types: Vec<_> = objects().map(|slot| rig.world.type_of(slot).0).collect();
    assert_eq!(types, [0x30, 0xFD, 0x32, 0x10, 0x2A, 0x34, 0x1B5, 0xFF, 0x1DA, 0x167, 0x168]);
    assert_eq!(
        objects().map(|slot| rig.world.count(slot)).collect::<Vec<_>>(),
        [1, 1, 1, 1, 2, 1, 1, 1, 2, 2, 2]
    );
    assert_eq!((rig.list(2000), rig.list(2002)), (vec![2001, 2002, 2004, 2007, 2008], vec![2003]));
    assert_eq!((rig.list(2004), rig.list(2008)), (vec![2005, 2006], vec![2009, 2010, 2011]));
    let store = rig.thing(2005);
    assert_eq!((rig.world.get(store, object::PARENT), rig.registers.building), (Id(2000), Id(2000)));
    assert_eq!(rig.world.get(store, object::TYPE_DATA)[..2], [2, 4]);
}

#[test]
fn a_general_store_has_at_least_six_stacks_unless_its_building_says_otherwise() {
    let mut rig = rig();
    let house = rig.building(100, buildings::RESIDENCE, 10);
    rig.world.create_room(house, goods::HALL).unwrap();
    assert_eq!([102, 1001].map(|id| rig.world.get(rig.thing(id), object::STACKS)), [4, 6]);
}

#[test]
fn a_building_needs_an_owner_a_type_and_a_slot() {
    let mut rig = rig();
    rig.rejects(create(SHED, MISSING.0), Refusal::NoPerson);
    rig.rejects(create(BuildingType::NONE, 10), Refusal::NoType);
    rig.rejects(create(BuildingType(0x58), 10), Refusal::NoType);
    rig.registers.person = Id(10);
    rig.answers(create(SHED, -2), Ok(()), create(SHED, 10), 1);
    assert_eq!(rig.world.owner_of(Id(1000)), Some(Id(10)));

    // Rooms are left out from 20424 objects on.
    rig.fill_objects(20423);
    rig.accepts(create(buildings::DEN, 10), 2);
    rig.fill_buildings();
    rig.rejects(create(SHED, 10), Refusal::BuildingsFull);
}

#[test]
fn a_block_of_type_data_leaves_the_side_record() {
    use create_building::*;
    let mut rig = rig();
    rig.accepts(create(SHED, 10).with(TYPE_DATA, [7; 48]).with(FLAGS, 3), 1);
    rig.accepts(create(SHED, 10).with(TYPE_DATA, [7; 48]).with(HAS_TYPE_DATA, 1), 1);
    rig.accepts(create(buildings::GRAVEYARD, 10).with(HAS_TYPE_DATA, 1), 10);
    let [plain, filled, graveyard] = [1000, 1001, 1002].map(|id| rig.world.find_building(Id(id)).unwrap());
    assert_eq!([plain, filled].map(|slot| rig.world.get(slot, building::TYPE_DATA)), [[0; 48], [7; 48]]);
    assert_eq!(rig.world.get(plain, building::FLAGS), 3);
    assert!(rig.world.graveyard(graveyard).is_some());
}

#[test]
fn erecting_stamps_only_for_a_known_owner_and_keeps_stale_flags() {
    use erect_building::*;
    let erect =
        |building_type| Frame::new(FrameType::ERECT_BUILDING).with(OWNER, Id(10)).with(TYPE, building_type);
    let mut rig = rig();
    let old = rig.building(20, SHED, 10);
    rig.world.set(old, building::FLAGS, 2);
    rig.world.free_building(old);
    rig.rejects(erect(SHED).with(OWNER, NONE), Refusal::NoPerson);
    let nothing = erect(BuildingType::NONE);
    rig.answers(nothing, Err(Refusal::NoType.into()), nothing.with(STAMP, Id(1000)), 0);
    rig.answers(erect(SHED), Ok(()), erect(SHED).with(STAMP, Id(1000)), 1);
    assert_eq!(
        (rig.world.find_building(rig.registers.building), rig.world.get(old, building::FLAGS)),
        (Some(old), 2)
    );
}

#[test]
fn a_new_owner_gets_the_home_and_the_carts() {
    let mut rig = rig();
    let (seller, buyer) = (rig.slot(10), rig.person(11, Kind::HUMAN));
    let villa = rig.building(100, BuildingType(5), 10);
    rig.building(200, buildings::RESIDENCE, 10);
    rig.world.set_home(seller, Some(villa));
    rig.object(110, 100, goods::CART, 1);
    rig.object(112, 111, WARE, 1);
    rig.rejects(hand_over(MISSING.0, 11), Refusal::NoBuilding);
    rig.rejects(hand_over(100, 11).with(set_owner::PROPRIETOR, NONE), Refusal::NoPerson);
    rig.rejects(hand_over(100, 11).with(set_owner::OWNER, NONE), Refusal::NoPerson);
    rig.accepts(hand_over(100, 11), 0);
    rig.accepts(hand_over(200, 11), 0);
    assert_eq!([seller, buyer].map(|slot| rig.world.home(slot)), [None, Some(villa)]);
    assert_eq!([100, 110, 111, 112].map(|id| rig.world.owner_of(Id(id)).unwrap().0), [11, 11, 11, 10]);
}

#[test]
fn a_human_who_takes_over_a_bank_replaces_its_master() {
    let mut rig = rig();
    let (bank, master) = (rig.building(100, buildings::BANK, 10), rig.person(12, Kind::MASTER));
    rig.person(11, Kind::HUMAN);
    rig.world.set(master, person::PROFESSION, Profession(1));
    rig.world.set_workplace(master, Some(bank));
    rig.accepts(hand_over(100, 1), 0);
    assert_eq!(rig.world.workplace(master), Some(bank));
    rig.accepts(hand_over(100, 11), 0);
    assert_eq!(rig.world.workplace(master), None);
}

#[test]
fn only_a_building_for_sale_passes_the_guard() {
    let mut rig = rig();
    let shed = rig.building(20, SHED, 10);
    rig.guard_fails(hand_over(MISSING.0, 10), Refusal::NoBuilding);
    rig.world.set(shed, building::FLAGS, 1);
    rig.guard_fails(hand_over(20, 10), Refusal::NotForSale);
    rig.world.set(shed, building::FLAGS, 3);
    rig.guard_passes(hand_over(20, MISSING.0));
}

#[test]
fn a_tenement_counts_its_residents() {
    let mut rig = rig();
    let (tenement, shed) = (rig.building(20, buildings::TENEMENT, -1), rig.building(30, SHED, -1));
    let request = frame(FrameType::SET_HOME, "14 00 00 00 0A 00 00 00");
    rig.rejects(request.with(set_home::BUILDING, MISSING), Refusal::NoBuilding);
    rig.rejects(request.with(set_home::PERSON, NONE), Refusal::NoPerson);
    rig.world.set(tenement, building::RESIDENTS, 8);
    rig.rejects(request, Refusal::HomeFull);
    rig.world.set(tenement, building::RESIDENTS, 7);
    rig.accepts(request, 0);
    assert_eq!(rig.world.get(tenement, building::RESIDENTS), 8);
    rig.accepts(request.with(set_home::BUILDING, Id(30)), 0);
    assert_eq!((rig.world.get(tenement, building::RESIDENTS), rig.world.home(rig.slot(10))), (7, Some(shed)));
}

#[test]
fn an_upgrade_goes_up_to_the_highest_level() {
    let mut rig = rig();
    let shed = rig.building(20, SHED, 10);
    let request = frame(FrameType::UPGRADE_BUILDING, "14 00 00 00 00 00 00 00");
    assert_eq!(rig.send(request), (Ok(()), frame(FrameType::UPGRADE_BUILDING, "14 00 00 00 E8 03 00 00")));
    assert_eq!(rig.world.get(shed, building::TYPE).0, SHED.0 + 1);
    rig.accepts(request, 0);
    rig.rejects(request, Refusal::HighestLevel);
    rig.rejects(improve(MISSING.0), Refusal::NoBuilding);

    rig.building(100, buildings::WORKSHOP, 10);
    rig.accepts(improve(100), 2);
    assert_eq!([1000, 1001].map(|id| rig.world.type_of(rig.thing(id)).0), [0x158, 0x157]);
}

#[test]
fn the_last_type_of_the_catalog_is_not_upgraded_whatever_its_level() {
    let (mut tables, last) = (Tables::new(), BuildingType(0x57));
    tables.building(last, building_row::HIGHEST_LEVEL, 4);
    let mut rig = Rig::with(tables.catalog());
    rig.building(20, last, -1);
    rig.rejects(improve(20), Refusal::HighestLevel);
}

#[test]
fn an_upgrade_offers_its_products_at_the_market() {
    let mut tables = Tables::new();
    tables.recipe(ObjectType(0x155), 1, [(1, ObjectType(0x1D0)), (1, ObjectType(0x1D4))]);
    let mut rig = Rig::with(tables.catalog());
    rig.building(100, buildings::MARKET, -1);
    rig.building(20, SHED, -1);
    rig.object(21, 20, goods::PRODUCT_LIST, 1);
    rig.object(22, 21, ObjectType(0x155), 2);
    rig.world.set_counter(Counter::Id, 3000);
    let available =
        |rig: &Rig| (0..85).filter(|&row| rig.world.market_rows()[row].available != 0).collect::<Vec<_>>();

    rig.accepts(improve(20), 3);
    assert_eq!(available(&rig), [0, 1, 42, 63]);
    assert_eq!([3000, 3001, 3002].map(|id| rig.world.type_of(rig.thing(id)).0), [0x1D4, 0x155, 0x1D0]);
    assert_eq!((rig.list(103), rig.list(106)), (vec![3000, 3001], vec![3002]));
    assert_eq!([102, 105].map(|id| rig.world.get(rig.thing(id), object::STACKS)), [2, 1]);
    rig.clone().accepts(improve(20), 0);

    // A new market lists what is available, in stores of the largest size.
    rig.clone().accepts(create(buildings::MARKET, -1), 10);
    assert_eq!(rig.world.stack_capacity(rig.thing(102)), 80);

    rig.accepts(single(FrameType::SET_FIELDS, Id(22), object::TYPE, goods::LOG), 0);
    rig.accepts(improve(20), 1);
    assert_eq!(available(&rig), [46, 63]);
}

#[test]
fn demolition_misses_the_carts_in_the_last_slots() {
    let mut rig = rig();
    rig.building(20, SHED, 10);
    rig.building(30, SHED, 10);
    for id in [100, 200, 300] {
        let cart = rig.object(id, 30, goods::CART, 1);
        rig.world.set(cart, object::CART_HOME, Id(20));
    }
    let mut crowded = rig.clone();
    rig.accepts(tear_down(20), 0);
    assert_eq!(rig.list(30), [300]);
    crowded.object(400, 10, WARE, 1);
    crowded.accepts(tear_down(20), 0);
    assert_eq!(crowded.list(30), [0; 0]);
}

#[test]
fn demolition_frees_workers_and_residents() {
    let mut rig = rig();
    let (slot, house) = (rig.slot(10), rig.building(100, buildings::RESIDENCE, 10));
    rig.world.set_workplace(slot, Some(house));
    rig.world.set_home(slot, Some(house));
    rig.accepts(tear_down(100), 0);
    assert_eq!((rig.world.workplace(slot), rig.world.home(slot)), (None, None));
    assert_eq!((rig.list(101), rig.world.objects().map(ObjectSlot::index).collect()), (vec![], vec![0, 1]));
    rig.rejects(tear_down(100), Refusal::NoBuilding);
}
