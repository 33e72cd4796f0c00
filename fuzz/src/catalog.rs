//! The catalog's files and the office table, and then a town played by them.
//!
//! The files are 100 KB of mostly blank rows, so an input is a list of edits to the demo's.

use std::sync::{Arc, LazyLock};

use gildehall::savegame;
use gildehall::world::{BuildingType, Catalog, ObjectType, Offices};

use crate::input::{Input, piece_step};
use crate::{checks, samples};

const CUT_SHORT: u8 = 0xF0;

struct File {
    bytes: Vec<u8>,
    row_bytes: usize,
    rows: Vec<usize>,
}

static FILES: LazyLock<[File; 3]> = LazyLock::new(|| {
    let file = |bytes: &[u8], rows| File {
        bytes: bytes.to_vec(),
        row_bytes: bytes.len() / rows,
        rows: [vec![0, rows - 1], samples::used_rows(bytes, rows)].concat(),
    };
    [
        file(samples::CATALOG.building_types_file(), BuildingType::COUNT),
        file(samples::CATALOG.object_types_file(), ObjectType::COUNT),
        file(&Offices::default().to_bytes(), 1),
    ]
});

pub fn run(input: &[u8]) {
    let mut input = Input::new(input);
    let mut files = FILES.each_ref().map(|file| file.bytes.clone());
    while let Some(step) = input.step() {
        let (File { row_bytes, rows, .. }, edited) =
            (&FILES[usize::from(step % 3)], &mut files[usize::from(step % 3)]);
        let bytes = input.piece();
        let offset = rows[usize::from(input.byte()) % rows.len()] * row_bytes + input.word() % row_bytes;
        edited.iter_mut().skip(offset).zip(bytes).for_each(|(to, from)| *to = *from);
        if step >= CUT_SHORT {
            edited.truncate(offset);
        }
    }
    let [buildings, objects, offices] = files;
    let (Ok(catalog), Ok(offices)) = (Catalog::parse(&buildings, &objects), Offices::parse(&offices)) else {
        return;
    };
    if let Ok(loaded) = savegame::load(&samples::TOWN, Arc::new(catalog), &offices) {
        checks::playable(loaded.world);
    }
}

/// Each row written over with its own start, for the fuzzer to change.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (step, file) in (0..).zip(&*FILES) {
        for (choice, row) in (0..=u8::MAX).zip(&file.rows) {
            let start = &file.bytes[row * file.row_bytes..][..file.row_bytes.min(80)];
            seeds.push([piece_step(step, start), vec![choice, 0, 0]].concat());
        }
    }
    seeds
}
