//! Hiring an alchemist and giving orders (alchemy.md, sections 4 and 5).

use super::context::Context;
use super::{Outcome, Rejection, alchemist_order, hire_alchemist};
use crate::world::alchemy::Recipe;

pub(super) fn hire(context: &mut Context<'_>) -> Outcome {
    use hire_alchemist::{BUILDING, RECIPE, SEED, STAMP};
    context.stamp(STAMP);
    context.draw_seed(SEED);
    let laboratory = context.building(BUILDING)?;
    Ok(context.world.hire_alchemist(laboratory, context.frame.get(RECIPE))?)
}

pub(super) fn order(context: &mut Context<'_>) -> Outcome {
    use alchemist_order::{
        ADD_RECIPE, CHANGE_MOOD, DISMISS, ORDER, PERSON, RECIPE, REMOVE_RECIPE, SET_ABILITY, SET_MASTERY,
        STAMP,
    };
    let (laboratory, alchemist) = context.world.laboratory_of(context.person(PERSON)?)?;
    let recipe = context.frame.get(RECIPE);
    match context.frame.get(ORDER) {
        ADD_RECIPE if alchemist.recipes.contains(&Recipe::UNUSED) => {
            context.stamp(STAMP);
            context.world.add_recipe(laboratory, recipe)?;
        }
        REMOVE_RECIPE => context.world.remove_recipe(laboratory, recipe),
        DISMISS => context.world.dismiss_alchemist(laboratory),
        // A seventh recipe is ignored. Abilities, mood and mastery are not mirrored.
        ADD_RECIPE | SET_ABILITY | CHANGE_MOOD | SET_MASTERY => {}
        _ => return Err(Rejection::UnknownOrder),
    }
    Ok(())
}
