//! The game's text: Windows-1252 in fixed, NUL-padded fields (client.md, section 8).

use encoding_rs::WINDOWS_1252;

/// The bytes of a field up to its first NUL.
pub fn until_nul(field: &[u8]) -> &[u8] {
    field.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// Reads a field as text that is safe in a log line or on a terminal.
pub fn decode(field: &[u8]) -> String {
    printable(&WINDOWS_1252.decode_without_bom_handling(until_nul(field)).0)
}

/// Replaces what could break a line, steer a terminal or reverse the text around it.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { '?' } else { c }).collect()
}

/// Encodes one byte for each character, with `?` for those that the code page lacks.
pub fn to_bytes(text: &str) -> Vec<u8> {
    let encode = |c: char| match *WINDOWS_1252.encode(c.encode_utf8(&mut [0; 4])).0 {
        [byte] => byte,
        _ => b'?',
    };
    text.chars().map(encode).collect()
}

/// Fills a field with as much of `bytes` as leaves room for the terminator.
pub fn terminated<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes.get(index).copied().filter(|_| index + 1 < N).unwrap_or(0))
}

/// Encodes `text` into a terminated field.
pub fn encode<const N: usize>(text: &str) -> [u8; N] {
    terminated(&to_bytes(text))
}

/// Whether a byte starts a directive of the game's text formatter.
pub fn is_directive(byte: u8) -> bool {
    matches!(byte, b'$' | b'%')
}

/// Turns the directives and control characters of a field into `?` and terminates it.
pub fn defuse(field: &mut [u8]) {
    for byte in field.iter_mut().take_while(|byte| **byte != 0) {
        if is_directive(*byte) || byte.is_ascii_control() {
            *byte = b'?';
        }
    }
    if let Some(last) = field.last_mut() {
        *last = 0;
    }
}

/// Breaks text that the server composes into lines of at most `width` bytes, free of directives.
pub fn chat_lines(text: &str, width: usize) -> Vec<Vec<u8>> {
    let mut lines: Vec<Vec<u8>> = Vec::new();
    for paragraph in text.lines() {
        let mut bytes = to_bytes(&printable(paragraph));
        bytes.retain(|&byte| !is_directive(byte));
        let first_line = lines.len();
        for word in bytes.split(|&byte| byte == b' ').flat_map(|word| word.chunks(width.max(1))) {
            match lines.get_mut(first_line..).and_then(<[_]>::last_mut) {
                Some(line) if line.len() + word.len() < width => {
                    line.push(b' ');
                    line.extend_from_slice(word);
                }
                _ => lines.push(word.to_vec()),
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_survives_the_code_page_and_loses_its_control_characters() {
        assert_eq!(encode::<8>("Grüß 世界!"), *b"Gr\xFC\xDF ??\0");
        assert_eq!(decode(b"Gr\xFC\xDF\n\x1B[2J\0junk"), "Grüß??[2J");
    }

    #[test]
    fn composed_chat_wraps_at_spaces_and_holds_no_directive() {
        let lines = chat_lines("100% of $A gold\nabcdefghijkl", 8);
        assert_eq!(lines, [&b"100 of A"[..], b"gold", b"abcdefgh", b"ijkl"]);
    }
}
