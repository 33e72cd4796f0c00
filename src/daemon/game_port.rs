//! The game's TCP listener and its connections, in front of a [`Server`].

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr};
use std::time::{Duration, Instant};

use mio::event::Event;
use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Registry, Token};
use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};

use crate::base::{LogLimit, Stream, system};
use crate::gateway::{Connection, Transport};
use crate::protocol::{PREAMBLE, SEGMENT_BYTES_MAX};
use crate::server::Server;

/// Tokens from here on belong to the game port: the listener, then its connections by number.
pub(super) const FIRST_TOKEN: usize = usize::MAX / 2;
/// Fixed, so that the kernel cannot hoard more frames than a client's pool holds (wire.md, section 12).
const SEND_BUFFER_BYTES: usize = 64 << 10;
/// A game is silent for minutes at a barrier, so only probes find one whose PC has vanished there.
/// The system's nine take about as long as the default grace.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(60));
/// How many probes fit into a limit on silence.
const PROBES_PER_LIMIT: u32 = 5;
const READ_BYTES_PER_TURN: usize = 16 << 10;
/// After a restart every link of every room dials at once.
const BACKLOG: i32 = 4096;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
struct Clients {
    by_connection: BTreeMap<Connection, Stream>,
    /// Calls that failed, for the server to hear of in the next turn.
    failed: Vec<(Connection, io::Error)>,
}

#[derive(Debug)]
pub(super) struct GamePort {
    listener: TcpListener,
    /// When to accept next, if anybody may be waiting.
    accept_at: Option<Instant>,
    clients: Clients,
    /// Those that have waited longest come first.
    readable: Vec<Connection>,
    /// Space for those that have had their read, and have more.
    unfinished: Vec<Connection>,
    buffer: Vec<u8>,
    log_limit: LogLimit,
}

impl GamePort {
    /// With no address it listens on all of them, IPv4 and IPv6.
    pub(super) fn bind(address: Option<IpAddr>, port: u16, registry: &Registry) -> io::Result<Self> {
        let mut listener = match address {
            Some(address) => listen((address.to_canonical(), port).into())?,
            None => listen((Ipv6Addr::UNSPECIFIED, port).into())
                .or_else(|_| listen((Ipv4Addr::UNSPECIFIED, port).into()))?,
        };
        if address.is_none_or(|address| !address.is_loopback()) {
            system::limit_segments(&SockRef::from(&listener), SEGMENT_BYTES_MAX);
        }
        registry.register(&mut listener, Token(FIRST_TOKEN), Interest::READABLE)?;
        let buffer = vec![0; READ_BYTES_PER_TURN];
        Ok(Self {
            listener,
            accept_at: None,
            clients: Clients::default(),
            readable: Vec::new(),
            unfinished: Vec::new(),
            buffer,
            log_limit: LogLimit::default(),
        })
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub(super) fn ready(&mut self, event: &Event, server: &mut Server, now: Instant) {
        let connection = Connection(event.token().0.saturating_sub(FIRST_TOKEN) as u64);
        if event.token() == Token(FIRST_TOKEN) {
            self.accept_at.get_or_insert(now);
        } else if let Some(client) = self.clients.by_connection.get_mut(&connection) {
            let (was_readable, was_writable) = (client.is_readable(), client.is_writable());
            client.note(event);
            if client.is_readable() && !was_readable {
                self.readable.push(connection);
            }
            if client.is_writable() && !was_writable {
                server.handle_writable(connection);
            }
        }
    }

    /// When this port has work without a new event.
    pub(super) fn deadline(&self, server: &Server, now: Instant) -> Option<Instant> {
        let has_work = !self.clients.failed.is_empty()
            || self.readable.iter().any(|&connection| server.wants_input(connection));
        if has_work { Some(now) } else { self.accept_at }
    }

    /// Gives each socket one bounded turn.
    pub(super) fn receive(&mut self, server: &mut Server, registry: &Registry, now: Instant) {
        while let Some((connection, error)) = self.clients.failed.pop() {
            server.handle_closed(connection, &error.to_string(), now);
        }
        self.readable.retain(|&connection| {
            let Some(client) = self.clients.by_connection.get_mut(&connection) else { return false };
            if !server.wants_input(connection) {
                return true;
            }
            let is_last = client.has_hung_up();
            match client.read(&mut self.buffer) {
                Ok([]) => {}
                // A link that is kept waiting dials again and again. The attempts that it has given up get no key exchange.
                Ok(bytes) if is_last && bytes.starts_with(&PREAMBLE) && server.is_stranger(connection) => {}
                Ok(bytes) => server.handle_bytes(connection, bytes, now),
                Err(error) => {
                    server.handle_closed(connection, &error.to_string(), now);
                    return false;
                }
            }
            self.unfinished.extend(client.is_readable().then_some(connection));
            false
        });
        self.readable.append(&mut self.unfinished);
        // Newcomers wait in the system's queue, in their order, until the strangers before them are served.
        if self.accept_at.is_some_and(|at| now >= at) {
            self.accept(server, registry, now);
        }
    }

    pub(super) fn transport(&mut self) -> &mut impl Transport {
        &mut self.clients
    }

    #[cold]
    fn accept(&mut self, server: &mut Server, registry: &Registry, now: Instant) {
        for _ in 0..server.connections_wanted() {
            match self.listener.accept() {
                Ok((stream, address)) => self.adopt(stream, address.ip(), server, registry, now),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return self.accept_at = None,
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::ConnectionAborted | io::ErrorKind::Interrupted
                    ) => {}
                Err(error) => {
                    if !(system::is_out_of_descriptors(&error) && server.shed_stranger(now)) {
                        self.log_limit.log(
                            log::Level::Warn,
                            format_args!("cannot accept a connection: {error}"),
                            now,
                        );
                        self.accept_at = Some(now + ACCEPT_RETRY);
                    }
                    return;
                }
            }
        }
    }

    fn adopt(
        &mut self,
        socket: TcpStream,
        address: IpAddr,
        server: &mut Server,
        registry: &Registry,
        now: Instant,
    ) {
        let connection = server.handle_accept(address, now);
        let token = Token(FIRST_TOKEN.saturating_add(connection.0 as usize));
        let prepared = Stream::new(socket, registry, token).and_then(|stream| {
            stream.socket().set_send_buffer_size(SEND_BUFFER_BYTES)?;
            stream.socket().set_tcp_keepalive(&KEEPALIVE)?;
            Ok(stream)
        });
        match prepared {
            Ok(stream) => drop(self.clients.by_connection.insert(connection, stream)),
            Err(error) => server.handle_closed(connection, &error.to_string(), now),
        }
    }
}

impl Drop for GamePort {
    fn drop(&mut self) {
        // A child that another thread is just starting shares the descriptor, and would keep the port.
        let _ = SockRef::from(&self.listener).shutdown(Shutdown::Read);
    }
}

impl Transport for Clients {
    #[inline]
    fn write(&mut self, connection: Connection, bytes: &[u8]) -> usize {
        let Some(client) = self.by_connection.get_mut(&connection) else { return 0 };
        client.write(bytes).unwrap_or_else(|error| {
            self.failed.push((connection, error));
            0
        })
    }

    fn close(&mut self, connection: Connection) {
        self.by_connection.remove(&connection);
    }

    fn acknowledge(&mut self, connection: Connection) {
        if let Some(client) = self.by_connection.get(&connection) {
            system::acknowledge_at_once(&client.socket());
        }
    }

    fn limit_silence(&mut self, connection: Connection, limit: Option<Duration>) {
        let Some(socket) = self.by_connection.get(&connection).map(Stream::socket) else { return };
        let interval = limit.map(|limit| limit / PROBES_PER_LIMIT);
        let probes =
            interval.map_or(KEEPALIVE, |interval| KEEPALIVE.with_time(interval).with_interval(interval));
        // Probes are sent only while nothing else is unacknowledged. The time-out covers both cases.
        let set =
            socket.set_tcp_keepalive(&probes).and_then(|()| system::limit_unacknowledged(&socket, limit));
        self.failed.extend(set.err().map(|error| (connection, error)));
    }
}

pub(super) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    system::allow_rebinding(&socket)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(TcpListener::from_std(socket.into()))
}
