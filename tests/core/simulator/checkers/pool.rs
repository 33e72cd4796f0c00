//! No client's pool would overflow: no poll brings too many frames, and no second does (wire.md, section 12, rule 7).

use std::num::NonZeroU32;

use gildehall::bot::POLL_FRAMES_MAX;
use gildehall::wire::{PerSeat, Seat};

use super::{Verdict, ensure};
use crate::simulator::network::Millis;

pub struct Pool {
    frames_per_second_max: Option<usize>,
    written_at: PerSeat<Vec<Millis>>,
}

impl Pool {
    pub fn new(pace: Option<NonZeroU32>) -> Self {
        // One burst, a tenth of the rate, may have waited in front of a full socket.
        let frames_per_second_max = pace.map(|rate| rate.get() as usize * 11 / 10);
        Self { frames_per_second_max, written_at: PerSeat::default() }
    }

    pub fn received(&mut self, seat: Seat, written_at: Millis) -> Verdict {
        let Some(limit) = self.frames_per_second_max else { return Ok(()) };
        let times = &mut self.written_at[seat];
        ensure!(
            "pool",
            times.len() < limit || written_at >= times[times.len() - limit] + 1000,
            "seat {seat} was sent more than {limit} frames in the second up to {written_at} ms"
        );
        times.push(written_at);
        Ok(())
    }

    pub fn poll(&self, seat: Seat, frames: usize) -> Verdict {
        ensure!("pool", frames <= POLL_FRAMES_MAX, "one poll of seat {seat} brought {frames} frames");
        Ok(())
    }
}
