//! Everything between the game port's sockets and the rooms. Every connection begins at the one [`Entrance`],
//! and goes on to the [`Gateway`] of a room, which has its encryption, heartbeat and fetched files. Neither
//! knows anything of seats, games or the log.
//!
//! Bytes go in through [`Gateway::handle_bytes`] and come out of [`Gateway::poll_event`] as what they mean.
//! A room's answers go in through [`Gateway::handle_event`] and come out of [`Gateway::transmit`] as bytes.
//!
//! Invariant: no connection is forgotten. A link has its heartbeat, a seated game has its room, and a closing one expires.

mod admission;
pub mod auth;
mod context;
mod entrance;
mod event;
mod fetch;
mod heartbeat;
mod line;
mod link;
mod peer;
mod refusals;
mod shortcuts;
mod stranger;
mod table;
mod watch;

use std::net::IpAddr;
use std::time::{Duration, Instant};

pub use admission::{Bans, Policy};
pub use entrance::Entrance;
pub use event::{
    Applicant, Batch, Belongings, Claim, Connection, Credentials, Request, ToGateway, ToRoom, ToVault,
    Viewer, Violation,
};
pub use shortcuts::StartFiles;
pub use stranger::{Arrival, Asker, Call, Greeting};

use crate::base::is_same_source;
use crate::language::{Phrase, phrase};
use crate::protocol::{Parting, PublicKey, Reason, RoomsToLink, SavesToLink, ToLink, View};
use crate::transfer::Blocks;
use crate::wire::beacon::Description;
use admission::Admission;
use auth::PlayerId;
use context::{Context, Ending, Outbox};
use fetch::Fetch;
use link::Link;
use peer::Peer;
use refusals::Refusals;
use stranger::ArrivalKind;
use table::{Outgoing, Table};
use watch::Watch;

/// A game throws away what it has not yet executed when it sees the close (wire.md, section 9).
const LINGER: Duration = Duration::from_secs(1);
/// Eight links behind one router, each trying four connections at once.
const UNSEATED_PER_SOURCE_MAX: usize = 32;
/// Admitted links, with or without a seat.
const LINKS_MAX: usize = 64;

/// Where a gateway's bytes go.
pub trait Transport {
    /// Takes as many bytes as fit now, and returns their number. A failure is reported through
    /// [`Gateway::handle_closed`].
    fn write(&mut self, connection: Connection, bytes: &[u8]) -> usize;

    fn close(&mut self, connection: Connection);

    /// Has the connection fail once its peer's system has acknowledged nothing for `limit`, probing it if
    /// there is nothing to send. `None` goes back to waiting for many minutes. It is for transports whose peers can vanish.
    fn limit_silence(&mut self, _connection: Connection, _limit: Option<Duration>) {}

    /// Acknowledges what has arrived, where the transport would wait for an answer to send that with.
    fn acknowledge(&mut self, _connection: Connection) {}
}

#[derive(Debug)]
pub struct Gateway {
    admission: Admission,
    table: Table<Peer>,
    /// The links that are not closing, oldest first.
    links: Vec<Connection>,
    /// Those that have left `links`, until the vault has heard of it.
    former_links: Vec<Connection>,
    watch: Watch,
    /// The lobby that the links were last told of.
    offer: Option<Description>,
    /// From the lobby's close until all have loaded.
    start: Option<StartFiles>,
    /// The plain connections that have spoken in this turn.
    heard: Vec<Connection>,
    outbox: Outbox,
    /// Space for one decrypted message.
    scratch: Vec<u8>,
    refusals: Refusals,
}

impl Gateway {
    pub fn new(policy: Policy) -> Self {
        let (table, links, former_links, watch, offer, start, heard, outbox, scratch, refusals) =
            Default::default();
        Self {
            admission: Admission::new(policy),
            table,
            links,
            former_links,
            watch,
            offer,
            start,
            heard,
            outbox,
            scratch,
            refusals,
        }
    }

    /// Takes a connection from the entrance, and reads what it has sent since it was ready.
    pub fn handle_arrival(
        &mut self,
        connection: Connection,
        Arrival { address, kind }: Arrival,
        now: Instant,
    ) {
        match kind {
            ArrivalKind::Plain(sent) => {
                self.table.insert(connection, Peer::plain(address), None);
                return self.handle_bytes(connection, &sent, now);
            }
            ArrivalKind::Greeted(line, player, luggage) => {
                self.table.insert(
                    connection,
                    Peer::with_link(address, Link::greeted(line, player, now)),
                    None,
                );
                self.drive_link(connection, now, |link, context| link.welcome(luggage, context));
                self.admit_link(connection, now);
            }
            ArrivalKind::Resuming(line, claim) => {
                self.table.insert(connection, Peer::with_link(address, Link::resuming(line, now)), None);
                self.outbox.push(connection, ToRoom::Resume(claim));
            }
        }
        self.handle_bytes(connection, &[], now);
    }

    #[inline]
    pub fn handle_bytes(&mut self, connection: Connection, bytes: &[u8], now: Instant) {
        self.drive(connection, now, |peer, scratch, context| peer.handle_bytes(bytes, scratch, context));
        if !self.links.contains(&connection) && !self.heard.contains(&connection) {
            self.heard.push(connection);
        }
    }

    #[inline]
    pub fn is_starting(&self) -> bool {
        self.start.is_some()
    }

    pub fn has_seated_link(&self) -> bool {
        self.idle_links().count() < self.links.len()
    }

    pub fn begin_start(&mut self, files: StartFiles) {
        self.update_seated_links(|link| {
            link.begin_start(&files);
            link.measure_round_trip();
        });
        self.start = Some(files);
    }

    pub fn end_start(&mut self) {
        self.start = None;
        self.update_seated_links(|link| link.set_start_files(None));
    }

    /// The connection has failed or its peer has closed it.
    pub fn handle_closed(&mut self, connection: Connection, cause: &str, now: Instant) {
        self.end(connection, Ending::Cut(cause.to_owned()), now);
    }

    /// Closes the connections that have lingered, pings the links and gives up the silent ones.
    #[inline]
    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some((_, closing)) = self.table.next_to_expire().filter(|(expires, _)| now >= *expires) {
            self.table.remove(closing);
        }
        // From the back, since a link that ends leaves the list.
        for index in (0..self.links.len()).rev() {
            let is_due = |link: &&Connection| self.link(**link).is_some_and(|link| now >= link.deadline());
            if let Some(&connection) = self.links.get(index).filter(is_due) {
                self.drive_link(connection, now, Link::handle_timeout);
            }
        }
    }

    #[cold]
    pub fn handle_event(&mut self, event: ToGateway, now: Instant) {
        match event {
            ToGateway::Seated(connection) => self.watch.insert(connection),
            ToGateway::Resumed(connection, stored) => {
                self.admit_link(connection, now);
                // The link goes on with its upload as soon as it reads `Resumed`.
                if let Some(files) = self.start.clone() {
                    self.update_link(connection, |link| link.begin_start(&files));
                }
                self.send(connection, &ToLink::Resumed { stored });
                self.send(connection, &ToLink::Offer(self.offer.clone()));
            }
            ToGateway::Refused(connection, reason) => {
                let is_link = self.table.get(connection).and_then(Peer::link).is_some();
                let ending = if is_link {
                    Ending::Part(Parting::Unseated, reason)
                } else {
                    Ending::Drop(reason.to_string())
                };
                self.end(connection, ending, now);
            }
            ToGateway::NeverJoined(address, reason) => self.refusals.note(address, reason, now),
            ToGateway::Unseated(connection, reason) => self.part(connection, Parting::Unseated, reason, now),
            ToGateway::Replaced(connection) => drop(self.remove(connection)),
            ToGateway::FetchTown(connection, name) => {
                self.update_link(connection, |link| link.fetch(Fetch::town(name, now)));
            }
            ToGateway::Download(file) => {
                self.start.iter_mut().for_each(|files| files.download = Some(Blocks::of(file.clone())));
                let files = self.start.clone();
                self.update_seated_links(|link| link.set_start_files(files.clone()));
            }
            ToGateway::Tell(connection, text) => {
                self.update_link(connection, |link| link.line_mut().tell(&text));
            }
            ToGateway::Say(text) => {
                for connection in self.links.clone() {
                    self.update_link(connection, |link| link.line_mut().tell(&text));
                }
            }
            ToGateway::Code(connection, code) => {
                self.send(connection, &ToLink::Rooms(RoomsToLink::Code(code)))
            }
            ToGateway::Player(event) => self.broadcast(&ToLink::Event(event)),
            ToGateway::Offer(lobby) => {
                for connection in self.links.clone() {
                    self.update_link(connection, |link| link.offer(lobby.as_ref()));
                }
                self.offer = lobby;
            }
        }
    }

    /// Queues a room's frames, and returns [`Gateway::unsent_bytes`].
    #[inline]
    pub fn handle_frames(&mut self, connection: Connection, batch: Batch<'_>) -> usize {
        let unsent_bytes = self.table.update(connection, |peer| {
            peer.send_frames(batch);
            peer.unsent().len()
        });
        unsent_bytes.unwrap_or_else(|| unreachable!("frames for {connection:?}, which is closed"))
    }

    #[inline]
    pub fn has_event(&self) -> bool {
        !self.outbox.is_empty()
    }

    /// The next event for the room.
    #[inline]
    pub fn poll_event(&mut self) -> Option<(Connection, ToRoom<'_>)> {
        self.outbox.pop()
    }

    /// The next event for the vault. Ask once the room has answered, so that a link which it refuses is left out.
    #[inline]
    pub fn poll_vault_event(&mut self) -> Option<(Connection, ToVault)> {
        if let Some(link) = self.former_links.pop() {
            return Some((link, ToVault::Gone));
        }
        let mut events = std::iter::from_fn(|| self.outbox.to_vault.pop_front());
        events.find(|(connection, _)| self.links.contains(connection))
    }

    pub fn handle_vault_message(&mut self, connection: Connection, message: SavesToLink) {
        self.send(connection, &ToLink::Saves(message));
    }

    /// The next command from a link without a seat.
    #[inline]
    pub fn poll_request(&mut self) -> Option<Request> {
        self.outbox.requests.pop_front()
    }

    /// The key of a link that is admitted and has no game connected.
    pub fn watching_key(&self, connection: Connection) -> Option<PublicKey> {
        self.link(connection)?.watching_key()
    }

    /// Hands the transport what is queued, with one write for each connection.
    pub fn transmit(&mut self, transport: &mut impl Transport, now: Instant) {
        self.watch.update(self.offer.is_some(), &self.table, transport);
        // A game leaves Nagle on, and holds its next frames back until its last are acknowledged.
        while let Some(connection) = self.heard.pop() {
            if self.table.get(connection).is_some_and(|peer| peer.unsent().is_empty()) {
                transport.acknowledge(connection);
            }
        }
        for clogged in self.table.write(transport) {
            self.handle_closed(clogged, "its link does not read", now);
        }
        self.table.close_removed(transport);
    }

    /// When [`Gateway::handle_timeout`] has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        let links = self.links.iter().filter_map(|&connection| self.link(connection));
        links.map(Link::deadline).chain(self.table.next_to_expire().map(|(expires, _)| expires)).min()
    }

    /// How much of what a connection was given the transport has yet to take.
    #[inline]
    pub fn unsent_bytes(&self, connection: Connection) -> usize {
        self.table.get(connection).map_or(0, |peer| peer.unsent().len())
    }

    /// The connections that the room knows of.
    pub fn routed(&self) -> impl Iterator<Item = Connection> {
        self.table.iter().filter(|(_, peer)| peer.is_routed()).map(|(connection, _)| connection)
    }

    /// The towns that a player's link has listed, while it has no seat.
    pub fn towns_of(&self, player: &PlayerId) -> &[String] {
        let connection = self.waiting_links().find(|(_, id)| *id == player);
        connection.and_then(|(link, _)| self.link(link)).map_or(&[], Link::towns)
    }

    /// Whether a link has asked for the view since the last call.
    #[inline]
    pub fn poll_new_viewer(&mut self) -> bool {
        std::mem::take(&mut self.outbox.has_new_viewer)
    }

    pub fn viewers(&self) -> impl Iterator<Item = Viewer> {
        let viewer =
            |&connection| Some(Viewer { connection, language: self.link(connection)?.viewing_language()? });
        self.links.iter().filter_map(viewer)
    }

    pub fn show(&mut self, connection: Connection, parts: [View; 3]) {
        self.update_link(connection, |link| link.show(parts.into()));
    }

    /// The admitted links without a seat, and whose they are.
    pub fn waiting_links(&self) -> impl Iterator<Item = (Connection, &PlayerId)> {
        self.links.iter().filter_map(|&link| Some((link, self.link(link)?.waiting_player()?)))
    }

    /// Oldest first.
    pub fn connections(&self) -> impl Iterator<Item = Connection> {
        self.table.iter().map(|(connection, _)| connection)
    }

    /// How many connections have been turned away.
    pub fn refusals(&self) -> u64 {
        self.refusals.count()
    }

    pub fn check_player(&self, player: &PlayerId, address: IpAddr) -> Result<(), Reason> {
        self.admission.check_player(player, address)
    }

    pub fn policy(&self) -> &Policy {
        self.admission.policy()
    }

    pub fn set_policy(&mut self, policy: Policy) {
        self.admission.set_policy(policy);
    }

    pub fn bans(&self) -> &Bans {
        self.admission.bans()
    }

    /// Bans keep newcomers out. A gateway removes nobody who is seated.
    pub fn set_bans(&mut self, bans: Bans) {
        self.admission.set_bans(bans);
    }

    /// Has every link without a seat prove itself again, after a change in who may get in.
    pub fn readmit_links(&mut self, reason: &Phrase, spared: Option<Connection>, now: Instant) {
        for connection in self.idle_links().filter(|&link| Some(link) != spared).collect::<Vec<_>>() {
            self.end(connection, Ending::part(Parting::Unseated, reason.clone()), now);
        }
    }

    /// Holds after a turn.
    pub fn check_invariants(&self) {
        assert!(self.outbox.is_empty(), "the room has not heard everything");
        self.table.check_invariants(|_, peer| peer.is_closing());
        for (connection, peer) in self.table.iter() {
            assert_eq!(
                peer.link().is_some(),
                self.links.contains(&connection),
                "the heartbeat of {connection:?}"
            );
            assert!(
                peer.link().is_some() || peer.is_routed() || peer.is_closing(),
                "nothing watches over {connection:?}"
            );
            peer.link().into_iter().for_each(Link::check_invariants);
        }
        assert!(self.links.iter().all(|&link| self.link(link).is_some()), "a link is gone");
        self.watch.check_invariants(self.offer.is_some());
    }

    /// Lends a peer what it may see, and ends its connection if it asks for that.
    #[inline]
    fn drive(
        &mut self,
        connection: Connection,
        now: Instant,
        step: impl FnOnce(&mut Peer, &mut Vec<u8>, &mut Context<'_>) -> Result<(), Ending>,
    ) {
        let Self { admission, table, offer, outbox, scratch, .. } = self;
        let outcome = table.update(connection, |peer| {
            let (address, offer) = (peer.address(), offer.as_ref());
            step(peer, scratch, &mut Context { connection, address, now, admission, offer, outbox })
        });
        if let Some(Err(ending)) = outcome {
            self.end(connection, ending, now);
        }
    }

    fn drive_link(
        &mut self,
        connection: Connection,
        now: Instant,
        step: impl FnOnce(&mut Link, &mut Context<'_>) -> Result<(), Ending>,
    ) {
        self.drive(connection, now, |peer, _, context| {
            peer.link_mut().map_or(Ok(()), |link| step(link, context))
        });
    }

    #[inline]
    fn link(&self, connection: Connection) -> Option<&Link> {
        self.table.get(connection)?.link()
    }

    fn update_link<T>(&mut self, connection: Connection, change: impl FnOnce(&mut Link) -> T) -> Option<T> {
        self.table.update(connection, |peer| peer.link_mut().map(change))?
    }

    fn update_seated_links(&mut self, mut change: impl FnMut(&mut Link)) {
        for connection in self.links.clone() {
            self.update_link(connection, |link| link.is_routed().then(|| change(link)));
        }
    }

    /// From here on the heartbeat watches over the connection, if it is still a link's.
    /// An address that has many links waiting gives up its own oldest.
    fn admit_link(&mut self, connection: Connection, now: Instant) {
        let Some(address) =
            self.table.get(connection).filter(|peer| peer.link().is_some()).map(Peer::address)
        else {
            return;
        };
        let is_neighbour = |link: &Connection| {
            self.table.get(*link).is_some_and(|peer| is_same_source(peer.address(), address))
        };
        let neighbours: Vec<Connection> = self.idle_links().filter(is_neighbour).collect();
        let crowded_out = match neighbours.len() >= UNSEATED_PER_SOURCE_MAX {
            true => neighbours.first().copied(),
            false => self.idle_links().next().filter(|_| self.links.len() >= LINKS_MAX),
        };
        if let Some(oldest) = crowded_out {
            self.end(oldest, Ending::part(Parting::TryLater, phrase!("parting-too-many-links")), now);
        }
        self.links.push(connection);
    }

    /// The admitted links without a seat, oldest first.
    fn idle_links(&self) -> impl Iterator<Item = Connection> {
        let links = self.links.iter().copied();
        links.filter(|&link| self.table.get(link).is_some_and(|peer| !peer.is_routed()))
    }

    fn send(&mut self, connection: Connection, message: &ToLink<'_>) {
        self.update_link(connection, |link| link.line_mut().send(message));
    }

    fn broadcast(&mut self, message: &ToLink<'_>) {
        for connection in self.links.clone() {
            self.send(connection, message);
        }
    }

    fn end(&mut self, connection: Connection, ending: Ending, now: Instant) {
        match ending {
            Ending::Cut(cause) => {
                if self.remove(connection).is_some_and(|peer| peer.is_routed()) {
                    self.outbox.push(connection, ToRoom::Lost(cause));
                }
            }
            Ending::Drop(reason) => {
                if let Some(peer) = self.remove(connection).filter(|peer| !peer.is_closing()) {
                    self.refusals.note(peer.address(), reason, now);
                }
            }
            Ending::Part(kind, reason) => {
                if let Some(address) = self.table.get(connection).map(Peer::address) {
                    self.refusals.note(address, &reason, now);
                }
                self.part(connection, kind, reason, now);
            }
        }
    }

    /// Tells a link why, lets what is queued go out, and closes a moment later.
    fn part(&mut self, connection: Connection, kind: Parting, reason: Reason, now: Instant) {
        self.update_link(connection, |link| link.line_mut().part(kind, &reason));
        self.table.update(connection, Peer::begin_closing);
        self.strike_link(connection);
        self.table.set_expiry(connection, Some(now + LINGER));
    }

    fn remove(&mut self, connection: Connection) -> Option<Peer> {
        self.strike_link(connection);
        self.table.remove(connection)
    }

    fn strike_link(&mut self, connection: Connection) {
        self.former_links.extend(self.links.extract_if(.., |link| *link == connection));
    }
}
