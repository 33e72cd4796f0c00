//! Frames as their differences from the last but one of their type.
//!
//! The host sets a town up with hundreds of bursts, and waits for the answer to each. On a thin uplink a burst would
//! take as long as the round trip. Most are pairs of frames that differ from the pair before in two small numbers.
//!
//! A frame starts as that earlier one, with the next sequence. A varint is then added to each of a list of its 32-bit
//! words. docs/developers/link-protocol.md has the bytes.

use std::collections::BTreeMap;

use crate::wire::{Frame, FrameReader, FrameType, Sequence};

const WORD_BYTES: usize = size_of::<i32>();
/// In place of a count of words: a frame keeps its list, and so do as many further ones as the other bits say.
const RUN: u8 = 0x80;
/// Beside a count of words: the frame's type follows, since it is not that of the frame before.
const OTHER_TYPE: u8 = 0x40;

/// A frame, and the words in which it differed.
#[derive(Clone, Debug)]
struct Pattern {
    frame: Frame,
    words: Vec<u8>,
}

/// Each end of a connection has one, and both go through the same frames.
#[derive(Clone, Debug, Default)]
pub struct Differ {
    /// The type and sequence of the last frame.
    last: Option<(FrameType, Sequence)>,
    /// The last and the last but one of each type.
    patterns: BTreeMap<FrameType, [Pattern; 2]>,
}

impl Differ {
    /// Takes whole frames. If their changes would be no shorter, it is as if it had not seen them.
    pub fn shorten(&mut self, frames: &[u8]) -> Option<Vec<u8>> {
        let (mut next, mut rest, mut reader) = (self.clone(), frames, FrameReader::default());
        let (mut changes, mut run_at) = (Vec::new(), None::<usize>);
        while let Some(frame) = reader.read(&mut rest).ok()? {
            let frame_type = frame.frame_type();
            let other_type = Some(frame_type.0).filter(|_| next.last_type() != Some(frame_type));
            let pattern = next.advance(frame_type)?;
            let (words, differences) = pattern.change_to(&frame);
            if words != pattern.words || other_type.is_some() {
                changes.push(u8::try_from(words.len()).ok()? | other_type.map_or(0, |_| OTHER_TYPE));
                changes.extend(other_type.iter().chain(&words));
                (pattern.words, run_at) = (words, None);
            } else if let Some(run) = run_at.and_then(|at| changes.get_mut(at)).filter(|run| **run < u8::MAX)
            {
                *run += 1;
            } else {
                run_at = Some(changes.len());
                changes.push(RUN);
            }
            changes = differences.iter().try_fold(changes, |out, it| postcard::to_extend(it, out)).ok()?;
            next.last = Some((frame_type, frame.sequence()));
        }
        (changes.len() < frames.len()).then(|| {
            *self = next;
            changes
        })
    }

    /// Takes the first frame or run off `changes`, appends the bytes unchecked, and returns the number of frames.
    /// `None` if it is cut short or out of bounds.
    pub fn restore(&mut self, changes: &mut &[u8], frames: &mut Vec<u8>) -> Option<u8> {
        let head = *changes.split_off_first()?;
        let frame_type = match head {
            OTHER_TYPE..RUN => FrameType(*changes.split_off_first()?),
            _ => self.last_type()?,
        };
        let (count, mut list) = match head.checked_sub(RUN) {
            Some(further) => (1 + further, None),
            None => (1, Some(changes.split_off(..usize::from(head & !OTHER_TYPE))?.to_vec())),
        };
        for _ in 0..count {
            let Pattern { frame, words } = self.advance(frame_type)?;
            *words = list.take().unwrap_or_else(|| std::mem::take(words));
            for &number in words.iter() {
                let (difference, rest) = postcard::take_from_bytes(changes).ok()?;
                let word = frame.bytes_mut().chunks_mut(WORD_BYTES).nth(number.into())?;
                let sum = value_of(word).wrapping_add(difference).to_le_bytes();
                word.iter_mut().zip(sum).for_each(|(old, new)| *old = new);
                *changes = rest;
            }
            frames.extend_from_slice(frame.wire_bytes());
            self.last = Some((frame_type, frame.sequence()));
        }
        Some(count)
    }

    fn last_type(&self) -> Option<FrameType> {
        self.last.map(|(frame_type, _)| frame_type)
    }

    /// Makes the last but one of a type the game's next request. `None` for a type that the game does not have.
    fn advance(&mut self, frame_type: FrameType) -> Option<&mut Pattern> {
        if !frame_type.is_known() {
            return None;
        }
        let sequence = self.last.map_or(Sequence(0), |(_, sequence)| sequence).next();
        let [last, last_but_one] = self.patterns.entry(frame_type).or_insert_with(|| {
            let mut frame = Frame::new(frame_type);
            frame.seal();
            std::array::from_fn(|_| Pattern { frame, words: Vec::new() })
        });
        std::mem::swap(last, last_but_one);
        last.frame = last.frame.as_request(sequence);
        Some(last)
    }
}

impl Pattern {
    /// Returns the numbers of the words that differed, and by how much. What lies past the frame's end stays.
    fn change_to(&mut self, frame: &Frame) -> (Vec<u8>, Vec<i32>) {
        let pairs = self.frame.bytes_mut().chunks_mut(WORD_BYTES).zip(frame.bytes().chunks(WORD_BYTES));
        (0..=u8::MAX)
            .zip(pairs.take(frame.wire_bytes().len().div_ceil(WORD_BYTES)))
            .filter(|(_, (old, new))| old != new)
            .map(|(number, (old, new))| {
                let difference = value_of(new).wrapping_sub(value_of(old));
                old.copy_from_slice(new);
                (number, difference)
            })
            .unzip()
    }
}

/// A frame's last word has only one byte.
fn value_of(word: &[u8]) -> i32 {
    i32::from_le_bytes(std::array::from_fn(|index| word.get(index).copied().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{FRAME_BYTES_MAX, Field};

    fn requests(first: u32, frames: impl IntoIterator<Item = Frame>) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (number, frame) in (first..).zip(frames) {
            frame.as_request(Sequence(number)).encode(&mut bytes);
        }
        bytes
    }

    /// As the game's host sends them: both ways between one person and each of the others.
    fn likings(others: std::ops::Range<i32>) -> impl Iterator<Item = Frame> {
        let liking = |fields: [i32; 3]| {
            Frame::new(FrameType::CHANGE_RELATIONSHIP).with(Field::<Frame, [i32; 3]>::at(0x10), fields)
        };
        others.flat_map(move |other| {
            [[7, other, other * 29 % 64 - 32], [other, 7, other % 2 * 63 - 32]].map(liking)
        })
    }

    fn restored(receiver: &mut Differ, mut changes: &[u8]) -> Option<Vec<u8>> {
        let mut frames = Vec::new();
        while !changes.is_empty() {
            receiver.restore(&mut changes, &mut frames)?;
        }
        Some(frames)
    }

    #[test]
    fn any_frames_come_back_whole() {
        let (mut sender, mut receiver) = (Differ::default(), Differ::default());
        let mut random = fastrand::Rng::with_seed(1400);
        let mut shortened = 0;
        for _ in 0..500 {
            let types = [FrameType::CHANGE_RELATIONSHIP, FrameType::CHAT, FrameType::STATE_BLOCK];
            let (first, count, noise) = (random.u32(32_700..32_800), random.usize(1..300), random.usize(..4));
            let frames = (0..count).map(|index| {
                let mut frame = Frame::new(types[index * noise % 3]);
                for _ in 0..noise.pow(4) {
                    frame.bytes_mut()[random.usize(0x10..FRAME_BYTES_MAX)] = random.u8(..);
                }
                frame
            });
            let frames = requests(first, frames);
            if let Some(changes) = sender.shorten(&frames) {
                assert_eq!(restored(&mut receiver, &changes), Some(frames));
                shortened += 1;
            }
        }
        assert!((300..500).contains(&shortened), "{shortened}");
    }

    #[test]
    fn a_burst_of_likings_takes_two_bytes_a_frame() {
        let mut differ = Differ::default();
        differ.shorten(&requests(1, likings(250..255))).unwrap();
        assert_eq!(differ.shorten(&requests(11, likings(255..260))).unwrap().len(), 1 + 10 * 2);
    }

    #[test]
    fn the_changes_have_their_released_bytes() {
        let changes = Differ::default().shorten(&requests(1, likings(8..11))).unwrap();
        let first_pair = [OTHER_TYPE + 3, 0x1B, 4, 5, 6, 14, 16, 16, 3, 4, 5, 6, 16, 14, 63];
        let second_pair = [2, 5, 6, 2, 69, 2, 4, 6, 2, 126];
        assert_eq!(changes, [&first_pair[..], &second_pair, &[RUN + 1, 2, 58, 2, 125]].concat());
    }

    #[test]
    fn damaged_changes_give_no_more_than_their_count_of_frames() {
        let sound = Differ::default().shorten(&requests(1, likings(0..20))).unwrap();
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1400), 0);
        for _ in 0..20_000 {
            let (mut differ, mut changes, mut frames) = (Differ::default(), sound.clone(), Vec::new());
            (0..4).for_each(|_| changes[random.usize(..sound.len())] = random.u8(..));
            let mut rest = changes.as_slice();
            while let Some(count) = differ.restore(&mut rest, &mut frames) {
                assert!(std::mem::take(&mut frames).len() <= usize::from(count) * FRAME_BYTES_MAX);
                taken += 1;
            }
        }
        assert!(taken > 20_000, "{taken}");
    }

    #[test]
    fn changes_that_are_cut_short_or_out_of_bounds_are_refused() {
        let (one_word, past_the_end) = (OTHER_TYPE + 1, FRAME_BYTES_MAX.div_ceil(WORD_BYTES) as u8);
        assert!(restored(&mut Differ::default(), &[one_word, 0x1B, past_the_end - 1, 0]).is_some());
        for changes in [
            &[RUN][..],
            &[0],
            &[OTHER_TYPE],
            &[OTHER_TYPE, 0xFE],
            &[one_word, 0x1B],
            &[one_word, 0x1B, 4],
            &[one_word, 0x1B, 4, 0x80],
            &[one_word, 0x1B, past_the_end, 0],
            &[one_word, 0x1B, 4, 0, RUN + 1],
        ] {
            assert_eq!(restored(&mut Differ::default(), changes), None, "{changes:?}");
        }
    }
}
