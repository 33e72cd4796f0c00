//! Persons and families (commands.md, sections 8 and 9; persons.md).

use gildehall::commands::{
    self, action_points, add_skill, change_identity, create_person, create_player, delete_figure,
    delete_record, hire, kill_person, relationship, spawn_extra,
};
use gildehall::demo::{buildings, goods};
use gildehall::wire::{Frame, FrameType, text};
use gildehall::world::{
    Counter, Death, Id, Job, Kind, Lineage, NewPerson, Profession, Refusal, Slot, building, object, person,
};

use crate::rig::*;

cases! {
    CREATE_PERSON: lineage_follows_kind_and_parents, a_person_needs_a_building_a_slot_and_a_free_family,
        the_seed_picks_a_template;
    CREATE_PLAYER: a_player_founds_a_named_family, a_players_names_and_coat_are_made_safe;
    CHANGE_IDENTITY: an_heir_takes_over_the_players_id_and_money, the_better_profession_survives;
    DELETE_RECORD: only_persons_and_buildings_are_deleted;
    KILL_PERSON: a_kept_record_is_still_found_until_its_slot_is_needed;
    HIRE_WORKER: a_free_applicant_is_hired_and_any_other_is_created, hiring_needs_its_buildings_and_a_slot;
    SPAWN_EXTRA: an_extra_may_carry_one_object;
    FIGURE_DELETE: frames_about_unmirrored_state_still_need_their_person;
    ADD_SKILL: frames_about_unmirrored_state_still_need_their_person;
    ADD_ACTION_POINTS: action_points_stay_between_0_and_50;
    CHANGE_RELATIONSHIP: a_relationship_needs_the_persons_that_its_mode_names;
}

fn rig() -> Rig {
    let mut rig = Rig::new();
    rig.person(10, Kind::CITIZEN);
    rig
}

fn create(kind: Kind, father: i32, mother: i32) -> Frame {
    use create_person::*;
    let frame = Frame::new(FrameType::CREATE_PERSON).with(KIND, kind).with(BUILDING, NONE);
    frame.with(FATHER, Id(father)).with(MOTHER, Id(mother))
}

fn kill(person: i32, mode: i32) -> Frame {
    Frame::new(FrameType::KILL_PERSON).with(kill_person::PERSON, Id(person)).with(kill_person::ERASE, mode)
}

fn succeed(player: i32, heir: i32) -> Frame {
    use change_identity::*;
    Frame::new(FrameType::CHANGE_IDENTITY).with(PLAYER, Id(player)).with(HEIR, Id(heir))
}

fn employ(applicant: i32, home: i32, job: u8) -> Frame {
    use hire::*;
    let frame = Frame::new(FrameType::HIRE_WORKER).with(WORKPLACE, Id(20)).with(KIND, Kind::EMPLOYEE);
    frame.with(APPLICANT, Id(applicant)).with(HOME, Id(home)).with(JOB, Job(job))
}

/// The sequence of persons.md, section 5.
fn household() -> Rig {
    let mut rig = Rig::new();
    rig.world.set_counter(Counter::Id, 500);
    rig.world.set_counter(Counter::Lineage, 40);
    rig.accepts(create(Kind::HUMAN, -1, -1).with(create_person::PROFESSION, Profession(0x2E)), 1);
    rig.accepts(create(Kind::MASTER, -1, -1), 1);
    rig.accepts(create(Kind::CITIZEN, 501, 500), 1);
    rig.accepts(create(Kind(0x15), -1, -1), 2);
    rig
}

#[test]
fn lineage_follows_kind_and_parents() {
    let rig = household();
    let (world, slots) = (&rig.world, [500, 501, 502, 503].map(|id| rig.slot(id)));
    assert_eq!(slots.map(Slot::index), [1, 2, 3, 4]);
    assert_eq!(slots.map(|slot| world.get(slot, person::LINEAGE).0), [0x8000, 40, 0x8000, 0x7FFF]);
    assert_eq!(slots.map(|slot| world.get(slot, person::CHILDREN)[0].0), [502, 502, -1, -1]);
    assert_eq!([Counter::Family, Counter::Lineage].map(|counter| world.counter(counter)), [1, 41]);
    assert_eq!(
        (world.get(slots[3], person::KIND), rig.list(503), rig.money(503)),
        (Kind(3), vec![504], 16_000_000)
    );
    assert_eq!((world.offices()[40].holder, rig.registers.person), (Id(503), Id(503)));
    assert_eq!(world.dynasties().map(|family| family.members).collect::<Vec<_>>(), [[Id(500), Id(502)]]);
}

#[test]
fn only_a_head_with_the_family_bit_has_a_family() {
    let mut rig = rig();
    let slot = rig.slot(10);
    let families = [(7, 0x8013), (1, 0x8013), (7, 0x0013)].map(|(kind, lineage)| {
        rig.world.set(slot, person::KIND, Kind(kind));
        rig.world.set(slot, person::LINEAGE, Lineage(lineage));
        rig.world.family_of(slot)
    });
    assert_eq!(families, [Some(3), None, None]);
    let groups = [0x01, 0x33, 0x20, 0x52, 0x5A].map(|code| Profession(code).group_and_level());
    assert_eq!(groups, [(11, 6), (1, 1), (16, 0), (0, 0), (15, 5)]);
}

#[test]
fn a_person_needs_a_building_a_slot_and_a_free_family() {
    let mut rig = rig();
    let [request, answer] = [("00 00", "00"), ("E8 03", "29")].map(|(stamp, seed)| {
        let payload =
            format!("{stamp} 00 00 01 FF FF FF FF FF FF FF FF 14 00 09 03 00 00 00 00 02 {seed} 00 00 00");
        frame(FrameType::CREATE_PERSON, &payload)
    });
    assert_eq!(rig.send(request), (Err(Refusal::NoBuilding.into()), answer));

    let (shed, tenement) = (rig.building(20, SHED, -1), rig.building(30, buildings::TENEMENT, -1));
    rig.accepts(request.with(create_person::BUILDING, Id(20)), 1);
    rig.accepts(request.with(create_person::BUILDING, Id(30)), 1);
    let links = [1000, 1001].map(|id| (rig.world.workplace(rig.slot(id)), rig.world.home(rig.slot(id))));
    assert_eq!(links, [(Some(shed), None), (None, Some(tenement))]);

    rig.world.set_counter(Counter::Family, 16);
    let head = create(Kind::HUMAN, -1, 10);
    rig.answers(head, Err(Refusal::FamiliesFull.into()), head, 1);
    assert_eq!(
        (rig.world.get(rig.slot(10), person::CHILDREN)[0], rig.registers.person),
        (Id(1002), Id(1001))
    );
    rig.fill_persons();
    rig.rejects(create(Kind::CITIZEN, -1, -1), Refusal::PersonsFull);
}

#[test]
fn the_seed_picks_a_template() {
    let mut rig = Rig::new();
    let template = NewPerson::of_kind(Kind::TEMPLATE);
    rig.accepts(create(Kind::TEMPLATE, -1, -1), 1);
    let later = [1, 41, 41].map(|seed| rig.world.create_person(template, seed).unwrap());
    let professions =
        [rig.slot(1000), later[0], later[1], later[2]].map(|slot| rig.world.get(slot, person::PROFESSION).0);
    assert_eq!(professions, [0x43, 0x24, 0x43, 0x48]);
    let last = (0..29).map(|_| rig.world.create_person(template, 41).unwrap()).last().unwrap();
    assert_eq!(
        (rig.world.get(last, person::LINEAGE), rig.world.get(last, person::KIND)),
        (Lineage::NONE, Kind(3))
    );
    assert_eq!(rig.world.counter(Counter::Lineage), 32);
}

fn ann() -> Frame {
    let request = frame(
        FrameType::CREATE_PLAYER,
        "00 00 00 00 FF FF 00 00 FF FF 00 00 12 00 01 9A 05 00 00 01 00 41 6E 6E",
    );
    request.with(create_player::FAMILY_NAME, text::encode("Alt"))
}

#[test]
fn a_player_founds_a_named_family() {
    let mut rig = rig();
    assert_eq!(commands::created_player(&rig.clone().send(ann()).1), Some(Id(1000)));
    assert_eq!(commands::created_player(&create(Kind::HUMAN, -1, -1)), None);
    rig.accepts(ann(), 1);
    let player = rig.world.citizen(Id(1000)).unwrap();
    assert_eq!((player.kind, player.coat_of_arms, player.profession), (Kind(7), 0, Profession(1)));
    assert_eq!((rig.world.find_player(b"Ann", b"Alt"), rig.registers.person), (Some(Id(1000)), Id(1000)));
    assert_eq!([1000, 10].map(|id| rig.world.is_family_head(Id(id))), [true, false]);
    assert_eq!(rig.world.dynasties().map(|family| family.name).collect::<Vec<_>>(), ["Alt"]);

    rig.world.set_counter(Counter::Family, 16);
    rig.answers(ann(), Err(Refusal::FamiliesFull.into()), ann(), 1);
    rig.fill_persons();
    rig.rejects(ann(), Refusal::PersonsFull);
}

#[test]
fn a_players_names_and_coat_are_made_safe() {
    use create_player::*;
    let request = ann()
        .with(FIRST_NAME, [b'x'; 16])
        .with(FAMILY_NAME, text::encode("%n$A"))
        .with(COAT_OF_ARMS, 0x59A + 11);
    let answer =
        ann().with(FIRST_NAME, text::terminated(&[b'x'; 16])).with(FAMILY_NAME, text::encode("?n?A"));
    rig().answers(request, Ok(()), answer.with(COAT_OF_ARMS, 0x59A + 3), 1);
}

#[test]
fn an_heir_takes_over_the_players_id_and_money() {
    let mut rig = household();
    rig.world.name_family(rig.slot(500), text::encode("Alt"));
    rig.world.add_goods(Id(500), goods::PENNY, 1000).unwrap();
    rig.accepts(succeed(500, 502), 1);
    let (world, heir, dead) = (&rig.world, rig.slot(500), rig.slot(502));
    assert_eq!(
        (heir.index(), world.get(heir, person::KIND), world.get(heir, person::PROFESSION).0),
        (1, Kind(7), 0x2E)
    );
    assert_eq!(world.get(heir, person::RELATIVES).map(|id| id.0), [-1, 501, 502, -1, -1, -1, -1, -1]);
    assert_eq!((world.get(heir, person::ACTION_POINTS), rig.list(500), rig.money(500)), (4, vec![506], 1000));
    assert_eq!(
        (dead.index(), world.get(dead, person::KIND), world.get(dead, person::ALIVE)),
        (3, Kind(15), 0)
    );
    assert_eq!([dead, rig.slot(501)].map(|slot| world.get(slot, person::CHILDREN)[0]), [Id(500); 2]);
    assert_eq!((rig.list(502), world.get(rig.thing(505), object::PARENT)), (vec![], Id(502)));
    assert_eq!(world.citizen(Id(500)).unwrap().family_name, "Alt");

    rig.accepts(kill(502, 1), 0);
    assert_eq!(rig.world.get(heir, person::MOTHER), NONE);
    rig.accepts(create(Kind::CITIZEN, -1, -1), 1);
    assert_eq!(rig.slot(507), dead);
}

#[test]
fn the_better_profession_survives() {
    for (heirs, surviving) in [(0x52, 0x2F), (0x01, 0x01), (0x2E, 0x2E), (0x30, 0x2F)] {
        let mut rig = rig();
        let player = rig.person(11, Kind::HUMAN);
        rig.world.set(player, person::PROFESSION, Profession(0x2F));
        rig.world.set(rig.slot(10), person::PROFESSION, Profession(heirs));
        rig.accepts(succeed(11, 10), 0);
        assert_eq!(rig.world.get(player, person::PROFESSION).0, surviving);
    }
}

#[test]
fn a_succession_goes_as_far_as_it_finds_its_persons() {
    let mut rig = rig();
    rig.building(100, buildings::FOREST, 10);
    rig.building(200, SHED, 10);
    rig.purse(10, 5);
    rig.ignores(succeed(MISSING.0, 10));
    rig.accepts(succeed(10, MISSING.0), 0);
    assert_eq!([100, 200].map(|id| rig.world.owner_of(Id(id))), [Some(Id(1)), Some(Id(10))]);
    rig.accepts(succeed(10, 10), 0);
    assert_eq!((rig.world.get(rig.slot(10), person::KIND), rig.list(10)), (Kind::DEAD, vec![]));
}

#[test]
fn only_persons_and_buildings_are_deleted() {
    let delete = |id| Frame::new(FrameType::DELETE_RECORD).with(delete_record::SHORT_ID, id);
    let mut rig = rig();
    rig.building(20, SHED, 10);
    rig.object(30, 20, goods::CART, 1);
    rig.rejects(delete(30), Refusal::NoRecord);
    rig.rejects(delete(777), Refusal::NoRecord);
    rig.accepts(frame(FrameType::DELETE_RECORD, "14 00 FF FF"), 0);
    rig.accepts(delete(10), 0);
    assert_eq!([10, 20, 30].map(|id| rig.world.look_up(Id(id)).is_some()), [false, false, true]);
}

#[test]
fn a_kept_record_is_still_found_until_its_slot_is_needed() {
    let mut rig = rig();
    let slot = rig.slot(10);
    rig.purse(10, 5);
    rig.ignores(kill(MISSING.0, 0));
    rig.accepts(kill(10, 0), 0);
    assert_eq!(
        (rig.world.citizen(Id(10)).unwrap().is_alive, rig.money(10), rig.world.object_count()),
        (false, 0, 1)
    );
    let other = rig.person(11, Kind::CITIZEN);
    rig.world.kill_person(other, Death::Erase);
    assert_eq!(rig.person(12, Kind::CITIZEN), other);
    rig.fill_persons();
    assert_eq!((rig.world.find_person(Id(10)), rig.world.persons().count()), (None, 768));
    assert_eq!(rig.world.get(slot, person::KIND), Kind::CITIZEN);
}

#[test]
fn a_free_applicant_is_hired_and_any_other_is_created() {
    let mut rig = rig();
    let (shed, tenement, applicant) =
        (rig.building(20, SHED, -1), rig.building(30, buildings::TENEMENT, -1), rig.slot(10));
    rig.world.set(applicant, person::STATE_FLAGS, 0x2001);
    rig.accepts(employ(10, 30, 0x01), 1);
    assert_eq!((rig.world.workplace(applicant), rig.world.home(applicant)), (Some(shed), Some(tenement)));
    assert_eq!((rig.count(10, goods::CUDGEL), rig.world.get(applicant, person::STATE_FLAGS)), (Some(1), 1));
    assert_eq!(rig.world.get(applicant, person::KIND), Kind::EMPLOYEE);

    // The applicant has work now, so a new person is hired and moves in at the same place.
    rig.accepts(employ(10, -1, 0x03), 1);
    assert_eq!(
        (rig.world.home(rig.slot(1001)), rig.world.get(tenement, building::RESIDENTS)),
        (Some(tenement), 2)
    );
    rig.world.set_workplace(applicant, None);
    rig.accepts(employ(10, -1, 0x03), 0);
    assert_eq!((rig.list(10), rig.world.get(tenement, building::RESIDENTS)), (vec![], 2));
    rig.accepts(employ(-1, 20, 0x02), 2);
    assert_eq!((rig.world.home(rig.slot(1002)), rig.registers.person), (None, Id(0)));
}

#[test]
fn the_first_weapon_counts_and_needs_its_ammunition() {
    let mut rig = rig();
    let sling = rig.object(30, 10, goods::SLING, 1);
    let cudgel = rig.object(31, 10, goods::CUDGEL, 1);
    let carrier = rig.slot(10);
    assert_eq!(rig.world.carried_weapon(carrier), Some(goods::SLING));
    rig.world.set(sling, object::USES_LEFT, 0);
    assert_eq!(rig.world.carried_weapon(carrier), None);
    rig.world.move_object(cudgel, carrier.into()).unwrap();
    assert_eq!(rig.world.carried_weapon(carrier), Some(goods::CUDGEL));
}

#[test]
fn hiring_needs_its_buildings_and_a_slot() {
    let mut rig = rig();
    rig.rejects(employ(10, -1, 0), Refusal::NoBuilding);
    rig.building(20, SHED, -1);
    rig.rejects(employ(10, MISSING.0, 0), Refusal::NoBuilding);
    rig.fill_persons();
    rig.rejects(employ(-1, -1, 0), Refusal::PersonsFull);
}

#[test]
fn an_extra_may_carry_one_object() {
    use spawn_extra::*;
    let spawn = Frame::new(FrameType::SPAWN_EXTRA).with(BUILDING, NONE);
    let mut rig = rig();
    rig.rejects(spawn.with(BUILDING, MISSING), Refusal::NoBuilding);
    rig.accepts(spawn.with(CARRIED_TYPE, 0x61), 2);
    assert_eq!(
        (rig.world.get(rig.slot(1000), person::KIND), rig.count(1000, goods::NAIL)),
        (Kind(0x0D), Some(1))
    );
    rig.answers(spawn.with(LABEL, [b'x'; 16]), Ok(()), spawn.with(LABEL, text::terminated(&[b'x'; 16])), 1);
    assert_eq!((rig.registers.person, rig.registers.object), (Id(1002), Id(0)));
    rig.fill_persons();
    rig.rejects(spawn, Refusal::PersonsFull);
}

#[test]
fn frames_about_unmirrored_state_still_need_their_person() {
    let mut rig = rig();
    let figure = |id| Frame::new(FrameType::FIGURE_DELETE).with(delete_figure::PERSON, id);
    rig.ignores(figure(Id(10)));
    rig.rejects(figure(MISSING), Refusal::NoPerson);
    let skill = frame(FrameType::ADD_SKILL, "0A 00 00 00 02 00 00 00 1E 00 00 00");
    rig.ignores(skill);
    rig.rejects(skill.with(add_skill::PERSON, MISSING), Refusal::NoPerson);
    rig.rejects(skill.with(add_skill::SKILL, 5), Refusal::NoSkill);
    rig.rejects(skill.with(add_skill::SKILL, -1), Refusal::NoSkill);
}

#[test]
fn action_points_stay_between_0_and_50() {
    use action_points::*;
    let add = |delta| Frame::new(FrameType::ADD_ACTION_POINTS).with(PERSON, Id(10)).with(DELTA, delta);
    let mut rig = rig();
    for (delta, points) in [(7, 7), (60, 50), (-51, 0)] {
        rig.accepts(add(delta), 0);
        assert_eq!(rig.world.get(rig.slot(10), person::ACTION_POINTS), points);
    }
    rig.rejects(add(1).with(PERSON, MISSING), Refusal::NoPerson);
}

#[test]
fn a_relationship_needs_the_persons_that_its_mode_names() {
    use relationship::*;
    let request =
        frame(FrameType::CHANGE_RELATIONSHIP, "0A 00 00 00 0B 00 00 00 14 00 00 00 01 00 00 00 00 00 80 3F");
    let mut rig = rig();
    rig.rejects(request, Refusal::NoPerson);
    rig.rejects(request.with(MODE, 3), Refusal::NoPerson);
    rig.ignores(request.with(MODE, 4));
    rig.person(11, Kind::CITIZEN);
    rig.rejects(request.with(FROM, MISSING), Refusal::NoPerson);
    rig.ignores(request.with(FROM, MISSING).with(MODE, 3));
    rig.registers.person = Id(10);
    rig.answers(request.with(FROM, Id(-2)), Ok(()), request, 0);
}

#[test]
fn a_relationship_with_id_minus_one_stops_at_a_free_slot() {
    use relationship::*;
    let request = Frame::new(FrameType::CHANGE_RELATIONSHIP).with(TO, NONE).with(MODE, MODE_FADE);
    let mut rig = rig();
    rig.rejects(request, Refusal::NoPerson);
    rig.person(-1, Kind::CITIZEN);
    rig.ignores(request);
    rig.accepts(kill(10, 1), 0);
    rig.rejects(request, Refusal::NoPerson);
}
