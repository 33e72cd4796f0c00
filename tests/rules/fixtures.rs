//! The towns in tests/fixtures, which other code wrote, and the embedded demo.

use std::io::{Cursor, Read};
use std::sync::Arc;

use gildehall::commands::{self, Registers, Rejection, Seeds, money, produce, trade};
use gildehall::demo::{self, goods, lindenfurt};
use gildehall::savegame::{self, Loaded};
use gildehall::wire::{Frame, FrameType, GameTime};
use gildehall::world::{Catalog, Id, ObjectType, Offices, Refusal, World};

pub const TOWNS: [&str; 4] = ["town-10013.net", "town-10044.net", "town-1005a.net", "save-1005a.srv"];
const ORLA: Id = Id(10);
const BRUN: Id = Id(20);
const PIM: Id = Id(30);
const STORE: Id = Id(102);
const WOOD: ObjectType = ObjectType(0x1CA);
const NAIL: ObjectType = ObjectType(0x61);
const CHEST: ObjectType = ObjectType(0x155);

pub fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn load(name: &str) -> Loaded {
    let catalog = Catalog::parse(&read("Data/A_Geb.dat"), &read("Data/A_Obj.dat")).unwrap();
    savegame::load(&read(name), Arc::new(catalog), &Offices::default()).unwrap()
}

fn run(world: &mut World, frame: &mut Frame) -> Result<(), Rejection> {
    commands::execute(world, &mut Registers::default(), &mut Seeds::new(0), frame)
}

#[test]
fn each_town_holds_what_its_readme_lists() {
    for name in TOWNS {
        let Loaded { header, world, .. } = load(name);
        let mut persons = vec![
            (1, "Town", 100_000),
            (10, "Orla", 500),
            (20, "Brun", 1000),
            (30, "Pim", 0),
            (40, "Ansa", 50),
        ];
        let mut clock = GameTime::morning_of(0);
        if name.starts_with("save") {
            persons.extend([(50, "Hedda", 2000), (60, "Gero", 3000)]);
            clock = GameTime { day: 3, hour: 14, minute: 30, second: 0 };
        }
        let citizens: Vec<_> = world.citizens().collect();
        assert_eq!(citizens.iter().map(|c| (c.id.0, &*c.first_name, c.money)).collect::<Vec<_>>(), persons);
        assert_eq!((header.is_saved_game(), world.clock()), (name.starts_with("save"), clock));
        assert!(name.contains(&format!("{:x}", header.version)));
        assert_eq!(world.id_counter(), Id(5000));
        let mut buildings: Vec<_> = world.building_views().map(|b| (b.id.0, b.owner)).collect();
        buildings.sort();
        assert_eq!(buildings, [100, 200, 300, 400].map(|id| (id, Some(ORLA))));
        assert_eq!([WOOD, NAIL].map(|good| world.stock_of(STORE, good)), [10, 7]);
        assert_eq!(world.check(), Ok(()));
    }
}

#[test]
fn money_moves_in_each_town() {
    let pay = |receiver, amount| {
        let frame = Frame::new(FrameType::TRANSFER_MONEY).with(money::PAYER, BRUN);
        frame.with(money::RECEIVER, receiver).with(money::AMOUNT, amount)
    };
    for name in TOWNS {
        let mut world = load(name).world;
        assert_eq!(run(&mut world, &mut pay(ORLA, 1001)), Err(Refusal::TooFew.into()));
        assert_eq!(run(&mut world, &mut pay(ORLA, 200)), Ok(()));
        assert_eq!(
            (world.money_of(BRUN), world.money_of(ORLA), world.id_counter()),
            (Some(800), Some(700), Id(5000))
        );
        assert_eq!((run(&mut world, &mut pay(PIM, 200)), world.id_counter()), (Ok(()), Id(5001)));
    }
}

#[test]
fn nails_are_sold_in_each_town() {
    for name in TOWNS {
        let mut world = load(name).world;
        let mut frame =
            Frame::new(FrameType::TRADE_GOODS).with(trade::SOURCE, STORE).with(trade::DESTINATION, BRUN);
        frame = frame.with(trade::GOOD, NAIL).with(trade::QUANTITY, 5).with(trade::UNIT_PRICE, 40);
        assert_eq!(run(&mut world, &mut frame.with(trade::QUANTITY, 8)), Err(Refusal::TooFew.into()));
        assert_eq!((run(&mut world, &mut frame), frame.get(trade::QUANTITY)), (Ok(()), 3));
        assert_eq!(
            (world.money_of(BRUN), world.money_of(ORLA), world.id_counter()),
            (Some(880), Some(620), Id(5001))
        );
    }
}

#[test]
fn chests_are_made_in_each_town() {
    for name in TOWNS {
        let mut world = load(name).world;
        let mut frame = Frame::new(FrameType::PRODUCE_GOODS).with(produce::STORE, STORE);
        frame = frame.with(produce::PRODUCT, CHEST).with(produce::RUNS, 10);
        assert_eq!((run(&mut world, &mut frame), world.id_counter()), (Ok(()), Id(5001)));
        assert_eq!([WOOD, NAIL, CHEST].map(|good| world.stock_of(STORE, good)), [0, 2, 15]);
        assert_eq!(run(&mut world, &mut frame), Err(Refusal::NothingToProduce.into()));
    }
}

#[test]
fn the_demo_town_has_what_its_constants_name() {
    let world = savegame::load(&demo::town(), demo::catalog(), &Offices::default()).unwrap().world;
    assert_eq!((world.town_name(), world.id_counter()), ("Lindenfurt".into(), lindenfurt::FIRST_FREE_ID));
    assert_eq!(
        [goods::LOG, goods::NAIL].map(|good| world.stock_of(lindenfurt::MARKET_STORE, good)),
        [80, 80]
    );
    let store = world.find_object(lindenfurt::MARKET_STORE).unwrap();
    assert_eq!(world.room_in_store(store, goods::CHEST, 5), 5);
    let dynasties: Vec<_> =
        world.dynasties().map(|family| (family.name, family.head, family.money)).collect();
    let expected = [("Kornmesser", lindenfurt::MERCHANT), ("Grabner", lindenfurt::SEXTON)];
    assert_eq!(dynasties, expected.map(|(name, head)| (name.to_owned(), Some(head), 20_000)));
    let alchemists: Vec<_> =
        world.alchemists().map(|view| (view.person, view.laboratory, view.recipes)).collect();
    assert_eq!(alchemists, [(lindenfurt::ALCHEMIST, lindenfurt::LABORATORY, vec![goods::TONIC])]);
    assert_eq!(world.towns().map(|town| town.currency).collect::<Vec<_>>(), [goods::PENNY, goods::CROWN]);
    assert_eq!(world.find_player(b"Wendel", b"Grabner"), Some(lindenfurt::SEXTON));
    assert_eq!(world.owner_of(lindenfurt::MARKET_STORE), Some(lindenfurt::TOWN_PERSON));
    assert_eq!(world.check(), Ok(()));
}

#[test]
fn the_embedded_archive_is_what_the_source_gives() {
    let mut archive = zip::ZipArchive::new(Cursor::new(include_bytes!("../../assets/builtin.zip"))).unwrap();
    assert_eq!(archive.len(), demo::files().len());
    for (path, expected) in demo::files() {
        let mut contents = Vec::new();
        archive.by_name(path).unwrap().read_to_end(&mut contents).unwrap();
        assert!(contents == expected, "{path} is stale: run `cargo run --example builtin`");
    }
}
