//! Events, crimes and cutscenes, of which the server keeps only the counters (commands.md, section 10).

use super::context::{Context, Inspection, require};
use super::{Outcome, claim_members, numbered};
use crate::wire::Frame;
use crate::world::{Counter, Id, Refusal, World, person};

fn number(context: &mut Context<'_>, counter: Counter) -> Outcome {
    context.share_counter(counter, numbered::NUMBER);
    context.world.advance(counter);
    Ok(())
}

pub(super) fn number_event(context: &mut Context<'_>) -> Outcome {
    number(context, Counter::Event)
}

pub(super) fn number_crime(context: &mut Context<'_>) -> Outcome {
    number(context, Counter::Crime)
}

pub(super) fn number_cutscene(context: &mut Context<'_>) -> Outcome {
    context.draw(numbered::SEED, u32::MAX);
    number(context, Counter::Cutscene)
}

fn check_claim(world: &World, frame: &Frame) -> Outcome {
    let cutscene = frame.get(claim_members::CUTSCENE).some().ok_or(Refusal::NoCutscene)?;
    let members = frame.get(claim_members::MEMBERS).into_iter().filter_map(|id| world.find_person(id));
    let mut humans = members.filter(|&member| world.get(member, person::KIND).is_human());
    let are_free = humans.all(|human| [Id::NONE, cutscene].contains(&world.get(human, person::CUTSCENE)));
    require(are_free, Refusal::InOtherCutscene)
}

pub(super) fn guard_claim(inspection: &mut Inspection<'_>) -> Outcome {
    check_claim(inspection.world, inspection.frame)
}

pub(super) fn claim(context: &mut Context<'_>) -> Outcome {
    let Context { world, frame, .. } = context;
    check_claim(world, frame)?;
    for id in frame.get(claim_members::MEMBERS) {
        if let Some(member) = world.find_person(id) {
            world.set(member, person::CUTSCENE, frame.get(claim_members::CUTSCENE));
        }
    }
    Ok(())
}
