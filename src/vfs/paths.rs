//! Where an installation keeps the files that a server needs (catalog.md, sections 1 and 7).

pub const BUILDING_TYPES: &str = "Data/A_Geb.dat";
pub const OBJECT_TYPES: &str = "Data/A_Obj.dat";
/// The initial office table. The game has no such file, so this is normally the built-in one.
pub const OFFICES: &str = "Data/aemter.dat";
pub const TOWNS: &str = "gamedata/cities";
pub const TOWN_EXTENSION: &str = "NET";
pub const SAVES: &str = "gamedata/network";
pub const SAVE_EXTENSION: &str = "SRV";
/// The half of a network save that each player loads for themselves (client.md, section 8).
pub const PLAYER_SAVE_EXTENSION: &str = "SAV";
/// What a game that joined from the list uploads, whatever the list said (client.md, section 1).
pub const UPLOADED_TOWN: &str = "AUGSBURG";

/// The network version of a town.
pub fn town(name: &str) -> String {
    format!("{TOWNS}/{name}.{TOWN_EXTENSION}")
}
