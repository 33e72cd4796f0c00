//! How many lobby frames a seat may send in a given time.

use std::time::{Duration, Instant};

use super::Fault;

#[derive(Clone, Copy, Debug)]
pub(super) struct Quota {
    pub(super) frames: u32,
    pub(super) seconds: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Meter {
    ends: Option<Instant>,
    frames: u32,
}

impl Meter {
    pub(super) fn count(&mut self, Quota { frames, seconds }: Quota, now: Instant) -> Result<(), Fault> {
        if self.ends.is_none_or(|ends| now >= ends) {
            *self = Self { ends: Some(now + Duration::from_secs(seconds)), frames: 0 };
        }
        self.frames += 1;
        if self.frames > frames { Err(Fault::Flood { frames, seconds }) } else { Ok(()) }
    }
}
