//! The one loop. It sleeps until a socket or a deadline wakes it, and gives every part a bounded turn.

use std::error::Error;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use mio::{Events, Poll, Token};

use super::authentication::Authentication;
use super::beacon::Beacon;
use super::console_socket::ConsoleSocket;
use super::game_files::GameFiles;
use super::game_port::{self, GamePort};
use super::local_console::Answer;
use super::operator::{Facts, OperatorPorts};
use super::query_port::QueryPort;
use super::remote::Call;
use super::room_folder::RoomFolders;
use super::rooms::Rooms;
use super::state_watch::StateWatch;
use super::systemd::Systemd;
use super::{Crashed, Remote, StartError, downloads, logging, setup};
use crate::admin::http;
use crate::admin::page::Joining;
use crate::base::panics;
use crate::config::{Key, Reloaded, Settings};
use crate::game::CatalogOrigin;
use crate::gateway::auth::Authenticator;
use crate::journal::StateFolder;
use crate::language::phrase;
use crate::protocol::{Fingerprint, PlayerEvent, RoomNumber};
use crate::room::Store;
use crate::server::{Event, PendingReply, Registry, Reply, RoomFiles, Server, Setup};

const MAIN: RoomNumber = RoomNumber::MAIN;
const WAKER: Token = Token(0);
const QUERY_TOKENS: std::ops::Range<usize> = 1..1 + QueryPort::TOKENS;
const STATE_WATCH: Token = Token(game_port::FIRST_TOKEN - 1);
const CONSOLE_SOCKET: Token = Token(game_port::FIRST_TOKEN - 2);
const EVENTS_PER_TURN: usize = 256;
/// How long a stop waits for the players to take what they have yet to be sent.
const FLUSH_TIME_MAX: Duration = Duration::from_secs(1);
/// How long it waits for the packet that many RCON clients send behind each command.
const END_MARKER_TIME: Duration = Duration::from_millis(50);

/// A library must neither speak to systemd nor open a console in the name of whatever embeds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunBy {
    Library,
    Program,
}

pub(super) struct Daemon {
    settings: Settings,
    server: Server,
    rooms: Rooms,
    files: GameFiles,
    authentication: Authentication,
    fingerprint: Fingerprint,
    poll: Poll,
    game_addr: SocketAddr,
    game_port: GamePort,
    query_port: QueryPort,
    operator: OperatorPorts,
    beacon: Option<Beacon>,
    systemd: Systemd,
    remote: Remote,
    calls: Receiver<Call>,
    is_stopping: bool,
    player_events: SyncSender<PlayerEvent>,
    state_watch: StateWatch,
    console_socket: Option<ConsoleSocket>,
    /// The local consoles whose changes are still being written.
    pending_answers: Vec<(PendingReply, Answer)>,
    /// After all that writes to the folder, so that the lock outlives it.
    state: StateFolder,
    /// The local consoles that have ordered the stop. They are let go once the folder is free.
    stoppers: Vec<Answer>,
}

impl Daemon {
    pub(super) fn new(
        settings: Settings,
        authenticator: Option<Box<dyn Authenticator>>,
        run_by: RunBy,
        player_events: SyncSender<PlayerEvent>,
    ) -> Result<Self, StartError> {
        let is_program = run_by == RunBy::Program;
        let systemd = if is_program { Systemd::from_environment(Instant::now()) } else { Systemd::default() };
        settings.validate()?;
        let files = GameFiles::open(&settings)?;
        let town = files.chosen_town(&settings)?;
        let authentication = Authentication::new(authenticator, &settings)?;

        setup::claim_descriptors(&settings);
        let poll = Poll::new()?;
        let (remote, calls) = Remote::new(poll.registry(), WAKER)?;
        let game_port = GamePort::bind(settings.bind, settings.port, poll.registry())
            .map_err(StartError::port(settings.port, "--port"))?;
        let game_addr = game_port.local_addr()?;
        let query_port = QueryPort::bind(&settings, game_addr.port(), poll.registry(), QUERY_TOKENS);
        let query_port = query_port.map_err(StartError::port(settings.query_port, "--query-port"))?;
        let beacon = settings.beacon.map(|target| Beacon::open(target, game_addr)).transpose()?;

        let state = StateFolder::lock(&settings.state_dir)?;
        let key = state.key()?;
        let fingerprint = key.public().fingerprint();
        let operator = OperatorPorts::open(&settings, poll.registry())?;
        let folders = RoomFolders::new(state.path(), &settings, remote.clone());
        let registry = Registry::open(state.path(), folders.existing(), remote.waker())?;
        let playing: Vec<RoomNumber> = registry.numbers().filter(|&room| folders.has_game(room)).collect();
        let (RoomFiles { campaigns, vault, bans, recovery }, mut main) = folders.load(MAIN)?;

        let mut server = Server::new(Setup {
            policy: setup::policy(&settings, authentication.is_locked()),
            key,
            library: files.library().clone(),
            lobbies: setup::lobbies(&settings, town),
            towns: Arc::new(files.clone()),
            campaigns,
            vault,
            bans,
            registry,
            limits: setup::room_limits(&settings),
            space: folders.space().clone(),
            date: Timestamp::now(),
            seed: setup::random()?,
        });
        let now = Instant::now();
        if let Some(recovery) = recovery {
            server.recover(recovery, now);
            server.in_room(MAIN, now, |hall| main.journal.commit(&mut hall.recording(), now));
        }
        playing.into_iter().for_each(|room| server.wake(room, now));
        let rooms = Rooms::new(folders, main, remote.clone());

        let console_socket =
            is_program.then(|| ConsoleSocket::open(state.path(), poll.registry(), CONSOLE_SOCKET)).flatten();
        let state_watch = StateWatch::new(state.path(), poll.registry(), STATE_WATCH, Instant::now());
        let daemon = Self {
            settings,
            server,
            rooms,
            files,
            authentication,
            fingerprint,
            poll,
            game_addr,
            game_port,
            query_port,
            operator,
            beacon,
            systemd,
            remote,
            calls,
            is_stopping: false,
            player_events,
            state_watch,
            console_socket,
            pending_answers: Vec::new(),
            state,
            stoppers: Vec::new(),
        };
        daemon.introduce_itself();
        Ok(daemon)
    }

    pub(super) fn game_addr(&self) -> SocketAddr {
        self.game_addr
    }

    pub(super) fn query_addrs(&self) -> Vec<SocketAddr> {
        self.query_port.local_addrs()
    }

    pub(super) fn operator(&self) -> &OperatorPorts {
        &self.operator
    }

    pub(super) fn remote(&self) -> Remote {
        self.remote.clone()
    }

    pub(super) fn invite(&self) -> String {
        setup::invite(&self.settings, self.game_addr, self.fingerprint)
    }

    fn introduce_itself(&self) {
        log::info!("gildehall {} listens for players on {} (TCP)", env!("CARGO_PKG_VERSION"), self.game_addr);
        for address in self.query_port.local_addrs() {
            log::info!("answering Steam queries on {address} (UDP)");
        }
        if let Some(address) = self.operator.status_addr() {
            log::info!("the status page is at http://{address}");
        }
        downloads::check(&self.settings);
        match (self.server.game().catalog_origin(), &self.settings.game_path) {
            (CatalogOrigin::GamePath, Some(path)) => log::info!("using the catalog of {}", path.display()),
            (CatalogOrigin::Demo, _) => log::info!(
                "using the demo catalog, which serves bots only, until a player's link supplies the game's or General.GamePath is set"
            ),
            _ => log::info!("using the catalog that the recovered game began with"),
        }
        match (&self.settings.resume, self.server.game().resumed_save()) {
            (_, Some(save)) => {
                log::info!("continuing the save {} of {} ({})", save.name, save.players.join(", "), save.time)
            }
            (Some(name), None) if self.server.main().campaigns().find(name, |_| true).is_none() => {
                log::warn!("Game.Resume: there is no save {name} yet, so the lobby is for a new game")
            }
            _ => {}
        }
        if let rooms @ 2.. = self.settings.rooms {
            let open = 1 + self.server.registry().numbers().count();
            log::info!(
                "{open} of at most {rooms} rooms are open; the invite that follows is the main room's"
            );
        }
        log::info!("invite: {}", self.invite());
        if let Some(advice) = setup::invite_advice(&self.settings, self.game_addr) {
            log::info!("{advice}");
        }
    }

    pub(super) fn run(mut self) -> Result<(), Crashed> {
        match panics::catch(|| self.serve()) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => {
                Err(Crashed { message: format!("it cannot wait for its sockets: {error}"), report: None })
            }
            Err(panic) => Err(self.rooms.report_crash(panic, self.server.game(), show(&self.settings))),
        }
    }

    fn serve(&mut self) -> io::Result<()> {
        let mut events = Events::with_capacity(EVENTS_PER_TURN);
        let mut now = Instant::now();
        self.systemd.ready(&self.server.status(now));
        loop {
            self.turn(now);
            if self.is_stopping {
                return self.shut_down(&mut events, now);
            }
            now = self.sleep(&mut events, self.deadline(now))?;
        }
    }

    /// Waits for a socket or `deadline`, notes what is ready, and returns the time.
    fn sleep(&mut self, events: &mut Events, deadline: Option<Instant>) -> io::Result<Instant> {
        match self
            .poll
            .poll(events, deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())))
        {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
            _ => {}
        }
        let now = Instant::now();
        for event in &*events {
            match event.token() {
                Token(game_port::FIRST_TOKEN..) => self.game_port.ready(event, &mut self.server, now),
                STATE_WATCH => self.state_watch.ready(now),
                CONSOLE_SOCKET => self.console_socket.iter().for_each(|socket| socket.accept(&self.remote)),
                token if QUERY_TOKENS.contains(&token.0) => self.query_port.ready(token),
                _ => self.operator.ready(event, now),
            }
        }
        Ok(now)
    }

    fn turn(&mut self, now: Instant) {
        self.server.set_date(Timestamp::now());
        while let Ok(call) = self.calls.try_recv() {
            self.handle_call(call, now);
        }
        if self.rooms.report_to(&mut self.server, now) {
            // Another may be done too.
            self.remote.wake();
        }
        if self.state_watch.is_due(now) {
            self.restore_state_folder(now);
        }
        self.serve_console(now);
        self.serve_status_port(now);
        let sequenced = self.server.game().log().end();
        self.game_port.receive(&mut self.server, self.poll.registry(), now);
        self.server.turn(self.game_port.transport(), &mut self.rooms, now);
        self.handle_events(now);
        if self.server.game().log().end() != sequenced {
            self.operator.note_dispatch(now);
        }

        // The game has had its turn first, so a flood of queries delays it by one batch at most.
        let (server, version) = (&self.server, self.server.status_version());
        self.query_port.turn(now, || server.status(now), version);
        self.systemd.turn(now, || server.status(now), version);
        if let Some(beacon) = &mut self.beacon {
            beacon.turn(server.main().offer(), now);
        }
    }

    fn deadline(&self, now: Instant) -> Option<Instant> {
        let deadlines = [
            self.query_port.has_work().then_some(now),
            self.game_port.deadline(&self.server, now),
            self.server.deadline(now),
            self.state_watch.deadline(),
            self.systemd.deadline(),
            self.operator.deadline(now),
            self.beacon.as_ref().and_then(Beacon::deadline),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// A caller that has stopped waiting for its answer is no concern of the loop's.
    fn handle_call(&mut self, call: Call, now: Instant) {
        match call {
            Call::Verdict(connection, verdict) => self.server.handle_verdict(connection, verdict, now),
            Call::Order(order, answer) => _ = answer.send(self.server.handle_order(order, now)),
            Call::PlayerId(player, answer) => _ = answer.send(self.server.main().player_id(player).cloned()),
            Call::Controller(id, answer) => _ = answer.send(self.server.game().controller_of(id)),
            #[cfg(feature = "link")]
            Call::Status(answer) => _ = answer.send(self.server.status(now)),
            Call::Progress(room) => self.server.handle_progress(room),
            Call::Command(line, mut answer) => {
                match self.obey(&line, Ipv4Addr::LOCALHOST.into(), now) {
                    Ok(text) => {
                        answer.give(&text);
                        self.stoppers.extend(self.is_stopping.then_some(answer));
                    }
                    Err(pending) => self.pending_answers.push((pending, answer)),
                }
                self.handle_events(now);
            }
            Call::Reload => _ = self.reload(now),
            Call::Stop => self.is_stopping = true,
        }
    }

    fn serve_console(&mut self, now: Instant) {
        while let Some((id, line, from)) = self.operator.poll_command(self.poll.registry(), now) {
            match self.obey(&line, from, now) {
                Ok(text) => self.operator.reply(id, &text),
                Err(pending) => self.operator.defer(id, pending),
            }
            // The next command may be a reload, which must find this one's bans in the file.
            self.handle_events(now);
        }
    }

    /// The reply to a console's line, unless that has to wait.
    #[cold]
    fn obey(&mut self, line: &str, from: IpAddr, now: Instant) -> Result<String, PendingReply> {
        let invite = || setup::invite(&self.settings, self.game_addr, self.fingerprint);
        match self.server.handle_command(line, from, &invite, now) {
            Reply::Text(text) => Ok(text),
            Reply::Pending(pending) => Err(pending),
            Reply::Reload => Ok(self.reload(now).unwrap_or_else(|cause| format!("error: {cause}"))),
            Reply::Stop => {
                self.is_stopping = true;
                Ok("stopping".to_owned())
            }
        }
    }

    fn serve_status_port(&mut self, now: Instant) {
        while let Some(get) = self.operator.poll_get(self.poll.registry(), now) {
            let download_file = self.settings.download_file.as_deref();
            let joining = Joining {
                address: self.settings.public_address.as_deref(),
                port: self.game_addr.port(),
                fingerprint: &self.fingerprint.to_string(),
                download: self.settings.download_url.as_deref().or(download_file.map(|_| http::DOWNLOAD)),
            };
            let journal_lag = self.rooms.get(MAIN).map(|main| main.journal.lag(now)).unwrap_or_default();
            let facts = Facts { joining, download_file, queries: self.query_port.counts(), journal_lag };
            self.operator.respond(get, &self.server, facts, self.poll.registry(), now);
        }
    }

    /// Then gives the replies whose changes have been written.
    fn handle_events(&mut self, now: Instant) {
        while let Some(event) = self.server.poll_event() {
            match event {
                Event::Greeting(greeting) => self.authentication.judge(greeting, self.remote.clone(), now),
                Event::Player(event) => _ = self.player_events.try_send(event),
                Event::LobbyClosed(lobby) => self.beacon.iter_mut().for_each(|beacon| beacon.send(&lobby)),
                Event::BansChanged(room, bans) => {
                    self.rooms.get_mut(room).map(|files| files.bans.store(bans)).unwrap_or_default()
                }
                Event::JournalIsBehind(room) => {
                    self.rooms.get_mut(room).into_iter().for_each(|files| files.journal.distrust())
                }
                Event::Saved(_) => {}
            }
        }
        while let Some(chore) = self.server.poll_chore(now) {
            self.rooms.handle_chore(chore, || show(&self.settings));
        }
        self.answer_pending();
    }

    fn answer_pending(&mut self) {
        let poll = |pending: &PendingReply| {
            let bans_stored = self.rooms.get(pending.room()).and_then(|files| files.bans.outcome());
            self.server.poll_reply(pending, bans_stored.as_ref())
        };
        self.operator.answer_pending(poll);
        self.pending_answers
            .retain_mut(|(pending, answer)| poll(pending).map(|text| answer.give(&text)).is_none());
    }

    /// For SIGHUP and the console's `reload`. Logs the outcome, and returns it.
    #[cold]
    fn reload(&mut self, now: Instant) -> Result<String, String> {
        self.systemd.reloading();
        let outcome = self.apply_sources(now);
        self.systemd.ready(&self.server.status(now));
        let reloaded = outcome.map_err(|cause| format!("{cause}; the old settings and bans stay"));
        let reloaded = reloaded.inspect_err(|message| log::error!("not reloaded: {message}"))?;
        reloaded.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let level = if reloaded.need_restart.is_empty() { log::Level::Info } else { log::Level::Warn };
        log::log!(level, "reloaded: {reloaded}");
        Ok(format!("reloaded: {reloaded}"))
    }

    /// Whatever can fail comes first, so that a reload is applied whole or not at all.
    fn apply_sources(&mut self, now: Instant) -> Result<Reloaded, Box<dyn Error>> {
        let (next, reloaded) = self.settings.reloaded()?;
        let town = self.files.chosen_town(&next)?;
        let authentication = self.authentication.successor(&next)?;
        let bans = self.rooms.get(MAIN).map(|main| main.bans.read()).transpose()?;
        self.operator.set_console(&next, self.poll.registry(), now)?;

        let old = std::mem::replace(&mut self.settings, next);
        let new = &self.settings;
        if let Some(authentication) = authentication {
            self.authentication = authentication;
        }
        if (&old.password, &old.tickets) != (&new.password, &new.tickets) {
            self.server
                .in_all_rooms(now, |hall| hall.readmit_links(&phrase!("parting-lock-changed"), None, now));
        }
        logging::set_level(new.log_level);
        downloads::check(new);
        self.query_port.reconfigure(new);
        self.server.reconfigure(
            setup::policy(new, self.authentication.is_locked()),
            setup::lobbies(new, town),
            setup::room_limits(new),
            now,
        );
        if let Some((main, bans)) = self.rooms.get_mut(MAIN).zip(bans) {
            main.bans.adopt(bans.clone());
            self.server.in_room(MAIN, now, |hall| hall.set_bans(bans, now));
        }
        Ok(reloaded)
    }

    /// Writes again what somebody has deleted.
    #[cold]
    fn restore_state_folder(&mut self, now: Instant) {
        self.state_watch.renew(self.state.path(), self.poll.registry(), now);
        match self.state.restore() {
            Ok(was_lost) => {
                if was_lost {
                    log::warn!(
                        "the state folder {} was deleted, whole or in part, and is written again",
                        self.state.path().display()
                    );
                    self.state_watch.renew(self.state.path(), self.poll.registry(), now);
                }
                if self.console_socket.take_if(|socket| socket.is_lost()).is_some() {
                    self.console_socket =
                        ConsoleSocket::open(self.state.path(), self.poll.registry(), CONSOLE_SOCKET);
                }
                self.server.registry().restore();
                for (room, files) in self.rooms.iter_mut().filter(|(room, _)| was_lost || *room == MAIN) {
                    self.server.in_room(room, now, |hall| {
                        files.bans.restore(was_lost);
                        hall.restore_files();
                        files.journal.replace_if_lost();
                    });
                }
            }
            Err(error) => {
                log::error!(
                    "the state folder was deleted, and a restart would lose the key and the game: {error}"
                );
                self.state_watch.look_again(now);
            }
        }
    }

    #[cold]
    fn shut_down(&mut self, events: &mut Events, mut now: Instant) -> io::Result<()> {
        self.systemd.stopping();
        self.restore_state_folder(now);
        self.server.suspend(now);
        for (room, files) in self.rooms.iter_mut() {
            self.server.in_room(room, now, |hall| files.journal.close(&mut hall.recording(), now));
        }
        let [end, consoles_end] = [FLUSH_TIME_MAX, END_MARKER_TIME].map(|time| Instant::now() + time);
        loop {
            self.server.transmit(self.game_port.transport(), now);
            self.answer_pending();
            let awaits_console = self.operator.answer_end_markers() && now < consoles_end;
            // Only the main room has games without a link.
            if now >= end || !(awaits_console || self.server.main().has_output()) {
                break;
            }
            now = self.sleep(events, Some(end.min(now + FLUSH_TIME_MAX / 100)))?;
        }
        log::info!("stopped");
        Ok(())
    }
}

/// A line for each setting, without the secrets.
fn show(settings: &Settings) -> Vec<String> {
    Key::all().map(|key| format!("{} = {}", key.name, key.show(settings))).collect()
}
