//! The players' save files: collected from their links after each save, checked, kept, and handed back
//! before a lobby. It knows a save by its key and a link by its number, and nothing of campaigns or seats.
//!
//! Invariant: stored files are never replaced. They go only when [`Vault::keep_only`] says so.

mod collector;
mod folder;
mod format;
mod provider;
mod space;
mod store;

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Instant;

pub use folder::{DiskFolder, Folder, MemoryFolder};
pub use space::Space;

use crate::gateway::Connection;
use crate::gateway::auth::PlayerId;
use crate::protocol::{SaveKey, SavesToLink, SavesToServer};
use crate::transfer::Half;
use crate::wire::beacon::SavedGame;
use crate::world::{Catalog, Id};
use collector::Collector;
use provider::Provider;
use store::{Outcome, Store};

/// In each direction. Further links wait their turn.
const TRANSFERS_MAX: usize = 8;

/// One dynasty's two files of one save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub save: SaveKey,
    /// The dynasty's place among the save's players.
    pub place: u8,
}

/// Files that a player's link is to send.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub share: Share,
    pub from: PlayerId,
    pub save: SavedGame,
    /// The dynasty's person and the game's catalog, if they are known. Another player's files are then refused.
    pub owner: Option<(Id, Arc<Catalog>)>,
}

/// Who needs which files to join the lobby for a save.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provision {
    pub save: SavedGame,
    pub shares: Vec<(PlayerId, Share)>,
}

impl Provision {
    fn has(&self, share: Share) -> bool {
        self.shares.iter().any(|(_, other)| *other == share)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The files are checked and on disk.
    Stored(Share),
    /// It is told once. The player's next connection is asked again all the same.
    Refused { share: Share, from: PlayerId, cause: String },
}

/// The links that can send and place saves.
type Links = BTreeMap<Connection, PlayerId>;

#[derive(Debug, Default)]
struct Outbox {
    messages: VecDeque<(Connection, SavesToLink)>,
    events: VecDeque<Event>,
}

impl Outbox {
    fn send(&mut self, connection: Connection, message: SavesToLink) {
        self.messages.push_back((connection, message));
    }

    fn emit(&mut self, event: Event) {
        self.events.push_back(event);
    }
}

#[derive(Debug)]
pub struct Vault {
    store: Store,
    links: Links,
    collector: Collector,
    provider: Provider,
    provision: Option<Provision>,
    /// The `.SRV` of each of its shares that has been read. The host will upload one of them.
    uploads: BTreeMap<Share, Arc<[u8]>>,
    is_lobby_open: bool,
    /// Whether something has changed since the last [`Vault::advance`].
    has_news: bool,
    deadline: Option<Instant>,
    outbox: Outbox,
}

impl Default for Vault {
    /// An empty one in memory.
    fn default() -> Self {
        Self::inline(Box::new(MemoryFolder::default()))
            .unwrap_or_else(|error| unreachable!("memory cannot be listed: {error}"))
    }
}

impl Vault {
    /// Works on the folder off the loop, and calls `wake` when a turn is due.
    pub fn on_thread(folder: Box<dyn Folder>, wake: impl Fn() + Send + 'static) -> io::Result<Self> {
        Store::on_thread(folder, wake).map(Self::new)
    }

    /// Works on the folder within [`Vault::advance`], for virtual time.
    pub fn inline(folder: Box<dyn Folder>) -> io::Result<Self> {
        Store::inline(folder).map(Self::new)
    }

    fn new(store: Store) -> Self {
        Self {
            store,
            links: Links::new(),
            collector: Collector::default(),
            provider: Provider::default(),
            provision: None,
            uploads: BTreeMap::new(),
            is_lobby_open: false,
            has_news: false,
            deadline: None,
            outbox: Outbox::default(),
        }
    }

    /// Asks for these files whenever their player's link is there, unless they are stored or asked for already.
    pub fn collect(&mut self, wanted: Wanted) {
        if !self.has(wanted.share) {
            self.collector.collect(wanted, &mut self.outbox);
            self.has_news = true;
        }
    }

    /// Hands these files out for as long as a lobby for their save is open.
    pub fn provide(&mut self, provision: Option<Provision>) {
        self.has_news |= provision != self.provision;
        self.uploads.retain(|share, _| provision.as_ref().is_some_and(|provision| provision.has(*share)));
        self.provision = provision;
    }

    /// What the games of the lobby that has just closed might upload.
    pub fn take_uploads(&mut self) -> Vec<Arc<[u8]>> {
        std::mem::take(&mut self.uploads).into_values().collect()
    }

    /// Deletes the files of all other saves, and stops asking for them.
    pub fn keep_only(&mut self, keep: impl Fn(SaveKey) -> bool) {
        self.collector.drop_if(|share| !keep(share.save), &mut self.outbox);
        self.store.remove(|share| !keep(share.save));
        self.has_news = true;
    }

    /// Finds out which files somebody has deleted.
    pub fn look_again(&mut self) {
        self.store.look_again();
    }

    pub fn has(&self, share: Share) -> bool {
        self.store.has(share)
    }

    pub fn bytes_of(&self, save: SaveKey) -> u64 {
        self.store.bytes_of(save)
    }

    /// Whether a connected link still owes files that have been neither stored nor refused.
    pub fn is_collecting(&self) -> bool {
        self.collector.awaits(&self.links)
    }

    /// Whether it has no work on its files left.
    pub fn is_idle(&self) -> bool {
        self.store.is_idle()
    }

    /// Whether a link holds files of this save for sending. They no longer depend on the game's slot.
    pub fn is_on_its_way(&self, save: SaveKey) -> bool {
        self.collector.is_on_its_way(save)
    }

    /// Whether a link of this player's is connected that can send and place saves.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "tests wait for it"))]
    pub fn has_link(&self, player: &PlayerId) -> bool {
        self.links.values().any(|other| other == player)
    }

    pub fn handle_link(&mut self, connection: Connection, player: PlayerId) {
        self.links.entry(connection).or_insert(player);
        self.has_news = true;
    }

    pub fn handle_gone(&mut self, connection: Connection) {
        self.has_news |= self.links.remove(&connection).is_some();
        self.collector.handle_gone(connection);
        self.provider.handle_gone(connection);
    }

    /// What nobody has asked for is ignored.
    pub fn handle_message(&mut self, connection: Connection, message: SavesToServer, now: Instant) {
        let Self { collector, provider, outbox, .. } = self;
        match message {
            SavesToServer::Able => {}
            SavesToServer::Have(key, manifest) => {
                collector.handle_answer(connection, key, Ok(manifest), outbox, now)
            }
            SavesToServer::Lack(key, cause) => {
                collector.handle_answer(connection, key, Err(cause), outbox, now)
            }
            SavesToServer::Piece(piece) => collector.handle_piece(connection, &piece, outbox, now),
            SavesToServer::Read(read) => provider.handle_read(connection, read, outbox, now),
            SavesToServer::Fetched(key) => provider.handle_fetched(connection, key),
        }
        self.has_news = true;
    }

    /// Does everything that is due. `lobby` is the save that the open lobby continues.
    #[inline]
    pub fn advance(&mut self, lobby: Option<&SavedGame>, now: Instant) {
        let is_open = self.provision.as_ref().is_some_and(|provision| Some(&provision.save) == lobby);
        self.has_news |= std::mem::replace(&mut self.is_lobby_open, is_open) != is_open;
        if self.has_news || !self.store.is_idle() || self.deadline.is_some_and(|deadline| now >= deadline) {
            self.catch_up(now);
        }
    }

    #[cold]
    fn catch_up(&mut self, now: Instant) {
        let Self { store, links, collector, provider, uploads, outbox, .. } = self;
        let provision = self.provision.as_ref().filter(|_| self.is_lobby_open);
        loop {
            collector.advance(links, store, outbox, now);
            provider.advance(provision, links, store, outbox, now);
            match store.poll() {
                Some(Outcome::Written(share, outcome)) => {
                    let is_on_disk = outcome.is_ok();
                    if !collector.handle_written(share, outcome, outbox, now) && is_on_disk {
                        store.remove(|other| other == share);
                    }
                }
                Some(Outcome::Read(share, files)) => {
                    if let Some(files) = files.as_ref().filter(|_| provision.is_some_and(|it| it.has(share)))
                    {
                        uploads.insert(share, files.file(Half::ForServer).into());
                    }
                    provider.handle_loaded(share, files.as_ref(), outbox, now)
                }
                None => break,
            }
        }
        self.deadline = collector.deadline().into_iter().chain(provider.deadline()).min();
        self.has_news = false;
    }

    #[inline]
    pub fn poll_message(&mut self) -> Option<(Connection, SavesToLink)> {
        self.outbox.messages.pop_front()
    }

    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.outbox.events.pop_front()
    }

    #[inline]
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        if self.has_news || self.store.has_job_to_start() { Some(now) } else { self.deadline }
    }

    pub fn check_invariants(&self) {
        self.collector.check_invariants(&self.links, &self.store);
        self.provider.check_invariants(&self.links);
    }
}
