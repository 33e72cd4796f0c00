//! The evidence market and the regulars' table (commands.md, section 10; guards.md, section 5).

use super::context::{Context, Inspection, require};
use super::{Outcome, Rejection, evidence_market, regulars_table};
use crate::wire::Frame;
use crate::world::{BuildingSlot, Id, Kind, ObjectSlot, ObjectType, Refusal, World, object, person};

const DAYS_BETWEEN_CLEARINGS: i32 = 2;

fn fitting(world: &World, building: Id, fitting: ObjectType) -> Result<(BuildingSlot, ObjectSlot), Refusal> {
    let building = world.find_building(building).ok_or(Refusal::NoBuilding)?;
    Ok((building, world.find_deep(building, fitting).ok_or(Refusal::NoObject)?))
}

/// Replaces the first `old`, if there is one.
fn replace_first<const N: usize>(mut ids: [Id; N], old: Id, new: Id) -> Option<[Id; N]> {
    *ids.iter_mut().find(|id| **id == old)? = new;
    Some(ids)
}

/// The evidence market, and the offers that a purchase leaves in it.
fn check_evidence(world: &World, frame: &Frame) -> Result<(ObjectSlot, Option<[Id; 3]>), Rejection> {
    use evidence_market::{BUILDING, BUY, CLEAR, OFFER, OPERATION};
    let (_, market) = fitting(world, frame.get(BUILDING), ObjectType::EVIDENCE_MARKET)?;
    match frame.get(OPERATION) {
        CLEAR => {
            let days = world.clock().day.wrapping_sub(world.get(market, object::EVIDENCE_DAY));
            require(days >= DAYS_BETWEEN_CLEARINGS, Refusal::TooSoon).map(|()| (market, None))
        }
        BUY => {
            let left = replace_first(world.get(market, object::EVIDENCE_OFFERS), frame.get(OFFER), Id::NONE);
            Ok((market, Some(left.ok_or(Refusal::NotOnOffer)?)))
        }
        _ => Err(Rejection::UnknownOrder),
    }
}

pub(super) fn guard_evidence(inspection: &mut Inspection<'_>) -> Outcome {
    check_evidence(inspection.world, inspection.frame).map(drop)
}

pub(super) fn evidence(context: &mut Context<'_>) -> Outcome {
    use evidence_market::{BUY, BUYER, CLEAR, OPERATION};
    match context.frame.get(OPERATION) {
        BUY => _ = context.person(BUYER)?,
        CLEAR => {}
        _ => return Ok(()),
    }
    match check_evidence(context.world, context.frame)? {
        (market, Some(left)) => context.world.set(market, object::EVIDENCE_OFFERS, left),
        (market, None) => context.world.clear_evidence_market(market),
    }
    Ok(())
}

/// The table, and who sits at it after this frame.
fn check_regulars(world: &World, frame: &Frame) -> Result<(ObjectSlot, [Id; 4]), Rejection> {
    use regulars_table::{BUILDING, CLEAR, JOIN, LEAVE, OPERATION, PERSON};
    let (inn, table) = fitting(world, frame.get(BUILDING), ObjectType::REGULARS_TABLE)?;
    let (places, guest) = (world.get(table, object::REGULARS), frame.get(PERSON));
    let places = match frame.get(OPERATION) {
        JOIN => {
            require(!places.contains(&guest), Refusal::AlreadySeated)?;
            replace_first(places, Id::NONE, guest).ok_or(Refusal::TableFull)?
        }
        LEAVE => replace_first(places, guest, Id::NONE).ok_or(Refusal::NotSeated)?,
        CLEAR => {
            let is_alive =
                |owner| world.get(owner, person::ALIVE) != 0 && world.get(owner, person::KIND) != Kind::DEAD;
            let landlord =
                world.owner(inn).filter(|&owner| Some(owner) != world.town_person() && is_alive(owner));
            require(landlord.is_none(), Refusal::InnHasOwner)?;
            places.map(|seated| if seated == guest { Id::NONE } else { seated })
        }
        _ => return Err(Rejection::UnknownOrder),
    };
    Ok((table, places))
}

pub(super) fn guard_regulars(inspection: &mut Inspection<'_>) -> Outcome {
    check_regulars(inspection.world, inspection.frame).map(drop)
}

pub(super) fn regulars(context: &mut Context<'_>) -> Outcome {
    let (table, places) = check_regulars(context.world, context.frame)?;
    context.world.set(table, object::REGULARS, places);
    Ok(())
}
