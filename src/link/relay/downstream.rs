//! The server's frames on their way into the game's socket, and the receipts for them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::frame_check::FrameCheck;
use super::lobby_chat::LobbyChat;
use super::pool::Pool;
use crate::language::{Phrase, phrase};
use crate::protocol::{DOWNSTREAM_WINDOW_FRAMES, Position};
use crate::wire::{Frame, FrameReader, FrameType, Pacer};

const RECEIPT_FRAMES: u64 = 64;
const RECEIPT_DELAY: Duration = Duration::from_millis(20);
/// In play nothing waits for a receipt but the 2 s after which a game counts as stalled. One for nearly every
/// command would double the packets that the server handles.
const RECEIPT_DELAY_IN_PLAY: Duration = Duration::from_millis(500);
/// After a resume the clock waits for the receipt of the backlog.
const CATCH_UP_TIME: Duration = Duration::from_secs(3);
const BATCH_FRAMES_MAX: usize = 256;
/// Several windows, because a server may open a fresh one with each resume.
const HELD_FRAMES_MAX: usize = 4 * DOWNSTREAM_WINDOW_FRAMES as usize;

/// Where a message ended: after how many frames of this seat, and at which place in the server's log.
#[derive(Debug)]
struct Mark {
    frames: u64,
    through: Position,
}

#[derive(Debug)]
pub(super) struct Downstream {
    check: FrameCheck,
    chat: LobbyChat,
    pacer: Pacer,
    held: VecDeque<Frame>,
    marks: VecDeque<Mark>,
    /// The frames that the pacer has released, less what is written.
    batch: Vec<u8>,
    pool: Pool,
    frames_received: u64,
    frames_at_receipt: u64,
    received: Position,
    written: Position,
    receipt_due: Option<Instant>,
    has_ticked: bool,
    catches_up_until: Option<Instant>,
}

impl Downstream {
    pub(super) fn new(pacer: Pacer) -> Self {
        Self {
            check: FrameCheck::default(),
            chat: LobbyChat::default(),
            pacer,
            held: VecDeque::new(),
            marks: VecDeque::new(),
            batch: Vec::new(),
            pool: Pool::default(),
            frames_received: 0,
            frames_at_receipt: 0,
            received: Position::default(),
            written: Position::default(),
            receipt_due: None,
            has_ticked: false,
            catches_up_until: None,
        }
    }

    pub(super) fn received(&self) -> Position {
        self.received
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.frames_received == 0
    }

    pub(super) fn is_drained(&self) -> bool {
        self.held.is_empty() && self.batch.is_empty()
    }

    pub(super) fn take_in(
        &mut self,
        mut frames: &[u8],
        through: Position,
        now: Instant,
        mut observe: impl FnMut(&Frame),
    ) -> Result<(), Phrase> {
        if through < self.received {
            return Err(phrase!("link-unsafe-order"));
        }
        let mut reader = FrameReader::default();
        while let Some(mut frame) =
            reader.read(&mut frames).map_err(|_| phrase!("link-unsafe-impossible-length"))?
        {
            self.check.check(&mut frame)?;
            observe(&frame);
            self.has_ticked |= frame.frame_type() == FrameType::GAME_TIME;
            self.held.push_back(frame);
            self.frames_received += 1;
        }
        if reader.is_mid_frame() {
            return Err(phrase!("link-unsafe-half"));
        }
        if self.held.len() > HELD_FRAMES_MAX {
            return Err(phrase!("link-unsafe-credit"));
        }
        self.received = through;
        match self.marks.back_mut() {
            Some(last) if last.frames == self.frames_received => last.through = through,
            _ => self.marks.push_back(Mark { frames: self.frames_received, through }),
        }
        self.note_progress(now);
        Ok(())
    }

    /// Shows the player a message in the lobby's chat.
    pub(super) fn tell(&mut self, message: &str) {
        self.chat.tell(message);
    }

    pub(super) fn game_has_read(&mut self) {
        self.pool.game_has_read();
    }

    /// What to write to the game now.
    pub(super) fn output(&mut self, now: Instant) -> &[u8] {
        if self.batch.is_empty() {
            // The pool alone bounds a download, which the game reads without a break (client.md, section 7).
            let is_block = |frame: &&Frame| frame.frame_type() == FrameType::STATE_BLOCK;
            let blocks = self.held.iter().take(BATCH_FRAMES_MAX).take_while(is_block).count();
            let allowed = self.pacer.allowance(now).max(blocks).min(self.pool.room(now));
            let count = allowed.min(BATCH_FRAMES_MAX).min(self.held.len());
            self.pacer.spend(count.saturating_sub(blocks), now);
            if self.pacer.is_limited() {
                self.pool.fill(count, now);
            }
            self.chat
                .merge(self.held.drain(..count), |frame| self.batch.extend_from_slice(frame.wire_bytes()));
        }
        &self.batch
    }

    pub(super) fn wrote(&mut self, bytes: usize, now: Instant) {
        self.batch.drain(..bytes.min(self.batch.len()));
        self.note_progress(now);
    }

    /// Drops what a closed game cannot take. It counts as written, so the server's clock does not wait for it.
    pub(super) fn discard(&mut self, now: Instant) {
        self.held.clear();
        self.chat = LobbyChat::default();
        self.wrote(usize::MAX, now);
    }

    /// When more is released. A game that does not read is waited for without a timer.
    pub(super) fn output_due(&self) -> Option<Instant> {
        self.pacer
            .refilled_at()
            .max(self.pool.full_until())
            .filter(|_| self.batch.is_empty() && !self.held.is_empty())
    }

    pub(super) fn receipt_due(&self) -> Option<Instant> {
        self.receipt_due
    }

    /// The last receipt may have gone down with its connection.
    pub(super) fn repeat_receipt(&mut self, now: Instant) {
        (self.receipt_due, self.catches_up_until) = (Some(now), Some(now + CATCH_UP_TIME));
    }

    pub(super) fn take_receipt(&mut self) -> Position {
        self.receipt_due = None;
        self.frames_at_receipt = self.frames_released();
        self.written
    }

    fn frames_released(&self) -> u64 {
        self.frames_received - self.held.len() as u64
    }

    fn note_progress(&mut self, now: Instant) {
        let (before, released) = (self.written, self.frames_released());
        while let Some(mark) =
            self.marks.front().filter(|mark| self.batch.is_empty() && mark.frames <= released)
        {
            self.written = mark.through;
            self.marks.pop_front();
        }
        if self.written > before {
            let is_urgent = released - self.frames_at_receipt >= RECEIPT_FRAMES;
            let is_in_play = self.has_ticked && self.catches_up_until.is_none_or(|until| now >= until);
            let delay = if is_in_play { RECEIPT_DELAY_IN_PLAY } else { RECEIPT_DELAY };
            self.receipt_due = Some(if is_urgent { now } else { self.receipt_due.unwrap_or(now + delay) });
        }
    }
}
