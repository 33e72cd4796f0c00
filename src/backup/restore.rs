//! Unpacks a backup into a state folder.
//!
//! Invariant: nothing that was in the folder is deleted, and none of it is moved before the whole backup is unpacked and checked.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::BackupError;
use super::format::{self, Archive, KEY, Manifest, Member};
use crate::base::files::{DRAFT_SUFFIX, create_private_folder, private_file, sync_name};
use crate::base::system;
use crate::journal::{StateError, StateFolder};
use crate::protocol::Fingerprint;

const PIECE_BYTES: usize = 64 << 10;

/// What to do about a state that the folder already holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Refuse,
    MoveAside,
}

#[derive(Debug)]
pub struct Restored {
    pub made: Timestamp,
    pub fingerprint: Fingerprint,
    /// Where the earlier state is now.
    pub replaced: Option<PathBuf>,
}

pub fn restore(file: &Path, state: &Path, existing: Existing) -> Result<Restored, BackupError> {
    let (archive, manifest) = format::open(file).map_err(|cause| BackupError::file(file, cause))?;
    let _lock = StateFolder::lock(state).map_err(|error| match error {
        StateError::InUse(path) => BackupError::InUse(path),
        error => error.into(),
    })?;
    let adopt = |name: &str| adopt(&state.join(name), state).map_err(StateError::io(state));
    adopt("lock")?;
    let is_occupied = names_in(state).next().is_some();
    if is_occupied && existing == Existing::Refuse {
        return Err(BackupError::Occupied(state.to_owned()));
    }

    let draft_name = format!("restore{DRAFT_SUFFIX}");
    let draft = state.join(&draft_name);
    remove_draft(&draft)?;
    let fingerprint = unpack(archive, &manifest, file, &draft).inspect_err(|_| drop(remove_draft(&draft)))?;
    adopt(&draft_name)?;
    let replaced = is_occupied.then(|| move_aside(state)).transpose()?;
    for name in names_in(&draft) {
        rename(&draft.join(name), &state.join(name))?;
    }
    remove_draft(&draft)?;
    Ok(Restored { made: Timestamp::from_second(manifest.made).unwrap_or_default(), fingerprint, replaced })
}

fn names_in(folder: &Path) -> impl DoubleEndedIterator<Item = &'static str> {
    format::top_names().filter(|name| folder.join(name).symlink_metadata().is_ok())
}

fn unpack(
    mut archive: Archive,
    manifest: &Manifest,
    file: &Path,
    draft: &Path,
) -> Result<Fingerprint, BackupError> {
    let mut buffer = vec![0; PIECE_BYTES];
    for Member { path, bytes } in &manifest.files {
        let damaged = |cause: &dyn std::fmt::Display| {
            BackupError::file(file, format_args!("its {path} is damaged: {cause}"))
        };
        let mut content =
            archive.by_name(path).map_err(|error| damaged(&error))?.take(bytes.saturating_add(1));
        let target = draft.join(path);
        let folder = target.parent().map_or(Ok(()), create_private_folder);
        let mut output = folder
            .and_then(|()| private_file().create_new(true).open(&target))
            .map_err(StateError::io(&target))?;
        let mut written = 0;
        // The checksum is tested at the member's end.
        while let length @ 1.. = content.read(&mut buffer).map_err(|error| damaged(&error))? {
            output.write_all(buffer.split_at(length).0).map_err(StateError::io(&target))?;
            written += length as u64;
        }
        if written != *bytes {
            return Err(damaged(&format_args!("it is not {bytes} bytes long")));
        }
        output.sync_all().and_then(|()| sync_name(&target)).map_err(StateError::io(&target))?;
    }
    let key = StateFolder::key_in(draft).ok().flatten();
    let key = key.ok_or_else(|| BackupError::file(file, format_args!("its {KEY} is no key")))?;
    Ok(key.public().fingerprint())
}

fn move_aside(state: &Path) -> Result<PathBuf, BackupError> {
    let aside = state.join(format!("replaced-{}", Timestamp::now().strftime("%Y%m%dT%H%M%S.%6fZ")));
    create_private_folder(&aside).and_then(|()| adopt(&aside, state)).map_err(StateError::io(&aside))?;
    // The key goes first and comes last, so half a state never runs under a known invite.
    names_in(state).rev().try_for_each(|name| rename(&state.join(name), &aside.join(name)))?;
    Ok(aside)
}

fn rename(from: &Path, to: &Path) -> Result<(), StateError> {
    system::rename(from, to).and_then(|()| sync_name(to)).map_err(StateError::io(to))
}

fn remove_draft(draft: &Path) -> Result<(), StateError> {
    match fs::remove_dir_all(draft) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.map_err(StateError::io(draft)),
    }
}

/// Gives what root has written to the state folder's owner, who is the server's user.
#[cfg(unix)]
fn adopt(path: &Path, state: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, lchown};

    let (folder, own) = (state.metadata()?, path.symlink_metadata()?);
    if own.uid() != 0 || folder.uid() == 0 {
        return Ok(());
    }
    if own.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| adopt(&entry?.path(), state))?;
    }
    lchown(path, Some(folder.uid()), Some(folder.gid()))
}

#[cfg(not(unix))]
fn adopt(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
