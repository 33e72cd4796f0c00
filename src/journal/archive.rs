//! Compresses and prunes the journals of finished games, off the loop.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::state_folder::{
    DRAFT_SUFFIX, create_private_folder, dated_files, dated_path, prune, replace_private,
};

pub(super) const EXTENSION: &str = "journal";
const PACKED_EXTENSION: &str = "journal.gz";
/// How much is compressed between two looks at whether the server is stopping.
const SLICE_BYTES: u64 = 8 << 20;

#[derive(Debug)]
pub(super) struct Archive {
    folder: PathBuf,
    is_stopping: Arc<AtomicBool>,
    worker: Option<(SyncSender<()>, JoinHandle<()>)>,
}

impl Archive {
    /// Also finishes what an earlier run left undone.
    pub(super) fn start(folder: PathBuf, journals_kept: usize) -> io::Result<Self> {
        let is_stopping = Arc::new(AtomicBool::new(false));
        let (nudge, nudges) = mpsc::sync_channel(1);
        let (own_folder, own_flag) = (folder.clone(), Arc::clone(&is_stopping));
        let thread = thread::Builder::new().name("journal-archive".to_owned()).spawn(move || {
            for () in std::iter::once(()).chain(nudges) {
                if let Err(error) = tidy(&own_folder, journals_kept, &own_flag) {
                    log::warn!(
                        "the finished journals in {} are not yet compressed: {error}",
                        own_folder.display()
                    );
                }
            }
        })?;
        Ok(Self { folder, is_stopping, worker: Some((nudge, thread)) })
    }

    /// Takes over a finished journal.
    pub(super) fn add(&self, journal: &Path) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        fs::rename(journal, dated_path(&self.folder, EXTENSION))?;
        if let Some((nudge, _)) = &self.worker {
            // A full channel means that another round is due anyway.
            let _ = nudge.try_send(());
        }
        Ok(())
    }
}

impl Drop for Archive {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        if let Some((nudge, thread)) = self.worker.take() {
            drop(nudge);
            let _ = thread.join();
        }
    }
}

fn tidy(folder: &Path, journals_kept: usize, is_stopping: &AtomicBool) -> io::Result<()> {
    // A kill in the middle of compressing leaves a draft behind.
    prune(folder, DRAFT_SUFFIX, 0)?;
    for journal in dated_files(folder, EXTENSION) {
        let mut source = File::open(&journal)?;
        replace_private(&journal.with_extension(PACKED_EXTENSION), |file| {
            let mut packer = GzEncoder::new(file, Compression::fast());
            while io::copy(&mut source.by_ref().take(SLICE_BYTES), &mut packer)? == SLICE_BYTES {
                if is_stopping.load(Ordering::Relaxed) {
                    return Err(io::Error::other("the server is stopping"));
                }
            }
            packer.try_finish()
        })?;
        fs::remove_file(journal)?;
    }
    prune(folder, PACKED_EXTENSION, journals_kept)
}
