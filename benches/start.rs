//! From the last ready to the first tick, for four players on real paths: `cargo bench --bench start`.
//! docs/performance.md has the method.

mod common;
mod path;
#[path = "../tests/server/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use gildehall::bot::{self, Bot, Habits, LobbyExit, Population, Setup, Start};
use gildehall::vfs::paths::UPLOADED_TOWN;
use gildehall::wire::start::BLOCK_BYTES;
use path::{Build, GameFolder, Path, Site, town_of_size};

const TOWN_BYTES: usize = 650_000;
const WAITS: u32 = 600;
/// Two on the loading screen, the morning's, and the one for the day.
const SYNCS: u32 = 4;
const START_TIME_MAX: Duration = Duration::from_secs(300);

struct Case {
    name: &'static str,
    /// In the order of joining.
    pings: [u64; 4],
    uplink_kilobits: Option<u32>,
    waits: u32,
    server_has_town: bool,
}

const NEAR_FIRST: Case = Case {
    name: "near-first",
    pings: [20, 50, 100, 150],
    uplink_kilobits: Some(256),
    waits: WAITS,
    server_has_town: true,
};
const FAR_FIRST: Case = Case { name: "far-first", pings: [150, 100, 50, 20], ..NEAR_FIRST };
const CASES: [Case; 3] =
    [NEAR_FIRST, FAR_FIRST, Case { name: "bare-server", server_has_town: false, ..FAR_FIRST }];
/// Tests the floor.
const NO_NETWORK: Case =
    Case { name: "no-network", pings: [0; 4], uplink_kilobits: None, waits: 0, ..NEAR_FIRST };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Moment {
    Ready,
    FirstTick,
}

/// What a player has reached and when, or why it has failed.
type Report = Result<(Moment, Instant), String>;

fn main() {
    path::leave_the_network();
    let (chosen, builds) = (common::arguments(), Build::all());
    let floor = (WAITS * Duration::from_millis(20) + pauses()).as_secs_f64();
    if chosen.is_empty() {
        let (time, _) = measure(&builds[0], &NO_NETWORK);
        println!(
            "The game's pauses count as {:.2?}. Without waits and network a start takes {time:.2?}.",
            pauses()
        );
        assert!(pauses() <= time, "the floor holds pauses that the game does not need");
    }
    common::heading(
        &format!("From the last ready to the first tick; the floor is {floor:.2} s"),
        &["build", "s", "times the floor", "KB up, all four", "KB down"],
    );
    for case in CASES.iter().filter(|case| chosen.is_empty() || chosen.iter().any(|name| name == case.name)) {
        for build in &builds {
            let (time, [up, down]) = measure(build, case);
            let seconds = time.as_secs_f64();
            println!(
                "| {} | {} | {seconds:.1} | {:.2} | {up} | {down} |",
                case.name,
                build.name,
                seconds / floor
            );
        }
    }
}

/// What the game needs with any server: the countdown, the pauses in its upload, its loading, the morning's page,
/// and a poll for each sync before the first tick.
fn pauses() -> Duration {
    let Habits { disk_time, reading_time, poll_interval, .. } = Habits::default();
    let upload = Duration::from_millis(15) * (TOWN_BYTES / BLOCK_BYTES / 16) as u32;
    Duration::from_secs(2) + upload + disk_time + reading_time + SYNCS * poll_interval
}

/// The time, and the kilobytes each way.
fn measure(build: &Build, case: &Case) -> (Duration, [usize; 2]) {
    let (site, town) = (Site::new(), Arc::<[u8]>::from(town_of_size(TOWN_BYTES)));
    let folder = GameFolder::with_towns(&[(UPLOADED_TOWN, &town)]);
    let _server = build.server(&site, case.server_has_town.then_some(&folder), "--players 4");
    let paths = case.pings.map(|ping| site.path(Duration::from_millis(ping)));
    let links = paths.each_ref().map(|path| build.link(path, Some(&folder)));
    paths.iter().for_each(|path| {
        path.up(|way| (way.kilobits_per_second, way.carried_bytes) = (case.uplink_kilobits, 0))
    });
    paths.iter().for_each(|path| path.down(|way| way.carried_bytes = 0));

    let (report, reports) = mpsc::channel::<Report>();
    let next = |expected| {
        let (moment, time) =
            reports.recv_timeout(START_TIME_MAX).unwrap().unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(moment, expected);
        time
    };
    let join = |(seed, (_, address)): (u64, &(_, SocketAddr))| {
        play(seed, *address, Arc::clone(&town), case.waits, report.clone());
        next(Moment::Ready)
    };
    let last_ready = (1..).zip(&links).map(join).max().unwrap();
    let first_tick = links.iter().map(|_| next(Moment::FirstTick)).max().unwrap();
    let kilobytes = |of: fn(&Path) -> usize| paths.iter().map(of).sum::<usize>() / 1000;
    let (up, down) =
        (kilobytes(|it| it.up(|way| way.carried_bytes)), kilobytes(|it| it.down(|way| way.carried_bytes)));
    (first_tick - last_ready, [up, down])
}

/// Plays until its link is gone.
fn play(seed: u64, address: SocketAddr, town: Arc<[u8]>, waits: u32, report: Sender<Report>) {
    let setup = Setup {
        start: Start::NewGame(town),
        lobby_exit: LobbyExit::Count(4),
        population: Population::Waits(waits as usize),
        habits: Habits { sends_slowly: true, ..Habits::default() },
        ..Setup::demo(seed, 1)
    };
    thread::spawn(move || {
        let mut moments = [Moment::Ready, Moment::FirstTick].into_iter().peekable();
        let outcome =
            bot::run_watched(vec![Bot { address, setup, save_dir: None }], START_TIME_MAX, |player| {
                let has_come = |moment: &Moment| {
                    if *moment == Moment::Ready { player.is_ready() } else { player.has_ticked() }
                };
                if let Some(moment) = moments.next_if(has_come) {
                    let _ = report.send(Ok((moment, Instant::now())));
                }
            });
        if let Err(error) = outcome {
            let _ = report.send(Err(error.to_string()));
        }
    });
}
