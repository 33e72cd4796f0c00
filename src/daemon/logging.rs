//! The program's log: journald priorities under systemd, and timestamps elsewhere.

use std::env;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use log::{Level, LevelFilter};

use crate::wire::text;

/// A program that embeds the server has its own logger, whose level is not ours to change.
static IS_OURS: AtomicBool = AtomicBool::new(false);

/// Sends the log to standard error, one line for each record whatever text it holds.
pub fn start(level: LevelFilter) {
    let is_journal = stderr_is_journal();
    let mut builder = env_logger::Builder::new();
    builder.filter_level(LevelFilter::Warn).filter_module(env!("CARGO_CRATE_NAME"), LevelFilter::Trace);
    builder.format(move |out, record| {
        let message = text::printable(&record.args().to_string());
        if is_journal {
            writeln!(out, "<{}>{message}", priority(record.level()))
        } else {
            writeln!(out, "{} {:<5} {message}", out.timestamp_millis(), record.level())
        }
    });
    IS_OURS.fetch_or(builder.try_init().is_ok(), Ordering::Relaxed);
    set_level(level);
}

pub fn set_level(level: LevelFilter) {
    if IS_OURS.load(Ordering::Relaxed) {
        log::set_max_level(level);
    }
}

/// What marks a line as an error when it is written past the log, as the program's last words are.
pub fn error_prefix() -> String {
    if stderr_is_journal() { format!("<{}>", priority(Level::Error)) } else { String::new() }
}

/// The variable is inherited by children whose output goes elsewhere, so it must name this very
/// stream (systemd.exec(5)).
fn stderr_is_journal() -> bool {
    let stream = nix::sys::stat::fstat(io::stderr()).map(|stat| format!("{}:{}", stat.st_dev, stat.st_ino));
    stream.is_ok_and(|stream| env::var("JOURNAL_STREAM") == Ok(stream))
}

/// The numbers of syslog(3).
fn priority(level: Level) -> u8 {
    match level {
        Level::Error => 3,
        Level::Warn => 4,
        Level::Info => 6,
        Level::Debug | Level::Trace => 7,
    }
}
