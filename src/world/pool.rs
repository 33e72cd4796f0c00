//! A table of fixed size that touches memory only up to the highest slot ever written.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::Slot;

#[derive(PartialEq, Eq)]
pub(crate) struct Pool<S, T> {
    /// Has room for every slot from the start, so it never reallocates.
    written: Vec<T>,
    /// What the slots past those hold.
    blank: T,
    slots: PhantomData<S>,
}

impl<S: Slot, T: Clone + Default> Default for Pool<S, T> {
    fn default() -> Self {
        Self { written: Vec::with_capacity(S::COUNT), blank: T::default(), slots: PhantomData }
    }
}

impl<S: Slot, T: Clone + Default> Clone for Pool<S, T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.written.extend_from_slice(&self.written);
        copy
    }
}

impl<S: Slot, T: Clone> Pool<S, T> {
    /// The number of slots up to the highest that was ever written.
    pub(crate) fn extent(&self) -> usize {
        self.written.len()
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (S, &T)> {
        self.written.iter().enumerate().filter_map(|(index, record)| Some((S::new(index)?, record)))
    }

    #[cold]
    fn extend_to(&mut self, slot: S) {
        self.written.resize(slot.index() + 1, self.blank.clone());
    }
}

impl<S: Slot, T> Index<S> for Pool<S, T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: S) -> &T {
        self.written.get(slot.index()).unwrap_or(&self.blank)
    }
}

impl<S: Slot, T: Clone> IndexMut<S> for Pool<S, T> {
    #[inline]
    #[expect(clippy::indexing_slicing, reason = "the table was just extended to this slot")]
    fn index_mut(&mut self, slot: S) -> &mut T {
        if slot.index() >= self.written.len() {
            self.extend_to(slot);
        }
        &mut self.written[slot.index()]
    }
}
