//! The whole server without sockets, files or a clock: the entrance, the rooms, and the way from one to the others.
//!
//! The daemon, the tests, the simulator and the fuzz targets all drive it in the same way:
//!
//! 1. `handle_*` for whatever has arrived;
//! 2. [`Server::turn`];
//! 3. [`Server::poll_event`] and [`Server::poll_chore`] until there is none;
//! 4. sleep until something arrives, or until [`Server::deadline`].
//!
//! Invariant: a connection is at the entrance or in one room, and only that room hears it or writes to it.
//! A room with a game is awake or waking.

mod blueprint;
mod commands;
mod driver;
mod halls;
mod keeper;
mod registry;
mod routes;
mod stored;
mod waking;

use std::collections::VecDeque;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use jiff::Timestamp;

pub use commands::{PendingReply, Reply};
#[cfg(feature = "internals")]
pub use driver::MainStore;
pub use driver::{Chore, Event, RoomFiles, Setup, Stores};
pub use halls::Retired;
pub use keeper::RoomLimits;
pub use registry::Registry;

pub use crate::hall::{Lobbies, Policy, Towns};

use crate::base::LogSubject;
use crate::game::{Game, Refusal};
use crate::gateway::auth::PlayerId;
use crate::gateway::{Asker, Call, Connection, Entrance, Greeting, Transport};
use crate::hall::{self, Hall};
use crate::language::phrase;
use crate::protocol::{Cause, Parting, Question, Reason, RoomCode, RoomListing, RoomNumber, RoomsToLink};
use crate::room::{Order, Outcome, Recovery, RoomTotals, Status};
use blueprint::Blueprint;
use commands::Answers;
use halls::Halls;
use keeper::Keeper;
use routes::Routes;
use waking::Waking;

const MAIN: RoomNumber = RoomNumber::MAIN;
/// A room that panics at once must not take the thread from the others.
const RESTART_PAUSE: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub struct Server {
    blueprint: Blueprint,
    entrance: Entrance,
    routes: Routes,
    halls: Halls,
    /// What queries see of the main room between its crash and its return.
    stand_in: Option<Box<Hall>>,
    waking: Waking,
    keeper: Keeper,
    /// The rooms whose folders the driver has been told to delete.
    deleting: Vec<RoomNumber>,
    answers: Answers,
    /// Set when the next turn has work to do without waiting.
    due: Option<Instant>,
    /// Space for the rooms of one turn.
    scratch: Vec<RoomNumber>,
    events: VecDeque<Event>,
    chores: VecDeque<Chore>,
}

// What goes in and what comes out, in the order of a turn.
impl Server {
    /// Opens the main room's first lobby.
    pub fn new(setup: Setup) -> Self {
        let Setup {
            policy,
            key,
            library,
            lobbies,
            towns,
            campaigns,
            vault,
            bans,
            registry,
            limits,
            space,
            date,
            seed,
        } = setup;
        let mut server = Self {
            entrance: Entrance::new(key, policy.strangers_max),
            blueprint: Blueprint::new(policy, lobbies, library, towns, seed),
            routes: Routes::default(),
            halls: Halls::default(),
            stand_in: None,
            waking: Waking::default(),
            keeper: Keeper::new(registry, limits, space, date),
            deleting: Vec::new(),
            answers: Answers::default(),
            due: None,
            scratch: Vec::new(),
            events: VecDeque::new(),
            chores: VecDeque::new(),
        };
        if limits.rooms_max > 1 || server.keeper.registry().len() > 0 {
            server.halls.share();
        }
        let main = server.blueprint.build(
            MAIN,
            server.registry(),
            RoomFiles { campaigns, vault, bans, recovery: None },
            seed,
        );
        server.halls.insert(MAIN, main, server.subject_of(MAIN));
        server
    }

    /// Replaces the main room's first lobby with a recovered game.
    pub fn recover(&mut self, recovery: Recovery, now: Instant) {
        self.in_room(MAIN, now, |hall| hall.recover(recovery, now));
    }

    /// Has a room's files read, as at the start for each that has a game.
    pub fn wake(&mut self, room: RoomNumber, now: Instant) {
        if self.halls.get(room).is_none() {
            self.waking.wake(room, now);
        }
    }

    /// The real date, for saves, histories and the rooms' last days.
    #[inline]
    pub fn set_date(&mut self, date: Timestamp) {
        self.keeper.set_date(date);
    }

    /// How many new connections this turn has time left for.
    pub fn connections_wanted(&self) -> usize {
        self.entrance.accepts_wanted()
    }

    pub fn handle_accept(&mut self, address: IpAddr, now: Instant) -> Connection {
        self.entrance.handle_accept(address, now)
    }

    /// Whether a connection has yet to reach a room.
    pub fn is_stranger(&self, connection: Connection) -> bool {
        self.routes.room_of(connection).is_none()
    }

    /// Whether more should be read from a connection now.
    #[inline]
    pub fn wants_input(&self, connection: Connection) -> bool {
        match self.routes.room_of(connection).and_then(|room| self.halls.get(room)) {
            Some(hall) => hall.wants_input(connection, self.halls.is_shared()),
            None => self.entrance.wants_input(),
        }
    }

    #[inline]
    pub fn handle_bytes(&mut self, connection: Connection, bytes: &[u8], now: Instant) {
        match self.routes.room_of(connection) {
            Some(room) => _ = self.in_room(room, now, |hall| hall.handle_bytes(connection, bytes, now)),
            None => {
                let call = self.entrance.handle_bytes(connection, bytes, now);
                self.handle_call(connection, call, now);
            }
        }
    }

    /// A connection that was full takes bytes again.
    pub fn handle_writable(&mut self, connection: Connection) {
        self.routes.room_of(connection).into_iter().for_each(|room| self.handle_progress(room));
    }

    /// Something that a room has had done off the loop is finished.
    pub fn handle_progress(&mut self, room: RoomNumber) {
        self.halls.with(room, |_| {});
    }

    /// The connection has failed or its peer has closed it.
    pub fn handle_closed(&mut self, connection: Connection, cause: &str, now: Instant) {
        match self.routes.room_of(connection) {
            Some(room) => _ = self.in_room(room, now, |hall| hall.handle_closed(connection, cause, now)),
            None => self.entrance.handle_closed(connection),
        }
        self.due = Some(now);
    }

    /// Takes the authenticator's answer to an [`Event::Greeting`].
    pub fn handle_verdict(
        &mut self,
        connection: Connection,
        verdict: Result<PlayerId, String>,
        now: Instant,
    ) {
        let call = self.entrance.handle_verdict(connection, verdict, now);
        self.handle_call(connection, call, now);
    }

    /// For the main room.
    pub fn handle_order(&mut self, order: Order, now: Instant) -> Outcome {
        self.in_room(MAIN, now, |hall| hall.handle_order(order, now)).unwrap_or(Err(Refusal::NotPlaying))
    }

    /// Takes the outcome of a [`Chore::Load`]. With files, the room has a store from now on.
    #[cold]
    pub fn handle_loaded(&mut self, room: RoomNumber, files: Result<RoomFiles, String>, now: Instant) {
        let waiters = self.waking.finish(room);
        let failure = files.map(|files| self.open_hall(room, files, now)).err();
        for (connection, call) in waiters.connections {
            if failure.is_some() {
                self.entrance.turn_away(
                    connection,
                    Parting::TryLater,
                    phrase!("rooms-unreadable").into(),
                    now,
                );
            } else {
                // Its invite may have become void meanwhile.
                self.handle_call(connection, Some(call), now);
            }
        }
        waiters
            .commands
            .into_iter()
            .for_each(|command| self.run_waiting(room, command, failure.as_deref(), now));
        self.due = Some(now);
    }

    pub fn handle_deleted(&mut self, room: RoomNumber) {
        self.deleting.retain(|&other| other != room);
        self.keeper.registry_mut().forget(room);
    }

    /// Does everything that is due, has it recorded, and sends what the stores have released.
    pub fn turn(&mut self, transport: &mut impl Transport, stores: &mut impl Stores, now: Instant) {
        self.due = None;
        self.handle_progress(MAIN);
        let mut rooms = std::mem::take(&mut self.scratch);
        self.halls.take_due(&mut rooms, now);
        // The main room has every turn, with work or without.
        self.entrance.keep_up_with(rooms.len().saturating_sub(1));
        rooms.iter().for_each(|&room| self.turn_room(room, transport, stores, now));
        rooms.clear();
        self.scratch = rooms;
        self.keep_rooms(now);
        self.routes.close_orphans(transport);
        self.entrance.turn(transport, now);
    }

    #[inline]
    fn turn_room(
        &mut self,
        room: RoomNumber,
        transport: &mut impl Transport,
        stores: &mut impl Stores,
        now: Instant,
    ) {
        let (date, transport) = (self.keeper.date(), &mut self.routes.watch(transport));
        let deadline = self.halls.with(room, |hall| {
            let store = stores.of(room);
            hall.set_date(date);
            hall.turn(transport, store, now);
            hall.deadline(now).into_iter().chain(store.deadline()).min()
        });
        let Some(deadline) = deadline else { return self.handle_crashes(now) };
        self.halls.rest(room, deadline);
        self.take_events(room, now);
        let is_gone = || self.keeper.registry().get(room).is_none();
        if room != MAIN
            && self.halls.get(room).is_some_and(|hall| hall.may_sleep(deadline.is_some(), is_gone()))
        {
            self.put_to_sleep(room);
        }
    }

    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Ask once there is no event left.
    #[inline]
    pub fn poll_chore(&mut self, now: Instant) -> Option<Chore> {
        self.chores
            .pop_front()
            .or_else(|| self.waking.poll_request(now).map(|room| Chore::Load(room, self.subject_of(room))))
    }

    /// When the next turn is due even if nothing arrives.
    #[inline]
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        let deadlines = [
            self.due,
            self.halls.deadline(now),
            self.entrance.deadline(),
            self.waking.deadline(),
            self.keeper.deadline(now),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Drops the stranger who has had the most time, to free a descriptor. Says whether there was one.
    pub fn shed_stranger(&mut self, now: Instant) -> bool {
        self.entrance.shed_stranger(now)
    }

    /// Prepares for a stop: each room's next record is a checkpoint, and the links are told to wait.
    pub fn suspend(&mut self, now: Instant) {
        self.in_all_rooms(now, |hall| hall.suspend(now));
        self.keeper.registry_mut().store_now();
    }

    /// The end of a turn. A server that is stopping calls only this, while it [has output](Hall::has_output).
    pub fn transmit(&mut self, transport: &mut impl Transport, now: Instant) {
        for room in self.halls.rooms() {
            self.halls.with(room, |hall| hall.transmit(&mut self.routes.watch(transport), now));
        }
        self.handle_crashes(now);
    }

    /// Takes new settings. The number of rooms stays as it was at the start.
    pub fn reconfigure(&mut self, policy: Policy, lobbies: Lobbies, limits: RoomLimits, now: Instant) {
        self.entrance.set_strangers_max(policy.strangers_max);
        self.keeper.set_limits(RoomLimits { rooms_max: self.keeper.limits().rooms_max, ..limits });
        self.blueprint.reconfigure(policy, lobbies);
        for room in self.halls.rooms() {
            let (policy, lobbies) = self.blueprint.settings_of(room, self.registry());
            self.in_room(room, now, |hall| hall.reconfigure(policy, lobbies, now));
        }
    }

    /// Works on a room that is awake. `None` if it is not, or if that has crashed it.
    #[inline]
    pub fn in_room<T>(
        &mut self,
        room: RoomNumber,
        now: Instant,
        work: impl FnOnce(&mut Hall) -> T,
    ) -> Option<T> {
        let date = self.keeper.date();
        let outcome = self.halls.with(room, |hall| {
            hall.set_date(date);
            work(hall)
        });
        if outcome.is_none() {
            self.handle_crashes(now);
        }
        outcome
    }

    pub fn in_all_rooms(&mut self, now: Instant, mut work: impl FnMut(&mut Hall)) {
        for room in self.halls.rooms() {
            self.in_room(room, now, &mut work);
        }
    }
}

// What can be asked of a server.
impl Server {
    #[inline]
    pub fn main(&self) -> &Hall {
        self.halls
            .get(MAIN)
            .or(self.stand_in.as_deref())
            .unwrap_or_else(|| unreachable!("there is no main room"))
    }

    /// The main room's.
    #[inline]
    pub fn game(&self) -> &Game {
        self.main().game()
    }

    pub fn registry(&self) -> &Registry {
        self.keeper.registry()
    }

    /// The rooms besides the main one that anybody may see, with the invites that stand in for the password.
    pub fn listed_rooms(&self) -> Vec<RoomListing> {
        self.keeper.listed(&self.halls, self.blueprint.policy())
    }

    /// Differs whenever what a query shows may have changed.
    #[inline]
    pub fn status_version(&self) -> u64 {
        let RoomTotals { open, playing, players, .. } = self.totals();
        let totals = ((open as u64) << 32 | (playing as u64) << 16 | players as u64).rotate_left(16);
        self.main().status_version().wrapping_add(totals.wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    /// The main room's, with the whole server's connections and totals.
    pub fn status(&self, now: Instant) -> Status {
        let main = self.main().status(now);
        Status {
            refused_connections: main.refused_connections + self.entrance.refusals(),
            connections: self.entrance.connection_count() + self.routes.len(),
            rooms: self.totals(),
            ..main
        }
    }

    #[inline]
    fn totals(&self) -> RoomTotals {
        let attendance = self.halls.attendance();
        RoomTotals {
            open: 1 + self.keeper.registry().len(),
            max: self.keeper.limits().rooms_max as usize,
            awake: self.halls.len(),
            playing: attendance.games,
            players: attendance.players,
            crashes: self.halls.crashes(),
        }
    }
}

// For the tests.
#[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only tests call these"))]
impl Server {
    pub fn hall(&self, room: RoomNumber) -> Option<&Hall> {
        self.halls.get(room)
    }

    /// The main room's.
    pub fn recording(&mut self) -> crate::room::Recording<'_> {
        self.halls.get_mut(MAIN).unwrap_or_else(|| unreachable!("the main room has crashed")).recording()
    }

    /// Panics if any part has broken its invariant. It is too slow for the daemon; the tests call it after every turn.
    pub fn check_invariants(&self, now: Instant) {
        self.entrance.check_invariants();
        self.halls.check_invariants(now);
        assert_eq!(self.keeper.registry().broken_invariant(), None);
        let mut routed = 0;
        for (room, hall) in
            self.halls.rooms().into_iter().filter_map(|room| Some((room, self.halls.get(room)?)))
        {
            assert!(!self.waking.contains(room), "room {room} is awake, and is woken");
            assert!(hall.connections().eq(self.routes.of_room(room)), "the routes to room {room} are wrong");
            routed += hall.connections().count();
        }
        assert_eq!(routed, self.routes.len(), "a route leads to a room that is not awake");
    }
}

// From the entrance to a room.
impl Server {
    #[cold]
    fn handle_call(&mut self, connection: Connection, call: Option<Call>, now: Instant) {
        self.due = Some(now);
        let is_void = |code: &Option<RoomCode>| code.is_some_and(|code| !self.keeper.registry().admits(code));
        match call {
            None => {}
            Some(Call::Judge(Greeting { room, .. }) | Call::Enter(room)) if is_void(&room) => self
                .entrance
                .refuse(connection, Reason { cause: Cause::NoSuchRoom, text: phrase!("rooms-unknown") }, now),
            Some(Call::Judge(greeting)) => self.events.push_back(Event::Greeting(greeting)),
            // Only an invite wakes a room, and one that sleeps holds no seat.
            Some(Call::Resume(room @ Some(RoomCode { number, .. })))
                if is_void(&room) && (number == MAIN || !self.is_in_use(number)) =>
            {
                self.entrance.turn_away(
                    connection,
                    Parting::Unseated,
                    phrase!("parting-no-seat-held").into(),
                    now,
                )
            }
            Some(call @ (Call::Enter(room) | Call::Resume(room))) => {
                self.lead_in(connection, call, room.map_or(MAIN, |code| code.number), now)
            }
            Some(Call::Answer(asker, question)) => self.answer(&asker, question, now),
        }
    }

    fn lead_in(&mut self, connection: Connection, call: Call, room: RoomNumber, now: Instant) {
        if self.entrance.address_of(connection).is_some_and(|address| self.routes.is_crowded(address)) {
            return self.entrance.turn_away(
                connection,
                Parting::TryLater,
                phrase!("rooms-crowded").into(),
                now,
            );
        }
        if self.halls.get(room).is_none() {
            let waiting = &mut self.waking.wake(room, now).connections;
            waiting.retain(|&(other, _)| self.entrance.address_of(other).is_some());
            return waiting.push((connection, call));
        }
        let Some(arrival) = self.entrance.take(connection) else { return };
        self.routes.insert(connection, room, arrival.address());
        let is_greeted = arrival.player().is_some();
        if is_greeted {
            self.keeper.note_use(room);
        }
        let notice = self.kept_until(room).filter(|_| is_greeted);
        self.in_room(room, now, |hall| hall.handle_arrival(connection, arrival, notice, now));
    }

    fn answer(&mut self, asker: &Asker, question: Question, now: Instant) {
        if let Err(reason) = self.main().check_player(&asker.player, asker.address) {
            return self.entrance.turn_away(asker.connection, Parting::Refused, reason, now);
        }
        let answer = match question {
            Question::List => {
                RoomsToLink::Directory(self.keeper.directory(asker, &self.halls, self.blueprint.policy()))
            }
            Question::Open { name, visibility } => match self.keeper.open(asker, &name, visibility, now) {
                Ok(room) => {
                    return self
                        .subject_of(room)
                        .within(|| log::info!("opened by a player at {}", asker.address));
                }
                Err(cause) => RoomsToLink::NotOpened(cause),
            },
        };
        self.entrance.answer(asker.connection, answer, now);
    }

    fn is_in_use(&self, room: RoomNumber) -> bool {
        self.halls.get(room).is_some() || self.waking.contains(room)
    }
}

// The life of a room.
impl Server {
    fn open_hall(&mut self, room: RoomNumber, mut files: RoomFiles, now: Instant) {
        let (recovery, seed) = (files.recovery.take(), self.blueprint.next_seed());
        let hall = self.blueprint.build(room, self.registry(), files, seed);
        self.halls.insert(room, hall, self.subject_of(room));
        self.stand_in.take_if(|_| room == MAIN);
        let is_gone = room != MAIN && self.keeper.registry().get(room).is_none();
        self.in_room(room, now, |hall| {
            recovery.into_iter().for_each(|recovery| hall.recover(recovery, now));
            if is_gone {
                hall.close(now);
            }
        });
    }

    fn subject_of(&self, room: RoomNumber) -> LogSubject {
        match self.keeper.registry().get(room) {
            Some(record) => LogSubject::new(&format!("room {room} {}", record.name)),
            None if room != MAIN => LogSubject::new(&format!("room {room}")),
            None if self.halls.is_shared() => LogSubject::new("main room"),
            None => LogSubject::default(),
        }
    }

    #[inline]
    fn take_events(&mut self, room: RoomNumber, now: Instant) {
        while let Some(event) = self.halls.get_mut(room).and_then(Hall::poll_event) {
            let event = match event {
                hall::Event::BansChanged(bans) => Event::BansChanged(room, bans),
                hall::Event::JournalIsBehind => Event::JournalIsBehind(room),
                hall::Event::Request(speaker, request) => {
                    self.handle_request(room, &speaker, request, now);
                    continue;
                }
                hall::Event::GameOver => {
                    self.keeper.note_use(room);
                    continue;
                }
                _ if room != MAIN => continue,
                hall::Event::Player(event) => Event::Player(event),
                hall::Event::Saved(save) => Event::Saved(save),
                hall::Event::LobbyClosed(lobby) => Event::LobbyClosed(lobby),
            };
            self.events.push_back(event);
        }
    }

    #[cold]
    fn put_to_sleep(&mut self, room: RoomNumber) {
        let Some(retired) = self.halls.remove(room) else { return };
        self.keeper.registry_mut().note_town(room, retired.hall.town());
        self.chores.push_back(Chore::Retire(retired));
    }

    /// A room that has panicked starts again from its files, as the whole server would.
    fn handle_crashes(&mut self, now: Instant) {
        while let Some(retired) = self.halls.poll_crash() {
            let room = retired.room;
            self.routes.cut(room);
            self.waking.wake(room, now + RESTART_PAUSE);
            if room == MAIN {
                self.stand_in =
                    Some(Box::new(self.blueprint.build(MAIN, self.registry(), RoomFiles::default(), 0)));
            }
            self.chores.push_back(Chore::Retire(retired));
            self.due = Some(now);
        }
    }

    /// Sends its players away. Its folder goes once it has fallen asleep.
    #[cold]
    fn close_room(&mut self, room: RoomNumber, cause: &str, now: Instant) {
        self.subject_of(room).within(|| log::info!("removed with its saves: {cause}"));
        self.keeper.registry_mut().remove(room);
        self.in_room(room, now, |hall| hall.close(now));
        self.due = Some(now);
    }

    #[inline]
    fn keep_rooms(&mut self, now: Instant) {
        for room in self.keeper.unused() {
            if self.halls.get(room).is_some_and(Hall::is_in_use) || self.waking.contains(room) {
                self.keeper.note_use(room);
            } else {
                self.close_room(room, "nobody has come for too long", now);
            }
        }
        self.keeper.registry_mut().store();
        self.confirm(now);
        while let Some((connection, answer)) = self.keeper.poll_opened() {
            self.entrance.answer(connection, answer, now);
        }
        let is_ready = |room: &RoomNumber| !self.is_in_use(*room) && !self.deleting.contains(room);
        for room in self.keeper.registry().removed().filter(is_ready).collect::<Vec<_>>() {
            self.deleting.push(room);
            self.chores.push_back(Chore::Delete(room));
        }
    }
}
