//! Cuts a byte stream into frames, however TCP has split it (wire.md, section 1.2).

use super::{FRAME_BYTES_MAX, FRAME_BYTES_MIN, Frame};

const LENGTH_PREFIX_BYTES: usize = 3;

/// A stream that cannot be cut any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a frame declares a length of {0} bytes, outside {FRAME_BYTES_MIN} to {FRAME_BYTES_MAX}")]
pub struct BadLength(pub u16);

/// Keeps the start of a frame until its end arrives.
#[derive(Debug, Default)]
pub struct FrameReader {
    partial: Vec<u8>,
}

impl FrameReader {
    /// Takes the next whole frame off `input`. `None` means that `input` is used up.
    #[inline]
    pub fn read(&mut self, input: &mut &[u8]) -> Result<Option<Frame>, BadLength> {
        if self.partial.is_empty()
            && let Some(length) = declared_length(input)?
            && let Some(bytes) = input.split_off(..length)
        {
            return Ok(Some(Frame::from_bytes(bytes)));
        }
        self.fill_to(LENGTH_PREFIX_BYTES, input);
        let Some(length) = declared_length(&self.partial)? else { return Ok(None) };
        self.fill_to(length, input);
        if self.partial.len() < length {
            return Ok(None);
        }
        let frame = Frame::from_bytes(&self.partial);
        self.partial.clear();
        Ok(Some(frame))
    }

    /// Whether the stream so far ends in the middle of a frame.
    pub fn is_mid_frame(&self) -> bool {
        !self.partial.is_empty()
    }

    fn fill_to(&mut self, length: usize, input: &mut &[u8]) {
        let wanted = length.saturating_sub(self.partial.len()).min(input.len());
        if wanted > 0 {
            self.partial.reserve_exact(FRAME_BYTES_MAX - self.partial.len());
            self.partial.extend_from_slice(input.split_off(..wanted).unwrap_or_default());
        }
    }
}

#[inline]
fn declared_length(bytes: &[u8]) -> Result<Option<usize>, BadLength> {
    let Some(&[_, low, high]) = bytes.first_chunk() else { return Ok(None) };
    let length = u16::from_le_bytes([low, high]);
    match usize::from(length) {
        length @ FRAME_BYTES_MIN..=FRAME_BYTES_MAX => Ok(Some(length)),
        _ => Err(BadLength(length)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::FrameType;

    #[test]
    fn any_split_of_a_stream_gives_the_same_frames() {
        let mut sent: Vec<Frame> = FrameType::all().map(Frame::new).collect();
        let mut stream = Vec::new();
        for frame in &mut sent {
            frame.seal();
            frame.encode(&mut stream);
        }
        for piece_bytes in 1..=FRAME_BYTES_MAX + 1 {
            let mut reader = FrameReader::default();
            let mut received = Vec::new();
            for mut piece in stream.chunks(piece_bytes) {
                while let Some(frame) = reader.read(&mut piece).unwrap() {
                    received.push(frame);
                }
            }
            assert_eq!(received, sent);
            assert!(!reader.is_mid_frame());
        }
    }

    #[test]
    fn a_length_outside_the_range_is_refused_at_its_third_byte() {
        for length in [0, 3, 0x10, 0x92, 0xFFFF_u16] {
            let [low, high] = length.to_le_bytes();
            assert_eq!(FrameReader::default().read(&mut &[0, low, high][..]), Err(BadLength(length)));
        }
    }
}
