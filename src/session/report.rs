//! Takes the status snapshot.

use std::time::Instant;

use super::{Hub, PlayerStatus, Presence, Status};
use crate::game::PlayerReport;
use crate::wire::beacon::Description;

/// Counts since the server started.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// Changes of the status that add nothing to the log.
    pub(super) changes: u64,
    pub(super) reconnects: u64,
    pub(super) refused_connections: u64,
}

impl Hub {
    /// Differs whenever what a query shows may have changed.
    pub fn status_version(&self) -> u64 {
        self.tally.changes.rotate_left(u32::BITS) ^ self.game.log().end().0
    }

    /// The row for the game's server list, while a lobby is open.
    pub fn offer(&self) -> Option<&Description> {
        self.offer.as_ref()
    }

    pub fn status(&self, now: Instant) -> Status {
        let game = &self.game;
        Status {
            name: self.policy.name.clone(),
            stage: game.stage(),
            town: game.town(),
            save: game.resumed_save().map(|save| save.name.clone()),
            time: game.time(),
            speed: game.speed(),
            catalog: game.catalog_origin(),
            is_locked: self.policy.is_locked,
            in_session: self.roster.in_session,
            seats: game.seats(),
            players: game.players().map(|player| self.player_status(player, now)).collect(),
            wait: game.wait(),
            money_by_day: game.money_by_day().copied().collect(),
            frames: game.counts().clone(),
            reconnects: self.tally.reconnects,
            refused_connections: self.tally.refused_connections,
            connections: self.connections.iter().len(),
        }
    }

    fn player_status(&self, player: PlayerReport, now: Instant) -> PlayerStatus {
        let stay = self.stays[player.seat].as_ref().filter(|_| !player.is_gone);
        let presence = match stay.map(|stay| (stay.away_since, stay.is_stalled(now))) {
            None => Presence::Gone,
            Some((Some(since), _)) => Presence::Away {
                grace_left: self.policy.grace.saturating_sub(now.saturating_duration_since(since)),
            },
            Some((None, true)) => Presence::Stalled,
            Some((None, false)) => Presence::Connected,
        };
        PlayerStatus {
            seat: player.seat,
            number: player.number,
            name: player.name,
            presence,
            is_ready: player.is_ready,
            is_bot: player.is_bot,
            has_link: self.roster.holders[player.seat].is_some(),
            joined_at: stay.map_or(now, |stay| stay.arrived),
            ping: stay.and_then(|stay| self.connections.link(stay.connection?)?.round_trip),
            money: player.money,
            queued_frames: player.queued_frames,
            backlog_frames: stay.map_or(0, |stay| self.game.log().end().0.saturating_sub(stay.delivered.0)),
            address: stay.map(|stay| stay.address),
        }
    }
}
