//! The folder that one daemon keeps its state in, private to the service's user.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::format::JournalError;
use crate::base::files::{DRAFT_SUFFIX, create_private_folder, private_file, read_small, write_private};
use crate::protocol::KeyPair;

const LOCK_FILE: &str = "lock";
const KEY_FILE: &str = "server.key";

/// Why the state folder, or a file in it, cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("another gildehall is using the state folder {}; give each server its own with --state-dir", .0.display())]
    InUse(PathBuf),
    #[error("cannot use {}: {cause}; --state-dir takes a folder that this user may write to", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("cannot use {}: {cause}; it probably belongs to another user, so give the whole state folder to the server's with chown -R", path.display())]
    Foreign { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}; restore it from a backup, or move it away to start afresh", path.display())]
    Content { path: PathBuf, cause: String },
    #[error("cannot recover the game from {}: {cause}. The file stays and the links wait; to give the game up, move it away", path.display())]
    Journal { path: PathBuf, cause: JournalError },
}

impl StateError {
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::PermissionDenied if cfg!(unix) && path.is_file() => {
                Self::Foreign { path: path.to_owned(), cause }
            }
            _ => Self::Io { path: path.to_owned(), cause },
        }
    }

    /// A small file of the folder, or `None` if it is not there.
    pub fn read<T, E: ToString>(
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Option<T>, Self> {
        let content = read_small(path).map_err(Self::io(path))?;
        content.map(|content| parse(&content).map_err(|cause| Self::content(path, cause))).transpose()
    }

    fn content(path: &Path, cause: impl ToString) -> Self {
        Self::Content { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Holds the folder's lock for as long as it lives. The system frees it however the process ends.
#[derive(Debug)]
pub struct StateFolder {
    path: PathBuf,
    lock: File,
    /// Once it has been read, so that it can be written again.
    key: OnceLock<KeyPair>,
}

impl StateFolder {
    pub fn lock(path: &Path) -> Result<Self, StateError> {
        create_private_folder(path).map_err(StateError::io(path))?;
        let lock = path.join(LOCK_FILE);
        let blamed = if lock.exists() { &lock } else { path };
        let lock = private_file().create(true).open(&lock).map_err(StateError::io(blamed))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), lock, key: OnceLock::new() }),
            Err(TryLockError::WouldBlock) => Err(StateError::InUse(path.to_owned())),
            Err(TryLockError::Error(cause)) => Err(StateError::io(path)(cause)),
        }
    }

    /// Fails as a start would for the folder or its key. It leaves nothing behind, and a server may be running there.
    pub fn check(path: &Path) -> Result<(), StateError> {
        let nearest = path.ancestors().find(|folder| folder.symlink_metadata().is_ok());
        // Permissions do not tell of a full or read-only disk.
        let probe =
            nearest.unwrap_or(Path::new(".")).join(format!("check-{}{DRAFT_SUFFIX}", std::process::id()));
        fs::create_dir(&probe).and_then(|()| fs::remove_dir(&probe)).map_err(StateError::io(path))?;
        Self::key_in(path).map(drop)
    }

    /// Whether no server has run there yet.
    pub fn is_new(path: &Path) -> bool {
        !path.join(KEY_FILE).exists()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The key of a folder that need not be locked.
    pub fn key_in(folder: &Path) -> Result<Option<KeyPair>, StateError> {
        StateError::read(&folder.join(KEY_FILE), |line| KeyPair::from_stored(&String::from_utf8_lossy(line)))
    }

    /// The server's key, which is made on first use. Links pin it, so it is never replaced.
    pub fn key(&self) -> Result<KeyPair, StateError> {
        let path = self.path.join(KEY_FILE);
        let key = match Self::key_in(&self.path)? {
            Some(key) => key,
            None => {
                let key = KeyPair::generate().map_err(|cause| StateError::content(&path, cause))?;
                self.write_key(&key).map(|()| key)?
            }
        };
        Ok(self.key.get_or_init(|| key).clone())
    }

    fn write_key(&self, key: &KeyPair) -> Result<(), StateError> {
        let path = self.path.join(KEY_FILE);
        write_private(&path, key.to_stored().as_bytes()).map_err(StateError::io(&path))
    }

    /// Makes the folder, its lock and the key again if somebody has deleted them, and says whether they had.
    pub fn restore(&mut self) -> Result<bool, StateError> {
        let has_lock = crate::base::system::is_named(&self.lock, &self.path.join(LOCK_FILE));
        if !has_lock {
            std::mem::swap(&mut self.lock, &mut Self::lock(&self.path)?.lock);
        }
        let lost_key = self.key.get().filter(|_| !self.path.join(KEY_FILE).exists());
        lost_key.map(|key| self.write_key(key)).transpose()?;
        Ok(!has_lock || lost_key.is_some())
    }
}

impl Drop for StateFolder {
    fn drop(&mut self) {
        // A child that another thread is just starting shares the descriptor, and would keep the lock.
        let _ = self.lock.unlock();
    }
}
