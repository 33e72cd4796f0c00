//! Trees (plants.md).

use gildehall::commands::set_plant::*;
use gildehall::demo::buildings;
use gildehall::wire::{Frame, FrameType};
use gildehall::world::plants::Cell;
use gildehall::world::{Counter, Id, ObjectType, Refusal};

use crate::rig::*;

cases! {
    SET_PLANT: a_tree_is_planted_claimed_and_felled, only_a_building_without_a_map_is_rejected,
        a_full_map_takes_no_more;
}

fn plant(x: u8, species: u16, claim: u8, job: i32) -> Frame {
    let first = frame(FrameType::SET_PLANT, "00 00 00 00 BC 02 00 00 0A 0A B8 01 00 FF FF FF FF");
    first
        .with(CELL, Cell { x, y: 10 })
        .with(SPECIES, ObjectType(species))
        .with(CLAIM, claim)
        .with(JOB, Id(job))
}

#[test]
fn a_tree_is_planted_claimed_and_felled() {
    let mut rig = Rig::new();
    let forest = rig.building(700, buildings::FOREST, -1);
    let claimed = Err(Refusal::PlantClaimed.into());
    // Each tree is its x, its width and its job.
    for (request, number, outcome, trees) in [
        (plant(10, 0x1B8, 0, -1), 0, Ok(()), &[(10, 5, -1)][..]),
        (plant(13, 0x1B7, 0, -1), 1, Ok(()), &[(10, 5, -1)]),
        (plant(14, 0x1B7, 0, -1), 1, Ok(()), &[(10, 5, -1), (14, 3, -1)]),
        (plant(10, 0x1B8, 1, 55), 2, Ok(()), &[(10, 5, 55), (14, 3, -1)]),
        (plant(10, 0x1B8, 0, 55), 2, Ok(()), &[(10, 5, 55), (14, 3, -1)]),
        (plant(10, 0x1B8, 1, 56), 2, claimed, &[(10, 5, 55), (14, 3, -1)]),
        (plant(10, 0, 0, -1), 2, Ok(()), &[(14, 3, -1)]),
        (plant(10, 0, 0, -1), 2, Ok(()), &[(14, 3, -1)]),
        (plant(10, 0x1B8, 1, 57), 3, Ok(()), &[(14, 3, -1)]),
    ] {
        rig.answers(request, outcome, request.with(NUMBER, Id(number)), 0);
        let live = rig.world.plant_map(forest).unwrap().live();
        assert_eq!(live.map(|tree| (tree.cell.x, tree.width, tree.job.0)).collect::<Vec<_>>(), trees);
    }
    assert_eq!(rig.world.counter(Counter::Plant), 4);
}

#[test]
fn only_a_building_without_a_map_is_rejected() {
    let mut rig = Rig::new();
    rig.ignores(plant(10, 0x1B8, 0, -1));
    rig.building(700, SHED, -1);
    for request in [plant(10, 0, 0, -1), plant(10, 0x1B8, 1, 5), plant(10, 0x1B8, 0, 5)] {
        rig.rejects(request, Refusal::NoPlantMap);
    }
}

#[test]
fn a_full_map_takes_no_more() {
    let mut rig = Rig::new();
    let forest = rig.building(700, buildings::FOREST, -1);
    for x in 0..64 {
        rig.world.set_plant(forest, Cell { x: x * 3, y: 0 }, ObjectType(0x1B7)).unwrap();
    }
    rig.ignores(plant(10, 0x1B8, 0, -1).with(NUMBER, Id(64)));
    rig.ignores(plant(10, 0x1B8, 1, 5).with(NUMBER, Id(64)));
}
