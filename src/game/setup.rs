//! What a game is given before its lobby opens.

use std::sync::Arc;
use std::time::Duration;

use super::{CatalogOrigin, OnLeave, SaveRecord};
use crate::savegame;
use crate::wire::start::STATE_BYTES_MAX;
use crate::wire::{FrameType, SEATS_MAX};
use crate::world::{Catalog, Offices};

/// The operator's choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    /// The player count of a new game.
    pub seats: u8,
    /// Fixes the clock's interval, whatever the speed level.
    pub tick: Option<Duration>,
    pub autosave: bool,
    pub upload_time_max: Duration,
    pub on_leave: OnLeave,
    /// Makes the handler of this type panic, so that crash recovery can be tested.
    pub panic_on: Option<FrameType>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            seats: 2,
            tick: None,
            autosave: true,
            upload_time_max: Duration::from_secs(300),
            on_leave: OnLeave::default(),
            panic_on: None,
        }
    }
}

/// The game data that the rules need.
#[derive(Clone, Debug)]
pub struct Library {
    pub catalog: Arc<Catalog>,
    pub origin: CatalogOrigin,
    pub offices: Offices,
}

impl Library {
    /// Checks that `file` could start a new game, and returns the town's own name.
    pub fn check_town(&self, file: &[u8], catalog: &Arc<Catalog>) -> Result<String, String> {
        if file.len() > STATE_BYTES_MAX {
            return Err(format!("it is larger than {STATE_BYTES_MAX} bytes"));
        }
        let loaded =
            savegame::load(file, Arc::clone(catalog), &self.offices).map_err(|error| error.to_string())?;
        if loaded.header.is_saved_game() {
            return Err("it is a saved game, not a town".to_owned());
        }
        Ok(loaded.header.town)
    }
}

/// A town that the server sends down in place of the host's upload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Town {
    /// The file's name without folder or extension.
    pub name: String,
    /// `None` until a player's link has supplied it.
    pub file: Option<Arc<[u8]>>,
}

/// Which game a lobby is for.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Plan {
    /// A new game in the town that the host uploads.
    #[default]
    Upload,
    Town(Town),
    Resume(SaveRecord),
}

impl Plan {
    pub(super) fn seats(&self, rules: &Rules) -> u8 {
        let wanted = match self {
            Self::Resume(save) => save.players.len(),
            Self::Upload | Self::Town(_) => rules.seats.into(),
        };
        wanted.clamp(1, SEATS_MAX) as u8
    }

    pub(super) fn town_file(&self) -> Option<&Arc<[u8]>> {
        match self {
            Self::Town(town) => town.file.as_ref(),
            Self::Upload | Self::Resume(_) => None,
        }
    }
}
