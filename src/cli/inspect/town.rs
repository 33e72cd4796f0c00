//! A town file or a network save.

use std::fmt;

use serde::Serialize;

use super::{Arguments, read_start, table};
use crate::cli::game_path::catalog_for;
use crate::cli::{Exit, Failure};
use crate::demo;
use crate::savegame::{self, Loaded};
use crate::vfs::FILE_BYTES_MAX;
use crate::wire::GameTime;
use crate::world::offices::{Office, OfficeState};
use crate::world::{Id, Offices, World};

#[derive(Serialize)]
struct Contents {
    kind: &'static str,
    version: String,
    town: String,
    title: String,
    year: i64,
    time: GameTime,
    id_counter: Id,
    persons: usize,
    objects: usize,
    players: Vec<Person>,
    dynasties: Vec<Dynasty>,
    buildings: Vec<Building>,
    offices: Vec<OfficeRow>,
}

#[derive(Serialize)]
struct Person {
    id: Id,
    name: String,
    /// As stored, which is the displayed amount times the currency's factor.
    money: i32,
}

#[derive(Serialize)]
struct Dynasty {
    name: String,
    head: Option<Person>,
    members: usize,
}

#[derive(Serialize)]
struct Building {
    id: Id,
    name: String,
    #[serde(rename = "type")]
    type_number: u8,
    /// Unknown without the catalog of the file's own game.
    type_name: Option<String>,
    owner: Option<Person>,
    workers: usize,
}

#[derive(Serialize)]
struct OfficeRow {
    number: u8,
    kind: u8,
    state: &'static str,
    holder: Option<Person>,
    candidates: i32,
}

pub(super) fn show(arguments: &Arguments) -> Result<(), Failure> {
    let file = &arguments.file;
    // What follows the offices is never read, and they end well within the limit.
    let bytes = read_start(file, FILE_BYTES_MAX)?;
    let catalog = catalog_for(file, arguments.game_path.as_deref())?;
    // The demo catalog has the rows that loading depends on, so it can stand in for any game's.
    let loaded = savegame::load(&bytes, catalog.clone().unwrap_or_else(demo::catalog), &Offices::default())
        .map_err(|error| Exit::Failed.because(format_args!("{}: {error}", file.display())))?;
    arguments.show(&Contents::of(&loaded, catalog.is_some() || loaded.header.town == demo::lindenfurt::NAME))
}

impl Contents {
    fn of(Loaded { header, world, saved_by }: &Loaded, has_own_catalog: bool) -> Self {
        let dynasties = world.dynasties().map(|dynasty| Dynasty {
            head: Person::of(world, dynasty.head),
            members: dynasty.members.len(),
            name: dynasty.name,
        });
        let mut buildings: Vec<_> = world.building_views().collect();
        buildings.sort_by_key(|building| building.id);
        let buildings = buildings.into_iter().map(|building| Building {
            id: building.id,
            type_number: building.building_type.0,
            type_name: has_own_catalog.then_some(building.type_name),
            owner: Person::of(world, building.owner),
            workers: building.workers.len(),
            name: building.name,
        });
        let offices = world
            .offices()
            .iter()
            .filter(|office| office.state != OfficeState::NOT_SET_UP || office.holder != Id::NONE);
        let players =
            world.citizens().filter(|citizen| citizen.kind.is_human() || *saved_by == Some(citizen.id));
        Self {
            kind: if header.is_saved_game() { "network save" } else { "town" },
            version: format!("{:#X}", header.version),
            town: header.town.clone(),
            title: header.title.clone(),
            year: world.clock().year(),
            time: world.clock(),
            id_counter: world.id_counter(),
            persons: world.persons().count(),
            objects: world.object_count(),
            players: players.filter_map(|player| Person::of(world, Some(player.id))).collect(),
            dynasties: dynasties.collect(),
            buildings: buildings.collect(),
            offices: offices.map(|office| OfficeRow::of(world, office)).collect(),
        }
    }
}

impl Person {
    fn of(world: &World, id: Option<Id>) -> Option<Self> {
        let citizen = world.citizen(id?)?;
        let name = format!("{} {}", citizen.first_name, citizen.family_name).trim().to_owned();
        // Unlike the citizen's own figure, this one does not depend on the catalog.
        Some(Self { id: citizen.id, name, money: world.stock_of(citizen.id, world.local_currency()) })
    }
}

impl OfficeRow {
    fn of(world: &World, office: &Office) -> Self {
        let state = match office.state {
            OfficeState::NOT_SET_UP | OfficeState::HELD => "held",
            OfficeState::CHALLENGED => "challenged",
            OfficeState::OPEN => "open",
            OfficeState::CLOSED => "closed",
            _ => "unknown",
        };
        let holder = Person::of(world, office.holder.some());
        Self { number: office.number.0, kind: office.kind.0, state, holder, candidates: office.candidates }
    }
}

fn named(person: &Option<Person>) -> String {
    person
        .as_ref()
        .map_or("-".to_owned(), |Person { id, name, .. }| format!("{name} ({id})").trim().to_owned())
}

impl fmt::Display for Contents {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "File     {}, version {}", self.kind, self.version)?;
        writeln!(out, "Town     {}", self.town)?;
        if !self.title.is_empty() {
            writeln!(out, "Title    {}", self.title)?;
        }
        writeln!(out, "Date     {} ({})", self.year, self.time)?;
        writeln!(
            out,
            "Records  {} persons, {} buildings, {} objects; next id {}",
            self.persons,
            self.buildings.len(),
            self.objects,
            self.id_counter
        )?;
        let players = self
            .players
            .iter()
            .map(|player| [player.id.to_string(), player.name.clone(), player.money.to_string()]);
        table(out, "Players", ["Id", "Name", "Money"], players)?;
        let dynasties = self.dynasties.iter().map(|Dynasty { name, head, members }| {
            [
                name.clone(),
                named(head),
                members.to_string(),
                head.as_ref().map_or(0, |head| head.money).to_string(),
            ]
        });
        table(out, "Dynasties", ["Name", "Head", "Members", "Money"], dynasties)?;
        let buildings = self.buildings.iter().map(|building| {
            let kind = format!(
                "{:#04X} {}",
                building.type_number,
                building.type_name.as_deref().unwrap_or_default()
            );
            [
                building.id.to_string(),
                building.name.clone(),
                kind,
                named(&building.owner),
                building.workers.to_string(),
            ]
        });
        table(out, "Buildings", ["Id", "Name", "Type", "Owner", "Workers"], buildings)?;
        let offices = self.offices.iter().map(|OfficeRow { number, kind, state, holder, candidates }| {
            [number.to_string(), kind.to_string(), (*state).to_owned(), named(holder), candidates.to_string()]
        });
        table(out, "Offices", ["Number", "Kind", "State", "Holder", "Candidates"], offices)
    }
}
