//! One room with all that runs it: its gateway, its organiser, its moderator, its vault and its bans.
//! It shares nothing that changes with any other, so a server can let it go whole.
//!
//! Invariant: between any two calls, gateway and room have heard all that the other had to say. So the
//! connections that the gateway routes are exactly those that the room has seated.

mod campaigns;
mod console;
mod moderator;
mod organiser;
mod players;
mod policy;
mod save_files;
mod start_files;
mod towns;
mod view;

use std::collections::{BTreeSet, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use moderator::Speaker;
pub use policy::{Lobbies, Policy};
#[cfg(feature = "internals")]
pub use towns::NoTowns;
pub use towns::Towns;

use crate::admin::bans::BanList;
use crate::admin::command::{Command, Role};
use crate::admin::rooms::RoomRequest;
use crate::base::Unwritten;
use crate::campaign::Campaigns;
use crate::game::{CatalogOrigin, Game, KickCause, Library, SaveRecord, Stage};
use crate::gateway::auth::PlayerId;
use crate::gateway::{Arrival, Connection, Gateway, ToGateway, Transport};
use crate::language::{Phrase, phrase};
use crate::protocol::{PlayerEvent, PlayerEventKind, PlayerNumber, Reason, RoomState};
use crate::room::{self, Order, Outcome, Recording, Recovery, ReopenCause, Room, Status, Store, Turn};
use crate::vault::Vault;
use crate::wire::beacon::Description;
use console::{Action, Console};
use moderator::{Line, Moderator};
use organiser::Organiser;

/// How much one turn reads from links without a seat, and on a shared thread from all connections.
const READ_BYTES_PER_TURN: usize = 16 << 10;
/// What a read counts for at least, since the call costs more than its bytes.
const READ_BYTES_MIN: usize = 512;
/// A room that the console has woken stays so for the next commands, and for their replies.
const CONSOLE_TIME: Duration = Duration::from_secs(60);

/// What a hall starts with.
#[derive(Debug)]
pub struct Setup {
    pub policy: Policy,
    pub library: Library,
    pub lobbies: Lobbies,
    pub towns: Arc<dyn Towns>,
    pub campaigns: Campaigns,
    pub vault: Vault,
    pub bans: BanList,
    pub seed: u64,
}

/// What a hall tells its server.
#[derive(Debug)]
pub enum Event {
    Player(PlayerEvent),
    Saved(SaveRecord),
    /// With the description for the last beacon.
    LobbyClosed(Description),
    GameOver,
    BansChanged(BanList),
    JournalIsBehind,
    /// Answer with [`Hall::answer_request`].
    Request(Speaker, RoomRequest),
}

/// What a command has come to, before it is worded for the operator or a player.
#[derive(Debug)]
pub struct Obeyed {
    pub text: Phrase,
    /// What must be written before the answer is true.
    pub written_with: Option<Write>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    Journal(Turn),
    Bans,
    Campaigns,
}

#[derive(Debug)]
pub struct Hall {
    gateway: Gateway,
    room: Room,
    towns: Arc<dyn Towns>,
    organiser: Organiser,
    vault: Vault,
    bans: BanList,
    owners: Vec<PlayerId>,
    download_url: Option<String>,
    moderator: Moderator,
    /// Set when the next turn has work to do without waiting.
    due: Option<Instant>,
    read_bytes: usize,
    awake_until: Option<Instant>,
    /// Set while links watch the room.
    view_due: Option<Instant>,
    events: VecDeque<Event>,
}

impl Hall {
    /// Opens the first lobby.
    pub fn new(Setup { policy, library, lobbies, towns, campaigns, mut vault, bans, seed }: Setup) -> Self {
        let organiser = Organiser::new(campaigns, lobbies, policy.campaign_bytes_max, &mut vault, seed);
        let (owners, moderator) = (policy.owners.clone(), Moderator::new(policy.page_time));
        let download_url = policy.download_url.clone();
        let (gateway_policy, room_policy) = policy.split(library.origin == CatalogOrigin::Demo);
        let mut gateway = Gateway::new(gateway_policy);
        gateway.set_bans(bans.for_gateway());
        let room = Room::new(room_policy, library, organiser.plan(), seed);
        Self {
            gateway,
            room,
            towns,
            organiser,
            vault,
            bans,
            owners,
            download_url,
            moderator,
            due: None,
            view_due: None,
            read_bytes: 0,
            awake_until: None,
            events: VecDeque::new(),
        }
    }

    /// Replaces a new hall's lobby with a recovered game. Whoever has been banned meanwhile is out of it.
    pub fn recover(&mut self, recovery: Recovery, now: Instant) {
        self.room.recover(recovery, now);
        self.organise(now, Organiser::recover);
        self.enforce_bans(now);
        self.settle(now);
    }

    /// Takes a connection from the entrance. A link that is welcome is told `notice`.
    pub fn handle_arrival(
        &mut self,
        connection: Connection,
        arrival: Arrival,
        notice: Option<Phrase>,
        now: Instant,
    ) {
        // A hall that has just woken has had no turn yet.
        self.room.offer_lobby();
        self.relay(now);
        let player = arrival.player().cloned();
        if let Some(player) = &player {
            self.organise(now, |organiser, venue| organiser.expect(player, venue));
            self.handle_room_events(now);
        }
        self.gateway.handle_arrival(connection, arrival, now);
        if player.is_some() {
            self.receive_link(connection, now);
            self.organise(now, |organiser, venue| organiser.handle_arrival(connection, venue));
        }
        notice
            .into_iter()
            .for_each(|notice| self.gateway.handle_event(ToGateway::Tell(connection, notice), now));
        self.settle(now);
    }

    #[inline]
    pub fn handle_bytes(&mut self, connection: Connection, bytes: &[u8], now: Instant) {
        self.read_bytes += bytes.len().max(READ_BYTES_MIN);
        self.gateway.handle_bytes(connection, bytes, now);
        self.settle(now);
    }

    /// The connection has failed or its peer has closed it.
    pub fn handle_closed(&mut self, connection: Connection, cause: &str, now: Instant) {
        self.gateway.handle_closed(connection, cause, now);
        self.settle(now);
    }

    pub fn handle_order(&mut self, order: Order, now: Instant) -> Outcome {
        let outcome = self.room.handle_order(order, now);
        self.moderator.handle_stage(self.game().stage());
        self.settle(now);
        outcome
    }

    /// Takes a command of the operator's console. `invite` is asked only by one that shows it.
    pub fn handle_command(
        &mut self,
        command: Command<'_>,
        invite: &dyn Fn() -> String,
        now: Instant,
    ) -> Obeyed {
        self.obey(command, Role::Operator, None, invite, now)
    }

    pub fn note(&mut self, line: &str) {
        self.room.note(line);
    }

    pub fn stay_awake(&mut self, now: Instant) {
        self.awake_until = Some(now + CONSOLE_TIME);
    }

    /// Does everything that is due, has it recorded, and sends what the store has released.
    pub fn turn(&mut self, transport: &mut impl Transport, store: &mut dyn Store, now: Instant) {
        self.read_bytes = 0;
        self.awake_until.take_if(|until| now >= *until);
        self.gateway.handle_timeout(now);
        self.relay(now);
        self.room.advance(now);
        self.follow_start();
        self.handle_room_events(now);
        self.organise(now, Organiser::advance);
        self.handle_room_events(now);
        self.advance_vault(now);
        self.ask_about_claims(now);
        self.moderate(now);
        self.handle_room_events(now);
        self.show_views(now);
        self.due = None;
        self.room.commit(store, now);
        self.transmit(transport, now);
        self.handle_room_events(now);
        self.organiser.store();
    }

    /// The end of a turn. A server that is stopping calls only this, while it [has output](Hall::has_output).
    pub fn transmit(&mut self, transport: &mut impl Transport, now: Instant) {
        self.relay(now);
        for seat in self.room.seats_by_urgency() {
            let Some(connection) = self.room.receiver(seat) else { continue };
            let mut unsent_bytes = self.gateway.unsent_bytes(connection);
            while let Some(batch) = self.room.poll_frames(seat, unsent_bytes, now) {
                unsent_bytes = self.gateway.handle_frames(connection, batch);
            }
        }
        self.room.finish_turn(now);
        self.relay(now);
        self.gateway.transmit(transport, now);
        // A write can cost a connection, and the others are then told of it.
        let has_lost_one = self.relay(now);
        if has_lost_one
            || self.room.cut_short(now).any(|connection| self.gateway.unsent_bytes(connection) == 0)
        {
            self.due = Some(now);
        }
    }

    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Whether a command's change is on disk or why not, once that is known. `bans_stored` is the outcome of
    /// storing the last [`Event::BansChanged`].
    pub fn poll_written<'a>(
        &self,
        write: Write,
        bans_stored: Option<&'a Result<(), String>>,
    ) -> Option<Result<(), &'a str>> {
        match write {
            Write::Journal(turn) if self.room.is_safe(turn) => Some(Ok(())),
            Write::Journal(_) => self.room.is_disk_full().then_some(Err("the journal cannot be written")),
            Write::Campaigns => match self.campaigns().written() {
                Err(Unwritten::NotYet) => None,
                written => Some(written.map_err(|_| "the campaigns cannot be written")),
            },
            Write::Bans => Some(bans_stored?.as_ref().map_err(String::as_str).copied()),
        }
    }

    /// When the next turn is due even if nothing arrives.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        let moderator = self.moderator.deadline(&self.room, now);
        [
            self.due,
            self.view_due,
            self.gateway.deadline(),
            self.room.deadline(now),
            self.vault.deadline(now),
            moderator,
            self.organiser.deadline(),
            self.awake_until,
        ]
        .into_iter()
        .flatten()
        .min()
    }

    /// Whether more should be read from a connection now. `is_shared` says whether other rooms wait for the thread.
    #[inline]
    pub fn wants_input(&self, connection: Connection, is_shared: bool) -> bool {
        let has_time = self.read_bytes < READ_BYTES_PER_TURN;
        self.room.wants_input(connection).map_or(has_time, |is_wanted| is_wanted && (has_time || !is_shared))
    }

    /// Whether nothing would be lost if it were read again from its files. A room that is gone waits for nobody.
    pub fn may_sleep(&self, has_deadline: bool, is_gone: bool) -> bool {
        let is_expecting = || has_deadline || self.organiser.has_choice() || self.room.is_in_session();
        self.room.is_idle()
            && !self.is_in_use()
            && self.vault.is_idle()
            && (is_gone || !is_expecting() && !self.room.is_disk_full() && self.campaigns().written().is_ok())
    }

    pub fn is_in_use(&self) -> bool {
        self.connections().next().is_some()
    }

    pub fn connections(&self) -> impl Iterator<Item = Connection> {
        self.gateway.connections()
    }

    /// What a list shows, with the number of players.
    #[inline]
    pub fn attendance(&self) -> (RoomState, u8) {
        let game = self.game();
        let players = game.joined().without(game.joined().without(game.present())).len();
        match game.stage() {
            Stage::Lobby if players == 0 => (RoomState::Empty, 0),
            Stage::Lobby => (RoomState::Gathering, players),
            _ => (RoomState::Playing, players),
        }
    }

    /// The game's, or else that of the campaign that was saved last.
    pub fn town(&self) -> String {
        let last =
            || Some(self.campaigns().iter().max_by_key(|campaign| campaign.recency())?.town().to_owned());
        Some(self.game().town()).filter(|town| !town.is_empty()).or_else(last).unwrap_or_default()
    }

    /// Ends the game and sends the links away, for a room that is gone.
    pub fn close(&mut self, now: Instant) {
        self.insist(Order::Say(phrase!("rooms-closed")), now);
        self.insist(Order::End, now);
        self.readmit_links(&phrase!("rooms-gone"), None, now);
    }

    /// Prepares for a stop: the next record is a checkpoint, and the links are told to wait.
    pub fn suspend(&mut self, now: Instant) {
        self.room.suspend();
        self.settle(now);
    }

    /// For a store that has work outside a turn, as at a stop.
    pub fn recording(&mut self) -> Recording<'_> {
        self.room.recording()
    }

    /// Whether a plain connection has frames coming. A link gets the rest when it resumes.
    pub fn has_output(&self) -> bool {
        let mut plain = self.room.plain_connections();
        plain.any(|(connection, is_owed_frames)| is_owed_frames || self.gateway.unsent_bytes(connection) > 0)
    }

    /// Takes new settings. Players keep the lobby that they joined; an empty one may as well be the new kind.
    pub fn reconfigure(&mut self, policy: Policy, lobbies: Lobbies, now: Instant) {
        let is_other_game = self.organiser.reconfigure(lobbies, policy.campaign_bytes_max)
            || policy.rules.seats != self.room.policy().rules.seats;
        self.owners.clone_from(&policy.owners);
        self.download_url.clone_from(&policy.download_url);
        self.moderator.set_page_time(policy.page_time);
        let (gateway_policy, room_policy) = policy.split(self.gateway.policy().wants_catalog);
        self.gateway.set_policy(gateway_policy);
        self.room.set_policy(room_policy, now);
        self.room.set_plan(self.organiser.plan());
        if is_other_game && self.game().stage() == Stage::Lobby && self.game().joined().is_empty() {
            self.organiser.forget_choice();
            self.insist(Order::Reopen(self.organiser.plan(), ReopenCause::Settings), now);
        }
    }

    /// Has every link without a seat prove itself again, after a change in who may get in.
    pub fn readmit_links(&mut self, reason: &Phrase, spared: Option<&Speaker>, now: Instant) {
        self.gateway.readmit_links(reason, spared.and_then(|speaker| self.connection_of(speaker)), now);
        self.settle(now);
    }

    /// Fails for one who is banned here.
    pub fn check_player(&self, player: &PlayerId, address: IpAddr) -> Result<(), Reason> {
        self.gateway.check_player(player, address)
    }

    /// Keeps out those on the list, and removes them if they are seated.
    pub fn set_bans(&mut self, bans: BanList, now: Instant) {
        self.gateway.set_bans(bans.for_gateway());
        self.bans = bans;
        self.enforce_bans(now);
    }

    pub fn game(&self) -> &Game {
        self.room.game()
    }

    /// The id that the authenticator gave a seated player. A plain connection has none.
    pub fn player_id(&self, player: PlayerNumber) -> Option<&PlayerId> {
        self.room.identity_of(player)?.0
    }

    /// The row for the game's server list, while a lobby is open.
    pub fn offer(&self) -> Option<&Description> {
        self.room.offer()
    }

    /// Differs whenever what a query shows may have changed.
    pub fn status_version(&self) -> u64 {
        self.room.status_version()
    }

    pub fn status(&self, now: Instant) -> Status {
        Status {
            is_locked: self.gateway.policy().is_locked,
            refused_connections: self.gateway.refusals(),
            campaign: self.organiser.status(&self.room),
            ..self.room.status(now)
        }
    }

    /// Panics if any part has broken its invariant. It is too slow for the daemon; the tests call it after every turn.
    pub fn check_invariants(&self) {
        self.gateway.check_invariants();
        self.room.check_invariants();
        self.vault.check_invariants();
        self.organiser.check_invariants(&self.room);
        let routed: BTreeSet<Connection> = self.gateway.routed().collect();
        assert_eq!(routed, self.room.connections().collect(), "gateway and room disagree on who is seated");
    }

    /// Something has come in. Gateway and room talk it over, and a turn is due.
    #[inline]
    fn settle(&mut self, now: Instant) {
        self.relay(now);
        self.tell_vault(now);
        self.due = Some(now);
    }

    /// Carries events both ways until neither side has any, and says whether the room was given one.
    #[inline]
    fn relay(&mut self, now: Instant) -> bool {
        // A turn asks many times, and mostly there is nothing.
        (self.room.has_gateway_event() || self.gateway.has_event()) && self.relay_all(now)
    }

    #[inline(never)]
    fn relay_all(&mut self, now: Instant) -> bool {
        let mut has_told_room = false;
        loop {
            while let Some(event) = self.room.poll_gateway_event() {
                self.gateway.handle_event(event, now);
            }
            let Some((connection, event)) = self.gateway.poll_event() else { return has_told_room };
            self.room.handle_event(connection, event, now);
            has_told_room = true;
        }
    }

    #[inline]
    fn handle_room_events(&mut self, now: Instant) {
        while let Some(event) = self.room.poll_event() {
            self.organise(now, |organiser, venue| organiser.handle_event(&event, venue));
            match event {
                room::Event::Player(event) => {
                    if event.kind == PlayerEventKind::Reconnected {
                        // A link that resumes is not judged again, and may have come from a banned network.
                        self.enforce_bans(now);
                    }
                    if event.kind == PlayerEventKind::Connected {
                        self.receive_player(event.player, now);
                    }
                    self.events.push_back(Event::Player(event));
                }
                room::Event::Command { player, line } => self.handle_seated_command(player, &line, now),
                room::Event::LostUnsaved(name) => {
                    self.insist(Order::Say(Line::LostUnsaved(name).phrase()), now)
                }
                room::Event::SettledIn => self.say_in_chat(&Line::Hint, now),
                room::Event::JustSaved => self.announce_save(now),
                room::Event::Saved(save) => self.events.push_back(Event::Saved(save)),
                room::Event::Ended(..) => self.events.push_back(Event::GameOver),
                room::Event::Left(..)
                | room::Event::Overwriting(..)
                | room::Event::DayBegan
                | room::Event::LobbyOpened => {}
                room::Event::LobbyClosed(lobby) => self.events.push_back(Event::LobbyClosed(lobby)),
                room::Event::JournalIsBehind => self.events.push_back(Event::JournalIsBehind),
            }
        }
    }

    fn decide(
        &self,
        command: Command<'_>,
        role: Role,
        asker: Option<&PlayerId>,
        invite: &dyn Fn() -> String,
        now: Instant,
    ) -> Result<Action, Phrase> {
        let Self { room, towns, organiser, bans, .. } = self;
        let askers_towns = asker.map_or(&[][..], |id| self.gateway.towns_of(id));
        let download_url = self.download_url.as_deref();
        Console {
            room,
            towns: towns.as_ref(),
            askers_towns,
            organiser,
            bans,
            invite,
            download_url,
            asker,
            now,
        }
        .decide(command, role)
    }

    fn obey(
        &mut self,
        command: Command<'_>,
        role: Role,
        asker: Option<&PlayerId>,
        invite: &dyn Fn() -> String,
        now: Instant,
    ) -> Obeyed {
        self.decide(command, role, asker, invite, now)
            .and_then(|action| self.carry_out(action, now))
            .unwrap_or_else(|cause| Obeyed { text: phrase!("reply-error", cause), written_with: None })
    }

    fn carry_out(&mut self, action: Action, now: Instant) -> Result<Obeyed, Phrase> {
        let journal = Write::Journal(self.room.next_turn());
        let mut give = |order| self.handle_order(order, now).map_err(|refusal| refusal.phrase());
        let (text, written_with) = match action {
            Action::Answer(text) => return Ok(Obeyed { text, written_with: None }),
            // A link's console shows the line whether or not the journal takes it.
            Action::Order(order @ Order::Say(_), text) => {
                return give(order).map(|_| Obeyed { text, written_with: None });
            }
            Action::Order(order, text) => give(order).map(|_| (text, journal))?,
            Action::Announce(order, text) => {
                give(order)?;
                give(Order::Say(phrase!("chat-operator", text = &text)))?;
                (text, journal)
            }
            Action::Save(request) => {
                let name = give(Order::Save(request))?.unwrap_or_default();
                (Phrase::verbatim(format_args!("saving as {name}")), journal)
            }
            Action::Choose(choice, text) => {
                let outcome = self.organise(now, |organiser, venue| organiser.choose(choice, venue));
                outcome.map(|()| (text, journal)).map_err(|refusal| refusal.phrase())?
            }
            Action::SetUp(order, text) => {
                give(order)?;
                self.organiser.keep_lobby(self.room.game());
                (text, journal)
            }
            Action::Claim(claim, text) => {
                self.organiser.door().claim(claim);
                return Ok(Obeyed { text, written_with: None });
            }
            Action::GrantClaim(claim, text) => {
                self.organise(now, |organiser, venue| organiser.grant_claim(claim, venue));
                (text, Write::Campaigns)
            }
            Action::Forget(campaign, text) => {
                self.organiser.forget(campaign);
                self.due = Some(now);
                (text, Write::Campaigns)
            }
            Action::ReplaceBans(bans, text) => {
                self.events.push_back(Event::BansChanged(bans.clone()));
                self.set_bans(bans, now);
                (text, Write::Bans)
            }
        };
        Ok(Obeyed { text, written_with: Some(written_with) })
    }

    fn enforce_bans(&mut self, now: Instant) {
        let is_barred = |player: &PlayerNumber| {
            self.room.identity_of(*player).is_some_and(|(id, address)| self.gateway.bans().bar(id, address))
        };
        let barred: Vec<_> = self.game().players().map(|player| player.number).filter(is_barred).collect();
        for player in barred {
            self.insist(Order::Kick(player, KickCause::Ban), now);
        }
        self.enforce_founders_bans(now);
    }

    /// Gives an order that the room has no ground to refuse.
    fn insist(&mut self, order: Order, now: Instant) {
        let outcome = self.handle_order(order, now);
        assert!(outcome.is_ok(), "the room has refused the server's own order: {outcome:?}");
    }
}
