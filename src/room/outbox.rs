//! What a room has to tell the gateway and the server, and what it has told them, so that it speaks up only for a change.
//!
//! Invariant: whatever a query can show either adds to the log or counts as a change here.

use std::collections::VecDeque;
use std::fmt::Arguments;
use std::time::Instant;

use super::Event;
use super::occupant::Occupant;
use super::seats::Seats;
use crate::base::LogLimit;
use crate::game::{Game, Stage, Wait};
use crate::gateway::ToGateway;
use crate::language::phrase;
use crate::protocol::{PlayerEvent, PlayerEventKind};
use crate::wire::Seat;
use crate::wire::beacon::Description;

#[derive(Debug, Default)]
pub(super) struct Outbox {
    to_gateway: VecDeque<ToGateway>,
    events: VecDeque<Event>,
    log_limit: LogLimit,
    offer: Option<Description>,
    /// The status version for which the offer was worked out.
    offer_version: Option<u64>,
    wait: Option<Wait>,
    is_disk_full: bool,
    /// Changes of the status that add nothing to the log.
    changes: u64,
}

impl Outbox {
    pub(super) fn send(&mut self, event: impl Into<Option<ToGateway>>) {
        self.to_gateway.extend(event.into());
    }

    pub(super) fn emit(&mut self, event: Event) {
        self.note_change();
        self.events.push_back(event);
    }

    /// For a line that strangers can cause as often as they like.
    pub(super) fn log(&mut self, level: log::Level, line: Arguments<'_>, now: Instant) {
        self.log_limit.log(level, line, now);
    }

    /// Anybody can begin a game and give it up, so only one that has had a day is sure of its lines.
    pub(super) fn log_about(&mut self, game: &Game, line: Arguments<'_>, now: Instant) {
        match game.money_by_day().next() {
            Some(_) => log::info!("{line}"),
            None => self.log(log::Level::Info, line, now),
        }
    }

    #[inline]
    pub(super) fn has_gateway_event(&self) -> bool {
        !self.to_gateway.is_empty()
    }

    #[inline]
    pub(super) fn poll_gateway_event(&mut self) -> Option<ToGateway> {
        self.to_gateway.pop_front()
    }

    #[inline]
    pub(super) fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub(super) fn offer(&self) -> Option<&Description> {
        self.offer.as_ref()
    }

    #[inline]
    pub(super) fn status_version(&self, game: &Game) -> u64 {
        self.changes.rotate_left(u32::BITS) ^ game.log().end().0
    }

    pub(super) fn note_change(&mut self) {
        self.changes += 1;
    }

    /// Notices what has changed without an event: whom the game waits for, and the lobby on offer.
    pub(super) fn note_game(&mut self, game: &Game, server_name: &str) {
        let wait = game.wait();
        self.changes += u64::from(std::mem::replace(&mut self.wait, wait) != wait);
        let version = self.status_version(game);
        if self.offer_version.replace(version) == Some(version) {
            return;
        }
        let offer = (game.stage() == Stage::Lobby).then(|| game.description(server_name));
        if offer != self.offer {
            self.send(ToGateway::Offer(offer.clone()));
            self.offer = offer;
        }
    }

    /// Says whether it is news.
    #[inline]
    pub(super) fn note_disk(&mut self, is_full: bool) -> bool {
        let is_news = std::mem::replace(&mut self.is_disk_full, is_full) != is_full;
        if is_news {
            self.send(ToGateway::Say(if is_full {
                phrase!("chat-disk-full")
            } else {
                phrase!("chat-disk-free")
            }));
        }
        is_news
    }

    /// Tells the log, the library, every link's console and the game's chat what has become of a seat's player.
    /// Returns the log's line.
    pub(super) fn publish(
        &mut self,
        (seat, event): (Seat, PlayerEvent),
        cause: &str,
        game: &mut Game,
        seats: &Seats,
        now: Instant,
    ) -> String {
        let line = if cause.is_empty() { event.to_string() } else { format!("{event}: {cause}") };
        let is_in_lobby = game.stage() == Stage::Lobby;
        self.log_about(game, format_args!("{line}"), now);
        // The lobby screen shows who comes and goes, so a plain connection is sent nothing beyond the game's protocol.
        let is_deaf =
            |other: &Occupant| other.connection().is_none() || is_in_lobby && !other.outbound().is_link();
        let mut listeners = game.present().without(seats.matching(is_deaf));
        if event.kind == PlayerEventKind::TemporarilyDisconnected {
            listeners.remove(seat);
        }
        game.say(listeners, &event.phrase());
        self.send(ToGateway::Player(event.clone()));
        self.emit(Event::Player(event));
        line
    }
}
