//! `game.ini` in any encoding, through to checked settings.

use gildehall::config::{Key, Report};

const SAMPLE: &str = include_str!("../../config/game.ini");

pub fn run(input: &[u8]) {
    // What is printed must not steer a terminal, or pass for another line of the log.
    let lines = match Report::of_ini(input) {
        Ok(report) => report.warnings,
        Err(error) => vec![error.to_string()],
    };
    lines.iter().for_each(|line| assert!(!line.contains(char::is_control), "{line:?}"));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![SAMPLE.into()];
    for (section, word) in Key::all().filter_map(|key| key.name.split_once('.')) {
        for value in ["2", "\"yes\" ; why", "192.0.2.0/24, [::1]:7531", "C:\\Köln"] {
            seeds.push(format!("[{section}]\r\n{word}={value}\r\n").into());
        }
    }
    let wide = "\u{FEFF}[Server]\r\nName=“Köln”\r\n".encode_utf16();
    seeds.extend([u16::to_le_bytes, u16::to_be_bytes].map(|order| wide.clone().flat_map(order).collect()));
    seeds
}
