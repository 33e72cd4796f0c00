//! The frames that change offices (offices.md, sections 3 to 6).

use super::context::{Context, Inspection};
use super::{Outcome, candidacy, custody, office_action, swap_offices};
use crate::wire::Frame;
use crate::world::offices::{Appointment, Candidacy, OfficeNumber};

fn application(frame: &Frame) -> Candidacy {
    use candidacy::{CANDIDATE, FIRST_OFFICE, KIND, SECOND_OFFICE};
    Candidacy {
        candidate: frame.get(CANDIDATE),
        first: frame.get(FIRST_OFFICE),
        second: Some(frame.get(SECOND_OFFICE)).filter(|&office| office != OfficeNumber::NONE),
        kind: frame.get(KIND),
    }
}

pub(super) fn guard_application(inspection: &mut Inspection<'_>) -> Outcome {
    Ok(inspection.world.validate_candidacy(application(inspection.frame))?)
}

pub(super) fn apply(context: &mut Context<'_>) -> Outcome {
    Ok(context.world.apply_candidacy(application(context.frame))?)
}

fn appointment(frame: &Frame) -> Appointment {
    use office_action::{CHALLENGER, HOLDER, OFFICE, STATE};
    Appointment {
        office: frame.get(OFFICE),
        holder: frame.get(HOLDER),
        challenger: frame.get(CHALLENGER),
        state: frame.get(STATE),
    }
}

pub(super) fn guard_action(inspection: &mut Inspection<'_>) -> Outcome {
    if inspection.frame.get(office_action::CHECK) == office_action::UNCONDITIONAL {
        return Ok(());
    }
    Ok(inspection.world.validate_appointment(appointment(inspection.frame))?)
}

pub(super) fn act(context: &mut Context<'_>) -> Outcome {
    Ok(context.world.apply_appointment(appointment(context.frame))?)
}

pub(super) fn swap(context: &mut Context<'_>) -> Outcome {
    use swap_offices::{ACTOR, COST, OFFICES};
    let actor = context.person(ACTOR)?;
    Ok(context.world.swap_offices(actor, context.frame.get(OFFICES), context.frame.get(COST))?)
}

/// The time in custody is not mirrored, but what it does to the prisoner's offices is.
pub(super) fn detain(context: &mut Context<'_>) -> Outcome {
    let prisoner = context.person(custody::PERSON)?;
    match context.frame.get(custody::VACATE) {
        0 => context.world.withdraw_claims(prisoner),
        _ => context.world.remove_from_offices(prisoner),
    }
    Ok(())
}
