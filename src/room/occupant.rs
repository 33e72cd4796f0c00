//! Whoever has a seat, from the hello until the seat is free again, over any number of connections.
//!
//! Invariant: only a link's seat is ever held, and only a connected seat is waited for to read.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use super::PlayerState;
use super::inbound::Inbound;
use super::outbound::Outbound;
use super::patience::Patience;
use super::presence::{Farewell, Presence};
use super::record::{Mark, Turn};
use super::stretch::Stretch;
use crate::game::{LeaveReason, Log};
use crate::gateway::{Batch, Claim, Connection};
use crate::protocol::{FrameCount, Position, SILENCE_MAX};
use crate::wire::Seat;

#[derive(Debug)]
pub(super) struct Occupant {
    address: IpAddr,
    arrived: Instant,
    round_trip: Option<Duration>,
    presence: Presence,
    patience: Patience,
    /// Another run of its link has greeted since this connection last answered a ping.
    has_successor: bool,
    comeback: Comeback,
    inbound: Inbound,
    outbound: Outbound,
    /// Nothing is sent until the journal has this turn.
    sends_from: Turn,
}

/// A path may carry a resume and nothing after it. A return counts once a ping is answered or a frame arrives.
#[derive(Clone, Copy, Debug)]
enum Comeback {
    Proven,
    Unproven,
    /// The link has resumed again and again since then, with nothing in between.
    InVain {
        since: Instant,
    },
}

/// What a resume has come to.
pub(super) struct Resumed {
    /// The link's old connection, if the room had not heard of its loss.
    pub(super) replaced: Option<Connection>,
    /// The frame of its game from which the link must send again.
    pub(super) resend_from: FrameCount,
}

impl Occupant {
    pub(super) fn new(
        address: IpAddr,
        presence: Presence,
        inbound: Inbound,
        outbound: Outbound,
        now: Instant,
    ) -> Self {
        Self {
            address,
            arrived: now,
            round_trip: None,
            presence,
            patience: Patience::default(),
            has_successor: false,
            comeback: Comeback::Proven,
            inbound,
            outbound,
            sends_from: Turn::default(),
        }
    }

    pub(super) fn address(&self) -> IpAddr {
        self.address
    }

    pub(super) fn arrived(&self) -> Instant {
        self.arrived
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    #[inline]
    pub(super) fn presence(&self) -> &Presence {
        &self.presence
    }

    #[inline]
    pub(super) fn connection(&self) -> Option<Connection> {
        self.presence.connection()
    }

    #[inline]
    pub(super) fn is_leaving(&self) -> bool {
        self.presence.is_leaving()
    }

    #[inline]
    pub(super) fn inbound(&self) -> &Inbound {
        &self.inbound
    }

    #[inline]
    pub(super) fn outbound(&self) -> &Outbound {
        &self.outbound
    }

    /// Counts a frame, and says whether it is new.
    #[inline]
    pub(super) fn handle_frame(&mut self) -> bool {
        let is_new = self.inbound.handle_frame();
        if is_new {
            self.comeback = Comeback::Proven;
        }
        is_new
    }

    #[inline]
    pub(super) fn handle_written(&mut self, written: Position) {
        self.outbound.handle_written(written);
    }

    #[inline]
    pub(super) fn handle_stored(&mut self, stored: FrameCount) {
        self.inbound.handle_stored(stored);
    }

    pub(super) fn handle_round_trip(&mut self, round_trip: Duration) {
        (self.round_trip, self.has_successor) = (Some(round_trip), false);
        self.comeback = Comeback::Proven;
    }

    pub(super) fn resumes_in_vain(&self) -> bool {
        matches!(self.comeback, Comeback::InVain { .. })
    }

    pub(super) fn note_successor(&mut self) {
        self.has_successor = true;
    }

    pub(super) fn has_successor(&self) -> bool {
        self.has_successor
    }

    /// Since when the grace runs: for a link that is away or resumes in vain, or a plain connection that does not read.
    #[inline]
    fn waited_for_since(&self) -> Option<Instant> {
        match (&self.presence, self.comeback) {
            (Presence::Leaving(_), _) => None,
            (_, Comeback::InVain { since }) | (&Presence::Held { since }, _) => Some(since),
            (Presence::Connected(_), _) if self.outbound.is_link() => None,
            (Presence::Connected(_), _) => self.outbound.stalls_at(),
        }
    }

    #[inline]
    pub(super) fn grace_end(&self, grace: Duration) -> Option<Instant> {
        let since = self.waited_for_since()?;
        // However short the grace, a link's new connection has time to prove itself.
        let is_on_trial = self.resumes_in_vain() && self.connection().is_some();
        self.patience.end(since, if is_on_trial { grace.max(SILENCE_MAX) } else { grace })
    }

    #[inline]
    pub(super) fn note_pause(&mut self, is_paused: bool, now: Instant) {
        self.patience.update(self.waited_for_since(), is_paused, now);
    }

    pub(super) fn wait_longer(&mut self, time: Duration) {
        self.patience.lengthen(time);
    }

    pub(super) fn disconnect(&mut self, now: Instant) {
        self.presence.disconnect(now);
        self.outbound.disconnect();
        self.round_trip = None;
    }

    /// Moves the seat to `connection`, and has both of its streams go on from what the link has.
    pub(super) fn resume(
        &mut self,
        connection: Connection,
        claim: &Claim,
        log_end: Position,
        now: Instant,
    ) -> Resumed {
        self.comeback = match self.comeback {
            Comeback::Proven => Comeback::Unproven,
            Comeback::Unproven => Comeback::InVain { since: now },
            in_vain => in_vain,
        };
        (self.address, self.round_trip, self.has_successor) = (claim.address, None, false);
        self.outbound.resume(claim.log_received, log_end);
        Resumed {
            replaced: self.presence.connect(connection),
            resend_from: self.inbound.resume(claim.stored),
        }
    }

    pub(super) fn send_nothing_before(&mut self, turn: Turn) {
        self.sends_from = turn;
    }

    pub(super) fn leave(&mut self, farewell: Farewell) {
        self.presence.leave(farewell);
    }

    pub(super) fn forfeit_frames(&mut self) {
        self.presence.forfeit_frames();
    }

    /// Whether the seat is leaving, and has nothing more to wait for.
    #[inline]
    pub(super) fn has_left(&self, safe: &Mark, now: Instant) -> bool {
        matches!(&self.presence, Presence::Leaving(farewell) if farewell.is_done(self.outbound.delivered(), safe.turn(), now))
    }

    /// Whom to tell that the seat is gone, and why.
    pub(super) fn vacate(self) -> Option<(Connection, LeaveReason)> {
        let Presence::Leaving(farewell) = self.presence else {
            unreachable!("a seat is freed while it is in the game")
        };
        farewell.finish()
    }

    /// The connection, if the journal lets it be sent anything.
    #[inline]
    fn receiver(&self, safe: &Mark) -> Option<Connection> {
        self.connection().filter(|_| safe.turn() >= self.sends_from)
    }

    /// The connection, if there may be frames or an acknowledgement for it.
    #[inline]
    pub(super) fn receiver_with_news(&self, safe: &Mark) -> Option<Connection> {
        let has_report = self.outbound.is_link() && self.inbound.has_report();
        self.receiver(safe).filter(|_| has_report || !self.outbound.is_settled(safe.log_end()))
    }

    /// The connection, if it could be sent more at once.
    #[inline]
    pub(super) fn receiver_cut_short(&self, safe: &Mark, now: Instant) -> Option<Connection> {
        self.receiver(safe).filter(|_| self.outbound.can_send(safe.log_end(), now))
    }

    /// The next frames that are `safe`, laid out in `stretch`. Unless `wants_input`, a link hears of no newly
    /// stored frames. That closes its window, and leaves its control messages free.
    #[inline]
    pub(super) fn poll_frames<'a>(
        &mut self,
        seat: Seat,
        log: &Log,
        safe: &Mark,
        wants_input: bool,
        stretch: &'a mut Stretch,
        now: Instant,
    ) -> Option<Batch<'a>> {
        let frames = self.outbound.poll_frames(seat, log, safe.log_end(), stretch, now);
        let has_report = self.outbound.is_link() && wants_input && self.inbound.report();
        let batch = Batch { frames, through: self.outbound.cursor(), stored: self.inbound.reported() };
        (has_report || !batch.frames.is_empty()).then_some(batch)
    }

    /// Call once the turn's frames have been taken.
    #[inline]
    pub(super) fn note_waiting(&mut self, safe: &Mark, now: Instant) {
        if self.receiver(safe).is_some() {
            self.outbound.note_waiting(safe.log_end(), now);
        }
    }

    pub(super) fn state(&self, grace: Duration, now: Instant) -> PlayerState {
        match &self.presence {
            Presence::Held { since } => {
                let since = self.waited_for_since().unwrap_or(*since);
                PlayerState::Away { grace_left: self.patience.left(since, grace, now) }
            }
            Presence::Leaving(farewell) if self.connection().is_none() => {
                PlayerState::Away { grace_left: farewell.deadline().saturating_duration_since(now) }
            }
            _ if self.outbound.is_stalled(now) => PlayerState::Stalled,
            _ => PlayerState::Connected,
        }
    }

    pub(super) fn check_invariants(&self, log: &Log) {
        self.inbound.check_invariants();
        self.outbound.check_invariants(log);
        let is_held = matches!(self.presence, Presence::Held { .. });
        assert!(!is_held || self.outbound.is_link(), "a plain connection's seat is held: {self:?}");
        assert!(self.connection().is_some() || self.outbound.stalls_at().is_none(), "{self:?}");
    }
}
