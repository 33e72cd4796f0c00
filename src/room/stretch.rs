//! A stretch of the log as the bytes that one seat gets.
//!
//! Most seats get the same frames in a turn, and differ only in which of them keep their index. So one seat's bytes
//! are made from those of the seat before.
//!
//! Invariant: the bytes are those that its seat would get from the entries from `from` to `to`.

use crate::game::Entry;
use crate::protocol::Position;
use crate::wire::{Index, Seat, SeatSet};

/// A frame that answers a request.
#[derive(Debug)]
struct Answer {
    offset: usize,
    asker: Seat,
    index: Index,
}

#[derive(Debug)]
pub(super) struct Stretch {
    seat: Seat,
    from: Position,
    to: Position,
    /// The seats that get the very frames that `seat` gets.
    alike: SeatSet,
    bytes: Vec<u8>,
    frames: usize,
    answers: Vec<Answer>,
}

impl Default for Stretch {
    fn default() -> Self {
        let (from, to, bytes, frames, answers) = Default::default();
        Self { seat: Seat::FIRST, from, to, alike: SeatSet::NONE, bytes, frames, answers }
    }
}

impl Stretch {
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub(super) fn frames(&self) -> usize {
        self.frames
    }

    /// The entry that [`Stretch::push`] expects.
    #[inline]
    pub(super) fn end(&self) -> Position {
        self.to
    }

    /// Starts one for `seat`. It begins with the frames that are here, if they are that seat's too and `fits` them.
    pub(super) fn begin(&mut self, seat: Seat, from: Position, fits: impl FnOnce(&Self) -> bool) {
        let before = std::mem::replace(&mut self.seat, seat);
        if self.from == from && self.alike.contains(seat) && fits(self) {
            for answer in self.answers.iter().filter(|answer| answer.asker == seat || answer.asker == before)
            {
                let index = if answer.asker == seat { answer.index } else { Index::NONE };
                index.write(self.bytes.get_mut(answer.offset..).unwrap_or_default());
            }
        } else {
            (self.from, self.to, self.alike, self.frames) = (from, from, SeatSet::ALL, 0);
            self.bytes.clear();
            self.answers.clear();
        }
    }

    #[inline]
    pub(super) fn push(&mut self, entry: &Entry) {
        self.to.0 += 1;
        if !entry.to.contains(self.seat) {
            self.alike = self.alike.without(entry.to);
            return;
        }
        self.alike = self.alike.without(SeatSet::ALL.without(entry.to));
        self.frames += 1;
        if let Some(asker) = entry.asker {
            self.answers.push(Answer { offset: self.bytes.len(), asker, index: entry.frame.index() });
        }
        entry.frame.write(entry.asker == Some(self.seat), &mut self.bytes);
    }

    /// Call it after each turn, since the next may have another game's log.
    #[inline]
    pub(super) fn forget(&mut self) {
        self.alike = SeatSet::NONE;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Frame, FrameType, Sequence};

    fn entry(random: &mut fastrand::Rng) -> Entry {
        let asked = random.choice([FrameType::CHAT, FrameType::CHANGE_RELATIONSHIP]).unwrap();
        let mut frame = Frame::new(asked).as_request(Sequence(random.u32(..)));
        frame.seal();
        let is_private = random.u8(..8) == 0;
        let to = Seat::all().filter(|_| !is_private || random.bool()).collect();
        Entry { frame, to, asker: Seat::new(random.u8(..10)), asked, ran: false }
    }

    #[test]
    fn each_seat_gets_its_own_bytes_whoever_came_before() {
        let (mut random, mut stretch, mut reused) = (fastrand::Rng::with_seed(1400), Stretch::default(), 0);
        for _ in 0..500 {
            let log: Vec<_> = (0..12).map(|_| entry(&mut random)).collect();
            for _ in 0..10 {
                let (seat, from, to) =
                    (Seat::new(random.u8(..8)).unwrap(), random.usize(..2), random.usize(9..=12));
                stretch.begin(seat, Position(from as u64), |it| it.end() <= Position(to as u64));
                reused += usize::from(stretch.frames() > 0);
                log[stretch.end().0 as usize..to].iter().for_each(|entry| stretch.push(entry));

                let own: Vec<_> = log[from..to].iter().filter(|entry| entry.to.contains(seat)).collect();
                let mut expected = Vec::new();
                own.iter().for_each(|entry| entry.frame.write(entry.asker == Some(seat), &mut expected));
                assert_eq!((stretch.bytes(), stretch.frames()), (&expected[..], own.len()));
            }
            stretch.forget();
        }
        assert!(reused > 500, "{reused}");
    }
}
