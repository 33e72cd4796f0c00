//! The operator's two ports: the console's, and that of the status page and the metrics.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::time::{Duration, Instant};

use mio::event::Event;
use mio::{Registry, Token};

use super::StartError;
use super::admin_port::{AdminPort, Request, Service};
use super::downloads::Downloads;
use super::query_port::QueryPort;
use crate::admin::http::{Get, Route};
use crate::admin::metrics::{self, Histogram, Readings};
use crate::admin::page::{self, Joining, Page, Scene};
use crate::admin::rcon::{self, RequestId};
use crate::config::Settings;
use crate::game::Wait;
use crate::query::QueryCounts;
use crate::server::{PendingReply, Server};

/// These follow the waker's token and the query port's.
const RCON_TOKEN: Token = Token(1 + QueryPort::TOKENS);
const HTTP_TOKEN: Token = Token(RCON_TOKEN.0 + AdminPort::TOKENS);

/// What the status port shows besides the server's status.
#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub(super) joining: Joining<'a>,
    pub(super) download_file: Option<&'a Path>,
    pub(super) queries: QueryCounts,
    pub(super) journal_lag: Duration,
}

#[derive(Debug)]
pub(super) struct OperatorPorts {
    rcon: Option<AdminPort>,
    http: Option<AdminPort>,
    page: Page,
    downloads: Downloads,
    started: Instant,
    dispatch: Histogram,
}

impl OperatorPorts {
    pub(super) fn open(settings: &Settings, registry: &Registry) -> Result<Self, StartError> {
        let bind = |port| {
            AdminPort::bind(Service::Http, (settings.status_bind, port).into(), registry, HTTP_TOKEN)
                .map_err(StartError::port(port, "Status.Port"))
        };
        let started = Instant::now();
        let mut ports = Self {
            rcon: None,
            http: settings.status_port.map(bind).transpose()?,
            page: Page::default(),
            downloads: Downloads::default(),
            started,
            dispatch: Histogram::default(),
        };
        ports.set_console(settings, registry, started)?;
        Ok(ports)
    }

    /// Opens the console when it first has a password. Without one, it lets nobody in.
    pub(super) fn set_console(
        &mut self,
        settings: &Settings,
        registry: &Registry,
        now: Instant,
    ) -> Result<(), StartError> {
        if self.rcon.is_none() && settings.rcon_password.is_some() {
            let port = settings.rcon_port.unwrap_or(settings.query_port);
            let rcon =
                AdminPort::bind(Service::Rcon, (settings.rcon_bind, port).into(), registry, RCON_TOKEN)
                    .map_err(StartError::port(port, "Rcon.Port"))?;
            log::info!("the remote console listens on {} (TCP)", rcon.local_addr());
            self.rcon = Some(rcon);
        }
        self.rcon.iter_mut().for_each(|rcon| rcon.set_password(settings.rcon_password.clone(), now));
        Ok(())
    }

    pub(super) fn rcon_addr(&self) -> Option<SocketAddr> {
        self.rcon.as_ref().map(AdminPort::local_addr)
    }

    pub(super) fn status_addr(&self) -> Option<SocketAddr> {
        self.http.as_ref().map(AdminPort::local_addr)
    }

    pub(super) fn ready(&mut self, event: &Event, now: Instant) {
        self.rcon.iter_mut().chain(&mut self.http).for_each(|port| port.ready(event, now));
    }

    pub(super) fn deadline(&self, now: Instant) -> Option<Instant> {
        self.rcon.iter().chain(&self.http).filter_map(|port| port.deadline(now)).min()
    }

    /// Reads the clock only if somebody can ask for the metrics.
    pub(super) fn note_dispatch(&mut self, woke_at: Instant) {
        if self.http.is_some() {
            self.dispatch.record(woke_at.elapsed());
        }
    }

    /// The next line that a console has sent. Call [`Self::reply`] or [`Self::defer`] before asking again.
    pub(super) fn poll_command(
        &mut self,
        registry: &Registry,
        now: Instant,
    ) -> Option<(RequestId, String, IpAddr)> {
        match self.rcon.as_mut()?.poll_request(registry, now)? {
            Request::Command { id, line, from } => Some((id, line, from)),
            Request::Get { get, .. } => unreachable!("the console has read {get:?}"),
        }
    }

    pub(super) fn reply(&mut self, id: RequestId, text: &str) {
        let mut packets = Vec::new();
        rcon::reply(id, text, &mut packets);
        self.rcon.iter_mut().for_each(|rcon| rcon.answer(&packets));
    }

    pub(super) fn defer(&mut self, id: RequestId, pending: PendingReply) {
        if let Some(rcon) = &mut self.rcon {
            rcon.defer(id, pending);
        }
    }

    pub(super) fn answer_pending(&mut self, poll: impl Fn(&PendingReply) -> Option<String>) {
        self.rcon.iter_mut().for_each(|rcon| rcon.answer_pending(&poll));
    }

    /// While the server stops. Says whether a console is still there.
    pub(super) fn answer_end_markers(&mut self) -> bool {
        self.rcon.as_mut().is_some_and(AdminPort::answer_end_markers)
    }

    /// The next request of the status port. Call [`Self::respond`] before asking again.
    pub(super) fn poll_get(&mut self, registry: &Registry, now: Instant) -> Option<(Get, IpAddr)> {
        match self.http.as_mut()?.poll_request(registry, now)? {
            Request::Get { get, from } => Some((get, from)),
            Request::Command { .. } => unreachable!("the status port has read a command"),
        }
    }

    #[cold]
    pub(super) fn respond(
        &mut self,
        (get, from): (Get, IpAddr),
        server: &Server,
        facts: Facts<'_>,
        registry: &Registry,
        now: Instant,
    ) {
        let Some(http) = &mut self.http else { return };
        let mut reply = Vec::new();
        match get.route {
            Route::Page => get.reply(&page::html(get.language), &mut reply),
            Route::File(file) => get.reply(file.text, &mut reply),
            Route::Screen => {
                let scene = || Scene {
                    status: server.status(now),
                    overview: server.main().overview(),
                    rooms: server.listed_rooms(),
                    joining: facts.joining,
                };
                get.reply(self.page.screen(get.language, scene, now), &mut reply);
            }
            Route::HistoryJson => {
                let campaign = server.main().overview().map(|overview| overview.campaign);
                get.reply(self.page.history(get.language, campaign), &mut reply);
            }
            Route::Download => match facts.download_file {
                None => get.reply_not_found(&mut reply),
                Some(_) if !self.downloads.has_room_for(from) => get.reply_busy(&mut reply),
                Some(path) => {
                    if let Some(socket) = http.hand_over(registry) {
                        self.downloads.start(socket, from, get, path);
                    }
                    return;
                }
            },
            Route::Health if server.game().wait() == Some(Wait::Disk) => {
                get.reply_unavailable("the journal cannot be written\n", &mut reply);
            }
            Route::Health => get.reply("ok\n", &mut reply),
            Route::StatusJson => get.reply(
                &page::status_json(&server.status(now), &server.listed_rooms(), facts.joining),
                &mut reply,
            ),
            Route::Metrics => {
                let readings = Readings {
                    uptime: now.saturating_duration_since(self.started),
                    dispatch: self.dispatch,
                    queries: facts.queries,
                    journal_lag: facts.journal_lag,
                    rcon_refusals: self.rcon.as_ref().map_or(0, |rcon| rcon.refusals),
                    dropped_log_lines: super::logging::dropped_lines(),
                };
                get.reply(&metrics::render(&server.status(now), &readings), &mut reply);
            }
        }
        http.answer(&reply);
    }
}
