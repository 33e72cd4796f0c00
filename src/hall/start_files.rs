//! Tells the gateway which files a starting game could spare its links.

use super::Hall;
use crate::game::{Plan, Stage};
use crate::gateway::StartFiles;
use crate::transfer::Blocks;
use crate::vfs::paths::UPLOADED_TOWN;

impl Hall {
    #[inline]
    pub(super) fn follow_start(&mut self) {
        match (matches!(self.game().stage(), Stage::Uploading | Stage::Loading), self.gateway.is_starting()) {
            (true, false) => {
                let files = self.start_files();
                self.gateway.begin_start(files);
            }
            (false, true) => self.gateway.end_start(),
            _ => {}
        }
    }

    #[cold]
    fn start_files(&mut self) -> StartFiles {
        let (town, uploads) = match self.room.game().plan() {
            Plan::Town(town) => (Some(town.name.clone()), None),
            Plan::Upload => {
                let is_of_use = self.gateway.has_seated_link() || !self.room.held().is_empty();
                let own = is_of_use.then(|| self.towns.find(UPLOADED_TOWN).ok()?.file).flatten();
                (Some(UPLOADED_TOWN.to_owned()), Some(Vec::from_iter(own)))
            }
            Plan::Resume(_) => (None, Some(self.vault.take_uploads())),
        };
        let uploads = uploads.map(|files| files.into_iter().map(Blocks::of).collect());
        StartFiles { town, uploads, download: None }
    }
}
