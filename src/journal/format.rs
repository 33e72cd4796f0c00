//! A journal's bytes: a versioned header, then CRC-32-framed records.

use std::io::{self, BufRead, Read};

use crate::game::Request;
use crate::game::record::{BadRecord, put};
use crate::session::{Hub, RecordKind};
use crate::wire::{Field, Layout};

pub const MAGIC: [u8; 8] = *b"GHJOURNL";
pub const VERSION: u32 = 1;
pub const FILE_HEADER_BYTES: usize = MAGIC.len() + size_of::<u32>();
/// Above a checkpoint with the largest town, the fullest world and the longest backlog.
const RECORD_BYTES_MAX: usize = 64 << 20;

struct Header;

impl Layout for Header {
    const BYTES: usize = 13;
}

const LENGTH: Field<Header, u32> = Field::at(0);
const TAG: Field<Header, u8> = Field::at(4);
const CONTENT_CRC: Field<Header, u32> = Field::at(5);
/// With a checksum of its own, a damaged length cannot pass for a torn tail.
const HEADER_CRC: Field<Header, u32> = Field::at(9);

/// What a record holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Game(RecordKind),
    /// The server panicked here. It holds the request that was running, if any.
    Crash,
}

const TAGS: [(u8, Content); 5] = [
    (1, Content::Game(RecordKind::Setup)),
    (2, Content::Game(RecordKind::Checkpoint)),
    (3, Content::Game(RecordKind::Step)),
    (4, Content::Game(RecordKind::End)),
    (5, Content::Crash),
];

/// Why a journal cannot be trusted.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("it is not a gildehall journal")]
    Foreign,
    #[error(
        "it has format version {0}, and this release reads version {VERSION}; a newer gildehall may have written it"
    )]
    Version(u32),
    #[error("it is damaged at byte {offset}: {cause}")]
    Damaged { offset: u64, cause: BadRecord },
    #[error("its game has crashed the server {0} times")]
    KeepsCrashing(usize),
    #[error("it cannot be read: {0}")]
    Io(#[from] io::Error),
}

/// Appends the next record that `hub` has for the journal. A set-up starts a new file, and so brings the file's header.
#[inline]
pub fn append_next(hub: &mut Hub, out: &mut Vec<u8>) -> Option<RecordKind> {
    let start = out.len();
    out.resize(start + Header::BYTES, 0);
    let Some(kind) = hub.next_record(out) else {
        out.truncate(start);
        return None;
    };
    seal(Content::Game(kind), out.get_mut(start..)?);
    if kind == RecordKind::Setup {
        out.splice(start..start, MAGIC.into_iter().chain(VERSION.to_le_bytes()));
    }
    Some(kind)
}

pub fn append_crash(running: Option<Request>, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + Header::BYTES, 0);
    put(out, &running);
    seal(Content::Crash, out.get_mut(start..).unwrap_or_default());
}

fn seal(content: Content, record: &mut [u8]) {
    let Some((header, payload)) = record.split_at_mut_checked(Header::BYTES) else { return };
    LENGTH.write(header, u32::try_from(payload.len()).unwrap_or(u32::MAX));
    TAG.write(header, TAGS.iter().find(|(_, known)| *known == content).map_or(0, |(tag, _)| *tag));
    CONTENT_CRC.write(header, crc32fast::hash(payload));
    HEADER_CRC.write(header, header_crc(header));
}

fn header_crc(header: &[u8]) -> u32 {
    crc32fast::hash(header.get(..HEADER_CRC.offset()).unwrap_or_default())
}

/// Reads records one at a time, in constant memory.
#[derive(Debug)]
pub struct Records<R> {
    input: R,
    /// Where the last whole record starts, and where it ends.
    start: u64,
    end: u64,
    payload: Vec<u8>,
}

impl<R: BufRead> Records<R> {
    /// Checks the file's header. A file that ends within it, or turns to zeros there, has no records.
    pub fn open(mut input: R) -> Result<Self, JournalError> {
        let mut header = Vec::new();
        input.by_ref().take(FILE_HEADER_BYTES as u64).read_to_end(&mut header)?;
        let written = header.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        if written <= MAGIC.len()
            && header.iter().take(written).eq(MAGIC.iter().take(written))
            && is_blank(&mut input)?
        {
            return Ok(Self::resume(input, 0));
        }
        if header.iter().zip(MAGIC).any(|(byte, expected)| *byte != expected) {
            return Err(JournalError::Foreign);
        }
        match header
            .get(MAGIC.len()..)
            .and_then(<[u8]>::first_chunk)
            .map(|version| u32::from_le_bytes(*version))
        {
            None => Ok(Self::resume(input, 0)),
            Some(VERSION) => Ok(Self::resume(input, FILE_HEADER_BYTES as u64)),
            Some(other) => Err(JournalError::Version(other)),
        }
    }

    /// Goes on at `offset`, where `input` stands at the start of a record.
    pub fn resume(input: R, offset: u64) -> Self {
        Self { input, start: offset, end: offset, payload: Vec::new() }
    }

    /// The next whole record. `None` is the end of the file, or a torn tail.
    pub fn next_record(&mut self) -> Result<Option<Content>, JournalError> {
        let mut header = [0; Header::BYTES];
        if !read_whole(&mut self.input, &mut header)? {
            return Ok(None);
        }
        let length = LENGTH.read(&header) as usize;
        let content = TAGS.iter().find(|(tag, _)| *tag == TAG.read(&header)).map(|(_, content)| *content);
        let Some(content) =
            content.filter(|_| HEADER_CRC.read(&header) == header_crc(&header) && length <= RECORD_BYTES_MAX)
        else {
            return self.torn_or_damaged("a record's header fails its checksum");
        };
        self.payload.resize(length, 0);
        if !read_whole(&mut self.input, &mut self.payload)? {
            return Ok(None);
        }
        if CONTENT_CRC.read(&header) != crc32fast::hash(&self.payload) {
            return self.torn_or_damaged("a record fails its checksum");
        }
        (self.start, self.end) = (self.end, self.end + (Header::BYTES + length) as u64);
        Ok(Some(content))
    }

    fn torn_or_damaged(&mut self, cause: &str) -> Result<Option<Content>, JournalError> {
        match is_blank(&mut self.input)? {
            true => Ok(None),
            false => Err(JournalError::Damaged { offset: self.end, cause: BadRecord::from_cause(cause) }),
        }
    }

    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// The offset of the last record that was read.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The length of the file up to the end of that record.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Blames the last record that was read.
    pub fn damaged(&self, cause: BadRecord) -> JournalError {
        JournalError::Damaged { offset: self.start, cause }
    }
}

/// A power loss can leave a file longer than what was written, and filled with zeros.
fn is_blank(rest: &mut impl BufRead) -> io::Result<bool> {
    Ok(rest.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?.is_none())
}

fn read_whole(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<bool> {
    match input.read_exact(buffer) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
