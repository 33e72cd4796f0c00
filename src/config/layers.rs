//! The file, the credentials, the environment and the flags, each as a source for the `config` crate.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use config::{ConfigError, Map, Source, Value};

use super::ini::{self, Line};
use super::{Key, SettingsError, game_path};

const FILE_BYTES_MAX: u64 = 1 << 20;
/// Past this many, a file is plainly not meant for us, and each costs a search for the nearest key.
const UNKNOWN_KEY_WARNINGS_MAX: usize = 100;
const ENVIRONMENT_PREFIX: &str = "GILDEHALL_";
/// The port that the game connects to (client.md, section 1). It stands in for `Config.Port`.
pub(super) const CLIENT_PORT: &str = "Network.Port";
/// The game keeps keys of its own in these.
const SHARED_SECTIONS: [&str; 3] = ["General", "Config", "Network"];

/// Text by key, each with the place that it came from.
#[derive(Clone, Debug, Default)]
pub(super) struct Layer(Map<String, Value>);

impl Source for Layer {
    fn clone_into_box(&self) -> Box<dyn Source + Send + Sync> {
        Box::new(self.clone())
    }

    fn collect(&self) -> Result<Map<String, Value>, ConfigError> {
        Ok(self.0.clone())
    }
}

impl Layer {
    fn insert(&mut self, name: &str, text: &str, origin: &String) -> Option<Value> {
        self.0.insert(name.to_lowercase(), Value::new(Some(origin), text))
    }

    pub(super) fn of_file(path: &Path, warnings: &mut Vec<String>) -> Result<Self, SettingsError> {
        let bytes = read(path).map_err(|error| unreadable(path, &error))?;
        Self::of_ini(path, &bytes, warnings)
    }

    pub(super) fn of_ini(
        path: &Path,
        bytes: &[u8],
        warnings: &mut Vec<String>,
    ) -> Result<Self, SettingsError> {
        let mut layer = Self::default();
        let text = ini::decode(bytes);
        let mut section = "";
        for (number, line) in ini::lines(&text) {
            let origin = format!("{}:{number}", path.display());
            let (word, value, has_comment) = match line {
                Line::Pair { key, value, has_comment } => (key, value, has_comment),
                Line::Section(name) => {
                    section = name;
                    continue;
                }
                Line::UnclosedSection => return Err(SettingsError::at(origin, "the section lacks its ]")),
                // The line is not repeated, since it may be a password.
                Line::Other if is_ours(section) || section.is_empty() => {
                    return Err(SettingsError::at(origin, "expected [Section], Key=Value or a ; comment"));
                }
                Line::Other => continue,
            };
            let name = if section.is_empty() { word.to_owned() } else { format!("{section}.{word}") };
            if !is_known(&name) {
                if warnings.len() < UNKNOWN_KEY_WARNINGS_MAX && deserves_warning(section, &name) {
                    warnings.push(format!("{origin}: {}", Key::unknown(&name)));
                }
                continue;
            }
            let key = Key::named(&name);
            if has_comment && !value.is_empty() && key.is_some_and(|key| key.is_secret) {
                warnings.push(format!("{origin}: {name} ends where a comment starts; quote it to be sure"));
            }
            let is_path = key.is_some_and(|key| key.is_path) && !value.is_empty();
            let value = if is_path { game_path::anchor(value, path) } else { value.to_owned() };
            if let Some(earlier) = layer.insert(&name, &value, &origin)
                && ![String::new(), value].contains(&earlier.to_string())
            {
                let earlier = earlier.origin().unwrap_or_default();
                warnings.push(format!("{origin}: {name} is set again, so {earlier} does not count"));
            }
        }
        Ok(layer)
    }

    /// Secrets from the files of systemd's `LoadCredential`, each named as its key.
    pub(super) fn of_credentials(folder: &Path) -> Result<Self, SettingsError> {
        let mut layer = Self::default();
        for key in Key::all().filter(|key| key.is_secret) {
            let path = folder.join(key.name);
            let text = match read(&path) {
                Ok(bytes) => ini::decode(&bytes),
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => return Err(unreadable(&path, &error)),
            };
            // The units supply a blank credential where the operator has made no file.
            if !ini::trim(&text).is_empty() {
                layer.insert(key.name, ini::trim(&text), &format!("credential {}", key.name));
            }
        }
        Ok(layer)
    }

    pub(super) fn of_environment(variables: &[(String, String)], warnings: &mut Vec<String>) -> Self {
        let mut layer = Self::default();
        for (variable, value) in variables {
            let Some(name) = variable.strip_prefix(ENVIRONMENT_PREFIX) else { continue };
            let (name, origin) = (name.replacen('_', ".", 1).replace('_', ""), format!("${variable}"));
            if is_known(&name) {
                layer.insert(&name, value, &origin);
            } else {
                warnings.push(format!("{origin}: {}", Key::unknown(&name)));
            }
        }
        layer
    }

    /// Unlike a file, flags are for this program alone, so an unknown key is an error.
    pub(super) fn of_flags(flags: &[(String, String)]) -> Result<Self, SettingsError> {
        let (mut layer, origin) = (Self::default(), "command line".to_owned());
        for (name, value) in flags {
            if !is_known(name) {
                return Err(SettingsError::at(origin, Key::unknown(name)));
            }
            layer.insert(name, value, &origin);
        }
        Ok(layer)
    }
}

fn is_known(name: &str) -> bool {
    Key::named(name).is_some() || name.eq_ignore_ascii_case(CLIENT_PORT)
}

fn is_ours(section: &str) -> bool {
    let is_shared = SHARED_SECTIONS.iter().any(|shared| shared.eq_ignore_ascii_case(section));
    !is_shared && Key::all().any(|key| key.section().eq_ignore_ascii_case(section))
}

/// Outside our own sections, only what is one slip away from a setting is worth a word.
fn deserves_warning(section: &str, name: &str) -> bool {
    let is_slip_of = |key: &Key| {
        name.len().abs_diff(key.name.len()) <= 1
            && strsim::osa_distance(&name.to_lowercase(), &key.name.to_lowercase()) <= 1
    };
    section.is_empty() || is_ours(section) || Key::all().any(is_slip_of)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(FILE_BYTES_MAX + 1).read_to_end(&mut bytes)? as u64 > FILE_BYTES_MAX {
        return Err(io::Error::other(format!("it is larger than {} MiB", FILE_BYTES_MAX >> 20)));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> SettingsError {
    SettingsError::new(format_args!("{} cannot be read: {error}", path.display()))
}
