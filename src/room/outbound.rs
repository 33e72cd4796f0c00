//! A seat's cursor in the log, which nothing else moves. It mirrors the link's `Downstream`.
//!
//! ```text
//! log.start() <= delivered <= cursor <= log.end()
//!                │            └ the next entry to send
//!                └ all before this has reached the game's socket
//! ```
//!
//! That is the invariant. The log keeps everything from `delivered` on, so a resume only sets the cursor.

use std::time::{Duration, Instant};

use super::stretch::Stretch;
use crate::game::{Entry, Log};
use crate::protocol::{CHUNK_BYTES_MAX, DOWNSTREAM_WINDOW_FRAMES, Position};
use crate::wire::lobby::ChatRing;
use crate::wire::{FRAME_BYTES_MAX, Pacer, Seat};

/// A game that takes nothing for this long has stopped reading.
const STALL_TIME: Duration = Duration::from_secs(2);
/// What one seat is handed in one turn.
const TURN_BYTES_MAX: usize = 64 << 10;
/// A link acknowledges whole messages, so they are kept short enough to show its progress.
const MESSAGE_FRAMES_MAX: usize = 200;
const _: () = assert!(MESSAGE_FRAMES_MAX * FRAME_BYTES_MAX <= CHUNK_BYTES_MAX);

/// Who takes the frames, which decides when they count as delivered.
#[derive(Debug)]
enum Reader {
    /// The game itself. Nothing is added to what its socket has yet to take, so the cursor shows its progress.
    Plain(Pacer),
    /// A link, which paces its game and acknowledges. `announced` is the end of the last message with frames.
    Link { announced: Position },
}

#[derive(Debug)]
pub(super) struct Outbound {
    reader: Reader,
    cursor: Position,
    delivered: Position,
    /// The end of the backlog that built up while the player was away.
    catch_up_to: Position,
    /// Since when frames have waited for the game with no progress.
    waiting_since: Option<Instant>,
}

impl Outbound {
    pub(super) fn plain(start: Position, pacer: Pacer) -> Self {
        Self::new(Reader::Plain(pacer), start)
    }

    pub(super) fn link(start: Position) -> Self {
        Self::new(Reader::Link { announced: start }, start)
    }

    fn new(reader: Reader, start: Position) -> Self {
        Self { reader, cursor: start, delivered: start, catch_up_to: start, waiting_since: None }
    }

    #[inline]
    pub(super) fn is_link(&self) -> bool {
        matches!(self.reader, Reader::Link { .. })
    }

    #[inline]
    pub(super) fn cursor(&self) -> Position {
        self.cursor
    }

    /// How many entries its game has yet to be given.
    pub(super) fn backlog(&self, log: &Log) -> u64 {
        log.end().0 - self.delivered().0
    }

    #[inline]
    pub(super) fn delivered(&self) -> Position {
        self.delivered
    }

    /// Whether everything before `released` has been delivered.
    #[inline]
    pub(super) fn is_settled(&self, released: Position) -> bool {
        self.cursor >= released && self.delivered == self.cursor
    }

    /// Whether a connection with this many bytes still queued may be given more.
    #[inline]
    pub(super) fn can_take_more(&self, unsent_bytes: usize) -> bool {
        if self.is_link() { unsent_bytes < TURN_BYTES_MAX } else { unsent_bytes == 0 }
    }

    /// Moves the cursor towards `released`, and returns the seat's frames that it passes.
    #[inline]
    pub(super) fn poll_frames<'a>(
        &mut self,
        seat: Seat,
        log: &Log,
        released: Position,
        stretch: &'a mut Stretch,
        now: Instant,
    ) -> &'a [u8] {
        let limit = self.limit(released);
        if limit <= self.cursor {
            // A link is asked until it has nothing, which must leave the stretch for the next seat.
            self.handle_written(self.delivered);
            return &[];
        }
        let frames_max = match &self.reader {
            Reader::Plain(pacer) => pacer.allowance(now),
            Reader::Link { .. } => MESSAGE_FRAMES_MAX,
        };
        let is_full =
            |stretch: &Stretch| stretch.frames() >= frames_max || stretch.bytes().len() >= TURN_BYTES_MAX;
        stretch.begin(seat, self.cursor, |last| last.end() <= limit && !is_full(last));
        for entry in log.between(stretch.end(), limit) {
            if is_full(stretch) && !self.must_follow_at_once(entry) {
                break;
            }
            stretch.push(entry);
        }
        self.cursor = stretch.end();
        match &mut self.reader {
            Reader::Plain(pacer) => pacer.spend(stretch.frames(), now),
            Reader::Link { announced } if stretch.frames() > 0 => *announced = self.cursor,
            Reader::Link { .. } => {}
        }
        self.handle_written(self.delivered);
        stretch.bytes()
    }

    /// A game would crash if it drew its lobby between a line and the server's filler. A link adds fillers itself.
    fn must_follow_at_once(&self, entry: &Entry) -> bool {
        !self.is_link() && entry.asker.is_none() && ChatRing::is_filler(&entry.frame)
    }

    /// Takes note that the log up to `written` has reached the game's socket.
    #[inline]
    pub(super) fn handle_written(&mut self, written: Position) {
        let written = written.max(self.delivered);
        let delivered = match self.reader {
            Reader::Link { announced } if written < announced => written,
            // What lies between the last frames and the cursor was for other seats.
            Reader::Link { .. } | Reader::Plain(_) => self.cursor,
        };
        if delivered > self.delivered {
            (self.delivered, self.waiting_since) = (delivered, None);
        }
    }

    /// Starts the stall's timer if frames are left waiting at the end of a turn.
    #[inline]
    pub(super) fn note_waiting(&mut self, released: Position, now: Instant) {
        self.waiting_since = (self.delivered < released).then(|| self.waiting_since.unwrap_or(now));
    }

    /// Whether more could be sent now, without a word from the reader.
    #[inline]
    pub(super) fn can_send(&self, released: Position, now: Instant) -> bool {
        self.cursor < self.limit(released) && self.refilled_at().is_none_or(|at| at <= now)
    }

    #[inline]
    fn limit(&self, released: Position) -> Position {
        match self.reader {
            Reader::Plain(_) => released,
            Reader::Link { .. } => {
                released.min(Position(self.delivered.0.saturating_add(DOWNSTREAM_WINDOW_FRAMES)))
            }
        }
    }

    /// Nobody is there to read, so nobody is stalled.
    pub(super) fn disconnect(&mut self) {
        self.waiting_since = None;
    }

    /// Goes on from `received`. The seat counts as catching up until `log_end` is delivered.
    pub(super) fn resume(&mut self, received: Position, log_end: Position) {
        assert!(self.is_link() && received <= log_end, "{self:?} cannot resume at {received:?}");
        self.reader = Reader::Link { announced: received };
        self.cursor = received.max(self.delivered);
        (self.catch_up_to, self.waiting_since) = (log_end, None);
    }

    #[inline]
    pub(super) fn is_catching_up(&self) -> bool {
        self.delivered < self.catch_up_to
    }

    #[inline]
    pub(super) fn stalls_at(&self) -> Option<Instant> {
        self.waiting_since.map(|since| since + STALL_TIME)
    }

    #[inline]
    pub(super) fn is_stalled(&self, now: Instant) -> bool {
        self.stalls_at().is_some_and(|at| now >= at)
    }

    #[inline]
    fn refilled_at(&self) -> Option<Instant> {
        if let Reader::Plain(pacer) = &self.reader { pacer.refilled_at() } else { None }
    }

    /// When waiting frames next make a difference: the pacer lets more go, or the game counts as stalled.
    pub(super) fn deadline(&self, now: Instant) -> Option<Instant> {
        [Some(self.stalls_at()?), self.refilled_at()].into_iter().flatten().filter(|at| *at > now).min()
    }

    pub(super) fn check_invariants(&self, log: &Log) {
        let positions = [log.start(), self.delivered, self.cursor, log.end()];
        assert!(positions.is_sorted(), "{self:?} is outside the log, {:?} to {:?}", log.start(), log.end());
        match self.reader {
            Reader::Plain(_) => assert_eq!(self.delivered, self.cursor),
            Reader::Link { announced } => assert!(announced <= self.cursor, "{self:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Frame, FrameType, SeatSet};

    #[test]
    fn a_seat_with_nothing_to_get_leaves_the_stretch_alone() {
        let (start, mut stretch) = (Position::default(), Stretch::default());
        let mut frame = Frame::new(FrameType::CHAT);
        frame.seal();
        stretch.begin(Seat::FIRST, start, |_| true);
        stretch.push(&Entry { frame, to: SeatSet::ALL, asker: None, asked: FrameType::CHAT, ran: false });
        let got = Outbound::link(start).poll_frames(
            Seat::FIRST,
            &Log::default(),
            start,
            &mut stretch,
            Instant::now(),
        );
        assert!(got.is_empty());
        assert_eq!(stretch.bytes(), frame.wire_bytes());
    }
}
