//! Play: which seat's unit goes next, and what falls due between two units (wire.md, sections 5 to 8).
//!
//! In every turn, and after every unit that does more than change the world, in this order: a save takes its next step, what a leaver has left open is
//! mended, the barrier opens if everybody is there, and the clock moves if nothing holds it.

mod agenda;
mod barrier;
mod budget;
mod clock;
mod leavers;
mod master;
mod save;
mod scene;
mod scenes;
mod sequencer;
mod share;
mod state;

use std::time::{Duration, Instant};

use self::agenda::Agenda;
pub use self::agenda::{Parting, Proposal};
use self::budget::Budget;
use self::clock::{DayPart, Metronome};
use self::save::{LateWriting, Saves, Wish};
use self::share::Shares;
use self::state::{Dispatch, State};
use super::mirror::Mirror;
use super::table::Table;
use super::{
    DayMoney, EndReason, Fault, GameEvent, LeaveReason, OnLeave, Page, SaveRequest, Speed, Tracked, Wait,
};
use crate::stored::newest as stored;
use crate::wire::start::StartFlags;
use crate::wire::system::{SaveSlot, SystemKind};
use crate::wire::{Frame, FrameType, PerSeat, Seat, SeatSet};
use crate::world::Work;

/// How long a request waits for the end of a save while its own game has not shown that it has written.
const WRITING_PATIENCE: Duration = Duration::from_secs(3);
/// How long a round that the frames do not show for certain stands still before it is helped.
const ROUND_PATIENCE: Duration = Duration::from_secs(30);
/// How long the day's end waits for the first round of a scene whose kind and time are not known.
const DUSK_PATIENCE: Duration = Duration::from_secs(10);
/// While a save is written, a seat's queue is read up to here, in search of its sync.
const QUEUED_IN_A_SAVE_MAX: usize = 4096;

#[derive(Debug)]
pub(super) struct Play {
    mirror: Box<Mirror>,
    state: Tracked<State>,
    shares: Shares,
    budget: Budget,
    metronome: Metronome,
    writing_due: Option<Instant>,
    round_due: Option<Instant>,
    dusk_due: Option<Instant>,
}

impl Play {
    pub(super) fn new(table: &Table, mirror: Box<Mirror>, host: Seat) -> Self {
        let state = State::new(table, mirror.world(), host);
        Self::with(table, mirror, state)
    }

    fn with(table: &Table, mirror: Box<Mirror>, state: State) -> Self {
        let (metronome, writing_due, round_due, dusk_due) = Default::default();
        Self {
            mirror,
            state: Tracked::new(state),
            shares: Shares::new(table.log.end()),
            budget: Budget::default(),
            metronome,
            writing_due,
            round_due,
            dusk_due,
        }
    }

    /// Every player's person must exist before the host populates the town, so all that is queued
    /// goes first, seat by seat (wire.md, section 12, rule 5).
    pub(super) fn begin(&mut self, table: &mut Table, now: Instant) -> Result<(), EndReason> {
        log::info!("all players have loaded; the game begins");
        match table.history.is_saved_game {
            true => scenes::untie_saved_heads(table, &mut self.mirror),
            false => table.announce(StartFlags::GO.to_frame()),
        }
        self.state.leavers.find_absentees(table, &self.mirror);
        self.dispatch_at_once(table, table.present(), now)
    }

    pub(super) fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    pub(super) fn mirror_mut(&mut self) -> &mut Mirror {
        &mut self.mirror
    }

    pub(super) fn into_mirror(self) -> Box<Mirror> {
        self.mirror
    }

    #[inline]
    pub(super) fn receive(&mut self, table: &mut Table, seat: Seat, frame: &Frame) -> Result<(), Fault> {
        self.shares.note_heard(table, seat);
        table.inboxes[seat].push_command(seat, frame)
    }

    #[inline]
    pub(super) fn wants_input(&self, table: &Table, seat: Seat) -> bool {
        let inbox = &table.inboxes[seat];
        let is_looking_for_a_sync = || self.state.barrier.probed().contains(seat) && !inbox.has_sync();
        !inbox.has_unit() || (is_looking_for_a_sync() && inbox.len() < QUEUED_IN_A_SAVE_MAX)
    }

    pub(super) fn advance(&mut self, table: &mut Table, now: Instant) -> Result<(), EndReason> {
        let end = self.spent() + budget::TURN_MAX;
        self.do_what_is_due(table, now);
        'turn: for seat in self.budget.begin_turn() {
            while self.can_dispatch(table, seat)
                && !self.is_backed_up(table)
                && self.shares.may_go_on(table, seat)
            {
                self.dispatch_unit(table, seat, now)?;
                if self.spent() >= end {
                    self.budget.cut_turn(seat, now);
                    break 'turn;
                }
            }
        }
        self.probe(table, self.shares.unheard(table));
        Ok(())
    }

    #[inline]
    fn spent(&self) -> Work {
        self.budget.spent(self.mirror.world())
    }

    #[inline]
    fn can_dispatch(&self, table: &Table, seat: Seat) -> bool {
        table.inboxes[seat].has_unit() && !self.state.saves.is_being_written(table.present())
    }

    #[inline]
    fn is_backed_up(&self, table: &Table) -> bool {
        table.is_backed_up() || self.shares.is_pool_full(table, self.state.barrier.probed())
    }

    /// Dispatches these seats' whole units, whatever the back-pressure. Only a flood has any left then.
    fn dispatch_at_once(&mut self, table: &mut Table, seats: SeatSet, now: Instant) -> Result<(), EndReason> {
        let end = self.spent() + budget::AT_ONCE_MAX;
        for seat in seats.iter() {
            while self.can_dispatch(table, seat) && self.spent() < end {
                self.dispatch_unit(table, seat, now)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn dispatch_unit(&mut self, table: &mut Table, seat: Seat, now: Instant) -> Result<(), EndReason> {
        let mut dispatch = Dispatch {
            state: &mut self.state,
            is_eventful: false,
            leavers: Vec::new(),
            starts_a_scene: false,
        };
        let before = self.mirror.world().work();
        let frames = sequencer::dispatch_unit(table, &mut self.mirror, &mut dispatch, seat);
        self.shares.spend(seat, frames);
        table.wants_checkpoint |= self.budget.note_unit(frames, self.mirror.world().work() - before);
        let Dispatch { is_eventful, leavers, starts_a_scene, .. } = dispatch;
        if !is_eventful && leavers.is_empty() {
            return Ok(());
        }
        self.budget.note_pass_over(self.state.scenes.count());
        // Inside a scene a game pays the probe's sync before it has written its files.
        if starts_a_scene && self.state.saves.holds_clock() {
            self.state.saves.give_up(table);
        }
        for (leaver, reason) in leavers {
            if table.present().contains(leaver) {
                self.unseat(table, leaver, reason)?;
            }
        }
        self.do_what_is_due(table, now);
        Ok(())
    }

    /// Takes a seat out of the game for good. What it had sent whole is still dispatched.
    pub(super) fn remove(
        &mut self,
        table: &mut Table,
        seat: Seat,
        reason: LeaveReason,
        now: Instant,
    ) -> Result<(), EndReason> {
        self.dispatch_at_once(table, SeatSet::only(seat), now)?;
        if table.present().contains(seat) {
            self.unseat(table, seat, reason)?;
            self.do_what_is_due(table, now);
        }
        Ok(())
    }

    fn unseat(&mut self, table: &mut Table, seat: Seat, reason: LeaveReason) -> Result<(), EndReason> {
        let is_a_loss = reason.is_a_loss();
        table.unseat(seat, reason);
        let (state, name, person) = (&mut *self.state, table.players.name(seat), table.players.person(seat));
        state.barrier.remove(seat);
        state.master.remove(seat);
        state.leavers.add(person);
        let was_expected = state.agenda.remove(seat);
        match person {
            _ if !state.clock.has_ticked() => Err(EndReason::LeftEarly { name }),
            _ if table.present().is_empty() => Err(EndReason::LastLeft { name }),
            _ if table.rules.on_leave == OnLeave::End => Err(EndReason::Left { name }),
            None => Err(EndReason::UnknownDynasty { name }),
            Some(person) => {
                state.scenes.note_leaver(person);
                let is_a_question = table.rules.on_leave == OnLeave::Ask && is_a_loss && !was_expected;
                if is_a_question && table.newest_save().is_none() {
                    table.events.push_back(GameEvent::LostUnsaved(seat));
                } else if is_a_question {
                    state.agenda.ask_about(seat);
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn do_what_is_due(&mut self, table: &mut Table, now: Instant) {
        if self.state.saves.is_under_way() && !self.advance_save(table, now) {
            return;
        }
        self.mend(table, now);
        while self.state.barrier.is_complete(table.present()) {
            self.release_barrier(table);
        }
        self.advance_clock(table, now);
    }

    /// Says whether anything else may be sent.
    fn advance_save(&mut self, table: &mut Table, now: Instant) -> bool {
        let present = table.present();
        let State { saves, barrier, scenes, .. } = &*self.state;
        // Any other sync, or the promise of one, means that a scene has started inside the save.
        let is_disturbed = !barrier.waiting().is_empty() || scenes.has_announced_round();
        if saves.holds_clock() && is_disturbed {
            self.state.saves.give_up(table);
        } else if saves.can_release(present) {
            // A leaver's last frames go ahead of the release, so that they are in everybody's save.
            self.mend(table, now);
            let is_second = self.state.saves.is_at_second_sync(present);
            self.state.saves.release(table);
            if is_second {
                self.state.barrier.probe(table, present);
            }
        }
        if self.state.saves.is_given_up_and_over(present) {
            self.state.leavers.note_late_save();
            let is_unseen = self.state.scenes.may_have_started_unclaimed(self.mirror.world().clock());
            self.state.saves.forget(Some(if is_unseen {
                LateWriting::UntilNight
            } else {
                LateWriting::AfterScenes
            }));
        }
        !self.state.saves.is_being_written(present) || self.has_writing_ended(table, now)
    }

    /// A game pays the probe's sync only after it has written its files.
    fn has_writing_ended(&mut self, table: &mut Table, now: Instant) -> bool {
        let unproven = self.unproven(table);
        let has_reached_all = table.flow.away.is_empty() && table.flow.behind.is_empty();
        let may_be_blocked = has_reached_all && unproven.iter().any(|seat| table.inboxes[seat].has_unit());
        if !unproven.is_empty() && !is_overdue(&mut self.writing_due, may_be_blocked, WRITING_PATIENCE, now) {
            return false;
        }
        let State { saves, agenda, scenes, .. } = &mut *self.state;
        if !agenda.lost().is_empty() {
            // A save without a lost player must not take the place of the last one with them.
            saves.put_off();
        } else if unproven.is_empty() || saves.interrupt(table) {
            saves.finish(table, agenda.parting());
            agenda.note_save();
            scenes.note_save();
        }
        saves.forget(None);
        self.writing_due = None;
        true
    }

    fn unproven(&self, table: &Table) -> SeatSet {
        self.state.barrier.probed().iter().filter(|&seat| !table.inboxes[seat].has_sync()).collect()
    }

    /// Does for leavers, and for scenes that would hang, all that need not wait for a release (scenes.md, section 6).
    #[inline]
    fn mend(&mut self, table: &mut Table, now: Instant) {
        let is_stuck = self.is_round_stuck(table, now);
        if !self.state.scenes.is_empty() {
            self.repair_scenes(table, is_stuck);
        }
        let State { leavers, master, scenes, clock, .. } = &*self.state;
        let is_night = clock.part() == DayPart::Night && !is_stuck;
        // At night the games read the kinds right after a release, and must all find the same.
        let is_due = |person| !is_night || scenes.awaits_answer_of(person);
        if leavers.owes_shares() || leavers.waiting().iter().any(|&person| is_due(person)) {
            let State { leavers, scenes, .. } = &mut *self.state;
            leavers.hand_over(table, &mut self.mirror, |person| !is_night || scenes.awaits_answer_of(person));
        } else if !master.is_missing() {
            return;
        }
        if self.state.master.can_be_replaced_now(table.present(), self.state.scenes.has_council()) {
            self.state.master.replace_if_missing(table);
        }
    }

    /// Whether a round that the frames do not show for certain has stood still for long.
    #[inline]
    fn is_round_stuck(&mut self, table: &Table, now: Instant) -> bool {
        let State { scenes, leavers, .. } = &*self.state;
        let may_await_a_leaver = !leavers.waiting().is_empty() && scenes.has_inherited_council();
        let may_be_stuck =
            (may_await_a_leaver || scenes.may_be_stuck(&table.players)) && table.flow.away.is_empty();
        is_overdue(&mut self.round_due, may_be_stuck, ROUND_PATIENCE, now) && self.round_due.take().is_some()
    }

    fn repair_scenes(&mut self, table: &mut Table, is_stuck: bool) {
        while let Some((id, repair)) = self.state.scenes.next_repair(&table.players, is_stuck) {
            self.state.scenes.repair(table, &mut self.mirror, id, repair);
        }
        let (state, time) = (&self.state, self.state.time(self.mirror.world()));
        if state.clock.part() != DayPart::Night
            && let Some(id) = state.scenes.unannounced_round(&table.players, state.barrier.waiting(), time)
        {
            self.state.scenes.supply_announcement(table, id);
        }
    }

    fn release_barrier(&mut self, table: &mut Table) {
        let state = &mut *self.state;
        if state.master.is_evening() && !state.scenes.has_announced_round() {
            let time = state.time(self.mirror.world());
            state.scenes.end_evening(table, &mut self.mirror, time);
        }
        state.leavers.hand_over(table, &mut self.mirror, |_| true);
        state.master.replace_if_missing(table);
        state.barrier.release(table);
        if !state.scenes.note_release() {
            state.master.note_release();
        }
    }

    /// Whether something holds the clock whose missed minutes are not made up.
    #[inline]
    fn is_clock_held(&self, table: &Table) -> bool {
        self.is_paused()
            || self.state.agenda.holds_game()
            || self.state.saves.holds_clock()
            || !self.state.barrier.probed().is_empty()
            || !table.flow.away.is_empty()
            || !table.flow.behind.is_empty()
            || table.is_backed_up()
    }

    /// A member who has started a scene ahead of its owner does not stop the clock, since the owner may need ticks to start.
    #[inline]
    fn is_stalled(&self, table: &Table) -> bool {
        let State { barrier, scenes, clock, .. } = &*self.state;
        let are_early = || barrier.waiting().without(State::tied(table, self.mirror.world())).is_empty();
        !barrier.waiting().is_empty()
            && (clock.part() != DayPart::Day || scenes.has_announced_round() || !are_early())
    }

    #[inline]
    fn advance_clock(&mut self, table: &mut Table, now: Instant) {
        self.order_wanted_save(table);
        if self.is_clock_held(table) {
            return self.metronome.reset();
        }
        // Keep: a stall at the barrier does not move the due time.
        if self.is_stalled(table) {
            return;
        }
        match self.state.clock.part() {
            DayPart::Night if self.state.clock.not_ready_for_day(table.present()).is_empty() => {
                self.begin_day(table, now)
            }
            DayPart::Day if self.metronome.next_tick(self.interval(table)).is_none_or(|due| now >= due) => {
                // In place of a tick, when the commands of the last one have had the most time to arrive.
                if !self.order_autosave(table) {
                    self.tick(table, now);
                }
            }
            DayPart::LastMinute => self.end_day(table, now),
            DayPart::Night | DayPart::Day => {}
        }
    }

    /// Probes those of `seats` whose next sync could not be anything else.
    #[inline]
    fn probe(&mut self, table: &mut Table, seats: SeatSet) {
        if seats.is_empty() || self.state.clock.part() != DayPart::Day || self.state.saves.is_under_way() {
            return;
        }
        let barrier = &self.state.barrier;
        let busy = [barrier.probed(), barrier.waiting(), table.players.simple_bots(), self.in_scenes(table)];
        let seats = busy.into_iter().fold(seats, SeatSet::without);
        if !seats.is_empty() && !self.state.scenes.has_announced_round() {
            self.state.barrier.probe(table, seats);
        }
    }

    fn order_autosave(&mut self, table: &mut Table) -> bool {
        let time = self.mirror.world().clock();
        if table.rules.autosave
            && self.state.saves.is_autosave_due(table, time)
            && self.state.may_save(table, self.mirror.world())
        {
            self.state.saves.want(table, Wish::for_slot(SaveSlot::AUTOSAVE), time);
            self.order_wanted_save(table);
        }
        self.is_clock_held(table)
    }

    #[inline]
    fn order_wanted_save(&mut self, table: &mut Table) {
        let State { agenda, saves, .. } = &*self.state;
        if agenda.needs_save() && !saves.is_wanted() && !saves.is_under_way() {
            self.state.saves.want(table, Wish::of_a_player(), self.mirror.world().clock());
        }
        if !self.state.saves.is_wanted() || !self.state.may_save(table, self.mirror.world()) {
            return;
        }
        let (state, time) = (&mut *self.state, self.mirror.world().clock());
        // Such a scene would start unseen inside the save of a game that reads its minute and the order at once.
        if state.scenes.may_start_unclaimed(time) {
            state.scenes.note_probe(time);
            state.barrier.probe(table, table.present());
        }
        if state.barrier.is_quiet() {
            let mut order = SystemKind::SAVE_REQUEST.to_frame(0);
            state.saves.begin(table, time, &mut order);
            table.announce(order);
        }
    }

    fn interval(&self, table: &Table) -> Duration {
        table.rules.tick.unwrap_or_else(|| self.state.clock.speed.tick_interval())
    }

    fn begin_day(&mut self, table: &mut Table, now: Instant) {
        let state = &mut *self.state;
        state.clock.go_on_to(DayPart::Day);
        state.master.end_night();
        state.scenes.end_night();
        state.scenes.forget_finished(&table.players, self.mirror.world());
        // A save that has not finished overnight never will.
        state.saves.forget(None);
        let day = self.mirror.world().clock().day;
        let money = PerSeat::from_fn(|seat| table.displayed_money(self.mirror.world(), seat));
        table.history.note_money(DayMoney { day, money });
        table.events.push_back(GameEvent::DayBegan);
        self.mend(table, now);
        self.metronome.reset();
        self.tick(table, now);
    }

    fn tick(&mut self, table: &mut Table, now: Instant) {
        self.metronome.tick(self.interval(table), now);
        let time = self.mirror.tick(table);
        if self.state.agenda.is_settling_in() {
            self.state.agenda.note_minute();
            table.events.extend((!self.state.agenda.is_settling_in()).then_some(GameEvent::SettledIn));
        }
        if time.ends_day() {
            self.state.clock.go_on_to(DayPart::LastMinute);
            self.end_day(table, now);
        } else if !self.state.scenes.is_empty() {
            // A dead player whose window is not active would lose their person if the clock ran on.
            self.probe(table, self.state.scenes.overdue_deaths(&table.players, time));
        }
    }

    /// The night's syncs would pair with the rounds of a scene, so it waits for those.
    fn end_day(&mut self, table: &mut Table, now: Instant) {
        let is_quiet = self.in_scenes(table).is_empty() && self.state.barrier.is_quiet();
        let is_unsure = is_quiet && self.state.scenes.may_start_unforeseen(&table.players);
        let has_waited = is_overdue(&mut self.dusk_due, is_unsure, DUSK_PATIENCE, now);
        if is_quiet && (has_waited || !is_unsure) {
            self.dusk_due = None;
            let state = &mut *self.state;
            state.clock.go_on_to(DayPart::Night);
            state.master.begin_night(table);
            table.wants_checkpoint = true;
        }
    }

    fn in_scenes(&self, table: &Table) -> SeatSet {
        self.state.scenes.playing(&table.players, self.state.time(self.mirror.world()))
    }

    pub(super) fn deadline(&self, table: &Table) -> Option<Instant> {
        let is_ticking =
            self.state.clock.part() == DayPart::Day && !self.is_clock_held(table) && !self.is_stalled(table);
        let tick = self.metronome.next_tick(self.interval(table)).filter(|_| is_ticking);
        let round = self.round_due.filter(|_| !self.state.saves.is_being_written(table.present()));
        let dusk = self.dusk_due.filter(|_| !self.is_clock_held(table) && !self.is_stalled(table));
        [tick, self.writing_due, round, dusk, self.budget.deadline()].into_iter().flatten().min()
    }

    pub(super) fn wait(&self, table: &Table) -> Option<Wait> {
        let (State { barrier, clock, saves, agenda, .. }, present) = (&*self.state, table.present());
        Some(match clock.part() {
            _ if !table.flow.behind.is_empty() => Wait::Reading(table.flow.behind),
            _ if !agenda.lost().is_empty() => Wait::Answer,
            _ if agenda.holds_game() => Wait::Farewell,
            _ if self.is_paused() => Wait::Unpause,
            _ if saves.is_being_written(present) => Wait::Save(self.unproven(table)),
            _ if saves.holds_clock() => Wait::Save(saves.late(present)),
            _ if !barrier.probed().is_empty() => Wait::Reading(barrier.probed()),
            _ if self.is_stalled(table) => Wait::Sync(present.without(barrier.waiting())),
            DayPart::Night => Wait::DayReady(clock.not_ready_for_day(present)),
            DayPart::LastMinute => Wait::Scene(self.in_scenes(table)),
            DayPart::Day => return None,
        })
    }

    #[inline]
    pub(super) fn has_ticked(&self) -> bool {
        self.state.clock.has_ticked()
    }

    pub(super) fn speed(&self) -> Speed {
        self.state.clock.speed
    }

    pub(super) fn set_speed(&mut self, table: &mut Table, speed: Speed) {
        self.state.clock.speed = speed;
        table.announce(SystemKind::SPEED.to_frame(speed.level().into()));
    }

    pub(super) fn set_paused(&mut self, is_paused: bool) {
        self.state.clock.is_paused = is_paused;
    }

    /// A pause gives way to players who are waiting to save and go, since a save may need the clock to move on.
    #[inline]
    pub(super) fn is_paused(&self) -> bool {
        self.state.clock.is_paused && !self.state.agenda.needs_save()
    }

    /// Orders a save at the next moment that allows one, and returns its file's name.
    pub(super) fn request_save(&mut self, table: &Table, request: &SaveRequest) -> String {
        let wish =
            if request.spares_last { Wish::of_a_player() } else { Wish::for_slot(SaveSlot::QUICKSAVE) };
        let file_name = Saves::slot_for(table, &wish).file_name();
        self.state.saves.want(table, wish.named(request.name.as_deref()), self.mirror.world().clock());
        file_name
    }

    #[inline]
    pub(super) fn agenda(&self) -> &Agenda {
        &self.state.agenda
    }

    pub(super) fn agenda_mut(&mut self) -> &mut Agenda {
        &mut self.state.agenda
    }

    /// Whether a save can still be made today.
    pub(super) fn is_time_to_save(&self) -> bool {
        self.state.is_time_to_save(self.mirror.world())
    }

    /// A game opens its chat only by day, and is there once it is ready for the day (client.md, section 8).
    #[inline]
    pub(super) fn can_type(&self, table: &Table) -> bool {
        let clock = &self.state.clock;
        clock.part() != DayPart::Night || clock.not_ready_for_day(table.present()).is_empty()
    }

    #[inline]
    pub(super) fn on_page(&self, table: &Table) -> Option<(Page, SeatSet)> {
        self.state.on_page(table, self.mirror.world())
    }

    /// Closes the pages of those of `seats` who are still on one.
    pub(super) fn close_pages(&self, table: &mut Table, seats: SeatSet) {
        let on_page = self.on_page(table).map_or(SeatSet::NONE, |(_, on_page)| on_page);
        table
            .log
            .originate(Frame::new(FrameType::RETURN_TO_MAIN_LOOP), seats.without(seats.without(on_page)));
    }

    pub(super) fn broken_invariant(&self, table: &Table) -> Option<&'static str> {
        let is_empty = table.present().is_empty().then_some("a game is played by nobody");
        is_empty.or_else(|| self.state.broken_invariant(table.present()))
    }

    pub(super) fn is_unrecorded(&self) -> bool {
        self.state.is_changed()
    }

    /// What the journal lacks, or everything.
    pub(super) fn take_changes(&mut self, all: bool) -> Option<Box<stored::Play>> {
        self.state.take_change(all).map(|state| Box::new(state.to_stored()))
    }

    pub(super) fn from_stored(table: &Table, mirror: Box<Mirror>, play: stored::Play) -> Self {
        Self::with(table, mirror, State::from_stored(play, table.present()))
    }
}

/// Runs a time limit while `is_running`, and starts it anew after a break.
fn is_overdue(due: &mut Option<Instant>, is_running: bool, limit: Duration, now: Instant) -> bool {
    *due = is_running.then(|| due.unwrap_or(now + limit));
    due.is_some_and(|due| now >= due)
}
