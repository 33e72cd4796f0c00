//! The demo town, and commands that get far in it.
//!
//! Coverage cannot guide a fuzzer to an id, since ids are looked up in hash tables. So a short
//! seeded search writes the town's own ids and types into frames, and keeps one for each outcome.

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use gildehall::commands::{self, Registers, RowKind, Seeds};
use gildehall::game::{CatalogOrigin, Library};
use gildehall::wire::{Frame, FrameType, HEADER_BYTES};
use gildehall::world::{BuildingType, Catalog, ObjectType, Offices, World};
use gildehall::{demo, savegame};

const TRIES_PER_TYPE: usize = 6000;
const WORDS: [&[u8; 4]; 10] =
    [b"relc", b" yub", b"nioj", b"vael", b"SsCa", b"SmSa", b"cRSa", b"Rdaa", b"Rdsa", b"EriF"];

pub static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(demo::catalog);
pub static TOWN: LazyLock<Vec<u8>> = LazyLock::new(demo::town);
pub static WORLD: LazyLock<World> =
    LazyLock::new(|| savegame::load(&TOWN, CATALOG.clone(), &Offices::default()).unwrap().world);
pub static COMMANDS: LazyLock<Vec<Frame>> = LazyLock::new(|| {
    let values = values();
    let has_handler = |&kind: &FrameType| commands::row(kind).is_some_and(|row| row.kind == RowKind::Handler);
    FrameType::all().filter(has_handler).flat_map(|kind| search(kind, &values)).collect()
});

pub fn library() -> Library {
    Library { catalog: CATALOG.clone(), origin: CatalogOrigin::GamePath, offices: Offices::default() }
}

/// The numbers of a catalog file's rows that are not blank.
pub fn used_rows(file: &[u8], rows: usize) -> Vec<usize> {
    let is_used = |row: &[u8]| row[1] != 0;
    file.chunks(file.len() / rows).enumerate().filter(|(_, row)| is_used(row)).map(|(row, _)| row).collect()
}

/// What a field may hold, in groups that are drawn from equally often.
fn values() -> Vec<Vec<Vec<u8>>> {
    let numbers = |all: Vec<i32>| all.iter().map(|number| number.to_le_bytes().to_vec()).collect();
    let types = |file, rows, width| {
        used_rows(file, rows).iter().map(|row| row.to_le_bytes()[..width].to_vec()).collect()
    };
    let ids = (1..WORLD.id_counter().0).filter(|&id| WORLD.find_object(gildehall::world::Id(id)).is_some());
    vec![
        numbers(WORLD.citizens().map(|citizen| citizen.id.0).collect()),
        numbers(WORLD.building_views().map(|building| building.id.0).collect()),
        numbers(ids.collect()),
        numbers((-4..8).collect()),
        (0..32).map(|byte| vec![byte]).collect(),
        types(CATALOG.building_types_file(), BuildingType::COUNT, 1),
        types(CATALOG.object_types_file(), ObjectType::COUNT, 2),
        WORDS.map(|word| word.to_vec()).to_vec(),
    ]
}

fn search(frame_type: FrameType, values: &[Vec<Vec<u8>>]) -> Vec<Frame> {
    let (mut random, mut world) = (Rng::with_seed(frame_type.0.into()), WORLD.clone());
    let (mut found, mut outcomes) = (vec![Frame::new(frame_type)], Vec::new());
    for _ in 0..TRIES_PER_TYPE {
        let mut frame = *random.choice(&found).unwrap();
        for _ in 0..random.usize(1..4) {
            let group = random.choice(values).unwrap();
            let value = random.choice(group).unwrap();
            // Most fields are aligned.
            let offset =
                HEADER_BYTES + if random.bool() { random.usize(..4) * 4 } else { random.usize(..24) };
            frame.bytes_mut()[offset..][..value.len()].copy_from_slice(value);
        }
        let outcome =
            commands::execute(&mut world, &mut Registers::default(), &mut Seeds::new(0), &mut { frame });
        if !outcomes.contains(&outcome) {
            outcomes.push(outcome);
            found.push(frame);
        }
        if outcome.is_ok() {
            break;
        }
    }
    found
}
