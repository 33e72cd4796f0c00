//! What a link and the server say to each other inside the encrypted channel.
//!
//! Messages are encoded with postcard, which numbers variants and fields by position. Released
//! links must keep working, so only ever append a variant, and never change one.

use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Cause, RoomsToLink, RoomsToServer, SavesToLink, SavesToServer, StartToLink, StartToServer, View,
};
use crate::language::{Phrase, phrase};
use crate::wire::beacon::Description;

/// How often each side sends a ping.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// A connection that delivers nothing for this long counts as cut.
pub const SILENCE_MAX: Duration = Duration::from_secs(6);
/// TCP segments of this size fit the packets of tunnels too, where larger ones may vanish without a word.
pub const SEGMENT_BYTES_MAX: u32 = 1200;
/// The most bytes of frames, or of a file, in one message.
pub const CHUNK_BYTES_MAX: usize = 32 << 10;
/// The most frames that a link sends beyond those that the server has acknowledged.
pub const UPSTREAM_WINDOW_FRAMES: u64 = 1024;
/// The most frames that the server sends beyond those that the link has acknowledged. A town of 1 MB fits.
pub const DOWNSTREAM_WINDOW_FRAMES: u64 = 8192;
/// The most towns, and the most saves, that a link lists.
pub const LISTED_FILES_MAX: usize = 200;
/// The longest ticket that a link sends and a server reads.
pub const TICKET_BYTES_MAX: usize = 8 << 10;

/// A place in the server's output log: the number of entries before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(pub u64);

/// How many frames a game has sent since it connected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FrameCount(pub u64);

/// A random secret that lives in one run of a link and names one stay at the table.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResumeToken(pub [u8; 16]);

/// A password or ticket. It prints as nothing, so it cannot reach a log.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(
    /// The text itself.
    pub String,
);

impl fmt::Debug for ResumeToken {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ResumeToken(..)")
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// The CRC-32 of the rows of each catalog file. Bytes after the last row do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CatalogSums {
    pub buildings: u32,
    pub objects: u32,
}

/// What a link finds in the player's game folder. Names have no folder or extension.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installation {
    /// `None` if the link has no game folder.
    pub catalog: Option<CatalogSums>,
    /// The `.NET` files in `gamedata/cities`.
    pub towns: Vec<String>,
    /// The `.SRV` files in `gamedata/network`.
    pub saves: Vec<String>,
}

/// The way through its menus by which a game has connected (client.md, section 1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum JoinedBy {
    #[default]
    Unknown,
    /// The server list, so it knows a player count and says when it is ready.
    List,
    /// A typed address or the command line.
    Address,
}

/// What a link knows about the game that has just connected to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Joining {
    pub by: JoinedBy,
    /// This run of the game has loaded a save, so it would not upload the town of a new game.
    pub has_stale_upload: bool,
}

/// A file that the server may ask a link for. There are no others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GameFile {
    BuildingTypes,
    ObjectTypes,
    Town(String),
}

/// The small public number by which players know each other. It outlives connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerNumber(pub u32);

impl fmt::Display for PlayerNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// What happened to a player's connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PlayerEventKind {
    /// The player joined the lobby.
    Connected,
    /// The player is back in a held seat.
    Reconnected,
    /// The connection was lost, and the seat is held.
    TemporarilyDisconnected,
    /// The player is gone for good.
    PermanentlyDisconnected,
}

// This is also a link message, so a field that is added here needs `#[serde(skip)]`.
/// A change in a player's connection. It prints as a sentence for players.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerEvent {
    /// What happened.
    pub kind: PlayerEventKind,
    /// To whom.
    pub player: PlayerNumber,
    /// The player's name in the lobby.
    pub name: String,
}

impl PlayerEvent {
    pub(crate) fn phrase(&self) -> Phrase {
        let (name, number) = (&self.name, self.player.0);
        match self.kind {
            PlayerEventKind::Connected => phrase!("chat-player-connected", name, number),
            PlayerEventKind::Reconnected => phrase!("chat-player-reconnected", name, number),
            PlayerEventKind::TemporarilyDisconnected => phrase!("chat-player-away", name, number),
            PlayerEventKind::PermanentlyDisconnected => phrase!("chat-player-gone", name, number),
        }
    }
}

impl fmt::Display for PlayerEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.phrase().fmt(formatter)
    }
}

/// Why the server closes a link's connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parting {
    /// The password or ticket failed, or the player is banned. The same greeting will fail again.
    Refused,
    /// The server cannot take the link now. Any seat is still held; dial again after a pause.
    TryLater,
    /// The link has no seat any more. It delivers what it holds, closes the game's socket and greets anew.
    Unseated,
}

/// From a link to the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToServer<'a> {
    /// The first message of a link whose game is not connected.
    Greet {
        password: Option<Secret>,
        ticket: Option<Secret>,
        installation: Installation,
    },
    /// The first message of a link whose game is connected.
    Resume {
        token: ResumeToken,
        /// The `through` of the last [`ToLink::Frames`] that arrived.
        received: Position,
        /// The highest `stored` that the server has reported.
        stored: FrameCount,
    },
    /// The game has connected. Its frames follow, counted from zero.
    Open {
        token: ResumeToken,
    },
    /// Whole frames, back to back. With no frames it is a plain acknowledgement.
    Frames {
        /// The `through` of the last [`ToLink::Frames`] that is wholly written to the game's socket.
        written: Position,
        #[serde(serialize_with = "as_bytes")]
        frames: &'a [u8],
    },
    /// The game has closed its socket, and all its frames have been sent.
    GameClosed,
    /// The game folder has changed.
    Installed(Installation),
    /// The next piece of the file that was asked for. A file that ends empty is missing.
    FileChunk {
        #[serde(serialize_with = "as_bytes")]
        bytes: &'a [u8],
        last: bool,
    },
    Ping(u32),
    Pong(u32),
    /// Follows [`ToServer::Open`], ahead of the game's first frame.
    Joining(Joining),
    Saves(SavesToServer),
    /// A command that the player has typed into the link. It is answered with [`ToLink::Notice`].
    Command(String),
    /// The code of the player's language. It goes ahead of the first message, and again when it changes.
    Language(String),
    Rooms(RoomsToServer),
    /// An admitted link asks for [`ToLink::View`], for as long as this connection lasts.
    Watch,
    Start(StartToServer),
}

/// From the server to a link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToLink<'a> {
    /// The link is admitted and may open a seat.
    Welcome {
        server_name: String,
        /// The pace for writing to the game's socket; `None` lifts the limit.
        frames_per_second: Option<NonZeroU32>,
    },
    /// The seat is the link's again. It sends its game's frames from `stored` on.
    Resumed {
        stored: FrameCount,
    },
    /// The lobby to announce to the game, or `None` while a game is running.
    Offer(Option<Description>),
    /// Whole frames, back to back. With no frames it is a plain acknowledgement.
    Frames {
        /// How many of the game's frames the server has made safe.
        stored: FrameCount,
        /// The log position after these frames.
        through: Position,
        #[serde(serialize_with = "as_bytes")]
        frames: &'a [u8],
    },
    /// Asks for a file. Files are asked for one at a time.
    Fetch(GameFile),
    Event(PlayerEvent),
    /// A line for the player's console.
    Notice(String),
    /// The last message of a connection.
    Part {
        kind: Parting,
        reason: String,
    },
    Ping(u32),
    Pong(u32),
    Saves(SavesToLink),
    /// Goes ahead of [`ToLink::Part`], to a link that has named its language.
    Cause(Cause),
    Rooms(RoomsToLink),
    View(View),
    Start(StartToLink),
}

/// The same encoding as serde's own for a slice, in one copy in place of one call for each byte.
pub(super) fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
