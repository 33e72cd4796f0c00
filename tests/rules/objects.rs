//! Single objects and their lists (commands.md, sections 3 and 5; objects.md, sections 2 to 5).

use gildehall::commands::{
    create_object, move_object, release_stack, remove_cart, remove_object, sermon_topic, spy_report,
};
use gildehall::demo::goods;
use gildehall::wire::{Field, Frame, FrameType};
use gildehall::world::{Id, Kind, Object, ObjectSlot, ObjectType, Refusal, Slot, building, object, person};

use crate::rig::*;

cases! {
    MOVE_OBJECT: a_moved_object_goes_to_the_front_and_keeps_its_owner, a_move_needs_both_parents_and_makes_no_circle;
    RELEASE_STACK: only_an_empty_stack_in_a_workshop_store_is_released;
    CREATE_OBJECT: a_placeholder_names_the_object_that_the_seat_created_last, a_failed_creation_takes_no_id;
    REMOVE_OBJECT: a_removed_objects_contents_become_orphans, only_a_direct_member_is_removed;
    CREATE_SERMON_TOPIC: a_sermon_topic_keeps_six_bytes_of_its_data;
    REMOVE_CART: a_cart_is_removed_only_from_its_buildings_own_list;
    SPY_REPORT: a_spy_report_is_created_once_and_then_progresses;
}

/// Building 500 belongs to person 77.
fn rig() -> Rig {
    let mut rig = Rig::new();
    rig.person(77, Kind::CITIZEN);
    rig.building(500, SHED, 77);
    rig
}

fn relocate(object: i32, from: i32, to: i32) -> Frame {
    use move_object::*;
    Frame::new(FrameType::MOVE_OBJECT)
        .with(OBJECT, Id(object))
        .with(OLD_PARENT, Id(from))
        .with(NEW_PARENT, Id(to))
}

fn create(parent: i32, object_type: ObjectType) -> Frame {
    use create_object::*;
    Frame::new(FrameType::CREATE_OBJECT).with(PARENT, Id(parent)).with(TYPE, object_type)
}

fn remove(holder: i32, container: i32, object: i32) -> Frame {
    use remove_object::*;
    let frame = Frame::new(FrameType::REMOVE_OBJECT).with(HOLDER, Id(holder));
    frame.with(CONTAINER, Id(container)).with(OBJECT, Id(object))
}

#[test]
fn an_object_finds_its_building_by_parent_ids_and_its_owner_by_root_id() {
    let mut rig = rig();
    let outer = rig.object(510, 500, goods::HALL, 1);
    let inner = rig.object(511, 510, goods::BENCH, 1);
    let shed = rig.world.find_building(Id(500)).unwrap();
    assert_eq!(
        (rig.world.enclosing_building(inner), rig.world.owner_of(Id(511))),
        (Some(shed), Some(Id(77)))
    );
    rig.world.set(shed, building::OWNER, person::NO_SLOT);
    assert_eq!((rig.world.enclosing_building(inner), rig.world.owner_of(Id(511))), (Some(shed), None));
    rig.world.set(outer, object::PARENT, Id(511));
    assert_eq!(rig.world.enclosing_building(inner), None);
}

#[test]
fn a_deep_search_takes_siblings_first_and_then_the_last_ones_children() {
    let mut rig = rig();
    // The digits of an id are its path: 2 is A, 3 is B, 4 is C and 211 is A11.
    for id in [2, 21, 211, 22, 3, 4, 41, 411, 42, 421] {
        rig.object(id, if id < 10 { 500 } else { id / 10 }, goods::BENCH, 1);
    }
    let deep =
        |id| rig.world.descendants(rig.world.look_up(Id(id)).unwrap()).map(|slot| rig.world.id_of(slot).0);
    assert_eq!(deep(500).collect::<Vec<_>>(), [2, 3, 4, 41, 42, 421, 411, 21, 22, 211]);
    assert_eq!(deep(4).collect::<Vec<_>>(), [41, 42, 421, 411]);
}

#[test]
fn a_cart_comes_with_a_hold_and_belongs_to_a_person() {
    let mut rig = rig();
    let cart = rig.world.create_object(Id(500), ObjectType(0x135), 1).unwrap();
    let head = |slot| rig.world.get(slot, Field::<Object, [u8; 20]>::at(0)).to_vec();
    assert_eq!(head(cart), hex("35 01 E8 03 00 00 F4 01 00 00 4D 00 00 00 01 00 00 00 64 00"));
    assert_eq!(head(rig.thing(1001)), hex("DD 01 E9 03 00 00 E8 03 00 00 4D 00 00 00 02 00 00 00 64 00"));
    let data = |slot| rig.world.get(slot, object::TYPE_DATA).to_vec();
    assert_eq!(data(cart), [hex("F4 01"), vec![0; 19], vec![2], vec![0; 9]].concat());
    assert_eq!(data(rig.thing(1001)), [vec![2], vec![0; 30]].concat());
    assert_eq!(rig.world.id_counter(), Id(1002));
}

#[test]
fn some_types_start_with_data_of_their_own() {
    let mut rig = rig();
    let [six, sling, bow] =
        [0xB8, 0x15E, 0x174].map(|number| rig.object(number, 77, ObjectType(number as u16), 1));
    assert_eq!(rig.world.get(six, object::PRESET), 6);
    assert_eq!([sling, bow].map(|weapon| rig.world.get(weapon, object::USES_LEFT)), [15, 6]);
}

#[test]
fn a_moved_object_goes_to_the_front_and_keeps_its_owner() {
    let mut rig = rig();
    for (id, parent) in [(300, 500), (301, 1), (41, 300), (42, 300), (50, 301)] {
        rig.object(id, parent, goods::BENCH, 1);
    }
    let request = frame(FrameType::MOVE_OBJECT, "2D 01 00 00 2C 01 00 00 2A 00 00 00");
    rig.accepts(request, 0);
    assert_eq!((rig.list(300), rig.list(301)), (vec![41], vec![42, 50]));
    assert_eq!(
        (rig.world.get(rig.thing(42), object::PARENT), rig.world.owner_of(Id(42))),
        (Id(301), Some(Id(77)))
    );
    rig.rejects(request, Refusal::NoObject);
    rig.registers.object = Id(50);
    rig.answers(relocate(-4, 301, 301), Ok(()), relocate(50, 301, 301), 0);
    assert_eq!(rig.list(301), [50, 42]);
}

#[test]
fn a_move_needs_both_parents_and_makes_no_circle() {
    let mut rig = rig();
    rig.object(300, 500, goods::HALL, 1);
    rig.object(301, 300, goods::BENCH, 1);
    rig.rejects(relocate(-4, MISSING.0, -4), Refusal::NoRecord);
    rig.rejects(relocate(300, 500, -1), Refusal::NoRecord);
    rig.rejects(relocate(300, 500, 300), Refusal::IntoItself);
    rig.rejects(relocate(300, 500, 301), Refusal::IntoItself);
}

#[test]
fn only_an_empty_stack_in_a_workshop_store_is_released() {
    use release_stack::*;
    let release = |store, good| Frame::new(FrameType::RELEASE_STACK).with(STORE, Id(store)).with(GOOD, good);
    let mut rig = rig();
    rig.object(300, 500, goods::STORE, 2);
    rig.object(301, 300, WARE, 1);
    rig.object(302, 300, PRODUCT, 2);
    rig.rejects(release(500, WARE), Refusal::NoObject);
    rig.rejects(release(301, WARE), Refusal::NotAWorkshopStore);
    rig.rejects(release(300, PART_A), Refusal::NoStack);
    rig.rejects(release(300, PRODUCT), Refusal::StackNotEmpty);
    rig.accepts(release(300, WARE), 0);
    assert_eq!(rig.list(300), [302]);
}

#[test]
fn a_placeholder_names_the_object_that_the_seat_created_last() {
    let mut rig = rig();
    let bits =
        |id| frame(FrameType::CHANGE_BITS, &format!("{id} 13 00 00 00 01 00 00 00 04 00 00 00 00 00 00 00"));
    rig.answers(bits("FC FF FF FF"), Err(Refusal::NoRecord.into()), bits("00 00 00 00"), 0);
    rig.accepts(create(500, ObjectType(0xB8)).with(create_object::TYPE_DATA, [9; 31]), 1);
    rig.answers(bits("FC FF FF FF"), Ok(()), bits("E8 03 00 00"), 0);
    assert_eq!(rig.world.get(rig.thing(1000), object::FLAGS), 4);
    assert_eq!(rig.world.get(rig.thing(1000), object::TYPE_DATA), [9; 31]);
}

#[test]
fn a_failed_creation_takes_no_id() {
    let mut rig = rig();
    rig.building(600, SHED, -1);
    rig.object(601, 600, goods::HALL, 1);
    rig.object(78, 77, goods::BENCH, 1);
    rig.rejects(create(-1, WARE), Refusal::NoRecord);
    rig.rejects(create(MISSING.0, WARE), Refusal::NoRecord);
    rig.rejects(create(500, ObjectType::NONE), Refusal::NoType);
    rig.rejects(create(500, ObjectType(0x2DC)), Refusal::NoType);
    rig.rejects(create(77, goods::CART), Refusal::CartOnPerson);
    rig.rejects(create(78, goods::CART), Refusal::CartOnPerson);
    rig.rejects(create(601, goods::CART), Refusal::NoOwner);
    rig.accepts(create(600, goods::CART), 2);
    assert_eq!(rig.world.get(rig.thing(1000), object::ROOT), Id(600));
    rig.fill_objects(ObjectSlot::COUNT - 1);
    rig.accepts(create(500, goods::CART), 1);
    rig.rejects(create(500, WARE), Refusal::ObjectsFull);
}

#[test]
fn a_removed_objects_contents_become_orphans() {
    let mut rig = rig();
    rig.accepts(create(500, ObjectType(0x135)), 2);
    rig.accepts(remove(500, -1, 1000), 0);
    assert_eq!(
        (rig.world.look_up(Id(1000)), rig.thing(1001).index(), rig.world.object_count()),
        (None, 1, 1)
    );
    assert_eq!([600, 601].map(|id| rig.object(id, 1001, WARE, 1).index()), [0, 2]);
}

#[test]
fn only_a_direct_member_is_removed() {
    let mut rig = rig();
    for (id, parent) in [(300, 500), (301, 300), (302, 301), (78, 77)] {
        rig.object(id, parent, goods::BENCH, 1);
    }
    rig.rejects(remove(MISSING.0, -1, 300), Refusal::NoRecord);
    rig.rejects(remove(500, 78, 302), Refusal::NoObject);
    rig.rejects(remove(500, -1, 302), Refusal::NoObject);
    rig.accepts(remove(500, 301, 302), 0);
    rig.accepts(remove(77, MISSING.0, 78), 0);
    assert_eq!((rig.list(301), rig.list(77)), (vec![], vec![]));
}

#[test]
fn a_sermon_topic_keeps_six_bytes_of_its_data() {
    let mut rig = rig();
    let request = frame(FrameType::CREATE_SERMON_TOPIC, "00 00 00 00 F4 01 00 00 01 02 03 04 05 06 07");
    rig.rejects(request.with(sermon_topic::PARENT, MISSING), Refusal::NoRecord);
    rig.accepts(request, 1);
    let topic = rig.thing(rig.registers.object.0);
    assert_eq!((rig.world.type_of(topic), rig.world.get(topic, object::QUALITY)), (ObjectType(0x1B5), 0x40));
    assert_eq!(rig.world.get(topic, object::TYPE_DATA)[..7], [1, 2, 3, 4, 5, 6, 0]);
}

#[test]
fn a_cart_is_removed_only_from_its_buildings_own_list() {
    let scrap = |id| Frame::new(FrameType::REMOVE_CART).with(remove_cart::CART, Id(id));
    let mut rig = rig();
    rig.object(300, 500, goods::CART, 1);
    rig.rejects(scrap(500), Refusal::NoObject);
    rig.ignores(scrap(301));
    rig.accepts(scrap(300), 0);
    assert_eq!(rig.list(500), [0; 0]);
}

#[test]
fn a_spy_report_is_created_once_and_then_progresses() {
    use spy_report::*;
    let report = |gain| {
        Frame::new(FrameType::SPY_REPORT).with(KEEPER, Id(500)).with(SUBJECT, Id(600)).with(PROGRESS, gain)
    };
    let mut rig = rig();
    rig.rejects(report(1), Refusal::NoBuilding);
    rig.building(600, SHED, -1);
    rig.rejects(report(1).with(KEEPER, MISSING), Refusal::NoBuilding);
    let mut full = rig.clone();
    full.fill_objects(ObjectSlot::COUNT);
    full.rejects(report(1), Refusal::ObjectsFull);

    rig.accepts(report(90), 1);
    assert_eq!(rig.registers.object, Id(1000));
    for (gain, progress) in [(30, 100), (180, 14)] {
        let mut rig = rig.clone();
        rig.accepts(report(gain), 0);
        assert_eq!(rig.world.get(rig.thing(1000), object::REPORT_PROGRESS), progress);
    }
    rig.accepts(report(1).with(SUBJECT, Id(500)), 1);
}
