//! Planting, claiming and felling trees (plants.md, section 3).

use super::Outcome;
use super::context::Context;
use super::set_plant::{CELL, CLAIM, FOREST, JOB, NUMBER, SPECIES};
use crate::world::{Counter, Id};

pub(super) fn run(context: &mut Context<'_>) -> Outcome {
    context.share_counter(Counter::Plant, NUMBER);
    let Ok(forest) = context.building(FOREST) else { return Ok(()) };
    let Context { world, frame, .. } = context;
    let (cell, species) = (frame.get(CELL), frame.get(SPECIES));
    match (frame.get(CLAIM), frame.get(JOB)) {
        (0, Id::NONE) => world.set_plant(forest, cell, species)?,
        // Only clients release a claim, but they need a map for that too.
        (0, _) => _ = world.plant_map(forest)?,
        (_, job) => world.claim_plant(forest, cell, species, job)?,
    }
    Ok(())
}
