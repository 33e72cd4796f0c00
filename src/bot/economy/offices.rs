//! Standing for office by day, and the world master's elections at night (offices.md).

use super::Desk;
use crate::commands::{action_points, candidacy, entries, office_action, swap_offices};
use crate::wire::{Frame, FrameType};
use crate::world::offices::{Office, OfficeKind, OfficeNumber, OfficeState};
use crate::world::{Id, person};

/// Players stand for the lowest offices only, so that they compete.
const CONTESTED_OFFICES: usize = 4;
const SWAP_COST: i32 = 6;

/// A player without an office applies for one. A holder trades places with another.
pub(super) fn pursue_office(desk: &mut Desk<'_>) -> Option<()> {
    let (world, me) = (desk.world, desk.me);
    let contested = || world.offices().iter().take(CONTESTED_OFFICES);
    if let Some(own) = contested().find(|office| office.holder == me) {
        let other = contested().find(|office| ![me, Id::NONE].contains(&office.holder))?;
        let points = Frame::new(FrameType::ADD_ACTION_POINTS).with(action_points::PERSON, me);
        let swap = Frame::new(FrameType::SWAP_OFFICES).with(swap_offices::ACTOR, me);
        desk.send(points.with(action_points::DELTA, SWAP_COST));
        desk.send(
            swap.with(swap_offices::OFFICES, [own.number, other.number]).with(swap_offices::COST, SWAP_COST),
        );
    } else if world.get(world.find_person(me)?, person::CANDIDACY) == OfficeKind::NONE {
        let open: Vec<&Office> = contested().filter(|office| office.is_open_for(office.kind)).collect();
        let office = desk.random.choice(open)?;
        desk.send_group(&[Frame::new(FrameType::OFFICE_CANDIDACY)
            .with(candidacy::CANDIDATE, me)
            .with(candidacy::FIRST_OFFICE, office.number)
            .with(candidacy::SECOND_OFFICE, OfficeNumber::NONE)
            .with(candidacy::KIND, office.kind)]);
    }
    Some(())
}

impl Desk<'_> {
    /// Every term lasts a day. An office goes to one of its candidates, or is opened again.
    pub(in crate::bot) fn hold_elections(&mut self) {
        let world = self.world;
        let wish = |player: &Id| world.find_person(*player).map(|slot| world.get(slot, person::CANDIDACY));
        let mut candidates = self.players();
        candidates.retain(|player| wish(player) != Some(OfficeKind::NONE));
        self.random.shuffle(&mut candidates);
        for office in world.offices().iter().take(CONTESTED_OFFICES) {
            let winner = candidates.iter().position(|player| wish(player) == Some(office.kind));
            let (holder, state) = match winner {
                Some(position) => (candidates.remove(position), OfficeState::HELD),
                None => (Id::NONE, OfficeState::OPEN),
            };
            self.send_group(&[Frame::new(FrameType::OFFICE_ACTION)
                .with(office_action::OFFICE, office.number)
                .with(office_action::HOLDER, holder)
                .with(office_action::STATE, state)
                .with(office_action::CHECK, office_action::UNCONDITIONAL)
                .with(office_action::CHALLENGER, Id::NONE)]);
        }
        for loser in candidates {
            self.send(entries::single(FrameType::SET_FIELDS, loser, person::CANDIDACY, OfficeKind::NONE));
        }
    }
}
