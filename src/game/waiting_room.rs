//! Keeps a game in its lobby screen, which it leaves by itself when it counts as many ready players
//! as it expects (client.md, section 4).
//!
//! The demo catalog cannot serve the real game, and a game that fails after the lobby hangs. So a
//! real player may enter such a lobby but not become ready, and is shown one extra entry, the
//! doorman, as the only one who counts.
//!
//! After the player count has been raised, a game may still expect the old one. Each is then shown
//! only its own readiness as one that counts, until the lobby closes.

use super::{CatalogOrigin, Game};
use crate::wire::lobby::{self, Coat, ConnectionId, LobbyCommand, PlayerRecord, Readiness};
use crate::wire::{Frame, Seat, SeatSet, text};

const DOORMAN: ConnectionId = ConnectionId(i32::MAX as u32);
const DOORMAN_COAT: Coat = Coat(7);
const NOTICE: &str = "This server has no game files yet. Its operator must set General.GamePath, \
                      or one player must join through gildehall link from the game's folder.";

impl Game {
    /// The seats that may not become ready.
    pub(super) fn waiting_room(&self) -> SeatSet {
        match self.catalog_origin() {
            CatalogOrigin::Demo => self.table.players.matching(|player| player.has_joined && !player.is_bot),
            CatalogOrigin::GamePath | CatalogOrigin::Host => SeatSet::NONE,
        }
    }

    pub(super) fn waiting_room_notice(&self, seat: Seat) -> Option<String> {
        self.waiting_room().contains(seat).then(|| NOTICE.to_owned())
    }

    pub(super) fn doorman_for(&self, seat: Seat) -> Option<ConnectionId> {
        self.waiting_room().contains(seat).then_some(DOORMAN)
    }

    /// The answer to a fetch of `id`, whose true record is `record`.
    pub(super) fn record_as_seen_by(
        &self,
        seat: Seat,
        id: ConnectionId,
        record: Option<PlayerRecord>,
    ) -> Option<PlayerRecord> {
        let is_own = id == self.connection_id(seat);
        if !self.waiting_room().contains(seat) && (is_own || !self.has_raised_seats) {
            return record;
        }
        if id != DOORMAN || !self.waiting_room().contains(seat) {
            return record.map(|record| {
                record.with(PlayerRecord::READINESS, uncounted(record.get(PlayerRecord::READINESS)))
            });
        }
        // In a game for one, a single ready entry is exactly what ends the lobby.
        let readiness = if self.table.seats == 1 { Readiness::NO } else { Readiness::YES };
        let doorman = PlayerRecord::new(DOORMAN).with(PlayerRecord::READINESS, readiness);
        Some(
            doorman
                .with(PlayerRecord::COAT, DOORMAN_COAT)
                .with(PlayerRecord::FIRST_NAME, text::encode("gildehall")),
        )
    }

    /// Sends everybody a ready or update frame, both of which carry a readiness.
    pub(super) fn send_to_lobby(&mut self, frame: Frame, asker: Option<Seat>) {
        let subject = self.table.players.matching(|player| player.id() == frame.get(lobby::SUBJECT));
        let waiting =
            if self.has_raised_seats { self.progress.present.without(subject) } else { self.waiting_room() };
        let masked = frame.with(lobby::READINESS, uncounted(frame.get(lobby::READINESS)));
        for (frame, to) in [(frame, self.progress.present.without(waiting)), (masked, waiting)] {
            match asker {
                Some(asker) if !to.is_empty() => self.log.answer(frame, asker, to),
                _ => self.log.originate(frame, to),
            }
        }
    }

    /// Tells everybody again who is ready, after a change in what they may count.
    pub(super) fn repeat_readiness(&mut self) {
        for seat in self.ready().iter() {
            self.declare_readiness(seat, self.readiness_of(seat));
        }
    }

    /// Shows the true lobby to those who were waiting for a catalog.
    pub(super) fn empty_waiting_room(&mut self, waiting: SeatSet) {
        self.log.originate(LobbyCommand::LEAVE.to_frame().with(lobby::SUBJECT, DOORMAN), waiting);
        if !waiting.is_empty() {
            self.repeat_readiness();
        }
        for seat in waiting.iter() {
            self.guests[seat].fall_through = super::fall_through::FallThrough::Held;
            self.tell(seat, "The server has the game's files now. You can get ready.");
        }
    }
}

fn uncounted(readiness: Readiness) -> Readiness {
    if readiness == Readiness::YES { Readiness::SHOWN } else { readiness }
}
