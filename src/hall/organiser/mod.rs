//! What a group would otherwise need an operator for: it opens the lobby for their campaign, lets each
//! dynasty in once, says who is missing, and has every save kept.
//!
//! Invariant: a lobby's save is in the index, and in a lobby for it no two admitted players are one member.

mod briefing;
mod chronicle;
mod claims;
mod commands;
mod door;
mod evening;
mod lines;
mod seating;
mod selection;
mod venue;

use std::time::Instant;

use jiff::Timestamp;

pub(super) use claims::{Claim, ClaimNumber};
pub(super) use commands::Lookup;
pub(super) use selection::{Choice, Chooser};
pub(super) use venue::Venue;

use self::claims::Claims;
use self::door::Door;
use self::lines::Line;
use self::seating::Seating;
use self::selection::Selection;
use self::venue::collect;
use super::Lobbies;
use crate::campaign::{Campaign, CampaignId, Campaigns, Listed, Overview};
use crate::game::{EndReason, Game, LeaveReason, Plan, Refusal, SaveRecord, Stage};
use crate::gateway::Connection;
use crate::gateway::auth::PlayerId;
use crate::language::phrase;
use crate::protocol::{PlayerEvent, PlayerEventKind, SaveKey};
use crate::room::{CampaignStatus, Event, Order, ReopenCause, Room};
use crate::vault::Vault;
use crate::wire::{GameTime, Seat};

/// Differs when somebody has come or gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Attendance {
    waiting_links: usize,
    newest_link: Option<Connection>,
    is_idle: bool,
}

#[derive(Debug)]
pub(super) struct Organiser {
    campaigns: Campaigns,
    selection: Selection,
    claims: Claims,
    attendance: Option<Attendance>,
    bytes_max: u64,
    keys: fastrand::Rng,
}

// What can be asked of it.
impl Organiser {
    /// Asks for the files that the vault lacks.
    pub(super) fn new(
        campaigns: Campaigns,
        lobbies: Lobbies,
        bytes_max: u64,
        vault: &mut Vault,
        seed: u64,
    ) -> Self {
        let (claims, keys) = (Claims::default(), fastrand::Rng::with_seed(seed).fork());
        let mut new =
            Self { campaigns, selection: Selection::new(lobbies), claims, attendance: None, bytes_max, keys };
        if let Plan::Resume(save) = new.plan() {
            new.adopt(&save);
        }
        let saves: Vec<Listed<'_>> = new.campaigns.list().collect();
        saves.into_iter().rev().for_each(|listed| collect(vault, listed, None));
        new
    }

    pub(super) fn campaigns(&self) -> &Campaigns {
        &self.campaigns
    }

    /// What the next lobby is for.
    pub(super) fn plan(&self) -> Plan {
        self.selection.plan(&self.campaigns)
    }

    /// The campaign that the lobby or the game is for.
    pub(super) fn campaign_of(&self, game: &Game) -> Option<&Campaign> {
        self.campaigns.of(game)
    }

    pub(super) fn status(&self, room: &Room) -> Option<CampaignStatus> {
        let campaign = self.campaign_of(room.game())?;
        let seated = Seating::of(campaign, room).members();
        let lobby = self.lobby(room.game()).filter(|_| room.game().stage() == Stage::Lobby);
        let missing = lobby.iter().flat_map(|it| &it.save.members).filter(|member| !seated.contains(member));
        Some(CampaignStatus {
            name: campaign.name().to_owned(),
            evenings: campaign.evenings(),
            missing: missing.map(|&member| campaign.member(member).name.clone()).collect(),
        })
    }

    /// Of the campaign that the lobby or the game is for. Between games, that is else the last one that was saved.
    pub(super) fn overview(&self, room: &Room) -> Option<Overview<'_>> {
        let game = room.game();
        let Some(campaign) = self.campaign_of(game) else {
            let last = self.campaigns.iter().max_by_key(|campaign| campaign.recency());
            return last
                .filter(|_| matches!(game.stage(), Stage::Lobby | Stage::Ending))
                .map(Overview::at_rest);
        };
        let time = game.time().filter(|_| self.campaigns.playing().is_some());
        Some(Overview {
            campaign,
            seating: Seating::of(campaign, room).into(),
            resumed: self.lobby(game).map(|listed| listed.save).filter(|_| time.is_none()),
            live: time.map(|time| (time, evening::standings(campaign, game))),
        })
    }

    pub(super) fn lookup<'a>(&'a self, room: &'a Room, by: Chooser) -> Lookup<'a> {
        Lookup::new(&self.campaigns, &self.claims, room, by)
    }

    #[inline]
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.selection.deadline()
    }

    pub(super) fn check_invariants(&self, room: &Room) {
        self.campaigns.check_invariants();
        let game = room.game();
        if game.stage() == Stage::Lobby && game.resumed_save().is_some() {
            let Some(lobby) = self.lobby(game) else { unreachable!("the lobby's save is not in the index") };
            let members = Seating::of(lobby.campaign, room).members();
            assert_eq!(members.len(), usize::from(game.admitted().len()), "a dynasty is admitted twice");
        }
    }

    fn lobby(&self, game: &Game) -> Option<Listed<'_>> {
        self.campaigns.holding(game.resumed_save()?)
    }
}

// What the lobby is for.
impl Organiser {
    #[inline]
    pub(super) fn set_date(&mut self, date: Timestamp) {
        self.campaigns.set_date(date);
    }

    /// Says whether new lobbies are for something else than before.
    pub(super) fn reconfigure(&mut self, lobbies: Lobbies, bytes_max: u64) -> bool {
        let is_changed = *self.selection.lobbies() != lobbies;
        self.selection.set_lobbies(lobbies);
        (self.bytes_max, self.attendance) = (bytes_max, None);
        is_changed
    }

    pub(super) fn has_choice(&self) -> bool {
        self.selection.choice().is_some()
    }

    pub(super) fn forget_choice(&mut self) {
        self.selection.set_choice(None);
    }

    /// The operator has set the lobby up by hand, so it stays whoever comes.
    pub(super) fn keep_lobby(&mut self, game: &Game) {
        let name = self.selection.choice().and_then(|choice| choice.name.clone());
        let save = game.resumed_save().cloned();
        self.selection.set_choice(Some(Choice { save, name, seats: None, by: Chooser::Operator }));
    }

    /// Opens the lobby again for what somebody has asked for.
    pub(super) fn choose(&mut self, choice: Choice, venue: &mut Venue<'_>) -> Result<(), Refusal> {
        let plan = self.selection.plan_of(&choice);
        venue.room.handle_order(Order::Reopen(plan.clone(), ReopenCause::Command), venue.now)?;
        venue.room.set_plan(plan);
        self.selection.set_choice(Some(choice));
        Ok(())
    }

    /// The game is about to end, and the next lobby is for this save and for as many as it began with.
    pub(super) fn hold_for(&mut self, save: SaveRecord, game: &Game) {
        let seats = Some(game.seats()).filter(|&seats| usize::from(seats) < save.players.len());
        self.selection.set_choice(Some(Choice {
            save: Some(save),
            name: None,
            seats,
            by: Chooser::Player(None),
        }));
    }

    /// Call it in every turn, after the room's events.
    #[inline]
    pub(super) fn advance(&mut self, venue: &mut Venue<'_>) {
        if venue.room.game().stage() == Stage::Lobby {
            self.campaigns.end_game_if_any(phrase!("parting-not-recovered"));
            let (waiting_links, newest_link) = venue
                .gateway
                .waiting_links()
                .fold((0, None), |(count, newest), (it, _)| (count + 1, newest.max(Some(it))));
            let attendance = Some(Attendance { waiting_links, newest_link, is_idle: venue.room.is_idle() });
            let is_due = self.deadline().is_some_and(|at| venue.now >= at);
            if std::mem::replace(&mut self.attendance, attendance) != attendance || is_due {
                self.reconsider(None, venue);
            }
        }
        self.campaigns.store();
        if let Some(dropped) = self.campaigns.take_dropped() {
            venue.vault.keep_only(|key| !dropped.contains(&key));
        }
    }

    /// Has what has changed written.
    #[inline]
    pub(super) fn store(&mut self) {
        self.campaigns.store();
    }

    #[cold]
    pub(super) fn handle_event(&mut self, event: &Event, venue: &mut Venue<'_>) {
        match event {
            Event::LobbyOpened => self.handle_new_lobby(venue),
            Event::Player(PlayerEvent { kind: PlayerEventKind::Connected, player, .. }) => {
                self.door().handle_join(*player, venue)
            }
            Event::DayBegan => self.handle_morning(venue),
            Event::Saved(save) => self.handle_save(save, venue),
            Event::Overwriting(seat, slot) => {
                evening::note_overwriting(&mut self.campaigns, venue, *seat, *slot);
                self.reconsider(None, venue);
            }
            Event::Left(seat, reason) => self.handle_leaver(*seat, reason, venue),
            Event::Ended(reason, time) => self.handle_end(reason, *time, venue),
            _ => {}
        }
    }

    /// Call it before a link is admitted, so that the first lobby that it hears of is the right one.
    pub(super) fn expect(&mut self, id: &PlayerId, venue: &mut Venue<'_>) {
        self.reconsider(Some(id), venue);
    }

    fn reconsider(&mut self, newcomer: Option<&PlayerId>, venue: &mut Venue<'_>) {
        let mut present = venue.present();
        present.extend(newcomer.cloned());
        self.selection.note(&self.campaigns, &present, venue.room.is_idle(), venue.now);
        let plan = self.plan();
        let wanted = if let Plan::Resume(save) = &plan { Some(save) } else { None };
        let is_other = wanted != venue.room.game().resumed_save();
        venue.room.set_plan(plan);
        if is_other && venue.room.is_idle() {
            venue.room.replace_idle_lobby(venue.now);
        }
    }

    fn handle_new_lobby(&mut self, venue: &mut Venue<'_>) {
        self.attendance = None;
        if let Some(save) = venue.room.game().resumed_save() {
            self.adopt(save);
        }
        if let Some(seats) = self.selection.choice().and_then(|choice| choice.seats) {
            // It is refused if the lobby is no longer for that save.
            let _ = venue.room.handle_order(Order::Seats(seats), venue.now);
        }
        self.door().handle_new_lobby(venue);
    }

    /// A link has had its verdict.
    pub(super) fn handle_arrival(&mut self, connection: Connection, venue: &mut Venue<'_>) {
        self.door().handle_arrival(connection, venue);
    }

    /// The operator's word on a claim.
    pub(super) fn grant_claim(&mut self, claim: ClaimNumber, venue: &mut Venue<'_>) {
        self.door().settle_claim(claim, true, venue);
        self.attendance = None;
    }

    #[inline]
    pub(super) fn door(&mut self) -> Door<'_> {
        Door::new(&mut self.campaigns, &mut self.claims)
    }
}

// The game, and its saves.
impl Organiser {
    /// The index may be a moment behind the journal, or ahead of it.
    pub(super) fn recover(&mut self, venue: &mut Venue<'_>) {
        let game = venue.room.game();
        let is_indexed = |save| self.campaigns.holding(save).is_some();
        if game.stage() == Stage::Ending
            && self.campaigns.playing().is_none()
            && game.last_save().is_none_or(is_indexed)
        {
            // The index knows of the end already, and must not count the evening again.
            return;
        }
        let has_begun = game.money_by_day().next().is_some();
        if !has_begun || self.campaigns.playing().is_some_and(|it| it.town() != game.town()) {
            self.campaigns.end_game_if_any(phrase!("parting-server-stopped"));
        }
        if let Some(save) = game.resumed_save().filter(|_| self.campaigns.playing().is_none()) {
            self.adopt(save);
        }
        if has_begun {
            self.begin(venue);
        }
    }

    fn handle_morning(&mut self, venue: &mut Venue<'_>) {
        self.begin(venue);
        if self.campaigns.playing().is_none() {
            venue.order(Order::Say(Line::NotKept.phrase()));
        }
        evening::note_morning(&mut self.campaigns, venue.room);
    }

    fn begin(&mut self, venue: &mut Venue<'_>) {
        if self.campaigns.playing().is_none() {
            let choice = self.selection.choice();
            let founder =
                choice.and_then(|it| if let Chooser::Player(id) = &it.by { id.as_ref() } else { None });
            evening::begin(&mut self.campaigns, venue, founder, choice.and_then(|it| it.name.as_deref()));
            self.selection.set_choice(None);
            self.reconsider(None, venue);
        }
    }

    /// A recovery tells of the last save again.
    fn handle_save(&mut self, record: &SaveRecord, venue: &mut Venue<'_>) {
        if self.campaigns.playing().is_some_and(|it| it.saves().any(|save| save.record == *record)) {
            return;
        }
        let (key, label) = (self.new_key(), venue.room.game().last_occasion().name.clone());
        evening::note_save(&mut self.campaigns, venue, key, record.clone(), label);
        if let Some(listed) = self.campaigns.listed(key) {
            collect(venue.vault, listed, Some(venue.room.game()));
        }
        self.thin_out(key, venue);
        self.reconsider(None, venue);
    }

    /// Applies the rules of what is kept to the campaign of a save that is new, or has grown.
    pub(super) fn thin_out(&mut self, key: SaveKey, venue: &mut Venue<'_>) {
        let Some(id) = self.campaigns.listed(key).map(|listed| listed.campaign.id()) else { return };
        let chosen = self.selection.choice().and_then(|choice| choice.save.as_ref());
        let in_use =
            chosen.or(venue.room.game().resumed_save()).and_then(|save| self.campaigns.holding(save));
        let in_use = in_use.map(|listed| listed.save.key);
        for save in self.campaigns.thin_out(id, &*venue.vault, self.bytes_max, in_use) {
            let line = Line::Displaced(&save).phrase();
            log::warn!("campaign {id}: {line}");
            if self.campaign_of(venue.room.game()).is_some_and(|it| it.id() == id) {
                venue.order(Order::Say(line));
            }
        }
    }

    fn handle_leaver(&mut self, seat: Seat, reason: &LeaveReason, venue: &mut Venue<'_>) {
        if venue.room.game().stage() != Stage::Lobby {
            evening::note_leaver(&mut self.campaigns, venue.room, seat, reason);
        } else if !matches!(reason, LeaveReason::Unwelcome(_)) {
            self.door().say_who_is_missing(None, venue);
        }
    }

    fn handle_end(&mut self, reason: &EndReason, time: Option<GameTime>, venue: &mut Venue<'_>) {
        self.campaigns.end_game(reason.to_string(), time);
        if *reason == EndReason::Operator {
            self.selection.set_choice(None);
        }
        self.reconsider(None, venue);
    }

    pub(super) fn forget(&mut self, campaign: CampaignId) {
        self.campaigns.forget(campaign);
        self.attendance = None;
    }

    fn adopt(&mut self, save: &SaveRecord) {
        if self.campaigns.holding(save).is_none() {
            let key = self.new_key();
            self.campaigns.adopt(save.clone(), key);
        }
    }

    /// It is random, since a kill can take back a count and leave the files that were stored under it.
    fn new_key(&mut self) -> SaveKey {
        loop {
            let key = SaveKey(self.keys.u64(..));
            if !self.campaigns.has_key(key) {
                return key;
            }
        }
    }
}
