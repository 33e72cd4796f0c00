//! From the end of the lobby to play: start order, upload, download and allocation (wire.md, section 4).

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::lobby::{ready_frame, with_list};
use super::state::Phase;
use super::{Fault, Game, Plan};
use crate::savegame::{self, Header, Loaded};
use crate::wire::lobby::{LobbyCommand, PlayerRecord, Readiness};
use crate::wire::start::{self, BLOCK_BYTES, STATE_BYTES_MAX, StartFlags};
use crate::wire::system::SystemKind;
use crate::wire::{Frame, FrameType, SEATS_MAX, Seat, SeatSet, text};

/// Keep: a start order that a client reads in its lobby screen is lost.
const COUNTDOWN: Duration = Duration::from_millis(2000);
/// The closing list changes on every beat, and the start order is repeated on every second one.
const BEAT: Duration = Duration::from_millis(500);
const FIRST_REPEAT_BEAT: usize = 2;

/// The host's file as far as it has arrived.
#[derive(Debug, Default)]
pub(super) struct Upload {
    pub(super) total: Option<usize>,
    pub(super) bytes: Vec<u8>,
    /// How many of the bytes the journal has seen.
    pub(super) recorded: usize,
}

#[derive(Debug, Default)]
pub(super) struct Timers {
    next_beat: Option<Instant>,
    beats: usize,
    /// `None` while the upload's time limit is not running.
    upload_due: Option<Instant>,
}

impl Timers {
    pub(super) fn begin_countdown(&mut self, now: Instant) {
        *self = Self { next_beat: Some(now + COUNTDOWN), ..Self::default() };
    }
}

impl Game {
    pub(super) fn receive_before_play(&mut self, seat: Seat, frame: Frame) -> Result<(), Fault> {
        self.progress.started.insert(seat);
        if matches!(frame.frame_type(), FrameType::STATE_SIZE | FrameType::STATE_BLOCK) {
            if self.table.host == Some(seat) && self.world.is_none() {
                self.receive_upload(&frame);
            }
            return Ok(());
        }
        if SystemKind::of(&frame) != Some(SystemKind::PLAYER_COUNT) {
            self.progress.loaded.insert(seat);
        }
        self.inboxes[seat].push(seat, frame)
    }

    fn receive_upload(&mut self, frame: &Frame) {
        if frame.frame_type() == FrameType::STATE_SIZE {
            let total = frame.get(start::TOTAL_BYTES) as usize;
            if total > STATE_BYTES_MAX {
                return self.end(&format!(
                    "the host's upload of {total} bytes is above the limit of {STATE_BYTES_MAX}"
                ));
            }
            self.upload = Upload { total: Some(total.next_multiple_of(BLOCK_BYTES)), ..Upload::default() };
        } else if self.upload.total.is_some() {
            self.upload.bytes.extend_from_slice(&frame.get(start::BLOCK));
        }
        if self.upload.total.is_some_and(|total| self.upload.bytes.len() >= total) {
            let upload = std::mem::take(&mut self.upload).bytes;
            // The town that the operator chose never stands in for a save.
            let is_save = Header::read(&upload).is_ok_and(|header| header.is_saved_game());
            let town = self.plan.town_file().filter(|_| !is_save).cloned();
            let state = town.as_deref().unwrap_or(&upload);
            match savegame::load(state, Arc::clone(self.catalog()), &self.library.offices) {
                Ok(_) if !is_save && self.resumed_save().is_some() => {
                    self.end("the host has uploaded a new town in place of the save")
                }
                Ok(loaded) => self.begin_allocation(loaded, state),
                Err(error) if town.is_some() => {
                    self.end(&format!("the chosen town cannot be loaded: {error}"))
                }
                Err(error) => self.end(&format!("the host's upload cannot be loaded: {error}")),
            }
        }
    }

    fn begin_allocation(&mut self, Loaded { header, world, .. }: Loaded, state: &[u8]) {
        if self.progress.phase == Phase::Countdown {
            // A host that uploads unasked must not leave the others without their start order.
            self.send_start_order(self.progress.present);
        }
        self.progress.phase = Phase::Allocation;
        self.table.is_saved_game = header.is_saved_game();
        self.table.town = text::printable(&header.town);
        if self.table.is_saved_game {
            for player in self.table.players.iter_mut().filter_map(|(_, player)| player.as_mut()) {
                let [first, family] =
                    [PlayerRecord::FIRST_NAME, PlayerRecord::FAMILY_NAME].map(|name| player.record.get(name));
                player.person = world.find_player(text::until_nul(&first), text::until_nul(&family));
            }
            if let Plan::Resume(save) = &self.plan {
                self.table.money_factor = save.money_factor;
            }
            self.progress.autosaved_day = Some(world.clock().day);
            self.announce(StartFlags::GO.to_frame());
        } else {
            start::transfer(state).for_each(|frame| self.announce(frame));
        }
        log::info!("loaded {}, {}", self.table.town, world.clock());
        self.world = Some(world);
        self.want_checkpoint();
    }

    pub(super) fn advance_start(&mut self, now: Instant) {
        if self.progress.phase == Phase::Allocation
            && self.progress.present.without(self.progress.loaded).is_empty()
        {
            return self.begin_play(now);
        }
        if now >= *self.start_timers.next_beat.get_or_insert(now + BEAT) {
            self.start_timers.next_beat = Some(now + BEAT);
            self.beat();
        }
        let is_upload_timed =
            self.progress.phase == Phase::Upload && self.flow.away.is_empty() && !self.flow.is_disk_full;
        let due = self.start_timers.upload_due.unwrap_or(now + self.rules.upload_time_max);
        self.start_timers.upload_due = is_upload_timed.then_some(due);
        if is_upload_timed && now >= due {
            let seconds = self.rules.upload_time_max.as_secs();
            self.end(&format!(
                "the host's upload is overdue after {seconds} s; its game may lack the file to upload"
            ));
        }
    }

    pub(super) fn start_deadline(&self) -> Option<Instant> {
        let needs_beat = self.progress.phase == Phase::Countdown || !self.unstarted().is_empty();
        self.start_timers
            .next_beat
            .filter(|_| needs_beat)
            .into_iter()
            .chain(self.start_timers.upload_due)
            .min()
    }

    /// The connected seats that may still be in their lobby screen.
    fn unstarted(&self) -> SeatSet {
        self.progress.present.without(self.progress.started).without(self.flow.away)
    }

    fn beat(&mut self) {
        if self.progress.phase == Phase::Countdown {
            self.progress.phase = Phase::Upload;
            return self.send_start_order(self.progress.present);
        }
        self.start_timers.beats += 1;
        if self.start_timers.beats < FIRST_REPEAT_BEAT || self.is_backed_up() {
            return;
        }
        let unstarted = self.unstarted();
        if self.start_timers.beats.is_multiple_of(2) {
            self.send_start_order(unstarted);
        }
        for seat in unstarted.iter() {
            self.log.originate(ready_frame(self.connection_id(seat), Readiness::YES), SeatSet::only(seat));
            self.log.originate(self.list_for(seat, LobbyCommand::LIST.to_frame()), SeatSet::only(seat));
        }
    }

    fn send_start_order(&mut self, to: SeatSet) {
        let has_gone = self.progress.phase == Phase::Allocation && self.table.is_saved_game;
        for (number, seat) in (0..).zip(self.progress.present.iter()).filter(|(_, seat)| to.contains(*seat)) {
            let flags = match self.table.host == Some(seat) {
                true => StartFlags::UPLOAD.and(StartFlags::WORLD_MASTER),
                false if has_gone => StartFlags::WAIT.and(StartFlags::GO),
                false => StartFlags::WAIT,
            };
            self.log.originate(flags.to_frame(), SeatSet::only(seat));
            self.log.originate(SystemKind::PLAYER_NUMBER.to_frame(number), SeatSet::only(seat));
        }
    }

    /// For a client that may wait for another player count than ours: a list that would close
    /// its lobby, for each count in turn (client.md, section 4).
    pub(super) fn closing_list_for(&self, seat: Seat, frame: Frame) -> Option<Frame> {
        let count = self.start_timers.beats.checked_sub(FIRST_REPEAT_BEAT)? % (SEATS_MAX + 1);
        let ids = std::iter::repeat_n(self.connection_id(seat), count);
        (!self.progress.started.contains(seat)).then(|| with_list(frame, ids))
    }

    /// Every player's person must exist before the host populates the town, so all that is queued
    /// goes first, seat by seat (wire.md, section 12, rule 5).
    fn begin_play(&mut self, now: Instant) {
        if !self.table.is_saved_game {
            self.announce(StartFlags::GO.to_frame());
        }
        self.progress.phase = Phase::Play;
        log::info!("all players have loaded; the game begins");
        for seat in self.progress.present.iter() {
            self.dispatch_all_of(seat, now);
        }
    }
}
