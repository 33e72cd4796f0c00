//! Keeps a burst from overflowing the game's receive pool (wire.md, section 12, rule 7).

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// The most frames that a game client is sent in any one second.
pub const FRAMES_PER_SECOND_MAX: u32 = 2000;

/// A token bucket whose burst and refill together stay within the rate in any one second.
#[derive(Clone, Copy, Debug)]
pub struct Pacer {
    /// The time that one frame costs. Zero lifts the limit.
    cost: Duration,
    burst: u32,
    full_at: Option<Instant>,
}

impl Pacer {
    pub fn new(frames_per_second: Option<NonZeroU32>) -> Self {
        let Some(rate) = frames_per_second.map(NonZeroU32::get) else {
            return Self { cost: Duration::ZERO, burst: u32::MAX, full_at: None };
        };
        let burst = rate.div_ceil(10);
        Self { cost: Duration::from_secs(1) / (rate - burst).max(1), burst, full_at: None }
    }

    /// How many frames may be written now.
    pub fn allowance(&self, now: Instant) -> usize {
        let debt = self.full_at.map_or(Duration::ZERO, |full_at| full_at.saturating_duration_since(now));
        let spent = debt.as_nanos().div_ceil(self.cost.as_nanos().max(1));
        self.burst.saturating_sub(u32::try_from(spent).unwrap_or(u32::MAX)) as usize
    }

    pub fn spend(&mut self, frames: usize, now: Instant) {
        if !self.cost.is_zero() && frames > 0 {
            let start = self.full_at.map_or(now, |full_at| full_at.max(now));
            self.full_at = Some(start + self.cost * u32::try_from(frames).unwrap_or(self.burst));
        }
    }

    /// When a writer that has used its allowance should go on. A batch is due by then, so it does not wake for each frame.
    pub fn refilled_at(&self) -> Option<Instant> {
        let batch = self.burst.div_ceil(10);
        self.full_at?.checked_sub(self.cost * (self.burst - batch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_second_holds_more_than_the_rate() {
        let start = Instant::now();
        let mut pacer = Pacer::new(NonZeroU32::new(FRAMES_PER_SECOND_MAX));
        let mut sent = Vec::new();
        let mut now = start;
        while sent.len() < 5080 {
            let allowance = pacer.allowance(now);
            assert!(allowance > 0);
            pacer.spend(allowance, now);
            sent.extend(std::iter::repeat_n(now, allowance));
            now = pacer.refilled_at().unwrap();
        }
        let second = Duration::from_secs(1);
        assert!(sent.windows(2001).all(|window| window[2000] - window[0] >= second));
        assert!(now - start < 3 * second);
    }
}
