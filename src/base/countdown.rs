//! A time limit that can stand still.

use std::time::{Duration, Instant};

const LEFT_MAX: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug)]
pub struct Countdown {
    left: Duration,
    running_since: Option<Instant>,
}

impl Countdown {
    pub fn new(limit: Duration) -> Self {
        Self { left: limit, running_since: None }
    }

    pub fn run(&mut self, is_running: bool, now: Instant) {
        *self = Self { left: self.left(now), running_since: is_running.then_some(now) };
    }

    pub fn lengthen(&mut self, time: Duration) {
        self.left = (self.left + time).min(LEFT_MAX);
    }

    pub fn left(&self, now: Instant) -> Duration {
        self.left.saturating_sub(
            self.running_since.map_or(Duration::ZERO, |since| now.saturating_duration_since(since)),
        )
    }

    pub fn end(&self) -> Option<Instant> {
        Some(self.running_since? + self.left)
    }
}
