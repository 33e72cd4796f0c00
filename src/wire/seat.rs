//! The eight places at a game's table (wire.md, section 2).

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

pub const SEATS_MAX: usize = 8;

/// A seat number, 0 to 7.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Seat(u8);

impl Seat {
    pub const FIRST: Self = Self(0);

    #[inline]
    pub fn new(number: u8) -> Option<Self> {
        (usize::from(number) < SEATS_MAX).then_some(Self(number))
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..SEATS_MAX as u8).map(Self)
    }

    #[inline]
    pub fn number(self) -> u8 {
        self.0
    }
}

impl TryFrom<u8> for Seat {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::new(number).ok_or("a seat number is 0 to 7")
    }
}

impl From<Seat> for u8 {
    fn from(seat: Seat) -> Self {
        seat.0
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A set of seats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatSet(u8);

impl SeatSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);

    #[inline]
    pub fn only(seat: Seat) -> Self {
        Self(1 << seat.0)
    }

    #[inline]
    pub fn contains(self, seat: Seat) -> bool {
        self.0 & Self::only(seat).0 != 0
    }

    #[inline]
    pub fn insert(&mut self, seat: Seat) {
        self.0 |= Self::only(seat).0;
    }

    #[inline]
    pub fn remove(&mut self, seat: Seat) {
        self.0 &= !Self::only(seat).0;
    }

    #[inline]
    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> u8 {
        self.0.count_ones() as u8
    }

    /// The members in ascending order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Seat> + Clone {
        let without_lowest = |bits: &u8| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
        let tails = std::iter::successors(Some(self.0).filter(|&bits| bits != 0), without_lowest);
        tails.map(|bits| Seat(bits.trailing_zeros() as u8))
    }

    pub fn lowest(self) -> Option<Seat> {
        self.iter().next()
    }
}

impl FromIterator<Seat> for SeatSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        Self(seats.into_iter().fold(0, |bits, seat| bits | Self::only(seat).0))
    }
}

/// One value for each seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerSeat<T>([T; SEATS_MAX]);

impl<T> PerSeat<T> {
    pub fn from_fn(mut value: impl FnMut(Seat) -> T) -> Self {
        Self(std::array::from_fn(|number| value(Seat(number as u8))))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Seat, &T)> + Clone {
        Seat::all().zip(&self.0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Seat, &mut T)> {
        Seat::all().zip(&mut self.0)
    }
}

impl<T> PerSeat<Option<T>> {
    /// The seats that hold a value, with it.
    pub fn taken(&self) -> impl Iterator<Item = (Seat, &T)> + Clone {
        self.iter().filter_map(|(seat, value)| Some((seat, value.as_ref()?)))
    }

    /// The seats whose value passes `test`.
    #[inline]
    pub fn matching(&self, test: impl Fn(&T) -> bool) -> SeatSet {
        self.taken().filter(|(_, value)| test(value)).map(|(seat, _)| seat).collect()
    }
}

#[expect(clippy::indexing_slicing, reason = "a Seat is below SEATS_MAX by construction")]
impl<T> Index<Seat> for PerSeat<T> {
    type Output = T;

    #[inline]
    fn index(&self, seat: Seat) -> &T {
        &self.0[usize::from(seat.0)]
    }
}

#[expect(clippy::indexing_slicing, reason = "a Seat is below SEATS_MAX by construction")]
impl<T> IndexMut<Seat> for PerSeat<T> {
    #[inline]
    fn index_mut(&mut self, seat: Seat) -> &mut T {
        &mut self.0[usize::from(seat.0)]
    }
}
