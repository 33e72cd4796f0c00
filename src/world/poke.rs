//! Raw writes into a record's bytes (records.md, section 2).

use super::{BuildingSlot, Record, Side, World, building, object, person};
use crate::wire::Packed;

/// Stands in a link's bytes during a write, to show afterwards whether the write zeroed all four.
const LINK_PROBE: u32 = u32::MAX;

/// How a raw write treats the bytes that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poke {
    /// It sets bits whatever they were, so it can clear a link.
    Overwrite,
    /// It adds to them. Nobody knows the address in a link, so that leaves links alone.
    Add,
}

/// A pointer among the game's bytes. Ours are kept beside them.
#[derive(Clone, Copy)]
enum Link {
    List,
    Workplace,
    Home,
    Side,
    Next,
}

impl World {
    /// Lets `write` change any byte of a used record, and then puts links and indexes right.
    pub fn poke(&mut self, record: Record, poke: Poke, write: impl FnOnce(&mut [u8])) {
        let links = self.links_of(record);
        let mut cleared = [None; 3];
        self.edit(record, |image| {
            for (_, offset) in links.into_iter().flatten() {
                LINK_PROBE.pack(image.get_mut(offset..).unwrap_or_default());
            }
            write(image);
            for ((link, offset), cleared) in links.into_iter().flatten().zip(&mut cleared) {
                let bytes = image.get_mut(offset..).unwrap_or_default();
                *cleared = (poke == Poke::Overwrite && u32::unpack(bytes) == 0).then_some(link);
                0_u32.pack(bytes);
            }
        });
        cleared.into_iter().flatten().for_each(|link| self.clear_link(record, link));
        if !self.state.is_used(record) {
            self.abandon(record);
        }
    }

    /// Replaces a building's type data, apart from the link to its side record.
    pub fn set_type_data(&mut self, slot: BuildingSlot, data: [u8; building::TYPE_DATA_BYTES]) {
        self.poke(slot.into(), Poke::Add, |image| building::TYPE_DATA.write(image, data));
    }

    /// Where the game has pointers among a record's bytes.
    pub fn link_offsets(&self, record: Record) -> [Option<usize>; 3] {
        self.links_of(record).map(|link| link.map(|(_, offset)| offset))
    }

    fn links_of(&self, record: Record) -> [Option<(Link, usize)>; 3] {
        match record {
            Record::Person(_) => [
                Some((Link::List, person::LIST_LINK.offset())),
                Some((Link::Workplace, person::WORKPLACE_LINK.offset())),
                Some((Link::Home, person::HOME_LINK.offset())),
            ],
            Record::Building(slot) => {
                let side = match self.state.sides[slot] {
                    Side::None => None,
                    Side::Plants(_) => Some(building::PLANT_MAP_LINK),
                    Side::Graveyard(_) | Side::Alchemist(_) => Some(building::SIDE_LINK),
                };
                let side = side.map(|field| (Link::Side, field.offset()));
                [Some((Link::List, building::LIST_LINK.offset())), side, None]
            }
            Record::Object(_) => [
                Some((Link::List, object::LIST_LINK.offset())),
                Some((Link::Next, object::NEXT_LINK.offset())),
                None,
            ],
        }
    }

    fn clear_link(&mut self, record: Record, link: Link) {
        match (link, record) {
            (Link::List, _) => self.release_members(record),
            (Link::Workplace, Record::Person(slot)) => self.set_workplace(slot, None),
            (Link::Home, Record::Person(slot)) => self.set_home(slot, None),
            (Link::Side, Record::Building(slot)) => self.state.sides[slot] = Side::None,
            (Link::Next, Record::Object(slot)) => {
                while let Some(next) = self.state.objects[slot].next {
                    self.unlink(next);
                }
            }
            _ => {}
        }
    }

    /// Drops the links of a record that a write has marked as free, before its slot is used again.
    fn abandon(&mut self, record: Record) {
        self.release_members(record);
        match record {
            Record::Person(slot) => self.clear_person(slot),
            Record::Building(slot) => self.vacate_building(slot),
            Record::Object(slot) => {
                self.unlink(slot);
                self.state.objects_lost = self.state.objects_lost.wrapping_add(1);
            }
        }
    }
}
