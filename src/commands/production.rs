//! Making goods from a recipe (commands.md, section 4).

use super::Outcome;
use super::context::{Context, require};
use super::produce::{PRODUCT, RUNS, STAMP, STORE};
use super::trading::reserve_materials;
use crate::world::{ObjectType, Refusal};

pub(super) fn run(context: &mut Context<'_>) -> Outcome {
    context.stamp(STAMP);
    let product = context.frame.get(PRODUCT);
    require(product.is_in_catalog(), Refusal::NoType)?;
    let store_id = context.resolve(STORE);
    let store = context.object(STORE)?;
    let world = &mut *context.world;
    require(world.type_of(store).is_workshop_store(), Refusal::NotAWorkshopStore)?;
    let owner = world.owner(store).ok_or(Refusal::NoOwner)?;

    let row = *world.catalog().object(product);
    let batch = i32::from(row.batch);
    let mut runs = context.frame.get(RUNS);
    for (ingredient, need) in row.recipe() {
        runs = match world.stack(store, ingredient) {
            Some(stack) => runs.min(world.stock(store, stack).checked_div(need).ok_or(Refusal::BadRecipe)?),
            None => 0,
        };
    }
    let room = world.room_in_store(store, product, batch.wrapping_mul(runs));
    runs = runs.min(room.checked_div(batch).ok_or(Refusal::BadRecipe)?);
    // A negative number goes on and runs the recipe backwards, on clients too.
    require(runs != 0, Refusal::NothingToProduce)?;

    for (ingredient, need) in row.recipe() {
        let stack = world.stack(store, ingredient).ok_or(Refusal::NoStack)?;
        if world.add_to_count(stack, need.wrapping_mul(runs).wrapping_neg()) == 0 {
            world.remove_object(stack);
        }
    }
    let made = batch.wrapping_mul(runs);
    if let Some(stack) = world.stack(store, product) {
        world.add_to_count(stack, made);
        return Ok(());
    }
    let stack = world.create_object(store_id, product, made)?;
    // Unlike a trade, this forgets the unit that keeps the stack's place in a general store.
    if world.type_of(store) == ObjectType::DIVIDED_STORE {
        world.add_to_count(stack, 1);
    }
    reserve_materials(world, stack, Some(owner));
    Ok(())
}
