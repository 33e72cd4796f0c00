//! What an operator, or the host through lobby chat, can make a game do.

use super::state::Phase;
use super::{Game, GameEvent, Plan, Speed, Town};
use crate::wire::lobby::{self, CHAT_BYTES, LobbyCommand};
use crate::wire::system::{SaveSlot, SystemKind};
use crate::wire::{SEATS_MAX, Seat, SeatSet, chat, text};
use crate::world::Id;

/// Sets the server's lines apart, since the lobby shows each under a player's name.
const LOBBY_PREFIX: &[u8] = b"* ";

/// Why an order cannot be carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("that is only possible in the lobby")]
    NotInLobby,
    #[error("that is only possible while a game is being played")]
    NotPlaying,
    #[error("this lobby continues a saved game, which fixes its town and its players")]
    Resuming,
    #[error("the number of seats must be from {0} to {SEATS_MAX}")]
    SeatCount(u8),
    #[error("that town cannot be played: {0}")]
    BadTown(String),
}

impl Game {
    /// Shows `message` in the chat of the given seats. Between lobby and play a client has no chat to show it in.
    pub fn say(&mut self, to: SeatSet, message: &str) {
        let to = to.without(self.gone()).iter().filter(|&seat| self.table.joined().contains(seat));
        let to: SeatSet = to.collect();
        match self.progress.phase {
            Phase::Lobby => {
                for line in text::chat_lines(message, CHAT_BYTES - LOBBY_PREFIX.len() - 1) {
                    let line = text::terminated(&[LOBBY_PREFIX, &line].concat());
                    let frame = LobbyCommand::CHAT.to_frame().with(lobby::CHAT_TEXT, line);
                    for seat in to.iter() {
                        self.log.originate(
                            frame.with(lobby::SUBJECT, self.connection_id(seat)),
                            SeatSet::only(seat),
                        );
                    }
                }
            }
            Phase::Play => {
                let mut persons = to.iter().filter_map(|seat| self.table.person_of(seat));
                let recipients = std::array::from_fn(|_| persons.next().unwrap_or(Id::NONE).0);
                chat::compose(message, recipients).for_each(|frame| self.log.originate(frame, to));
            }
            Phase::Countdown | Phase::Upload | Phase::Allocation | Phase::Ended => {}
        }
    }

    /// Says something to one player, in the game's chat and on their link's console.
    pub fn tell(&mut self, seat: Seat, message: &str) {
        self.say(SeatSet::only(seat), message);
        self.events.push_back(GameEvent::Told { seat, text: message.to_owned() });
    }

    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), Refusal> {
        self.require_play()?;
        self.progress.is_paused = is_paused;
        Ok(())
    }

    pub fn set_speed(&mut self, speed: Speed) -> Result<(), Refusal> {
        self.require_play()?;
        self.progress.speed = speed;
        self.announce(SystemKind::SPEED.to_frame(speed.level().into()));
        Ok(())
    }

    /// Orders a save at the next moment that allows one, and returns its name.
    pub fn request_save(&mut self) -> Result<String, Refusal> {
        self.require_play()?;
        self.progress.save_wanted = Some(SaveSlot::QUICKSAVE);
        Ok(self.slot_for(SaveSlot::QUICKSAVE).file_name())
    }

    /// Changes the player count. Clients that still expect the old one are let out by the closing lists.
    pub fn set_seats(&mut self, seats: u8) -> Result<(), Refusal> {
        self.require_new_game_lobby()?;
        let fewest = self.table.joined().len().max(1);
        if seats < fewest || usize::from(seats) > SEATS_MAX {
            return Err(Refusal::SeatCount(fewest));
        }
        self.has_raised_seats |= seats > self.table.seats;
        self.table.seats = seats;
        if self.has_raised_seats {
            self.repeat_readiness();
        }
        Ok(())
    }

    /// Chooses the town of this lobby. One without a file is fetched from a player's link.
    pub fn set_town(&mut self, town: Town) -> Result<(), Refusal> {
        self.require_new_game_lobby()?;
        if let Some(file) = &town.file {
            self.library.check_town(file, self.catalog()).map_err(Refusal::BadTown)?;
        }
        self.plan = Plan::Town(town);
        self.ask_for_town();
        Ok(())
    }

    fn require_play(&self) -> Result<(), Refusal> {
        if self.progress.phase == Phase::Play { Ok(()) } else { Err(Refusal::NotPlaying) }
    }

    fn require_new_game_lobby(&self) -> Result<(), Refusal> {
        match (self.progress.phase, &self.plan) {
            (Phase::Lobby, Plan::Resume(_)) => Err(Refusal::Resuming),
            (Phase::Lobby, _) => Ok(()),
            _ => Err(Refusal::NotInLobby),
        }
    }
}
