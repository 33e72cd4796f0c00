//! The work that the players' games do for the town as a whole (client.md, sections 5 and 6).

use super::workshop::{MATERIALS, market_store, sale};
use super::{Desk, Share, payment};
use crate::commands::placeholder::LAST_PERSON;
use crate::commands::{action_points, create_building, create_person, relationship};
use crate::demo::buildings::RESIDENCE;
use crate::wire::{Frame, FrameType};
use crate::world::{Id, Kind, PersonSlot, Slot, person};

/// The judges, citizens and town servants that the host creates first.
const FIRST_PERSONS: [(Kind, usize); 3] = [(Kind(0x0C), 2), (Kind::CITIZEN, 8), (Kind(0x0B), 8)];
const PURSE: i32 = 320;

impl Desk<'_> {
    pub(in crate::bot) fn populate(&mut self) {
        for kind in FIRST_PERSONS.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count)) {
            self.send(
                Frame::new(FrameType::CREATE_PERSON)
                    .with(create_person::KIND, kind)
                    .with(create_person::FATHER, Id::NONE)
                    .with(create_person::MOTHER, Id::NONE)
                    .with(create_person::BUILDING, Id::NONE),
            );
            self.send(payment(Id::NONE, LAST_PERSON, PURSE));
        }
        for player in self.players() {
            let house = Frame::new(FrameType::CREATE_BUILDING).with(create_building::TYPE, RESIDENCE);
            self.send(house.with(create_building::OWNER, player));
        }
    }

    pub(in crate::bot) fn stock_market(&mut self) {
        let Some(store) = market_store(self.world) else { return };
        for good in MATERIALS {
            let room = self.world.room_in_store(store, good, i32::MAX);
            if room > 0 {
                self.send(sale(Id::NONE, self.world.id_of(store), good, room, 0));
            }
        }
    }

    /// Gives the computer's persons in this player's share their action points for the day.
    pub(in crate::bot) fn tend_share(&mut self, Share { count, number }: Share) {
        let world = self.world;
        for slot in world.persons().filter(|&slot| !world.get(slot, person::KIND).is_human()) {
            let id = world.id_of(slot);
            if id.0.cast_unsigned().checked_rem(count) == Some(number) {
                let points = Frame::new(FrameType::ADD_ACTION_POINTS).with(action_points::PERSON, id);
                self.send(points.with(action_points::DELTA, 1));
            }
        }
    }

    /// The game sends a frame for each person slot and one more, the largest burst of its day.
    pub(in crate::bot) fn settle(&mut self) {
        self.stock_market();
        let persons: Vec<Id> = self.world.persons().map(|slot| self.world.id_of(slot)).collect();
        let change = Frame::new(FrameType::CHANGE_RELATIONSHIP);
        for &person in persons.iter().cycle().take(PersonSlot::COUNT) {
            self.send(
                change.with(relationship::MODE, relationship::MODE_FADE).with(relationship::TO, person),
            );
        }
        self.send(change.with(relationship::MODE, relationship::MODE_DRIFT));
    }
}
