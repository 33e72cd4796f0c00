//! A set of slots that finds its lowest gap in a few steps, however full it is.

use std::marker::PhantomData;

use super::{BuildingSlot, ObjectSlot, PersonSlot, Slot};

const BITS: usize = u64::BITS as usize;
const SUMMARY_WORDS: usize = ObjectSlot::COUNT.div_ceil(BITS * BITS);

pub(super) type PersonSet = BitSet<PersonSlot, { PersonSlot::COUNT.div_ceil(BITS) }>;
pub(super) type BuildingSet = BitSet<BuildingSlot, { BuildingSlot::COUNT.div_ceil(BITS) }>;
pub(super) type ObjectSet = BitSet<ObjectSlot, { ObjectSlot::COUNT.div_ceil(BITS) }>;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct BitSet<S, const WORDS: usize> {
    words: [u64; WORDS],
    /// One bit for each word that has no gap.
    full: [u64; SUMMARY_WORDS],
    slots: PhantomData<S>,
}

impl<S, const WORDS: usize> Default for BitSet<S, WORDS> {
    fn default() -> Self {
        Self { words: [0; WORDS], full: [0; SUMMARY_WORDS], slots: PhantomData }
    }
}

impl<S: Slot, const WORDS: usize> BitSet<S, WORDS> {
    #[inline]
    pub(super) fn set(&mut self, slot: S, is_member: bool) {
        let word = set_bit(&mut self.words, slot.index(), is_member);
        set_bit(&mut self.full, slot.index() / BITS, word == u64::MAX);
    }

    pub(super) fn lowest_gap(&self) -> Option<S> {
        let (summary, full) = self.full.iter().enumerate().find(|(_, full)| **full != u64::MAX)?;
        let word = summary * BITS + full.trailing_ones() as usize;
        S::new(word * BITS + self.words.get(word)?.trailing_ones() as usize)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = S> {
        self.iter_from(0)
    }

    /// The members from position `start` on, in order.
    pub(super) fn iter_from(&self, start: usize) -> impl Iterator<Item = S> {
        let mut word = start / BITS;
        let mut rest = self.words.get(word).map_or(0, |bits| bits & (u64::MAX << (start % BITS)));
        std::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *self.words.get(word)?;
            }
            let bit = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            S::new(word * BITS + bit)
        })
    }
}

impl<S: Slot, const WORDS: usize> FromIterator<S> for BitSet<S, WORDS> {
    fn from_iter<I: IntoIterator<Item = S>>(slots: I) -> Self {
        let mut set = Self::default();
        slots.into_iter().for_each(|slot| set.set(slot, true));
        set
    }
}

/// Returns the word that holds the bit.
#[inline]
fn set_bit(words: &mut [u64], bit: usize, value: bool) -> u64 {
    words.get_mut(bit / BITS).map_or(0, |word| {
        *word = *word & !(1 << (bit % BITS)) | u64::from(value) << (bit % BITS);
        *word
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_gap_is_found_in_any_word_and_a_full_set_has_none() {
        let mut set: ObjectSet = (0..).map_while(ObjectSlot::new).collect();
        assert_eq!(set.lowest_gap(), None);
        for index in [20487, 4096, 4095, 64, 0] {
            set.set(ObjectSlot::new(index).unwrap(), false);
            assert_eq!(set.lowest_gap(), ObjectSlot::new(index));
        }
        assert_eq!(set.iter_from(4094).take(2).map(Slot::index).collect::<Vec<_>>(), [4094, 4097]);
    }
}
