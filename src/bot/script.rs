//! The steps that the game goes through, from the lobby to quitting (client.md, sections 5, 6 and 8).

use std::collections::VecDeque;

use super::failure::Failure;
use super::lobby::LobbyExit;
use super::mirror::Mirror;
use super::player::{Player, Start};
use super::report::Moment;
use super::saves::SaveFiles;
use crate::wire::start::{self, StartFlags};
use crate::wire::system::{self, SaveSlot, SystemKind};

const NO_MISSION: i32 = -1;
/// What a joiner that serves as host takes the player count to be. The server must correct it.
const LOCAL_PLAYER_COUNT: i32 = 1;

/// What the server asks of every player during a day.
#[derive(Clone, Copy)]
pub(super) enum Duty {
    Save(SaveSlot),
    EndDay { is_world_master: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Lobby,
    Upload,
    LoadDownload,
    LoadSave,
    AnnounceMission,
    TakeStartingMoney,
    Populate,
    StockMarket,
    Sync,
    TendShare,
    StartDayOrQuit,
    PayUpkeep,
    GetReady,
    Play,
    SendToken,
    SyncOnTokens,
    WriteSave(SaveSlot),
    OfficeBusiness,
    Settle,
    AwaitSettlement,
    Close,
}

use Step::*;

const NEW_GAME: &[Step] =
    &[Lobby, Upload, LoadDownload, AnnounceMission, TakeStartingMoney, Populate, Sync, Sync, StockMarket];
const SAVED_GAME: &[Step] = &[Lobby, Upload, LoadSave, GetReady, Play];
const MORNING: &[Step] = &[TendShare, Sync, StartDayOrQuit];
const DAY: &[Step] = &[PayUpkeep, GetReady, Play];
const MASTERS_EVENING: &[Step] = &[OfficeBusiness, Sync, Sync, Settle];
const EVENING: &[Step] = &[Sync, Sync, AwaitSettlement];

pub(super) fn opening(start: &Start) -> VecDeque<Step> {
    match start {
        Start::NewGame(_) => [NEW_GAME, MORNING].concat().into(),
        Start::SavedGame(_) => SAVED_GAME.iter().copied().collect(),
    }
}

impl Step {
    /// What keeps a player from this step when all its requests are answered.
    pub(super) fn awaited(self) -> &'static str {
        match self {
            Lobby => "the lobby to fill",
            Upload => "the start order",
            LoadDownload => "the town",
            LoadSave | Populate => "the order to go",
            TakeStartingMoney => "the host's mission",
            SyncOnTokens => "the other players' save tokens",
            AwaitSettlement => "the world master's settlement",
            _ => "the clock",
        }
    }
}

impl Player {
    /// Takes every step that waits for nothing.
    pub(super) fn advance(&mut self) -> Result<(), Failure> {
        while let Some(step) = self.script.front().copied().filter(|&step| self.is_due(step)) {
            self.script.pop_front();
            match step {
                Lobby if !self.visit_lobby()? => {
                    self.script.push_front(Lobby);
                    break;
                }
                Upload if self.is_host() => self.upload(),
                LoadDownload => self.load_download()?,
                LoadSave => self.load_save()?,
                _ => self.act(step)?,
            }
        }
        Ok(())
    }

    fn is_due(&self, step: Step) -> bool {
        let has_go = self.flags.contains(StartFlags::GO);
        let is_due = match step {
            // The host's player count is answered only when everybody has loaded.
            LoadSave => return has_go,
            Upload => self.flags != StartFlags::default(),
            LoadDownload => self.download.whole().is_some(),
            TakeStartingMoney => self.has_mission,
            Populate => has_go,
            Play => self.turns_due > 0 || !self.duties.is_empty(),
            SyncOnTokens => self.mirror.as_ref().is_some_and(|mirror| self.tokens.len() >= mirror.players()),
            AwaitSettlement => self.is_settled,
            _ => true,
        };
        is_due && self.requests.are_all_answered()
    }

    fn is_host(&self) -> bool {
        self.flags.contains(StartFlags::UPLOAD)
    }

    /// True when the player leaves the lobby.
    fn visit_lobby(&mut self) -> Result<bool, Failure> {
        let is_over = self.lobby.advance(self.flags != StartFlags::default(), &mut self.requests)?;
        if is_over && self.lobby.exit() != LobbyExit::StartOrder {
            // The game forgets a start order that came while it showed the lobby.
            self.flags = StartFlags::default();
        }
        Ok(is_over)
    }

    fn upload(&mut self) {
        let file = match &self.setup.start {
            Start::NewGame(town) => &**town,
            Start::SavedGame(files) => files.for_server.as_slice(),
        };
        // The game always pads, by a whole block if the file ends on one.
        start::transfer(&[file, &[0]].concat()).for_each(|frame| self.requests.send(frame));
        if matches!(self.setup.start, Start::SavedGame(_)) {
            self.requests.send(SystemKind::PLAYER_COUNT.to_frame(LOCAL_PLAYER_COUNT));
        }
    }

    fn load_download(&mut self) -> Result<(), Failure> {
        let download = std::mem::take(&mut self.download);
        self.mirror = Some(Mirror::of_town(download.whole().unwrap_or_default(), &self.setup.catalog)?);
        if self.is_host() {
            self.requests.send(SystemKind::PLAYER_COUNT.to_frame(LOCAL_PLAYER_COUNT));
        }
        self.requests.send(super::economy::create_player(self.lobby.own()));
        Ok(())
    }

    fn load_save(&mut self) -> Result<(), Failure> {
        if let Start::SavedGame(files) = &self.setup.start {
            let (mirror, person) = files.load(&self.setup.catalog)?;
            self.mirror = Some(mirror);
            self.economy.person = person;
        }
        self.requests.send(SystemKind::SYNC.to_frame(0));
        Ok(())
    }

    /// Takes a step of a player that has loaded its world.
    fn act(&mut self, step: Step) -> Result<(), Failure> {
        let is_host = self.is_host();
        let Self { mirror: Some(mirror), economy, requests, script, .. } = self else { return Ok(()) };
        let world = mirror.world();
        let sync = SystemKind::SYNC.to_frame(0);
        match step {
            AnnounceMission if is_host => {
                requests.send(SystemKind::MISSION.to_frame(NO_MISSION).with(system::SEED, economy.draw()));
            }
            TakeStartingMoney => economy.desk(world, requests).take_starting_money(),
            Populate if is_host => economy.desk(world, requests).populate(),
            StockMarket if is_host => economy.desk(world, requests).stock_market(),
            Sync => requests.send(sync),
            TendShare => economy.desk(world, requests).tend_share(self.share),
            // Quitting after the morning's sync leaves no barrier half done for those who play on.
            StartDayOrQuit => {
                let day = mirror.clock().day;
                self.checkpoints.push(mirror.checkpoint(Moment::Morning { of_day: day }));
                if self.days >= self.setup.days {
                    requests.send(SystemKind::QUIT.to_frame(economy.person.0));
                    script.push_back(Close);
                } else {
                    requests.send(SystemKind::WEATHER.to_frame(day).with(system::SEED, economy.draw()));
                    script.extend(DAY);
                }
            }
            PayUpkeep => economy.desk(world, requests).pay_upkeep(),
            GetReady => {
                self.is_day_ready = true;
                requests.send(SystemKind::DAY_READY.to_frame(0));
                requests.send(sync);
            }
            Play => match self.duties.front().copied() {
                Some(Duty::Save(slot)) => {
                    self.duties.pop_front();
                    self.tokens.clear();
                    script.extend([Sync, SendToken, SyncOnTokens, WriteSave(slot), Play]);
                }
                // Turns that a fast clock has overtaken are made up, so a day's business is the same at any speed.
                Some(Duty::EndDay { is_world_master }) if self.turns_due == 0 => {
                    self.duties.pop_front();
                    self.days += 1;
                    script.extend(if is_world_master { MASTERS_EVENING } else { EVENING });
                    script.extend(MORNING);
                }
                _ => {
                    self.turns_due = self.turns_due.saturating_sub(1);
                    economy.take_turn(world, requests);
                    script.push_back(Play);
                }
            },
            SendToken => {
                self.share.count = mirror.players() as u32;
                let token = SystemKind::SAVE_TOKEN.to_frame(economy.person.0);
                requests.send(token.with(system::SAVE_TOKEN, economy.draw()));
            }
            SyncOnTokens => requests.send(sync),
            WriteSave(slot) => {
                self.saves += 1;
                if self.setup.keeps_saves {
                    self.save = Some(SaveFiles::of(mirror, slot, self.lobby.own(), &self.tokens));
                }
            }
            OfficeBusiness => economy.desk(world, requests).hold_elections(),
            Settle => {
                economy.desk(world, requests).settle();
                requests.send(SystemKind::SETTLED.to_frame(economy.draw().cast_signed()));
            }
            _ => {}
        }
        Ok(())
    }
}
