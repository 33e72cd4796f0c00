//! `gildehall check`: what the server would use, without starting it.

use super::Failure;
use super::exit::print;
use super::options::Options;
use crate::config::{Report, Row, Settings};
use crate::vfs::{Vfs, paths};
use crate::wire::text;

pub(super) fn run(options: &Options) -> Result<(), Failure> {
    let Report { settings, rows, warnings } = Report::load(options.sources())?;
    let line =
        |Row { key, value, source }| text::printable(&format!("{} = {value}  ({source})", key.name)) + "\n";
    print(rows.into_iter().map(line).collect::<String>().as_bytes())?;
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    check_files(&settings)
}

fn check_files(settings: &Settings) -> Result<(), Failure> {
    let Some(game_path) = &settings.game_path else { return Ok(()) };
    let mut files = Vfs::new();
    files.mount(game_path)?;
    files.read(paths::BUILDING_TYPES)?;
    files.read(paths::OBJECT_TYPES)?;
    Ok(())
}
