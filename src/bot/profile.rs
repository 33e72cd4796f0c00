//! Who a scripted player is.

use crate::wire::lobby::{Coat, ConnectionId, PlayerRecord};
use crate::wire::{SEATS_MAX, text};

const LOBBY_AGE: u8 = 0x10;
/// The first level of eight trades (client.md, section 4).
const PROFESSIONS: [u8; 8] = [0x06, 0x12, 0x18, 0x27, 0x33, 0x3F, 0x45, 0x4B];
/// Male and female by turns, as the game numbers the sexes.
const FIRST_NAMES: [&str; 8] = ["Arnd", "Berta", "Claus", "Dörte", "Eike", "Frida", "Götz", "Hille"];
const SYLLABLES: [&str; 16] = [
    "al", "ber", "dor", "en", "fal", "gun", "hol", "is", "kar", "lin", "mar", "nor", "os", "ra", "sten",
    "wik",
];

/// The lobby profile for a seed. Seeds that differ in their low 15 bits give different names.
pub(super) fn for_seed(seed: u64) -> PlayerRecord {
    // An odd factor permutes the low bits, so that neighbouring seeds do not sound alike.
    let mixed = seed.wrapping_mul(0x9E37) as usize;
    let first = mixed % FIRST_NAMES.len();
    let syllable =
        |shift: u32| SYLLABLES.get((mixed >> shift) % SYLLABLES.len()).copied().unwrap_or_default();
    let mut family = text::encode(&[3, 7, 11].map(syllable).concat());
    if let Some(initial) = family.first_mut() {
        initial.make_ascii_uppercase();
    }
    PlayerRecord::new(ConnectionId::NONE)
        .with(PlayerRecord::AGE, LOBBY_AGE)
        .with(PlayerRecord::PROFESSION, PROFESSIONS.get(first).copied().unwrap_or_default())
        .with(PlayerRecord::COAT, Coat((mixed % SEATS_MAX) as i32))
        .with(PlayerRecord::SEX, (first % 2) as u8)
        .with(PlayerRecord::FIRST_NAME, text::encode(FIRST_NAMES.get(first).unwrap_or(&"")))
        .with(PlayerRecord::FAMILY_NAME, family)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn nearby_seeds_give_different_names() {
        let names: HashSet<String> = (0..1 << 15).map(|seed| for_seed(seed).name()).collect();
        assert_eq!(names.len(), 1 << 15);
    }
}
