//! What scripted players have to say about a game, and whether they agree.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::wire::FrameType;
use crate::world::Id;

/// A place in the one order of frames that every player passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// The frame that ends a day. The clock then shows the next day, so this sorts before its morning.
    Eve { of_day: i32 },
    /// The release of the first sync of a day.
    Morning { of_day: i32 },
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Eve { of_day } => write!(formatter, "the end of day {}", of_day.wrapping_sub(1)),
            Self::Morning { of_day } => write!(formatter, "the morning of day {of_day}"),
        }
    }
}

/// A player's world at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub moment: Moment,
    pub id_counter: Id,
    pub digest: u32,
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "id counter {}, world {:08x}", self.id_counter, self.digest)
    }
}

/// Round-trip times, rounded down to two digits so that memory does not grow with their number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoundTrips(BTreeMap<Duration, u64>);

impl RoundTrips {
    pub(super) fn record(&mut self, time: Duration) {
        let micros = u64::try_from(time.as_micros()).unwrap_or(u64::MAX);
        let unit = 10_u64.pow(micros.max(1).ilog10().saturating_sub(1));
        *self.0.entry(Duration::from_micros(micros / unit * unit)).or_default() += 1;
    }

    /// The time that `percent` of the round trips stayed within.
    pub fn percentile(&self, percent: u64) -> Option<Duration> {
        let rank = (self.0.values().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        self.0.iter().find_map(|(time, count)| {
            seen += count;
            (seen >= rank).then_some(*time)
        })
    }
}

/// The commands that a player sent and how they fared. Hello, lobby and framing do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub commands: u64,
    pub rejections: u64,
    pub round_trips: RoundTrips,
}

impl Traffic {
    pub(super) fn count(&mut self, request: FrameType, is_rejected: bool) {
        if request > FrameType::STATE_BLOCK && request != FrameType::LOBBY {
            self.commands += 1;
            self.rejections += u64::from(is_rejected);
        }
    }
}

/// One player's account of a game so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub name: String,
    /// The days that it has played to their end.
    pub days: u32,
    /// The network saves that it took part in.
    pub saves: u32,
    pub traffic: Traffic,
    pub checkpoints: Vec<Checkpoint>,
}

/// Two players whose worlds were not the same at the same moment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the worlds differ at {}: {} has {}, but {} has {}", .first.1.moment, .first.0, .first.1, .second.0, .second.1)]
pub struct Disagreement {
    pub first: (String, Checkpoint),
    pub second: (String, Checkpoint),
}

/// Compares the players at every moment that two of them passed, and names the earliest difference.
pub fn compare(reports: &[Report]) -> Result<(), Disagreement> {
    let mut all: Vec<(&String, Checkpoint)> = reports
        .iter()
        .flat_map(|report| report.checkpoints.iter().map(|checkpoint| (&report.name, *checkpoint)))
        .collect();
    all.sort_by_key(|(_, checkpoint)| checkpoint.moment);
    for (first, second) in all.iter().zip(all.iter().skip(1)) {
        if first.1.moment == second.1.moment && first.1 != second.1 {
            return Err(Disagreement {
                first: (first.0.clone(), first.1),
                second: (second.0.clone(), second.1),
            });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(name: &str, digests: &[u32]) -> Report {
        let checkpoint =
            |(of_day, &digest)| Checkpoint { moment: Moment::Morning { of_day }, id_counter: Id(7), digest };
        let checkpoints = (0..).zip(digests).map(checkpoint).collect();
        Report { name: name.to_owned(), days: 0, saves: 0, traffic: Traffic::default(), checkpoints }
    }

    #[test]
    fn players_are_compared_only_at_moments_that_both_passed() {
        assert_eq!(compare(&[report("Ada", &[1, 2, 3]), report("Bo", &[1])]), Ok(()));
        let reports = [report("Ada", &[1, 2, 3]), report("Bo", &[1]), report("Cai", &[1, 9, 8])];
        assert_eq!(
            compare(&reports).unwrap_err().to_string(),
            "the worlds differ at the morning of day 1: Ada has id counter 7, world 00000002, \
             but Cai has id counter 7, world 00000009"
        );
    }

    #[test]
    fn percentiles_keep_two_digits() {
        let mut times = RoundTrips::default();
        assert_eq!(times.percentile(50), None);
        (1..=100).for_each(|step| times.record(Duration::from_micros(step * 123)));
        let expected = [6100, 12_000].map(|micros| Some(Duration::from_micros(micros)));
        assert_eq!([times.percentile(50), times.percentile(100)], expected);
    }
}
