//! How the same frames are published to each kind of server, and found in what it sends.

use std::io::Write;

/// What every message of the one channel starts with, up to its length.
const REDIS_MESSAGE: &[u8] = b">3\r\n$7\r\nmessage\r\n$1\r\ng\r\n$";
const NATS_MESSAGE: &[u8] = b"MSG g 1 ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Frames,
    /// RESP3, in which one connection both publishes and subscribes.
    Redis,
    Nats,
}

impl Dialect {
    /// What subscribes a new connection, and how the answer to that ends.
    pub fn subscription(self) -> (&'static [u8], &'static [u8]) {
        match self {
            Self::Frames => (b"", b""),
            Self::Redis => (b"HELLO 3\r\nSUBSCRIBE g\r\n", b"$1\r\ng\r\n:1\r\n"),
            Self::Nats => (b"CONNECT {\"verbose\":false}\r\nSUB g 1\r\nPING\r\n", b"PONG\r\n"),
        }
    }

    pub fn publish(self, frame: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Frames => return out.extend_from_slice(frame),
            Self::Redis => write!(out, "*3\r\n$7\r\nPUBLISH\r\n$1\r\ng\r\n${}\r\n", frame.len()).unwrap(),
            Self::Nats => write!(out, "PUB g {}\r\n", frame.len()).unwrap(),
        }
        out.extend_from_slice(frame);
        out.extend_from_slice(b"\r\n");
    }

    /// Takes the next frame off `input`, if all of it is there. Answers to the server's pings go to `out`.
    pub fn next_frame<'a>(self, input: &mut &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
        let prefix = match self {
            Self::Frames => return input.split_off(..usize::from(*input.get(1)?)),
            Self::Redis => REDIS_MESSAGE,
            Self::Nats => NATS_MESSAGE,
        };
        while input.first()? != &prefix[0] {
            if take_line(input)? == b"PING" {
                out.extend_from_slice(b"PONG\r\n");
            }
        }
        let mut rest = input.get(prefix.len()..)?;
        let length =
            take_line(&mut rest)?.iter().fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        let frame = rest.split_off(..length + 2)?;
        *input = rest;
        Some(&frame[..length])
    }
}

fn take_line<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    input.split_off(..=end).map(|line| &line[..end - 1])
}
