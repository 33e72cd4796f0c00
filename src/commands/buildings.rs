//! Building, selling and demolishing (commands.md, section 7).

use super::context::{Context, Inspection, require};
use super::{Outcome, create_building, demolish, erect_building, set_home, set_owner, upgrade};
use crate::world::{BuildingClass, Refusal, building};

pub(super) fn create(context: &mut Context<'_>) -> Outcome {
    use create_building::{FLAGS, HAS_TYPE_DATA, OWNER, STAMP, TYPE, TYPE_DATA};
    context.stamp(STAMP);
    let owner = context.resolve_optional(OWNER).map(|_| context.person(OWNER)).transpose()?;
    let building = context.world.create_building(context.frame.get(TYPE), owner)?;
    context.remember(building);
    context.world.set(building, building::FLAGS, context.frame.get(FLAGS));
    if context.frame.get(HAS_TYPE_DATA) != 0 {
        context.world.set_type_data(building, context.frame.get(TYPE_DATA));
    }
    Ok(())
}

pub(super) fn erect(context: &mut Context<'_>) -> Outcome {
    use erect_building::{OWNER, STAMP, TYPE};
    let owner = context.person(OWNER)?;
    context.stamp(STAMP);
    let building = context.world.create_building(context.frame.get(TYPE), Some(owner))?;
    context.remember(building);
    Ok(())
}

pub(super) fn hand_over(context: &mut Context<'_>) -> Outcome {
    use set_owner::{BUILDING, OWNER, PROPRIETOR};
    let (building, proprietor, owner) =
        (context.building(BUILDING)?, context.person(PROPRIETOR)?, context.person(OWNER)?);
    context.world.set_owner(building, Some(proprietor), Some(owner));
    Ok(())
}

pub(super) fn guard_sale(inspection: &mut Inspection<'_>) -> Outcome {
    let Inspection { world, frame, .. } = inspection;
    let building = world.find_building(frame.get(set_owner::BUILDING)).ok_or(Refusal::NoBuilding)?;
    require(world.get(building, building::FLAGS) & building::FLAG_FOR_SALE != 0, Refusal::NotForSale)
}

pub(super) fn move_in(context: &mut Context<'_>) -> Outcome {
    let (home, person) = (context.building(set_home::BUILDING)?, context.person(set_home::PERSON)?);
    let world = &mut *context.world;
    if world.building_row(home).class == BuildingClass::TENEMENT {
        require(world.has_vacancy(home), Refusal::HomeFull)?;
        world.count_residents(home, 1);
    }
    if let Some(old_home) =
        world.home(person).filter(|&old| world.building_row(old).class == BuildingClass::TENEMENT)
    {
        world.count_residents(old_home, -1);
    }
    world.set_home(person, Some(home));
    Ok(())
}

pub(super) fn improve(context: &mut Context<'_>) -> Outcome {
    context.stamp(upgrade::STAMP);
    let building = context.building(upgrade::BUILDING)?;
    Ok(context.world.upgrade_building(building)?)
}

pub(super) fn tear_down(context: &mut Context<'_>) -> Outcome {
    let building = context.building(demolish::BUILDING)?;
    context.world.demolish_building(building);
    Ok(())
}
