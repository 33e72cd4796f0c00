//! The loop that joins a [`Relay`] to its sockets.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::mpsc::{Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use mio::{Events, Poll, Token};
use socket2::SockRef;

use super::listeners::Listeners;
use super::lookup::Lookup;
use super::process::Peer;
use super::{Command, Status};
use crate::base::{Stream, system};
use crate::language::{Phrase, phrase};
use crate::link::logbook::{Direction, Logbook};
use crate::link::notice::shown;
use crate::link::old_saves::OldSaves;
use crate::link::{Action, DialId, Failure, Invite, Notice, Relay, StateFolder};
use crate::protocol::{JoinedBy, RoomCode, Secret};

pub(super) const WAKER: Token = Token(0);
pub(super) const LISTENER: Token = Token(1);
const GAME: Token = Token(2);
const FIRST_DIAL: usize = 3;

const READ_BYTES_MAX: usize = 32 << 10;
/// Small and fixed, so that a receipt means that the game is really reading.
const GAME_SEND_BUFFER_BYTES: usize = 16 << 10;
/// The game writes a burst frame by frame. On a thin line, a packet for each would take longer than the round trip.
/// So the link keeps looking for this long. It does not sleep, since timers overshoot it by far.
const BURST_PAUSE: Duration = Duration::from_micros(100);
const BURST_READS_MAX: usize = 8;
/// How long a link that is told to stop tries to give up its seat.
const FAREWELL_MAX: Duration = Duration::from_secs(1);

pub(super) struct EventLoop {
    pub(super) relay: Relay,
    pub(super) poll: Poll,
    pub(super) listeners: Listeners,
    pub(super) lookup: Lookup,
    pub(super) server: Invite,
    pub(super) password: Option<Secret>,
    pub(super) state: StateFolder,
    pub(super) console: SyncSender<Notice>,
    pub(super) commands: Receiver<Command>,
    pub(super) status: Arc<Mutex<Status>>,
    pub(super) old_saves: Option<OldSaves>,
    pub(super) logbook: Logbook,
    pub(super) sockets: Sockets,
}

#[derive(Default)]
pub(super) struct Sockets {
    game: Option<Stream>,
    /// The game until it has spoken. Under Wine its process takes the socket over only then.
    unidentified: Option<(JoinedBy, Peer)>,
    dials: BTreeMap<DialId, Stream>,
    /// Dials that wait for the first look-up.
    unaddressed: Vec<DialId>,
    has_connections: bool,
    /// Whether the link was told something that it has not acted on yet.
    has_input: bool,
}

impl EventLoop {
    pub(super) fn run(mut self) -> Result<(), Failure> {
        let mut events = Events::with_capacity(16);
        let mut buffer = vec![0; READ_BYTES_MAX];
        let mut stop_at = None;
        loop {
            let now = Instant::now();
            self.note(&events);
            self.read(&mut buffer, now);
            self.keep_saves_in_use();
            while let Ok(command) = self.commands.try_recv() {
                match command {
                    Command::Stop => stop_at = stop_at.or(Some(now + FAREWELL_MAX)),
                    Command::MoveOldSaves => self.change_old_saves(OldSaves::move_away),
                    Command::Watch => self.relay.watch(),
                    Command::Chat(line) => self.relay.send_command(&line),
                    Command::SetLanguage(language) => self.relay.set_language(language),
                }
            }
            if let Some(stop_at) = stop_at {
                self.sockets.game = None;
                self.relay.stop(now);
                if !self.relay.has_seat() || now >= stop_at {
                    return Ok(());
                }
            }
            // A pending `CloseGame` is meant for the old socket, so it comes before a new one is accepted.
            self.act(now)?;
            self.accept(now);
            self.write_game(now);
            self.sockets.has_input = false;
            self.relay.advance(now);
            self.act(now)?;
            self.write_servers(now);
            self.status.lock().unwrap_or_else(PoisonError::into_inner).relay = self.relay.snapshot();
            let deadline = if self.has_work() {
                Some(now)
            } else {
                self.relay.deadline().into_iter().chain(stop_at).min()
            };
            match self.poll.poll(&mut events, deadline.map(|at| at.saturating_duration_since(Instant::now())))
            {
                Err(error) if error.kind() != ErrorKind::Interrupted => {
                    return Err(Failure::Local(phrase!("link-no-sockets", cause = error)));
                }
                _ => {}
            }
        }
    }

    fn keep_saves_in_use(&mut self) {
        let in_use = self.relay.saves_in_use();
        if self.old_saves.as_ref().is_some_and(|saves| *saves.in_use() != in_use) {
            self.change_old_saves(|saves| saves.keep(in_use));
        }
    }

    fn change_old_saves(&mut self, change: impl FnOnce(&mut OldSaves) -> Vec<Notice>) {
        let Some(saves) = &mut self.old_saves else { return };
        let (notices, movable) = (change(saves), saves.movable());
        self.status.lock().unwrap_or_else(PoisonError::into_inner).old_saves = movable;
        notices.into_iter().for_each(|notice| self.say(notice));
    }

    fn has_work(&self) -> bool {
        let Sockets { dials, has_connections, has_input, .. } = &self.sockets;
        *has_input || *has_connections || self.game_has_bytes() || dials.values().any(Stream::is_readable)
    }

    fn game_has_bytes(&self) -> bool {
        self.relay.wants_game_bytes() && self.sockets.game.as_ref().is_some_and(Stream::is_readable)
    }

    fn note(&mut self, events: &Events) {
        for event in events {
            match event.token() {
                WAKER => {}
                LISTENER => self.sockets.has_connections = true,
                GAME => self.sockets.game.iter_mut().for_each(|game| game.note(event)),
                Token(number) => {
                    if let Some(dial) = self.sockets.dials.get_mut(&DialId((number - FIRST_DIAL) as u64)) {
                        dial.note(event);
                    }
                }
            }
        }
    }

    /// Gives each socket one turn.
    fn read(&mut self, buffer: &mut [u8], now: Instant) {
        self.sockets.dials.retain(|&id, socket| match socket.read(buffer) {
            Ok([]) => true,
            Ok(bytes) => {
                self.relay.server_bytes(id, bytes, now);
                true
            }
            Err(error) => {
                self.relay.server_closed(id, cause(&error), now);
                false
            }
        });
        if self.read_game(buffer, now) && self.relay.is_starting() {
            for _ in 1..BURST_READS_MAX {
                if !self.read_more_of_burst(buffer, now) {
                    break;
                }
            }
        }
    }

    /// Returns whether there was more before the pause was over.
    fn read_more_of_burst(&mut self, buffer: &mut [u8], now: Instant) -> bool {
        let end = Instant::now() + BURST_PAUSE;
        loop {
            let is_last_look = Instant::now() >= end;
            self.sockets.game.iter_mut().for_each(Stream::look_again);
            let has_more = self.read_game(buffer, now);
            if has_more || is_last_look {
                return has_more;
            }
        }
    }

    /// Returns whether there was something to read.
    fn read_game(&mut self, buffer: &mut [u8], now: Instant) -> bool {
        let Some(game) = self.sockets.game.as_mut().filter(|_| self.relay.wants_game_bytes()) else {
            return false;
        };
        match game.read(buffer) {
            Ok([]) => false,
            Ok(bytes) => {
                // The game leaves Nagle on, and holds its next frames back until these are acknowledged.
                system::acknowledge_at_once(&game.socket());
                if let Some((by, peer)) = self.sockets.unidentified.take() {
                    self.relay.game_identified(by, peer.run());
                }
                self.logbook.frames(Direction::FromGame, bytes);
                self.relay.game_bytes(bytes, now);
                true
            }
            Err(_) => {
                self.lose_game(now);
                false
            }
        }
    }

    fn accept(&mut self, now: Instant) {
        // What the game has sent may end in its close, which makes room for the next.
        if !self.sockets.has_connections || self.game_has_bytes() {
            return;
        }
        let (stream, by) = match self.listeners.accept() {
            Ok(accepted) => accepted,
            Err(error) => {
                self.sockets.has_connections =
                    matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::ConnectionAborted);
                return;
            }
        };
        if by == JoinedBy::List
            && let Err(error) =
                stream.local_addr().map_or(Ok(()), |local| self.state.remember_joined(local.ip()))
        {
            self.say(Notice::NotRemembered(error.phrase()));
        }
        if self.relay.game_connected(now) {
            self.logbook.game_connected();
            self.sockets.unidentified = Some((by, Peer::of(&stream)));
            let sized = SockRef::from(&stream).set_send_buffer_size(GAME_SEND_BUFFER_BYTES);
            match sized.and_then(|()| Stream::new(stream, self.poll.registry(), GAME)) {
                Ok(socket) => self.sockets.game = Some(socket),
                Err(_) => self.lose_game(now),
            }
        }
    }

    fn write_game(&mut self, now: Instant) {
        while let Some(game) = &mut self.sockets.game {
            let output = self.relay.game_output(now);
            match game.write(output) {
                Ok(0) => return,
                Ok(bytes) => {
                    self.logbook.frames(Direction::ToGame, output.split_at(bytes).0);
                    self.relay.game_wrote(bytes, now);
                }
                Err(_) => self.lose_game(now),
            }
        }
    }

    fn write_servers(&mut self, now: Instant) {
        self.sockets.dials.retain(|&id, socket| {
            loop {
                match socket.write(self.relay.server_output(id)) {
                    Ok(0) => return true,
                    Ok(bytes) => self.relay.server_wrote(id, bytes),
                    // The server's last words may still be unread, and reading will end in the same error.
                    Err(_) if socket.is_readable() => return true,
                    Err(error) => {
                        self.relay.server_closed(id, cause(&error), now);
                        self.sockets.has_input = true;
                        return false;
                    }
                }
            }
        });
    }

    fn act(&mut self, now: Instant) -> Result<(), Failure> {
        while let Some(action) = self.relay.next_action() {
            match action {
                Action::Dial(id) => self.sockets.unaddressed.push(id),
                Action::HangUp(id) => {
                    self.sockets.dials.remove(&id);
                    self.sockets.unaddressed.retain(|&waiting| waiting != id);
                }
                Action::CloseGame => self.close_game(),
                Action::Beacon(description) => self.listeners.announce(&description),
                Action::Remember(fingerprint) => {
                    if let Err(error) = self.state.pin(&self.server, fingerprint) {
                        self.say(Notice::NotRemembered(error.phrase()));
                    }
                }
                Action::Invited(code) => self.adopt_code(code),
                Action::Say(notice) => {
                    if let Notice::Welcome { server_name } = &notice {
                        self.remember_visit(server_name);
                    }
                    self.say(notice);
                }
                Action::Stop(failure) => return Err(failure),
            }
        }
        while let Some(&id) = self.sockets.unaddressed.last()
            && let Some(address) = self.lookup.next_address(now)
        {
            self.sockets.unaddressed.pop();
            if let Err(cause) =
                address.and_then(|address| self.dial(id, address).map_err(|error| cause(&error)))
            {
                self.lose_dial(id, cause, now);
            }
        }
        Ok(())
    }

    fn remember_visit(&self, server_name: &str) {
        let noted = self.state.with_key(&self.server).and_then(|invite| {
            self.state
                .change_memory(|memory| memory.note_visit(invite, shown(server_name), self.password.clone()))
        });
        if let Err(error) = noted {
            self.say(Notice::NotRemembered(error.phrase()));
        }
    }

    fn dial(&mut self, id: DialId, address: SocketAddr) -> io::Result<()> {
        let token = Token(FIRST_DIAL + id.0 as usize);
        let socket = Stream::connect(address, self.relay.segment_bytes_max(), self.poll.registry(), token)?;
        self.sockets.dials.insert(id, socket);
        Ok(())
    }

    /// A Windows console blocks while text in it is selected. Lines are lost then, never frames.
    fn adopt_code(&mut self, code: RoomCode) {
        let invite = Invite { room: Some(code), ..self.server.clone() };
        let old = std::mem::replace(&mut self.server, invite);
        if self.state.address().is_ok_and(|remembered| remembered == Some(old))
            && let Err(error) = self.state.remember_address(&self.server)
        {
            self.say(Notice::NotRemembered(error.phrase()));
        }
        if let Err(error) = self.state.change_memory(|memory| memory.note_code(&self.server)) {
            self.say(Notice::NotRemembered(error.phrase()));
        }
        self.say(Notice::Invite(self.server.clone()));
    }

    fn say(&self, notice: Notice) {
        self.logbook.notice(&notice);
        let _ = self.console.try_send(notice);
    }

    fn lose_dial(&mut self, id: DialId, cause: Phrase, now: Instant) {
        self.sockets.dials.remove(&id);
        self.sockets.has_input = true;
        self.relay.server_closed(id, cause, now);
    }

    fn close_game(&mut self) {
        self.sockets.game = None;
        self.logbook.keep_trail();
    }

    fn lose_game(&mut self, now: Instant) {
        self.close_game();
        self.relay.game_closed(now);
    }
}

/// An error without the system's number and its long sentence.
fn cause(error: &io::Error) -> Phrase {
    match error.kind() {
        kind @ (ErrorKind::ConnectionRefused
        | ErrorKind::ConnectionReset
        | ErrorKind::HostUnreachable
        | ErrorKind::NetworkUnreachable
        | ErrorKind::TimedOut) => (&io::Error::from(kind)).into(),
        ErrorKind::UnexpectedEof => phrase!("cause-closed"),
        _ => error.into(),
    }
}
