//! A small world for the reference's examples, and assertions on what a frame does to it.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use gildehall::commands::{self, Registers, Rejection, Replayed, Seeds, graveyard_order};
use gildehall::demo::{buildings, goods};
use gildehall::wire::{Field, Frame, FrameType, GameTime, HEADER_BYTES, Layout, Packed};
use gildehall::world::catalog::{BuildingRow, Entry, ObjectRow, building_row, object_row};
use gildehall::world::{
    BuildingClass, BuildingSlot, BuildingType, Catalog, Counter, Id, Kind, NewPerson, ObjectClass,
    ObjectSlot, ObjectType, PersonSlot, Town, World,
};

pub const NONE: Id = Id::NONE;
/// No record has this id.
pub const MISSING: Id = Id(777);
/// What every seed in these tests is: the generator's first draw from state 1.
pub const SEED: u32 = 41;

/// Has no entries, so it takes one id. There are three levels.
pub const SHED: BuildingType = BuildingType(0x55);
pub const WARE: ObjectType = ObjectType(0x1C0);
/// Three are made from two of [`PART_A`] and one of [`PART_B`].
pub const PRODUCT: ObjectType = ObjectType(0x1C1);
pub const PART_A: ObjectType = ObjectType(0x1C2);
pub const PART_B: ObjectType = ObjectType(0x1C3);

/// The two files of a catalog, open to changes.
pub struct Tables {
    pub buildings: Vec<u8>,
    pub objects: Vec<u8>,
}

impl Tables {
    /// The demo's, and the made-up rows of the examples.
    pub fn new() -> Self {
        let mut tables = Self { buildings: buildings::file(), objects: goods::file() };
        for level in 1..=3 {
            let shed = BuildingType(SHED.0 + level - 1);
            tables.building(shed, building_row::CLASS, BuildingClass(8));
            tables.building(shed, building_row::LEVEL, level);
            tables.building(shed, building_row::HIGHEST_LEVEL, 3);
        }
        for ware in [WARE, PRODUCT, PART_A, PART_B] {
            tables.object(ware, object_row::CLASS, ObjectClass(8));
        }
        tables.recipe(PRODUCT, 3, [(2, PART_A), (1, PART_B)]);
        tables
    }

    pub fn building<T: Packed>(&mut self, row: BuildingType, field: Field<BuildingRow, T>, value: T) {
        field.write(&mut self.buildings[usize::from(row.0) * BuildingRow::BYTES..], value);
    }

    pub fn object<T: Packed>(&mut self, row: ObjectType, field: Field<ObjectRow, T>, value: T) {
        field.write(&mut self.objects[usize::from(row.0) * ObjectRow::BYTES..], value);
    }

    pub fn entries(&mut self, row: BuildingType, entries: &[u16]) {
        let entry = |index: usize| Entry(entries.get(index).copied().unwrap_or(0));
        self.building(row, building_row::ENTRIES, std::array::from_fn(entry));
    }

    pub fn recipe(&mut self, product: ObjectType, batch: u16, [first, second]: [(u16, ObjectType); 2]) {
        self.object(product, object_row::BATCH, batch);
        self.object(product, object_row::AMOUNTS, [first.0, second.0, 0, 0]);
        self.object(
            product,
            object_row::INGREDIENTS,
            [first.1, second.1, ObjectType::NONE, ObjectType::NONE],
        );
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        Arc::new(Catalog::parse(&self.buildings, &self.objects).unwrap())
    }
}

pub static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Tables::new().catalog());

static SEEDS: LazyLock<Seeds> = LazyLock::new(|| {
    let mut world = Rig::new().world;
    let gives_the_seed = |seeds: &Seeds| {
        let mut frame = Frame::new(FrameType::GRAVEYARD_ORDER);
        _ = commands::execute(&mut world, &mut Registers::default(), &mut { *seeds }, &mut frame);
        frame.get(graveyard_order::SEED) == SEED
    };
    (0..).map(Seeds::new).find(gives_the_seed).unwrap()
});

pub fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

/// A frame from a payload as the reference prints it.
pub fn frame(frame_type: FrameType, payload: &str) -> Frame {
    let (mut frame, payload) = (Frame::new(frame_type), hex(payload));
    frame.bytes_mut()[HEADER_BYTES..][..payload.len()].copy_from_slice(&payload);
    frame
}

/// Where the reference has a type write the id counter and a seed whatever its outcome.
fn written_back(frame_type: FrameType) -> (Option<usize>, Option<usize>) {
    match frame_type.0 {
        0x0A | 0x2D | 0x5E => (Some(0x10), None),
        0x0B => (Some(0x10), Some(0x26)),
        0x0C => (Some(0x10), Some(0x45)),
        0x0F | 0x10 => (Some(0x18), None),
        0x11 | 0x12 => (Some(0x1A), None),
        0x15 => (Some(0x35), None),
        0x3A => (Some(0x14), None),
        0x3D => (Some(0x1F), Some(0x23)),
        0x49 => (Some(0x10), Some(0x22)),
        0x60 => (Some(0x27), Some(0x2B)),
        0x62 | 0x63 => (Some(0x14), Some(0x10)),
        _ => (None, None),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    Accepted,
    Rejected,
    GuardPassed,
    GuardFailed,
}

thread_local! {
    /// What the rigs of this thread have run.
    pub static SEEN: RefCell<Vec<(FrameType, Seen)>> = const { RefCell::new(Vec::new()) };
}

/// A test, under the name of the frame type that it is about.
pub type Case = (FrameType, fn());

/// Names the tests of a file by frame type, for the walk over the jump table.
macro_rules! cases {
    ($($frame_type:ident: $($test:ident),+;)*) => {
        pub const CASES: &[$crate::rig::Case] = &[$($((gildehall::wire::FrameType::$frame_type, $test),)+)*];
    };
}
pub(crate) use cases;

#[derive(Clone)]
pub struct Rig {
    pub world: World,
    pub registers: Registers,
}

impl Rig {
    /// The town person 1, day 1, the id counter at 1000, and currencies for towns 0 and 1.
    pub fn new() -> Self {
        Self::with(CATALOG.clone())
    }

    pub fn with(catalog: Arc<Catalog>) -> Self {
        let currencies = [goods::PENNY, goods::CROWN, ObjectType::NONE, ObjectType::NONE];
        let mut world = World::new(catalog, currencies.map(|currency| Town { currency, ..Town::default() }));
        world.set_clock(GameTime::morning_of(1));
        world.set_counter(Counter::Id, 1000);
        Self { world, registers: Registers::default() }
    }

    /// Creates something with a chosen id and leaves the counter as it was.
    fn at<T>(&mut self, id: i32, create: impl FnOnce(&mut World) -> T) -> T {
        let counter = self.world.id_counter();
        self.world.set_counter(Counter::Id, id);
        let created = create(&mut self.world);
        self.world.set_counter(Counter::Id, counter.0);
        created
    }

    pub fn person(&mut self, id: i32, kind: Kind) -> PersonSlot {
        self.at(id, |world| world.create_person(NewPerson::of_kind(kind), 0)).unwrap()
    }

    pub fn building(&mut self, id: i32, building_type: BuildingType, owner: i32) -> BuildingSlot {
        self.at(id, |world| world.create_building(building_type, world.find_person(Id(owner)))).unwrap()
    }

    pub fn object(&mut self, id: i32, parent: i32, object_type: ObjectType, count: i32) -> ObjectSlot {
        self.at(id, |world| world.create_object(Id(parent), object_type, count)).unwrap()
    }

    pub fn purse(&mut self, holder: i32, amount: i32) {
        self.object(900_000 + holder, holder, goods::PENNY, amount);
    }

    pub fn fill_persons(&mut self) {
        self.at(100_000, |world| while world.create_person(NewPerson::of_kind(Kind::CITIZEN), 0).is_ok() {});
    }

    pub fn fill_buildings(&mut self) {
        self.at(200_000, |world| while world.create_building(SHED, None).is_ok() {});
    }

    /// Gives the town person objects until the table holds this many.
    pub fn fill_objects(&mut self, count: usize) {
        self.at(300_000, |world| {
            while world.object_count() < count {
                world.create_object(Id(1), goods::BENCH, 1).unwrap();
            }
        });
    }

    pub fn slot(&self, id: i32) -> PersonSlot {
        self.world.find_person(Id(id)).unwrap()
    }

    pub fn thing(&self, id: i32) -> ObjectSlot {
        self.world.find_object(Id(id)).unwrap()
    }

    pub fn money(&self, person: i32) -> i32 {
        self.world.money_of(Id(person)).unwrap()
    }

    pub fn list(&self, holder: i32) -> Vec<i32> {
        let members = self.world.members(self.world.look_up(Id(holder)).unwrap());
        members.map(|member| self.world.id_of(member).0).collect()
    }

    /// The count of a holder's stack, which in a store is its stock plus 1.
    pub fn count(&self, holder: i32, good: ObjectType) -> Option<i32> {
        self.world.stack(self.world.look_up(Id(holder)).unwrap(), good).map(|stack| self.world.count(stack))
    }

    /// Executes a frame, and checks that a replay of the result does the same to a copy of the world.
    #[track_caller]
    pub fn send(&mut self, mut frame: Frame) -> (Result<(), Rejection>, Frame) {
        let mut mirror = self.clone();
        let outcome = commands::execute(&mut self.world, &mut self.registers, &mut { *SEEDS }, &mut frame);
        SEEN.with_borrow_mut(|seen| {
            seen.push((frame.frame_type(), if outcome.is_ok() { Seen::Accepted } else { Seen::Rejected }));
        });
        let Replayed { outcome: again, stamp } =
            commands::replay(&mut mirror.world, &mut mirror.registers, &frame);
        assert_eq!((again.is_ok(), stamp), (outcome.is_ok(), None));
        assert_eq!((&mirror.world, mirror.registers), (&self.world, self.registers));
        assert_eq!(self.world.check(), Ok(()));
        (outcome, frame)
    }

    /// Asserts the outcome, the ids taken, and that the frame comes back as `answer` with its stamp and seed.
    #[track_caller]
    pub fn answers(&mut self, frame: Frame, outcome: Result<(), Rejection>, mut answer: Frame, ids: i32) {
        let counter = self.world.id_counter();
        let (stamp, seed) = written_back(frame.frame_type());
        stamp.inspect(|&offset| counter.pack(&mut answer.bytes_mut()[offset..]));
        seed.inspect(|&offset| SEED.pack(&mut answer.bytes_mut()[offset..]));
        assert_eq!(self.send(frame), (outcome, answer));
        assert_eq!(self.world.id_counter().0 - counter.0, ids, "ids taken");
    }

    #[track_caller]
    pub fn accepts(&mut self, frame: Frame, ids: i32) {
        self.answers(frame, Ok(()), frame, ids);
    }

    /// Asserts a rejection that changes nothing in the world or the registers.
    #[track_caller]
    pub fn rejects(&mut self, frame: Frame, cause: impl Into<Rejection>) {
        self.changes_nothing(frame, Err(cause.into()));
    }

    /// Asserts that a frame is accepted without any effect.
    #[track_caller]
    pub fn ignores(&mut self, frame: Frame) {
        self.changes_nothing(frame, Ok(()));
    }

    #[track_caller]
    fn changes_nothing(&mut self, frame: Frame, outcome: Result<(), Rejection>) {
        let before = self.clone();
        self.answers(frame, outcome, frame, 0);
        assert_eq!((&self.world, self.registers), (&before.world, before.registers));
    }

    pub fn inspect(&self, mut frame: Frame) -> (Result<(), Rejection>, Frame) {
        let outcome = commands::guard(&self.world, &self.registers, &mut frame);
        SEEN.with_borrow_mut(|seen| {
            seen.push((
                frame.frame_type(),
                if outcome.is_ok() { Seen::GuardPassed } else { Seen::GuardFailed },
            ));
        });
        (outcome, frame)
    }

    #[track_caller]
    pub fn guard_passes(&self, frame: Frame) {
        assert_eq!(self.inspect(frame), (Ok(()), frame));
    }

    #[track_caller]
    pub fn guard_fails(&self, frame: Frame, cause: impl Into<Rejection>) {
        assert_eq!(self.inspect(frame), (Err(cause.into()), frame));
    }
}
