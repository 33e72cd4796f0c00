//! The one generator that every contestant is measured with: all seats of all rooms on one thread.
//!
//! The loop is open. A command is due at its time whatever has become of the last, and its latency counts from then.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gildehall::wire::{Frame, FrameType, Sequence};
use mio::event::Event;
use mio::{Events, Poll, Registry, Token};

use crate::common::PATIENCE;

pub const SEATS: usize = 8;
const COMMAND_INTERVAL: Duration = Duration::from_millis(500);
/// That of the game's default speed.
const TICK_INTERVAL: Duration = Duration::from_millis(770);
/// A room's commands are numbered from here, above whatever a game sends before it plays.
const FIRST_SEQUENCE: u32 = 1 << 24;
/// So many rooms are in their lobbies at once. More would be turned away as strangers.
const GATHERING_ROOMS_MAX: usize = 16;
const GROWTH_TIME_MAX: Duration = Duration::from_secs(40);
const DRAIN_TIME_MAX: Duration = Duration::from_secs(5);
/// All that has arrived is read before any timer runs. Otherwise a late generator would take itself for a lost connection.
const EVENTS_PER_TURN: usize = 1 << 15;
const SOCKETS_PER_SEAT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Gathering,
    Starting,
    Playing,
    Gone,
}

/// What a player is lent while it is served.
pub struct Io<'a> {
    pub registry: &'a Registry,
    pub buffer: &'a mut [u8],
    seat: usize,
}

impl Io<'_> {
    /// For the player's socket of this number.
    pub fn token(&self, socket: u64) -> Token {
        Token(self.seat * SOCKETS_PER_SEAT + socket as usize % SOCKETS_PER_SEAT)
    }
}

/// One seat's client.
pub trait Player: Send {
    /// Queues a frame for the room.
    fn send(&mut self, frame: &Frame, now: Instant);

    /// Reads if there is an event, does what is due, and writes. Returns when to be served next at the latest.
    fn serve(
        &mut self,
        event: Option<&Event>,
        io: &mut Io<'_>,
        delivered: &mut Vec<Frame>,
        now: Instant,
    ) -> Option<Instant>;

    fn stage(&self) -> Stage {
        Stage::Playing
    }

    /// Closes its game, if it has one.
    fn quit(&mut self, _now: Instant) {}
}

/// How a server differs from the others, as far as the generator must know.
#[derive(Clone, Copy)]
pub struct Habits {
    /// Whether a command also comes back to its sender.
    pub echoes: bool,
    /// Otherwise each room's first seat sends the ticks.
    pub has_clock: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Command,
    Tick,
    Serve,
}

struct Seat {
    player: Box<dyn Player>,
    /// The earliest [`Job::Serve`] that is queued.
    served_at: Option<Instant>,
    /// How many commands its room had sent up to the last that it was delivered.
    newest: usize,
    ticks: u64,
}

struct Command {
    due: Instant,
    /// A bit for each seat that has yet to get it.
    awaited: u8,
}

pub struct Load {
    habits: Habits,
    mix: Arc<[Frame]>,
    poll: Poll,
    events: Events,
    buffer: Vec<u8>,
    delivered: Vec<Frame>,
    seats: Vec<Seat>,
    /// Of each room, in the order of their numbers.
    commands: Vec<Vec<Command>>,
    jobs: BinaryHeap<Reverse<(Instant, Job, usize)>>,
    random: fastrand::Rng,
    undelivered: usize,
    /// In milliseconds, for each delivery.
    latencies: Vec<f64>,
    idle_time: Duration,
}

impl Load {
    pub fn new(habits: Habits, mix: &[Frame]) -> Self {
        Self {
            habits,
            mix: mix.into(),
            poll: Poll::new().unwrap(),
            events: Events::with_capacity(EVENTS_PER_TURN),
            buffer: vec![0; 64 << 10],
            delivered: Vec::new(),
            seats: Vec::new(),
            commands: Vec::new(),
            jobs: BinaryHeap::new(),
            random: fastrand::Rng::with_seed(1400),
            undelivered: 0,
            latencies: Vec::new(),
            idle_time: Duration::ZERO,
        }
    }

    pub fn rooms(&self) -> usize {
        self.commands.len()
    }

    /// Adds rooms, and says whether all have come to play.
    pub fn grow_to(&mut self, rooms: usize, mut open_room: impl FnMut() -> [Box<dyn Player>; SEATS]) -> bool {
        let (first_new, end) = (self.seats.len(), Instant::now() + GROWTH_TIME_MAX);
        while self.rooms() < rooms {
            let awaited = self.seats.len().saturating_sub(GATHERING_ROOMS_MAX * SEATS);
            let has_gathered = |load: &Self| {
                load.seats.get(awaited).is_none_or(|seat| seat.player.stage() > Stage::Gathering)
            };
            if !self.run_until(end, has_gathered) {
                return false;
            }
            self.commands.push(Vec::new());
            for player in open_room() {
                self.seats.push(Seat { player, served_at: None, newest: 0, ticks: 0 });
                self.serve(self.seats.len() - 1, None);
            }
            self.turn(Duration::ZERO);
        }
        (first_new..self.seats.len())
            .all(|seat| self.run_until(end, |load| load.seats[seat].player.stage() == Stage::Playing))
    }

    /// Gives each seat a phase, and has it send from then on.
    pub fn start(&mut self) {
        let now = Instant::now();
        for seat in 0..self.seats.len() {
            self.jobs.push(Reverse((now + COMMAND_INTERVAL.mul_f64(self.random.f64()), Job::Command, seat)));
            if seat % SEATS == 0 && !self.habits.has_clock {
                self.jobs.push(Reverse((now + TICK_INTERVAL.mul_f64(self.random.f64()), Job::Tick, seat)));
            }
        }
    }

    /// Stops sending, waits for what is on its way, and returns how many deliveries have not come.
    pub fn stop(&mut self) -> usize {
        self.jobs.retain(|Reverse((_, job, _))| *job == Job::Serve);
        self.run_until(Instant::now() + DRAIN_TIME_MAX, |load| load.undelivered == 0);
        self.undelivered
    }

    /// Every player closes the game, and waits until the server has confirmed that.
    pub fn quit(mut self) {
        for seat in 0..self.seats.len() {
            self.seats[seat].player.quit(Instant::now());
            self.serve(seat, None);
        }
        let are_gone = |load: &Self| load.seats.iter().all(|seat| seat.player.stage() == Stage::Gone);
        assert!(self.run_until(Instant::now() + PATIENCE, are_gone), "a seat is not freed");
    }

    /// Returns the latencies of the deliveries in this time.
    pub fn run_for(&mut self, time: Duration) -> Vec<f64> {
        self.latencies.clear();
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.turn(left);
        }
        std::mem::take(&mut self.latencies)
    }

    /// Says whether it was done before `end`.
    pub fn run_until(&mut self, end: Instant, is_done: impl Fn(&Self) -> bool) -> bool {
        while !is_done(self) {
            if Instant::now() >= end {
                return false;
            }
            self.turn(Duration::from_millis(10));
        }
        true
    }

    /// Keeps `window` commands of each seat in flight while `goes_on`. Returns how many were sent.
    pub fn flood(&mut self, window: usize, goes_on: impl Fn() -> bool) -> usize {
        let mut sent = 0;
        while goes_on() {
            let each = window.saturating_sub(self.undelivered / SEATS / self.seats.len());
            for seat in 0..self.seats.len() {
                let now = Instant::now();
                (0..each).for_each(|_| self.send_command(seat, now, now));
                self.serve(seat, None);
                sent += each;
            }
            self.turn(Duration::from_millis(1));
            self.latencies.clear();
        }
        sent
    }

    /// For each seat, how many commands its room has sent and how many ticks it has had.
    pub fn progress(&self) -> Vec<(usize, u64)> {
        let of_seat = |(index, seat): (usize, &Seat)| (self.commands[index / SEATS].len(), seat.ticks);
        self.seats.iter().enumerate().map(of_seat).collect()
    }

    /// Whether every seat has had a newer command and a tick since [`Load::progress`].
    pub fn has_flowed_since(&self, progress: &[(usize, u64)]) -> bool {
        self.seats.iter().zip(progress).all(|(seat, &(sent, ticks))| seat.newest > sent && seat.ticks > ticks)
    }

    /// How long the generator has waited for work.
    pub fn idle_time(&self) -> Duration {
        self.idle_time
    }

    fn turn(&mut self, wait_max: Duration) {
        let before = Instant::now();
        let next_job = self.jobs.peek().map(|Reverse((at, ..))| at.saturating_duration_since(before));
        let mut events = std::mem::replace(&mut self.events, Events::with_capacity(0));
        crate::common::wait(
            &mut self.poll,
            &mut events,
            Some(next_job.map_or(wait_max, |wait| wait.min(wait_max))),
        );
        self.idle_time += before.elapsed();
        let polled_at = Instant::now();
        events.iter().for_each(|event| self.serve(event.token().0 / SOCKETS_PER_SEAT, Some(event)));
        self.events = events;

        while let Some(&Reverse((at, job, seat))) =
            self.jobs.peek().filter(|Reverse((at, ..))| *at <= polled_at)
        {
            self.jobs.pop();
            let now = Instant::now();
            match job {
                Job::Command => {
                    self.send_command(seat, at, now);
                    self.jobs.push(Reverse((at + COMMAND_INTERVAL, job, seat)));
                }
                Job::Tick => {
                    let mut tick = Frame::new(FrameType::GAME_TIME);
                    tick.seal();
                    self.seats[seat].player.send(&tick, now);
                    self.seats[seat].ticks += u64::from(!self.habits.echoes);
                    self.jobs.push(Reverse((at + TICK_INTERVAL, job, seat)));
                }
                Job::Serve if self.seats[seat].served_at.take_if(|due| *due == at).is_none() => continue,
                Job::Serve => {}
            }
            self.serve(seat, None);
        }
    }

    fn send_command(&mut self, seat: usize, due: Instant, now: Instant) {
        let commands = &mut self.commands[seat / SEATS];
        let frame = self.mix[(seat / SEATS + commands.len()) % self.mix.len()];
        self.seats[seat]
            .player
            .send(&frame.as_request(Sequence(FIRST_SEQUENCE + commands.len() as u32)), now);
        let awaited = if self.habits.echoes { u8::MAX } else { !(1 << (seat % SEATS)) };
        commands.push(Command { due, awaited });
        self.undelivered += awaited.count_ones() as usize;
    }

    fn serve(&mut self, index: usize, event: Option<&Event>) {
        let (seat, now) = (&mut self.seats[index], Instant::now());
        let mut io = Io { registry: self.poll.registry(), buffer: &mut self.buffer, seat: index };
        let deadline = seat.player.serve(event, &mut io, &mut self.delivered, now);
        if let Some(at) = deadline.filter(|at| seat.served_at.is_none_or(|queued| *at < queued)) {
            seat.served_at = Some(at);
            self.jobs.push(Reverse((at, Job::Serve, index)));
        }
        for frame in self.delivered.drain(..) {
            assert!(frame.frame_type() != FrameType::REJECTED, "a command of the mix was rejected");
            if frame.frame_type() == FrameType::GAME_TIME {
                seat.ticks += 1;
            } else if let Some(number) = frame.sequence().0.checked_sub(FIRST_SEQUENCE) {
                let (command, bit) =
                    (&mut self.commands[index / SEATS][number as usize], 1 << (index % SEATS));
                assert!(command.awaited & bit != 0, "a command was delivered twice");
                command.awaited &= !bit;
                self.undelivered -= 1;
                seat.newest = seat.newest.max(number as usize + 1);
                self.latencies.push(command.due.elapsed().as_secs_f64() * 1e3);
            }
        }
    }
}
