//! Graves and corpses (graveyard.md).

use std::ops::Range;

use super::catalog::BuildingRow;
use super::{
    BuildingClass, BuildingSlot, Id, Kind, Lineage, PersonSlot, Profession, Refusal, Side, World,
    packed_struct, person,
};
use crate::wire::packed_newtype;

pub const LEVELS: std::ops::RangeInclusive<u8> = 1..=3;
const SIZES: usize = 4;
/// The graves of each size at each level.
const GRAVES: [[usize; SIZES]; 3] = [[8, 4, 0, 0], [12, 6, 2, 0], [16, 8, 4, 2]];
/// Every graveyard is laid out for the highest level, so an upgrade moves nothing.
const FIRST_GRAVE: [usize; SIZES] = [0, 16, 24, 28];
const GRAVES_MAX: usize = 30;
const PLACES_PER_SIZE: usize = 16;
/// What the owner gets of the price of a grave of each size.
const OWNER_SHARES: [f32; SIZES] = [0.8, 0.7, 0.6, 0.5];

/// A grave of size `s` has `2^s` places. Frames may hold any value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GraveSize(pub i32);
packed_newtype!(GraveSize(i32));

impl GraveSize {
    pub const SINGLE: Self = Self(0);

    fn index(self) -> Option<usize> {
        usize::try_from(self.0).ok().filter(|&size| size < SIZES)
    }

    pub fn exists(self) -> bool {
        self.index().is_some()
    }
}

/// A grave that exists in some graveyard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plot {
    size: usize,
    number: usize,
}

impl Plot {
    pub fn size(self) -> usize {
        self.size
    }

    fn position(self) -> usize {
        FIRST_GRAVE.get(self.size).map_or(GRAVES_MAX, |first| first + self.number)
    }

    fn places(self) -> Range<usize> {
        let first = self.size * PLACES_PER_SIZE + (self.number << self.size);
        first..first + (1 << self.size)
    }
}

packed_struct! {
    pub struct Grave {
        /// A person or a corpse, or none if the grave is free.
        pub holder: Id,
        pub lineage: Lineage,
    }
}

impl Grave {
    pub const FREE: Self = Self { holder: Id::NONE, lineage: Lineage::UNUSED };
}

packed_struct! {
    pub struct Place {
        pub corpse: Id,
        pub burial_day: i32,
    }
}

impl Place {
    pub const EMPTY: Self = Self { corpse: Id::NONE, burial_day: 0 };
}

packed_struct! {
    pub struct Graveyard {
        level: u8,
        /// Not 0 for each size that may be used.
        pub open: [u8; SIZES],
        graves: [Grave; GRAVES_MAX],
        places: [Place; SIZES * PLACES_PER_SIZE],
    }
}

impl Graveyard {
    /// An empty graveyard, if there is such a level.
    pub fn new(level: u8) -> Option<Self> {
        let (graves, places) = ([Grave::FREE; GRAVES_MAX], [Place::EMPTY; SIZES * PLACES_PER_SIZE]);
        LEVELS.contains(&level).then_some(Self { level, open: [1, 0, 0, 0], graves, places })
    }

    pub(crate) fn of_type(row: &BuildingRow) -> Option<Self> {
        Self::new(row.level).filter(|_| row.class == BuildingClass::GRAVEYARD)
    }

    pub fn level(&self) -> u8 {
        self.level
    }

    pub(super) fn enlarge(&mut self, new_type: &BuildingRow) {
        if Self::of_type(new_type).is_some_and(|larger| larger.level - 1 == self.level) {
            self.level += 1;
        }
    }

    fn plots_of(&self, size: usize) -> impl Iterator<Item = Plot> + use<> {
        let counts = GRAVES.get(usize::from(self.level).wrapping_sub(1));
        let count = counts.and_then(|counts| counts.get(size)).copied().unwrap_or(0);
        (0..count).map(move |number| Plot { size, number })
    }

    /// All graves of this level, open or not, by size.
    pub fn plots(&self) -> Vec<Plot> {
        (0..SIZES).flat_map(|size| self.plots_of(size)).collect()
    }

    /// The graves of a size that exists at this level and is open.
    fn available(&self, size: GraveSize) -> Result<impl Iterator<Item = Plot> + use<>, Refusal> {
        let is_open = |&size: &usize| self.open.get(size) != Some(&0) && self.plots_of(size).next().is_some();
        size.index().filter(is_open).map(|size| self.plots_of(size)).ok_or(Refusal::GraveSizeClosed)
    }

    pub fn plot(&self, size: GraveSize, number: u8) -> Result<Plot, Refusal> {
        self.available(size)?.nth(usize::from(number)).ok_or(Refusal::NoGrave)
    }

    pub fn first_free(&self, size: GraveSize) -> Result<Plot, Refusal> {
        self.available(size)?.find(|&plot| self.grave(plot).holder == Id::NONE).ok_or(Refusal::NoFreeGrave)
    }

    pub fn grave(&self, plot: Plot) -> Grave {
        self.graves.get(plot.position()).copied().unwrap_or(Grave::FREE)
    }

    pub fn set_grave(&mut self, plot: Plot, grave: Grave) {
        if let Some(stored) = self.graves.get_mut(plot.position()) {
            *stored = grave;
        }
    }

    pub fn places(&self, plot: Plot) -> &[Place] {
        self.places.get(plot.places()).unwrap_or_default()
    }

    pub fn places_mut(&mut self, plot: Plot) -> &mut [Place] {
        self.places.get_mut(plot.places()).unwrap_or_default()
    }

    /// Opens the sizes from 1 up to this one.
    pub fn open_up_to(&mut self, size: GraveSize) -> Result<(), Refusal> {
        let size = size.index().filter(|&size| size > 0 && self.plots_of(size).next().is_some());
        self.open.get_mut(1..=size.ok_or(Refusal::GraveSizeClosed)?).unwrap_or_default().fill(1);
        Ok(())
    }

    /// Fills the first empty place, or else that of the oldest corpse.
    pub fn bury(&mut self, plot: Plot, corpse: Place) {
        let rank = |place: &&mut Place| place.corpse.some().map(|_| place.burial_day);
        if let Some(place) = self.places_mut(plot).iter_mut().min_by_key(rank) {
            *place = corpse;
        }
    }

    pub fn lease(&mut self, plot: Plot, grave: Grave) {
        self.set_grave(plot, grave);
        self.places_mut(plot).fill(Place::EMPTY);
    }

    /// Moves the holder, and as many corpses as fit. A free grave may be its own target.
    pub fn move_grave(&mut self, source: Plot, target: Plot) {
        let is_empty =
            |places: &[Place], index| places.get(index).is_some_and(|place: &Place| place.corpse == Id::NONE);
        let mut corpses = source.places();
        for to in target.places() {
            if is_empty(&self.places, to)
                && let Some(from) = corpses.find(|&from| !is_empty(&self.places, from))
                && let Ok([from, to]) = self.places.get_disjoint_mut([from, to])
            {
                *to = std::mem::replace(from, Place::EMPTY);
            }
        }
        self.set_grave(target, self.grave(source));
        self.set_grave(source, Grave::FREE);
    }

    /// Takes a corpse out. A grave that it held passes to the next corpse.
    fn exhume(&mut self, plot: Plot, corpse: Id) {
        let grave = self.grave(plot);
        if grave.holder == corpse {
            let heir = self.places(plot).iter().find(|place| ![Id::NONE, corpse].contains(&place.corpse));
            self.set_grave(plot, heir.map_or(Grave::FREE, |heir| Grave { holder: heir.corpse, ..grave }));
        }
        if let Some(place) = self.places_mut(plot).iter_mut().find(|place| place.corpse == corpse) {
            *place = Place::EMPTY;
        }
    }
}

impl World {
    pub fn graveyard(&self, building: BuildingSlot) -> Option<&Graveyard> {
        match &self.state.sides[building] {
            Side::Graveyard(graveyard) => Some(graveyard),
            _ => None,
        }
    }

    /// The graveyard of a building that takes orders: one that has an owner other than the town.
    pub fn usable_graveyard(&mut self, building: BuildingSlot) -> Result<&mut Graveyard, Refusal> {
        let is_private = self.owner(building).is_some_and(|owner| Some(owner) != self.town_person());
        let is_usable = is_private && self.building_row(building).class == BuildingClass::GRAVEYARD;
        match &mut self.state.sides[building] {
            Side::Graveyard(graveyard) if is_usable => Ok(graveyard),
            _ => Err(Refusal::NoGraveyard),
        }
    }

    /// What a grave records of the person who holds it.
    pub fn grave_of(&self, holder: PersonSlot) -> Grave {
        Grave { holder: self.id_of(holder), lineage: self.get(holder, person::LINEAGE) }
    }

    /// The payer may go into debt. Each side takes an id if it has no money yet.
    pub fn pay_for_grave(&mut self, building: BuildingSlot, payer: PersonSlot, price: i32, plot: Plot) {
        if price <= 0 {
            return;
        }
        let currency = self.local_currency();
        _ = self.subtract_allowing_debt(self.id_of(payer), currency, price);
        if let Some(owner) = self.owner(building).filter(|&owner| self.state.is_used(owner.into())) {
            let share = OWNER_SHARES.get(plot.size).copied().unwrap_or_default();
            _ = self.add_goods(self.id_of(owner), currency, (f64::from(price) * f64::from(share)) as i32);
        }
    }

    /// Fills up to `count` free single graves. Each stranger takes an id.
    pub fn bury_strangers(&mut self, building: BuildingSlot, count: i32) {
        // Every peer draws a day of its own from the last four, so any of them serves.
        let burial_day = self.clock().day.wrapping_sub(1);
        for _ in 0..count {
            let corpse = self.id_counter();
            let Side::Graveyard(graveyard) = &mut self.state.sides[building] else { return };
            let Ok(plot) = graveyard.first_free(GraveSize::SINGLE) else { return };
            graveyard.set_grave(plot, Grave { holder: corpse, lineage: Lineage::NONE });
            graveyard.places_mut(plot).fill(Place { corpse, burial_day });
            self.take_id();
        }
    }

    /// Turns a corpse into a worker with a new id. The id -1 finds an empty place, as in the game.
    pub fn raise_dead(&mut self, building: BuildingSlot, plot: Plot, corpse: Id) -> Result<(), Refusal> {
        if !self.usable_graveyard(building)?.places(plot).iter().any(|place| place.corpse == corpse) {
            return Err(Refusal::NoCorpse);
        }
        self.create_lodger(Kind::RAISED_DEAD, Profession::NONE, building)?;
        self.usable_graveyard(building)?.exhume(plot, corpse);
        Ok(())
    }
}
