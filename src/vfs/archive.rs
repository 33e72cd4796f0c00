//! A zip archive, indexed by case-insensitive name.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{Read, Seek};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{Problem, components, read_bounded};

trait Medium: Read + Seek + Send {}

impl<T: Read + Seek + Send> Medium for T {}

struct Member {
    index: usize,
    /// The last part of its name, in its own letter case.
    file_name: String,
}

pub(super) struct Archive {
    zip: Mutex<ZipArchive<Box<dyn Medium>>>,
    members: BTreeMap<Vec<String>, Member>,
}

impl Archive {
    pub(super) fn new(medium: impl Read + Seek + Send + 'static) -> Result<Self, Problem> {
        let zip = ZipArchive::new(Box::new(medium) as Box<dyn Medium>).map_err(|error| match error {
            ZipError::Io(error) => Problem::Unreadable(error),
            _ => Problem::NotAnArchive,
        })?;
        let member = |index| {
            // Empty members, which folders are too, do not count (catalog.md, section 7).
            let entry = zip.by_index_data(index).ok().filter(|entry| entry.size() > 0)?;
            let name = entry.name().ok()?;
            let file_name = name.rsplit(['/', '\\']).next()?.to_owned();
            Some((components(&name), Member { index, file_name }))
        };
        let members = (0..zip.len()).filter_map(member).collect();
        Ok(Self { zip: Mutex::new(zip), members })
    }

    /// Makes a top-level folder the root, if that is where the folders `expected` are.
    pub(super) fn unwrap_around(mut self, expected: &[&str]) -> Self {
        let is_expected = |part: Option<&String>| part.is_some_and(|part| expected.contains(&part.as_str()));
        if self.members.keys().any(|name| is_expected(name.first())) {
            return self;
        }
        let inner = self.members.keys().find(|name| is_expected(name.get(1)));
        if let Some(wrapper) = inner.and_then(|name| name.first()).cloned() {
            let unwrap = |(name, member): (Vec<String>, Member)| {
                Some((name.strip_prefix(std::slice::from_ref(&wrapper))?.to_vec(), member))
            };
            self.members = self.members.into_iter().filter_map(unwrap).collect();
        }
        self
    }

    /// A member's contents, checked against its CRC-32.
    pub(super) fn read(&self, name: &[String], bytes_max: u64) -> Result<Option<Vec<u8>>, Problem> {
        let Some(member) = self.members.get(name) else { return Ok(None) };
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let file = zip.by_index(member.index).map_err(Problem::damaged)?;
        if file.size() > bytes_max {
            return Err(Problem::TooLarge { bytes_max });
        }
        read_bounded(file, bytes_max, Problem::damaged).map(Some)
    }

    pub(super) fn list(&self, folder: &[String]) -> Vec<String> {
        let inside = self.members.range(folder.to_vec()..).take_while(|(name, _)| name.starts_with(folder));
        let files = inside.filter(|(name, _)| name.len() == folder.len() + 1);
        files.map(|(_, member)| member.file_name.clone()).collect()
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Archive of {} files", self.members.len())
    }
}
