//! The server's side of a quick start: the nearest host, and towns that are only named.

use std::time::Duration;

use gildehall::game::{Plan, Stage, Town};
use gildehall::protocol::{BlockRun, Installation, JoinedBy, Joining, Position, StartToServer, ToServer};
use gildehall::transfer::Blocks;
use gildehall::wire::lobby::{LobbyCommand, Readiness};
use gildehall::wire::start::{self, BLOCK_BYTES, StartFlags};
use gildehall::wire::{Frame, FrameType};

use crate::bench::{Bench, SECOND, TOWN, library, policy};

/// Who is told to upload, among links with these pings and with or without the town.
fn host_among(players: &[(u64, bool)], by: JoinedBy) -> Vec<usize> {
    let mut bench = Bench::new(policy(players.len() as u8));
    for &(_, has_town) in players {
        let towns = has_town.then(|| "AUGSBURG".to_owned()).into_iter().collect();
        let installation = Installation { catalog: Some(library().catalog.sums()), towns, saves: vec![] };
        let client = bench.connect_link(installation);
        bench.say(client, &ToServer::Joining(Joining { by, has_stale_upload: false }));
        bench.link(client).unanswered_pings = Some(Vec::new());
        bench.join(client);
    }
    // Nobody has been pinged yet.
    bench.everybody().for_each(|client| bench.ready(client, Readiness::YES));
    let mut answers = Vec::new();
    for millisecond in 0..=2000 {
        for (client, &(ping, _)) in players.iter().enumerate() {
            let pings = bench.link(client).unanswered_pings.as_mut().unwrap().drain(..);
            answers.extend(pings.map(|number| (millisecond + ping, client, number)));
        }
        for (_, client, number) in answers.extract_if(.., |(due, ..)| *due == millisecond) {
            bench.say(client, &ToServer::Pong(number));
        }
        bench.wait(Duration::from_millis(1));
    }
    let is_order = |frame: &Frame| {
        frame.frame_type() == FrameType::START_FLAGS && frame.get(start::FLAGS).contains(StartFlags::UPLOAD)
    };
    bench.everybody().filter(|&client| bench.take(client).iter().any(is_order)).collect()
}

#[test]
fn the_able_seat_with_the_lowest_ping_hosts() {
    assert_eq!(host_among(&[(150, true), (50, true), (20, true), (100, true)], JoinedBy::List), [2]);
    assert_eq!(host_among(&[(150, true), (50, true), (20, false)], JoinedBy::List), [1]);
    assert_eq!(
        host_among(&[(24, true), (20, true)], JoinedBy::List),
        [0],
        "so small a difference may be chance"
    );
    assert_eq!(host_among(&[(150, true), (20, true)], JoinedBy::Unknown), [0], "its upload may be stale");
}

fn in_chosen_town() -> Bench {
    let plan = Plan::Town(Town { name: "ULM".to_owned(), file: Some(TOWN.into()) });
    let mut bench = Bench::with(policy(2), library(), plan);
    bench.fill_lobby(true);
    bench.forget_frames();
    bench
}

fn size(blocks: u32) -> Frame {
    Frame::new(FrameType::STATE_SIZE).with(start::TOTAL_BYTES, blocks * BLOCK_BYTES as u32)
}

fn blank(count: u16) -> ToServer<'static> {
    ToServer::Start(StartToServer::Blocks(None, BlockRun { first: 0, count }))
}

#[test]
fn only_a_link_that_has_the_very_town_is_spared_its_blocks() {
    let mut bench = in_chosen_town();
    assert!(bench.has_heard(0, r#"Begin { town: Some("ULM"), upload: Nothing }"#));
    let mut other = TOWN.to_vec();
    other[100] ^= 1;
    for (client, file) in [TOWN, &other].into_iter().enumerate() {
        bench.say(client, &ToServer::Start(StartToServer::Has(Blocks::of(file.into()).sum())));
    }
    bench.send(0, size(3));
    bench.say(0, &blank(3));
    assert_eq!(bench.server.game().stage(), Stage::Loading);
    assert!(bench.has_heard(0, &format!("BlockRun {{ first: 0, count: {} }}", TOWN.len() / BLOCK_BYTES)));
    let blocks = bench.take(1).iter().filter(|frame| frame.frame_type() == FrameType::STATE_BLOCK).count();
    assert_eq!(blocks, TOWN.len().div_ceil(BLOCK_BYTES));
}

#[test]
fn a_link_that_names_what_it_may_not_loses_its_seat() {
    let unknown = StartToServer::Blocks(Some(Blocks::of(TOWN.into()).sum()), BlockRun { first: 0, count: 1 });
    let changes = |changes| ToServer::Start(StartToServer::Changes { written: Position(0), changes });
    // A frame of type 0x1B, and sixteen runs of 128 more.
    let too_many = [&[0x40, 0x1B][..], &[0xFF; 16]].concat();
    for message in [blank(2049), ToServer::Start(unknown), changes(vec![0x45, 0x1B, 0]), changes(too_many)] {
        let mut bench = in_chosen_town();
        bench.say(0, &message);
        bench.wait(SECOND);
        assert!(bench.has_heard(0, "cannot be made out"), "{message:?}");
    }
    let mut bench = Bench::new(policy(1));
    bench.fill_lobby(true);
    bench.say(0, &blank(1));
    assert!(bench.has_heard(0, "cannot be made out"), "this upload is needed");
}

#[test]
fn a_games_frame_that_gets_no_answer_is_acknowledged_at_once() {
    let mut bench = Bench::new(policy(1));
    bench.fill_lobby(false);
    bench.network.acknowledged.clear();
    bench.send(0, LobbyCommand::LIST.to_frame());
    assert_eq!(bench.network.acknowledged, []);
    bench.send(0, size(3));
    assert_eq!(bench.network.acknowledged, [bench.clients[0].connection]);
}

#[test]
fn whoever_has_asked_is_answered_first() {
    for has_links in [false, true] {
        let mut bench = Bench::playing(policy(3), has_links);
        for asker in [2, 0, 1] {
            bench.network.served.clear();
            bench.send(asker, Frame::new(FrameType::UPDATE_EVENT));
            assert_eq!(bench.network.served.len(), 3);
            assert_eq!(bench.network.served[0], bench.clients[asker].connection);
        }
    }
}

#[test]
fn a_reload_gives_an_upload_that_is_under_way_more_time() {
    let allowing = |seconds| {
        let mut policy = policy(1);
        policy.rules.upload_time_max = seconds * SECOND;
        policy
    };
    let mut bench = Bench::new(allowing(30));
    bench.fill_lobby(false);
    bench.wait(20 * SECOND);
    bench.server.reconfigure(allowing(90), Default::default(), Default::default(), bench.now);
    bench.wait(60 * SECOND);
    assert_eq!(bench.server.game().stage(), Stage::Uploading);
    bench.wait(15 * SECOND);
    assert_ne!(bench.server.game().stage(), Stage::Uploading);
}
