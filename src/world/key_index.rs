//! A hash index from keys to the positions that have them, which never allocates after it is built.
//!
//! Keys may repeat. Each chain is kept in ascending order, because the game takes the first match.

/// Ends a chain. It is zero so that the pages of an empty index are never touched.
const END: u16 = 0;
/// The golden ratio spreads consecutive ids evenly over the buckets.
const SPREAD: u32 = 0x9E37_79B9;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct KeyIndex {
    /// The first position of each bucket, plus 1.
    heads: Vec<u16>,
    /// For each position the next one in its bucket, plus 1.
    next: Vec<u16>,
    keys: Vec<i32>,
    is_keyed: Vec<bool>,
    shift: u32,
}

impl KeyIndex {
    pub(super) fn new(positions: usize, bucket_bits: u32) -> Self {
        Self {
            heads: vec![END; 1 << bucket_bits],
            next: vec![END; positions],
            keys: vec![0; positions],
            is_keyed: vec![false; positions],
            shift: u32::BITS - bucket_bits,
        }
    }

    /// The positions with this key, lowest first.
    #[inline]
    pub(super) fn find(&self, key: i32) -> impl Iterator<Item = usize> {
        self.chain(key).filter(move |&position| self.keys.get(position) == Some(&key))
    }

    /// The lowest position above `after` with this key. It goes on from there if that still has the key.
    pub(super) fn find_after(&self, key: i32, after: usize) -> Option<usize> {
        let is_in_chain = self.key_of(after) == Some(key);
        let link = if is_in_chain { self.next.get(after) } else { self.heads.get(self.bucket(key)) };
        self.follow(link).find(|&position| position > after && self.keys.get(position) == Some(&key))
    }

    #[inline]
    fn key_of(&self, position: usize) -> Option<i32> {
        self.keys.get(position).copied().filter(|_| self.is_keyed.get(position) == Some(&true))
    }

    /// Gives a position another key, or none.
    #[inline]
    pub(super) fn set(&mut self, position: usize, key: Option<i32>) {
        let old = self.key_of(position);
        if old != key {
            self.rekey(position, old, key);
        }
    }

    fn rekey(&mut self, position: usize, old: Option<i32>, new: Option<i32>) -> Option<()> {
        if let Some(old) = old {
            let next = std::mem::replace(self.next.get_mut(position)?, END);
            *self.link_to(position, old)? = next;
        }
        if let Some(new) = new {
            let next = std::mem::replace(self.link_to(position, new)?, position as u16 + 1);
            *self.next.get_mut(position)? = next;
        }
        *self.keys.get_mut(position)? = new.unwrap_or(0);
        *self.is_keyed.get_mut(position)? = new.is_some();
        Some(())
    }

    /// The link in the key's chain that leads to the position, or would if it were in the chain.
    fn link_to(&mut self, position: usize, key: i32) -> Option<&mut u16> {
        let bucket = self.bucket(key);
        match self.chain(key).take_while(|&other| other < position).last() {
            Some(before) => self.next.get_mut(before),
            None => self.heads.get_mut(bucket),
        }
    }

    #[inline]
    fn chain(&self, key: i32) -> impl Iterator<Item = usize> {
        self.follow(self.heads.get(self.bucket(key)))
    }

    #[inline]
    fn follow<'a>(&'a self, mut link: Option<&'a u16>) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let position = usize::from(*link?).checked_sub(1)?;
            link = self.next.get(position);
            Some(position)
        })
    }

    #[inline]
    fn bucket(&self, key: i32) -> usize {
        (key.cast_unsigned().wrapping_mul(SPREAD) >> self.shift) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_finds_even_when_every_key_collides() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut index = KeyIndex::new(20, 1);
        let mut keys = [None; 20];
        for _ in 0..2000 {
            let (position, key) = (random.usize(..20), random.i32(-3..3));
            keys[position] = Some(key).filter(|_| random.u8(..4) > 0);
            index.set(position, keys[position]);
            assert!(index.find(key).eq((0..20).filter(|&other| keys[other] == Some(key))));
            for after in [position, random.usize(..20)] {
                let next = (after + 1..20).find(|&other| keys[other] == Some(key));
                assert_eq!(index.find_after(key, after), next);
            }
        }
    }
}
