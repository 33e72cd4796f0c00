//! Open connections, with what each has yet to be sent and when it expires.
//!
//! Invariant: a connection with unsent bytes is offered to the transport in every turn.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::{Connection, Transport};

/// A link that asks for answers and never reads them is cut here.
const UNSENT_BYTES_MAX: usize = 256 << 10;
/// A drained buffer gives back what a download has made it grow beyond this, once its writes are small again.
const IDLE_BUFFER_BYTES_MAX: usize = 4 << 10;
const SMALL_WRITE_BYTES: usize = 64;

/// A connection's bytes that the transport has not taken yet.
pub(super) trait Outgoing {
    fn unsent(&self) -> &[u8];

    fn unsent_mut(&mut self) -> Option<&mut Vec<u8>>;
}

#[derive(Debug)]
struct Entry<Peer> {
    peer: Peer,
    expires: Option<Instant>,
    is_queued: bool,
}

#[derive(Debug)]
pub(super) struct Table<Peer> {
    entries: BTreeMap<Connection, Entry<Peer>>,
    expiries: BTreeSet<(Instant, Connection)>,
    /// The connections with unsent bytes.
    queue: Vec<Connection>,
    /// Connections that the transport has yet to close.
    removed: Vec<Connection>,
}

impl<Peer> Default for Table<Peer> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), expiries: BTreeSet::new(), queue: Vec::new(), removed: Vec::new() }
    }
}

impl<Peer: Outgoing> Table<Peer> {
    pub(super) fn insert(&mut self, connection: Connection, peer: Peer, expires: Option<Instant>) {
        let known = self.entries.insert(connection, Entry { peer, expires: None, is_queued: false });
        assert!(known.is_none(), "{connection:?} has arrived twice");
        self.set_expiry(connection, expires);
        self.update(connection, |_| {});
    }

    #[inline]
    pub(super) fn get(&self, connection: Connection) -> Option<&Peer> {
        self.entries.get(&connection).map(|entry| &entry.peer)
    }

    /// The only way to change a peer, so that what it has to send is never overlooked.
    #[inline]
    pub(super) fn update<T>(
        &mut self,
        connection: Connection,
        change: impl FnOnce(&mut Peer) -> T,
    ) -> Option<T> {
        let entry = self.entries.get_mut(&connection)?;
        let outcome = change(&mut entry.peer);
        if !entry.is_queued && !entry.peer.unsent().is_empty() {
            entry.is_queued = true;
            self.queue.push(connection);
        }
        Some(outcome)
    }

    /// Oldest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Connection, &Peer)> {
        self.entries.iter().map(|(&connection, entry)| (connection, &entry.peer))
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(super) fn next_to_expire(&self) -> Option<(Instant, Connection)> {
        self.expiries.first().copied()
    }

    /// Closes at once.
    pub(super) fn remove(&mut self, connection: Connection) -> Option<Peer> {
        self.take(connection).inspect(|_| self.removed.push(connection))
    }

    /// Leaves the connection open, for another table.
    pub(super) fn take(&mut self, connection: Connection) -> Option<Peer> {
        self.set_expiry(connection, None);
        self.entries.remove(&connection).map(|entry| entry.peer)
    }

    pub(super) fn set_expiry(&mut self, connection: Connection, expires: Option<Instant>) {
        let Some(entry) = self.entries.get_mut(&connection) else { return };
        if let Some(old) = std::mem::replace(&mut entry.expires, expires) {
            self.expiries.remove(&(old, connection));
        }
        self.expiries.extend(expires.map(|expires| (expires, connection)));
    }

    /// One write for each connection. Returns those that are left with too much.
    #[inline]
    pub(super) fn write(&mut self, transport: &mut impl Transport) -> Vec<Connection> {
        let mut clogged = Vec::new();
        self.queue.retain(|&connection| {
            let Some(entry) = self.entries.get_mut(&connection) else { return false };
            let Some(unsent) = entry.peer.unsent_mut() else { return false };
            let written = transport.write(connection, unsent);
            if written < unsent.len() {
                unsent.drain(..written);
                clogged.extend((unsent.len() > UNSENT_BYTES_MAX).then_some(connection));
            } else {
                unsent.clear();
                if written <= SMALL_WRITE_BYTES && unsent.capacity() > IDLE_BUFFER_BYTES_MAX {
                    unsent.shrink_to(IDLE_BUFFER_BYTES_MAX);
                }
            }
            entry.is_queued = !unsent.is_empty();
            entry.is_queued
        });
        clogged
    }

    #[inline]
    pub(super) fn close_removed(&mut self, transport: &mut impl Transport) {
        while let Some(connection) = self.removed.pop() {
            transport.close(connection);
        }
    }

    pub(super) fn check_invariants(&self, should_expire: impl Fn(Connection, &Peer) -> bool) {
        for (&connection, Entry { peer, expires, is_queued }) in &self.entries {
            assert_eq!(expires.is_some(), should_expire(connection, peer), "the expiry of {connection:?}");
            assert!(
                expires.is_none_or(|at| self.expiries.contains(&(at, connection))),
                "{connection:?} never expires"
            );
            assert_eq!(*is_queued, !peer.unsent().is_empty(), "{connection:?} and the queue disagree");
            assert!(!is_queued || self.queue.contains(&connection), "{connection:?} is never written to");
        }
        let expiring = self.entries.values().filter(|entry| entry.expires.is_some()).count();
        assert_eq!(expiring, self.expiries.len(), "a closed connection has an expiry");
    }
}
