//! Forces the journal to disk on a thread of its own, since that is too slow for the loop.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::session::Mark;

const SYNC_INTERVAL: Duration = Duration::from_secs(1);

/// When a record counts as safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// Once the system has it. That outlives the process, and a power loss costs about a second.
    Written,
    OnDisk,
}

#[derive(Debug, Default)]
struct State {
    /// The latest write that no sync has started on, and when the first such write was.
    wanted: Option<(Arc<File>, Mark, Instant)>,
    /// When the first write of the running sync was.
    syncing_since: Option<Instant>,
    done: Option<Mark>,
    has_failed: bool,
    is_stopping: bool,
}

#[derive(Debug, Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the syncer has achieved.
pub(super) struct Outcome {
    pub(super) done: Option<Mark>,
    pub(super) is_idle: bool,
    pub(super) has_failed: bool,
}

#[derive(Debug)]
pub(super) struct Syncer {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Syncer {
    /// `wake` is called when the loop has frames waiting for the outcome.
    pub(super) fn start(
        folder: PathBuf,
        durability: Durability,
        wake: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let worker = Worker { shared: Arc::clone(&shared), folder, durability };
        let thread =
            thread::Builder::new().name("journal-sync".to_owned()).spawn(move || worker.run(wake))?;
        Ok(Self { shared, thread: Some(thread) })
    }

    /// Everything up to `mark` has been written to `file`. Writes that come during a sync share the next one.
    pub(super) fn request(&self, file: &Arc<File>, mark: Mark, now: Instant) {
        let mut state = self.shared.lock();
        let since = state.wanted.as_ref().map(|(_, _, since)| *since);
        state.wanted = Some((Arc::clone(file), mark, since.unwrap_or(now)));
        if since.is_none() {
            self.shared.changed.notify_one();
        }
    }

    pub(super) fn outcome(&self) -> Outcome {
        let mut state = self.shared.lock();
        Outcome {
            done: state.done.take(),
            is_idle: state.wanted.is_none() && state.syncing_since.is_none(),
            has_failed: state.has_failed,
        }
    }

    /// When the oldest write was that is not yet on disk.
    pub(super) fn unsynced_since(&self) -> Option<Instant> {
        let state = self.shared.lock();
        state.syncing_since.or(state.wanted.as_ref().map(|(_, _, since)| *since))
    }

    /// Syncs what is left, and ends the thread.
    pub(super) fn finish(&mut self) {
        self.shared.lock().is_stopping = true;
        self.shared.changed.notify_one();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            log::error!("the journal's sync thread has panicked");
        }
    }
}

impl Drop for Syncer {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Only a recovery reads a journal, so what is on disk need not stay in the page cache. The next
/// writes then reuse those pages. The tail stays, or they would have to read it back first.
#[cfg(target_os = "linux")]
fn release_cache(file: &File) {
    const CACHED_TAIL_BYTES: u64 = 64 << 10;
    use nix::fcntl::{PosixFadviseAdvice, posix_fadvise};
    let length = file.metadata().map_or(0, |file| file.len().saturating_sub(CACHED_TAIL_BYTES));
    if let Ok(length @ 1..) = length.try_into() {
        let _ = posix_fadvise(file, 0, length, PosixFadviseAdvice::POSIX_FADV_DONTNEED);
    }
}

struct Worker {
    shared: Arc<Shared>,
    folder: PathBuf,
    durability: Durability,
}

impl Worker {
    fn run(self, wake: impl Fn()) {
        let mut known_file = std::sync::Weak::new();
        while let Some((file, mark, since)) = self.next_request() {
            let mut outcome = file.sync_data();
            if outcome.is_ok() && cfg!(unix) && known_file.as_ptr() != Arc::as_ptr(&file) {
                // A new file is only safe once its folder is.
                outcome = File::open(&self.folder).and_then(|folder| folder.sync_all());
                known_file = if outcome.is_ok() { Arc::downgrade(&file) } else { known_file };
            }
            #[cfg(target_os = "linux")]
            if outcome.is_ok() {
                release_cache(&file);
            }
            let mut state = self.shared.lock();
            let had_failed = std::mem::replace(&mut state.has_failed, outcome.is_err());
            state.syncing_since = None;
            match outcome {
                Ok(()) => state.done = Some(mark),
                Err(error) => {
                    if !had_failed {
                        log::error!("the journal cannot be forced to disk: {error}");
                    }
                    if !state.is_stopping {
                        state.wanted.get_or_insert((file, mark, since));
                    }
                }
            }
            drop(state);
            if self.durability == Durability::OnDisk {
                wake();
            }
        }
    }

    fn next_request(&self) -> Option<(Arc<File>, Mark, Instant)> {
        let changed = &self.shared.changed;
        let state =
            changed.wait_while(self.shared.lock(), |state| state.wanted.is_none() && !state.is_stopping);
        let state = state.unwrap_or_else(PoisonError::into_inner);
        let pause = if self.durability == Durability::Written || state.has_failed {
            SYNC_INTERVAL
        } else {
            Duration::ZERO
        };
        let (mut state, _) = changed
            .wait_timeout_while(state, pause, |state| !state.is_stopping)
            .unwrap_or_else(PoisonError::into_inner);
        let request = state.wanted.take()?;
        state.syncing_since = Some(request.2);
        Some(request)
    }
}
