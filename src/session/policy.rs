//! The operator's choices about who gets in and how long a seat is held.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use ipnet::IpNet;

use super::auth::PlayerId;
use crate::game::Rules;
use crate::wire::FRAMES_PER_SECOND_MAX;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub name: String,
    pub rules: Rules,
    /// How long a lost player's seat is held.
    pub grace: Duration,
    /// The pace towards one game client; `None` lifts the limit.
    pub frames_per_second: Option<NonZeroU32>,
    /// Whether joining needs a password or ticket, which a plain connection cannot show.
    pub is_locked: bool,
    /// Where plain connections may come from all the same.
    pub plain_networks: Vec<IpNet>,
    /// How many connections may be open that are neither seated nor admitted.
    pub strangers_max: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            name: "gildehall".to_owned(),
            rules: Rules::default(),
            grace: Duration::from_secs(600),
            frames_per_second: NonZeroU32::new(FRAMES_PER_SECOND_MAX),
            is_locked: false,
            plain_networks: Vec::new(),
            strangers_max: 512,
        }
    }
}

impl Policy {
    pub(super) fn admits_plain(&self, address: IpAddr) -> bool {
        !self.is_locked || self.plain_networks.iter().any(|network| network.contains(&address))
    }
}

/// Who may not take a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bans {
    pub players: BTreeSet<PlayerId>,
    pub networks: Vec<IpNet>,
}

impl Bans {
    pub fn bar(&self, player: Option<&PlayerId>, address: IpAddr) -> bool {
        player.is_some_and(|player| self.players.contains(player))
            || self.networks.iter().any(|network| network.contains(&address))
    }
}
