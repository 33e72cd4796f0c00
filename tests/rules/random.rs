//! Frames at random: mostly about records that exist, and sometimes anything at all.

use fastrand::Rng;
use gildehall::commands::{self, RowKind};
use gildehall::demo::{buildings, goods, lindenfurt};
use gildehall::wire::{Frame, FrameType, HEADER_BYTES, Packed};
use gildehall::world::{Id, World, object};

/// What the fields of each handler's frame hold, in the order of the reference. A digit is that many
/// bytes to leave alone; the letters are those of [`Players::value`].
fn layout(frame_type: FrameType) -> &'static str {
    match frame_type.0 {
        0x0A => "4B1p2nn",
        0x0B => "4kpp2bkkk",
        0x0C => "4pp2k",
        0x0D | 0x1B => "ppnn",
        0x0E => "r",
        0x0F | 0x10 => "rr4zn",
        0x11 => "rrT4znn",
        0x12 => "sTn",
        0x13 => "rho",
        0x14 => "sT",
        0x15 => "rTb",
        0x16 | 0x17 => "r!",
        0x18 => "pzkn",
        0x19 => "rfnnn",
        0x1A => "rfn",
        0x21 | 0x57 | 0x5A | 0x5B | 0x5D => "pnn",
        0x2B => "hno",
        0x2C => "4bkkTzn",
        0x2D => "4r",
        0x38 | 0x39 => "bpp",
        0x3A | 0x3B => "b",
        0x3D => "bbkpkk",
        0x44 => "pzzz",
        0x45 => "kpzzp",
        0x49 => "4k2b4kkk",
        0x4A => "o",
        0x4C => "p4B",
        0x53 | 0x54 => "Wpbn",
        0x59 => "nppp",
        0x5C => "pkkn",
        0x5E => "4b86b8kk",
        0x60 => "npbgz2n",
        0x61 => "pbgzgn",
        0x62 => "8bgznJ",
        0x63 => "8b8T",
        0x64 => "WpT",
        _ => "",
    }
}

pub struct Players {
    random: Rng,
    handlers: Vec<FrameType>,
    /// The object that the last `h` picked the parent of.
    held: Option<Id>,
}

impl Players {
    pub fn new(seed: u64) -> Self {
        let handlers =
            FrameType::all().filter(|&number| commands::row(number).unwrap().kind == RowKind::Handler);
        Self { random: Rng::with_seed(seed), handlers: handlers.collect(), held: None }
    }

    pub fn next(&mut self, world: &World) -> Frame {
        let frame_type = self.pick(&self.handlers.clone());
        let (mut frame, mut offset) = (Frame::new(frame_type), HEADER_BYTES);
        for letter in layout(frame_type).chars() {
            let value = self.value(letter, world);
            frame.bytes_mut()[offset..][..value.len()].copy_from_slice(&value);
            offset += value.len();
        }
        match self.random.u8(..40) {
            0 => self.random.fill(frame.bytes_mut()),
            1 => self.random.fill(&mut frame.bytes_mut()[0x14..]),
            2..5 => frame.bytes_mut()[self.random.usize(HEADER_BYTES..=offset)] = self.random.u8(..),
            _ => {}
        }
        frame
    }

    fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.random.usize(..values.len())]
    }

    fn id(&mut self, ids: impl Iterator<Item = Id>) -> Vec<u8> {
        let ids: Vec<_> = ids.collect();
        let id = if ids.is_empty() || self.random.u8(..8) == 0 {
            self.random.i32(-4..=0)
        } else {
            self.pick(&ids).0
        };
        id.to_le_bytes().into()
    }

    fn value(&mut self, letter: char, world: &World) -> Vec<u8> {
        // Types, ids, parent ids, owners, counts, relatives and links.
        const OFFSETS: [u16; 16] =
            [0, 0, 1, 2, 4, 6, 0xA, 0xE, 0x14, 0x1C, 0x27, 0x3F, 0x5C, 0x65, 0x16C, 0x178];
        let objects = || world.objects().map(|slot| world.id_of(slot));
        match letter {
            'p' if self.random.u8(..8) == 0 => self.id(world.alchemists().map(|view| view.person)),
            'p' => self.id(world.persons().map(|slot| world.id_of(slot))),
            'b' if self.random.bool() => {
                self.id([lindenfurt::GRAVEYARD, lindenfurt::INN, lindenfurt::DEN].into_iter())
            }
            'b' => self.id(world.buildings().map(|slot| world.id_of(slot))),
            'o' => match self.held.take() {
                Some(held) => held.0.to_le_bytes().into(),
                None => self.id(objects()),
            },
            'h' => {
                self.held = Some(Id::unpack(&self.id(objects())));
                let held = self.held.and_then(|id| world.find_object(id));
                self.id(held.map(|slot| world.get(slot, object::PARENT)).into_iter())
            }
            's' => self.id(world
                .objects()
                .filter(|&slot| world.type_of(slot).is_store())
                .map(|slot| world.id_of(slot))),
            'r' => {
                let letter = self.pick(&['p', 'b', 'o', 's']);
                self.value(letter, world)
            }
            'n' => {
                self.pick(&[0, 0, 0, 1, 1, 2, 3, 4, 6, 30, -1, -1, i32::MAX, i32::MIN]).to_le_bytes().into()
            }
            'g' => self.pick(&[0, 0, 0, 0, 0, 1, 3, 4_i32]).to_le_bytes().into(),
            'z' => vec![self.pick(&[0, 0, 0, 1, 1, 1, 3, 0xFF])],
            'k' => vec![self.random.u8(..23)],
            'f' => i32::from(self.pick(&OFFSETS)).to_le_bytes().into(),
            'J' => 0x1B_i32.to_le_bytes().into(),
            'B' => {
                use buildings::*;
                vec![
                    self.pick(&[TENEMENT, RESIDENCE, BANK, FOREST, WORKSHOP, MARKET, GRAVEYARD, LABORATORY])
                        .0,
                ]
            }
            'T' => {
                use goods::*;
                self.pick(&[LOG, LOG, PLANK, NAIL, CHEST, PENNY, CART, HALL, SHELF, PRODUCT_LIST, OAK])
                    .0
                    .to_le_bytes()
                    .into()
            }
            'W' => self.pick(&[b"relc", b" yub", b"nioj", b"vael", b"Rdaa", b"Rdsa", b"EriF"]).into(),
            '!' => {
                let letter = self.pick(&['n', 'r']);
                [
                    &[1, self.pick(&[1, 2, 4, 4]), 1][..],
                    &self.pick(&OFFSETS).to_le_bytes(),
                    &self.value(letter, world),
                ]
                .concat()
            }
            digit => vec![0; digit.to_digit(10).unwrap() as usize],
        }
    }
}
