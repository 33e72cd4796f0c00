//! The notation of the protocol reference's examples (wire.md).

/// The bytes of text such as `5f 8000 | 00*12 ffff????`, where `??` stands for any byte.
pub fn pattern(text: &str) -> Vec<Option<u8>> {
    let expand = |word: &str| {
        let (digits, times) = word.split_once('*').unwrap_or((word, "1"));
        let byte = |start| {
            Some(&digits[start..start + 2])
                .filter(|hex| *hex != "??")
                .map(|hex| u8::from_str_radix(hex, 16).unwrap())
        };
        (0..digits.len()).step_by(2).map(byte).collect::<Vec<_>>().repeat(times.parse().unwrap())
    };
    text.split_whitespace().filter(|word| *word != "|").flat_map(expand).collect()
}

/// The same for text without `??`.
pub fn bytes(text: &str) -> Vec<u8> {
    pattern(text).into_iter().map(Option::unwrap).collect()
}

/// The lines of the first example that follows `heading` on a page of the reference, less its comments.
pub fn example<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let block = page.split_once(heading).unwrap().1.split("```").nth(1).unwrap();
    block.lines().map(|line| line.split('#').next().unwrap().trim()).filter(|line| !line.is_empty()).collect()
}
