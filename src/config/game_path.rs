//! Paths as they stand in a `game.ini` that may have been written on another machine.

use std::env;
use std::path::{Path, PathBuf};

use crate::vfs::{Vfs, paths};

/// Reads a relative path from the file's own folder, and `~/` from the user's.
pub(super) fn anchor(value: &str, file: &Path) -> String {
    let anchored = match (value.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ if is_windows_path(value) => value.into(),
        _ => file.parent().unwrap_or(Path::new("")).join(value),
    };
    anchored.display().to_string()
}

/// Lets the game's own `game.ini` work on a system that has no drive letters. Its `GamePath` then
/// means the folder that the file was copied with, if that holds the game.
pub(super) fn localize(path: PathBuf, file: Option<&Path>, warnings: &mut Vec<String>) -> Option<PathBuf> {
    let text = path.display().to_string();
    if cfg!(windows) || path.exists() || !text.contains('\\') && !is_windows_path(&text) {
        return Some(path);
    }
    let with_slashes = PathBuf::from(text.replace('\\', "/"));
    let Some(file) = file.filter(|_| is_windows_path(&text) && !with_slashes.exists()) else {
        return Some(if with_slashes.exists() { with_slashes } else { path });
    };
    let folder = file.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
    let mut beside = Vfs::new();
    let holds_game = beside.mount(folder).and_then(|()| beside.read(paths::BUILDING_TYPES)).is_ok();
    let outcome = if holds_game {
        format!("using {} instead", folder.display())
    } else {
        "ignoring it, so the host's link must supply the game's files".to_owned()
    };
    warnings.push(format!("{}: General.GamePath {text} is a Windows path; {outcome}", file.display()));
    holds_game.then(|| folder.to_owned())
}

fn is_windows_path(text: &str) -> bool {
    matches!(text.as_bytes(), [b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', ..])
}
