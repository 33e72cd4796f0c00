//! For how long each source has been sitting in the room's lobbies without playing.
//!
//! It outlasts seats and lobbies, since joining anew costs nothing.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use super::seats::Seats;
use crate::base::source_of;
use crate::game::Game;
use crate::wire::{Seat, SeatSet};

const SOURCES_MAX: usize = 32;
/// A source that has been away for this long begins anew.
const ABSENCE_MAX: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug)]
struct Tenant {
    source: IpAddr,
    since: Instant,
    seen: Instant,
}

/// The one that was seen last comes last.
#[derive(Debug, Default)]
pub(super) struct Tenancies(Vec<Tenant>);

impl Tenancies {
    /// Call it when a seat is taken or given up. `was_seated` if the source has had one until now.
    pub(super) fn note(&mut self, address: IpAddr, was_seated: bool, now: Instant) {
        let source = source_of(address);
        let known = self.0.extract_if(.., |tenant| tenant.source == source).last();
        let since =
            known.filter(|tenant| was_seated || now < tenant.seen + ABSENCE_MAX).map(|tenant| tenant.since);
        if self.0.len() >= SOURCES_MAX {
            self.0.remove(0);
        }
        self.0.push(Tenant { source, since: since.unwrap_or(now), seen: now });
    }

    /// In a full lobby that another source has had to itself for `length_max`: one of its seats, rather not a ready
    /// one, and never that of a save's dynasty.
    pub(super) fn seat_that_gives_way(
        &self,
        game: &Game,
        seats: &Seats,
        newcomer: IpAddr,
        length_max: Duration,
        now: Instant,
    ) -> Option<Seat> {
        let present = game.present();
        let holder = seats.get(present.lowest()?)?.address();
        let is_overdue = source_of(holder) != source_of(newcomer)
            && present.without(seats.of_source(holder)).is_empty()
            && self.length(holder, now) >= length_max;
        let in_the_way = match seats.first_free() {
            _ if game.resumed_save().is_none() && game.admitted().len() >= game.seats() => game.admitted(),
            None => present.without(game.admitted()),
            Some(_) => SeatSet::NONE,
        };
        in_the_way.iter().max_by_key(|&seat| !game.ready().contains(seat)).filter(|_| is_overdue)
    }

    fn length(&self, address: IpAddr, now: Instant) -> Duration {
        let tenant = self.0.iter().find(|tenant| tenant.source == source_of(address));
        tenant.map_or(Duration::ZERO, |tenant| now.saturating_duration_since(tenant.since))
    }
}
