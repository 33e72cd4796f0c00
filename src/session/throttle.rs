//! Limits on what strangers can make the server do: guess secrets, and write log lines.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

const FAILURES_MAX: u32 = 10;
const FAILURE_WINDOW: Duration = Duration::from_secs(60);
const FAILING_SOURCES_MAX: usize = 1024;
const LOG_LINES_MAX: u32 = 30;
const LOG_WINDOW: Duration = Duration::from_secs(30);

/// What counts as one sender: an IPv4 address, or the /64 that one IPv6 subscriber gets.
pub fn source_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & !u128::from(u64::MAX)).into(),
    }
}

#[derive(Clone, Copy, Debug)]
struct Window {
    ends: Instant,
    count: u32,
}

/// Recent failed attempts to get in, by source.
#[derive(Debug, Default)]
pub struct Failures(BTreeMap<IpAddr, Window>);

impl Failures {
    pub fn note(&mut self, address: IpAddr, now: Instant) {
        self.0.retain(|_, window| now < window.ends);
        if self.0.len() >= FAILING_SOURCES_MAX
            && let Some((&mildest, _)) = self.0.iter().min_by_key(|(_, window)| window.count)
        {
            self.0.remove(&mildest);
        }
        self.0.entry(source_of(address)).or_insert(Window { ends: now + FAILURE_WINDOW, count: 0 }).count +=
            1;
    }

    pub fn blocks(&self, address: IpAddr, now: Instant) -> bool {
        self.0
            .get(&source_of(address))
            .is_some_and(|window| now < window.ends && window.count >= FAILURES_MAX)
    }
}

/// Keeps the log readable while strangers are causing lines.
#[derive(Debug, Default)]
pub struct LogLimit(Option<Window>);

impl LogLimit {
    pub fn log(&mut self, level: log::Level, line: fmt::Arguments<'_>, now: Instant) {
        if let Some(over) = self.0.take_if(|window| now >= window.ends)
            && over.count > LOG_LINES_MAX
        {
            log::warn!("{} lines about connections were left out", over.count - LOG_LINES_MAX);
        }
        let window = self.0.get_or_insert(Window { ends: now + LOG_WINDOW, count: 0 });
        window.count = window.count.saturating_add(1);
        if window.count <= LOG_LINES_MAX {
            log::log!(level, "{line}");
        } else if window.count == LOG_LINES_MAX + 1 {
            log::warn!(
                "too many lines about connections; leaving them out for up to {} s",
                LOG_WINDOW.as_secs()
            );
        }
    }
}
