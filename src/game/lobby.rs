//! The hello and the lobby's sub-commands (wire.md, section 3; lobby.md, sections 3 and 4).

use std::time::Instant;

use super::fall_through::FallThrough;
use super::quota::{Meter, Quota};
use super::state::{Phase, Player};
use super::{Fault, Game, GameEvent, Supplies};
use crate::wire::lobby::{self, Coat, ConnectionId, LobbyCommand, PlayerRecord, Readiness};
use crate::wire::{Frame, FrameType, Seat, SeatSet, hello, text};

/// Lobby frames skip the queue, so only a rate keeps one seat from filling the log.
pub(super) const FRAME_QUOTA: Quota = Quota { frames: 300, seconds: 1 };
/// For what goes to everybody, and piles up for a player whose window is not active.
const BROADCAST_QUOTA: Quota = Quota { frames: 100, seconds: 10 };
/// For a player who skipped the lobby without ever setting a profile (client.md, open question 3).
const DEFAULT_PROFESSION: u8 = 0x12;

/// What the lobby knows about a seat and no later phase needs.
#[derive(Debug, Default)]
pub(super) struct Guest {
    pub(super) supplies: Supplies,
    pub(super) fall_through: FallThrough,
    pub(super) frames: Meter,
    broadcasts: Meter,
}

/// The request goes back to its sender as type 2.
struct Rejected;

impl Game {
    /// Gives a free seat to a connection that has sent its first frame.
    pub fn greet(&mut self, seat: Seat, first: Frame, supplies: Supplies) {
        let id = ConnectionId(self.table.last_connection.0.wrapping_add(1).max(1));
        self.table.last_connection = id;
        let is_bot = hello::is_from_bot(&first);
        self.table.players[seat] =
            Some(Player { record: PlayerRecord::new(id), has_joined: false, is_bot, person: None });
        self.guests[seat] = Guest { supplies, ..Guest::default() };
        self.progress.present.insert(seat);
        if first.frame_type() == FrameType::HELLO {
            let role = if seat == Seat::FIRST { hello::ROLE_HOST } else { hello::ROLE_GUEST };
            self.log.answer(
                first.with(hello::CONNECTION, id).with(hello::ROLE, role),
                seat,
                SeatSet::only(seat),
            );
        }
    }

    pub(super) fn handle_lobby(&mut self, seat: Seat, frame: Frame, now: Instant) -> Result<(), Fault> {
        self.guests[seat].frames.count(FRAME_QUOTA, now)?;
        if frame.link().is_some() {
            // The other games would keep it in their pools for good, waiting for its parts.
            return Err(Fault::BrokenChain("a lobby frame announces parts"));
        }
        let Some(sender) = self.table.players[seat].clone() else { return Ok(()) };
        let command = frame.get(lobby::COMMAND);
        if command.0 > LobbyCommand::CHAT.0 {
            return Ok(());
        }
        if !matches!(command, LobbyCommand::LIST | LobbyCommand::FETCH) {
            self.guests[seat].broadcasts.count(BROADCAST_QUOTA, now)?;
        }
        self.watch_for_fall_through(seat, command, now);
        let outcome = match command {
            LobbyCommand::JOIN => self.join(seat, &sender, frame),
            _ if !sender.has_joined => Err(Rejected),
            LobbyCommand::READY => self.set_ready(seat, &sender, frame),
            LobbyCommand::UPDATE => self.update(seat, &sender, frame),
            LobbyCommand::FETCH => self.fetch(seat, frame),
            LobbyCommand::CHAT => self.lobby_chat(seat, frame),
            LobbyCommand::LEAVE => {
                let answer = frame.with(lobby::SUBJECT, sender.id()).with(lobby::HOST_LEFT, 0);
                self.log.answer(answer, seat, self.progress.present);
                self.unseat(seat, "left the lobby");
                Ok(())
            }
            _ => {
                self.log.answer(self.list_for(seat, frame), seat, SeatSet::only(seat));
                Ok(())
            }
        };
        if outcome.is_err() {
            self.log.answer_as(FrameType::REJECTED, frame, seat);
        }
        if self.progress.phase == Phase::Lobby {
            self.advance_lobby(now);
        }
        Ok(())
    }

    fn join(&mut self, seat: Seat, sender: &Player, frame: Frame) -> Result<(), Rejected> {
        if sender.has_joined {
            return Err(Rejected);
        }
        let is_full = self.table.joined().len() >= self.table.seats;
        if let Some(reason) =
            is_full.then(|| "the game is full".to_owned()).or_else(|| self.catalog_mismatch(seat))
        {
            self.log.answer_as(FrameType::REJECTED, frame, seat);
            self.unseat(seat, &reason);
            return Ok(());
        }
        let mut record = frame.get(lobby::RECORD).defused();
        record = record.with(PlayerRecord::ID, sender.id()).with(PlayerRecord::READINESS, Readiness::NO);
        if record.get(PlayerRecord::PROFESSION) == 0 {
            record = record.with(PlayerRecord::PROFESSION, DEFAULT_PROFESSION);
        }
        if self.coat_clashes(seat, &record) {
            // Keep: the search goes by seat number, not by the coats in use.
            let others = self.progress.present.without(SeatSet::only(seat));
            let free = Seat::all().find(|&candidate| !others.contains(candidate)).unwrap_or(seat);
            record = record.with(PlayerRecord::COAT, Coat(free.number().into()));
        }
        self.table.players[seat] = Some(Player { record, has_joined: true, ..sender.clone() });
        self.log.answer(frame.with(lobby::RECORD, record), seat, self.progress.present);
        self.events.push_back(GameEvent::Joined(seat));
        self.take_stock_of(seat);
        Ok(())
    }

    fn coat_clashes(&self, seat: Seat, record: &PlayerRecord) -> bool {
        let coat = record.get(PlayerRecord::COAT);
        let wearers = self.table.players.matching(|player| player.record.get(PlayerRecord::COAT) == coat);
        !coat.is_valid() || !wearers.without(SeatSet::only(seat)).is_empty()
    }

    fn set_ready(&mut self, seat: Seat, sender: &Player, frame: Frame) -> Result<(), Rejected> {
        let readiness = frame.get(lobby::READINESS);
        let may_take_back = self.progress.phase == Phase::Lobby;
        let is_allowed = readiness == Readiness::YES || (readiness == Readiness::NO && may_take_back);
        if frame.get(lobby::SUBJECT) != sender.id() || !is_allowed {
            return Err(Rejected);
        }
        if readiness == Readiness::YES
            && let Some(obstacle) = self.obstacle_to_readiness(seat)
        {
            // The answer comes first, since the client is waiting for it.
            self.log.answer_as(FrameType::REJECTED, frame, seat);
            self.tell(seat, &obstacle);
            return Ok(());
        }
        self.store_readiness(seat, readiness);
        self.send_to_lobby(frame, Some(seat));
        Ok(())
    }

    /// Clients leave the lobby on their own once all are ready, so the last one is held back while the game could not start.
    fn obstacle_to_readiness(&self, seat: Seat) -> Option<String> {
        if self.progress.phase != Phase::Lobby {
            return None;
        }
        let others_ready = self.ready().without(SeatSet::only(seat)).len();
        self.waiting_room_notice(seat)
            .or_else(|| self.missing_file().filter(|_| others_ready + 1 >= self.table.seats))
    }

    fn update(&mut self, seat: Seat, sender: &Player, frame: Frame) -> Result<(), Rejected> {
        let mut record = frame.get(lobby::RECORD).defused();
        if record.get(PlayerRecord::ID) != sender.id() {
            return Err(Rejected);
        }
        if self.coat_clashes(seat, &record) {
            record = record.with(PlayerRecord::COAT, sender.record.get(PlayerRecord::COAT));
        }
        record = record.with(PlayerRecord::READINESS, sender.record.get(PlayerRecord::READINESS));
        self.table.players[seat] = Some(Player { record, ..sender.clone() });
        self.send_to_lobby(frame.with(lobby::RECORD, record), Some(seat));
        Ok(())
    }

    fn fetch(&mut self, seat: Seat, frame: Frame) -> Result<(), Rejected> {
        let id = frame.get(lobby::SUBJECT);
        let mut players = self.table.players.taken().map(|(_, player)| player);
        let record =
            players.find(|player| player.has_joined && player.id() == id).map(|player| player.record);
        let record = self.record_as_seen_by(seat, id, record).ok_or(Rejected)?;
        self.log.answer(frame.with(lobby::RECORD, record), seat, SeatSet::only(seat));
        Ok(())
    }

    fn lobby_chat(&mut self, seat: Seat, frame: Frame) -> Result<(), Rejected> {
        let mut line = frame.get(lobby::CHAT_TEXT);
        text::defuse(&mut line);
        let frame = frame.with(lobby::CHAT_TEXT, line);
        if line.starts_with(b"/") && self.progress.phase == Phase::Lobby {
            self.log.answer(frame, seat, SeatSet::only(seat));
            // By arrival, so that a newcomer who takes a freed seat cannot kick those who were there first.
            if self.table.joined().iter().min_by_key(|&other| self.number_of(other)) == Some(seat) {
                self.events.push_back(GameEvent::HostCommand { seat, line: text::decode(&line) });
            } else {
                self.tell(seat, "Only the host, who has been here longest, can use commands.");
            }
            return Ok(());
        }
        let mut to = match frame.get(lobby::CHAT_TO) {
            ConnectionId::NONE => self.progress.present,
            target => self.table.players.matching(|player| player.id() == target),
        };
        if to.is_empty() {
            return Err(Rejected);
        }
        to.insert(seat);
        self.log.answer(frame, seat, to);
        Ok(())
    }

    /// Fills `frame` with the list that `seat` should see now.
    pub(super) fn list_for(&self, seat: Seat, frame: Frame) -> Frame {
        if let Some(closing) = self.closing_list_for(seat, frame) {
            return closing;
        }
        let joined = self.table.players.taken().filter(|(_, player)| player.has_joined);
        with_list(frame, joined.map(|(_, player)| player.id()).chain(self.doorman_for(seat)))
    }

    /// The seats that count as ready.
    pub(super) fn ready(&self) -> SeatSet {
        self.table.players.matching(|player| player.record.get(PlayerRecord::READINESS) != Readiness::NO)
    }

    pub(super) fn readiness_of(&self, seat: Seat) -> Readiness {
        self.table.players[seat]
            .as_ref()
            .map_or(Readiness::NO, |player| player.record.get(PlayerRecord::READINESS))
    }

    fn store_readiness(&mut self, seat: Seat, readiness: Readiness) {
        if let Some(player) = &mut self.table.players[seat] {
            player.record = player.record.with(PlayerRecord::READINESS, readiness);
        }
    }

    /// Changes a seat's readiness on its behalf, and tells everybody.
    pub(super) fn declare_readiness(&mut self, seat: Seat, readiness: Readiness) {
        self.store_readiness(seat, readiness);
        self.send_to_lobby(ready_frame(self.connection_id(seat), readiness), None);
    }

    /// Closes the lobby if it is finished (lobby.md, section 4).
    pub(super) fn advance_lobby(&mut self, now: Instant) {
        self.count_fallen_through(now);
        let joined = self.table.joined();
        if joined.len() != self.table.seats || self.ready() != joined || self.missing_file().is_some() {
            return;
        }
        for stranger in self.progress.present.without(joined).iter() {
            self.unseat(stranger, "the game has started");
        }
        let was_hidden = std::mem::take(&mut self.has_raised_seats);
        for seat in joined.iter() {
            if was_hidden || self.readiness_of(seat) == Readiness::SHOWN {
                self.declare_readiness(seat, Readiness::YES);
            }
        }
        self.announce(self.list_for(Seat::FIRST, LobbyCommand::LIST.to_frame()));
        self.table.host = self.serving_host();
        self.table.town = self.planned_town();
        self.progress.phase = Phase::Countdown;
        self.start_timers.begin_countdown(now);
        self.events.push_back(GameEvent::LobbyClosed);
    }
}

pub(super) fn ready_frame(id: ConnectionId, readiness: Readiness) -> Frame {
    LobbyCommand::READY.to_frame().with(lobby::SUBJECT, id).with(lobby::READINESS, readiness)
}

pub(super) fn with_list(frame: Frame, mut ids: impl Iterator<Item = ConnectionId>) -> Frame {
    let ids = std::array::from_fn(|_| ids.next().unwrap_or(ConnectionId::NONE));
    let count = ids.iter().filter(|&&id| id != ConnectionId::NONE).count();
    frame.with(lobby::LIST_COUNT, count as u32).with(lobby::LIST_IDS, ids)
}
