//! One game from lobby to end, through plain connections.

mod clock;
mod dispatch;
mod leaving;
mod lobby;
mod saves;
mod start;

pub use dispatch::payment;

use gildehall::wire::{Frame, GameTime};

use crate::bench::Bench;
use crate::notation;

/// Plays an example of the reference, where A, B and C are the first three clients, and checks
/// that each is sent exactly what it lists.
fn play(bench: &mut Bench, lines: &[&str]) {
    let client = |letter: &str| usize::from(letter.as_bytes()[0] - b'A');
    let mut expected = vec![Vec::new(); bench.clients.len()];
    for line in lines {
        let (who, frame) = line.split_once(' ').unwrap();
        match who.strip_prefix('>') {
            None => bench.send_bytes(client(who), &notation::bytes(frame)),
            Some(receivers) => {
                receivers.split(',').for_each(|letter| {
                    expected[client(letter)].push(Frame::from_bytes(&notation::bytes(frame)))
                });
            }
        }
    }
    let received: Vec<_> = bench.everybody().map(|client| bench.take(client)).collect();
    assert_eq!(received, expected);
}

pub fn ticks(frames: &[Frame]) -> Vec<GameTime> {
    frames.iter().filter_map(GameTime::of_frame).collect()
}
