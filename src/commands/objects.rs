//! Creating, moving and removing single objects (commands.md, section 5).

use super::context::{Context, require};
use super::{
    Outcome, create_object, move_object, release_stack, remove_cart, remove_object, sermon_topic, spy_report,
};
use crate::world::{ObjectType, Record, Refusal, object};

const SERMON_QUALITY: u8 = 0x40;
const PROGRESS_MAX: u8 = 100;

pub(super) fn relocate(context: &mut Context<'_>) -> Outcome {
    use move_object::{NEW_PARENT, OBJECT, OLD_PARENT};
    context.resolve(OLD_PARENT);
    let old_parent = context.record(OLD_PARENT)?;
    context.resolve(NEW_PARENT);
    let new_parent = context.record(NEW_PARENT)?;
    let id = context.resolve(OBJECT);
    let object = context.world.member(old_parent, id).ok_or(Refusal::NoObject)?;
    Ok(context.world.move_object(object, new_parent)?)
}

pub(super) fn release(context: &mut Context<'_>) -> Outcome {
    use release_stack::{GOOD, STORE};
    context.resolve(STORE);
    let store = context.object(STORE)?;
    require(context.world.type_of(store).is_workshop_store(), Refusal::NotAWorkshopStore)?;
    let stack = context.world.stack(store, context.frame.get(GOOD)).ok_or(Refusal::NoStack)?;
    require(context.world.stock(store, stack) == 0, Refusal::StackNotEmpty)?;
    context.world.remove_object(stack);
    Ok(())
}

pub(super) fn create(context: &mut Context<'_>) -> Outcome {
    use create_object::{PARENT, STAMP, TYPE, TYPE_DATA};
    context.stamp(STAMP);
    let parent = context.resolve(PARENT);
    let object = context.world.create_object(parent, context.frame.get(TYPE), 1)?;
    context.remember(object);
    context.world.set(object, object::TYPE_DATA, context.frame.get(TYPE_DATA));
    Ok(())
}

pub(super) fn remove(context: &mut Context<'_>) -> Outcome {
    use remove_object::{CONTAINER, HOLDER, OBJECT};
    let mut holder = context.record(HOLDER)?;
    let world = &mut *context.world;
    if let (Record::Building(building), Some(id)) = (holder, context.frame.get(CONTAINER).some()) {
        let container = world.descendants(building).find(|&inside| world.id_of(inside) == id);
        holder = container.ok_or(Refusal::NoObject)?.into();
    }
    let object = world.member(holder, context.frame.get(OBJECT)).ok_or(Refusal::NoObject)?;
    world.remove_object(object);
    Ok(())
}

pub(super) fn preach(context: &mut Context<'_>) -> Outcome {
    use sermon_topic::{PARENT, STAMP, TOPIC};
    context.stamp(STAMP);
    let parent = context.resolve(PARENT);
    let topic = context.world.create_object(parent, ObjectType::SERMON_TOPIC, 1)?;
    context.remember(topic);
    context.world.set(topic, object::QUALITY, SERMON_QUALITY);
    context.world.set(topic, object::SERMON, context.frame.get(TOPIC));
    Ok(())
}

pub(super) fn scrap(context: &mut Context<'_>) -> Outcome {
    let cart = context.object(remove_cart::CART)?;
    context.world.remove_from_enclosing_building(cart);
    Ok(())
}

pub(super) fn report(context: &mut Context<'_>) -> Outcome {
    use spy_report::{FINDINGS, KEEPER, PROGRESS, STAMP, SUBJECT, TIME};
    context.stamp(STAMP);
    context.building(SUBJECT)?;
    let keeper = context.building(KEEPER)?;
    let (world, subject) = (&*context.world, context.frame.get(SUBJECT));
    let earlier = world.members(keeper).find(|&report| {
        world.type_of(report) == ObjectType::SPY_REPORT
            && world.get(report, object::REPORT_SUBJECT) == subject
    });
    let report = match earlier {
        Some(report) => report,
        None => {
            let report = context.world.create_object(context.frame.get(KEEPER), ObjectType::SPY_REPORT, 1)?;
            context.remember(report);
            report
        }
    };
    let Context { world, frame, .. } = context;
    world.set(report, object::REPORT_TIME, frame.get(TIME));
    world.set(report, object::REPORT_SUBJECT, subject);
    world.set(report, object::REPORT_FINDINGS, frame.get(FINDINGS));
    world.update(report, object::REPORT_PROGRESS, |old| {
        old.wrapping_add(frame.get(PROGRESS)).min(PROGRESS_MAX)
    });
    Ok(())
}
