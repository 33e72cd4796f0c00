//! Why a frame goes back to its sender.

use crate::world::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("the game has no such frame type")]
    UnknownType,
    #[error("a player may not send this during play")]
    NotForPlayers,
    #[error("there is no such order")]
    UnknownOrder,
    #[error("its entries run past the end of the frame")]
    Overlong,
    #[error("an entry has a negative count, or a width other than 1, 2 or 4")]
    BadEntry,
    #[error("it would write outside the record")]
    OutsideRecord,
    #[error(transparent)]
    Rule(#[from] Refusal),
}

impl Rejection {
    /// Whether the frame would have corrupted the memory of the other players' games.
    /// No unmodified game is known to send one, so it is worth a line in the log.
    pub fn is_unsafe_write(self) -> bool {
        matches!(self, Self::Overlong | Self::BadEntry | Self::OutsideRecord)
    }
}
