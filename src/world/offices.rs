//! The table of offices (offices.md).

use std::ops::Range;

use serde::Serialize;

use super::{Id, PersonSlot, Refusal, World, packed_struct, person};
use crate::wire::{Packed, packed_newtype};

pub const OFFICES_FILE: &str = "Data/aemter.dat";
pub const OFFICES: usize = 42;
pub const OFFICES_BYTES: usize = u32::BYTES + OFFICES * Office::BYTES;

const MAIN_OFFICES: Range<usize> = 0..30;
const GUILD_OFFICES: Range<usize> = 30..37;
const ALL_OFFICES: Range<usize> = 0..OFFICES;
const CANDIDATES_MAX: i32 = 4;
/// An office that falls vacant later than this takes no candidates on that day.
const LAST_OPENING_HOUR: u16 = 11;

/// What frames call an office.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct OfficeNumber(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct OfficeKind(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct OfficeState(pub u8);

packed_newtype!(OfficeNumber(u8), OfficeKind(u8), OfficeState(u8));

impl OfficeNumber {
    pub const NONE: Self = Self(0xFF);
}

impl OfficeKind {
    pub const NONE: Self = Self(0);
    pub const FIRST_RULER: Self = Self(0x26);
    pub const SECOND_RULER: Self = Self(0x27);

    /// Whether there are two offices of this kind.
    fn is_paired(self) -> bool {
        matches!(self.0, 1 | 4 | 7)
    }

    fn is_main(self) -> bool {
        self.0 <= 0x1B
    }

    fn is_of_a_guild(self) -> bool {
        matches!(self.0, 0x1C..=0x22)
    }
}

impl OfficeState {
    pub const NOT_SET_UP: Self = Self(0);
    pub const HELD: Self = Self(1);
    pub const CHALLENGED: Self = Self(2);
    pub const OPEN: Self = Self(3);
    pub const CLOSED: Self = Self(4);
}

packed_struct! {
    #[derive(Serialize)]
    pub struct Office {
        pub number: OfficeNumber,
        pub holder: Id,
        pub kind: OfficeKind,
        pub candidates: i32,
        pub state: OfficeState,
        pub challenger: Id,
    }
}

/// An office with its position in the table.
type Found = (usize, Office);

impl Office {
    fn has_room_for(&self, kind: OfficeKind) -> bool {
        self.kind == kind && self.holder == Id::NONE && self.candidates < CANDIDATES_MAX
    }

    pub fn is_open_for(&self, kind: OfficeKind) -> bool {
        self.has_room_for(kind) && self.state == OfficeState::OPEN
    }

    fn vacate(&mut self, state: OfficeState) {
        *self = Self { holder: Id::NONE, challenger: Id::NONE, candidates: 0, state, ..*self };
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OfficesError {
    #[error("{OFFICES_FILE} has {0} bytes, but the table takes {OFFICES_BYTES}")]
    Short(usize),
    #[error("{OFFICES_FILE} lists {0} offices, but the game has {OFFICES}")]
    Count(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offices(pub [Office; OFFICES]);

/// The table that the game starts with.
impl Default for Offices {
    fn default() -> Self {
        const FIRST_KINDS: [u8; 10] = [1, 1, 2, 3, 4, 4, 5, 6, 7, 7];
        Self(std::array::from_fn(|position| Office {
            number: OfficeNumber(position as u8),
            holder: Id::NONE,
            kind: OfficeKind(FIRST_KINDS.get(position).copied().unwrap_or_else(|| position as u8 - 2)),
            candidates: 0,
            state: OfficeState::NOT_SET_UP,
            challenger: Id::NONE,
        }))
    }
}

impl Offices {
    /// Reads `aemter.dat`, which has the layout of a save's office section.
    pub fn parse(aemter_dat: &[u8]) -> Result<Self, OfficesError> {
        let records =
            aemter_dat.get(u32::BYTES..OFFICES_BYTES).ok_or(OfficesError::Short(aemter_dat.len()))?;
        match u32::unpack(aemter_dat) {
            count if count as usize == OFFICES => Ok(Self(Packed::unpack(records))),
            count => Err(OfficesError::Count(count)),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; OFFICES_BYTES];
        let (count, records) = bytes.split_at_mut(u32::BYTES);
        (OFFICES as u32).pack(count);
        self.0.pack(records);
        bytes
    }

    /// Numbers come from the save, so they are searched for.
    fn find(&self, among: Range<usize>, number: OfficeNumber) -> Result<Found, Refusal> {
        let mut offices = self.0.iter().copied().enumerate().take(among.end).skip(among.start);
        offices.find(|(_, office)| office.number == number).ok_or(Refusal::NoOffice)
    }

    fn among(&mut self, positions: Range<usize>) -> impl DoubleEndedIterator<Item = &mut Office> {
        self.0.get_mut(positions).unwrap_or_default().iter_mut()
    }

    fn change(&mut self, position: usize, change: impl FnOnce(&mut Office)) {
        if let Some(office) = self.0.get_mut(position) {
            change(office);
        }
    }

    pub(super) fn register_ruler(&mut self, kind: OfficeKind, ruler: Id) {
        // The game's search leaves out the first position.
        if let Some(office) = self.among(1..OFFICES).rfind(|office| office.kind == kind) {
            office.holder = ruler;
        }
    }
}

/// An application for one office, or for both of a pair.
#[derive(Clone, Copy, Debug)]
pub struct Candidacy {
    pub candidate: Id,
    pub first: OfficeNumber,
    pub second: Option<OfficeNumber>,
    pub kind: OfficeKind,
}

/// The new holder, challenger and state of an office.
#[derive(Clone, Copy, Debug)]
pub struct Appointment {
    pub office: OfficeNumber,
    pub holder: Id,
    pub challenger: Id,
    pub state: OfficeState,
}

impl World {
    pub fn offices(&self) -> &[Office; OFFICES] {
        &self.state.offices.0
    }

    /// What both the guard and the handler ask. Returns the candidate and the offices' positions.
    fn admit(&self, candidacy: Candidacy) -> Result<(PersonSlot, usize, Option<Found>), Refusal> {
        let candidate = self.find_person(candidacy.candidate).ok_or(Refusal::NoPerson)?;
        if self.get(candidate, person::CANDIDACY) != OfficeKind::NONE {
            return Err(Refusal::AlreadyCandidate);
        }
        let find = |number| self.state.offices.find(MAIN_OFFICES, number);
        let (position, first) = find(candidacy.first)?;
        let second = candidacy.second.map(find).transpose()?;
        if !first.is_open_for(candidacy.kind)
            || second.is_some_and(|(_, office)| !office.has_room_for(candidacy.kind))
        {
            return Err(Refusal::OfficeNotOpen);
        }
        Ok((candidate, position, second))
    }

    pub fn validate_candidacy(&self, candidacy: Candidacy) -> Result<(), Refusal> {
        match self.admit(candidacy)? {
            (.., Some((_, second))) if second.state != OfficeState::OPEN => Err(Refusal::OfficeNotOpen),
            _ => Ok(()),
        }
    }

    pub fn apply_candidacy(&mut self, candidacy: Candidacy) -> Result<(), Refusal> {
        let (candidate, first, second) = self.admit(candidacy)?;
        if second.is_some() && !candidacy.kind.is_paired() {
            return Err(Refusal::OfficeNotPaired);
        }
        self.set(candidate, person::CANDIDACY, candidacy.kind);
        for position in [Some(first), second.map(|(position, _)| position)].into_iter().flatten() {
            self.state
                .offices
                .change(position, |office| office.candidates = office.candidates.wrapping_add(1));
        }
        Ok(())
    }

    /// The new holder, if there is one. Both persons must exist if they are named.
    fn appointee(&self, appointment: Appointment) -> Result<Option<PersonSlot>, Refusal> {
        let find = |id: Id| id.some().map(|id| self.find_person(id).ok_or(Refusal::NoPerson)).transpose();
        find(appointment.challenger)?;
        find(appointment.holder)
    }

    pub fn validate_appointment(&self, appointment: Appointment) -> Result<(), Refusal> {
        let (_, office) = self.state.offices.find(ALL_OFFICES, appointment.office)?;
        if office.state != OfficeState::HELD || office.challenger != Id::NONE {
            return Err(Refusal::OfficeNotChallengeable);
        }
        self.appointee(appointment).map(drop)
    }

    pub fn apply_appointment(&mut self, appointment: Appointment) -> Result<(), Refusal> {
        let holder = self.appointee(appointment)?;
        let (position, office) = self.state.offices.find(ALL_OFFICES, appointment.office)?;
        if let Some(previous) = self.find_person(office.holder).filter(|&previous| Some(previous) != holder) {
            let mut posts = [person::OFFICE, person::GUILD_OFFICE].into_iter();
            if let Some(post) = posts.find(|&post| self.get(previous, post) == office.kind) {
                self.set(previous, post, OfficeKind::NONE);
            }
        }
        match holder {
            Some(holder) if office.kind.is_main() => self.take_main_office(holder, position, office.kind),
            Some(holder) if office.kind.is_of_a_guild() => self.take_guild_office(holder, office.kind),
            _ => {}
        }
        self.state.offices.change(position, |office| {
            let Appointment { holder, challenger, state, .. } = appointment;
            let candidates = if state == OfficeState::OPEN { 0 } else { office.candidates };
            *office = Office { holder, challenger, state, candidates, ..*office };
        });
        Ok(())
    }

    fn take_main_office(&mut self, holder: PersonSlot, position: usize, kind: OfficeKind) {
        let id = self.id_of(holder);
        if self.get(holder, person::OFFICE) != OfficeKind::NONE
            && let Some(old) = self.state.offices.among(MAIN_OFFICES).find(|office| office.holder == id)
        {
            old.vacate(OfficeState::CLOSED);
        }
        self.set(holder, person::OFFICE, kind);
        self.update(holder, person::CANDIDACY, |wish| if wish == kind { OfficeKind::NONE } else { wish });
        let mut others =
            self.state.offices.among(MAIN_OFFICES).enumerate().filter(|&(other, _)| other != position);
        if kind.is_paired()
            && let Some((_, twin)) = others.find(|(_, office)| office.kind == kind)
            && twin.state == OfficeState::OPEN
            && twin.candidates != 0
        {
            twin.candidates = twin.candidates.wrapping_sub(1);
            if twin.candidates == 0 {
                twin.state = OfficeState::CLOSED;
            }
        }
    }

    fn take_guild_office(&mut self, holder: PersonSlot, kind: OfficeKind) {
        let (id, old_kind) = (self.id_of(holder), self.get(holder, person::GUILD_OFFICE));
        for office in self.state.offices.among(GUILD_OFFICES) {
            if old_kind != OfficeKind::NONE && office.kind == old_kind && office.holder == id {
                office.holder = Id::NONE;
            }
        }
        self.set(holder, person::GUILD_OFFICE, kind);
    }

    pub fn swap_offices(
        &mut self,
        actor: PersonSlot,
        numbers: [OfficeNumber; 2],
        cost: i32,
    ) -> Result<(), Refusal> {
        if self.get(actor, person::ACTION_POINTS) < cost {
            return Err(Refusal::TooFewActionPoints);
        }
        let [first, second] = numbers.map(|number| self.state.offices.find(MAIN_OFFICES, number));
        let ((first_position, first), (second_position, second)) = (first?, second?);
        let first_holder = self.find_person(first.holder).ok_or(Refusal::NoPerson)?;
        let second_holder = self.find_person(second.holder).ok_or(Refusal::NoPerson)?;
        self.set(first_holder, person::OFFICE, second.kind);
        self.set(second_holder, person::OFFICE, first.kind);
        self.state.offices.change(first_position, |office| office.holder = second.holder);
        self.state.offices.change(second_position, |office| office.holder = first.holder);
        self.update(actor, person::ACTION_POINTS, |points| points.wrapping_sub(cost));
        Ok(())
    }

    /// Vacates a person's offices, and ends the person's challenges and candidacy.
    pub fn remove_from_offices(&mut self, slot: PersonSlot) {
        let id = self.id_of(slot);
        let state =
            if self.clock().hour <= LAST_OPENING_HOUR { OfficeState::OPEN } else { OfficeState::CLOSED };
        for office in self.state.offices.among(ALL_OFFICES).filter(|office| office.holder == id) {
            office.vacate(state);
        }
        self.withdraw_claims(slot);
        self.set(slot, person::OFFICE, OfficeKind::NONE);
        self.set(slot, person::GUILD_OFFICE, OfficeKind::NONE);
    }

    /// Ends a person's challenges and candidacy.
    pub fn withdraw_claims(&mut self, slot: PersonSlot) {
        let (id, wish) = (self.id_of(slot), self.get(slot, person::CANDIDACY));
        for office in self.state.offices.among(ALL_OFFICES) {
            if office.challenger == id {
                (office.challenger, office.state) = (Id::NONE, OfficeState::HELD);
            }
            if wish != OfficeKind::NONE && office.kind == wish && office.candidates > 0 {
                office.candidates -= 1;
            }
        }
        self.set(slot, person::CANDIDACY, OfficeKind::NONE);
    }
}
