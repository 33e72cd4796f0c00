//! Lobby, phases, sequencer, barriers and clock.

mod status;

pub use status::{CatalogOrigin, DayMoney, FrameCounts, OnLeave, Speed, Stage, Wait};
