//! The least that a relay and a UDP responder can do.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use gildehall::wire::FrameReader;
use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};

pub const RELAY: &str = "be-a-bare-relay";
pub const ECHO: &str = "be-a-bare-echo";

const LISTENER: Token = Token(usize::MAX);

struct Client {
    stream: TcpStream,
    reader: FrameReader,
    out: Vec<u8>,
}

/// Copies every frame to every client, with one write for each client and wake-up.
pub fn relay(port: u16) {
    let mut poll = Poll::new().unwrap();
    let mut listener = TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port))).unwrap();
    poll.registry().register(&mut listener, LISTENER, Interest::READABLE).unwrap();
    let (mut events, mut clients) = (Events::with_capacity(64), Vec::<Option<Client>>::new());
    let (mut buffer, mut batch) = (vec![0; 64 << 10], Vec::new());
    loop {
        crate::common::wait(&mut poll, &mut events, None);
        for event in &events {
            if event.token() == LISTENER {
                while let Ok((mut stream, _)) = listener.accept() {
                    stream.set_nodelay(true).unwrap();
                    poll.registry()
                        .register(&mut stream, Token(clients.len()), Interest::READABLE | Interest::WRITABLE)
                        .unwrap();
                    clients.push(Some(Client { stream, reader: FrameReader::default(), out: Vec::new() }));
                }
            } else if event.is_readable() {
                clients[event.token().0].take_if(|client| !read_frames(client, &mut buffer, &mut batch));
            }
        }
        for client in clients.iter_mut().flatten() {
            client.out.extend_from_slice(&batch);
            if !client.out.is_empty() {
                let written = client.stream.write(&client.out).unwrap_or(0);
                client.out.drain(..written);
            }
        }
        batch.clear();
    }
}

/// Says whether the client is still there.
fn read_frames(client: &mut Client, buffer: &mut [u8], batch: &mut Vec<u8>) -> bool {
    loop {
        let length = match client.stream.read(buffer) {
            Ok(0) => return false,
            Ok(length) => length,
            Err(error) => return error.kind() == ErrorKind::WouldBlock,
        };
        let mut bytes = &buffer[..length];
        while let Some(frame) = client.reader.read(&mut bytes).unwrap() {
            batch.extend_from_slice(frame.wire_bytes());
        }
        if length < buffer.len() {
            return true;
        }
    }
}

pub fn echo(port: u16) {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).unwrap();
    // The benchmark takes an open TCP port as the sign that a process is ready.
    let _ready = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).unwrap();
    let mut buffer = [0; 1500];
    while let Ok((length, source)) = socket.recv_from(&mut buffer) {
        let _ = socket.send_to(&buffer[..length], source);
    }
}
