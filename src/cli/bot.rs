//! `gildehall bot`: scripted players against a server.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

use super::exit::print;
use super::game_path::GamePath;
use super::{Exit, Failure};
use crate::bot::{self, Bot, Player, Report, RunError, SaveFiles, Setup, Start};
use crate::link::Invite;
use crate::vfs::paths;
use crate::wire::SEATS_MAX;

/// Longer than a server holds a seat by default.
const PATIENCE_SECONDS: u64 = 660;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The server, or the port of a link
    #[arg(value_name = "HOST[:PORT]")]
    server: Invite,
    /// How many players to bring; the game starts when the server's seats are full
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(1..=SEATS_MAX as i64))]
    count: u8,
    /// How many days to play before quitting
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    days: u32,
    /// The game's folder or a zip of it, if the server does not use the demo catalog
    #[arg(long, value_name = "DIR|ZIP")]
    game_path: Option<PathBuf>,
    /// Fixes names and choices; the players use this number and the next ones [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write network saves here; several players use the subfolders 1, 2, ...
    #[arg(long, value_name = "DIR")]
    save_dir: Option<PathBuf>,
    /// Continue this save from --save-dir, by name or as latest
    #[arg(long, value_name = "NAME", requires = "save_dir")]
    resume: Option<String>,
    /// Give up when nothing has arrived for this long
    #[arg(long, value_name = "SECONDS", default_value_t = PATIENCE_SECONDS, value_parser = value_parser!(u64).range(1..))]
    timeout: u64,
}

pub(super) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Invite { host, port, .. } = &arguments.server;
    let unknown = |cause: &dyn std::fmt::Display| {
        Exit::Unreachable.because(format_args!("cannot find {host}: {cause}"))
    };
    let addresses: Vec<SocketAddr> =
        (host.as_str(), *port).to_socket_addrs().map_err(|error| unknown(&error))?.collect();
    let seed =
        arguments.seed.unwrap_or_else(|| getrandom::u32().unwrap_or_else(|_| std::process::id()).into());
    let mut failure = unknown(&"it has no address");
    for address in addresses {
        let bots = arguments.bots(address, seed)?;
        eprintln!("Joining {address} with --seed {seed}. The game starts when every seat is taken.");
        match bot::run_watched(bots, Duration::from_secs(arguments.timeout), announce_days()) {
            Ok(reports) => return print(summary(&reports).as_bytes()),
            // A name such as localhost can have an address on which the server does not listen.
            Err(error @ (RunError::NothingListens(_) | RunError::Connect(..))) => failure = error.into(),
            Err(error) => return Err(error.into()),
        }
    }
    Err(failure)
}

impl Arguments {
    fn bots(&self, address: SocketAddr, seed: u64) -> Result<Vec<Bot>, Failure> {
        let mut common = Setup::demo(seed, self.days);
        if let Some(path) = &self.game_path {
            let GamePath { files, catalog } = GamePath::open(path)?;
            common.catalog = catalog;
            let towns = files.list(paths::TOWNS, paths::TOWN_EXTENSION);
            if let Some(town) =
                towns.iter().find(|town| town.eq_ignore_ascii_case(paths::UPLOADED_TOWN)).or(towns.first())
            {
                common.start = Start::NewGame(files.read_stored(&paths::town(town))?.into());
            }
        }
        let bot = |index: u8| {
            let subfolder = |folder: &PathBuf| match self.count {
                1 => folder.clone(),
                _ => folder.join((index + 1).to_string()),
            };
            let save_dir = self.save_dir.as_ref().map(subfolder);
            let mut setup = Setup { seed: seed.wrapping_add(index.into()), ..common.clone() };
            if let (Some(name), Some(folder)) = (&self.resume, &save_dir) {
                let files = SaveFiles::read(folder, name).map_err(|error| {
                    Exit::GameFiles.because(format_args!("cannot resume from {}: {error}", folder.display()))
                })?;
                setup.start = Start::SavedGame(files);
            }
            Ok(Bot { address, setup, save_dir })
        };
        (0..self.count).map(bot).collect()
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        use bot::Failure::{JoinRefused, ReadyRefused};
        let exit = match &error {
            RunError::NothingListens(_) | RunError::Connect(..) | RunError::NoHello(_) => Exit::Unreachable,
            RunError::TurnedAway(_)
            | RunError::Check { failure: JoinRefused { .. } | ReadyRefused { .. }, .. } => Exit::Refused,
            _ => Exit::Failed,
        };
        exit.because(error)
    }
}

/// A day takes 13 minutes at the game's own speed, so a sign of life is due.
fn announce_days() -> impl FnMut(&Player) {
    let mut announced = None;
    move |player| {
        if let Some(clock) = player.clock().filter(|clock| Some(clock.day) > announced) {
            announced = Some(clock.day);
            eprintln!("It is {clock}.");
        }
    }
}

fn summary(reports: &[Report]) -> String {
    let mut text = format!(
        "{:<22} {:>5} {:>5} {:>9} {:>9}  {:>23}  {}\n",
        "Player", "Days", "Saves", "Commands", "Rejected", "Round trip p50/p99/max", "At the last sync"
    );
    for Report { name, days, saves, traffic, checkpoints } in reports {
        let millis =
            |percent| traffic.round_trips.percentile(percent).unwrap_or_default().as_secs_f64() * 1000.0;
        let times = format!("{:.2}/{:.2}/{:.2} ms", millis(50), millis(99), millis(100));
        let last = checkpoints.last().map(ToString::to_string).unwrap_or_default();
        let (commands, rejections) = (traffic.commands, traffic.rejections);
        text +=
            &format!("{name:<22} {days:>5} {saves:>5} {commands:>9} {rejections:>9}  {times:>23}  {last}\n");
    }
    if reports.len() > 1 {
        text += &format!("All {} worlds agree.\n", reports.len());
    }
    text
}
