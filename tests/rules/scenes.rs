//! Counters, cutscenes and the tavern (commands.md, section 10; guards.md, section 5).

use gildehall::commands::{Rejection, claim_members, evidence_market, numbered, regulars_table};
use gildehall::demo::buildings;
use gildehall::wire::{Frame, FrameType, GameTime};
use gildehall::world::{Counter, Death, Id, Kind, Refusal, object, person};

use crate::rig::*;

cases! {
    CREATE_EVENT: events_crimes_and_cutscenes_have_counters_of_their_own;
    RECORD_CRIME: events_crimes_and_cutscenes_have_counters_of_their_own;
    CREATE_CUTSCENE: events_crimes_and_cutscenes_have_counters_of_their_own;
    CLAIM_CUTSCENE_MEMBERS: a_human_is_in_one_cutscene_at_a_time;
    EVIDENCE_MARKET: evidence_is_cleared_every_other_day, evidence_is_bought_once;
    REGULARS_TABLE: four_regulars_fit_at_the_table, a_table_is_cleared_only_without_a_living_landlord;
}

fn both_refuse(rig: &mut Rig, frame: Frame, cause: impl Into<Rejection> + Copy) {
    rig.guard_fails(frame, cause);
    rig.rejects(frame, cause);
}

fn both_allow(rig: &mut Rig, frame: Frame) {
    rig.guard_passes(frame);
    rig.accepts(frame, 0);
}

#[test]
fn events_crimes_and_cutscenes_have_counters_of_their_own() {
    let mut rig = Rig::new();
    rig.world.set_counter(Counter::Crime, 50);
    rig.world.set_counter(Counter::Cutscene, 7);
    for (frame_type, number) in
        [(FrameType::CREATE_EVENT, 0), (FrameType::RECORD_CRIME, 50), (FrameType::CREATE_EVENT, 1)]
    {
        let request = Frame::new(frame_type);
        rig.answers(
            request.with(numbered::NUMBER, Id(99)),
            Ok(()),
            request.with(numbered::NUMBER, Id(number)),
            0,
        );
    }
    let (outcome, answer) = rig.send(Frame::new(FrameType::CREATE_CUTSCENE));
    assert_eq!(
        (outcome, answer.get(numbered::NUMBER), answer.get(numbered::SEED) & 0x7FFF),
        (Ok(()), Id(7), SEED)
    );
    assert_eq!(
        [Counter::Crime, Counter::Cutscene, Counter::Id].map(|counter| rig.world.counter(counter)),
        [51, 8, 1000]
    );
}

#[test]
fn a_human_is_in_one_cutscene_at_a_time() {
    use claim_members::*;
    let members = std::array::from_fn(|index| if index == 0 { Id(10) } else { NONE });
    let claim = |cutscene| {
        Frame::new(FrameType::CLAIM_CUTSCENE_MEMBERS).with(CUTSCENE, Id(cutscene)).with(MEMBERS, members)
    };
    let mut rig = Rig::new();
    let slot = rig.person(10, Kind::HUMAN);
    both_refuse(&mut rig, claim(-1), Refusal::NoCutscene);
    assert!(!rig.world.is_in_scene(Id(10)));
    both_allow(&mut rig, claim(7));
    assert!(rig.world.is_in_scene(Id(10)));
    both_allow(&mut rig, claim(7));
    both_refuse(&mut rig, claim(6), Refusal::InOtherCutscene);
    rig.world.set(slot, person::KIND, Kind::EMPLOYEE);
    both_allow(&mut rig, claim(6));
    assert_eq!(rig.world.get(slot, person::CUTSCENE), Id(6));
}

#[test]
fn evidence_is_cleared_every_other_day() {
    let clear =
        frame(FrameType::EVIDENCE_MARKET, "72 65 6C 63 FF FF FF FF 14 00 00 00 00 00 00 00 00 00 00 00");
    let mut rig = Rig::new();
    both_refuse(&mut rig, clear, Refusal::NoBuilding);
    rig.building(30, SHED, -1);
    both_refuse(&mut rig, clear.with(evidence_market::BUILDING, Id(30)), Refusal::NoObject);
    rig.world.set_clock(GameTime::morning_of(5));
    rig.building(20, buildings::DEN, -1);
    let market = rig.thing(23);
    assert_eq!(rig.world.get(market, object::EVIDENCE_DAY), 4);
    both_refuse(&mut rig, clear, Refusal::TooSoon);
    rig.world.set(market, object::EVIDENCE_DAY, 3);
    rig.world.set(market, object::EVIDENCE_OFFERS, [Id(5); 3]);
    both_allow(&mut rig, clear);
    assert_eq!(
        (rig.world.get(market, object::EVIDENCE_OFFERS), rig.world.get(market, object::EVIDENCE_DAY)),
        ([NONE; 3], 4)
    );
}

#[test]
fn evidence_is_bought_once() {
    use evidence_market::*;
    let buy = frame(FrameType::EVIDENCE_MARKET, "20 79 75 62 01 00 00 00 14 00 00 00 06 00 00 00");
    let mut rig = Rig::new();
    both_refuse(&mut rig, buy, Refusal::NoBuilding);
    rig.building(20, buildings::DEN, -1);
    rig.world.set(rig.thing(23), object::EVIDENCE_OFFERS, [5, 6, 6].map(Id));
    both_refuse(&mut rig, buy.with(OFFER, Id(7)), Refusal::NotOnOffer);
    rig.guard_passes(buy.with(BUYER, MISSING));
    rig.rejects(buy.with(BUYER, MISSING), Refusal::NoPerson);
    rig.guard_fails(buy.with(OPERATION, 0), Rejection::UnknownOrder);
    rig.ignores(buy.with(OPERATION, 0));
    both_allow(&mut rig, buy);
    assert_eq!(rig.world.get(rig.thing(23), object::EVIDENCE_OFFERS), [5, -1, 6].map(Id));
}

#[test]
fn four_regulars_fit_at_the_table() {
    use regulars_table::*;
    let join = frame(FrameType::REGULARS_TABLE, "6E 69 6F 6A 0A 00 00 00 14 00 00 00");
    let leave = frame(FrameType::REGULARS_TABLE, "76 61 65 6C 0C 00 00 00 14 00 00 00");
    let mut rig = Rig::new();
    both_refuse(&mut rig, join, Refusal::NoBuilding);
    rig.building(30, SHED, -1);
    both_refuse(&mut rig, join.with(BUILDING, Id(30)), Refusal::NoObject);
    rig.building(20, buildings::INN, -1);
    rig.world.set(rig.thing(22), object::REGULARS, [12, -1, 13, -1].map(Id));
    both_allow(&mut rig, join);
    assert_eq!(rig.world.get(rig.thing(22), object::REGULARS), [12, 10, 13, -1].map(Id));
    both_refuse(&mut rig, join, Refusal::AlreadySeated);
    both_allow(&mut rig, join.with(PERSON, Id(14)));
    both_refuse(&mut rig, join.with(PERSON, Id(15)), Refusal::TableFull);
    both_allow(&mut rig, leave);
    both_refuse(&mut rig, leave, Refusal::NotSeated);
    both_refuse(&mut rig, join.with(OPERATION, 0), Rejection::UnknownOrder);
}

#[test]
fn a_table_is_cleared_only_without_a_living_landlord() {
    let clear = frame(FrameType::REGULARS_TABLE, "72 65 6C 63 0C 00 00 00 14 00 00 00");
    let mut rig = Rig::new();
    let landlord = rig.person(10, Kind::CITIZEN);
    rig.building(20, buildings::INN, 10);
    rig.building(40, buildings::INN, 1);
    rig.world.set(rig.thing(22), object::REGULARS, [12, 13, 12, -1].map(Id));
    both_refuse(&mut rig, clear, Refusal::InnHasOwner);
    both_allow(&mut rig, clear.with(regulars_table::BUILDING, Id(40)));
    rig.world.kill_person(landlord, Death::Keep);
    both_allow(&mut rig, clear);
    assert_eq!(rig.world.get(rig.thing(22), object::REGULARS), [-1, 13, -1, -1].map(Id));
}
