//! Transfers of money and production (commands.md, section 4; guards.md, sections 1 and 2).

use gildehall::commands::placeholder::LAST_PERSON;
use gildehall::commands::{self, money::*, produce};
use gildehall::demo::goods;
use gildehall::wire::{Frame, FrameType};
use gildehall::world::catalog::object_row;
use gildehall::world::{Id, Kind, ObjectSlot, ObjectType, Refusal, Slot, TownIndex, object};

use crate::rig::*;

cases! {
    TRANSFER_MONEY: money_moves_and_a_new_purse_takes_an_id, a_transfer_is_rejected_unless_the_payer_has_the_money,
        a_missing_receiver_leaves_the_payer_debited, the_funds_guard_sees_the_world_before_the_group;
    TRANSFER_MONEY_WITH_DEBT: a_transfer_with_debt_ignores_failures, debt_needs_a_town_with_a_currency;
    PRODUCE_GOODS: production_makes_as_many_runs_as_the_ingredients_allow, production_is_rejected_for_each_lack,
        an_overfull_stack_runs_the_recipe_backwards, a_recipe_with_a_zero_is_rejected;
}

fn rig() -> Rig {
    let mut rig = Rig::new();
    rig.person(10, Kind::CITIZEN);
    rig.person(11, Kind::CITIZEN);
    rig.purse(10, 500);
    rig
}

fn pay(frame_type: FrameType, payer: i32, receiver: i32, amount: i32) -> Frame {
    Frame::new(frame_type).with(PAYER, Id(payer)).with(RECEIVER, Id(receiver)).with(AMOUNT, amount)
}

fn transfer(payer: i32, receiver: i32, amount: i32) -> Frame {
    pay(FrameType::TRANSFER_MONEY, payer, receiver, amount)
}

fn on_credit(payer: i32, receiver: i32, amount: i32) -> Frame {
    pay(FrameType::TRANSFER_MONEY_WITH_DEBT, payer, receiver, amount)
}

#[test]
fn money_moves_and_a_new_purse_takes_an_id() {
    let mut rig = rig();
    rig.accepts(frame(FrameType::TRANSFER_MONEY, "0B 00 00 00 0A 00 00 00 00 00 00 00 00 C8 00 00 00"), 1);
    assert_eq!((rig.money(10), rig.money(11), rig.list(11)), (300, 200, vec![1000]));

    rig.registers.person = Id(11);
    rig.answers(transfer(LAST_PERSON.0, 10, 200), Ok(()), transfer(11, 10, 200), 0);
    assert_eq!((rig.money(10), rig.list(11)), (500, vec![]));
    rig.accepts(transfer(-1, 10, 7).with(TOWN, TownIndex(1)), 1);
    assert_eq!((rig.money(10), rig.count(10, goods::CROWN)), (500, Some(7)));
    rig.ignores(transfer(-1, -1, 7).with(TOWN, TownIndex(9)));
}

#[test]
fn only_a_transfer_without_a_payer_creates_money() {
    assert_eq!(commands::money_created(&transfer(-1, 10, 7)), Some((Id(10), 7)));
    assert_eq!(
        [transfer(11, 10, 7), on_credit(-1, 10, 7)].map(|f| commands::money_created(&f)),
        [None, None]
    );
}

#[test]
fn a_transfer_is_rejected_unless_the_payer_has_the_money() {
    let mut rig = rig();
    rig.rejects(transfer(10, 11, 1).with(TOWN, TownIndex(4)), Refusal::NoTown);
    rig.rejects(transfer(MISSING.0, 11, 1), Refusal::NoRecord);
    rig.rejects(transfer(11, 10, 0), Refusal::NoStack);
    rig.rejects(transfer(10, 11, 501), Refusal::TooFew);
    rig.rejects(transfer(-1, 11, 1).with(TOWN, TownIndex(2)), Refusal::NoType);
}

#[test]
fn a_missing_receiver_leaves_the_payer_debited() {
    let (mut rig, frame) = (rig(), transfer(10, MISSING.0, 100));
    rig.answers(frame, Err(Refusal::NoRecord.into()), frame, 0);
    assert_eq!(rig.money(10), 400);
}

#[test]
fn the_funds_guard_sees_the_world_before_the_group() {
    let mut rig = rig();
    let payment = frame(FrameType::TRANSFER_MONEY, "FF FF FF FF 0A 00 00 00 00 00 00 00 00 2C 01 00 00");
    rig.guard_passes(payment);
    rig.accepts(payment, 0);
    rig.rejects(payment, Refusal::TooFew);
    assert_eq!(rig.money(10), 200);
    rig.guard_fails(payment, Refusal::TooPoor);

    rig.guard_passes(transfer(-1, MISSING.0, 1));
    rig.guard_passes(transfer(11, 10, 0));
    rig.guard_fails(transfer(MISSING.0, 10, 0), Refusal::NoRecord);
    rig.guard_fails(transfer(-1, 10, 1).with(TOWN, TownIndex(4)), Refusal::NoTown);
    rig.registers.person = Id(10);
    assert_eq!(rig.inspect(transfer(-2, -2, 1)), (Ok(()), transfer(10, -2, 1)));
}

/// objects.md, section 4.2, example 2.
#[test]
fn a_transfer_with_debt_ignores_failures() {
    let mut rig = rig();
    rig.accepts(on_credit(11, -1, 0), 1);
    assert_eq!(rig.list(11), [0; 0]);
    rig.accepts(on_credit(11, MISSING.0, 30), 1);
    assert_eq!(rig.money(11), -30);
    rig.accepts(on_credit(MISSING.0, 11, 30), 0);
    assert_eq!(rig.count(11, goods::PENNY), Some(0));
    rig.accepts(transfer(11, -1, 0), 0);
    assert_eq!(rig.list(11), [0; 0]);
    rig.accepts(on_credit(11, 1, 5), 2);
    assert_eq!((rig.list(11), rig.list(1)), (vec![1002], vec![1003]));
}

#[test]
fn debt_needs_a_town_with_a_currency() {
    let mut rig = rig();
    rig.rejects(on_credit(10, 11, 1).with(TOWN, TownIndex(4)), Refusal::NoTown);
    rig.rejects(on_credit(10, 11, 1).with(TOWN, TownIndex(2)), Refusal::NoCurrency);
    rig.ignores(on_credit(-1, 11, 1).with(TOWN, TownIndex(2)));
}

/// Person 10 owns store 300, whose stacks hold 40.
pub fn workshop(mut rig: Rig, kind: Kind, store_type: ObjectType) -> Rig {
    rig.person(10, kind);
    rig.building(20, SHED, 10);
    let store = rig.object(300, 20, store_type, 2);
    rig.world.set(store, object::STACKS, 4);
    rig.world.set(store, object::OUTPUT_STACKS, 4);
    rig
}

fn make(product: ObjectType, runs: i32) -> Frame {
    let frame = Frame::new(FrameType::PRODUCE_GOODS).with(produce::STORE, Id(300));
    frame.with(produce::PRODUCT, product).with(produce::RUNS, runs)
}

#[test]
fn production_makes_as_many_runs_as_the_ingredients_allow() {
    let mut rig = workshop(Rig::new(), Kind::CITIZEN, goods::STORE);
    rig.object(301, 300, PART_A, 11);
    rig.object(302, 300, PART_B, 8);
    let [request, answer] = ["00 00 00 00", "E8 03 00 00"]
        .map(|stamp| frame(FrameType::PRODUCE_GOODS, &format!("2C 01 00 00 C1 01 0A 00 00 00 {stamp}")));
    assert_eq!(rig.send(request), (Ok(()), answer));
    assert_eq!([PART_A, PART_B, PRODUCT].map(|good| rig.count(300, good)), [Some(1), Some(3), Some(16)]);
    assert_eq!((rig.list(300), rig.registers.object), (vec![301, 302, 1000], Id(0)));

    // A general store gets no unit to keep the stack's place, and a human's materials are held back.
    let mut rig = workshop(Rig::new(), Kind::HUMAN, goods::SHELF);
    rig.accepts(make(goods::LOG, 3), 1);
    assert_eq!((rig.count(300, goods::LOG), rig.world.get(rig.thing(1000), object::RESERVE)), (Some(6), 4));
    rig.accepts(make(goods::LOG, 99), 0);
    assert_eq!(rig.count(300, goods::LOG), Some(40));
}

#[test]
fn production_is_rejected_for_each_lack() {
    let mut rig = workshop(Rig::new(), Kind::CITIZEN, goods::STORE);
    rig.building(30, SHED, -1);
    rig.object(310, 30, goods::STORE, 2);
    rig.object(311, 20, goods::IMPORTS, 2);
    rig.rejects(make(ObjectType(0x2DC), 1), Refusal::NoType);
    rig.rejects(make(PRODUCT, 1).with(produce::STORE, MISSING), Refusal::NoObject);
    rig.rejects(make(PRODUCT, 1).with(produce::STORE, Id(311)), Refusal::NotAWorkshopStore);
    rig.rejects(make(PRODUCT, 1).with(produce::STORE, Id(310)), Refusal::NoOwner);
    rig.rejects(make(PRODUCT, 1), Refusal::NothingToProduce);

    rig.object(301, 300, goods::LOG, 5);
    rig.fill_objects(ObjectSlot::COUNT);
    rig.answers(make(goods::PLANK, 1), Err(Refusal::ObjectsFull.into()), make(goods::PLANK, 1), 0);
    assert_eq!(rig.count(300, goods::LOG), Some(4));
}

#[test]
fn an_overfull_stack_runs_the_recipe_backwards() {
    let mut rig = workshop(Rig::new(), Kind::CITIZEN, goods::STORE);
    rig.object(301, 300, PART_A, 11);
    rig.object(302, 300, PRODUCT, 47);
    rig.answers(make(PRODUCT, 10), Err(Refusal::NoStack.into()), make(PRODUCT, 10), 0);
    assert_eq!([PART_A, PRODUCT].map(|good| rig.count(300, good)), [Some(15), Some(47)]);
}

#[test]
fn a_recipe_with_a_zero_is_rejected() {
    let mut tables = Tables::new();
    tables.recipe(PRODUCT, 3, [(0, PART_A), (1, PART_B)]);
    let mut rig = workshop(Rig::with(tables.catalog()), Kind::CITIZEN, goods::STORE);
    rig.object(301, 300, PART_A, 11);
    rig.rejects(make(PRODUCT, 1), Refusal::BadRecipe);
    rig.rejects(make(WARE, 1), Refusal::BadRecipe);
}

#[test]
fn production_is_rejected_when_a_repeated_ingredient_is_used_up() {
    let mut tables = Tables::new();
    tables.object(PRODUCT, object_row::AMOUNTS, [1, 1, 0, 1]);
    tables.object(PRODUCT, object_row::INGREDIENTS, [PART_A, PART_A, ObjectType::NONE, PART_A]);
    let mut rig = workshop(Rig::with(tables.catalog()), Kind::CITIZEN, goods::STORE);
    rig.object(301, 300, PART_A, 2);
    rig.answers(make(PRODUCT, 1), Err(Refusal::NoStack.into()), make(PRODUCT, 1), 0);
    assert_eq!(rig.list(300), [0; 0]);
}
