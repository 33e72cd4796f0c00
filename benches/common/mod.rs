//! What the benchmarks of the server and of its rooms share.

#![allow(dead_code, reason = "each benchmark takes what it needs")]

pub mod dialect;
pub mod process;
pub mod town;

use std::process::Command;
use std::time::Duration;

pub const PATIENCE: Duration = Duration::from_secs(60);

/// A poll that goes on when the system has suspended the program.
pub fn wait(poll: &mut mio::Poll, events: &mut mio::Events, timeout: Option<Duration>) {
    while let Err(error) = poll.poll(events, timeout) {
        assert_eq!(error.kind(), std::io::ErrorKind::Interrupted, "{error}");
    }
}

/// The words on the command line, without cargo's own.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect()
}

/// Runs the chosen parts, or all if none is chosen.
pub fn run_parts(parts: &[(&str, fn())], chosen: &[&str]) {
    let names: Vec<&str> = parts.iter().map(|part| part.0).collect();
    assert!(chosen.iter().all(|name| names.contains(name)), "the parts are {names:?}");
    parts.iter().filter(|(name, _)| chosen.is_empty() || chosen.contains(name)).for_each(|(_, part)| part());
}

pub fn quantile(samples: &mut [f64], quantile: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * quantile).round() as usize]
}

pub fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
}

/// A flood stands for another machine. With two cores it would otherwise delay the measuring client, not the server.
pub fn yield_to_other_threads() {
    schedule_this_thread("renice", &["-n", "19", "-p"]);
}

/// Threads that it starts from now on stay there too.
pub fn pin_this_thread(core: usize) {
    schedule_this_thread("taskset", &["--pid", "--cpu-list", &core.to_string()]);
}

fn schedule_this_thread(program: &str, arguments: &[&str]) {
    let thread = std::fs::read_link("/proc/thread-self").unwrap();
    let mut command = Command::new(process::find(program));
    let output = command.args(arguments).arg(thread.file_name().unwrap()).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
}
