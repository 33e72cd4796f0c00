//! The game's side of the hello and the lobby (client.md, section 4).

use super::failure::Failure;
use super::requests::Requests;
use crate::wire::lobby::{self, ConnectionId, LobbyCommand, PlayerRecord, Readiness};
use crate::wire::{Frame, FrameType, SEATS_MAX, hello, text};

/// How much of the lobby's chat is kept, to explain a refusal.
const CHAT_LINES_MAX: usize = 4;

/// How a player learns that the lobby is over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LobbyExit {
    /// By the start order. This works for any player count, and the real game cannot do it.
    #[default]
    StartOrder,
    /// By the game's exit test for this player count, which is 0 after a typed address.
    Count(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Join,
    FirstList,
    SecondList,
    Fetch,
    Watch,
    AskWhy,
    GiveUp,
}

pub(super) struct Lobby {
    exit: LobbyExit,
    next: Next,
    own: PlayerRecord,
    records: Vec<PlayerRecord>,
    listed_count: u32,
    listed: [ConnectionId; SEATS_MAX],
    /// Whether a lobby frame has come since the poll that brought the last list answer.
    is_list_stale: bool,
    has_list_in_this_poll: bool,
    has_pressed_ready: bool,
    chat: Vec<String>,
}

impl Lobby {
    pub(super) fn new(profile: PlayerRecord, exit: LobbyExit) -> Self {
        Self {
            exit,
            next: Next::Join,
            own: profile,
            records: Vec::new(),
            listed_count: 0,
            listed: [ConnectionId::NONE; SEATS_MAX],
            is_list_stale: false,
            has_list_in_this_poll: false,
            has_pressed_ready: false,
            chat: Vec::new(),
        }
    }

    /// The player's own record as last received, which the server may have corrected.
    pub(super) fn own(&self) -> &PlayerRecord {
        &self.own
    }

    pub(super) fn exit(&self) -> LobbyExit {
        self.exit
    }

    pub(super) fn chat(&self) -> String {
        self.chat.join(" ")
    }

    pub(super) fn end_poll(&mut self) {
        self.has_list_in_this_poll = false;
    }

    pub(super) fn take_hello(&mut self, answer: &Frame) -> Result<(), Failure> {
        let id = answer.get(hello::CONNECTION);
        let is_hello =
            answer.frame_type() == FrameType::HELLO && answer.get(hello::MAGIC) == hello::GAME_MAGIC;
        if !is_hello || id == ConnectionId::NONE {
            return Err(Failure::BadHello(Box::new(*answer)));
        }
        self.own = self.own.with(PlayerRecord::ID, id);
        Ok(())
    }

    pub(super) fn take_rejection(&mut self, answer: &Frame) -> Result<(), Failure> {
        match answer.get(lobby::COMMAND) {
            LobbyCommand::JOIN => Err(Failure::JoinRefused { chat: self.chat() }),
            LobbyCommand::READY => {
                self.next = Next::AskWhy;
                Ok(())
            }
            // That player has left since the list was made.
            LobbyCommand::FETCH => Ok(()),
            _ => Err(Failure::VitalRequestRejected(Box::new(*answer))),
        }
    }

    pub(super) fn take(&mut self, frame: &Frame) {
        let subject = frame.get(lobby::SUBJECT);
        self.is_list_stale |= !self.has_list_in_this_poll;
        match frame.get(lobby::COMMAND) {
            LobbyCommand::LIST => {
                self.listed_count = frame.get(lobby::LIST_COUNT);
                self.listed = frame.get(lobby::LIST_IDS);
                if frame.is_answer() {
                    self.is_list_stale = false;
                    self.has_list_in_this_poll = true;
                }
            }
            LobbyCommand::READY => {
                let record = self.record(subject).unwrap_or(PlayerRecord::new(subject));
                self.overwrite(record.with(PlayerRecord::READINESS, frame.get(lobby::READINESS)));
            }
            // The game files a join without looking for the id, so a second mention makes a second record.
            LobbyCommand::JOIN => self.add(frame.get(lobby::RECORD)),
            LobbyCommand::UPDATE | LobbyCommand::FETCH => self.overwrite(frame.get(lobby::RECORD)),
            LobbyCommand::LEAVE => self.records.retain(|record| record.get(PlayerRecord::ID) != subject),
            LobbyCommand::CHAT => {
                self.chat.push(text::decode(&frame.get(lobby::CHAT_TEXT)));
                self.chat.drain(..self.chat.len().saturating_sub(CHAT_LINES_MAX));
            }
            _ => {}
        }
        self.own = self.record(self.own.get(PlayerRecord::ID)).unwrap_or(self.own);
    }

    /// Sends the next request, once the last has its answer. True when the player leaves the lobby.
    pub(super) fn advance(
        &mut self,
        has_start_order: bool,
        requests: &mut Requests,
    ) -> Result<bool, Failure> {
        let list = LobbyCommand::LIST.to_frame();
        match self.next {
            Next::Join => {
                requests.send(LobbyCommand::JOIN.to_frame().with(lobby::RECORD, self.own));
                self.next = Next::FirstList;
            }
            Next::FirstList => {
                requests.send(list);
                self.next = Next::SecondList;
            }
            Next::SecondList => {
                requests.send(list);
                self.next = Next::Fetch;
            }
            Next::Fetch => {
                for id in self.listed.into_iter().filter(|&id| id != ConnectionId::NONE) {
                    requests.send(LobbyCommand::FETCH.to_frame().with(lobby::SUBJECT, id));
                }
                self.is_list_stale = true;
                self.next = Next::Watch;
            }
            Next::Watch if self.is_over(has_start_order) => return Ok(true),
            Next::Watch if self.is_list_stale => requests.send(list),
            Next::Watch if !self.has_pressed_ready => {
                self.has_pressed_ready = true;
                let ready = LobbyCommand::READY.to_frame().with(lobby::READINESS, Readiness::YES);
                requests.send(ready.with(lobby::SUBJECT, self.own.get(PlayerRecord::ID)));
            }
            Next::Watch => {}
            // The server's explanation follows its refusal, so it is in by the answer to one more request.
            Next::AskWhy => {
                requests.send(list);
                self.next = Next::GiveUp;
            }
            Next::GiveUp => return Err(Failure::ReadyRefused { chat: self.chat() }),
        }
        Ok(false)
    }

    fn is_over(&self, has_start_order: bool) -> bool {
        let LobbyExit::Count(target) = self.exit else { return has_start_order };
        let entries = self.listed.into_iter().filter(|&id| id != ConnectionId::NONE);
        let records = entries.filter_map(|id| self.record(id));
        let ready = records.filter(|record| record.get(PlayerRecord::READINESS) == Readiness::YES);
        self.listed_count >= u32::from(target) && ready.count() == usize::from(target)
    }

    fn record(&self, id: ConnectionId) -> Option<PlayerRecord> {
        self.records.iter().copied().find(|record| record.get(PlayerRecord::ID) == id)
    }

    fn add(&mut self, record: PlayerRecord) {
        if self.records.len() < SEATS_MAX {
            self.records.push(record);
        }
    }

    fn overwrite(&mut self, record: PlayerRecord) {
        let id = record.get(PlayerRecord::ID);
        match self.records.iter_mut().find(|known| known.get(PlayerRecord::ID) == id) {
            Some(known) => *known = record,
            None => self.add(record),
        }
    }
}
