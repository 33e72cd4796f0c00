//! The three graveyard frames (graveyard.md, sections 5 to 7).

use super::context::{Context, require};
use super::{Outcome, Rejection, graveyard_order, move_grave, raise_dead};
use crate::world::Refusal;
use crate::world::graveyard::{Grave, GraveSize, Place};

pub(super) fn order(context: &mut Context<'_>) -> Outcome {
    use graveyard_order::{
        ADD_STRANGERS, AMOUNT, BUILDING, BURY, CHANGE_CONDITION, EXTEND, GRAVE, LEASE, OPEN_SIZE, ORDER,
        PERSON, SEED, SET_HOLDER, SIZE, STAMP,
    };
    context.stamp(STAMP);
    context.draw_seed(SEED);
    let (building, person) = (context.building(BUILDING)?, context.person(PERSON));
    let Context { world, frame, .. } = context;
    let (size, amount, burial_day) = (frame.get(SIZE), frame.get(AMOUNT), world.clock().day);
    let own_grave = person.map(|person| world.grave_of(person));
    let graveyard = world.usable_graveyard(building)?;
    let named_plot = graveyard.plot(size, frame.get(GRAVE));
    match frame.get(ORDER) {
        BURY => {
            let (Grave { holder: corpse, lineage }, plot) = (own_grave?, named_plot?);
            require(graveyard.grave(plot).lineage == lineage, Refusal::OtherLineage)?;
            graveyard.bury(plot, Place { corpse, burial_day });
        }
        LEASE => {
            let (grave, plot) = (own_grave?, graveyard.first_free(size)?);
            graveyard.lease(plot, grave);
            world.pay_for_grave(building, person?, amount, plot);
        }
        EXTEND => world.pay_for_grave(building, person?, amount, named_plot?),
        SET_HOLDER => {
            let plot = named_plot?;
            graveyard.set_grave(plot, frame.get(PERSON).some().map_or(Ok(Grave::FREE), |_| own_grave)?);
        }
        OPEN_SIZE => person.and_then(|_| graveyard.open_up_to(size))?,
        CHANGE_CONDITION => _ = named_plot?,
        ADD_STRANGERS => {
            require(amount >= 1, Refusal::NoStrangers)?;
            graveyard.first_free(GraveSize::SINGLE)?;
            world.bury_strangers(building, amount);
        }
        _ => return Err(Rejection::UnknownOrder),
    }
    Ok(())
}

pub(super) fn relocate(context: &mut Context<'_>) -> Outcome {
    use move_grave::{BUILDING, GRAVE, PERSON, PRICE, SIZE, STAMP, TARGET_SIZE};
    let (person, building) = (context.person(PERSON)?, context.building(BUILDING)?);
    let lineage = context.world.grave_of(person).lineage;
    let graveyard = context.world.usable_graveyard(building)?;
    let source = graveyard.plot(context.frame.get(SIZE), context.frame.get(GRAVE))?;
    require(graveyard.grave(source).lineage == lineage, Refusal::OtherLineage)?;
    let target = graveyard.first_free(context.frame.get(TARGET_SIZE))?;
    graveyard.move_grave(source, target);
    context.stamp(STAMP);
    context.world.pay_for_grave(building, person, context.frame.get(PRICE), target);
    Ok(())
}

/// The game relays three kinds of failure. Clients then do nothing either.
pub(super) fn raise(context: &mut Context<'_>) -> Outcome {
    use raise_dead::{BUILDING, CORPSE, GRAVE, JOB, JOBS, SEED, SIZE, STAMP};
    context.stamp(STAMP);
    context.draw_seed(SEED);
    if !JOBS.contains(&context.frame.get(JOB)) {
        return Ok(());
    }
    let Ok(building) = context.building(BUILDING) else { return Ok(()) };
    let Ok(graveyard) = context.world.usable_graveyard(building) else { return Ok(()) };
    let size = context.frame.get(SIZE);
    match graveyard.plot(size, context.frame.get(GRAVE)) {
        Err(Refusal::GraveSizeClosed) if size.exists() => Ok(()),
        plot => Ok(context.world.raise_dead(building, plot?, context.frame.get(CORPSE))?),
    }
}
