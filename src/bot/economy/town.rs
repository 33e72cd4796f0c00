//! The work that the players' games do for the town as a whole (client.md, sections 5 and 6).

use super::workshop::{JOURNEYMAN, MATERIALS, market_store, sale};
use super::{Desk, payment};
use crate::bot::shares::Share;
use crate::commands::placeholder::LAST_PERSON;
use crate::commands::{
    action_points, add_to_float, change_bits, create_building, create_person, entries, hire, relationship,
};
use crate::demo::buildings::RESIDENCE;
use crate::wire::{Frame, FrameType};
use crate::world::{Id, Kind, person};

/// The judges, citizens and town servants that the host creates first.
const FIRST_PERSONS: [(Kind, usize); 3] = [(Kind(0x0C), 2), (Kind::CITIZEN, 8), (Kind(0x0B), 8)];
const PURSE: i32 = 320;
/// The host sets the likings of two persons for each other, and waits for an answer after this many such pairs.
const PAIRS_PER_WAIT: usize = 5;
const FIRST_LIKINGS: std::ops::Range<i32> = -32..32;
/// It pairs one person with all the others in turn, which in a real town takes about this many waits.
const WAITS_PER_PERSON: usize = 8;
/// It sets one thing of another kind for every few such waits, and hires at every few of those.
const WAITS_PER_DETAIL: usize = 4;
const WAITS_PER_HIRE: usize = 100;

impl Desk<'_> {
    pub(in crate::bot) fn populate(&mut self) {
        for kind in FIRST_PERSONS.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count)) {
            self.send(new_person(kind));
            self.send(payment(Id::NONE, LAST_PERSON, PURSE));
        }
        for player in self.players() {
            let house = Frame::new(FrameType::CREATE_BUILDING).with(create_building::TYPE, RESIDENCE);
            self.send(house.with(create_building::OWNER, player));
        }
    }

    /// One of the hundreds of batches in which the game's host sets up the townspeople.
    pub(in crate::bot) fn acquaint(&mut self, batch: usize) {
        let (world, persons) = (self.world, self.townsfolk());
        let Some(&someone) = persons.iter().cycle().nth(batch / WAITS_PER_PERSON) else { return };
        if batch.is_multiple_of(WAITS_PER_DETAIL) {
            let details = details_of(someone);
            details.get(batch / WAITS_PER_DETAIL % details.len()).into_iter().for_each(|it| self.send(*it));
        }
        let workplace = world.buildings().find(|&slot| world.building_row(slot).class.is_workplace());
        if let Some(workplace) = workplace.filter(|_| batch.is_multiple_of(WAITS_PER_HIRE)) {
            let worker = Frame::new(FrameType::HIRE_WORKER)
                .with(hire::KIND, Kind::EMPLOYEE)
                .with(hire::JOB, JOURNEYMAN);
            let worker = worker.with(hire::HOME, Id::NONE).with(hire::APPLICANT, Id::NONE);
            self.send(worker.with(hire::WORKPLACE, world.id_of(workplace)));
        }
        let others = persons.iter().cycle().skip(batch % WAITS_PER_PERSON * PAIRS_PER_WAIT);
        for (from, to) in others.take(PAIRS_PER_WAIT).flat_map(|&other| [(someone, other), (other, someone)])
        {
            let (change, delta) =
                (Frame::new(FrameType::CHANGE_RELATIONSHIP), self.random.i32(FIRST_LIKINGS));
            self.send(
                change
                    .with(relationship::FROM, from)
                    .with(relationship::TO, to)
                    .with(relationship::DELTA, delta),
            );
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
    pub(in crate::bot) fn tend_share(&mut self, share: Share) {
        let world = self.world;
        for slot in world.persons().filter(|&slot| !world.get(slot, person::KIND).is_human()) {
            let id = world.id_of(slot);
            if share.holds(id) {
                let points = Frame::new(FrameType::ADD_ACTION_POINTS).with(action_points::PERSON, id);
                self.send(points.with(action_points::DELTA, 1));
            }
        }
    }

    /// The largest burst of the game's day.
    pub(in crate::bot) fn settle(&mut self, frames: usize) {
        self.stock_market();
        let persons: Vec<Id> = self.world.persons().map(|slot| self.world.id_of(slot)).collect();
        let change = Frame::new(FrameType::CHANGE_RELATIONSHIP);
        for &person in persons.iter().cycle().take(frames) {
            self.send(
                change.with(relationship::MODE, relationship::MODE_FADE).with(relationship::TO, person),
            );
        }
        self.send(change.with(relationship::MODE, relationship::MODE_DRIFT));
    }
}

pub(super) fn new_person(kind: Kind) -> Frame {
    Frame::new(FrameType::CREATE_PERSON)
        .with(create_person::KIND, kind)
        .with(create_person::FATHER, Id::NONE)
        .with(create_person::MOTHER, Id::NONE)
        .with(create_person::BUILDING, Id::NONE)
}

fn details_of(someone: Id) -> [Frame; 7] {
    let bits =
        Frame::new(FrameType::CHANGE_BITS).with(change_bits::TARGET, someone).with(change_bits::WIDTH, 4);
    let need = Frame::new(FrameType::ADD_TO_FLOAT).with(add_to_float::TARGET, someone);
    [
        entries::single(FrameType::ADD_TO_FIELDS, someone, person::ACTION_POINTS, 1),
        entries::single(FrameType::SET_FIELDS, someone, person::RANK, 2),
        bits.with(change_bits::OFFSET, person::STATE_FLAGS.offset() as i32)
            .with(change_bits::CLEAR, person::STATE_LOVER),
        need.with(add_to_float::OFFSET, person::FIRST_NEED_LEVEL.offset() as i32)
            .with(add_to_float::DELTA, 1.0),
        Frame::new(FrameType::FIGURE_CHANGE_SCENE),
        Frame::new(FrameType::REPLACE_MARKET_ROW),
        Frame::new(FrameType::ADJUST_MARKET_ROW),
    ]
}
