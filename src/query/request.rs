//! What a datagram asks (a2s.md, section 1).

/// The part of a datagram that matters. Any more is padding.
pub const REQUEST_BYTES_MAX: usize = 29;
pub(super) const WHOLE_MESSAGE: [u8; 4] = [0xFF; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Info,
    Players,
    Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    /// With the challenge, if one came with it.
    Ask(Question, Option<u32>),
    Challenge,
    Ping,
}

pub(super) fn parse(datagram: &[u8]) -> Option<Request> {
    let challenge = |bytes: &[u8]| bytes.first_chunk().copied().map(u32::from_le_bytes);
    Some(match datagram.strip_prefix(&WHOLE_MESSAGE)?.split_first()? {
        (b'T', rest) => Request::Ask(Question::Info, challenge(rest.strip_prefix(b"Source Engine Query\0")?)),
        (b'U', rest) => Request::Ask(Question::Players, Some(challenge(rest)?)),
        (b'V', rest) => Request::Ask(Question::Rules, Some(challenge(rest)?)),
        (b'W', _) => Request::Challenge,
        (b'i', _) => Request::Ping,
        _ => return None,
    })
}
