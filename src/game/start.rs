//! From the end of the lobby to play: start order, upload, download and loading (wire.md, section 4).
//!
//! A game takes its start order for good. So only the host gets one until the town is in, and if it
//! fails, another can still be made the host.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::lobby::{Hosts, Lobby};
use super::mirror::Mirror;
use super::table::Table;
use super::{EndReason, Fault, GameEvent, LeaveReason, OnLeave, Wait};
use crate::base::Countdown;
use crate::savegame::{self, Header, Loaded};
use crate::stored::newest as stored;
use crate::wire::lobby::PlayerRecord;
use crate::wire::start::{self, BLOCK_BYTES, STATE_BYTES_MAX, StartFlags};
use crate::wire::system::SystemKind;
use crate::wire::{Frame, FrameType, PerSeat, SEATS_MAX, Seat, SeatSet, text};

/// Keep: a start order that a client reads in its lobby screen is lost.
const COUNTDOWN: Duration = Duration::from_millis(2000);
/// The closing list changes on every beat, and the start order is repeated on every second one.
const BEAT: Duration = Duration::from_millis(500);
const FIRST_REPEAT_BEAT: usize = 2;

/// The host's file as far as it has arrived.
#[derive(Debug, Default)]
struct Upload {
    total: Option<usize>,
    bytes: Vec<u8>,
    /// How many of the bytes the journal has seen.
    recorded: usize,
    /// The sum of the sizes that the host has announced. All that it sends is recorded, also if it begins again.
    announced: usize,
}

#[derive(Debug)]
enum Step {
    Countdown,
    Upload(Upload),
    /// Until every seat has loaded the town.
    Load(Box<Mirror>),
}

/// The real time of a start. A recovery starts each anew.
#[derive(Debug, Default)]
struct Timers {
    next_beat: Option<Instant>,
    beats: usize,
    upload: Countdown,
    /// For the host's silence.
    host: Countdown,
}

#[derive(Debug)]
pub(super) struct Start {
    lobby: Lobby,
    step: Step,
    hosts: Hosts,
    /// The seats that have shown that they are past their lobby screen.
    started: SeatSet,
    loaded: SeatSet,
    timers: Timers,
    /// What the journal has of all but the upload.
    recorded: Option<stored::Start>,
}

impl Start {
    pub(super) fn new(lobby: Lobby, hosts: Hosts) -> Self {
        let (started, loaded, timers) = Default::default();
        Self { lobby, step: Step::Countdown, hosts, started, loaded, timers, recorded: None }
    }

    pub(super) fn host(&self) -> Seat {
        self.hosts.first
    }

    pub(super) fn note_round_trip(&mut self, seat: Seat, round_trip: Duration) {
        self.lobby.note_round_trip(seat, round_trip);
    }

    /// The countdown has been used to measure the pings, and nobody has had a start order yet.
    fn choose_host(&mut self) {
        let Hosts { first, mut spare, equals } = self.hosts;
        let nearest = self.lobby.nearest(first, equals);
        spare.insert(first);
        self.hosts =
            Hosts { first: nearest, spare: spare.without(SeatSet::only(nearest)), equals: SeatSet::NONE };
    }

    pub(super) fn mirror(&self) -> Option<&Mirror> {
        if let Step::Load(mirror) = &self.step { Some(mirror) } else { None }
    }

    pub(super) fn mirror_mut(&mut self) -> Option<&mut Mirror> {
        if let Step::Load(mirror) = &mut self.step { Some(mirror) } else { None }
    }

    pub(super) fn into_mirror(self) -> Option<Box<Mirror>> {
        if let Step::Load(mirror) = self.step { Some(mirror) } else { None }
    }

    pub(super) fn wait(&self, table: &Table) -> Wait {
        match self.step {
            Step::Countdown | Step::Upload(_) => Wait::Upload(SeatSet::only(self.host())),
            Step::Load(_) => Wait::Load(table.present().without(self.loaded)),
        }
    }

    /// The outer error costs the seat its place, and the inner one ends the game.
    pub(super) fn receive(
        &mut self,
        table: &mut Table,
        seat: Seat,
        frame: Frame,
        now: Instant,
    ) -> Result<Result<(), EndReason>, Fault> {
        let is_uploader = seat == self.host() && self.mirror().is_none();
        if is_uploader {
            self.timers.host = Countdown::default();
        }
        if frame.frame_type() == FrameType::LOBBY {
            let before = table.present();
            self.lobby.receive(table, seat, frame, now)?;
            return Ok(end_if_left(table, before));
        }
        self.started.insert(seat);
        if matches!(frame.frame_type(), FrameType::STATE_SIZE | FrameType::STATE_BLOCK) {
            return Ok(if is_uploader { self.receive_upload(table, &frame) } else { Ok(()) });
        }
        let is_player_count = SystemKind::of(&frame) == Some(SystemKind::PLAYER_COUNT);
        if is_uploader && self.awaits_upload() {
            // A game that lacks the file skips the upload, and goes on without a world.
            return Ok(self
                .replace_host(table, LeaveReason::NoUpload)
                .then_some(())
                .ok_or(EndReason::NoUpload));
        }
        if !is_player_count {
            self.loaded.insert(seat);
        }
        table.inboxes[seat].push_command(seat, &frame).map(Ok)
    }

    /// Whether the host has its order, and has not begun to upload.
    fn awaits_upload(&self) -> bool {
        matches!(self.step, Step::Upload(Upload { total: None, .. }))
    }

    /// A game that lacks the file may well crash on its order, and another can then take over.
    pub(super) fn remove(
        &mut self,
        table: &mut Table,
        seat: Seat,
        reason: LeaveReason,
    ) -> Result<(), EndReason> {
        let may_go_on = seat == self.host() && self.awaits_upload() && table.rules.on_leave != OnLeave::End;
        if may_go_on && self.replace_host(table, reason.clone()) {
            return Ok(());
        }
        table.unseat(seat, reason);
        Err(EndReason::LeftEarly { name: table.players.name(seat) })
    }

    fn replace_host(&mut self, table: &mut Table, reason: LeaveReason) -> bool {
        let Some(lowest) = self.hosts.spare.lowest() else { return false };
        let successor = self.lobby.nearest(lowest, self.hosts.spare);
        table.unseat(self.host(), reason);
        if table.files.resumed_save().is_none() {
            // It never had a dynasty, so the saves will lack nobody.
            table.players.forget(self.host());
        }
        self.hosts.first = successor;
        self.hosts.spare.remove(successor);
        self.timers.host = Countdown::default();
        self.send_start_order(table, SeatSet::only(successor));
        true
    }

    fn receive_upload(&mut self, table: &mut Table, frame: &Frame) -> Result<(), EndReason> {
        if frame.frame_type() == FrameType::STATE_SIZE {
            let total = frame.get(start::TOTAL_BYTES) as usize;
            let earlier = if let Step::Upload(upload) = &self.step { upload.announced } else { 0 };
            let announced = earlier.saturating_add(total.max(BLOCK_BYTES));
            if announced > STATE_BYTES_MAX {
                return Err(EndReason::UploadTooLarge(announced));
            }
            self.step = Step::Upload(Upload {
                total: Some(total.next_multiple_of(BLOCK_BYTES)),
                announced: announced.next_multiple_of(BLOCK_BYTES),
                ..Upload::default()
            });
        }
        let Step::Upload(Upload { total: Some(total), bytes, .. }) = &mut self.step else { return Ok(()) };
        if frame.frame_type() == FrameType::STATE_BLOCK {
            bytes.extend_from_slice(&frame.get(start::BLOCK));
        }
        if bytes.len() < *total {
            return Ok(());
        }
        let upload = std::mem::take(bytes);
        // The town that the operator chose never stands in for a save.
        let is_save = Header::read(&upload).is_ok_and(|header| header.is_saved_game());
        let town = table.files.town_file().filter(|_| !is_save).cloned();
        let state = town.as_deref().unwrap_or(&upload);
        let bad = if town.is_some() { EndReason::BadTown } else { EndReason::BadUpload };
        let loaded = savegame::load(state, Arc::clone(table.files.catalog()), table.files.offices());
        let loaded = loaded.map_err(|error| bad(error.to_string()))?;
        if !is_save && table.files.resumed_save().is_some() {
            return Err(EndReason::TownInPlaceOfSave);
        }
        if let Some(save) = table.files.resumed_save()
            && !loaded
                .header
                .identity
                .iter()
                .zip(&save.identity)
                .take(save.players.len())
                .all(|(one, other)| one == other)
        {
            return Err(EndReason::OtherSave {
                name: table.players.name(self.host()),
                save: save.name.clone(),
            });
        }
        if !is_save {
            // The game's last block is never a whole one of its file.
            let uploaded = || upload.split_at(upload.len().saturating_sub(BLOCK_BYTES)).0.into();
            table.events.push_back(GameEvent::Download(town.clone().unwrap_or_else(uploaded)));
        }
        self.begin_loading(table, loaded, state);
        Ok(())
    }

    fn begin_loading(&mut self, table: &mut Table, Loaded { header, world, .. }: Loaded, state: &[u8]) {
        table.history.is_saved_game = header.is_saved_game();
        table.history.town = text::printable(&header.town);
        table.history.money_factor = table.files.resumed_save().and_then(|save| save.money_factor);
        log::info!("loaded {}, {}", table.history.town, world.clock());
        // Two may have one name, and an heir's may be known only to the games.
        for seat in table.present().iter() {
            if let Some(person) = self.lobby.expected_person(seat).filter(|&it| world.is_family_head(it)) {
                table.players.assign_person(seat, person);
            }
        }
        for seat in table.present().iter().filter(|_| header.is_saved_game()) {
            let record = table.players.record(seat);
            let [first, family] =
                [PlayerRecord::FIRST_NAME, PlayerRecord::FAMILY_NAME].map(|name| record.get(name));
            if let Some(person) = world.find_player(text::until_nul(&first), text::until_nul(&family)) {
                table.players.assign_person(seat, person);
            }
        }
        self.step = Step::Load(Mirror::new(world, PerSeat::default()));
        self.send_start_order(table, table.present().without(SeatSet::only(self.host())));
        if header.is_saved_game() {
            table.send_to(self.host(), StartFlags::GO.to_frame());
        } else {
            start::transfer(state).for_each(|frame| table.announce(frame));
        }
        table.wants_checkpoint = true;
    }

    /// Does what is due, and says whether every seat has loaded the town.
    pub(super) fn advance(&mut self, table: &mut Table, now: Instant) -> Result<bool, EndReason> {
        let present = table.present();
        let have_loaded = self.mirror().is_some() && present.without(self.loaded).is_empty();
        self.lobby.answer_waiting(table, have_loaded, now);
        end_if_left(table, present)?;
        if have_loaded {
            return Ok(true);
        }
        let pause = if matches!(self.step, Step::Countdown) { COUNTDOWN } else { BEAT };
        if now >= *self.timers.next_beat.get_or_insert(now + pause) {
            self.timers.next_beat = Some(now + BEAT);
            self.beat(table);
        }
        self.watch_upload(table, now).map(|()| false)
    }

    /// The limits run only while the host could be uploading.
    fn watch_upload(&mut self, table: &mut Table, now: Instant) -> Result<(), EndReason> {
        let is_unhindered = table.flow.away.is_empty() && !table.flow.is_disk_full;
        let is_timed = is_unhindered && matches!(self.step, Step::Upload(_));
        if is_used_up(&mut self.timers.upload, is_timed, table.rules.upload_time_max, now) {
            return Err(EndReason::UploadOverdue { seconds: table.rules.upload_time_max.as_secs() });
        }
        let is_timed = is_unhindered && self.awaits_upload() && !self.hosts.spare.is_empty();
        // A window that is not active is as silent as a game without the file, so the host gets half the time.
        if is_used_up(&mut self.timers.host, is_timed, table.rules.upload_time_max / 2, now) {
            self.replace_host(table, LeaveReason::NoUpload);
        }
        Ok(())
    }

    pub(super) fn deadline(&self, table: &Table) -> Option<Instant> {
        let needs_beat = matches!(self.step, Step::Countdown) || !self.unstarted(table).is_empty();
        let Timers { next_beat, upload, host, .. } = self.timers;
        [next_beat.filter(|_| needs_beat), upload.end(), host.end(), self.lobby.deadline(table)]
            .into_iter()
            .flatten()
            .min()
    }

    /// The connected seats that may still be in their lobby screen.
    fn unstarted(&self, table: &Table) -> SeatSet {
        table.present().without(self.started).without(table.flow.away)
    }

    fn beat(&mut self, table: &mut Table) {
        if matches!(self.step, Step::Countdown) {
            self.step = Step::Upload(Upload::default());
            self.choose_host();
            return self.send_start_order(table, SeatSet::only(self.host()));
        }
        self.timers.beats += 1;
        let Some(repeats) =
            self.timers.beats.checked_sub(FIRST_REPEAT_BEAT).filter(|_| !table.is_backed_up())
        else {
            return;
        };
        let unstarted = self.unstarted(table);
        if repeats.is_multiple_of(2) {
            let is_ordered = |&seat: &Seat| seat == self.host() || self.mirror().is_some();
            self.send_start_order(table, unstarted.iter().filter(is_ordered).collect());
        }
        self.lobby.send_closing_lists(table, unstarted, repeats % (SEATS_MAX + 1));
    }

    fn send_start_order(&self, table: &mut Table, to: SeatSet) {
        for (number, seat) in (0..).zip(table.present().iter()).filter(|(_, seat)| to.contains(*seat)) {
            let flags = match seat == self.host() {
                true => StartFlags::UPLOAD.and(StartFlags::WORLD_MASTER),
                false if table.history.is_saved_game => StartFlags::WAIT.and(StartFlags::GO),
                false => StartFlags::WAIT,
            };
            table.send_to(seat, flags.to_frame());
            table.send_to(seat, SystemKind::PLAYER_NUMBER.to_frame(number));
        }
    }

    pub(super) fn broken_invariant(&self, table: &Table) -> Option<&'static str> {
        let is_in = |seat| table.present().contains(seat);
        (!is_in(self.host()) || !self.hosts.spare.iter().all(is_in)).then_some("a host is not in the game")
    }

    fn to_stored(&self) -> stored::Start {
        let step = match self.step {
            Step::Countdown => stored::StartStep::Countdown,
            Step::Upload(_) => stored::StartStep::Upload,
            Step::Load(_) => stored::StartStep::Load,
        };
        let Self { hosts: Hosts { first: host, spare: spare_hosts, .. }, started, loaded, .. } = *self;
        stored::Start { step, host, spare_hosts, started, loaded }
    }

    pub(super) fn is_unrecorded(&self) -> bool {
        let has_new_bytes =
            matches!(&self.step, Step::Upload(upload) if upload.recorded != upload.bytes.len());
        has_new_bytes || self.recorded != Some(self.to_stored())
    }

    /// What the journal lacks, or everything.
    pub(super) fn changes(&self, all: bool) -> (stored::Start, stored::UploadChanges<'_>) {
        let Step::Upload(Upload { total, bytes, recorded, .. }) = &self.step else {
            return (self.to_stored(), Default::default());
        };
        let kept = if all { 0 } else { *recorded };
        (
            self.to_stored(),
            stored::UploadChanges { total: *total, kept, new: bytes.get(kept..).unwrap_or_default() },
        )
    }

    pub(super) fn mark_recorded(&mut self) {
        self.recorded = Some(self.to_stored());
        if let Step::Upload(upload) = &mut self.step {
            upload.recorded = upload.bytes.len();
        }
    }

    /// `None` if the record has a loaded town and `mirror` is missing.
    pub(super) fn from_stored(
        start: stored::Start,
        upload: Vec<u8>,
        mirror: Option<Box<Mirror>>,
    ) -> Option<Self> {
        let step = match start.step {
            stored::StartStep::Countdown => Step::Countdown,
            stored::StartStep::Upload => Step::Upload(Upload { bytes: upload, ..Upload::default() }),
            stored::StartStep::Load => Step::Load(mirror?),
        };
        let hosts = Hosts { first: start.host, spare: start.spare_hosts, equals: SeatSet::NONE };
        Some(Self { step, started: start.started, loaded: start.loaded, ..Self::new(Lobby::closed(), hosts) })
    }

    pub(super) fn take_upload(&mut self) -> Vec<u8> {
        if let Step::Upload(upload) = &mut self.step { std::mem::take(&mut upload.bytes) } else { Vec::new() }
    }

    pub(super) fn restore_upload(&mut self, changes: stored::UploadChanges<'_>) {
        if let Step::Upload(upload) = &mut self.step {
            (upload.total, upload.announced) = (changes.total, changes.total.unwrap_or_default());
            upload.bytes.truncate(changes.kept);
            upload.bytes.extend_from_slice(changes.new);
        }
    }
}

/// A game cannot be set up without one of its players.
fn end_if_left(table: &Table, before: SeatSet) -> Result<(), EndReason> {
    let leaver = before.without(table.present()).lowest();
    leaver.map_or(Ok(()), |seat| Err(EndReason::LeftEarly { name: table.players.name(seat) }))
}

/// Runs a time limit while `is_running`. A break stops it, and does not start it anew.
fn is_used_up(timer: &mut Countdown, is_running: bool, limit: Duration, now: Instant) -> bool {
    timer.set_limit(limit);
    timer.run(is_running, now);
    timer.end().is_some_and(|end| now >= end)
}
