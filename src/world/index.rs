//! Look-ups (objects.md, section 2), and the indexes that answer them without a scan.
//!
//! Every write to a record ends in [`Indexes::refresh`], which reads the keys back from its bytes.
//! So the indexes stay right whatever a raw write has changed.

use super::bit_set::{BuildingSet, ObjectSet, PersonSet};
use super::key_index::KeyIndex;
use super::market::Supply;
use super::person::RELATIVES_COUNT;
use super::{
    BuildingClass, BuildingSlot, Catalog, Id, Kind, ObjectClass, ObjectSlot, PersonSlot, Record, Slot, State,
    World, building, object, person,
};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Indexes {
    pub(super) persons: PersonSet,
    pub(super) dead: PersonSet,
    person_ids: KeyIndex,
    /// Eight positions for each person, keyed by the relative's id.
    relatives: KeyIndex,
    workplaces: KeyIndex,
    homes: KeyIndex,

    pub(super) buildings: BuildingSet,
    pub(super) markets: BuildingSet,
    building_ids: KeyIndex,
    concession_owners: KeyIndex,

    pub(super) objects: ObjectSet,
    object_ids: KeyIndex,
    cart_homes: KeyIndex,

    pub(super) supply: Supply,
}

impl Indexes {
    pub(super) fn new(catalog: &Catalog, state: &State) -> Self {
        let mut index = Self {
            persons: PersonSet::default(),
            dead: PersonSet::default(),
            person_ids: KeyIndex::new(PersonSlot::COUNT, 13),
            relatives: KeyIndex::new(PersonSlot::COUNT * RELATIVES_COUNT, 13),
            workplaces: KeyIndex::new(PersonSlot::COUNT, 10),
            homes: KeyIndex::new(PersonSlot::COUNT, 10),
            buildings: BuildingSet::default(),
            markets: BuildingSet::default(),
            building_ids: KeyIndex::new(BuildingSlot::COUNT, 12),
            concession_owners: KeyIndex::new(BuildingSlot::COUNT, 11),
            objects: ObjectSet::default(),
            object_ids: KeyIndex::new(ObjectSlot::COUNT, 16),
            cart_homes: KeyIndex::new(ObjectSlot::COUNT, 12),
            supply: Supply::new(catalog, state),
        };
        // Backwards, each record goes to the front of its chain, however many share its key.
        state.records().rev().for_each(|record| index.refresh(catalog, state, record));
        index
    }

    #[inline]
    fn refresh(&mut self, catalog: &Catalog, state: &State, record: Record) {
        match record {
            Record::Person(slot) => self.refresh_person(state, slot),
            Record::Building(slot) => self.refresh_building(catalog, state, slot),
            Record::Object(slot) => self.refresh_object(catalog, state, slot),
        }
    }

    fn refresh_person(&mut self, state: &State, slot: PersonSlot) {
        let record = &state.persons[slot];
        let key = |building: BuildingSlot| building.index() as i32;
        self.persons.set(slot, record.is_used());
        self.dead.set(slot, person::KIND.read(&record.image) == Kind::DEAD);
        self.person_ids.set(slot.index(), record.is_used().then(|| person::ID.read(&record.image).0));
        self.workplaces.set(slot.index(), record.workplace.map(key));
        self.homes.set(slot.index(), record.home.map(key));
        for (number, relative) in person::RELATIVES.read(&record.image).into_iter().enumerate().rev() {
            self.relatives.set(slot.index() * RELATIVES_COUNT + number, relative.some().map(|id| id.0));
        }
    }

    fn refresh_building(&mut self, catalog: &Catalog, state: &State, slot: BuildingSlot) {
        let record = &state.buildings[slot];
        let is_used = record.is_used();
        let class = catalog.building(building::TYPE.read(&record.image)).class;
        let owner = i32::from(building::OWNER.read(&record.image));
        self.buildings.set(slot, is_used);
        self.markets.set(slot, is_used && class == BuildingClass::MARKET);
        self.building_ids.set(slot.index(), is_used.then(|| building::ID.read(&record.image).0));
        self.concession_owners.set(slot.index(), (is_used && class.is_concession()).then_some(owner));
    }

    fn refresh_object(&mut self, catalog: &Catalog, state: &State, slot: ObjectSlot) {
        let record = &state.objects[slot];
        let is_cart = record.is_used() && catalog.object(state.type_of(slot)).class == ObjectClass::CART;
        self.objects.set(slot, record.is_used());
        self.object_ids.set(slot.index(), record.is_used().then(|| object::ID.read(&record.image).0));
        self.cart_homes.set(slot.index(), is_cart.then(|| object::CART_HOME.read(&record.image).0));
    }
}

fn slots<S: Slot>(index: &KeyIndex, key: i32) -> impl Iterator<Item = S> {
    index.find(key).filter_map(S::new)
}

impl World {
    /// Changes a record's bytes.
    #[inline]
    pub(super) fn edit(&mut self, record: Record, change: impl FnOnce(&mut [u8])) {
        let type_number = |world: &Self| match record {
            Record::Person(_) => 0,
            Record::Building(slot) => u16::from(world.get(slot, building::TYPE).0),
            Record::Object(slot) => world.get(slot, object::TYPE).0,
        };
        let old_type = type_number(self);
        change(self.state.image_mut(record));
        self.reindex(record);
        if type_number(self) != old_type {
            self.note_supply_change(record);
        }
    }

    #[inline]
    pub(super) fn reindex(&mut self, record: Record) {
        self.index.refresh(&self.catalog, &self.state, record);
    }

    /// The first used record with this id among persons, then buildings, then objects.
    #[inline]
    pub fn look_up(&self, id: Id) -> Option<Record> {
        (self.find_person(id).map(Record::from))
            .or_else(|| self.find_building(id).map(Record::from))
            .or_else(|| self.find_object(id).map(Record::from))
    }

    #[inline]
    pub fn find_person(&self, id: Id) -> Option<PersonSlot> {
        slots(&self.index.person_ids, id.0).next()
    }

    #[inline]
    pub fn find_building(&self, id: Id) -> Option<BuildingSlot> {
        slots(&self.index.building_ids, id.0).next()
    }

    #[inline]
    pub fn find_object(&self, id: Id) -> Option<ObjectSlot> {
        slots(&self.index.object_ids, id.0).next()
    }

    /// The used person slots, in order. So are [`World::buildings`] and [`World::objects`].
    pub fn persons(&self) -> impl Iterator<Item = PersonSlot> {
        self.index.persons.iter()
    }

    pub fn buildings(&self) -> impl Iterator<Item = BuildingSlot> {
        self.index.buildings.iter()
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectSlot> {
        self.index.objects.iter()
    }

    pub fn lowest_free_person(&self) -> Option<PersonSlot> {
        self.index.persons.lowest_gap()
    }

    pub(super) fn workers(&self, building: BuildingSlot) -> impl Iterator<Item = PersonSlot> {
        slots(&self.index.workplaces, building.index() as i32)
    }

    pub(super) fn residents(&self, building: BuildingSlot) -> impl Iterator<Item = PersonSlot> {
        slots(&self.index.homes, building.index() as i32)
    }

    /// Those who name this id as a relative, once for each time that they do.
    pub(super) fn kin_of(&self, id: Id) -> impl Iterator<Item = PersonSlot> {
        self.index.relatives.find(id.0).filter_map(|position| PersonSlot::new(position / RELATIVES_COUNT))
    }

    pub(super) fn concessions_of(&self, owner: PersonSlot) -> impl Iterator<Item = BuildingSlot> {
        slots(&self.index.concession_owners, owner.index() as i32)
    }

    /// The next cart in slot order whose home has this id.
    pub(super) fn next_cart(&self, home: Id, after: Option<ObjectSlot>) -> Option<ObjectSlot> {
        match after {
            Some(after) => self.index.cart_homes.find_after(home.0, after.index()).and_then(ObjectSlot::new),
            None => slots(&self.index.cart_homes, home.0).next(),
        }
    }

    /// The owning person. The owner of a building is whoever is in the slot that it names, if anybody.
    pub fn owner(&self, record: impl Into<Record>) -> Option<PersonSlot> {
        let of_building = |slot| PersonSlot::new(usize::from(self.get(slot, building::OWNER)));
        match record.into() {
            Record::Person(slot) => Some(slot),
            Record::Building(slot) => of_building(slot),
            Record::Object(slot) => {
                let root = self.get(slot, object::ROOT);
                self.find_person(root).or_else(|| of_building(self.find_building(root)?))
            }
        }
    }

    /// The person or building at the end of a chain of parent ids, which may go round in a circle.
    pub(super) fn top_of(&self, mut record: Record) -> Option<Record> {
        for _ in 0..=self.state.objects.extent() {
            let Record::Object(slot) = record else { return Some(record) };
            record = self.look_up(self.get(slot, object::PARENT).some()?)?;
        }
        None
    }

    pub fn enclosing_building(&self, object: ObjectSlot) -> Option<BuildingSlot> {
        match self.top_of(object.into())? {
            Record::Building(building) => Some(building),
            _ => None,
        }
    }
}
