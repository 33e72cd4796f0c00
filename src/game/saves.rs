//! The game's own network save, which the server orders and keeps a note of (client.md, section 8).

use serde::{Deserialize, Serialize};

use super::dispatch::Route;
use super::{Game, GameEvent};
use crate::wire::system::{self, SaveSlot, SystemKind};
use crate::wire::{Frame, FrameType, GameTime, SEATS_MAX, Seat, SeatSet, text};
use crate::world::{Id, person};

/// The first minutes of a day are left to a client that orders the autosave itself.
const AUTOSAVE_FROM: (u16, i32) = (6, 10);
/// A save must not run into the syncs of the day's end.
const SAVE_BEFORE_HOUR: u16 = 22;

/// A save that the players' games have written. It is stored in the saves index and the journal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRecord {
    /// The file's name without folder or extension.
    pub name: String,
    pub town: String,
    pub time: GameTime,
    /// The players whose games wrote it.
    pub players: Vec<String>,
    /// The tokens in the order in which they were relayed.
    pub identity: [u32; SEATS_MAX],
    /// False if a player was already gone for good.
    pub is_complete: bool,
    pub money_factor: Option<i32>,
}

/// A save between its order and its second sync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Saving {
    slot: SaveSlot,
    time: GameTime,
    /// The seats whose token has been relayed, or sent on their behalf.
    heard: SeatSet,
    tokens: Vec<u32>,
}

impl Game {
    pub(super) fn order_autosave(&mut self, time: GameTime) {
        let is_due =
            self.progress.autosaved_day != Some(time.day) && (time.hour, time.minute) >= AUTOSAVE_FROM;
        if self.rules.autosave && is_due && self.may_order_save() {
            self.order_save(SaveSlot::AUTOSAVE);
        }
    }

    #[inline]
    pub(super) fn order_wanted_save(&mut self) {
        if let Some(slot) = self.progress.save_wanted
            && self.may_order_save()
        {
            self.progress.save_wanted = None;
            self.order_save(slot);
        }
    }

    fn may_order_save(&self) -> bool {
        let Some(world) = &self.world else { return false };
        let mut persons = self.progress.present.iter().filter_map(|seat| self.table.person_of(seat));
        self.progress.is_clock_running
            && self.progress.saving.is_none()
            && self.flow.away.is_empty()
            && world.clock().hour < SAVE_BEFORE_HOUR
            && !persons.any(|person| world.is_in_scene(person))
    }

    fn order_save(&mut self, slot: SaveSlot) {
        let slot = self.begin_save(slot);
        let order = SystemKind::SAVE_REQUEST.to_frame(slot.0);
        self.announce(order.with(system::SAVE_TITLE, text::encode(&slot.file_name())));
    }

    /// Requests close together could be merged by some clients and not by others, so only one is relayed.
    pub(super) fn route_save_request(&mut self, frame: &mut Frame) -> Route {
        let slot = SaveSlot(frame.get(system::ARGUMENT));
        let is_second_autosave =
            slot == SaveSlot::AUTOSAVE && self.progress.autosaved_day == self.time().map(|time| time.day);
        if self.progress.saving.is_some() || is_second_autosave {
            return Route::Back(FrameType::GROUP_PASSED);
        }
        let slot = self.begin_save(slot);
        let mut title = frame.get(system::SAVE_TITLE);
        text::defuse(&mut title);
        if text::until_nul(&title).is_empty() {
            title = text::encode(&slot.file_name());
        }
        frame.set(system::ARGUMENT, slot.0);
        frame.set(system::SAVE_TITLE, title);
        Route::Everybody
    }

    /// Returns the slot that is really used.
    fn begin_save(&mut self, wanted: SaveSlot) -> SaveSlot {
        let time = self.time().unwrap_or_default();
        if wanted == SaveSlot::AUTOSAVE {
            self.progress.autosaved_day = Some(time.day);
        }
        let slot = self.slot_for(wanted);
        self.progress.saving = Some(Saving { slot, time, heard: SeatSet::NONE, tokens: Vec::new() });
        slot
    }

    pub(super) fn slot_for(&self, wanted: SaveSlot) -> SaveSlot {
        let last = self.table.last_save.as_ref().or(self.resumed_save());
        let holds_the_last = last.is_some_and(|save| save.is_complete && save.name == wanted.file_name());
        let is_the_servers = matches!(wanted, SaveSlot::AUTOSAVE | SaveSlot::QUICKSAVE);
        if (holds_the_last || is_the_servers) && !self.gone().is_empty() {
            SaveSlot::SHORT_HANDED
        } else if holds_the_last && wanted == SaveSlot::AUTOSAVE {
            SaveSlot::SECOND_AUTOSAVE
        } else {
            wanted
        }
    }

    pub(super) fn note_save_token(&mut self, seat: Seat, frame: &Frame) {
        self.assign_person(seat, Id(frame.get(system::ARGUMENT)));
        if let Some(saving) = &mut self.progress.saving
            && !saving.heard.contains(seat)
        {
            saving.heard.insert(seat);
            saving.tokens.push(frame.get(system::SAVE_TOKEN));
            self.stand_in_during_save();
        }
    }

    /// Clients wait for a token from every player's person, and reset their share count as they send theirs.
    pub(super) fn stand_in_during_save(&mut self) {
        // The first token shows that the first sync is through, and the old tokens are forgotten.
        let Some(mut saving) = self.progress.saving.take_if(|saving| !saving.heard.is_empty()) else {
            return;
        };
        for seat in self.gone().without(saving.heard).iter() {
            saving.heard.insert(seat);
            let is_counted =
                |person: &Id| self.world.as_ref().is_some_and(|world| world.is_family_head(*person));
            if let Some(person) = self.table.person_of(seat).filter(is_counted) {
                self.send_token_for(person, &mut saving);
            }
        }
        // Only now is every seat's person known.
        let has_heard_all = self.progress.present.without(saving.heard).is_empty();
        let unseated = if has_heard_all { self.unseated_players() } else { Vec::new() };
        unseated.iter().for_each(|&person| self.send_token_for(person, &mut saving));
        if has_heard_all && !(self.gone().is_empty() && unseated.is_empty()) {
            self.announce(SystemKind::PLAYER_COUNT.to_frame(self.progress.present.len().into()));
        }
        self.progress.saving = Some(saving);
    }

    /// The persons of players who had left before the save that this game continues.
    fn unseated_players(&self) -> Vec<Id> {
        let Some(world) = self.world.as_ref().filter(|_| self.table.is_saved_game) else { return Vec::new() };
        let humans = world.persons().filter(|&slot| world.get(slot, person::KIND).is_human());
        let is_unseated = |person: &Id| Seat::all().all(|seat| self.table.person_of(seat) != Some(*person));
        humans.map(|slot| world.id_of(slot)).filter(is_unseated).take(SEATS_MAX).collect()
    }

    /// Does nothing if this save has that token already.
    fn send_token_for(&mut self, person: Id, saving: &mut Saving) {
        let token = saving.tokens.first().copied().unwrap_or_default().wrapping_add(person.0.cast_unsigned());
        if !saving.tokens.iter().skip(1).any(|&sent| sent == token) {
            saving.tokens.push(token);
            self.announce(SystemKind::SAVE_TOKEN.to_frame(person.0).with(system::SAVE_TOKEN, token));
        }
    }

    /// Called at each release of the sync barrier. After the one that follows the tokens, the files are written.
    pub(super) fn finish_save(&mut self) {
        let present = self.progress.present;
        let Some(saving) = self.progress.saving.take_if(|saving| present.without(saving.heard).is_empty())
        else {
            return;
        };
        let mut tokens = saving.tokens.into_iter();
        let save = SaveRecord {
            name: saving.slot.file_name(),
            town: self.table.town.clone(),
            time: saving.time,
            players: present.iter().map(|seat| self.name_of(seat)).collect(),
            identity: std::array::from_fn(|_| tokens.next().unwrap_or_default()),
            is_complete: self.gone().is_empty(),
            money_factor: self.table.money_factor,
        };
        self.table.last_save = Some(save.clone());
        self.events.push_back(GameEvent::Saved(save));
    }
}
