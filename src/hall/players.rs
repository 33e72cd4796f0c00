//! Between the moderator and the rest of the server: who speaks with which right, and taking the moderator's steps.

use std::time::Instant;

use super::moderator::{Company, Line, Moderator, Origin, Speaker, Step, View};
use super::{Event, Hall, Obeyed};
use crate::admin::command::{self, Role};
use crate::game::KickCause;
use crate::gateway::auth::PlayerId;
use crate::gateway::{Connection, Request, ToGateway};
use crate::language::{Phrase, phrase};
use crate::protocol::{PlayerNumber, RoomCode};
use crate::room::Order;
use crate::wire::{Seat, SeatSet, text};

impl Hall {
    /// The moderator's part of a turn.
    #[inline]
    pub(super) fn moderate(&mut self, now: Instant) {
        self.moderator.handle_stage(self.game().stage());
        while let Some(Request { connection, player, line }) = self.gateway.poll_request() {
            self.handle_players_command(self.speaker(Origin::Link(connection), Some(&player)), &line, now);
        }
        if !self.moderator.is_idle(&self.room) {
            let (company, is_uploading) = (self.company(), self.vault.is_collecting());
            self.moderator.advance(View { room: &self.room, company, now }, is_uploading);
        }
        self.take_steps(now);
    }

    pub(super) fn handle_seated_command(&mut self, player: PlayerNumber, line: &str, now: Instant) {
        if self.game().seat_of(player).is_some() {
            self.handle_players_command(
                self.speaker(Origin::Seat(player), self.player_id(player)),
                line,
                now,
            );
        }
    }

    /// The code goes to the speaker's link alone, which makes the invite of it.
    pub fn answer_request(
        &mut self,
        speaker: &Speaker,
        answer: Phrase,
        code: Option<RoomCode>,
        now: Instant,
    ) {
        // The lobby may be a new one by now, which numbers its players anew.
        if matches!(speaker.origin, Origin::Seat(player) if self.player_id(player) != speaker.id.as_ref()) {
            return;
        }
        self.tell(speaker.origin, answer, now);
        if let Some((connection, code)) = self.connection_of(speaker).zip(code) {
            self.gateway.handle_event(ToGateway::Code(connection, code), now);
        }
    }

    pub(super) fn connection_of(&self, speaker: &Speaker) -> Option<Connection> {
        match speaker.origin {
            Origin::Seat(player) => self.room.connection_of(player),
            Origin::Link(connection) => Some(connection),
        }
    }

    /// A link may just have been admitted.
    pub(super) fn receive_link(&mut self, connection: Connection, now: Instant) {
        let Some(key) = self.gateway.watching_key(connection) else { return };
        self.room.handle_new_run(key, now);
        if let Some(news) = Moderator::news(self.game()) {
            self.tell(Origin::Link(connection), news.phrase(), now);
        }
    }

    /// A game without a link is sent nothing in the lobby that the game's own server would not send.
    pub(super) fn receive_player(&mut self, player: PlayerNumber, now: Instant) {
        self.enforce_founders_bans(now);
        if self.player_id(player).is_some() {
            self.tell(Origin::Seat(player), Line::Hint.phrase(), now);
        }
    }

    pub(super) fn announce_save(&mut self, now: Instant) {
        let name = self.game().last_occasion().name.clone();
        if let Some(time) = self.game().last_save().map(|save| save.time) {
            self.say_in_chat(&Line::Saved { time, name }, now);
        }
    }

    pub(super) fn say_in_chat(&mut self, line: &Line, now: Instant) {
        self.insist(Order::Chat(line.phrase()), now);
    }

    /// A founder's ban costs a seat and not the admission, since its target may have a campaign of their own here.
    pub(super) fn enforce_founders_bans(&mut self, now: Instant) {
        let Some(bans) = self.campaign_founder().map(|founder| self.bans.of(Some(founder))) else { return };
        let is_barred = |player: &PlayerNumber| {
            let identity = self.room.identity_of(*player);
            identity.is_some_and(|(id, address)| self.role_of(id) == Role::Player && bans.bar(id, address))
        };
        let barred: Vec<_> = self.game().players().map(|player| player.number).filter(is_barred).collect();
        for player in barred {
            self.insist(Order::Kick(player, KickCause::OwnersBan), now);
        }
    }

    #[cold]
    fn handle_players_command(&mut self, speaker: Speaker, line: &str, now: Instant) {
        if let Some(seat) = speaker.seat(self.game()) {
            self.room.note(&format!("{} types {line}", self.game().name_of(seat)));
        }
        let company = self.company();
        self.moderator.handle_command(speaker, line, View { room: &self.room, company, now });
        self.view_due = self.view_due.and(Some(now));
        self.take_steps(now);
    }

    fn role_of(&self, id: Option<&PlayerId>) -> Role {
        match id {
            Some(id) if self.owners.contains(id) => Role::Owner,
            Some(id) if self.campaign_founder() == Some(id) => Role::Founder,
            _ => Role::Player,
        }
    }

    pub(super) fn speaker(&self, origin: Origin, id: Option<&PlayerId>) -> Speaker {
        let is_member = match origin {
            Origin::Seat(player) => {
                self.game().seat_of(player).is_some_and(|seat| self.game().admitted().contains(seat))
            }
            Origin::Link(_) => id.is_some_and(|id| self.is_member(id)),
        };
        Speaker { origin, id: id.cloned(), role: self.role_of(id), is_member }
    }

    pub(super) fn company(&self) -> Company {
        let game = self.game();
        let those = |test: &dyn Fn(Seat) -> bool| -> SeatSet {
            game.joined().iter().filter(|&seat| game.present().contains(seat) && test(seat)).collect()
        };
        let role = |seat| self.role_of(self.player_id(game.number_of(seat)));
        Company {
            voters: those(&|seat| game.admitted().contains(seat)),
            owners: those(&|seat| role(seat) != Role::Player),
            listed_owners: those(&|seat| role(seat) == Role::Owner),
            has_campaign: self.has_campaign(),
        }
    }

    #[inline]
    fn take_steps(&mut self, now: Instant) {
        while let Some(step) = self.moderator.poll_step() {
            self.take_step(step, now);
        }
    }

    #[cold]
    fn take_step(&mut self, step: Step, now: Instant) {
        match step {
            // It is refused only if an earlier step has ended the game.
            Step::Order(order) => drop(self.handle_order(order, now)),
            Step::Tell(origin, text) => self.tell(origin, text, now),
            Step::Obey(speaker, line) => {
                let Ok(command) = command::parse(&line) else {
                    unreachable!("the console has no command {line}")
                };
                if !command.only_reads() {
                    log::info!("{} orders: {}", speaker.origin, text::printable(line.trim()));
                }
                // The chat's reply is in the log, so it waits for the journal by itself.
                let Obeyed { text, .. } =
                    self.obey(command, speaker.role, speaker.id.as_ref(), &String::new, now);
                self.tell(speaker.origin, text, now)
            }
            Step::Request(speaker, request) => self.events.push_back(Event::Request(speaker, request)),
            Step::Try(speaker, line) => {
                let decide =
                    |command| self.decide(command, speaker.role, speaker.id.as_ref(), &String::new, now);
                if let Err(cause) = command::parse(&line).map_err(Phrase::verbatim).and_then(decide) {
                    return self.tell(speaker.origin, phrase!("reply-error", cause), now);
                }
                let company = self.company();
                self.moderator.propose_change(speaker, line, View { room: &self.room, company, now });
            }
            Step::Note(line) => self.room.note(&line),
            Step::GoBack => {
                if self.go_back(now).is_none() {
                    self.insist(Order::Say(Line::NoWayBack.phrase()), now);
                    drop(self.handle_order(Order::PlayOn, now));
                }
            }
            Step::SettleClaim(claim, is_agreed) => {
                self.organise(now, |organiser, venue| organiser.door().handle_vote(claim, is_agreed, venue))
            }
        }
    }

    fn tell(&mut self, origin: Origin, text: Phrase, now: Instant) {
        match origin {
            Origin::Seat(player) => self.insist(Order::Tell(player, text), now),
            Origin::Link(connection) => self.gateway.handle_event(ToGateway::Tell(connection, text), now),
        }
    }
}
