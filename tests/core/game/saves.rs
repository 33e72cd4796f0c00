use gildehall::game::{Plan, SaveRecord};
use gildehall::session::HubEvent;
use gildehall::wire::system::{self, SystemKind};
use gildehall::wire::{Frame, text};

use super::leaving::systems;
use crate::bench::{Bench, SECOND, library, policy, system, types};

fn autosaving(seats: u8) -> Bench {
    let mut policy = policy(seats);
    policy.rules.autosave = true;
    Bench::playing(policy, false)
}

fn orders(frames: &[Frame]) -> Vec<(i32, String)> {
    let orders = frames.iter().filter(|frame| SystemKind::of(frame) == Some(SystemKind::SAVE_REQUEST));
    orders.map(|order| (order.get(system::ARGUMENT), text::decode(&order.get(system::SAVE_TITLE)))).collect()
}

/// Does what the games of `clients` do on a save order, in that order, and returns what the server noted.
fn save(bench: &mut Bench, clients: &[usize]) -> SaveRecord {
    bench.events.clear();
    clients.iter().for_each(|&client| bench.send(client, system(SystemKind::SYNC)));
    for &client in clients {
        bench.send(
            client,
            SystemKind::SAVE_TOKEN
                .to_frame(5000 + client as i32)
                .with(system::SAVE_TOKEN, 100 + client as u32),
        );
    }
    assert_eq!(bench.events, [], "the files are written only after the second sync");
    clients.iter().for_each(|&client| bench.send(client, system(SystemKind::SYNC)));
    let Some(HubEvent::Saved(save)) = bench.events.pop() else { panic!("no save was noted") };
    save
}

#[test]
fn the_daily_save_is_noted_so_that_a_later_lobby_can_announce_it() {
    let mut bench = autosaving(2);
    bench.wait(20 * SECOND);
    assert_eq!(orders(&bench.take(1)), [(0, "AUTOSAVE".to_owned())]);
    let save = save(&mut bench, &[1, 0]);
    assert_eq!((save.players.join(" "), save.is_complete), ("Hedda Gero".to_owned(), true));
    bench.wait(1000 * SECOND);
    assert_eq!(orders(&bench.take(1)), []);

    let later = Bench::with(policy(8), library(), Plan::Resume(save)).hub.game().description("");
    let saved = later.saved.unwrap();
    assert_eq!(
        (later.seats, saved.name.as_str(), saved.identity),
        (2, "AUTOSAVE", [101, 100, 0, 0, 0, 0, 0, 0])
    );
}

#[test]
fn of_several_autosave_requests_one_is_relayed() {
    let mut bench = autosaving(2);
    bench.send(0, system(SystemKind::SAVE_REQUEST));
    bench.send(1, system(SystemKind::SAVE_REQUEST));
    assert_eq!(types(&bench.take(1)), [0x20, 1]);
    save(&mut bench, &[0, 1]);
    bench.wait(20 * SECOND);
    assert_eq!(orders(&bench.take(0)).len(), 1, "the server adds none of its own");
}

#[test]
fn a_save_waits_while_a_sync_is_pending() {
    let mut bench = Bench::playing(policy(2), false);
    bench.send(0, system(SystemKind::SYNC));
    assert_eq!(bench.hub.order(bench.now, |game| game.request_save()).unwrap(), "QUICKSAVE");
    bench.wait(SECOND);
    assert_eq!(bench.take(1), []);
    bench.send(1, system(SystemKind::SYNC));
    assert_eq!(orders(&bench.take(1)), [(1, "QUICKSAVE".to_owned())]);
}

#[test]
fn after_a_leave_the_server_uses_another_slot_and_stands_in_for_the_leaver() {
    let mut bench = autosaving(3);
    bench.cut(2);
    bench.wait(20 * SECOND);
    assert_eq!(orders(&bench.take(0)), [(99, "GILDE_SAVEGAME_99".to_owned())]);
    assert!(!save(&mut bench, &[0, 1]).is_complete);
    let (sync, token) = ((SystemKind::SYNC, 0), SystemKind::SAVE_TOKEN);
    assert_eq!(
        systems(&bench.take(0)),
        [sync, (token, 5000), (token, 5002), (token, 5001), (SystemKind::PLAYER_COUNT, 2), sync]
    );
}
