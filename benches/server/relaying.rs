//! Commands from one seat to all.

use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::Instant;

use crate::common::dialect::Dialect;
use crate::common::process::{self, Process};
use crate::common::town::{self, Town};
use crate::common::{heading, microseconds, quantile};
use crate::seats::Seats;
use crate::{baselines, interleaved};

const SEATS: usize = 8;
const LATENCY_COMMANDS: usize = 5000;
const THROUGHPUT_COMMANDS: usize = 500_000;
/// About as many as a host waits for, one by one, when a game starts.
const START_ROUND_TRIPS: usize = 600;
/// Where the system puts a process moves its figures by several per cent, so each build is started anew this often.
const COMPARED_STARTS: usize = 7;
pub const WINDOW: usize = 64;
pub const UNPACED: &str = "--set Game.MaxFrameRate=0";

pub struct Contestant {
    name: &'static str,
    pub seats: Seats,
    pub server: Process,
}

impl Contestant {
    pub fn gildehall(town: &Town) -> Self {
        let server = Process::gildehall(&format!("--players {SEATS} {UNPACED}"));
        Self {
            name: "gildehall",
            seats: Seats::playing(&[server.address; SEATS], &town.file, &town.mix),
            server,
        }
    }

    fn baseline(name: &'static str, server: Process, dialect: Dialect, town: &Town) -> Self {
        Self { name, seats: Seats::subscribed(dialect, server.address, SEATS, &town.mix), server }
    }

    /// p50, p99 and the server's CPU time for a command, in microseconds.
    pub fn latency(&mut self) -> [f64; 3] {
        let before = self.server.cpu_time();
        let mut times = self.seats.one_at_a_time(LATENCY_COMMANDS);
        let cpu = microseconds(self.server.cpu_time() - before) / LATENCY_COMMANDS as f64;
        [quantile(&mut times, 0.5), quantile(&mut times, 0.99), cpu]
    }

    /// Millions of deliveries a second, and the server's microseconds of CPU time for a command.
    fn throughput(&mut self) -> [f64; 2] {
        let (before, start) = (self.server.cpu_time(), Instant::now());
        self.seats.stream(THROUGHPUT_COMMANDS, WINDOW);
        let rate = (THROUGHPUT_COMMANDS * SEATS) as f64 / microseconds(start.elapsed());
        [rate, microseconds(self.server.cpu_time() - before) / THROUGHPUT_COMMANDS as f64]
    }
}

fn field() -> [Contestant; 4] {
    let town = town::full();
    [
        Contestant::gildehall(&town),
        Contestant::baseline(
            "Redis pub/sub",
            Process::redis(Command::new(process::find("redis-server"))),
            Dialect::Redis,
            &town,
        ),
        Contestant::baseline("NATS", Process::nats(), Dialect::Nats, &town),
        Contestant::baseline("bare mio relay", Process::baseline(baselines::RELAY), Dialect::Frames, &town),
    ]
}

fn print_latencies(title: &str, contestants: &mut [Contestant]) -> Vec<[f64; 3]> {
    let figures = interleaved(contestants, Contestant::latency);
    heading(title, &["p50, µs", "p99, µs", "server CPU for a command, µs"]);
    for (contestant, [p50, p99, cpu]) in contestants.iter().zip(&figures) {
        println!("| {} | {p50:.1} | {p99:.1} | {cpu:.1} |", contestant.name);
    }
    figures
}

pub fn latency() {
    let figures = print_latencies("One command in flight until all 8 seats have it", &mut field());
    let [p50, p99] = [0, 1].map(|figure| figures[0][figure] / figures[1][figure]);
    println!("\ngildehall has {p50:.2} times the p50 of Redis, and {p99:.2} times its p99.");
}

pub fn throughput() {
    let mut field = field();
    let figures = interleaved(&mut field, Contestant::throughput);
    heading(
        "8 seats sending a mix in a full world",
        &["million deliveries a second", "server CPU for a command, µs"],
    );
    for (contestant, [rate, cpu]) in field.iter().zip(&figures) {
        println!("| {} | {rate:.2} | {cpu:.2} |", contestant.name);
    }
    let [redis, nats, relay] = [1, 2, 3].map(|baseline| figures[0][0] / figures[baseline][0]);
    println!(
        "\ngildehall delivers {redis:.1} times as much as Redis, {nats:.1} times NATS and {relay:.2} times the relay."
    );
}

/// This build beside the one that `OTHER_BUILD` names, to see what a change has cost.
pub fn compare() {
    let Some(other) = std::env::var_os("OTHER_BUILD") else { return };
    let (town, options) = (town::full(), format!("--players {SEATS} {UNPACED} --set Journal.Sync=periodic"));
    let measure = |_| -> [[f64; 5]; 2] {
        let servers =
            [Process::gildehall(&options), Process::build_of_gildehall(Command::new(&other), &options)];
        let mut builds = servers.map(|server| Contestant {
            name: "gildehall",
            seats: Seats::playing(&[server.address; SEATS], &town.file, &town.mix),
            server,
        });
        let latencies = interleaved(&mut builds, Contestant::latency);
        let rates = interleaved(&mut builds, Contestant::throughput);
        [0, 1].map(|build| {
            let ([p50, p99, cpu], [rate, _]) = (latencies[build], rates[build]);
            [p50, p99, cpu, rate, builds[build].server.resident_megabytes()]
        })
    };
    let starts: Vec<_> = (0..COMPARED_STARTS).map(measure).collect();
    heading(
        "Two builds",
        &[
            "p50, µs",
            "p99, µs",
            "CPU for one command in flight, µs",
            "million deliveries a second",
            "resident, MB",
        ],
    );
    let print = |name: &str, pick: fn(f64, f64) -> f64| {
        let medians = [0, 1, 2, 3, 4].map(|figure| {
            let mut values =
                Vec::from_iter(starts.iter().map(|[ours, other]| pick(ours[figure], other[figure])));
            format!("{:.2}", quantile(&mut values, 0.5))
        });
        println!("| {name} | {} |", medians.join(" | "));
    };
    print("this build", |ours, _| ours);
    print("the other", |_, other| other);
    print("ratio", |ours, other| ours / other);
}

pub fn link() {
    let town = town::full();
    let [plain, linked] =
        [(); 2].map(|()| Process::gildehall(&format!("--players 1 {UNPACED} --set Journal.Sync=periodic")));
    let link = Process::link(linked.address);
    let mut contestants =
        [("plain connection", plain.address, plain), ("through a link", link.address, linked)].map(
            |(name, address, server)| Contestant {
                name,
                seats: Seats::playing(&[address], &town.file, &town.mix),
                server,
            },
        );
    let figures = print_latencies("Round trip of one seat", &mut contestants);
    let [p50, p99] = [0, 1].map(|figure| figures[1][figure] - figures[0][figure]);
    println!("\nThe link adds {p50:.0} µs at p50, and {p99:.0} µs at p99.");
}

/// What waiting for the disk costs, beside what the disk itself takes.
pub fn sync() {
    type Run = Box<dyn FnMut() -> Vec<f64>>;
    let town = town::full();
    let through_a_link = |sync: &str| -> Run {
        let server = Process::gildehall(&format!("--players 1 {UNPACED} --set Journal.Sync={sync}"));
        let link = Process::link(server.address);
        let mut seats = Seats::playing(&[link.address], &town.file, &town.mix);
        Box::new(move || {
            let _running = (&server, &link);
            seats.one_at_a_time(START_ROUND_TRIPS)
        })
    };
    let bare = |is_reserved: bool| -> Run {
        Box::new(move || {
            let (file, record) = (tempfile::tempfile_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), [1; 150]);
            let reserve = vec![0; if is_reserved { START_ROUND_TRIPS * record.len() } else { 0 }];
            file.write_all_at(&reserve, 0).and_then(|()| file.sync_all()).unwrap();
            let time_one = |index: usize| {
                let start = Instant::now();
                file.write_all_at(&record, (index * record.len()) as u64)
                    .and_then(|()| file.sync_data())
                    .unwrap();
                microseconds(start.elapsed())
            };
            (0..START_ROUND_TRIPS).map(time_one).collect()
        })
    };
    let mut runs = [
        ("`periodic`", through_a_link("periodic")),
        ("`links`, the default", through_a_link("links")),
        ("bare write and `fdatasync` within written zeros", bare(true)),
        ("the same at the file's end", bare(false)),
    ];
    let figures = interleaved(&mut runs, |(_, run)| {
        let mut times = run();
        [quantile(&mut times, 0.5), quantile(&mut times, 0.99), times.iter().sum::<f64>() / 1000.0]
    });
    heading("600 round trips of one seat through a link", &["p50, µs", "p99, µs", "all, ms"]);
    for ((name, _), [p50, p99, all]) in runs.iter().zip(figures) {
        println!("| {name} | {p50:.0} | {p99:.0} | {all:.0} |");
    }
}
