//! A player's buildings, and the forest, the graveyard and the laboratory among them.

use super::{Desk, erase, payment};
use crate::commands::placeholder::LAST_BUILDING;
use crate::commands::{
    alchemist_order, entries, erect_building, graveyard_order, hire_alchemist, move_grave, raise_dead,
    set_plant,
};
use crate::demo::buildings::{FOREST, GRAVEYARD, LABORATORY, WORKSHOP};
use crate::demo::goods::{BIRCH, ELIXIR, OAK, TONIC};
use crate::wire::{Frame, FrameType};
use crate::world::alchemy::Recipe;
use crate::world::graveyard::{GraveSize, Graveyard, Plot};
use crate::world::plants::Cell;
use crate::world::{BuildingClass, Id, ObjectType, building};

const BUILDING_PRICE: i32 = 6400;
const GRAVE_PRICE: i32 = 320;
const DOUBLE_GRAVE: GraveSize = GraveSize(1);
const TREES_MAX: usize = 3;
const FOREST_CELLS: u8 = 60;

pub(super) fn build(desk: &mut Desk<'_>) -> Option<()> {
    for trade in [WORKSHOP, FOREST, GRAVEYARD, LABORATORY] {
        let is_in_catalog = desk.world.catalog().building(trade).class != BuildingClass::default();
        if is_in_catalog && desk.own(trade).is_none() {
            let erect = Frame::new(FrameType::ERECT_BUILDING).with(erect_building::OWNER, desk.me);
            desk.send_group(&[
                payment(desk.me, Id::NONE, BUILDING_PRICE),
                erect.with(erect_building::TYPE, trade),
                // A new building keeps the flags of its slot's last one.
                entries::single(FrameType::SET_FIELDS, LAST_BUILDING, building::FLAGS, 0),
            ]);
        }
    }
    Some(())
}

pub(super) fn tend_forest(desk: &mut Desk<'_>) -> Option<()> {
    let forest = desk.own(FOREST)?;
    let trees = desk.world.plant_map(forest).ok()?;
    let order = Frame::new(FrameType::SET_PLANT).with(set_plant::FOREST, desk.world.id_of(forest));
    let set = |cell, species| {
        order.with(set_plant::CELL, cell).with(set_plant::SPECIES, species).with(set_plant::JOB, Id::NONE)
    };
    if let Some(tree) = trees.live().nth(TREES_MAX - 1) {
        if tree.job == Id::NONE {
            desk.send(set(tree.cell, OAK).with(set_plant::CLAIM, 1).with(set_plant::JOB, desk.me));
        }
        desk.send(set(tree.cell, ObjectType::NONE));
    }
    let cell = Cell { x: desk.random.u8(..FOREST_CELLS), y: desk.random.u8(..FOREST_CELLS) };
    let species = desk.random.choice([BIRCH, OAK])?;
    desk.send(set(cell, species));
    Some(())
}

/// Leases a single grave and moves to a double one, or gives that up again.
pub(super) fn deal_in_graves(desk: &mut Desk<'_>) -> Option<()> {
    let (graveyard, building) = own_graveyard(desk)?;
    let me = desk.me;
    let order = |order, size| graveyard_frame(building, order, size).with(graveyard_order::PERSON, me);
    if let Some((number, _)) =
        plots(graveyard, DOUBLE_GRAVE).find(|(_, plot)| graveyard.grave(*plot).holder == me)
    {
        let give_up = order(graveyard_order::SET_HOLDER, DOUBLE_GRAVE).with(graveyard_order::GRAVE, number);
        desk.send(give_up.with(graveyard_order::PERSON, Id::NONE));
        return Some(());
    }
    let is_free = |(_, plot): &(u8, Plot)| graveyard.grave(*plot).holder == Id::NONE;
    let (number, _) = plots(graveyard, GraveSize::SINGLE).find(is_free)?;
    desk.send(order(graveyard_order::OPEN_SIZE, DOUBLE_GRAVE));
    desk.send(order(graveyard_order::LEASE, GraveSize::SINGLE).with(graveyard_order::AMOUNT, GRAVE_PRICE));
    desk.send(
        Frame::new(FrameType::MOVE_GRAVE)
            .with(move_grave::PERSON, me)
            .with(move_grave::BUILDING, building)
            .with(move_grave::SIZE, GraveSize::SINGLE)
            .with(move_grave::GRAVE, number)
            .with(move_grave::TARGET_SIZE, DOUBLE_GRAVE)
            .with(move_grave::PRICE, GRAVE_PRICE),
    );
    Some(())
}

/// Replaces the graveyard's worker with a corpse, and the corpse with a stranger.
pub(super) fn raise_the_dead(desk: &mut Desk<'_>) -> Option<()> {
    let (graveyard, building) = own_graveyard(desk)?;
    let (number, corpse) = plots(graveyard, GraveSize::SINGLE)
        .find_map(|(number, plot)| Some((number, graveyard.places(plot).first()?.corpse.some()?)))?;
    desk.workers(desk.own(GRAVEYARD)?).into_iter().for_each(|worker| desk.send(erase(worker)));
    let job = desk.random.choice(raise_dead::JOBS)?;
    desk.send(
        Frame::new(FrameType::RAISE_DEAD)
            .with(raise_dead::BUILDING, building)
            .with(raise_dead::SIZE, GraveSize::SINGLE)
            .with(raise_dead::GRAVE, number)
            .with(raise_dead::CORPSE, corpse)
            .with(raise_dead::JOB, job),
    );
    let strangers = graveyard_frame(building, graveyard_order::ADD_STRANGERS, GraveSize::SINGLE);
    desk.send(strangers.with(graveyard_order::AMOUNT, 1));
    Some(())
}

/// Hires an alchemist, teaches him a second recipe, and dismisses him.
pub(super) fn direct_alchemist(desk: &mut Desk<'_>) -> Option<()> {
    let laboratory = desk.own(LABORATORY)?;
    let alchemist = desk.world.alchemist(laboratory)?;
    let [tonic, elixir] = [TONIC, ELIXIR].map(|good| Recipe(good.0.into()));
    let order = |order| {
        Frame::new(FrameType::ALCHEMIST_ORDER)
            .with(alchemist_order::ORDER, order)
            .with(alchemist_order::PERSON, alchemist.person)
            .with(alchemist_order::RECIPE, elixir)
    };
    if desk.world.find_person(alchemist.person).is_none() {
        let hire = Frame::new(FrameType::CREATE_ALCHEMIST).with(hire_alchemist::RECIPE, tonic);
        desk.send(hire.with(hire_alchemist::BUILDING, desk.world.id_of(laboratory)));
    } else if alchemist.recipes.contains(&elixir) {
        desk.send(order(alchemist_order::REMOVE_RECIPE));
        desk.send(order(alchemist_order::DISMISS));
    } else {
        desk.send(order(alchemist_order::ADD_RECIPE));
    }
    Some(())
}

fn own_graveyard<'a>(desk: &Desk<'a>) -> Option<(&'a Graveyard, Id)> {
    let building = desk.own(GRAVEYARD)?;
    Some((desk.world.graveyard(building)?, desk.world.id_of(building)))
}

/// The graves of one size with their numbers, if that size is open.
fn plots(graveyard: &Graveyard, size: GraveSize) -> impl Iterator<Item = (u8, Plot)> {
    (0..=u8::MAX).map_while(move |number| Some((number, graveyard.plot(size, number).ok()?)))
}

fn graveyard_frame(building: Id, order: i32, size: GraveSize) -> Frame {
    Frame::new(FrameType::GRAVEYARD_ORDER)
        .with(graveyard_order::BUILDING, building)
        .with(graveyard_order::ORDER, order)
        .with(graveyard_order::SIZE, size)
}
