//! The one numbered log of everything that the seats are sent.

use std::collections::VecDeque;

use crate::protocol::Position;
use crate::stored::newest as stored;
use crate::wire::{Frame, FrameType, GameTime, Seat, SeatSet};

const USUAL_ENTRIES_MAX: usize = 256;

/// Shrinks a queue that a burst has left far larger than it needs to be. It keeps room for its `usual` length.
pub(super) fn give_back_memory<T>(queue: &mut VecDeque<T>, usual: usize) {
    if queue.len() < queue.capacity() / 4 {
        queue.shrink_to(usual.max(queue.len() * 2));
    }
}

/// A frame, stored once for all its receivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub frame: Frame,
    pub to: SeatSet,
    /// The seat whose request this answers. It alone gets the frame with its index.
    pub asker: Option<Seat>,
    /// The type that the request had, which a rejection loses.
    pub asked: FrameType,
    /// Whether a handler ran. Even one that rejects may have changed the world.
    pub ran: bool,
}

impl From<stored::Entry> for Entry {
    fn from(stored::Entry { frame, to, asker, asked, ran }: stored::Entry) -> Self {
        Self { frame, to, asker, asked, ran }
    }
}

impl Entry {
    #[inline]
    pub(super) fn as_stored(&self) -> stored::Entry<&Frame> {
        let Self { ref frame, to, asker, asked, ran } = *self;
        stored::Entry { frame, to, asker, asked, ran }
    }

    pub fn is_rejection(&self) -> bool {
        self.frame.frame_type() == FrameType::REJECTED
    }

    /// The time, if this is a tick of the server's clock.
    pub fn tick(&self) -> Option<GameTime> {
        GameTime::of_frame(&self.frame).filter(|_| self.asker.is_none())
    }
}

#[derive(Debug, Default)]
pub struct Log {
    start: Position,
    entries: VecDeque<Entry>,
}

impl Log {
    pub(super) fn starting_at(start: Position) -> Self {
        Self { start, entries: VecDeque::new() }
    }

    /// The oldest position that can still be read.
    pub fn start(&self) -> Position {
        self.start
    }

    #[inline]
    pub fn end(&self) -> Position {
        Position(self.start.0.saturating_add(self.entries.len() as u64))
    }

    /// The entries from `from` up to `to`. A cursor outside the log would lose frames, so it is a bug.
    #[inline]
    pub fn between(&self, from: Position, to: Position) -> impl ExactSizeIterator<Item = &Entry> + Clone {
        assert!(self.start <= from && from.max(to) <= self.end(), "{from:?} to {to:?} is not in the log");
        let end = self.index_of(to);
        self.entries.range(self.index_of(from).min(end)..end)
    }

    pub(super) fn trim(&mut self, position: Position) {
        let count = self.index_of(position);
        self.entries.drain(..count);
        self.start.0 = self.start.0.saturating_add(count as u64);
    }

    pub(super) fn give_back_memory(&mut self) {
        give_back_memory(&mut self.entries, USUAL_ENTRIES_MAX);
    }

    /// Appends an entry exactly as it was recorded.
    pub(super) fn restore(&mut self, entry: Entry) {
        self.entries.push_back(entry);
    }

    #[inline]
    pub(super) fn push(&mut self, mut entry: Entry) {
        entry.frame.seal();
        self.entries.push_back(entry);
    }

    /// Appends a frame that no handler has run. `asker` gets it as the echo of its request.
    pub(super) fn send(&mut self, frame: Frame, asker: Option<Seat>, to: SeatSet) {
        if !to.is_empty() {
            self.push(Entry { frame, to, asker, asked: frame.frame_type(), ran: false });
        }
    }

    /// Appends a frame that nobody asked for.
    pub(super) fn originate(&mut self, frame: Frame, to: SeatSet) {
        self.send(frame, None, to);
    }

    /// Appends an answer that only its asker gets.
    pub(super) fn reply(&mut self, frame: Frame, asker: Seat) {
        self.send(frame, Some(asker), SeatSet::only(asker));
    }

    /// Returns a request to its sender alone, with another type.
    pub(super) fn answer_as(&mut self, answer: FrameType, mut frame: Frame, asker: Seat) {
        let asked = frame.frame_type();
        frame.set_type(answer);
        self.push(Entry { frame, to: SeatSet::only(asker), asker: Some(asker), asked, ran: false });
    }

    #[inline]
    fn index_of(&self, position: Position) -> usize {
        let offset = usize::try_from(position.0.saturating_sub(self.start.0)).unwrap_or(usize::MAX);
        offset.min(self.entries.len())
    }
}
