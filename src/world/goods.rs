//! Counts, money and capacity (objects.md, sections 4.2 and 8).

use super::{Id, ObjectClass, ObjectSlot, ObjectType, PersonSlot, Record, Refusal, World, object, person};

const CARRIED_COUNT_MAX: i32 = 3;
const CARRIED_STACKS_MAX: usize = 6;

impl World {
    #[inline]
    pub fn count(&self, stack: ObjectSlot) -> i32 {
        self.get(stack, object::COUNT)
    }

    /// Returns the new count.
    #[inline]
    pub fn add_to_count(&mut self, stack: ObjectSlot, amount: i32) -> i32 {
        let count = self.count(stack).wrapping_add(amount);
        // No index depends on a count.
        object::COUNT.write(self.state.image_mut(stack.into()), count);
        count
    }

    /// Adds to the holder's stack, or creates one.
    pub fn add_goods(&mut self, holder: Id, good: ObjectType, amount: i32) -> Result<(), Refusal> {
        let record = self.look_up(holder).ok_or(Refusal::NoRecord)?;
        match self.stack(record, good) {
            Some(stack) => _ = self.add_to_count(stack, amount),
            None => _ = self.create_object(holder, good, amount)?,
        }
        Ok(())
    }

    /// Takes from the holder's stack if it is large enough, and removes the stack once it is used up.
    pub fn subtract_goods(&mut self, holder: Id, good: ObjectType, amount: i32) -> Result<(), Refusal> {
        let record = self.look_up(holder).ok_or(Refusal::NoRecord)?;
        let stack = self.stack(record, good).ok_or(Refusal::NoStack)?;
        if self.count(stack) < amount {
            return Err(Refusal::TooFew);
        }
        if self.add_to_count(stack, amount.wrapping_neg()) <= 0 {
            self.remove_object(stack);
        }
        Ok(())
    }

    /// Takes from the holder's stack whatever it holds. Without one, even an amount of 0 takes an id.
    pub fn subtract_allowing_debt(
        &mut self,
        holder: Id,
        good: ObjectType,
        amount: i32,
    ) -> Result<(), Refusal> {
        let record = self.look_up(holder).ok_or(Refusal::NoRecord)?;
        let stack = self.stack(record, good).map_or_else(|| self.create_object(holder, good, 0), Ok)?;
        if self.add_to_count(stack, amount.wrapping_neg()) == 0 {
            self.remove_object(stack);
        }
        Ok(())
    }

    pub fn money_held(&self, holder: impl Into<Record>, currency: ObjectType) -> i32 {
        if self.catalog.object(currency).class != ObjectClass::MONEY {
            return 0;
        }
        let purses = self.members(holder).filter(|&member| self.type_of(member) == currency);
        purses.fold(0, |sum, purse| sum.wrapping_add(self.count(purse)))
    }

    /// What can be taken from a stack. In a store the last unit only keeps the stack's place.
    pub fn stock(&self, container: ObjectSlot, stack: ObjectSlot) -> i32 {
        self.count(stack).wrapping_sub(self.type_of(container).is_store().into())
    }

    pub fn stack_capacity(&self, container: ObjectSlot) -> i32 {
        match (self.type_of(container), self.count(container)) {
            (ObjectType::CARGO_HOLD, size) => size.wrapping_add(2).wrapping_mul(5),
            (_, 3) => 80,
            (_, size) => size.wrapping_mul(20),
        }
    }

    /// How many of `wanted` fit into a store or a cargo hold. An overfull stack gives a negative number.
    pub fn room_in_store(&self, container: ObjectSlot, good: ObjectType, wanted: i32) -> i32 {
        let Some(building) = self.enclosing_building(container) else { return 0 };
        let capacity = self.stack_capacity(container);
        if let Some(stack) = self.stack(container, good) {
            return wanted.min(capacity.wrapping_sub(self.stock(container, stack)));
        }
        let is_divided = self.type_of(container) == ObjectType::DIVIDED_STORE;
        let is_concession = self.building_row(building).class.is_concession();
        let is_output = |class: ObjectClass| {
            is_divided && (!class.is_material() || is_concession && class == ObjectClass::INTERMEDIATE)
        };
        let side = is_output(self.catalog.object(good).class);
        let allowed = self.get(container, if side { object::OUTPUT_STACKS } else { object::STACKS });
        let used = self.members(container).filter(|&stack| is_output(self.class_of(stack)) == side).count();
        if used < usize::from(allowed) { wanted.min(capacity) } else { 0 }
    }

    /// How many of `wanted` a person can carry.
    pub fn room_on_person(&self, carrier: PersonSlot, good: ObjectType, wanted: i32) -> i32 {
        let class = self.catalog.object(good).class;
        if class == ObjectClass::MONEY {
            return wanted;
        }
        let is_forbidden = good.is_weapon() && self.get(carrier, person::KIND).is_human();
        if is_forbidden || good.is_never_carried() || !class.is_carriable() {
            return 0;
        }
        if let Some(carried) = self.stack(carrier, good).map(|stack| self.count(stack)) {
            let overflows = carried.wrapping_add(wanted) > CARRIED_COUNT_MAX;
            return if overflows { CARRIED_COUNT_MAX.wrapping_sub(carried) } else { wanted }.max(0);
        }
        let stacks = self.members(carrier).filter(|&stack| self.class_of(stack) != ObjectClass::MONEY);
        if stacks.count() < CARRIED_STACKS_MAX { wanted.clamp(0, CARRIED_COUNT_MAX) } else { 0 }
    }

    /// The first weapon that a person holds, unless it is out of ammunition (alchemy.md, section 6.2).
    pub fn carried_weapon(&self, carrier: PersonSlot) -> Option<ObjectType> {
        let weapon = self.members(carrier).find(|&member| self.type_of(member).is_weapon())?;
        let is_spent =
            self.type_of(weapon).ammunition().is_some() && self.get(weapon, object::USES_LEFT) <= 0;
        (!is_spent).then(|| self.type_of(weapon))
    }
}
