//! The journal of the running game: written before any player is sent what it holds.

use std::fs::{self, File};
use std::io::{self, BufReader, Seek, SeekFrom, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::archive::{self, Archive};
use super::state_folder::{create_private_folder, dated_path, private_file};
use super::syncer::Syncer;
use super::{Durability, Found, StateError, StateFolder, format, recover};
use crate::game::Request;
use crate::session::{Hub, RecordKind};

const CURRENT_FILE: &str = "game.journal";
const FINISHED_FOLDER: &str = "finished";
/// Journals that could not be served. They are never pruned.
const REFUSED_FOLDER: &str = "refused";
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const READ_BUFFER_BYTES: usize = 256 << 10;
/// The buffer gives back what a checkpoint made it grow beyond this.
const IDLE_BUFFER_BYTES_MAX: usize = 512 << 10;

#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    durability: Durability,
    /// `None` between games, and until a new game's file could be made.
    file: Option<Arc<File>>,
    /// Whole records, less what the file has taken of them.
    pending: Vec<u8>,
    /// Set while the disk refuses the pending bytes.
    retry_at: Option<Instant>,
    is_distrusted: bool,
    syncer: Syncer,
    archive: Archive,
}

impl Journal {
    /// `wake` must make the loop take a turn.
    pub fn open(
        state: &StateFolder,
        durability: Durability,
        journals_kept: usize,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, StateError> {
        let folder = state.path().to_owned();
        let syncer = Syncer::start(folder.clone(), durability, wake).map_err(StateError::io(&folder))?;
        let archive =
            Archive::start(folder.join(FINISHED_FOLDER), journals_kept).map_err(StateError::io(&folder))?;
        Ok(Self {
            folder,
            durability,
            file: None,
            pending: Vec::new(),
            retry_at: None,
            is_distrusted: false,
            syncer,
            archive,
        })
    }

    fn path(&self) -> PathBuf {
        self.folder.join(CURRENT_FILE)
    }

    /// Gives a new hub the game that the last run left unfinished, if it can be trusted.
    pub fn recover_into(&mut self, hub: &mut Hub) -> Result<(), StateError> {
        let path = self.path();
        let mut file = match private_file().read(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            file => file.map_err(StateError::io(&path))?,
        };
        // The frames are run again, and one that panics must not do so at every start.
        let found = panic::catch_unwind(AssertUnwindSafe(|| {
            recover(BufReader::with_capacity(READ_BUFFER_BYTES, &file))
        }));
        let outcome = match found {
            Ok(Ok(Found::Game { recovery, whole_bytes })) => {
                cut_tail(&mut file, whole_bytes, &path).map(|()| {
                    self.file = Some(Arc::new(file));
                    log::info!("recovered the game from {}. It waits for its players; to give it up, use the console's end, or stop the server and remove that file", path.display());
                    hub.recover(*recovery, Instant::now());
                })
            }
            Ok(Ok(Found::NoGame)) => self.archive.add(&path),
            Ok(Err(error)) => self.refuse(&error.to_string()),
            Err(_) => self.refuse("running its frames again crashes the server"),
        };
        outcome.map_err(StateError::io(&path))
    }

    fn refuse(&self, cause: &str) -> io::Result<()> {
        let folder = self.folder.join(REFUSED_FOLDER);
        let kept = dated_path(&folder, archive::EXTENSION);
        create_private_folder(&folder)?;
        fs::rename(self.path(), &kept)?;
        log::error!(
            "the journal {} is refused: {cause}. It is kept as {}, and a lobby opens",
            self.path().display(),
            kept.display()
        );
        Ok(())
    }

    /// A link has seen more than this journal holds. The file is kept apart when its game has ended.
    pub fn distrust(&mut self) {
        self.is_distrusted = true;
    }

    /// Writes what the hub has for the journal, and releases what is safe.
    pub fn commit(&mut self, hub: &mut Hub, now: Instant) {
        if self.retry_at.is_some_and(|retry_at| now < retry_at) {
            return;
        }
        while let Some(kind) = format::append_next(hub, &mut self.pending) {
            if kind == RecordKind::End {
                self.retire();
            }
        }
        let has_written = !self.pending.is_empty();
        if let Err(error) = self.flush() {
            if self.retry_at.replace(now + RETRY_INTERVAL).is_none() {
                log::error!(
                    "the game is paused: cannot write to {}: {error}. It goes on when the disk has room",
                    self.path().display()
                );
            }
            return hub.set_disk_full(true, now);
        }
        if self.retry_at.take().is_some() {
            log::info!("the journal can be written again, and the game goes on");
        }
        let mark = hub.mark();
        if let Some(file) = self.file.as_ref().filter(|_| has_written) {
            self.syncer.request(file, mark, now);
        }
        if self.durability == Durability::Written {
            hub.release(mark);
            hub.set_disk_full(false, now);
        } else {
            self.release_synced(hub, mark, now);
        }
    }

    fn release_synced(&mut self, hub: &mut Hub, latest: crate::session::Mark, now: Instant) {
        let outcome = self.syncer.outcome();
        let is_all_safe = outcome.is_idle || self.file.is_none();
        if let Some(mark) = if is_all_safe { Some(latest) } else { outcome.done } {
            hub.release(mark);
        }
        hub.set_disk_full(outcome.has_failed && !is_all_safe, now);
    }

    fn flush(&mut self) -> io::Result<()> {
        while !self.pending.is_empty() {
            let file = match &self.file {
                Some(file) => file,
                None => {
                    self.file.insert(Arc::new(private_file().create(true).truncate(true).open(self.path())?))
                }
            };
            match file.as_ref().write(&self.pending) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(written) => drop(self.pending.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.pending.shrink_to(IDLE_BUFFER_BYTES_MAX);
        Ok(())
    }

    /// The move alone marks the game as over, so a full disk cannot bring it back.
    fn retire(&mut self) {
        let flushed = self.flush();
        let moved = match std::mem::take(&mut self.is_distrusted) {
            true => self.refuse("a link has seen more of the game than it holds, as after a power loss"),
            false => self.archive.add(&self.path()),
        };
        if let Err(error) = flushed.and(moved) {
            log::warn!("the finished journal could not be put away whole: {error}");
        }
        self.file = None;
        self.pending.clear();
    }

    /// When a write that failed is tried again.
    pub fn deadline(&self) -> Option<Instant> {
        self.retry_at
    }

    /// The age of the oldest record that is not yet on disk.
    pub fn lag(&self, now: Instant) -> Duration {
        self.syncer.unsynced_since().map_or(Duration::ZERO, |since| now.saturating_duration_since(since))
    }

    /// Commits for the last time, and waits for the disk.
    pub fn close(&mut self, hub: &mut Hub, now: Instant) {
        self.retry_at = self.retry_at.map(|_| now);
        self.commit(hub, now);
        self.syncer.finish();
        self.commit(hub, now);
    }

    /// Notes a panic, so that the next start does not run into it again.
    pub fn note_crash(&mut self, running: Option<Request>) -> io::Result<()> {
        if self.retry_at.is_none() {
            // The panic may have come in the middle of a record.
            self.pending.clear();
        }
        let Some(file) = self.file.clone() else { return Ok(()) };
        format::append_crash(running, &mut self.pending);
        self.flush().and_then(|()| file.sync_data())
    }
}

fn cut_tail(file: &mut File, whole_bytes: u64, path: &Path) -> io::Result<()> {
    let torn_bytes = file.metadata()?.len().saturating_sub(whole_bytes);
    if torn_bytes > 0 {
        log::warn!("cut a torn tail of {torn_bytes} bytes off {}", path.display());
        file.set_len(whole_bytes)?;
    }
    file.seek(SeekFrom::Start(whole_bytes)).map(drop)
}
