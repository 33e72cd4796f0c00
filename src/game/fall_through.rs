//! Players who join by a typed address (client.md, section 4).
//!
//! Such a client does not know the player count. While nobody is ready it falls straight through
//! its lobby screen, never says that it is ready, and waits on the loading screen. The only sign
//! is a list request that does not come.

use std::time::{Duration, Instant};

use super::Game;
use super::state::Phase;
use crate::wire::Seat;
use crate::wire::lobby::{LobbyCommand, Readiness};

/// A client in its lobby screen polls about nine times a second, and its link adds a round trip.
const LIST_REQUEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum FallThrough {
    /// The client has not yet fetched the records, which comes before its first exit test.
    #[default]
    Entering,
    /// Unless it asks for the list by then, it has fallen through.
    Suspected(Instant),
    /// It is in its lobby screen, perhaps only because somebody is ready.
    Held,
    /// It stayed while nobody was ready, so it knows the player count.
    RuledOut,
    Fallen,
}

impl Game {
    pub(super) fn watch_for_fall_through(&mut self, seat: Seat, command: LobbyCommand, now: Instant) {
        if self.progress.phase != Phase::Lobby || self.waiting_room_notice(seat).is_some() {
            return;
        }
        let before = self.guests[seat].fall_through;
        self.guests[seat].fall_through = match (before, command) {
            (FallThrough::Entering | FallThrough::Suspected(_), LobbyCommand::FETCH) => {
                FallThrough::Suspected(now + LIST_REQUEST_WAIT)
            }
            (FallThrough::Entering | FallThrough::RuledOut, _) => before,
            (FallThrough::Suspected(_) | FallThrough::Fallen, _) if !self.counts_anybody(seat) => {
                FallThrough::RuledOut
            }
            _ => FallThrough::Held,
        };
        if before == FallThrough::Fallen && self.readiness_of(seat) == Readiness::SHOWN {
            // It was only slow.
            self.declare_readiness(seat, Readiness::NO);
        }
    }

    pub(super) fn count_fallen_through(&mut self, now: Instant) {
        for seat in self.table.joined().iter() {
            match self.guests[seat].fall_through {
                FallThrough::Held if !self.counts_anybody(seat) => {
                    self.guests[seat].fall_through = FallThrough::Suspected(now + LIST_REQUEST_WAIT);
                }
                FallThrough::Suspected(deadline) if now >= deadline && self.resumed_save().is_some() => {
                    // Such a client always waits for a new game's download, and would hang the start for everybody.
                    self.guests[seat].fall_through = FallThrough::Fallen;
                    self.tell(seat, "This lobby continues a saved game. Restart the game, and join from its list of saved games.");
                }
                FallThrough::Suspected(deadline) if now >= deadline => {
                    self.guests[seat].fall_through = FallThrough::Fallen;
                    // A counted ready would keep the next such client in a lobby screen that it cannot leave by itself.
                    self.declare_readiness(seat, Readiness::SHOWN);
                }
                _ => {}
            }
        }
    }

    pub(super) fn lobby_deadline(&self) -> Option<Instant> {
        let deadlines = self.table.joined().iter().filter_map(|seat| match self.guests[seat].fall_through {
            FallThrough::Suspected(deadline) => Some(deadline),
            _ => None,
        });
        deadlines.min()
    }

    /// Whether the exit test of this seat's client finds anybody ready.
    fn counts_anybody(&self, seat: Seat) -> bool {
        Seat::all().any(|other| {
            self.readiness_of(other) == Readiness::YES && (other == seat || !self.has_raised_seats)
        })
    }
}
