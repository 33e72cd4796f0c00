//! A non-blocking stream that remembers what it is ready for, since mio reports only changes.

use std::io::{self, ErrorKind, Read, Write};

use mio::event::Event;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};

pub(super) struct Socket {
    stream: TcpStream,
    is_connected: bool,
    is_readable: bool,
    is_writable: bool,
}

impl Socket {
    /// Takes an accepted stream, or one that is still connecting.
    pub(super) fn new(mut stream: TcpStream, registry: &Registry, token: Token) -> io::Result<Self> {
        registry.register(&mut stream, token, Interest::READABLE | Interest::WRITABLE)?;
        Ok(Self { stream, is_connected: false, is_readable: false, is_writable: false })
    }

    pub(super) fn note(&mut self, event: &Event) -> io::Result<()> {
        if !self.is_connected {
            if let Some(error) = self.stream.take_error()? {
                return Err(error);
            }
            match self.stream.peer_addr() {
                Err(error) if error.kind() == ErrorKind::NotConnected && !event.is_read_closed() => {
                    return Ok(());
                }
                peer => peer?,
            };
            // Windows takes this option only once the stream is connected.
            self.stream.set_nodelay(true)?;
            self.is_connected = true;
        }
        self.is_readable |= event.is_readable() || event.is_read_closed() || event.is_error();
        self.is_writable |= event.is_writable() || event.is_write_closed() || event.is_error();
        Ok(())
    }

    pub(super) fn is_readable(&self) -> bool {
        self.is_readable
    }

    /// One read, which is empty if nothing has arrived. The end of the stream is an error.
    pub(super) fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        if !self.is_readable {
            return Ok(&[]);
        }
        match self.stream.read(buffer) {
            Ok(0) => Err(io::Error::other("it closed the connection")),
            result => Ok(buffer.get(..settle(result, &mut self.is_readable)?).unwrap_or_default()),
        }
    }

    /// One write. Returns how much the socket took.
    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while self.is_writable && !bytes.is_empty() {
            match self.stream.write(bytes) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return settle(result, &mut self.is_writable),
            }
        }
        Ok(0)
    }
}

fn settle(result: io::Result<usize>, is_ready: &mut bool) -> io::Result<usize> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => {
            *is_ready = false;
            Ok(0)
        }
        Err(error) if error.kind() == ErrorKind::Interrupted => Ok(0),
        result => result,
    }
}
