//! Rate limits for each source and in total, in a table of fixed size (a2s.md, section 9).

use std::hash::{Hash, Hasher};
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use siphasher::sip::SipHasher13;

use crate::session::source_of;

/// Sources that hash to one slot share its allowance.
const SLOTS: usize = 2048;
/// All sources together get as much as this many single ones.
const SOURCES_AT_FULL_RATE: u32 = 100;
/// The requests of one full query, which come back to back.
const BURST_MIN: u32 = 6;

/// One event every `interval`, and up to `burst` at once.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    interval: Duration,
    credit: Duration,
}

impl Rate {
    pub const fn new(interval: Duration, burst: u32) -> Self {
        Self { interval, credit: interval.saturating_mul(burst.saturating_sub(1)) }
    }

    fn per_second(events: u32) -> Self {
        Self::new(Duration::from_secs(1) / events.max(1), events.max(BURST_MIN))
    }
}

/// A token bucket, kept as the moment at which it is full again.
#[derive(Clone, Copy, Debug)]
pub struct Bucket(Instant);

impl Bucket {
    pub fn full(now: Instant) -> Self {
        Self(now)
    }

    /// Takes a token if there is one.
    pub fn take(&mut self, rate: Rate, now: Instant) -> bool {
        let has_token = self.0 <= now + rate.credit;
        if has_token {
            self.0 = self.0.max(now) + rate.interval;
        }
        has_token
    }
}

#[derive(Debug)]
pub(super) struct Limiter {
    hasher: SipHasher13,
    /// For one source, and for all.
    rates: Option<(Rate, Rate)>,
    slots: Vec<Bucket>,
    total: Bucket,
}

impl Limiter {
    pub(super) fn new(key: [u8; 16], now: Instant) -> Self {
        let full = Bucket::full(now);
        Self { hasher: SipHasher13::new_with_key(&key), rates: None, slots: vec![full; SLOTS], total: full }
    }

    pub(super) fn set_rate(&mut self, per_second: Option<NonZeroU32>) {
        self.rates = per_second.map(NonZeroU32::get).map(|each| {
            (Rate::per_second(each), Rate::per_second(each.saturating_mul(SOURCES_AT_FULL_RATE)))
        });
    }

    /// A source over its own limit costs the others nothing.
    pub(super) fn admits(&mut self, address: IpAddr, now: Instant) -> bool {
        let Some((each, all)) = self.rates else { return true };
        let mut hasher = self.hasher;
        source_of(address).hash(&mut hasher);
        let slot = self.slots.get_mut(hasher.finish() as usize % SLOTS);
        slot.is_some_and(|slot| slot.take(each, now)) && self.total.take(all, now)
    }
}
