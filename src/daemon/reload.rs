//! SIGHUP and the console's `reload`.

use std::error::Error;
use std::time::Instant;

use super::event_loop::Daemon;
use super::{logging, setup};
use crate::config::Reloaded;
use crate::game::Stage;

impl Daemon {
    /// Logs the outcome, and returns it for the console.
    pub(super) fn reload(&mut self, now: Instant) -> Result<String, String> {
        self.systemd.reloading();
        let outcome = self.apply_sources(now);
        self.systemd.ready(&self.hub.status(now));
        let reloaded = outcome.map_err(|cause| format!("{cause}; the old settings and bans stay"));
        let reloaded = reloaded.inspect_err(|message| log::error!("not reloaded: {message}"))?;
        reloaded.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let level = if reloaded.need_restart.is_empty() { log::Level::Info } else { log::Level::Warn };
        log::log!(level, "reloaded: {reloaded}");
        Ok(format!("reloaded: {reloaded}"))
    }

    /// Whatever can fail comes first, so that a reload is applied whole or not at all.
    fn apply_sources(&mut self, now: Instant) -> Result<Reloaded, Box<dyn Error>> {
        let (next, reloaded) = self.settings.reloaded()?;
        let town = self.files.chosen_town(&next)?;
        let authenticator =
            self.has_builtin_authenticator.then(|| setup::authenticator(&next)).transpose()?;
        let bans = self.desk.bans.read()?;
        self.desk.set_console(&next, self.poll.registry(), now)?;

        let old = std::mem::replace(&mut self.settings, next);
        let new = &self.settings;
        self.town = town;
        if let Some(authenticator) = authenticator {
            self.authenticator = authenticator;
        }
        if (&old.password, &old.tickets) != (&new.password, &new.tickets) {
            self.hub.readmit_links(now);
        }
        logging::set_level(new.log_level);
        self.query_port.reconfigure(new);
        self.hub.set_policy(setup::policy(new, self.authenticator.as_ref()), now);
        let plan = setup::plan(new, self.town.as_ref(), &self.saves);
        self.hub.set_plan(plan.clone());

        // Players keep the lobby that they joined. An empty one may as well be the new kind.
        let game = self.hub.game();
        let is_other_game = (old.players, &old.town, &old.resume) != (new.players, &new.town, &new.resume);
        if is_other_game && game.stage() == Stage::Lobby && game.joined().is_empty() {
            self.hub.reopen_lobby(plan, "the settings have changed", now)?;
        }
        self.desk.bans.adopt(bans);
        self.enforce_bans(now);
        Ok(reloaded)
    }
}
