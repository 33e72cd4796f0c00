//! Proof that a request's source is not forged, with no state for a client (a2s.md, section 2).

use std::hash::Hasher;
use std::net::IpAddr;
use std::time::Instant;

use siphasher::sip::SipHasher13;

const EPOCH_SECONDS: u64 = 30;

#[derive(Debug)]
pub(super) struct Challenges {
    hasher: SipHasher13,
    start: Instant,
}

impl Challenges {
    pub(super) fn new(key: [u8; 16], start: Instant) -> Self {
        Self { hasher: SipHasher13::new_with_key(&key), start }
    }

    pub(super) fn issue(&self, address: IpAddr, now: Instant) -> u32 {
        self.value(address, self.epoch(now))
    }

    /// The last epoch's value passes too, so that one just issued survives the change.
    pub(super) fn accepts(&self, value: u32, address: IpAddr, now: Instant) -> bool {
        let epoch = self.epoch(now);
        !matches!(value, 0 | u32::MAX)
            && (value == self.value(address, epoch) || value == self.value(address, epoch.wrapping_sub(1)))
    }

    fn epoch(&self, now: Instant) -> u64 {
        now.saturating_duration_since(self.start).as_secs() / EPOCH_SECONDS
    }

    fn value(&self, address: IpAddr, epoch: u64) -> u32 {
        let mut hasher = self.hasher;
        hasher.write_u64(epoch);
        match address {
            IpAddr::V4(address) => hasher.write_u32(address.to_bits()),
            IpAddr::V6(address) => hasher.write_u128(address.to_bits()),
        }
        // Clients read 0 and all ones as "none".
        (hasher.finish() as u32).clamp(1, u32::MAX - 1)
    }
}
