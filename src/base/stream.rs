//! A non-blocking TCP stream that remembers what it is ready for, since mio reports only changes.

use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;

use mio::event::Event;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use socket2::SockRef;

use super::system;

/// Saves the call that would say so. Elsewhere only that call makes mio watch the socket again.
const SHORT_READ_EMPTIES_SOCKET: bool = cfg!(target_os = "linux");

#[derive(Debug)]
pub struct Stream {
    socket: TcpStream,
    is_connecting: bool,
    /// Why connecting failed, for the next read to return.
    failure: Option<io::Error>,
    is_readable: bool,
    is_writable: bool,
    /// The end of the stream is waiting behind the data, and will bring no event of its own.
    has_hung_up: bool,
}

impl Stream {
    /// Takes a socket that is connected.
    pub fn new(socket: TcpStream, registry: &Registry, token: Token) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        Self::register(socket, false, registry, token)
    }

    /// Starts to connect. Until that is done, nothing is read or written.
    pub fn connect(
        address: SocketAddr,
        segment_bytes_max: u32,
        registry: &Registry,
        token: Token,
    ) -> io::Result<Self> {
        let socket = match address.ip().is_loopback() {
            true => TcpStream::connect(address)?,
            false => system::connect(address, segment_bytes_max)?,
        };
        Self::register(socket, true, registry, token)
    }

    fn register(
        mut socket: TcpStream,
        is_connecting: bool,
        registry: &Registry,
        token: Token,
    ) -> io::Result<Self> {
        registry.register(&mut socket, token, Interest::READABLE | Interest::WRITABLE)?;
        let is_writable = !is_connecting;
        Ok(Self { socket, is_connecting, failure: None, is_readable: false, is_writable, has_hung_up: false })
    }

    /// For the socket's options, and to shut it down.
    pub fn socket(&self) -> SockRef<'_> {
        SockRef::from(&self.socket)
    }

    /// Takes the socket off the loop, for a thread that may wait for it.
    pub fn into_blocking(mut self, registry: &Registry) -> io::Result<std::net::TcpStream> {
        registry.deregister(&mut self.socket)?;
        let socket = std::net::TcpStream::from(self.socket);
        socket.set_nonblocking(false).map(|()| socket)
    }

    /// Must be given every event with this stream's token.
    #[inline]
    pub fn note(&mut self, event: &Event) {
        if self.is_connecting {
            match self.finish_connecting(event) {
                Ok(false) => return,
                Ok(true) => self.is_connecting = false,
                Err(error) => {
                    self.failure.get_or_insert(error);
                    self.is_readable = true;
                    return;
                }
            }
        }
        self.has_hung_up |= event.is_read_closed() || event.is_error();
        self.is_readable |= event.is_readable() || self.has_hung_up;
        self.is_writable |= event.is_writable() || event.is_write_closed() || event.is_error();
    }

    fn finish_connecting(&self, event: &Event) -> io::Result<bool> {
        if let Some(error) = self.socket.take_error()? {
            return Err(error);
        }
        match self.socket.peer_addr() {
            Err(error) if error.kind() == ErrorKind::NotConnected && !event.is_read_closed() => Ok(false),
            // Windows takes this option only once the socket is connected.
            peer => peer.and_then(|_| self.socket.set_nodelay(true)).map(|()| true),
        }
    }

    /// Whether a read may get further without a new event.
    pub fn is_readable(&self) -> bool {
        self.is_readable
    }

    /// Has the next read ask the system, although no event has come.
    #[cfg(feature = "link")]
    pub fn look_again(&mut self) {
        self.is_readable = true;
    }

    /// Whether the peer is known to send nothing after what has arrived.
    #[cfg(feature = "server")]
    pub fn has_hung_up(&self) -> bool {
        self.has_hung_up
    }

    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    /// One read, which is empty if nothing has arrived. The end of the stream is [`ErrorKind::UnexpectedEof`].
    #[inline]
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        while self.is_readable && !buffer.is_empty() {
            match self.socket.read(buffer) {
                Ok(0) => return Err(io::Error::new(ErrorKind::UnexpectedEof, "the connection was closed")),
                Ok(length) => {
                    self.is_readable =
                        !SHORT_READ_EMPTIES_SOCKET || length == buffer.len() || self.has_hung_up;
                    return Ok(buffer.get(..length).unwrap_or_default());
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.is_readable = false,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&[])
    }

    /// Writes until the socket is full, and returns how much it took. After an error it takes nothing.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut rest = bytes;
        while self.is_writable && !rest.is_empty() {
            match self.socket.write(rest) {
                Ok(written @ 1..) => rest = rest.get(written..).unwrap_or_default(),
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.is_writable = false,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                failed => {
                    self.is_writable = false;
                    return failed.and(Err(ErrorKind::WriteZero.into()));
                }
            }
        }
        Ok(bytes.len() - rest.len())
    }

    /// Writes what the socket takes of `unsent`, and leaves the rest there.
    pub fn flush(&mut self, unsent: &mut Vec<u8>) -> io::Result<()> {
        self.write(unsent).map(|written| drop(unsent.drain(..written)))
    }
}
