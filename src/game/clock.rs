//! The sync barrier, the day barrier and the clock (wire.md, sections 8.2 and 8.3).

use std::time::{Duration, Instant};

use super::state::Phase;
use super::{DayMoney, Game};
use crate::wire::system::SystemKind;
use crate::wire::{PerSeat, SeatSet};

/// Clients simulate once for each tick, and need the commands of the last run to have arrived.
const TICK_GAP_MIN: Duration = Duration::from_millis(30);
const MONEY_DAYS_MAX: usize = 200;

/// The real time behind the clock.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Metronome {
    /// `None` after any pause, hold or recovery: the next tick is then due at once.
    due: Option<Instant>,
    last_tick: Option<Instant>,
}

impl Game {
    /// Runs after every unit, and when the clock's timer fires.
    #[inline]
    pub(super) fn pass_barriers(&mut self, now: Instant) {
        if self.progress.phase != Phase::Play {
            return;
        }
        while self.progress.syncing() == self.progress.present && !self.progress.present.is_empty() {
            self.release_syncs();
        }
        if self.is_clock_held() {
            self.metronome.due = None;
        }
        // Keep: a stall at the sync barrier does not move the due time.
        if !self.progress.syncing().is_empty() {
            return;
        }
        self.order_wanted_save();
        if self.is_clock_held() {
            return;
        }
        if !self.progress.is_clock_running {
            if self.progress.present.without(self.progress.day_ready).is_empty() {
                self.begin_day(now);
            }
        } else if self.next_tick().is_none_or(|due| now >= due) {
            self.tick(now);
        }
    }

    pub(super) fn tick_deadline(&self) -> Option<Instant> {
        let is_ticking =
            self.progress.is_clock_running && !self.is_clock_held() && self.progress.syncing().is_empty();
        self.next_tick().filter(|_| is_ticking)
    }

    fn next_tick(&self) -> Option<Instant> {
        // A fixed interval below the floor is made up without gaps, or timer slack would slow it down.
        let gap = if self.tick_interval() < TICK_GAP_MIN { Duration::ZERO } else { TICK_GAP_MIN };
        self.metronome.due.max(self.metronome.last_tick.map(|last| last + gap))
    }

    fn tick_interval(&self) -> Duration {
        self.rules.tick.unwrap_or_else(|| self.progress.speed.tick_interval())
    }

    #[inline]
    fn is_clock_held(&self) -> bool {
        self.progress.is_paused
            || !self.flow.away.is_empty()
            || !self.flow.behind.is_empty()
            || self.is_backed_up()
    }

    fn release_syncs(&mut self) {
        for seat in self.progress.present.iter() {
            if let Some(sync) = self.progress.syncs[seat].pop_front() {
                self.log.answer(sync, seat, SeatSet::only(seat));
            }
        }
        self.finish_save();
    }

    fn begin_day(&mut self, now: Instant) {
        self.progress.day_ready = SeatSet::NONE;
        self.progress.is_clock_running = true;
        self.progress.settler = None;
        // A save that has not finished overnight never will.
        self.progress.saving = None;
        self.metronome.due = None;
        self.note_money();
        self.tick(now);
    }

    fn tick(&mut self, now: Instant) {
        let Some(world) = &mut self.world else { return };
        let time = world.clock().next_minute();
        world.set_clock(time.after_tick());
        self.progress.has_ticked = true;
        self.metronome = Metronome {
            due: Some(self.metronome.due.unwrap_or(now) + self.tick_interval()),
            last_tick: Some(now),
        };
        self.announce(time.to_frame());
        if time.ends_day() {
            self.end_day();
        } else {
            self.order_autosave(time);
        }
    }

    fn end_day(&mut self) {
        let Some(master) = self.progress.present.lowest() else { return };
        self.log.originate(SystemKind::DAY_END.to_frame(1), SeatSet::only(master));
        self.log
            .originate(SystemKind::DAY_END.to_frame(0), self.progress.present.without(SeatSet::only(master)));
        self.progress.is_clock_running = false;
        self.progress.settler = Some(master);
        self.want_checkpoint();
    }

    fn note_money(&mut self) {
        let Some(day) = self.time().map(|time| time.day) else { return };
        let money = PerSeat::from_fn(|seat| self.displayed_money(seat));
        if self.table.money_by_day.len() >= MONEY_DAYS_MAX {
            self.table.money_by_day.pop_front();
        }
        self.table.money_by_day.push_back(DayMoney { day, money });
    }
}
