//! What the link tells the player.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::{Invite, UploadFile};
use crate::language::{Phrase, phrase};
use crate::protocol::{ChannelError, Fingerprint, PlayerEvent, Reason};
use crate::wire::beacon::Description;
use crate::wire::text;

const SERVER_TEXT_CHARS_MAX: usize = 500;

/// One line for the console. Whatever the server wrote into it prints as plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    FirstContact(Fingerprint),
    NotRemembered(Phrase),
    Welcome {
        server_name: String,
    },
    Unreachable(Phrase),
    Lobby(Description),
    SaveMissing(String),
    SaveDiffers(String),
    SaveUnsafe(String),
    Saves(SaveNotice),
    /// The game that is connected cannot start this lobby's game.
    Restart(RestartCause),
    /// The same, for a game that may be running and has not connected.
    RestartIfRunning(RestartCause),
    SaveMoved {
        name: String,
        to: PathBuf,
    },
    SaveMovedBack(String),
    SaveNotMoved {
        name: String,
        cause: Phrase,
    },
    NoLobby,
    GameJoined,
    GameLeft,
    HangsLoading,
    HangsSaving,
    GameFoundNoLobby,
    SecondGame,
    GameSentGarbage,
    Interrupted,
    CommandNotSent,
    Restored {
        after: Duration,
    },
    Impostor(ChannelError),
    Busy(Reason),
    Unseated(Reason),
    Unsafe(Phrase),
    Event(PlayerEvent),
    FromServer(String),
    /// The invite of the link's room, which holds its secret.
    Invite(Invite),
}

/// What has happened to the player's files. Each name is that of one of the game's slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SaveNotice {
    Stored(String),
    /// With the server's cause, which names the save.
    Refused(Phrase),
    Fetching(String),
    Placed {
        name: String,
        needs_restart: bool,
    },
    NotPlaced {
        name: String,
        cause: Phrase,
    },
    Copied {
        name: String,
        to: PathBuf,
    },
    NotCopied {
        name: String,
        cause: Phrase,
    },
    TownSupplied {
        from: String,
    },
    TownNotSupplied {
        cause: Phrase,
    },
}

impl SaveNotice {
    pub fn phrase(&self) -> Phrase {
        let town = UploadFile::Town.to_string();
        match self {
            Self::Stored(name) => phrase!("link-save-stored", name),
            Self::Refused(cause) => phrase!("link-save-refused", cause),
            Self::Fetching(name) => phrase!("link-save-fetching", name),
            Self::Placed { name, needs_restart: true } => phrase!("link-save-placed-restart", name),
            Self::Placed { name, needs_restart: false } => phrase!("link-save-placed", name),
            Self::NotPlaced { name, cause } => phrase!("link-save-not-placed", name, cause),
            Self::Copied { name, to } => phrase!("link-save-copied", name, to),
            Self::NotCopied { name, cause } => phrase!("link-save-not-copied", name, cause),
            Self::TownSupplied { from } => phrase!("link-town-supplied", town, from = shown(from)),
            Self::TownNotSupplied { cause } => phrase!("link-town-not-supplied", town, cause),
        }
    }
}

/// Why a run of the game cannot upload the file that starts a game (client.md, section 1).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RestartCause {
    /// The game knows only the files that were there when it started, and those that it has written.
    LateFile(String),
    /// It would upload a file named after that game in place of the town.
    SavedGame,
}

impl RestartCause {
    /// Short, since every line brings the lobby's chat closer to a filler.
    pub(super) fn for_chat(&self) -> Phrase {
        match self {
            Self::LateFile(file) => phrase!("link-chat-late-file", file),
            Self::SavedGame => phrase!("link-chat-saved-game"),
        }
    }

    pub fn phrase(&self) -> Phrase {
        match self {
            Self::LateFile(file) => phrase!("link-late-file", file = shown(file)),
            Self::SavedGame => phrase!("link-saved-game"),
        }
    }
}

impl Notice {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::FirstContact(key) => phrase!("link-first-contact", key = key.to_string()),
            Self::NotRemembered(cause) => phrase!("link-not-remembered", cause),
            Self::Welcome { server_name } => phrase!("link-welcome", server = shown(server_name)),
            Self::Unreachable(cause) => phrase!("link-unreachable", cause),
            Self::Lobby(Description { town, seats, saved: None, .. }) => {
                phrase!("link-lobby-new", seats, town = shown(town))
            }
            Self::Lobby(Description { town, seats, saved: Some(save), .. }) => {
                phrase!("link-lobby-saved", save = shown(&save.name), seats, town = shown(town))
            }
            Self::SaveMissing(name) => phrase!("link-save-missing", name = shown(name)),
            Self::SaveDiffers(name) => phrase!("link-save-differs", name = shown(name)),
            Self::Saves(notice) => notice.phrase(),
            Self::SaveUnsafe(name) => phrase!("link-save-unsafe", name = shown(name)),
            Self::Restart(cause) => phrase!("link-restart", cause = cause.phrase()),
            Self::RestartIfRunning(cause) => phrase!("link-restart-if-running", cause = cause.phrase()),
            Self::SaveMoved { name, to } => phrase!("link-save-moved", name, to),
            Self::SaveMovedBack(name) => phrase!("link-save-moved-back", name),
            Self::SaveNotMoved { name, cause } => phrase!("link-save-not-moved", name, cause),
            Self::NoLobby => phrase!("link-no-lobby"),
            Self::GameJoined => phrase!("link-game-joined"),
            Self::GameLeft => phrase!("link-game-left"),
            Self::HangsLoading => phrase!("link-hangs-loading"),
            Self::HangsSaving => phrase!("link-hangs-saving"),
            Self::GameFoundNoLobby => phrase!("link-game-found-no-lobby"),
            Self::SecondGame => phrase!("link-second-game"),
            Self::GameSentGarbage => phrase!("link-garbage"),
            Self::Interrupted => phrase!("link-interrupted"),
            Self::CommandNotSent => phrase!("link-command-not-sent"),
            Self::Restored { after } => {
                let tenths = after.saturating_add(Duration::from_millis(50)).as_millis() / 100;
                phrase!(
                    "link-restored",
                    seconds = (tenths / 10).to_string(),
                    tenths = (tenths % 10).to_string()
                )
            }
            Self::Impostor(cause) => phrase!("link-impostor", cause = cause.phrase()),
            Self::Busy(reason) => phrase!("link-busy", reason = reason.text.to_sentence()),
            Self::Unseated(reason) => phrase!("link-unseated", reason = reason.text.to_sentence()),
            Self::Unsafe(what) => phrase!("link-unsafe", what),
            Self::Event(event) => phrase!(
                "link-event",
                event = PlayerEvent { name: shown(&event.name), ..event.clone() }.phrase()
            ),
            Self::Invite(invite) => phrase!("rooms-invite", invite = invite.to_string()),
            Self::FromServer(line) => phrase!("link-from-server", line = shown(line)),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.phrase().fmt(formatter)
    }
}

/// Why the link gives up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.phrase())]
pub enum Failure {
    Refused(Reason),
    KeyChanged {
        expected: Fingerprint,
        found: Fingerprint,
    },
    Version(u8),
    /// Something on the player's own computer.
    Local(Phrase),
}

impl Failure {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Refused(reason) => phrase!("link-refused", reason = reason.text.to_sentence()),
            Self::KeyChanged { expected, found } => {
                phrase!("link-key-changed", expected = expected.to_string(), found = found.to_string())
            }
            Self::Version(version) => phrase!("link-version", version),
            Self::Local(sentence) => sentence.clone(),
        }
    }
}

/// Makes the server's words fit for a console.
pub(super) fn shown(server_text: &str) -> String {
    text::printable(&server_text.chars().take(SERVER_TEXT_CHARS_MAX).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_reason_is_a_sentence_of_its_own() {
        for (reason, sentence) in [
            ("too many links are waiting", "Too many links are waiting."),
            ("Überfüllt!", "Überfüllt!"),
            ("über 8", "Über 8."),
        ] {
            let reason = Reason::from(Phrase::verbatim(reason));
            let said = [
                Notice::Busy(reason.clone()).phrase(),
                Notice::Unseated(reason.clone()).phrase(),
                Failure::Refused(reason).phrase(),
            ];
            assert!(said.iter().all(|it| it.to_string().ends_with(&format!(". {sentence}"))), "{said:?}");
        }
    }
}
