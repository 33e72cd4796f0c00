//! Raw field writes (commands.md, section 6; guards.md, section 3; records.md, section 2).

use gildehall::commands::entries::single;
use gildehall::commands::{self, Rejection, add_to_float, change_bits};
use gildehall::demo::{buildings, goods};
use gildehall::wire::{Field, Frame, FrameType, Layout, Packed};
use gildehall::world::{
    BuildingType, Id, Kind, ObjectType, Person, Record, Refusal, building, object, person,
};

use crate::rig::*;

cases! {
    ADD_TO_FIELDS: an_addition_wraps_at_each_fields_width, only_an_addition_keeps_its_placeholder_when_rejected,
        an_unsafe_entry_rejects_the_whole_frame, the_spouse_guard_allows_only_a_free_partner;
    SET_FIELDS: only_four_zero_bytes_clear_a_link, an_unsafe_entry_rejects_the_whole_frame,
        look_ups_follow_a_changed_id;
    ADD_TO_NEEDS: needs_stay_between_0_and_1000, a_need_outside_the_record_is_rejected;
    CHANGE_BITS: bits_are_cleared_and_then_set, a_lover_cannot_be_taken_twice;
    ADD_TO_FLOAT: a_float_is_added_unclamped_inside_the_record;
}

/// Person 10 works in building 20.
fn rig() -> Rig {
    let mut rig = Rig::new();
    let (worker, shed) = (rig.person(10, Kind::CITIZEN), rig.building(20, SHED, 10));
    rig.world.set_workplace(worker, Some(shed));
    rig
}

fn set<R: Layout, T: Packed>(target: i32, field: Field<R, T>, value: T) -> Frame {
    single(FrameType::SET_FIELDS, Id(target), field, value)
}

fn add<R: Layout, T: Packed>(target: i32, field: Field<R, T>, value: T) -> Frame {
    single(FrameType::ADD_TO_FIELDS, Id(target), field, value)
}

fn bits(target: i32, offset: i32, width: i32, set: u32, clear: u32) -> Frame {
    use change_bits::*;
    let frame = Frame::new(FrameType::CHANGE_BITS).with(TARGET, Id(target)).with(OFFSET, offset);
    frame.with(WIDTH, width).with(SET, set).with(CLEAR, clear)
}

#[test]
fn an_addition_wraps_at_each_fields_width() {
    let (mut rig, word, bytes) = (rig(), Field::<Person, i32>::at(0x24), Field::<Person, [u8; 3]>::at(0x80));
    let slot = rig.slot(10);
    rig.world.set(slot, word, 0x100);
    rig.world.set(slot, bytes, [250, 7, 1]);
    rig.accepts(
        frame(FrameType::ADD_TO_FIELDS, "0A 00 00 00 02 04 01 24 00 FB FF FF FF 01 02 80 00 0A FF"),
        0,
    );
    assert_eq!((rig.world.get(slot, word), rig.world.get(slot, bytes)), (0xFB, [4, 6, 1]));
    rig.ignores(frame(FrameType::ADD_TO_FIELDS, "0A 00 00 00 00"));
    rig.ignores(frame(FrameType::ADD_TO_FIELDS, "0A 00 00 00 01 04 00 FF FF"));
}

#[test]
fn only_an_addition_keeps_its_placeholder_when_rejected() {
    let mut rig = rig();
    rig.rejects(add(-2, person::RANK, 1), Refusal::NoRecord);
    rig.answers(set(-2, person::RANK, 1), Err(Refusal::NoRecord.into()), set(0, person::RANK, 1), 0);
    rig.registers.person = Id(10);
    rig.answers(add(-2, person::RANK, 1), Ok(()), add(10, person::RANK, 1), 0);

    // A replay must not take the placeholder for this person's id.
    rig.person(-3, Kind::CITIZEN);
    rig.answers(add(-3, person::RANK, 1), Err(Refusal::NoRecord.into()), add(0, person::RANK, 1), 0);
}

#[test]
fn an_unsafe_entry_rejects_the_whole_frame() {
    let mut rig = rig();
    rig.object(30, 20, WARE, 1);
    rig.registers.person = Id(10);
    for frame_type in [FrameType::ADD_TO_FIELDS, FrameType::SET_FIELDS] {
        for (target, second_entry, cause) in [
            ("FE FF FF FF", "04 01 19 02", Rejection::OutsideRecord),
            ("14 00 00 00", "01 02 A8 00", Rejection::OutsideRecord),
            ("1E 00 00 00", "01 01 43 00", Rejection::OutsideRecord),
            ("0A 00 00 00", "03 01 00 01", Rejection::BadEntry),
            ("0A 00 00 00", "01 FF 00 01", Rejection::BadEntry),
            ("0A 00 00 00", "01 74 00 01", Rejection::Overlong),
        ] {
            rig.rejects(frame(frame_type, &format!("{target} 02 01 01 0D 00 05 {second_entry}")), cause);
            assert!(cause.is_unsafe_write());
        }
        rig.accepts(frame(frame_type, "0A 00 00 00 01 04 01 18 02"), 0);
    }
    assert!(!Rejection::from(Refusal::NoRecord).is_unsafe_write());
}

#[test]
fn only_four_zero_bytes_clear_a_link() {
    let mut rig = rig();
    rig.ignores(set(10, person::WORKPLACE_LINK, 0x1234_5678));
    rig.ignores(frame(FrameType::SET_FIELDS, "0A 00 00 00 01 01 03 6C 01 00 00 00"));
    rig.ignores(add(10, person::WORKPLACE_LINK, 0));
    rig.ignores(add(10, person::WORKPLACE_LINK, 1));
    rig.ignores(bits(10, 0x16C, 4, 0, 0x7FFF_FFFF));
    for dismissal in [
        frame(FrameType::SET_FIELDS, "0A 00 00 00 01 04 01 6C 01 00 00 00 00"),
        frame(FrameType::SET_FIELDS, "0A 00 00 00 02 02 01 6C 01 00 00 02 01 6E 01 00 00"),
        bits(10, 0x16C, 4, 0, u32::MAX),
    ] {
        let mut rig = rig.clone();
        rig.accepts(dismissal, 0);
        assert_eq!(rig.world.workplace(rig.slot(10)), None);
    }
}

#[test]
fn a_write_that_leaves_a_wild_pointer_is_told_from_one_that_clears_or_misses_it() {
    let mut rig = rig();
    rig.building(600, buildings::GRAVEYARD, 10);
    rig.registers.person = Id(10);
    let float = |offset| {
        Frame::new(FrameType::ADD_TO_FLOAT)
            .with(add_to_float::TARGET, Id(10))
            .with(add_to_float::OFFSET, offset)
    };
    for (request, is_wild) in [
        (set(-2, person::LIST_LINK, u32::MAX), true),
        (set(600, building::SIDE_LINK, 5), true),
        (frame(FrameType::SET_FIELDS, "0A 00 00 00 01 01 03 6C 01 00 00 00"), true),
        (add(10, person::WORKPLACE_LINK, 0x0100_0000), true),
        (bits(10, 0x16C, 4, 0, 0x7FFF_FFFF), true),
        (bits(10, 0x173, 1, 1, 0), true),
        (float(0x169), true),
        (set(20, building::SIDE_LINK, 5), false),
        (set(10, person::WORKPLACE_LINK, 0), false),
        (frame(FrameType::SET_FIELDS, "0A 00 00 00 02 02 01 6C 01 00 00 02 01 6E 01 00 00"), false),
        (add(10, person::WORKPLACE_LINK, 0), false),
        (bits(10, 0x16C, 4, 0, u32::MAX), false),
        (bits(10, 0x16B, 1, u32::MAX, 0), false),
        (float(0x174), false),
    ] {
        assert_eq!(commands::spoils_link(&rig.world, &rig.registers, &request), is_wild, "{request:?}");
    }
}

#[test]
fn a_cleared_link_cuts_off_what_it_led_to() {
    let mut rig = rig();
    for id in 30..33 {
        rig.object(id, 20, WARE, 1);
    }
    rig.accepts(set(31, object::NEXT_LINK, 0), 0);
    assert_eq!(rig.list(20), [30, 31]);
    rig.accepts(set(20, building::LIST_LINK, 0), 0);
    assert_eq!((rig.list(20), rig.world.object_count()), (vec![], 3));

    let graveyard = rig.building(600, buildings::GRAVEYARD, 10);
    rig.ignores(set(600, building::SIDE_LINK, 5));
    rig.accepts(set(600, building::SIDE_LINK, 0), 0);
    assert_eq!(rig.world.graveyard(graveyard), None);
}

#[test]
fn look_ups_follow_a_changed_id() {
    let mut rig = rig();
    let (first, second) = (rig.object(30, 20, WARE, 1), rig.object(31, 20, WARE, 1));
    let shed = rig.world.find_building(Id(20)).unwrap();
    rig.accepts(set(31, object::ID, Id(40)), 0);
    assert_eq!([31, 40].map(|id| rig.world.find_object(Id(id))), [None, Some(second)]);
    rig.accepts(set(30, object::ID, Id(40)), 0);
    assert_eq!(rig.world.look_up(Id(40)), Some(Record::Object(first)));
    rig.accepts(set(20, building::ID, Id(40)), 0);
    assert_eq!(rig.world.look_up(Id(40)), Some(Record::Building(shed)));
    rig.world.remove_object(first);
    assert_eq!(rig.world.find_object(Id(40)), Some(second));
    rig.rejects(set(30, object::ID, Id(41)), Refusal::NoRecord);
}

#[test]
fn a_record_that_a_write_marks_as_free_is_gone_and_its_slot_is_reused() {
    let mut rig = rig();
    let cart = rig.object(30, 20, goods::CART, 1);
    rig.accepts(set(30, object::TYPE, ObjectType::NONE), 0);
    assert_eq!((rig.list(20), rig.world.object_count(), rig.object(32, 20, WARE, 1)), (vec![], 2, cart));
    rig.accepts(set(20, building::TYPE, BuildingType::NONE), 0);
    assert_eq!((rig.world.look_up(Id(20)), rig.world.workplace(rig.slot(10))), (None, None));
    let slot = rig.slot(10);
    rig.accepts(set(10, person::SLOT, person::NO_SLOT), 0);
    assert_eq!((rig.world.look_up(Id(10)), rig.person(11, Kind::CITIZEN)), (None, slot));
}

#[test]
fn needs_stay_between_0_and_1000() {
    let mut rig = rig();
    let (slot, levels) = (rig.slot(10), [0xB4, 0x90].map(Field::<Person, f32>::at));
    rig.world.set(slot, levels[0], 990.0);
    rig.world.set(slot, levels[1], 4.0);
    rig.accepts(frame(FrameType::ADD_TO_NEEDS, "0A 00 00 00 02 03 00 00 CC 41 00 00 00 20 C1"), 0);
    assert_eq!(levels.map(|level| rig.world.get(slot, level)), [1000.0, 0.0]);
    rig.accepts(frame(FrameType::ADD_TO_NEEDS, "0A 00 00 00 02 03 00 00 C0 7F 1A 00 00 80 3F"), 0);
    assert_eq!(
        (rig.world.get(slot, levels[0]), rig.world.get(slot, person::STATE_FLAGS)),
        (0.0, 0x3F80_0000)
    );
}

#[test]
fn a_need_outside_the_record_is_rejected() {
    let mut rig = rig();
    rig.rejects(frame(FrameType::ADD_TO_NEEDS, "14 00 00 00 00"), Refusal::NoPerson);
    rig.rejects(frame(FrameType::ADD_TO_NEEDS, "0A 00 00 00 02 00 00 00 80 3F 21"), Rejection::OutsideRecord);
    rig.rejects(frame(FrameType::ADD_TO_NEEDS, "0A 00 00 00 19"), Rejection::Overlong);
    rig.guard_fails(frame(FrameType::ADD_TO_NEEDS, "0A 00 00 00 19"), Rejection::Overlong);
    rig.ignores(frame(FrameType::ADD_TO_NEEDS, "0A 00 00 00 18"));
}

#[test]
fn bits_are_cleared_and_then_set() {
    let mut rig = rig();
    let shed = rig.world.find_building(Id(20)).unwrap();
    rig.world.set(shed, building::FLAGS, 0x1801);
    rig.accepts(
        frame(FrameType::CHANGE_BITS, "14 00 00 00 5A 00 00 00 02 00 00 00 02 00 00 00 00 38 00 00"),
        0,
    );
    assert_eq!(rig.world.get(shed, building::FLAGS), 0x0003);
    rig.ignores(bits(20, 9999, 3, 1, 0));
    rig.rejects(bits(MISSING.0, 0, 1, 1, 0), Refusal::NoRecord);
    rig.rejects(bits(20, 0xA8, 2, 1, 0), Rejection::OutsideRecord);
    rig.rejects(bits(20, -1, 1, 1, 0), Rejection::OutsideRecord);
}

#[test]
fn a_float_is_added_unclamped_inside_the_record() {
    use add_to_float::*;
    let float = |offset| {
        Frame::new(FrameType::ADD_TO_FLOAT).with(TARGET, Id(10)).with(OFFSET, offset).with(DELTA, -1.5)
    };
    let mut rig = rig();
    rig.accepts(float(0x1C), 0);
    rig.accepts(float(0x1C), 0);
    assert_eq!(rig.world.get(rig.slot(10), Field::<Person, f32>::at(0x1C)), -3.0);
    rig.rejects(float(0x1C).with(TARGET, MISSING), Refusal::NoRecord);
    rig.rejects(float(0x219), Rejection::OutsideRecord);
    rig.rejects(float(-4), Rejection::OutsideRecord);
}

#[test]
fn the_spouse_guard_allows_only_a_free_partner() {
    let mut rig = rig();
    let wedding = frame(FrameType::ADD_TO_FIELDS, "0A 00 00 00 01 04 01 5C 00 0C 00 00 00");
    rig.guard_fails(wedding, Refusal::NoPerson);
    let partner = rig.person(11, Kind::CITIZEN);
    rig.guard_passes(wedding);
    rig.world.set(partner, person::SPOUSE, Id(10));
    rig.guard_passes(wedding);
    rig.world.set(partner, person::SPOUSE, Id(12));
    rig.guard_fails(wedding, Refusal::Taken);

    rig.guard_fails(add(MISSING.0, person::RANK, 1), Refusal::NoRecord);
    rig.guard_fails(add(10, person::ID, Id(0)), Refusal::IdChanged);
    rig.guard_passes(add(20, person::ID, Id(0)));
    rig.guard_passes(frame(FrameType::ADD_TO_FIELDS, "0A 00 00 00 01 04 01 03 00 01 01 01 01"));
    rig.guard_fails(frame(FrameType::ADD_TO_FIELDS, "0A 00 00 00 01 03 01 00 01"), Rejection::BadEntry);
    rig.guard_fails(frame(FrameType::SET_FIELDS, "14 00 00 00 01 04 1F 00 00"), Rejection::Overlong);
}

#[test]
fn a_lover_cannot_be_taken_twice() {
    let mut rig = rig();
    let affair = frame(FrameType::CHANGE_BITS, "0A 00 00 00 C8 01 00 00 04 00 00 00 00 00 80 00 00 00 00 00");
    rig.world.set(rig.slot(10), person::STATE_FLAGS, 0x2000);
    rig.guard_passes(affair);
    rig.world.set(rig.slot(10), person::STATE_FLAGS, 0x80_2000);
    rig.guard_fails(affair, Refusal::Taken);
    rig.guard_passes(affair.with(change_bits::OFFSET, 0x1CC));
    rig.guard_passes(affair.with(change_bits::SET, 0x2000));
    rig.guard_passes(affair.with(change_bits::TARGET, Id(20)));
    rig.guard_fails(affair.with(change_bits::TARGET, MISSING), Refusal::NoRecord);
}
