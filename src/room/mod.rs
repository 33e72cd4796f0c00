//! One game after another, and the seats that outlive their players' connections. A room knows a
//! connection only by its number, and nothing of sockets or ciphertext.
//!
//! Invariant: the room and its game agree on who is there. A seat that is in the game has an occupant
//! who is not leaving, and the session names exactly the occupants who are behind links.

mod inbound;
mod notes;
mod occupant;
mod order;
mod outbound;
mod outbox;
mod patience;
mod presence;
mod record;
mod seats;
mod status;
mod stretch;
mod succession;
mod tenancy;

use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

pub use order::{Event, Order, Outcome, ReopenCause};
pub use record::{Mark, RecordKind, Recording, Recovery, Store, Turn};
pub use status::{CampaignStatus, PlayerState, PlayerStatus, RoomTotals, Status};

use crate::game::{
    EndReason, Flow, Game, GameEvent, LeaveReason, Library, Plan, Refusal, Rules, Stage, Supplies,
};
use crate::gateway::auth::PlayerId;
use crate::gateway::{Applicant, Batch, Belongings, Claim, Connection, ToGateway, ToRoom};
use crate::language::{Phrase, phrase};
use crate::protocol::{Cause, FrameCount, PlayerEvent, PlayerEventKind, PlayerNumber, PublicKey, Reason};
use crate::wire::beacon::Description;
use crate::wire::{Frame, Pacer, Seat, SeatSet};
use inbound::Inbound;
use occupant::{Occupant, Resumed};
use outbound::Outbound;
use outbox::Outbox;
use presence::{Farewell, Presence};
use record::{Holder, Recorder, Session};
use seats::Seats;
use stretch::Stretch;
use succession::Succession;
use tenancy::Tenancies;

/// From the hello to the join (lobby.md, section 3.4).
const JOIN_TIME_MAX: Duration = Duration::from_secs(60);
/// A real client joins right after its hello. One that has not by then gives way to a newcomer.
const JOIN_PATIENCE: Duration = Duration::from_secs(2);
/// A seat that reads nothing in the lobby must not make the log grow for ever.
const LOBBY_BACKLOG_FRAMES_MAX: u64 = 8192;

/// The operator's choices, as far as they concern seats and games.
#[derive(Clone, Debug)]
pub struct Policy {
    pub name: String,
    pub rules: Rules,
    /// How long a lost player's seat is held.
    pub grace: Duration,
    /// The pace towards a game without a link; `None` lifts the limit.
    pub frames_per_second: Option<NonZeroU32>,
}

#[derive(Debug)]
pub struct Room {
    policy: Policy,
    succession: Succession,
    game: Game,
    seats: Seats,
    tenancies: Tenancies,
    session: Session,
    recorder: Recorder,
    outbox: Outbox,
    /// Set when the next turn has work to do without waiting.
    due: Option<Instant>,
    reconnects: u64,
    /// The seat whose frames came last.
    last_heard: Seat,
    /// The last batch of frames.
    stretch: Stretch,
}

// What goes in and what comes out, in the order of a turn.
impl Room {
    /// Opens the first lobby. All randomness comes from `seed`.
    pub fn new(policy: Policy, library: Library, plan: Plan, seed: u64) -> Self {
        let mut succession = Succession::new(library, plan, seed);
        Self {
            game: succession.next_game(&policy.rules),
            policy,
            succession,
            seats: Seats::default(),
            tenancies: Tenancies::default(),
            session: Session::default(),
            recorder: Recorder::default(),
            outbox: Outbox::default(),
            due: None,
            reconnects: 0,
            last_heard: Seat::FIRST,
            stretch: Stretch::default(),
        }
    }

    /// Replaces a new room's lobby with a recovered game, and holds every link's seat with a fresh grace.
    pub fn recover(&mut self, recovery: Recovery, now: Instant) {
        assert!(self.seats.is_empty(), "a game is recovered into a room that is in use");
        let (game, session, received) = recovery.finish(self.policy.rules.clone());
        (self.game, self.session) = (game, session);
        self.recorder.continue_game();
        if let Some(save) = self.game.last_save() {
            self.outbox.emit(Event::Saved(save.clone()));
        }

        let (start, end) = (self.game.log().start(), self.game.log().end());
        let in_game = if self.game.stage() == Stage::Ending { SeatSet::NONE } else { self.game.present() };
        for seat in Seat::all() {
            let presence = match in_game.contains(seat) {
                true => Presence::Held { since: now },
                false => Presence::Leaving(Farewell::new(
                    LeaveReason::LeftBeforeRestart,
                    Some(end),
                    self.recorder.next_turn(),
                    now,
                )),
            };
            let (address, outbound) = match self.session.holder(seat) {
                Some(holder) => (holder.address(), Outbound::link(start)),
                None if in_game.contains(seat) => {
                    (Ipv4Addr::UNSPECIFIED.into(), Outbound::plain(end, Pacer::new(None)))
                }
                None => continue,
            };
            self.seats.insert(
                seat,
                Occupant::new(address, presence, Inbound::after(received[seat]), outbound, now),
            );
        }
        self.game.set_flow(self.measure_flow(now));
        for seat in in_game.iter() {
            if !self.is_staying(seat) {
                // The game has ended with the loss of an earlier seat.
            } else if self.can_return(seat) {
                self.publish(PlayerEventKind::TemporarilyDisconnected, seat, "the server has restarted", now);
            } else {
                self.expel(seat, LeaveReason::ServerRestarted, now);
            }
        }
    }

    #[inline]
    pub fn handle_event(&mut self, connection: Connection, event: ToRoom<'_>, now: Instant) {
        match (event, self.seats.seat_of(connection)) {
            (ToRoom::Frames(frames), Some(seat)) => {
                self.last_heard = seat;
                frames.iter().for_each(|frame| self.handle_frame(seat, frame, now))
            }
            (ToRoom::Written(written), Some(seat)) => self.occupant(seat).handle_written(written),
            (ToRoom::RoundTrip(round_trip), Some(seat)) => {
                self.occupant(seat).handle_round_trip(round_trip);
                self.game.note_round_trip(seat, round_trip);
            }
            (ToRoom::Language(language), Some(seat)) => self.game.set_language(seat, Some(language)),
            (ToRoom::Installed(installation), Some(seat)) => self.game.set_installation(seat, installation),
            (ToRoom::Town { name, file }, Some(seat)) => {
                self.game.supply_town(seat, &name, &file);
                // The choice may have changed while this file was on its way.
                self.game.ask_for_town();
            }
            (ToRoom::Command(line), Some(seat)) if self.is_staying(seat) => {
                self.outbox.emit(Event::Command { player: self.game.number_of(seat), line })
            }
            (ToRoom::Command(_), Some(_)) => {}
            (ToRoom::GameClosed, Some(seat)) => self.expel(seat, LeaveReason::GameClosed, now),
            (ToRoom::Violation(violation), Some(seat)) => {
                self.expel(seat, LeaveReason::Violation(violation.to_string()), now)
            }
            (ToRoom::Lost(cause), Some(seat)) => self.lose(seat, &cause, now),
            (ToRoom::Apply(applicant), None) => {
                if let Err(reason) = self.grant_seat(connection, *applicant, now) {
                    self.outbox.send(ToGateway::Refused(connection, reason));
                }
            }
            (ToRoom::Resume(claim), None) => {
                if let Err(reason) = self.resume(connection, &claim, now) {
                    self.outbox.send(ToGateway::Refused(connection, reason.into()));
                }
            }
            (ToRoom::Apply(_) | ToRoom::Resume(_), Some(seat)) => {
                unreachable!("{connection:?} has seat {seat}, and asks for another")
            }
            (_, None) => {}
        }
        self.handle_game_events(now);
    }

    pub fn handle_order(&mut self, order: Order, now: Instant) -> Outcome {
        let outcome = self.carry_out(order, now);
        self.handle_game_events(now);
        self.outbox.note_change();
        self.due = Some(now);
        outcome
    }

    /// A link with this key has greeted, which one that has a seat never does. So the run that had one is over,
    /// unless its connection still answers.
    pub fn handle_new_run(&mut self, key: PublicKey, now: Instant) {
        for seat in self.session.seats_of(key).iter() {
            match self.occupant(seat).presence() {
                Presence::Connected(_) => self.occupant(seat).note_successor(),
                Presence::Held { .. } => self.expel(seat, LeaveReason::LinkRestarted, now),
                Presence::Leaving(_) => {}
            }
        }
    }

    /// Does everything that is due.
    pub fn advance(&mut self, now: Instant) {
        self.due = None;
        self.note_pause(now);
        self.expire_seats(now);
        if self.game.stage() == Stage::Ending && self.seats.is_empty() {
            self.open_next_lobby(now);
        }
        self.game.set_flow(self.measure_flow(now));
        self.game.advance(now);
        self.handle_game_events(now);
        self.offer_lobby();
    }

    /// Tells the gateway if the lobby on offer has changed.
    #[inline]
    pub fn offer_lobby(&mut self) {
        self.outbox.note_game(&self.game, &self.policy.name);
    }

    /// Has the store take what has changed. Frames are sent only as far as it has released them.
    pub fn commit(&mut self, store: &mut (impl Store + ?Sized), now: Instant) {
        store.commit(&mut self.recording(), now);
        if self.outbox.note_disk(self.recorder.is_disk_full()) {
            self.due = Some(now);
        }
    }

    /// Adds a sentence to the evening's story, which the journal keeps.
    pub fn note(&mut self, line: &str) {
        self.recorder.note(line);
    }

    #[inline]
    pub fn recording(&mut self) -> Recording<'_> {
        Recording::new(&mut self.game, &mut self.session, &mut self.seats, &mut self.recorder)
    }

    /// The order in which to serve them. The one that has spoken last comes first, since its game may be blocked.
    #[inline]
    pub fn seats_by_urgency(&self) -> impl Iterator<Item = Seat> + use<> {
        std::iter::once(self.last_heard).chain(SeatSet::ALL.without(SeatSet::only(self.last_heard)).iter())
    }

    /// The seat's connection, if [`Room::poll_frames`] may have something for it.
    #[inline]
    pub fn receiver(&self, seat: Seat) -> Option<Connection> {
        self.seats.get(seat)?.receiver_with_news(self.recorder.safe())
    }

    /// The seat's next frames, unless its connection has too many bytes still unsent.
    #[inline]
    pub fn poll_frames(&mut self, seat: Seat, unsent_bytes: usize, now: Instant) -> Option<Batch<'_>> {
        let occupant =
            self.seats.get_mut(seat).filter(|occupant| occupant.outbound().can_take_more(unsent_bytes))?;
        let (log, wants_input) = (self.game.log(), self.game.wants_input(seat));
        occupant.poll_frames(seat, log, self.recorder.safe(), wants_input, &mut self.stretch, now)
    }

    /// Once the turn's frames have been taken: frees the seats that have had their last, and forgets
    /// the entries that all have been given.
    pub fn finish_turn(&mut self, now: Instant) {
        self.stretch.forget();
        let safe = self.recorder.safe();
        self.seats.iter_mut().for_each(|(_, occupant)| occupant.note_waiting(safe, now));
        let safe_end = safe.log_end();
        for seat in self.seats.matching(|occupant| occupant.has_left(safe, now)).iter() {
            self.vacate(seat, now);
        }
        self.game.trim_log(self.seats.oldest_needed().map_or(safe_end, |oldest| oldest.min(safe_end)));
        if self.has_flow_eased(now) {
            self.due = Some(now);
        }
    }

    /// The connections that could be sent more at once, and were not for the limits of one turn.
    #[inline]
    pub fn cut_short(&self, now: Instant) -> impl Iterator<Item = Connection> {
        self.seats
            .iter()
            .filter_map(move |(_, occupant)| occupant.receiver_cut_short(self.recorder.safe(), now))
    }

    #[inline]
    pub fn has_gateway_event(&self) -> bool {
        self.outbox.has_gateway_event()
    }

    #[inline]
    pub fn poll_gateway_event(&mut self) -> Option<ToGateway> {
        self.outbox.poll_gateway_event()
    }

    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.outbox.poll_event()
    }

    /// When the next turn is due even if nothing arrives.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        let joined = self.game.joined();
        let seats = self.seats.iter().flat_map(|(seat, occupant)| {
            let end = match occupant.presence() {
                Presence::Leaving(farewell) => Some(farewell.deadline()),
                _ => self.expiry(occupant, joined.contains(seat)).map(|(at, _)| at),
            };
            [end, occupant.outbound().deadline(now)]
        });
        seats.chain([self.due, self.game.deadline()]).flatten().min()
    }

    /// Prepares for a stop: the next record is a checkpoint, and the links are told to wait.
    pub fn suspend(&mut self) {
        self.game.want_checkpoint();
        if self.game.stage() != Stage::Lobby {
            self.outbox.send(ToGateway::Say(phrase!("chat-server-stopping")));
        }
    }

    /// The player count applies from the next lobby on, and the pace to new seats.
    pub fn set_policy(&mut self, policy: Policy, now: Instant) {
        self.game.set_rules(policy.rules.clone());
        self.policy = policy;
        self.outbox.note_change();
        self.due = Some(now);
    }

    /// Sets what the lobbies after this one are for.
    pub fn set_plan(&mut self, plan: Plan) {
        self.succession.set_plan(plan);
    }

    /// Has a lobby that nobody is in be for that plan at once.
    pub fn replace_idle_lobby(&mut self, now: Instant) {
        assert!(self.is_idle(), "a lobby is replaced under its players");
        self.open_next_lobby(now);
        self.offer_lobby();
    }
}

// What can be asked of a room.
impl Room {
    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Whether it has a lobby that nobody is in.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.game.stage() == Stage::Lobby && self.seats.is_empty()
    }

    /// The row for the game's server list, while a lobby is open.
    pub fn offer(&self) -> Option<&Description> {
        self.outbox.offer()
    }

    /// Whether more should be read from a connection now, if it has a seat. A link is always read, for the sake of
    /// its control messages.
    #[inline]
    pub fn wants_input(&self, connection: Connection) -> Option<bool> {
        let seat = self.seats.seat_of(connection)?;
        Some(self.session.holder(seat).is_some() || self.game.wants_input(seat))
    }

    pub fn connection_of(&self, player: PlayerNumber) -> Option<Connection> {
        self.seats.connection_of(self.game.seat_of(player)?)
    }

    /// The connections that have a seat.
    pub fn connections(&self) -> impl Iterator<Item = Connection> {
        self.seats.iter().filter_map(|(_, occupant)| occupant.connection())
    }

    /// The seated connections that cannot resume, each with whether released frames are still to be sent to it.
    pub fn plain_connections(&self) -> impl Iterator<Item = (Connection, bool)> {
        let plain = self.seats.iter().filter(|(_, occupant)| !occupant.outbound().is_link());
        plain.filter_map(|(_, occupant)| {
            Some((occupant.connection()?, !occupant.outbound().is_settled(self.recorder.safe().log_end())))
        })
    }

    /// The seats that are held for a lost link.
    #[inline]
    pub fn held(&self) -> SeatSet {
        self.seats.matching(|occupant| matches!(occupant.presence(), Presence::Held { .. }))
    }

    /// The id behind a player's link, if they have one, and their address.
    pub fn identity_of(&self, player: PlayerNumber) -> Option<(Option<&PlayerId>, IpAddr)> {
        let seat = self.game.seat_of(player)?;
        Some((self.session.holder(seat).map(Holder::player), self.seats.get(seat)?.address()))
    }

    pub fn seat_on(&self, connection: Connection) -> Option<Seat> {
        self.seats.seat_of(connection)
    }

    /// The id behind a seated link.
    pub fn player_on(&self, connection: Connection) -> Option<&PlayerId> {
        self.session.holder(self.seats.seat_of(connection)?).map(Holder::player)
    }

    /// The turn whose records will hold what happens now.
    pub fn next_turn(&self) -> Turn {
        self.recorder.next_turn()
    }

    pub fn is_safe(&self, turn: Turn) -> bool {
        self.recorder.safe().turn() >= turn
    }

    pub fn is_in_session(&self) -> bool {
        self.session.is_on()
    }

    pub fn is_disk_full(&self) -> bool {
        self.recorder.is_disk_full()
    }

    /// Differs whenever what a query shows may have changed.
    #[inline]
    pub fn status_version(&self) -> u64 {
        self.outbox.status_version(&self.game)
    }

    /// The fields about connections are left for the server to fill in.
    pub fn status(&self, now: Instant) -> Status {
        let Self { game, seats, session, policy, reconnects, .. } = self;
        Status { reconnects: *reconnects, ..Status::of(game, seats, session, policy, now) }
    }

    pub fn check_invariants(&self) {
        assert_eq!(self.game.broken_invariant(), None);
        self.seats.check_invariants(self.game.log());
        self.recorder.check_invariants(self.game.log().end());
        for seat in Seat::all() {
            let is_in_game = self.game.present().contains(seat) && self.game.stage() != Stage::Ending;
            assert_eq!(self.is_staying(seat), is_in_game, "room and game disagree on seat {seat}");
            let occupant = self.seats.get(seat);
            let is_link = occupant.is_some_and(|occupant| occupant.outbound().is_link());
            assert_eq!(
                self.session.holder(seat).is_some(),
                is_link,
                "the session is wrong about seat {seat}"
            );
            if occupant.is_some_and(|occupant| matches!(occupant.presence(), Presence::Held { .. })) {
                assert!(self.can_return(seat), "seat {seat} is held in vain");
            }
        }
    }
}

// The life of a seat, one function for each change of its presence.
impl Room {
    #[cold]
    fn grant_seat(
        &mut self,
        connection: Connection,
        applicant: Applicant,
        now: Instant,
    ) -> Result<(), Reason> {
        let Applicant { address, hello, link, belongings } = applicant;
        let Belongings { installation, joining, language, catalog } = belongings;
        if link.as_ref().is_some_and(|link| self.session.is_seated_elsewhere(link)) {
            return Err(phrase!("parting-seated-elsewhere").into());
        }
        if self.game.stage() != Stage::Lobby {
            return Err(Reason { cause: Cause::GameStarted, text: phrase!("parting-under-way") });
        }
        if let Some(seat) = self.tenancies.seat_that_gives_way(
            &self.game,
            &self.seats,
            address,
            self.policy.rules.idle_time_max,
            now,
        ) {
            self.expel(seat, LeaveReason::GaveWay, now);
            self.vacate(seat, now);
        }
        let seat = self
            .seats
            .first_free()
            .or_else(|| self.free_unjoined_seat(now))
            .ok_or(Reason { cause: Cause::Full, text: phrase!("parting-eight-seats") })?;
        self.tenancies.note(address, !self.seats.of_source(address).is_empty(), now);
        let start = self.game.log().end();
        let outbound = match link {
            None => Outbound::plain(start, Pacer::new(self.policy.frames_per_second)),
            Some(link) => {
                self.session.insert(seat, link, address);
                Outbound::link(start)
            }
        };
        let (presence, inbound) = (Presence::Connected(connection), Inbound::after(FrameCount(1)));
        self.seats.insert(seat, Occupant::new(address, presence, inbound, outbound, now));
        self.outbox.send(ToGateway::Seated(connection));
        self.game.set_language(seat, language);
        self.game.greet(seat, hello, Supplies { installation, joining, catalog });
        Ok(())
    }

    /// Frees the seat of one who has said hello and not joined.
    fn free_unjoined_seat(&mut self, now: Instant) -> Option<Seat> {
        let has_had_time = self.seats.matching(|occupant| now >= occupant.arrived() + JOIN_PATIENCE);
        let seat = has_had_time.without(self.game.joined()).lowest()?;
        self.expel(seat, LeaveReason::SeatNeeded, now);
        self.vacate(seat, now);
        Some(seat)
    }

    /// A seat's connection is gone. In a session a link's seat is held.
    #[cold]
    fn lose(&mut self, seat: Seat, cause: &str, now: Instant) {
        self.occupant(seat).disconnect(now);
        self.due = Some(now);
        if !self.can_return(seat) {
            self.expel(seat, LeaveReason::ConnectionLost(cause.to_owned()), now);
        } else if self.occupant(seat).has_successor() {
            self.expel(seat, LeaveReason::LinkRestarted, now);
        } else if self.is_staying(seat) {
            self.publish(PlayerEventKind::TemporarilyDisconnected, seat, cause, now);
        }
    }

    #[cold]
    fn resume(&mut self, connection: Connection, claim: &Claim, now: Instant) -> Result<(), Phrase> {
        let seat = self.session.seat_of(claim).ok_or(phrase!("parting-no-seat-held"))?;
        let recovered_end = self.session.holder(seat).and_then(Holder::recovered_end);
        let (log_end, next_turn) = (self.game.log().end(), self.recorder.next_turn());
        let occupant = self.occupant(seat);
        let known_end = recovered_end.map_or(log_end, |end| end.min(log_end));
        if claim.log_received > known_end || claim.stored > occupant.inbound().received() {
            if recovered_end.is_some() {
                self.outbox.emit(Event::JournalIsBehind);
                self.game.end(EndReason::JournalIsBehind);
            }
            return Err(EndReason::JournalIsBehind.phrase());
        }
        if recovered_end.is_some() {
            // Until the journal knows of this return, the next recovery would take later frames for proof of a loss.
            occupant.send_nothing_before(next_turn);
        }
        let Resumed { replaced, resend_from } = occupant.resume(connection, claim, log_end, now);
        let is_news = replaced.is_none() || !occupant.resumes_in_vain();
        self.game.set_language(seat, claim.language);
        self.session.note_resumed(seat);
        self.reconnects += 1;
        self.outbox.send(replaced.map(ToGateway::Replaced));
        if is_news && replaced.is_some() && self.is_staying(seat) {
            self.publish(PlayerEventKind::TemporarilyDisconnected, seat, "its link has dialled anew", now);
        }
        self.outbox.send(ToGateway::Resumed(connection, resend_from));
        if self.is_staying(seat) {
            if is_news {
                self.publish(PlayerEventKind::Reconnected, seat, "", now);
            }
            self.game.ask_for_town();
        }
        Ok(())
    }

    /// Takes a seat out of the game, with nothing more delivered to it.
    #[cold]
    fn expel(&mut self, seat: Seat, reason: LeaveReason, now: Instant) {
        self.game.remove(seat, reason.clone(), now);
        self.handle_game_events(now);
        self.begin_farewell(seat, reason, now);
        self.occupant(seat).forfeit_frames();
    }

    /// The game has let a seat go. `player` is the number and name of one who had joined.
    fn see_off(
        &mut self,
        seat: Seat,
        player: Option<(PlayerNumber, String)>,
        reason: LeaveReason,
        now: Instant,
    ) {
        let Some(occupant) = self.seats.get(seat).filter(|occupant| !occupant.is_leaving()) else { return };
        match player {
            Some((player, name)) => {
                let event = PlayerEvent { kind: PlayerEventKind::PermanentlyDisconnected, player, name };
                let line =
                    self.outbox.publish((seat, event), &reason.to_string(), &mut self.game, &self.seats, now);
                self.note(&line);
                self.outbox.emit(Event::Left(seat, reason.clone()));
            }
            None => self.outbox.send(ToGateway::NeverJoined(occupant.address(), reason.to_string())),
        }
        self.begin_farewell(seat, reason, now);
    }

    fn see_everybody_off(&mut self, reason: &EndReason, now: Instant) {
        for seat in self.seats.matching(|occupant| !occupant.is_leaving()).iter() {
            if self.game.joined().contains(seat) {
                self.publish(PlayerEventKind::PermanentlyDisconnected, seat, "the game is over", now);
            }
            self.begin_farewell(seat, LeaveReason::GameOver(reason.clone()), now);
        }
    }

    fn begin_farewell(&mut self, seat: Seat, reason: LeaveReason, now: Instant) {
        let farewell = Farewell::new(reason, Some(self.game.log().end()), self.recorder.next_turn(), now);
        self.occupant(seat).leave(farewell);
        self.due = Some(now);
    }

    #[cold]
    fn vacate(&mut self, seat: Seat, now: Instant) {
        self.session.remove(seat);
        if let Some(occupant) = self.seats.get(seat) {
            self.tenancies.note(occupant.address(), true, now);
        }
        if let Some((connection, reason)) = self.seats.remove(seat).and_then(Occupant::vacate) {
            self.outbox.send(ToGateway::Unseated(connection, (&reason).into()));
        }
        self.due = Some(now);
    }

    /// A pause stops the countdown of every grace.
    #[inline]
    fn note_pause(&mut self, now: Instant) {
        let is_paused = self.game.is_paused();
        self.seats.iter_mut().for_each(|(_, occupant)| occupant.note_pause(is_paused, now));
    }

    fn expire_seats(&mut self, now: Instant) {
        let joined = self.game.joined();
        for seat in Seat::all() {
            let Some(occupant) = self.seats.get(seat).filter(|occupant| !occupant.is_leaving()) else {
                continue;
            };
            if let Some((_, reason)) =
                self.expiry(occupant, joined.contains(seat)).filter(|(at, _)| now >= *at)
            {
                self.expel(seat, reason, now);
            } else if self.game.stage() == Stage::Lobby
                && !(self.session.is_on()
                    && (occupant.connection().is_none() || occupant.outbound().is_catching_up()))
                && occupant.outbound().backlog(self.game.log()) > LOBBY_BACKLOG_FRAMES_MAX
            {
                self.expel(seat, LeaveReason::LobbyUnread, now);
            }
        }
    }

    /// When a seat is lost unless something happens first, and why.
    fn expiry(&self, occupant: &Occupant, has_joined: bool) -> Option<(Instant, LeaveReason)> {
        if !has_joined {
            Some((occupant.arrived() + JOIN_TIME_MAX, LeaveReason::NeverJoined))
        } else if occupant.outbound().is_link() {
            Some((occupant.grace_end(self.policy.grace)?, LeaveReason::GraceOver))
        } else {
            Some((occupant.grace_end(self.policy.grace)?, LeaveReason::StoppedReading))
        }
    }

    fn can_return(&self, seat: Seat) -> bool {
        self.session.is_on() && self.session.holder(seat).is_some() && self.game.joined().contains(seat)
    }

    /// Whether the seat is taken, and its occupant is not leaving.
    fn is_staying(&self, seat: Seat) -> bool {
        self.seats.get(seat).is_some_and(|occupant| !occupant.is_leaving())
    }

    #[inline]
    fn occupant(&mut self, seat: Seat) -> &mut Occupant {
        self.seats.get_mut(seat).unwrap_or_else(|| unreachable!("seat {seat} is empty"))
    }
}

// The room and its game.
impl Room {
    #[inline]
    fn handle_frame(&mut self, seat: Seat, frame: &Frame, now: Instant) {
        if self.occupant(seat).handle_frame()
            && let Err(fault) = self.game.receive(seat, frame, now)
        {
            self.handle_game_events(now);
            self.expel(seat, fault.into(), now);
        }
    }

    fn carry_out(&mut self, order: Order, now: Instant) -> Outcome {
        match order {
            Order::GoBack(plan) => {
                self.succession.set_plan_once(plan);
                self.game.end(EndReason::WentBack);
            }
            Order::WaitLonger(time) => {
                self.note_pause(now);
                self.seats.iter_mut().for_each(|(_, occupant)| occupant.wait_longer(time));
            }
            Order::StopWaiting(seats) => {
                for seat in seats.iter() {
                    if self.held().contains(seat) {
                        self.expel(seat, LeaveReason::NotWaitedFor, now);
                    }
                }
            }
            Order::Say(line) => {
                self.note(&line.to_string());
                self.game.say(self.game.present(), &line);
                self.outbox.send(ToGateway::Say(line));
            }
            Order::StartSession => self.session.set_on(true),
            Order::EndSession => {
                self.session.set_on(false);
                for seat in self.seats.matching(|occupant| occupant.connection().is_none()).iter() {
                    self.expel(seat, LeaveReason::SessionEnded, now);
                }
            }
            Order::Reopen(..) if self.game.stage() != Stage::Lobby => return Err(Refusal::NotInLobby),
            Order::Reopen(plan, cause) => {
                let reason = cause.reason(&plan);
                self.succession.set_plan_once(plan);
                self.game.say(self.game.present(), &reason.phrase());
                self.game.end(reason);
            }
            order => return order.give_to(&mut self.game, now),
        }
        Ok(None)
    }

    #[inline]
    fn handle_game_events(&mut self, now: Instant) {
        while let Some(event) = self.game.next_event() {
            self.handle_game_event(event, now);
        }
    }

    #[cold]
    fn handle_game_event(&mut self, event: GameEvent, now: Instant) {
        match event {
            GameEvent::Joined(seat) => {
                self.publish(PlayerEventKind::Connected, seat, "", now);
            }
            GameEvent::Left { seat, player, reason } => self.see_off(seat, player, reason, now),
            GameEvent::Told { seat, text } => {
                self.tell_gateway(seat, |connection| ToGateway::Tell(connection, text))
            }
            GameEvent::Command { seat, line } => {
                self.outbox.emit(Event::Command { player: self.game.number_of(seat), line })
            }
            GameEvent::TownWanted { seat, name } => {
                self.tell_gateway(seat, |connection| ToGateway::FetchTown(connection, name))
            }
            GameEvent::CatalogSupplied(seat) => {
                let name = self.game.name_of(seat);
                self.outbox.log(log::Level::Info, format_args!("using the catalog of {name}"), now);
                if let Some(warning) = self.game.catalog().warning() {
                    self.outbox.log(log::Level::Warn, format_args!("{warning}"), now);
                }
            }
            GameEvent::LobbyClosed => {
                let players = self.game.present().len();
                self.outbox.log(
                    log::Level::Info,
                    format_args!("the lobby is closed; the game starts with {players} players"),
                    now,
                );
                self.session.set_on(true);
                self.recorder.begin_game();
                self.note("the lobby is closed");
                self.outbox.emit(Event::LobbyClosed(self.game.description(&self.policy.name)));
            }
            GameEvent::Download(file) => self.outbox.send(ToGateway::Download(file)),
            GameEvent::DayBegan => {
                self.note("a day begins");
                self.tenancies = Tenancies::default();
                self.outbox.emit(Event::DayBegan);
            }
            GameEvent::Saved(save) => {
                log::info!("the players have saved the game as {} ({})", save.name, save.time);
                self.note(&format!("the game is saved as {}", save.name));
                self.outbox.emit(Event::Saved(save));
                self.outbox.emit(Event::JustSaved);
            }
            GameEvent::Overwriting(seat, slot) => self.outbox.emit(Event::Overwriting(seat, slot)),
            GameEvent::LostUnsaved(seat) => self.outbox.emit(Event::LostUnsaved(self.game.name_of(seat))),
            GameEvent::SettledIn => self.outbox.emit(Event::SettledIn),
            GameEvent::Ended(reason) => {
                self.outbox.log_about(&self.game, format_args!("the game is over: {reason}"), now);
                self.note(&format!("the game is over: {reason}"));
                self.outbox.emit(Event::Ended(reason.clone(), self.game.time()));
                self.see_everybody_off(&reason, now);
            }
        }
    }

    #[cold]
    fn open_next_lobby(&mut self, now: Instant) {
        let mut game = self.succession.next_game(&self.policy.rules);
        game.inherit_counts(&self.game);
        (self.game, self.session) = (game, Session::default());
        self.recorder.end_game();
        self.outbox.emit(Event::LobbyOpened);
        self.outbox.log(log::Level::Info, format_args!("a new lobby is open"), now);
    }

    fn measure_flow(&self, now: Instant) -> Flow {
        let flow = self.seats.flow(self.game.stage() == Stage::Playing, now);
        Flow {
            is_disk_full: self.recorder.is_disk_full(),
            is_paced: self.policy.frames_per_second.is_some(),
            ..flow
        }
    }

    /// Whether what has just been sent lets a game go on that was held back.
    fn has_flow_eased(&self, now: Instant) -> bool {
        let was_held_back = !self.game.flow().behind.is_empty()
            || self.game.present().iter().any(|seat| !self.game.wants_input(seat));
        was_held_back && self.measure_flow(now) != self.game.flow()
    }

    fn tell_gateway(&mut self, seat: Seat, event: impl FnOnce(Connection) -> ToGateway) {
        self.outbox.send(self.seats.connection_of(seat).map(event));
    }

    fn publish(&mut self, kind: PlayerEventKind, seat: Seat, cause: &str, now: Instant) {
        let event = PlayerEvent { kind, player: self.game.number_of(seat), name: self.game.name_of(seat) };
        let line = self.outbox.publish((seat, event), cause, &mut self.game, &self.seats, now);
        self.note(&line);
    }
}
