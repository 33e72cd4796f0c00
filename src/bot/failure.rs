//! What a scripted player gives up over.

use crate::commands::{Rejection, Stamp};
use crate::wire::{Frame, GameTime, Sequence};

/// The most frames that the game takes in one poll (client.md, section 7).
pub const POLL_FRAMES_MAX: usize = 8192;

/// Something that would have hung, crashed or silently misled the real game.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("the answer to the hello is not a game server's: {0:?}")]
    BadHello(Box<Frame>),
    #[error("the server did not let it join: the lobby is full{}", said(.chat))]
    JoinRefused { chat: String },
    #[error("the server did not let it get ready{}", said(.chat))]
    ReadyRefused { chat: String },
    #[error("the connection closed while it was waiting for {waiting_for}{}", said(.chat))]
    Closed { waiting_for: String, chat: String },
    #[error("one poll brought {0} frames, and the game's pool holds {POLL_FRAMES_MAX}")]
    PoolOverflow(usize),
    #[error("request {} was answered twice, or was never sent", .0.0)]
    UnexpectedAnswer(Sequence),
    #[error("request {} was answered before request {}", .answered.0, .skipped.0)]
    AnswerOutOfOrder { answered: Sequence, skipped: Sequence },
    #[error("the server rejected a frame that the game cannot do without: {0:?}")]
    VitalRequestRejected(Box<Frame>),
    #[error("the tick for {expected} was due, and the one for {received} came")]
    WrongTick { expected: GameTime, received: GameTime },
    #[error("{rule}: {frame:?}")]
    BrokenRule { rule: &'static str, frame: Box<Frame> },
    #[error("cannot load the town: {0}")]
    BadTown(String),
    #[error("cannot use the save: {0}")]
    BadSave(String),
    #[error("the server accepted \"{command}\", which fails in this player's world ({cause}): {frame:?}")]
    CommandFails { command: &'static str, cause: Rejection, frame: Box<Frame> },
    #[error("the server stamped \"{command}\" with {}, and this player's {} is {}", .stamp.theirs, .stamp.counter, .stamp.ours)]
    CounterDiffers { command: &'static str, stamp: Stamp },
}

impl Failure {
    pub(super) fn broken(rule: &'static str, frame: &Frame) -> Self {
        Self::BrokenRule { rule, frame: Box::new(*frame) }
    }
}

/// Fails with `rule` unless it holds for `frame`.
pub(super) fn require(holds: bool, rule: &'static str, frame: &Frame) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::broken(rule, frame)) }
}

fn said(chat: &str) -> String {
    if chat.is_empty() { String::new() } else { format!(" (last in the lobby's chat: \"{chat}\")") }
}
