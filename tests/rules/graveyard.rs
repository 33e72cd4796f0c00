//! Graveyards (graveyard.md).

use gildehall::commands::graveyard_order::*;
use gildehall::commands::{Rejection, move_grave, raise_dead};
use gildehall::demo::buildings;
use gildehall::wire::{Frame, FrameType, GameTime};
use gildehall::world::graveyard::GraveSize;
use gildehall::world::{BuildingType, Counter, Id, Kind, Lineage, Refusal, person};

use crate::buildings::improve;
use crate::rig::*;

cases! {
    GRAVEYARD_ORDER: a_lease_pays_the_owner_a_share, each_order_has_its_conditions,
        a_full_grave_loses_its_oldest_corpse, strangers_fill_the_single_graves;
    MOVE_GRAVE: a_grave_moves_with_the_corpses_that_fit, a_rejected_move_is_not_stamped;
    RAISE_DEAD: a_corpse_rises_with_a_new_id, three_failures_to_raise_are_relayed_and_three_rejected;
}

/// Graveyard 600 is person 10's and has the strangers 603 to 605. Person 77 has 5000.
fn rig_of(building_type: BuildingType) -> Rig {
    let mut rig = Rig::new();
    rig.world.set_counter(Counter::Id, 2000);
    rig.person(10, Kind::CITIZEN);
    rig.building(600, building_type, 10);
    for id in [77, 55, 56, 57] {
        let slot = rig.person(id, Kind::CITIZEN);
        rig.world.set(slot, person::LINEAGE, Lineage(0x8002));
    }
    rig.purse(77, 5000);
    rig
}

fn rig() -> Rig {
    rig_of(buildings::GRAVEYARD)
}

fn order(order: i32, person: i32, size: i32, grave: u8) -> Frame {
    let frame = Frame::new(FrameType::GRAVEYARD_ORDER).with(ORDER, order).with(BUILDING, Id(600));
    frame.with(PERSON, Id(person)).with(SIZE, GraveSize(size)).with(GRAVE, grave)
}

/// The holder, the lineage and the corpses.
fn grave(rig: &Rig, size: i32, number: u8) -> (i32, u16, Vec<i32>) {
    let graveyard = rig.world.graveyard(rig.world.find_building(Id(600)).unwrap()).unwrap();
    let plot = graveyard.plot(GraveSize(size), number).unwrap();
    let corpses = graveyard.places(plot).iter().map(|place| place.corpse.0).collect();
    (graveyard.grave(plot).holder.0, graveyard.grave(plot).lineage.0, corpses)
}

fn raise(corpse: i32) -> Frame {
    let payload = "00 00 00 00 00 00 00 00 58 02 00 00 00 00 00 00 00 59 02 00 00 1C 00 00 00";
    frame(FrameType::RAISE_DEAD, payload).with(raise_dead::CORPSE, Id(corpse))
}

fn relocate() -> Frame {
    frame(FrameType::MOVE_GRAVE, "4D 00 00 00 58 02 00 00 00 00 00 00 02 01 00 00 00 00 00 00 00 00 00 00 00")
}

#[test]
fn a_lease_pays_the_owner_a_share() {
    let mut rig = rig();
    let [request, answer] = ["00 00 00 00 00", "D0 07 00 00 29"].map(|written_back| {
        let payload = "01 00 00 00 4D 00 00 00 58 02 00 00 01 00 00 00 FF 0A 00 E8 03 00 00";
        frame(FrameType::GRAVEYARD_ORDER, &format!("{payload} {written_back} 00 00 00"))
    });
    assert_eq!(rig.send(request), (Err(Refusal::GraveSizeClosed.into()), answer));
    rig.accepts(order(OPEN_SIZE, 77, 1, 0), 0);
    assert_eq!(rig.send(request), (Ok(()), answer));
    assert_eq!(grave(&rig, 1, 0), (77, 0x8002, vec![-1, -1]));
    assert_eq!((rig.money(77), rig.money(10), rig.list(10)), (4000, 699, vec![2000]));

    let mut rig = rig_of(BuildingType(0x4A));
    rig.accepts(order(OPEN_SIZE, 77, 3, 0), 0);
    rig.ignores(order(EXTEND, 55, 0, 0).with(AMOUNT, -5));
    for (size, ids, earned) in [(0, 2, 800), (1, 0, 1499), (2, 0, 2099), (3, 0, 2599)] {
        rig.accepts(order(EXTEND, 55, size, 0).with(AMOUNT, 1000), ids);
        assert_eq!((rig.money(10), rig.money(55)), (earned, -1000 * (size + 1)));
    }
}

#[test]
fn each_order_has_its_conditions() {
    let mut rig = rig();
    rig.building(700, buildings::GRAVEYARD, 1);
    rig.building(800, buildings::GRAVEYARD, -1);
    rig.building(900, SHED, 10);
    rig.rejects(order(7, 77, 0, 0), Rejection::UnknownOrder);
    rig.rejects(order(LEASE, 77, 0, 0).with(BUILDING, MISSING), Refusal::NoBuilding);
    for building in [700, 800, 900] {
        rig.rejects(order(LEASE, 77, 0, 0).with(BUILDING, Id(building)), Refusal::NoGraveyard);
    }
    for number in [BURY, LEASE, EXTEND, SET_HOLDER, OPEN_SIZE] {
        rig.rejects(order(number, MISSING.0, 0, 0), Refusal::NoPerson);
    }
    for number in [BURY, EXTEND, SET_HOLDER, CHANGE_CONDITION] {
        rig.rejects(order(number, 77, 0, 8), Refusal::NoGrave);
        rig.rejects(order(number, 77, 1, 0), Refusal::GraveSizeClosed);
    }
    for size in [0, 2, 4, -1] {
        rig.rejects(order(OPEN_SIZE, 77, size, 0), Refusal::GraveSizeClosed);
    }
    rig.rejects(order(BURY, 77, 0, 0), Refusal::OtherLineage);
    rig.rejects(order(ADD_STRANGERS, -1, 0, 0), Refusal::NoStrangers);
    rig.ignores(order(CHANGE_CONDITION, -1, 0, 7));
    // The town person has no lineage, like a stranger.
    rig.accepts(order(BURY, 1, 0, 0), 0);
    rig.accepts(order(SET_HOLDER, -1, 0, 0), 0);
    assert_eq!(grave(&rig, 0, 0), (-1, 0xFFFF, vec![1]));
    rig.accepts(order(LEASE, 77, 0, 0xFF), 0);
    assert_eq!(grave(&rig, 0, 0), (77, 0x8002, vec![-1]));
}

#[test]
fn a_full_grave_loses_its_oldest_corpse() {
    let mut rig = rig();
    rig.accepts(order(OPEN_SIZE, 77, 1, 0), 0);
    rig.accepts(order(SET_HOLDER, 77, 1, 1), 0);
    for (day, corpse, corpses) in [(5, 55, [55, -1]), (3, 56, [55, 56]), (5, 57, [55, 57]), (5, 56, [56, 57])]
    {
        rig.world.set_clock(GameTime::morning_of(day));
        rig.accepts(order(BURY, corpse, 1, 1), 0);
        assert_eq!(grave(&rig, 1, 1).2, corpses);
    }
    rig.rejects(order(SET_HOLDER, 77, 1, 4), Refusal::NoGrave);
    rig.accepts(improve(600), 2);
    assert_eq!((grave(&rig, 1, 1), grave(&rig, 1, 5).0), ((77, 0x8002, vec![56, 57]), -1));
}

#[test]
fn strangers_fill_the_single_graves() {
    let mut rig = rig();
    assert_eq!((grave(&rig, 0, 2), grave(&rig, 0, 3).0), ((605, 0x7FFF, vec![605]), -1));
    rig.accepts(order(ADD_STRANGERS, -1, 9, 9).with(AMOUNT, i32::MAX), 5);
    assert_eq!(grave(&rig, 0, 7), (2004, 0x7FFF, vec![2004]));
    rig.rejects(order(ADD_STRANGERS, -1, 0, 0).with(AMOUNT, 1), Refusal::NoFreeGrave);
    rig.rejects(order(LEASE, 77, 0, 0), Refusal::NoFreeGrave);
}

#[test]
fn a_grave_moves_with_the_corpses_that_fit() {
    use move_grave::*;
    let mut rig = rig();
    for request in [order(OPEN_SIZE, 77, 1, 0), order(SET_HOLDER, 77, 0, 2), order(BURY, 55, 0, 2)] {
        rig.accepts(request, 0);
    }
    rig.answers(relocate(), Ok(()), relocate().with(STAMP, Id(0x7D0)), 0);
    assert_eq!((grave(&rig, 1, 0), grave(&rig, 0, 2)), ((77, 0x8002, vec![55, -1]), (-1, 0xFFFF, vec![-1])));

    rig.accepts(order(BURY, 56, 1, 0), 0);
    let back =
        relocate().with(SIZE, GraveSize(1)).with(GRAVE, 0).with(TARGET_SIZE, GraveSize(0)).with(PRICE, 1000);
    rig.answers(back, Ok(()), back.with(STAMP, Id(2000)), 1);
    assert_eq!((grave(&rig, 0, 2).2, grave(&rig, 1, 0).2, rig.money(10)), (vec![55], vec![-1, 56], 800));
}

#[test]
fn a_rejected_move_is_not_stamped() {
    use move_grave::*;
    let mut rig = rig();
    rig.building(900, SHED, 10);
    rig.rejects(relocate().with(PERSON, MISSING), Refusal::NoPerson);
    rig.rejects(relocate().with(BUILDING, MISSING), Refusal::NoBuilding);
    rig.rejects(relocate().with(BUILDING, Id(900)), Refusal::NoGraveyard);
    rig.rejects(relocate().with(GRAVE, 8), Refusal::NoGrave);
    rig.rejects(relocate(), Refusal::OtherLineage);
    rig.accepts(order(SET_HOLDER, 77, 0, 2), 0);
    rig.rejects(relocate(), Refusal::GraveSizeClosed);
    rig.rejects(relocate().with(TARGET_SIZE, GraveSize(0xFF)), Refusal::GraveSizeClosed);
    rig.accepts(order(ADD_STRANGERS, -1, 0, 0).with(AMOUNT, 5), 5);
    rig.rejects(relocate().with(TARGET_SIZE, GraveSize(0)), Refusal::NoFreeGrave);
}

#[test]
fn a_corpse_rises_with_a_new_id() {
    let mut rig = rig();
    rig.accepts(raise(603), 1);
    let worker = rig.world.citizen(Id(2000)).unwrap();
    assert_eq!((worker.kind, worker.workplace, worker.home), (Kind(0x14), Some(Id(600)), Some(Id(600))));
    assert_eq!(grave(&rig, 0, 0), (-1, 0xFFFF, vec![-1]));
    rig.rejects(raise(603), Refusal::NoCorpse);
    rig.ignores(raise(603).with(raise_dead::JOB, 0));
    rig.accepts(raise(-1), 1);

    // A grave that the corpse held passes to the next one in it.
    for request in
        [order(OPEN_SIZE, 77, 1, 0), order(LEASE, 55, 1, 0), order(BURY, 55, 1, 0), order(BURY, 56, 1, 0)]
    {
        rig.accepts(request, 0);
    }
    rig.accepts(raise(55).with(raise_dead::SIZE, GraveSize(1)), 1);
    assert_eq!(grave(&rig, 1, 0), (56, 0x8002, vec![-1, 56]));
}

#[test]
fn three_failures_to_raise_are_relayed_and_three_rejected() {
    use raise_dead::*;
    let mut rig = rig();
    rig.building(700, buildings::GRAVEYARD, 1);
    rig.ignores(raise(603).with(JOB, 0x1D));
    rig.ignores(raise(603).with(BUILDING, MISSING));
    rig.ignores(raise(703).with(BUILDING, Id(700)));
    rig.ignores(raise(603).with(SIZE, GraveSize(3)));
    rig.rejects(raise(603).with(SIZE, GraveSize(4)), Refusal::GraveSizeClosed);
    rig.rejects(raise(603).with(GRAVE, 8), Refusal::NoGrave);
    rig.rejects(raise(604), Refusal::NoCorpse);
    rig.fill_persons();
    rig.rejects(raise(603), Refusal::PersonsFull);
}
