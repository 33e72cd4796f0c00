//! A player who is gone for good, and the end of a game (wire.md, section 9; client.md, section 8).

use std::time::Instant;

use super::state::Phase;
use super::{Game, GameEvent, OnLeave};
use crate::wire::lobby::{self, LobbyCommand};
use crate::wire::system::SystemKind;
use crate::wire::{Seat, SeatSet};

impl Game {
    /// Takes a seat out of the game for good. What it had sent whole is still dispatched.
    pub fn remove(&mut self, seat: Seat, reason: &str, now: Instant) {
        if self.progress.phase == Phase::Lobby && self.table.joined().contains(seat) {
            let farewell = LobbyCommand::LEAVE.to_frame().with(lobby::SUBJECT, self.connection_id(seat));
            self.log.originate(farewell, self.progress.present.without(SeatSet::only(seat)));
        }
        self.dispatch_all_of(seat, now);
        self.unseat(seat, reason);
    }

    /// Ends the game for everybody.
    pub fn end(&mut self, reason: &str) {
        if self.progress.phase != Phase::Ended {
            self.progress.phase = Phase::Ended;
            self.events.push_back(GameEvent::Ended { reason: reason.to_owned() });
        }
    }

    /// The seats whose players have left since the lobby closed.
    pub(super) fn gone(&self) -> SeatSet {
        self.table.joined().without(self.progress.present)
    }

    pub(super) fn unseat(&mut self, seat: Seat, reason: &str) {
        if !self.progress.present.contains(seat) {
            return;
        }
        let name = self.name_of(seat);
        let player = self.table.joined().contains(seat).then(|| (self.number_of(seat), name.clone()));
        self.events.push_back(GameEvent::Left { seat, player, reason: reason.to_owned() });
        self.progress.present.remove(seat);
        self.progress.day_ready.remove(seat);
        self.progress.syncs[seat].clear();
        self.inboxes[seat].keep_last(0);
        match self.progress.phase {
            Phase::Lobby => {
                self.table.players[seat] = None;
                self.guests[seat] = Default::default();
                self.release_host_catalog();
                self.ask_for_town();
            }
            Phase::Ended => {}
            _ => match self.why_play_cannot_go_on(seat) {
                Some(why) => self.end(&format!("{name} {why}")),
                None => self.share_out_work(),
            },
        }
    }

    fn why_play_cannot_go_on(&self, leaver: Seat) -> Option<&'static str> {
        if !self.progress.has_ticked {
            Some("left before the first day began")
        } else if self.progress.present.is_empty() {
            Some("was the last to leave")
        } else if self.rules.on_leave == OnLeave::End {
            Some("left")
        } else if self.progress.settler == Some(leaver) {
            Some("left in the middle of the day's settlement, which their game was running")
        } else {
            None
        }
    }

    /// Without new shares, the part of the town that the leaver's game ran would stand still.
    fn share_out_work(&mut self) {
        let present = self.progress.present;
        self.announce(SystemKind::PLAYER_COUNT.to_frame(present.len().into()));
        for (share, seat) in (0..).zip(present.iter()) {
            self.log.originate(SystemKind::PLAYER_NUMBER.to_frame(share), SeatSet::only(seat));
        }
        self.stand_in_during_save();
    }
}
