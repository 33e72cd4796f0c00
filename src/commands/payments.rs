//! Transfers of money (commands.md, section 4).

use super::Outcome;
use super::context::{Context, Inspection, require};
use super::money::{AMOUNT, PAYER, RECEIVER, STAMP, TOWN};
use crate::wire::Frame;
use crate::world::{Id, ObjectType, Refusal, World};

/// The town is not looked at if the money neither comes from anybody nor goes anywhere.
fn currency(world: &World, frame: &Frame) -> Result<ObjectType, Refusal> {
    match (frame.get(PAYER), frame.get(RECEIVER)) {
        (Id::NONE, Id::NONE) => Ok(ObjectType::NONE),
        _ => world.currency(frame.get(TOWN)),
    }
}

/// If the receiver cannot take the money, the payer stays debited.
pub(super) fn transfer(context: &mut Context<'_>) -> Outcome {
    context.stamp(STAMP);
    let (currency, amount) = (currency(context.world, context.frame)?, context.frame.get(AMOUNT));
    if let Some(payer) = context.resolve_optional(PAYER) {
        context.world.subtract_goods(payer, currency, amount)?;
    }
    if let Some(receiver) = context.resolve_optional(RECEIVER) {
        context.world.add_goods(receiver, currency, amount)?;
    }
    Ok(())
}

pub(super) fn transfer_with_debt(context: &mut Context<'_>) -> Outcome {
    context.stamp(STAMP);
    let (currency, amount) = (currency(context.world, context.frame)?, context.frame.get(AMOUNT));
    require(context.frame.get(PAYER) == Id::NONE || currency != ObjectType::NONE, Refusal::NoCurrency)?;
    if let Some(payer) = context.resolve_optional(PAYER) {
        _ = context.world.subtract_allowing_debt(payer, currency, amount);
    }
    if let Some(receiver) = context.resolve_optional(RECEIVER) {
        _ = context.world.add_goods(receiver, currency, amount);
    }
    Ok(())
}

pub(super) fn guard(inspection: &mut Inspection<'_>) -> Outcome {
    let currency = currency(inspection.world, inspection.frame)?;
    let Some(payer) = inspection.resolve_optional(PAYER)? else { return Ok(()) };
    let held = inspection.world.money_held(payer, currency);
    require(held.wrapping_sub(inspection.frame.get(AMOUNT)) >= 0, Refusal::TooPoor)
}
