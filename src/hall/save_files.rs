//! Joins the vault to the links.

use std::time::Instant;

use super::Hall;
use crate::gateway::ToVault;
use crate::vault::{Event, Vault};

impl Hall {
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "tests look into it"))]
    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    /// After somebody has deleted some.
    pub fn restore_files(&mut self) {
        self.campaigns().restore();
        self.vault.look_again();
    }

    #[inline]
    pub(super) fn tell_vault(&mut self, now: Instant) {
        while let Some((connection, event)) = self.gateway.poll_vault_event() {
            match event {
                ToVault::Able(player) => {
                    if let Some(player) = player.or_else(|| self.room.player_on(connection).cloned()) {
                        self.vault.handle_link(connection, player);
                    }
                }
                ToVault::Message(message) => self.vault.handle_message(connection, message, now),
                ToVault::Gone => self.vault.handle_gone(connection),
            }
        }
    }

    /// A link hears that files are coming in the same write as of the lobby that needs them.
    #[inline]
    pub(super) fn advance_vault(&mut self, now: Instant) {
        self.tell_vault(now);
        self.vault.advance(self.room.offer().and_then(|lobby| lobby.saved.as_ref()), now);
        while let Some((connection, message)) = self.vault.poll_message() {
            self.gateway.handle_vault_message(connection, message);
        }
        while let Some(event) = self.vault.poll_event() {
            self.handle_vault_event(event, now);
        }
    }

    #[cold]
    fn handle_vault_event(&mut self, event: Event, now: Instant) {
        match event {
            Event::Stored(share) => {
                log::debug!("stored player {} of the save {}", share.place, share.save);
                self.organise(now, |organiser, venue| organiser.thin_out(share.save, venue));
            }
            Event::Refused { share, cause, .. } => {
                log::warn!("player {} of the save {} is not stored: {cause}", share.place, share.save)
            }
        }
    }
}
