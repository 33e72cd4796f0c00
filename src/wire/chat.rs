//! Chat during play, type 0x4B (client.md, section 8).

use super::{Field, Frame, FrameType, SEATS_MAX, text};

const TEXT_BYTES: usize = 0x60;

/// The person ids of the players who are shown the line.
pub const RECIPIENTS: Field<Frame, [i32; SEATS_MAX]> = Field::at(0x10);
pub const TEXT: Field<Frame, [u8; TEXT_BYTES]> = Field::at(0x30);

const SERVER_COLOUR: &[u8] = b"$0FF ";
const LINE_BREAK: &[u8] = b"$A";

/// The frames that show `message` to `recipients`.
pub fn compose(message: &str, recipients: [i32; SEATS_MAX]) -> impl Iterator<Item = Frame> {
    let width = TEXT_BYTES - SERVER_COLOUR.len() - LINE_BREAK.len() - 1;
    text::chat_lines(message, width).into_iter().map(move |line| {
        let line = text::terminated(&[SERVER_COLOUR, &line, LINE_BREAK].concat());
        Frame::new(FrameType::CHAT).with(RECIPIENTS, recipients).with(TEXT, line)
    })
}

/// Terminates a player's line and leaves it no directive but the game's own colour and line break.
pub fn defuse(frame: &mut Frame) {
    let mut line = frame.get(TEXT);
    let has_colour = matches!(line, [b'$', b'0'..=b'7', b'F', b'F', ..]);
    let length = text::until_nul(&line).len();
    let has_break = length < TEXT_BYTES && text::until_nul(&line).ends_with(LINE_BREAK);
    text::defuse(&mut line);
    let kept = [has_colour.then_some(0), has_break.then(|| length - LINE_BREAK.len())];
    for offset in kept.into_iter().flatten() {
        if let Some(byte) = line.get_mut(offset) {
            *byte = b'$';
        }
    }
    frame.set(TEXT, line);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defused(line: &[u8]) -> Vec<u8> {
        let mut frame = Frame::new(FrameType::CHAT).with(TEXT, crate::wire::Packed::unpack(line));
        defuse(&mut frame);
        text::until_nul(&frame.get(TEXT)).to_vec()
    }

    #[test]
    fn a_line_keeps_only_the_games_own_directives() {
        assert_eq!(defused(b"$3FF Gr\xFC\xDF$A"), b"$3FF Gr\xFC\xDF$A");
        assert_eq!(defused(b"$9FF %s%n $B$A"), b"?9FF ?s?n ?B$A");
        assert_eq!(defused(&[b'x'; TEXT_BYTES]), [b'x'; TEXT_BYTES - 1]);
    }
}
