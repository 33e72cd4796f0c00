//! Alchemists (alchemy.md).

use gildehall::commands::{Rejection, alchemist_order, hire_alchemist};
use gildehall::demo::buildings;
use gildehall::wire::{Frame, FrameType};
use gildehall::world::alchemy::{Alchemist, Recipe};
use gildehall::world::{Id, Kind, Lineage, ObjectType, Profession, Refusal, person};

use crate::rig::*;

cases! {
    CREATE_ALCHEMIST: an_alchemist_moves_in_with_one_recipe, hiring_needs_a_laboratory_a_known_recipe_and_a_slot;
    ALCHEMIST_ORDER: only_an_added_recipe_is_stamped, an_order_needs_an_alchemist_and_a_known_tag,
        dismissal_erases_the_alchemist_in_the_record;
}

/// The product list of laboratory 500.
const PRODUCTS: i32 = 503;

fn hire(written_back: &str) -> Frame {
    let rest = "F4 01 00 00 0A 14 1E 7E 19 00 00 00 30 02 00 00 03 00 00 00 04 00 00 00 00 00 80 3E";
    frame(FrameType::CREATE_ALCHEMIST, &format!("{written_back} {rest}"))
}

fn request() -> Frame {
    hire("00 00 00 00 00 00 00 00")
}

fn order(tag: &str, recipe: i32) -> Frame {
    frame(FrameType::ALCHEMIST_ORDER, &format!("{tag} E8 03 00 00"))
        .with(alchemist_order::RECIPE, Recipe(recipe))
}

fn rig() -> Rig {
    let mut rig = Rig::new();
    rig.building(500, buildings::LABORATORY, -1);
    assert_eq!(rig.send(request()), (Ok(()), hire("29 00 00 00 E8 03 00 00")));
    rig
}

fn record(rig: &Rig) -> (i32, [i32; 6]) {
    let Alchemist { person, recipes } =
        rig.world.alchemist(rig.world.find_building(Id(500)).unwrap()).unwrap();
    (person.0, recipes.map(|recipe| recipe.0))
}

#[test]
fn an_alchemist_moves_in_with_one_recipe() {
    let mut rig = rig();
    let alchemist = rig.world.citizen(Id(1000)).unwrap();
    assert_eq!((alchemist.kind, alchemist.profession), (Kind(0), Profession(0x52)));
    assert_eq!((alchemist.home, alchemist.workplace), (Some(Id(500)), Some(Id(500))));
    assert_eq!(rig.world.get(rig.slot(1000), person::LINEAGE), Lineage(0x7FFF));
    assert_eq!((rig.list(PRODUCTS), rig.count(PRODUCTS, ObjectType(0x230))), (vec![1001], Some(2)));
    assert_eq!((record(&rig), rig.world.id_counter()), ((1000, [0x230, 0, 0, 0, 0, 0]), Id(1002)));

    // The next one replaces the products, and the market hears of them.
    rig.building(100, buildings::MARKET, -1);
    rig.accepts(request().with(hire_alchemist::RECIPE, Recipe(0x156)), 3);
    assert_eq!((rig.list(PRODUCTS), rig.list(103)), (vec![1003], vec![1004]));
    rig.accepts(request().with(hire_alchemist::RECIPE, Recipe(0)), 1);
}

#[test]
fn hiring_needs_a_laboratory_a_known_recipe_and_a_slot() {
    use hire_alchemist::*;
    let mut rig = rig();
    rig.building(20, SHED, -1);
    rig.rejects(request().with(BUILDING, MISSING), Refusal::NoBuilding);
    rig.rejects(request().with(BUILDING, Id(20)), Refusal::NoLaboratory);
    rig.rejects(request().with(RECIPE, Recipe(0x2DC)), Refusal::NoType);
    rig.rejects(request().with(RECIPE, Recipe(-1)), Refusal::NoType);
    rig.fill_persons();
    rig.rejects(request(), Refusal::PersonsFull);
}

#[test]
fn only_an_added_recipe_is_stamped() {
    let add = |recipe| order("52 64 61 61", recipe);
    let stamped = |recipe, stamp| add(recipe).with(alchemist_order::STAMP, Id(stamp));
    let mut rig = rig();
    let [request, answer] = ["00 00", "EA 03"].map(|stamp| {
        let payload = format!("52 64 61 61 E8 03 00 00 31 02 00 00 00 00 00 00 00 00 00 3F {stamp} 00 00");
        frame(FrameType::ALCHEMIST_ORDER, &payload)
    });
    rig.answers(request, Ok(()), answer, 1);
    rig.answers(add(0x2DC), Err(Refusal::NoType.into()), stamped(0x2DC, 1003), 0);
    for _ in 0..4 {
        rig.answers(add(0x231), Ok(()), stamped(0x231, 1003), 0);
    }
    assert_eq!(rig.count(PRODUCTS, ObjectType(0x231)), Some(10));
    rig.ignores(add(0x2DC));

    for tag in ["53 73 43 61", "53 6D 53 61", "63 52 53 61"] {
        rig.ignores(order(tag, 2));
    }
    rig.ignores(order("52 64 73 61", 0x232));
    rig.accepts(order("52 64 73 61", 0x231), 0);
    assert_eq!((record(&rig).1, rig.list(PRODUCTS)), ([0x230, 0, 0x231, 0x231, 0x231, 0x231], vec![1001]));
}

#[test]
fn an_order_needs_an_alchemist_and_a_known_tag() {
    use alchemist_order::PERSON;
    let (mut rig, mood) = (rig(), order("53 6D 53 61", 0));
    rig.rejects(order("00 00 00 00", 0), Rejection::UnknownOrder);
    rig.rejects(mood.with(PERSON, MISSING), Refusal::NoPerson);
    let helper = rig.person(10, Kind::EMPLOYEE);
    rig.world.set_workplace(helper, rig.world.find_building(Id(500)));
    rig.rejects(mood.with(PERSON, Id(10)), Refusal::NoAlchemist);
    rig.world.set_workplace(rig.slot(1000), None);
    rig.rejects(mood, Refusal::NoAlchemist);
}

#[test]
fn dismissal_erases_the_alchemist_in_the_record() {
    let mut rig = rig();
    rig.accepts(request(), 2);
    rig.accepts(order("45 72 69 46", 0), 0);
    assert_eq!([1000, 1002].map(|id| rig.world.find_person(Id(id)).is_some()), [true, false]);
    assert_eq!((record(&rig), rig.list(PRODUCTS), rig.world.alchemists().count()), ((0, [0; 6]), vec![], 0));
    rig.ignores(order("45 72 69 46", 0));
}
