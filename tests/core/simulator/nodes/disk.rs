//! The journal's file in memory, written by the rules of `journal::Journal`.

use gildehall::journal::format;
use gildehall::session::{Hub, Mark, RecordKind};

use crate::simulator::network::{Millis, Network, Node};

const RETRY_INTERVAL: Millis = 1000;

#[derive(Default)]
pub struct Disk {
    waits_for_sync: bool,
    sync_time_max: Millis,
    pub slow_until: Millis,
    full_until: Millis,
    /// What a full disk still takes.
    room_bytes: usize,
    file: Vec<u8>,
    /// How much of the file survives a power loss.
    synced_bytes: usize,
    has_promised: bool,
    process: Process,
}

/// What dies with the server.
#[derive(Default)]
struct Process {
    pending: Vec<u8>,
    retry_at: Option<Millis>,
    /// The sync under way: when it returns, and the length and the mark that it makes safe.
    sync: Option<(Millis, usize, Mark)>,
}

impl Disk {
    pub fn new(waits_for_sync: bool, sync_time_max: Millis) -> Self {
        Self { waits_for_sync, sync_time_max, ..Self::default() }
    }

    pub fn file(&self) -> &[u8] {
        &self.file
    }

    /// Whether players have been sent anything on the strength of the file.
    pub fn has_promised(&self) -> bool {
        self.has_promised
    }

    pub fn fill_up(&mut self, until: Millis, random: &mut fastrand::Rng) {
        (self.full_until, self.room_bytes) = (until, random.usize(..200));
    }

    /// A new server has cut the torn tail off.
    pub fn reopen(&mut self, whole_bytes: usize) {
        self.file.truncate(whole_bytes);
        self.synced_bytes = self.synced_bytes.min(whole_bytes);
        self.process = Process::default();
    }

    pub fn commit(&mut self, hub: &mut Hub, network: &mut Network) {
        if let Some(retry_at) = self.process.retry_at.filter(|&at| network.now < at) {
            return network.wake(Node::Server, retry_at);
        }
        self.collect(hub);
        self.write(usize::MAX, network.now);
        self.process.retry_at = (!self.process.pending.is_empty()).then_some(network.now + RETRY_INTERVAL);
        hub.set_disk_full(self.process.retry_at.is_some(), network.instant());
        if let Some(retry_at) = self.process.retry_at {
            return network.wake(Node::Server, retry_at);
        }
        let mark = hub.mark();
        if let Some((_, bytes, done)) = self.process.sync.take_if(|(at, ..)| *at <= network.now) {
            self.synced_bytes = bytes;
            self.release(hub, done);
        }
        if !self.waits_for_sync || self.synced_bytes == self.file.len() {
            return self.release(hub, mark);
        }
        let returns_at = self.slow_until.max(network.now + network.random.u64(1..=self.sync_time_max));
        let (returns_at, ..) = *self.process.sync.get_or_insert((returns_at, self.file.len(), mark));
        network.wake(Node::Server, returns_at);
    }

    /// The last commit of an orderly stop, which waits for the disk.
    pub fn close(&mut self, hub: &mut Hub, now: Millis) {
        self.collect(hub);
        self.write(usize::MAX, now);
        self.synced_bytes = self.file.len();
        if self.process.pending.is_empty() {
            let mark = hub.mark();
            self.release(hub, mark);
        }
    }

    /// The server dies before, within or just after this turn's write.
    pub fn tear(&mut self, hub: &mut Hub, network: &mut Network) {
        self.collect(hub);
        let pending = self.process.pending.len();
        let within = network.random.usize(..=pending);
        self.write([0, within, within, pending][network.random.usize(..4)], network.now);
    }

    /// Any part of the unsynced end is lost, and the file may keep its length.
    pub fn lose_power(&mut self, random: &mut fastrand::Rng) {
        let length = self.file.len();
        self.file.truncate(random.usize(self.synced_bytes..=length));
        if random.bool() {
            self.file.resize(length, 0);
        }
    }

    fn collect(&mut self, hub: &mut Hub) {
        while let Some(kind) = format::append_next(hub, &mut self.process.pending) {
            if kind == RecordKind::End {
                self.reopen(0);
            }
        }
    }

    fn write(&mut self, bytes_max: usize, now: Millis) {
        let mut bytes = bytes_max.min(self.process.pending.len());
        if now < self.full_until {
            bytes = bytes.min(self.room_bytes);
            self.room_bytes -= bytes;
        }
        self.file.extend_from_slice(&self.process.pending[..bytes]);
        self.process.pending.drain(..bytes);
    }

    fn release(&mut self, hub: &mut Hub, mark: Mark) {
        self.has_promised |= !self.file.is_empty();
        hub.release(mark);
    }
}
