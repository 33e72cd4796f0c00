//! The notation of the protocol reference's examples (wire.md).

/// The bytes of text such as `5f 8000 | 00*12 ffffffff  # comment`.
pub fn bytes(text: &str) -> Vec<u8> {
    let words = text.split('#').next().unwrap().split_whitespace().filter(|word| *word != "|");
    let expand = |word: &str| {
        let (hex, count) = word.split_once('*').unwrap_or((word, "1"));
        data_encoding::HEXLOWER_PERMISSIVE.decode(hex.as_bytes()).unwrap().repeat(count.parse().unwrap())
    };
    words.flat_map(expand).collect()
}

/// The lines of the first example that follows `heading` on a page of the reference, less its comments.
pub fn example<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let block = page[page.find(heading).unwrap()..].split("```").nth(1).unwrap();
    block.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}
