//! The writer, for the demo town, scripted players and tests.

use super::container::Writer;
use super::layout::{self, FamilyImage, Globals, MarketRowImage, TownImage};
use super::{Header, sides};
use crate::wire::Layout;
use crate::world::market::MARKET_ROWS;
use crate::world::{Id, PersonSlot, World, building, object, person};

/// The plain stream of a world in the header's version, up to the offices.
///
/// What the mirror leaves out is zero and there is no scene, so the game itself cannot play it.
pub fn write(world: &World, header: &Header) -> Vec<u8> {
    let mut writer = Writer { bytes: Vec::new(), version: header.version };
    header.write_to(&mut writer, world.clock());
    let sections = [globals, objects, buildings, sites, families, persons, markets, towns, offices];
    sections.into_iter().for_each(|section| section(&mut writer, world));
    writer.bytes
}

fn globals(writer: &mut Writer, world: &World) {
    let mut image = [0; Globals::BYTES];
    for (counter, field) in layout::COUNTERS {
        field.write(&mut image, world.counter(counter));
    }
    Globals::CLOCK.write(&mut image, world.clock());
    Globals::TOWN_PERSON.write(&mut image, world.town_person().map_or(Id::NONE, |slot| world.id_of(slot)));
    Globals::PERSON_COUNT.write(&mut image, world.persons().count() as i32);
    writer.spans(layout::GLOBALS_BEFORE_TOWN, &image);
    writer.put(world.state().current_town);
    writer.spans(layout::GLOBALS_AFTER_TOWN, &image);
}

fn objects(writer: &mut Writer, world: &World) {
    writer.put(world.objects().count() as i32);
    for slot in world.objects() {
        writer.put(world.get(slot, object::TYPE));
        writer.spans(layout::OBJECT, &world.state().objects[slot].image);
    }
}

fn buildings(writer: &mut Writer, world: &World) {
    writer.put(world.buildings().count() as i32);
    for slot in world.buildings() {
        let image = &world.state().buildings[slot].image;
        writer.put(world.get(slot, building::TYPE));
        writer.spans(layout::BUILDING_HEAD, image);
        sides::write(writer, &world.state().sides[slot], image);
        writer.spans(layout::BUILDING_TAIL, image);
    }
}

fn sites(writer: &mut Writer, _: &World) {
    writer.put(0_i32);
}

fn families(writer: &mut Writer, world: &World) {
    for family in &world.state().families {
        let mut image = [0; FamilyImage::BYTES];
        FamilyImage::LINEAGE.write(&mut image, family.lineage);
        FamilyImage::NAME.write(&mut image, family.name);
        FamilyImage::PROFESSIONS.write(&mut image, family.professions);
        writer.spans(layout::FAMILY, &image);
    }
}

fn persons(writer: &mut Writer, world: &World) {
    writer.put(person::NO_SLOT);
    writer.put(world.persons().count() as i32);
    writer.spans(layout::OFFICIALS, &[]);
    for slot in world.persons() {
        let record = &world.state().persons[slot];
        writer.put(PersonSlot::number(Some(slot)));
        writer.spans(layout::PERSON_HEAD, &record.image);
        writer.put([record.workplace, record.home].map(|link| link.map_or(Id::NONE, |to| world.id_of(to))));
        writer.spans(layout::PERSON_TAIL, &record.image);
    }
}

/// Every town gets the current town's rows.
fn markets(writer: &mut Writer, world: &World) {
    let has_count = writer.version >= layout::MARKET_ROW_COUNT_SINCE;
    let rows = if has_count { MARKET_ROWS } else { layout::OLD_MARKET_ROWS };
    if has_count {
        writer.put(rows as i32);
    }
    for _ in 0..layout::MARKET_TABLES {
        writer.zeros(layout::MARKET_HEAD_BYTES);
        for row in world.market_rows().iter().take(rows) {
            let image = writer.zeros(MarketRowImage::BYTES);
            MarketRowImage::GOOD.write(image, row.good);
            MarketRowImage::AVAILABLE.write(image, row.available);
            MarketRowImage::STALL.write(image, row.stall);
        }
    }
}

fn towns(writer: &mut Writer, world: &World) {
    for town in &world.state().towns {
        let mut image = [0; TownImage::BYTES];
        TownImage::NAME.write(&mut image, town.name);
        TownImage::CURRENCY.write(&mut image, town.currency);
        writer.spans(layout::TOWN, &image);
    }
}

fn offices(writer: &mut Writer, world: &World) {
    if let Some(count) = layout::office_count(writer.version) {
        writer.put(count as i32);
        world.offices().iter().take(count).for_each(|&office| writer.put(office));
    }
}
