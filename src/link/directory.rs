//! Lists a server's rooms and opens one, each in a short connection of its own. The calls block.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::time::{Duration, Instant};

use super::driver::read_ticket;
use super::notice::shown;
use super::{Failure, Invite, StateError, StateFolder};
use crate::language::{Phrase, phrase};
use crate::protocol::{
    Channel, ChannelError, Directory, NotOpened, OpenedRoom, Question, ROOM_NAME_CHARS_MAX, Reason,
    RoomListing, RoomState, RoomsToLink, RoomsToServer, Secret, ToLink, ToServer, Visibility, decode,
};
use crate::wire::text;

const CONNECT_TIME_MAX: Duration = Duration::from_secs(4);
/// Longer than the server gives its authenticator.
const ANSWER_TIME_MAX: Duration = Duration::from_secs(15);

/// Who asks, and whom.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    pub server: &'a Invite,
    pub state: &'a StateFolder,
    pub password: Option<&'a Secret>,
    pub ticket_file: Option<&'a Path>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", self.phrase())]
pub enum DirectoryError {
    State(#[from] StateError),
    Unreachable(Phrase),
    /// As it would end a link: a wrong key, version or password.
    Failed(Failure),
    /// The server is of a release that has one room.
    NoRooms,
    NotOpened(NotOpened),
}

impl DirectoryError {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::State(error) => error.phrase(),
            Self::Unreachable(cause) => phrase!("rooms-unreachable", cause),
            Self::Failed(failure) => failure.phrase(),
            Self::NoRooms => phrase!("rooms-none"),
            Self::NotOpened(cause) => not_opened(*cause),
        }
    }
}

impl From<io::Error> for DirectoryError {
    fn from(error: io::Error) -> Self {
        Self::Unreachable(Phrase::from(&error))
    }
}

impl From<ChannelError> for DirectoryError {
    fn from(error: ChannelError) -> Self {
        match error {
            ChannelError::WrongKey { expected, found } => {
                Self::Failed(Failure::KeyChanged { expected, found })
            }
            ChannelError::Version(version) => Self::Failed(Failure::Version(version)),
            _ => Self::Unreachable(error.phrase()),
        }
    }
}

pub fn not_opened(cause: NotOpened) -> Phrase {
    match cause {
        NotOpened::NotAllowed => phrase!("rooms-not-allowed"),
        NotOpened::ServerIsFull => phrase!("rooms-server-is-full"),
        NotOpened::TooManyOfPlayer(count) => phrase!("rooms-too-many-of-player", count),
        NotOpened::TooManyOfAddress(count) => phrase!("rooms-too-many-of-address", count),
        NotOpened::BadName => phrase!("rooms-bad-name", count = ROOM_NAME_CHARS_MAX),
        NotOpened::NoSpace => phrase!("rooms-no-space"),
        NotOpened::TooFast => phrase!("rooms-too-fast"),
    }
}

/// One line about a room, without its invite.
pub fn describe(room: &RoomListing) -> Phrase {
    let state = match room.state {
        RoomState::Gathering => phrase!("rooms-gathering"),
        RoomState::Empty => phrase!("rooms-empty"),
        RoomState::Playing => phrase!("rooms-playing"),
    };
    let town = if room.town.is_empty() {
        phrase!("rooms-no-town")
    } else {
        Phrase::verbatim(text::printable(&room.town))
    };
    let (name, players, seats) = (text::printable(&room.name), room.players, room.seats);
    phrase!("rooms-row", name, town, players, seats, state, private = room.visibility == Visibility::Private)
}

impl Visit<'_> {
    /// With the main room's invite, whose key is now known. A room's is `Invite { room: listing.code, ..it }`.
    pub fn list(self) -> Result<(Invite, Directory), DirectoryError> {
        match self.ask(Question::List)? {
            (invite, RoomsToLink::Directory(directory)) => Ok((invite, directory)),
            _ => Err(ChannelError::Malformed.into()),
        }
    }

    /// With the new room's invite.
    pub fn open(self, name: &str, visibility: Visibility) -> Result<(Invite, OpenedRoom), DirectoryError> {
        if name.trim().chars().count() > ROOM_NAME_CHARS_MAX {
            return Err(DirectoryError::NotOpened(NotOpened::BadName));
        }
        match self.ask(Question::Open { name: name.trim().to_owned(), visibility })? {
            (invite, RoomsToLink::Opened(room)) => Ok((Invite { room: Some(room.code), ..invite }, room)),
            (_, RoomsToLink::NotOpened(cause)) => Err(DirectoryError::NotOpened(cause)),
            _ => Err(ChannelError::Malformed.into()),
        }
    }

    fn ask(self, question: Question) -> Result<(Invite, RoomsToLink), DirectoryError> {
        let Self { server, state, password, ticket_file } = self;
        let ticket = ticket_file.map(read_ticket).transpose();
        let ticket = ticket.map_err(|cause| DirectoryError::Failed(Failure::Local(cause)))?;
        let password = password.cloned().or_else(|| state.password_for(server));
        let channel = Channel::initiate(&state.key()?, server.fingerprint.or(state.pinned(server)?))?;
        let mut call = Call { socket: connect(server)?, channel, ends_at: Instant::now() + ANSWER_TIME_MAX };
        let mut plain = Vec::new();
        let key = loop {
            call.next(&mut plain)?;
            match call.channel.peer() {
                Some(key) => break key.fingerprint(),
                None => call.receive()?,
            }
        };
        state.pin(server, key)?;
        call.send(&ToServer::Rooms(RoomsToServer::Ask { password, ticket, question }))?;
        // A server that answers this first has skipped the question.
        call.send(&ToServer::Ping(0))?;
        let mut is_understood = false;
        loop {
            while !call.next(&mut plain)? {
                call.receive()?;
            }
            match decode(&plain) {
                Ok(ToLink::Rooms(RoomsToLink::Understood)) => is_understood = true,
                Ok(ToLink::Rooms(answer)) => {
                    return Ok((Invite { fingerprint: Some(key), room: None, ..server.clone() }, answer));
                }
                Ok(ToLink::Pong(_)) if !is_understood => return Err(DirectoryError::NoRooms),
                Ok(ToLink::Part { reason, .. }) => {
                    return Err(DirectoryError::Failed(Failure::Refused(Reason::of_sentence(&shown(
                        &reason,
                    )))));
                }
                Ok(_) | Err(ChannelError::UnknownMessage) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}

fn connect(server: &Invite) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::NotFound.into());
    for address in (server.host.as_str(), server.port).to_socket_addrs()? {
        outcome = outcome.or_else(|_: io::Error| TcpStream::connect_timeout(&address, CONNECT_TIME_MAX));
    }
    outcome.and_then(|socket| socket.set_nodelay(true).map(|()| socket))
}

struct Call {
    socket: TcpStream,
    channel: Channel,
    ends_at: Instant,
}

impl Call {
    fn next(&mut self, plain: &mut Vec<u8>) -> Result<bool, DirectoryError> {
        let mut out = Vec::new();
        let has_message = self.channel.next(&mut out, plain)?;
        self.socket.write_all(&out)?;
        Ok(has_message)
    }

    fn send(&mut self, message: &ToServer<'_>) -> Result<(), DirectoryError> {
        let mut out = Vec::new();
        self.channel.send(message, &mut out)?;
        Ok(self.socket.write_all(&out)?)
    }

    fn receive(&mut self) -> io::Result<()> {
        let left = self.ends_at.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.socket.set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        let mut buffer = [0; 4096];
        match self.socket.read(&mut buffer) {
            Ok(0) => Err(io::ErrorKind::ConnectionAborted.into()),
            Ok(length) => {
                self.channel.push(buffer.get(..length).unwrap_or_default());
                Ok(())
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(io::ErrorKind::TimedOut.into()),
            Err(error) => Err(error),
        }
    }
}
