//! A time limit that can stand still.

use std::time::{Duration, Instant};

const LEFT_MAX: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, Default)]
pub struct Countdown {
    limit: Duration,
    /// Before `running_since`.
    used: Duration,
    running_since: Option<Instant>,
}

impl Countdown {
    pub fn new(limit: Duration) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn run(&mut self, is_running: bool, now: Instant) {
        (self.used, self.running_since) = (self.limit - self.left(now), is_running.then_some(now));
    }

    /// The time that is used up stays so.
    pub fn set_limit(&mut self, limit: Duration) {
        self.limit = limit.max(self.used);
    }

    pub fn lengthen(&mut self, time: Duration) {
        self.limit = (self.limit + time).min(self.used + LEFT_MAX);
    }

    pub fn left(&self, now: Instant) -> Duration {
        let running = self.running_since.map_or(Duration::ZERO, |since| now.saturating_duration_since(since));
        self.limit.saturating_sub(self.used + running)
    }

    pub fn end(&self) -> Option<Instant> {
        Some(self.running_since? + (self.limit - self.used))
    }
}
