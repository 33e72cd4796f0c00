//! A scripted player in the game's place. Every byte that it sends or receives passes the checkers.

use std::sync::Arc;

use gildehall::bot::{LobbyExit, Player, Setup};
use gildehall::wire::{Frame, FrameReader, GameTime, SEATS_MAX, Seat};

use crate::simulator::checkers::{Checkers, Violation};
use crate::simulator::network::{Millis, Network, Node, Socket};
use crate::simulator::scenario::{LIBRARY, Scenario, pick};

/// A game that plays into the second day is closed just after that day's autosave.
const CLOSING_TIME: GameTime = GameTime { day: 1, hour: 6, minute: 12, second: 0 };
/// The hellos go out a millisecond apart, which fixes the seats. By this time all are answered.
const ALL_SEATED_AT: Millis = 2 + SEATS_MAX as Millis;

pub struct GameNode {
    seat: Seat,
    pub player: Box<Player>,
    socket: Socket,
    reader: FrameReader,
    frames: Vec<Frame>,
    unsent: Vec<u8>,
    /// The real game writes frame by frame, so a unit often arrives in several reads.
    is_dribbling: bool,
    poll_interval: Millis,
    next_poll: Millis,
}

impl GameNode {
    pub fn new(seat: Seat, socket: Socket, scenario: &Scenario, network: &mut Network) -> Self {
        let random = &mut network.random;
        let setup = Setup {
            seed: random.u64(..) << 3 | u64::from(seat.number()),
            days: 1 + u32::from(scenario.stayers.contains(seat)),
            catalog: Arc::clone(&LIBRARY.catalog),
            start: scenario.starts[seat].clone(),
            lobby_exit: pick(random, [LobbyExit::StartOrder, LobbyExit::Count(scenario.seats.len())]),
            keeps_saves: scenario.keeps_saves,
        };
        // The real game polls all the time while it waits for an answer, and every 112 ms otherwise.
        let (poll_interval, chores) = (pick(random, [0, 0, 0, 5, 112]), random.usize(..));
        let is_dribbling = random.u8(..3) == 0;
        let mut player = Box::new(Player::new(setup, network.instant()).unwrap());
        player.skip_chores(chores);
        network.wake(Node::Game(seat), 1 + Millis::from(seat.number()));
        let (reader, frames, unsent) = Default::default();
        Self { seat, player, socket, reader, frames, unsent, is_dribbling, poll_interval, next_poll: 0 }
    }

    pub fn stall_until(&mut self, until: Millis) {
        self.next_poll = self.next_poll.max(until);
    }

    /// Returns itself unless it has closed its socket.
    pub fn turn(mut self, network: &mut Network, checkers: &mut Checkers) -> Result<Option<Self>, Violation> {
        if network.now < self.next_poll {
            network.wake(Node::Game(self.seat), self.next_poll);
            return Ok(Some(self));
        }
        let is_open = self.poll(network, checkers)?;
        if !is_open {
            checkers.departures.find_closed(self.seat)?;
        }
        if !is_open || self.player.has_quit() || self.player.clock() >= Some(CLOSING_TIME) {
            self.close(network, checkers);
            return Ok(None);
        }
        let is_dribbling = self.is_dribbling && self.player.clock().is_some();
        let frames_max = if is_dribbling { pick(&mut network.random, [1, 1, 2, 500]) } else { usize::MAX };
        let mut frames = 0;
        while let Some(frame) = self.player.poll_transmit() {
            checkers.sent(self.seat, &frame);
            self.unsent.extend_from_slice(frame.wire_bytes());
            frames += 1;
            if frames == frames_max {
                let pause = network.random.u64(1..40);
                network.wake(Node::Game(self.seat), network.now + pause);
                break;
            }
        }
        let written = network.write(self.socket, &self.unsent);
        self.unsent.drain(..written);
        let interval = if self.player.clock().is_some() { self.poll_interval } else { 0 };
        self.next_poll = ALL_SEATED_AT.max(network.now + interval);
        network.watch(self.socket);
        Ok(Some(self))
    }

    /// Reads until the socket is empty and only then executes, as the game does. Says whether it is still open.
    fn poll(&mut self, network: &mut Network, checkers: &mut Checkers) -> Result<bool, Violation> {
        let seat = self.seat;
        let broken = |cause: &dyn std::error::Error| Violation::new("bot", format!("seat {seat}: {cause}"));
        let mut is_open = true;
        self.frames.clear();
        while let Some(segment) = network.read(self.socket) {
            let mut bytes = &segment.bytes[..];
            is_open = !bytes.is_empty();
            checkers.note_bytes(seat, bytes, network.now);
            while let Some(frame) = self.reader.read(&mut bytes).map_err(|error| broken(&error))? {
                checkers.received(seat, &frame, segment.written_at)?;
                self.frames.push(frame);
            }
        }
        if !self.frames.is_empty() {
            checkers.pool.poll(seat, self.frames.len())?;
            self.player.receive(&self.frames, network.instant()).map_err(|failure| broken(&failure))?;
        }
        Ok(is_open)
    }

    pub fn close(self, network: &mut Network, checkers: &mut Checkers) {
        log::debug!("{} ms: game {} closes", network.now, self.seat);
        network.close(self.socket);
        checkers.departures.excuse(self.seat);
        checkers.mirrors.take_report(self.player.report());
    }
}
