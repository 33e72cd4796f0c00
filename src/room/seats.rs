//! The eight seats together: who has which, and how well they keep up with the log.
//!
//! Invariant: a connection has one seat at most.

use std::net::IpAddr;
use std::time::Instant;

use super::occupant::Occupant;
use crate::base::source_of;
use crate::game::{Flow, Log};
use crate::gateway::Connection;
use crate::protocol::{FrameCount, Position};
use crate::wire::{PerSeat, Seat, SeatSet};

/// In play, a reader this far behind stops the game (wire.md, section 12, rule 7).
const BACKLOG_FRAMES_MAX: u64 = 4096;
/// The same for the download, and for a player who is away, whose backlog must not delay the others.
const UNPACED_BACKLOG_FRAMES_MAX: u64 = 1 << 17;

#[derive(Debug, Default)]
pub(super) struct Seats(PerSeat<Option<Occupant>>);

impl Seats {
    #[inline]
    pub(super) fn get(&self, seat: Seat) -> Option<&Occupant> {
        self.0[seat].as_ref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, seat: Seat) -> Option<&mut Occupant> {
        self.0[seat].as_mut()
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (Seat, &Occupant)> + Clone {
        self.0.taken()
    }

    #[inline]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (Seat, &mut Occupant)> {
        self.0.iter_mut().filter_map(|(seat, occupant)| Some((seat, occupant.as_mut()?)))
    }

    #[inline]
    pub(super) fn matching(&self, test: impl Fn(&Occupant) -> bool) -> SeatSet {
        self.0.matching(test)
    }

    pub(super) fn of_source(&self, address: IpAddr) -> SeatSet {
        self.matching(|occupant| source_of(occupant.address()) == source_of(address))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(super) fn first_free(&self) -> Option<Seat> {
        Seat::all().find(|&seat| self.0[seat].is_none())
    }

    #[inline]
    pub(super) fn seat_of(&self, connection: Connection) -> Option<Seat> {
        self.iter().find(|(_, occupant)| occupant.connection() == Some(connection)).map(|(seat, _)| seat)
    }

    pub(super) fn connection_of(&self, seat: Seat) -> Option<Connection> {
        self.get(seat)?.connection()
    }

    pub(super) fn insert(&mut self, seat: Seat, occupant: Occupant) {
        assert!(self.0[seat].replace(occupant).is_none(), "seat {seat} is given away twice");
    }

    pub(super) fn remove(&mut self, seat: Seat) -> Option<Occupant> {
        self.0[seat].take()
    }

    #[inline]
    pub(super) fn received(&self) -> PerSeat<FrameCount> {
        PerSeat::from_fn(|seat| {
            self.get(seat).map_or(FrameCount(0), |occupant| occupant.inbound().received())
        })
    }

    /// The oldest entry that any seat may yet be sent.
    #[inline]
    pub(super) fn oldest_needed(&self) -> Option<Position> {
        self.iter().map(|(_, occupant)| occupant.outbound().delivered()).min()
    }

    /// How far the game may run ahead of the seats that are in it.
    pub(super) fn flow(&self, is_playing: bool, now: Instant) -> Flow {
        let mut flow = Flow::FREE;
        for (seat, occupant) in self.iter().filter(|(_, occupant)| !occupant.is_leaving()) {
            let (outbound, is_connected) = (occupant.outbound(), occupant.connection().is_some());
            if !is_connected {
                flow.away.insert(seat);
            } else if outbound.is_catching_up() || outbound.is_stalled(now) {
                flow.behind.insert(seat);
            }
            let sets_the_pace = is_playing && is_connected && !outbound.is_catching_up();
            let backlog_max = if sets_the_pace { BACKLOG_FRAMES_MAX } else { UNPACED_BACKLOG_FRAMES_MAX };
            flow.limit = flow.limit.min(Position(outbound.delivered().0.saturating_add(backlog_max)));
            if sets_the_pace {
                flow.slowest = flow.slowest.min(outbound.delivered());
            }
        }
        flow
    }

    pub(super) fn check_invariants(&self, log: &Log) {
        for (seat, occupant) in self.iter() {
            occupant.check_invariants(log);
            let first = occupant.connection().map_or(Some(seat), |connection| self.seat_of(connection));
            assert_eq!(first, Some(seat), "a connection has two seats");
        }
    }
}
