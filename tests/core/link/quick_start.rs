//! The link's side of a quick start.

use gildehall::link::{Environment, Notice};
use gildehall::protocol::{
    BlockRun, FrameCount, GameFile, Position, StartToLink, StartToServer, ToLink, ToServer, UploadNeed,
};
use gildehall::transfer::Blocks;
use gildehall::wire::start;

use super::bench::*;
use crate::bench::{SAVE, TOWN};

fn begin(town: Option<&str>, upload: UploadNeed) -> ToLink<'static> {
    ToLink::Start(StartToLink::Begin { town: town.map(str::to_owned), upload })
}

/// With 1500 whole blocks.
fn padded(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    file.resize(1500 * start::BLOCK_BYTES + 5, 7);
    file
}

fn named(messages: &[ToServer<'_>]) -> Vec<(u32, u16)> {
    let run = |message: &ToServer<'_>| match message {
        ToServer::Start(StartToServer::Blocks(_, run)) => Some((run.first, run.count)),
        _ => None,
    };
    messages.iter().filter_map(run).collect()
}

fn knowing(file: &[u8]) -> UploadNeed {
    UploadNeed::Unless(vec![Blocks::of(file.into()).sum()])
}

#[test]
fn an_upload_that_the_server_has_is_named_within_the_window_and_across_a_resume() {
    let (mut bench, file) = (Bench::seated(0), padded(SAVE));
    bench.send(&begin(None, knowing(&file)));
    bench.game_sends(&bytes_of(start::transfer(&file)));
    assert_eq!(named(&bench.heard()), [(0, 1023)]);
    bench.cut();
    bench.answer(SERVER_KEY);
    bench.send(&begin(None, knowing(&file)));
    bench.send(&ToLink::Resumed { stored: FrameCount(602) });
    let messages = bench.heard();
    assert_eq!(named(&messages), [(600, 900)]);
    let last_block = bytes_of(start::transfer(&file).last());
    assert!(
        matches!(messages.last(), Some(ToServer::Start(StartToServer::Changes { changes, .. })) if changes.len() < last_block.len())
    );
}

#[test]
fn an_upload_is_sent_if_the_server_needs_it_after_all() {
    let (town, save) = (padded(TOWN), padded(SAVE));
    for (need, file, is_named) in [
        (UploadNeed::Nothing, &town, true),
        (UploadNeed::Nothing, &save, false),
        (knowing(&town), &save, false),
    ] {
        let (mut bench, upload) = (Bench::seated(0), bytes_of(start::transfer(file)));
        bench.send(&begin(None, need));
        bench.game_sends(&upload[..upload.len() / 2]);
        let early = bench.heard();
        assert_eq!(named(&early), if is_named { &[(0, 256), (256, 256)][..] } else { &[] });
        assert_eq!(early.len(), 1 + named(&early).len(), "no block goes ahead but by name");
        bench.game_sends(&upload[upload.len() / 2..]);
        let messages = bench.heard_in_all();
        assert_eq!((named(&messages).len(), messages.len() > 3), (usize::from(is_named), !is_named));
    }
}

#[test]
fn an_upload_is_named_as_it_arrives_for_as_long_as_it_is_the_folders_town() {
    for (changed_block, is_known, expected) in [
        (None, true, &[(0, 256), (256, 256)][..]),
        (Some(300), true, &[(0, 256)]),
        (Some(0), true, &[]),
        (None, false, &[]),
    ] {
        let mut bench = Bench::seated(0);
        let mut file = bench.disk.read(&GameFile::Town("Ulm".to_owned())).unwrap();
        let other = vec![1; file.len()];
        bench.send(&begin(Some("Ulm"), knowing(if is_known { &file } else { &other })));
        changed_block.into_iter().for_each(|block: usize| file[block * start::BLOCK_BYTES] ^= 1);
        bench.game_sends(&bytes_of(start::transfer(&file).take(600)));
        assert_eq!(named(&bench.heard()), expected, "{changed_block:?}, {is_known}");
    }
}

#[test]
fn a_game_that_closes_in_mid_upload_is_reported() {
    let (mut bench, file) = (Bench::seated(0), padded(TOWN));
    bench.send(&begin(None, UploadNeed::Nothing));
    bench.game_sends(&bytes_of(start::transfer(&file).take(5)));
    bench.link.game_closed(bench.now);
    bench.wait(millis(0));
    assert_eq!(bench.heard().last(), Some(&ToServer::GameClosed));
}

#[test]
fn a_named_town_comes_from_the_folder_at_once_and_an_unknown_one_ends_the_stay() {
    let mut bench = Bench::seated(2000);
    let file = bench.disk.read(&GameFile::Town("Ulm".to_owned())).unwrap();
    let (town, download) = (Blocks::of(file.as_slice().into()).sum(), Vec::from_iter(start::transfer(&file)));
    bench.send(&begin(Some("Ulm"), UploadNeed::Nothing));
    assert_eq!(bench.heard(), [ToServer::Start(StartToServer::Has(town))]);
    let frames = |count| {
        ToLink::Start(StartToLink::Frames {
            stored: FrameCount(1),
            through: Position(1000),
            before: bytes_of(download.first().copied()),
            town,
            run: BlockRun { first: 0, count },
            after: bytes_of(download.last().copied()),
        })
    };
    bench.send(&frames(781));
    bench.wait(millis(20));
    assert!(bench.game_got == bytes_of(download.iter().copied()));
    bench.send(&frames(782));
    assert!(!bench.is_game_open && bench.notices.iter().any(|notice| matches!(notice, Notice::Unsafe(_))));
}

#[test]
fn a_host_that_speaks_right_after_a_large_download_gets_its_answers() {
    let (mut bench, town) = (Bench::seated(0), vec![7; 900_000]);
    let transfer = Vec::from_iter(start::transfer(&town));
    let stored = 1 + transfer.len() as u64;
    bench.game_sends(&bytes_of(transfer.iter().copied()));
    let mut through = 1;
    for confirmed in (1..stored).step_by(1000).chain([stored]) {
        bench.heard_in_all();
        bench.send_frames(confirmed, through, &[]);
    }
    let mut send = |bench: &mut Bench, frames: &[u8]| {
        through += 200;
        bench.send_frames(stored, through, frames);
    };
    transfer.chunks(200).for_each(|part| send(&mut bench, &bytes_of(part.iter().copied())));
    bench.game_got.clear();
    bench.game_sends(&frames(1..2));
    (0..10).for_each(|part| send(&mut bench, &frames(part * 200..part * 200 + 200)));
    assert!(bench.game_got == frames(0..2000));
}
