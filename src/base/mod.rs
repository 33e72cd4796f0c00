//! Small parts that know nothing of the game.

#[cfg(feature = "cli")]
pub mod allocator;
mod background_file;
mod countdown;
pub mod files;
#[cfg(any(feature = "server", feature = "link"))]
pub mod http;
pub mod ini;
mod limiter;
mod lines;
mod log_subject;
pub mod panics;
#[cfg(feature = "link")]
pub mod stop;
mod stream;
pub mod system;
pub mod threads;
mod throttle;
pub mod versioned;
mod worker;

pub use background_file::{BackgroundFile, Unwritten};
pub use countdown::Countdown;
pub use limiter::{Limiter, Rate};
pub use lines::Lines;
pub use log_subject::LogSubject;
pub use stream::Stream;
pub use throttle::{Failures, LogLimit, is_same_source, source_of};
pub use worker::Worker;
