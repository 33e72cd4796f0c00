//! One connection to the console or the status page. It holds one request and one reply at a time.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Shutdown};
use std::time::{Duration, Instant};

use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use socket2::{SockRef, TcpKeepalive};

use crate::admin::rcon::Console;
use crate::admin::{http, rcon};

/// To log in or to send a request, and again to take the last reply.
const PATIENCE: Duration = Duration::from_secs(5);
/// A console may stay idle for ever, so only the kernel can find out that its client has died.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(super) enum Talk {
    Rcon(Console),
    Http,
    /// Input is read and dropped until the client closes. Closing first, with input unread,
    /// would reset the connection and could lose the last reply.
    Closing,
}

#[derive(Debug)]
pub(super) struct Peer {
    stream: TcpStream,
    pub(super) address: IpAddr,
    pub(super) talk: Talk,
    pub(super) input: Vec<u8>,
    pub(super) output: Vec<u8>,
    pub(super) deadline: Option<Instant>,
    /// Whether another turn could get further without a new event.
    pub(super) is_due: bool,
    is_drained: bool,
    has_hung_up: bool,
}

impl Peer {
    pub(super) fn new(
        mut stream: TcpStream,
        address: IpAddr,
        talk: Talk,
        registry: &Registry,
        token: Token,
        now: Instant,
    ) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        SockRef::from(&stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE_AFTER))?;
        registry.register(&mut stream, token, Interest::READABLE | Interest::WRITABLE)?;
        Ok(Self {
            stream,
            address: address.to_canonical(),
            talk,
            input: Vec::new(),
            output: Vec::new(),
            deadline: Some(now + PATIENCE),
            is_due: true,
            is_drained: false,
            has_hung_up: false,
        })
    }

    /// Writes, then reads once. Returns whether the input may be looked at: a client that does
    /// not take its replies is not listened to.
    pub(super) fn pump(&mut self) -> io::Result<bool> {
        self.flush()?;
        if !self.output.is_empty() {
            self.is_due = false;
            return Ok(false);
        }
        self.read()?;
        if matches!(self.talk, Talk::Closing) {
            self.input.clear();
            self.stream.shutdown(Shutdown::Write)?;
            self.wait_for_input()?;
        }
        Ok(true)
    }

    /// The input holds no whole request. Fails if no more can come.
    pub(super) fn wait_for_input(&mut self) -> io::Result<()> {
        self.is_due = !self.is_drained;
        if self.has_hung_up { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    pub(super) fn close_after_reply(&mut self, now: Instant) {
        self.talk = Talk::Closing;
        self.deadline = Some(now + PATIENCE);
        self.is_due = true;
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        while !self.output.is_empty() {
            match self.stream.write(&self.output) {
                Ok(written) => drop(self.output.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn read(&mut self) -> io::Result<()> {
        let held = self.input.len();
        let bytes_max =
            if matches!(self.talk, Talk::Http) { http::HEAD_BYTES_MAX } else { rcon::PACKET_BYTES_MAX };
        self.is_drained = false;
        // `read_to_end` keeps what it has read when the socket runs dry.
        match (&self.stream).take(bytes_max.saturating_sub(held) as u64).read_to_end(&mut self.input) {
            Ok(_) => self.has_hung_up = self.input.len() < bytes_max,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.is_drained = true,
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
