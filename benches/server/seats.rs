//! The one client that every contestant is measured with: all seats on one thread.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use gildehall::wire::system::SystemKind;
use gildehall::wire::{Frame, FrameType, Seat, Sequence, start};
use mio::{Events, Interest, Poll, Token};

use crate::client::Client;
use crate::common::dialect::{Dialect, Topic};
use crate::common::{PATIENCE, microseconds};

const SENDER_OFFSET: usize = 3;
const TOPIC: Topic = Topic(0);

struct Connection {
    stream: mio::net::TcpStream,
    input: Vec<u8>,
    filled: usize,
    out: Vec<u8>,
    /// Where this seat is in the mix.
    next: usize,
    in_flight: usize,
}

pub struct Seats {
    dialect: Dialect,
    poll: Poll,
    events: Events,
    connections: Vec<Connection>,
    /// Each seat's own copy of the mix, ready to send.
    requests: Vec<Vec<Vec<u8>>>,
}

/// Takes players through the lobby, and has the host upload `town`.
pub fn upload(addresses: &[SocketAddr], town: &[u8]) -> Vec<Client> {
    let mut clients: Vec<Client> = addresses.iter().map(|address| Client::join(*address, "Bench")).collect();
    clients.iter_mut().for_each(Client::get_ready);
    clients[0].until(|frame| frame.frame_type() == FrameType::START_FLAGS);
    start::transfer(town).for_each(|frame| clients[0].send(frame));
    clients
}

pub fn download(client: &mut Client) {
    let size = client.until(|frame| frame.frame_type() == FrameType::STATE_SIZE).get(start::TOTAL_BYTES);
    for _ in 0..size as usize / start::BLOCK_BYTES {
        client.until(|frame| frame.frame_type() == FrameType::STATE_BLOCK);
    }
}

impl Seats {
    /// Starts a game, with its clock running.
    pub fn playing(addresses: &[SocketAddr], town: &[u8], mix: &[Frame]) -> Self {
        let mut clients = upload(addresses, town);
        for client in &mut clients {
            download(client);
            client.send(SystemKind::DAY_READY.to_frame(0));
        }
        for client in &mut clients {
            client.until(|frame| frame.frame_type() == FrameType::GAME_TIME);
        }
        Self::new(Dialect::Frames, clients.into_iter().map(|client| client.stream).collect(), mix)
    }

    pub fn subscribed(dialect: Dialect, address: SocketAddr, count: usize, mix: &[Frame]) -> Self {
        let seats = Self::new(dialect, (0..count).map(|_| dialect.subscribe(address, TOPIC)).collect(), mix);
        // The bare relay does not say when it has accepted a connection.
        std::thread::sleep(Duration::from_millis(100));
        seats
    }

    fn new(dialect: Dialect, streams: Vec<TcpStream>, mix: &[Frame]) -> Self {
        let poll = Poll::new().unwrap();
        let encode = |seat: Seat| {
            let request = |(frame, sequence): (&Frame, u32)| {
                let (mut frame, mut bytes) = (frame.as_request(Sequence(sequence)), Vec::new());
                frame.set_sender(seat);
                dialect.publish(TOPIC, frame.wire_bytes(), &mut bytes);
                bytes
            };
            mix.iter().zip(1..).map(request).collect()
        };
        let requests = Seat::all().take(streams.len()).map(encode).collect();
        let adopt = |(index, stream): (usize, TcpStream)| {
            stream.set_nodelay(true).and_then(|()| stream.set_nonblocking(true)).unwrap();
            let mut stream = mio::net::TcpStream::from_std(stream);
            poll.registry().register(&mut stream, Token(index), Interest::READABLE).unwrap();
            Connection {
                stream,
                input: vec![0; 256 << 10],
                filled: 0,
                out: Vec::new(),
                next: index * mix.len() / 8,
                in_flight: 0,
            }
        };
        let connections = streams.into_iter().enumerate().map(adopt).collect();
        Self { dialect, poll, events: Events::with_capacity(16), connections, requests }
    }

    /// The microseconds that each of `count` commands takes until all seats have it.
    pub fn one_at_a_time(&mut self, count: usize) -> Vec<f64> {
        let seats = self.connections.len();
        let time_one = |command: usize| {
            let start = Instant::now();
            self.send(command % seats, 1);
            let mut delivered = 0;
            while delivered < seats {
                delivered += self.receive();
            }
            microseconds(start.elapsed())
        };
        (0..count).map(time_one).collect()
    }

    /// Sends `count` commands with up to `window` of each seat's in flight, and waits for all their deliveries.
    pub fn stream(&mut self, count: usize, window: usize) {
        let (mut unsent, mut undelivered) = (count, count * self.connections.len());
        while undelivered > 0 {
            for seat in 0..self.connections.len() {
                let room = (window - self.connections[seat].in_flight).min(unsent);
                self.send(seat, room);
                unsent -= room;
            }
            undelivered -= self.receive();
        }
    }

    fn send(&mut self, seat: usize, count: usize) {
        let (connection, requests) = (&mut self.connections[seat], &self.requests[seat]);
        for _ in 0..count {
            connection.next = (connection.next + 1) % requests.len();
            connection.out.extend_from_slice(&requests[connection.next]);
        }
        connection.in_flight += count;
        // A window is far smaller than a socket's buffer.
        connection.stream.write_all(&connection.out).unwrap();
        connection.out.clear();
    }

    /// Waits for frames, and returns how many of the seats' own were delivered.
    fn receive(&mut self) -> usize {
        crate::common::wait(&mut self.poll, &mut self.events, Some(PATIENCE));
        assert!(!self.events.is_empty(), "the server has stopped answering");
        self.events
            .iter()
            .map(|event| self.connections[event.token().0].read(self.dialect, event.token().0))
            .sum()
    }
}

impl Connection {
    fn read(&mut self, dialect: Dialect, seat: usize) -> usize {
        let mut delivered = 0;
        loop {
            let room = self.input.len() - self.filled;
            let length = match self.stream.read(&mut self.input[self.filled..]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return delivered,
                length => length.unwrap(),
            };
            assert!(length > 0, "the server has closed a connection");
            let end = self.filled + length;
            let mut bytes = &self.input[..end];
            while let Some(frame) = dialect.next_frame(&mut bytes, &mut self.out) {
                assert!(FrameType(frame[0]) != FrameType::REJECTED, "a command of the mix was rejected");
                delivered += usize::from(Seat::new(frame[SENDER_OFFSET]).is_some());
                self.in_flight -= usize::from(usize::from(frame[SENDER_OFFSET]) == seat);
            }
            self.filled = bytes.len();
            self.input.copy_within(end - self.filled..end, 0);
            if length < room {
                return delivered;
            }
        }
    }
}
