//! `gildehall serve`: the daemon.

use super::options::Options;
use super::{Exit, Failure};
use crate::config::Report;

#[cfg(unix)]
pub(super) fn run(options: &Options) -> Result<(), Failure> {
    let Report { settings, warnings, .. } = Report::load(options.sources())?;
    crate::daemon::logging::start(settings.log_level);
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    Err(Exit::Failed.because("this build has no server loop"))
}

#[cfg(not(unix))]
pub(super) fn run(options: &Options) -> Result<(), Failure> {
    Report::load(options.sources())?;
    Err(Exit::Usage.because("the server runs on Linux; to join one from here, run: gildehall link HOST"))
}
