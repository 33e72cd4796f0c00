//! One question to the players, and their answers.
//!
//! Invariant: an answer counts only while the player who gave it has the seat and a vote.

use std::time::{Duration, Instant};

use super::company::{Company, Speaker};
use super::holdup::Holdup;
use crate::base::Countdown;
use crate::game::{Game, Proposal, Stage};
use crate::hall::organiser::ClaimNumber;
use crate::language::Phrase;
use crate::protocol::PlayerNumber;
use crate::room::Room;
use crate::wire::{PerSeat, Seat, SeatSet};

const LOSS_TIME: Duration = Duration::from_secs(120);
const SKIP_TIME: Duration = Duration::from_secs(20);
const VOTE_TIME: Duration = Duration::from_secs(60);
/// In play the chat fades after a few seconds.
const REPEAT_AFTER: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    /// Back to the last save, for the loss of these seats.
    GoBack(SeatSet),
    Stop,
    StopUnsaved,
    Kick(PlayerNumber),
    Skip(Holdup),
    /// A command that changes the lobby, as it was typed.
    Lobby(Speaker, String),
    Claim {
        claim: ClaimNumber,
        question: Phrase,
    },
}

impl Motion {
    pub(super) fn of(proposal: Proposal, game: &Game) -> Self {
        match proposal {
            Proposal::Stop => Self::Stop,
            Proposal::StopUnsaved => Self::StopUnsaved,
            Proposal::Kick(seat) => Self::Kick(game.number_of(seat)),
        }
    }

    /// What the journal keeps of it. The other motions follow from the game, or end with a lobby.
    pub(super) fn proposal(&self, game: &Game) -> Option<Proposal> {
        match self {
            _ if game.stage() != Stage::Playing => None,
            Self::Stop => Some(Proposal::Stop),
            Self::StopUnsaved => Some(Proposal::StopUnsaved),
            Self::Kick(player) => game.seat_of(*player).map(Proposal::Kick),
            Self::GoBack(_) | Self::Skip(_) | Self::Lobby(..) | Self::Claim { .. } => None,
        }
    }

    /// Nobody votes on their own case.
    pub(super) fn voters(&self, company: &Company, game: &Game) -> SeatSet {
        company.voters.without(match self {
            Self::Kick(player) => game.seat_of(*player).into_iter().collect(),
            Self::Skip(holdup) => holdup.seats(),
            _ => SeatSet::NONE,
        })
    }

    /// One player's word against another's removes nobody.
    pub(super) fn yes_min(&self, company: &Company, game: &Game) -> u8 {
        if matches!(self, Self::Kick(_)) && self.voters(company, game) != company.voters { 2 } else { 1 }
    }

    /// Whether those who have answered decide it once the time is up. Else it needs most of all voters.
    fn ignores_silence(&self) -> bool {
        matches!(self, Self::GoBack(_) | Self::Stop | Self::StopUnsaved | Self::Skip(_))
    }

    pub(super) fn is_moot(&self, room: &Room) -> bool {
        let game = room.game();
        match self {
            Self::GoBack(lost) => *lost != game.lost(),
            Self::Stop => game.parting().is_some_and(|parting| parting.is_everybody),
            Self::Kick(player) => game.seat_of(*player).is_none(),
            Self::Skip(holdup) => !Holdup::of(room).is_some_and(|now| now.continues(*holdup)),
            Self::Lobby(speaker, _) => speaker.seat(game).is_none(),
            Self::StopUnsaved | Self::Claim { .. } => false,
        }
    }
}

#[derive(Debug)]
pub(super) struct Vote {
    motion: Motion,
    answers: PerSeat<Option<(PlayerNumber, bool)>>,
    countdown: Countdown,
    /// When it was last put, and to whom. `None` while it is yet to be put.
    put: Option<Putting>,
}

#[derive(Clone, Copy, Debug)]
struct Putting {
    at: Instant,
    to: SeatSet,
    could_type: bool,
}

impl Vote {
    pub(super) fn new(motion: Motion) -> Self {
        let limit = match motion {
            Motion::GoBack(_) => LOSS_TIME,
            Motion::Skip(_) => SKIP_TIME,
            _ => VOTE_TIME,
        };
        Self { motion, answers: PerSeat::default(), countdown: Countdown::new(limit), put: None }
    }

    pub(super) fn motion(&self) -> &Motion {
        &self.motion
    }

    pub(super) fn into_motion(self) -> Motion {
        self.motion
    }

    /// Says whether the answer is news.
    pub(super) fn answer(&mut self, seat: Seat, is_yes: bool, game: &Game) -> bool {
        let answer = (game.number_of(seat), is_yes);
        self.answers[seat].replace(answer) != Some(answer)
    }

    pub(super) fn has_been_put(&self) -> bool {
        self.put.is_some()
    }

    pub(super) fn time_left(&self, now: Instant) -> Duration {
        self.countdown.left(now)
    }

    pub(super) fn lengthen(&mut self, time: Duration) {
        self.countdown.lengthen(time);
        self.put = None;
    }

    /// Another vote goes first.
    pub(super) fn suspend(&mut self, now: Instant) {
        self.countdown.run(false, now);
        self.put = None;
    }

    /// Lets the time run while somebody could answer, and returns those to whom the question is to be put now.
    pub(super) fn advance(&mut self, company: &Company, room: &Room, now: Instant) -> SeatSet {
        let game = room.game();
        let listeners = self.motion.voters(company, game).without(room.held());
        // Silence lets the computer have a dynasty, so it counts only while everybody could speak.
        let is_hindered = !room.held().is_empty() || game.is_paused() || !game.can_type();
        let is_held_up = is_hindered && matches!(self.motion, Motion::GoBack(_));
        self.countdown.run(!listeners.is_empty() && !is_held_up, now);
        let is_stale = |put: &Putting| {
            game.stage() == Stage::Playing
                && (now >= put.at + REPEAT_AFTER || game.can_type() && !put.could_type)
        };
        let put = self.put.filter(|put| !is_stale(put));
        self.put =
            Some(Putting { at: put.map_or(now, |put| put.at), to: listeners, could_type: game.can_type() });
        listeners.without(put.map_or(SeatSet::NONE, |put| put.to))
    }

    pub(super) fn saying(&self, is_yes: bool, voters: SeatSet, game: &Game) -> SeatSet {
        voters.iter().filter(|&seat| self.answers[seat] == Some((game.number_of(seat), is_yes))).collect()
    }

    /// Whether it has passed, once that is settled.
    pub(super) fn outcome(&self, company: &Company, game: &Game, now: Instant) -> Option<bool> {
        let voters = self.motion.voters(company, game);
        let (yes, no) = (self.saying(true, voters, game), self.saying(false, voters, game));
        let has_owner = |seats: SeatSet| seats.without(company.owners) != seats;
        if has_owner(yes) || has_owner(no) {
            Some(has_owner(yes))
        } else if yes.len() * 2 > voters.len() && yes.len() >= self.motion.yes_min(company, game) {
            Some(true)
        } else if !no.is_empty() && no.len() * 2 >= voters.len() {
            Some(false)
        } else {
            self.time_left(now).is_zero().then(|| self.motion.ignores_silence() && yes.len() > no.len())
        }
    }

    pub(super) fn deadline(&self, game: &Game) -> Option<Instant> {
        let repeat = self.put.filter(|_| game.stage() == Stage::Playing).map(|put| put.at + REPEAT_AFTER);
        self.countdown.end().into_iter().chain(repeat).min()
    }
}
