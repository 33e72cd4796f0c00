//! Offices (offices.md; guards.md, section 4).

use gildehall::commands::{candidacy, custody, office_action, swap_offices};
use gildehall::wire::{Frame, FrameType, GameTime, Packed};
use gildehall::world::offices::{Office, OfficeKind, OfficeNumber, OfficeState, OfficesError};
use gildehall::world::{Death, Id, Kind, Offices, Refusal, person};

use crate::rig::*;

cases! {
    OFFICE_CANDIDACY: an_election_a_challenge_and_a_swap, an_office_takes_four_candidates,
        guard_and_handler_differ_on_the_second_office;
    OFFICE_ACTION: an_election_a_challenge_and_a_swap, an_action_needs_its_office_and_its_persons;
    SWAP_OFFICES: an_election_a_challenge_and_a_swap, a_swap_needs_two_held_main_offices;
    ADD_CUSTODY: custody_ends_claims_and_may_vacate_offices;
}

fn rig() -> Rig {
    let mut rig = Rig::new();
    for id in 100..106 {
        let slot = rig.person(id, Kind::CITIZEN);
        rig.world.set(slot, person::ACTION_POINTS, 7);
    }
    rig
}

/// The holder, the state, the candidates and the challenger.
fn office(rig: &Rig, number: usize) -> (i32, u8, i32, i32) {
    let office = rig.world.offices()[number];
    (office.holder.0, office.state.0, office.candidates, office.challenger.0)
}

/// The kinds of office that a person holds, has applied for and holds in a guild.
fn posts(rig: &Rig, id: i32) -> [u8; 3] {
    [person::OFFICE, person::CANDIDACY, person::GUILD_OFFICE]
        .map(|field| rig.world.get(rig.slot(id), field).0)
}

fn appoint(office: u8, holder: i32, state: u8) -> Frame {
    use office_action::*;
    let frame =
        Frame::new(FrameType::OFFICE_ACTION).with(OFFICE, OfficeNumber(office)).with(HOLDER, Id(holder));
    frame.with(STATE, OfficeState(state)).with(CHECK, UNCONDITIONAL).with(CHALLENGER, NONE)
}

fn apply(candidate: i32, first: u8, second: u8, kind: u8) -> Frame {
    use candidacy::*;
    let frame =
        Frame::new(FrameType::OFFICE_CANDIDACY).with(CANDIDATE, Id(candidate)).with(KIND, OfficeKind(kind));
    frame.with(FIRST_OFFICE, OfficeNumber(first)).with(SECOND_OFFICE, OfficeNumber(second))
}

#[test]
fn the_initial_table_is_the_references_section() {
    let bytes = Offices::default().to_bytes();
    assert_eq!((bytes.len(), crc32fast::hash(&bytes)), (634, 0xADAA_7509));
    assert_eq!(Offices::parse(&bytes), Ok(Offices::default()));
    assert_eq!(Offices::parse(&bytes[..633]), Err(OfficesError::Short(633)));
    assert_eq!(Offices::parse(&[&[37], &bytes[1..]].concat()), Err(OfficesError::Count(37)));
    let office = Office::unpack(&hex("11 D2 04 00 00 0F 00 00 00 00 02 14 05 00 00"));
    assert_eq!((office.number.0, office.holder.0, office.kind.0), (17, 1234, 0x0F));
    assert_eq!((office.candidates, office.state.0, office.challenger.0), (0, 2, 1300));
}

#[test]
fn an_election_a_challenge_and_a_swap() {
    let mut rig = rig();
    let application = frame(FrameType::OFFICE_CANDIDACY, "64 00 00 00 00 01 01");
    let act = |rig: &mut Rig, payload| {
        rig.guard_passes(frame(FrameType::OFFICE_ACTION, payload));
        rig.accepts(frame(FrameType::OFFICE_ACTION, payload), 0);
    };
    rig.guard_fails(application, Refusal::OfficeNotOpen);
    rig.rejects(application, Refusal::OfficeNotOpen);
    act(&mut rig, "00 FF FF FF FF 03 FF FF FF FF FF");
    act(&mut rig, "01 FF FF FF FF 03 FF FF FF FF FF");
    rig.guard_passes(application);
    rig.accepts(application, 0);
    assert_eq!(
        (office(&rig, 0), office(&rig, 1), posts(&rig, 100)),
        ((-1, 3, 1, -1), (-1, 3, 1, -1), [0, 1, 0])
    );
    rig.guard_fails(frame(FrameType::OFFICE_CANDIDACY, "64 00 00 00 00 FF 01"), Refusal::AlreadyCandidate);
    rig.rejects(frame(FrameType::OFFICE_CANDIDACY, "64 00 00 00 00 FF 01"), Refusal::AlreadyCandidate);

    act(&mut rig, "00 64 00 00 00 01 FF FF FF FF FF");
    assert_eq!(
        (office(&rig, 0), office(&rig, 1), posts(&rig, 100)),
        ((100, 1, 1, -1), (-1, 4, 0, -1), [1, 0, 0])
    );
    act(&mut rig, "02 65 00 00 00 01 FF FF FF FF FF");
    assert_eq!((office(&rig, 2), posts(&rig, 101)), ((101, 1, 0, -1), [2, 0, 0]));
    act(&mut rig, "02 65 00 00 00 02 01 66 00 00 00");
    assert_eq!(office(&rig, 2), (101, 2, 0, 102));
    let second_challenge = frame(FrameType::OFFICE_ACTION, "02 65 00 00 00 02 01 64 00 00 00");
    rig.guard_fails(second_challenge, Refusal::OfficeNotChallengeable);
    rig.clone().accepts(second_challenge, 0);

    let swap = frame(FrameType::SWAP_OFFICES, "66 00 00 00 00 02 06 00 00 00");
    rig.accepts(swap, 0);
    assert_eq!((office(&rig, 0), office(&rig, 2)), ((101, 1, 1, -1), (100, 2, 0, 102)));
    assert_eq!(
        (posts(&rig, 100)[0], posts(&rig, 101)[0], rig.world.get(rig.slot(102), person::ACTION_POINTS)),
        (2, 1, 1)
    );
    rig.rejects(swap, Refusal::TooFewActionPoints);

    for (id, hour, number, state) in [(100, 12, 2, 4), (101, 11, 0, 3)] {
        rig.world.set_clock(GameTime { hour, ..GameTime::default() });
        rig.world.kill_person(rig.slot(id), Death::Keep);
        assert_eq!((office(&rig, number), posts(&rig, id)), ((-1, state, 0, -1), [0; 3]));
    }
}

#[test]
fn an_office_takes_four_candidates() {
    let mut rig = rig();
    rig.accepts(appoint(5, -1, 3), 0);
    rig.accepts(appoint(30, -1, 3), 0);
    for (request, cause) in [
        (apply(MISSING.0, 5, 0xFF, 4), Refusal::NoPerson),
        (apply(100, 30, 0xFF, 0x1C), Refusal::NoOffice),
        (apply(100, 5, 30, 4), Refusal::NoOffice),
        (apply(100, 5, 0xFF, 5), Refusal::OfficeNotOpen),
        (apply(100, 5, 6, 4), Refusal::OfficeNotOpen),
    ] {
        rig.guard_fails(request, cause);
        rig.rejects(request, cause);
    }
    for id in 100..104 {
        rig.guard_passes(apply(id, 5, 0xFF, 4));
        rig.accepts(apply(id, 5, 0xFF, 4), 0);
    }
    rig.guard_fails(apply(104, 5, 0xFF, 4), Refusal::OfficeNotOpen);
    rig.rejects(apply(104, 5, 0xFF, 4), Refusal::OfficeNotOpen);
}

#[test]
fn guard_and_handler_differ_on_the_second_office() {
    let mut rig = rig();
    rig.accepts(appoint(0, -1, 3), 0);
    rig.accepts(appoint(2, -1, 3), 0);
    rig.guard_passes(apply(100, 2, 2, 2));
    rig.rejects(apply(100, 2, 2, 2), Refusal::OfficeNotPaired);
    rig.guard_fails(apply(100, 0, 1, 1), Refusal::OfficeNotOpen);
    rig.accepts(apply(100, 0, 1, 1), 0);
    rig.accepts(apply(101, 0, 0, 1), 0);
    assert_eq!((office(&rig, 0).2, office(&rig, 1).2), (3, 1));
}

#[test]
fn an_action_needs_its_office_and_its_persons() {
    use office_action::*;
    let mut rig = rig();
    rig.accepts(appoint(41, 100, 1), 0);
    for (request, cause) in [
        (appoint(42, 100, 1), Refusal::NoOffice),
        (appoint(41, MISSING.0, 1), Refusal::NoPerson),
        (appoint(41, 100, 1).with(CHALLENGER, MISSING), Refusal::NoPerson),
    ] {
        rig.guard_passes(request);
        rig.guard_fails(request.with(CHECK, 1), cause);
        rig.rejects(request, cause);
    }
}

#[test]
fn a_person_holds_one_main_office_and_one_in_a_guild() {
    let mut rig = rig();
    for number in [10, 30, 11, 31] {
        rig.accepts(appoint(number, 100, 1), 0);
    }
    assert_eq!(
        (office(&rig, 10), office(&rig, 30), posts(&rig, 100)),
        ((-1, 4, 0, -1), (-1, 1, 0, -1), [9, 0, 0x1D])
    );
    rig.accepts(appoint(31, 101, 1), 0);
    rig.accepts(appoint(11, -1, 3), 0);
    assert_eq!((posts(&rig, 100), posts(&rig, 101)), ([0; 3], [0, 0, 0x1D]));
}

#[test]
fn a_swap_needs_two_held_main_offices() {
    use swap_offices::*;
    let swap = |offices: [u8; 2]| {
        Frame::new(FrameType::SWAP_OFFICES).with(ACTOR, Id(100)).with(OFFICES, offices.map(OfficeNumber))
    };
    let mut rig = rig();
    rig.accepts(appoint(10, 100, 1), 0);
    rig.accepts(appoint(30, 101, 1), 0);
    rig.rejects(swap([10, 10]).with(ACTOR, MISSING), Refusal::NoPerson);
    rig.rejects(swap([10, 30]), Refusal::NoOffice);
    rig.rejects(swap([10, 11]), Refusal::NoPerson);
    rig.rejects(swap([11, 10]), Refusal::NoPerson);
    rig.accepts(swap([10, 10]).with(COST, -60), 0);
    assert_eq!((office(&rig, 10).0, rig.world.get(rig.slot(100), person::ACTION_POINTS)), (100, 67));
}

#[test]
fn custody_ends_claims_and_may_vacate_offices() {
    let detain = |vacate| {
        Frame::new(FrameType::ADD_CUSTODY).with(custody::PERSON, Id(100)).with(custody::VACATE, vacate)
    };
    let mut rig = rig();
    let challenge = appoint(11, 101, 2).with(office_action::CHALLENGER, Id(100));
    for request in [appoint(10, 100, 1), challenge, appoint(0, -1, 3), appoint(1, -1, 3)] {
        rig.accepts(request, 0);
    }
    rig.accepts(apply(100, 0, 0xFF, 1), 0);
    rig.accepts(apply(102, 1, 0xFF, 1), 0);
    rig.rejects(detain(0).with(custody::PERSON, MISSING), Refusal::NoPerson);
    rig.accepts(detain(0), 0);
    assert_eq!(
        [0, 1, 10, 11].map(|number| office(&rig, number)),
        [(-1, 3, 0, -1), (-1, 3, 0, -1), (100, 1, 0, -1), (101, 1, 0, -1)]
    );
    assert_eq!(posts(&rig, 100), [8, 0, 0]);
    rig.accepts(detain(1), 0);
    assert_eq!((office(&rig, 10), posts(&rig, 100)), ((-1, 3, 0, -1), [0; 3]));
}
