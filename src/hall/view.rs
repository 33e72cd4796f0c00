//! What a link that has asked is shown of the room. Of the campaigns, that is only its player's own.

use std::time::{Duration, Instant};

use super::moderator::{self, Company, Origin, Speaker};
use super::organiser::Chooser;
use super::{Hall, towns};
use crate::admin::command::Command;
use crate::campaign::{Campaign, Entry, Happening, Listed, MemberNumber};
use crate::game::{CatalogOrigin, Stage};
use crate::gateway::Viewer;
use crate::protocol::{
    CalendarDay, CampaignView, ChoicesView, EntryView, HappeningView, HistoryView, PlayerView, PresenceView,
    Right, SaveView, StageView, TableView, VIEWED_CAMPAIGNS_MAX, VIEWED_ENTRIES_MAX, VIEWED_MEMBERS_MAX,
    VIEWED_NAME_CHARS_MAX, VIEWED_SAVES_MAX, VIEWED_TOWNS_MAX, VIEWED_YEARS_MAX, View, WaitView, YearView,
};
use crate::room::{PlayerState, PlayerStatus, Status};
use crate::wire::text;

const LOOK_INTERVAL: Duration = Duration::from_millis(500);

impl Hall {
    /// While no link has asked, this costs a turn one test.
    #[inline]
    pub(super) fn show_views(&mut self, now: Instant) {
        if self.gateway.poll_new_viewer() || self.view_due.is_some_and(|due| now >= due) {
            let views = self.views(now);
            self.view_due = (!views.is_empty()).then_some(now + LOOK_INTERVAL);
            views.into_iter().for_each(|(viewer, parts)| self.gateway.show(viewer.connection, parts));
        }
    }

    #[cold]
    fn views(&self, now: Instant) -> Vec<(Viewer, [View; 3])> {
        let (status, company) = (self.status(now), self.company());
        let is_lobby = status.stage == Stage::Lobby;
        let mut own_towns = if is_lobby { self.towns.names() } else { Vec::new() };
        // Only bots can play it.
        own_towns.retain(|town| town != towns::DEMO_TOWN);
        let saves: Vec<Listed<'_>> = if is_lobby { self.campaigns().list().collect() } else { Vec::new() };
        let view = |viewer: Viewer| {
            let speaker = match self.room.seat_on(viewer.connection).map(|seat| self.game().number_of(seat)) {
                Some(player) => self.speaker(Origin::Seat(player), self.player_id(player)),
                None => {
                    let (_, id) =
                        self.gateway.waiting_links().find(|(link, _)| *link == viewer.connection)?;
                    self.speaker(Origin::Link(viewer.connection), Some(id))
                }
            };
            let lookup = self.organiser.lookup(&self.room, Chooser::Player(speaker.id.clone()));
            let choices = is_lobby.then(|| {
                let askers = speaker.id.as_ref().map_or(&[][..], |id| self.gateway.towns_of(id));
                let mut towns = towns::list(own_towns.clone(), askers, self.game());
                towns.retain(|town| town.chars().count() <= VIEWED_NAME_CHARS_MAX);
                towns.truncate(VIEWED_TOWNS_MAX);
                let campaigns = lookup.theirs().into_iter().take(VIEWED_CAMPAIGNS_MAX);
                let campaigns = campaigns.map(|campaign| self.campaign(campaign, &saves)).collect();
                ChoicesView { right: self.right(&speaker, company), towns, campaigns }
            });
            let table = self.table(&status, company, &speaker, viewer, now);
            let history = lookup.current().map(history);
            Some((
                viewer,
                [View::Table(table), View::Choices(choices.unwrap_or_default()), View::History(history)],
            ))
        };
        self.gateway.viewers().filter_map(view).collect()
    }

    fn table(
        &self,
        status: &Status,
        company: Company,
        speaker: &Speaker,
        viewer: Viewer,
        now: Instant,
    ) -> TableView {
        let (game, seat) = (self.game(), speaker.seat(self.game()));
        let player = |player: &PlayerStatus| PlayerView {
            number: player.number,
            seat: player.seat.into(),
            name: name(&player.name),
            presence: match player.state {
                PlayerState::Connected => PresenceView::Connected,
                PlayerState::Stalled => PresenceView::Stalled,
                PlayerState::Away { grace_left } => PresenceView::Away { seconds_left: seconds(grace_left) },
                PlayerState::Gone => PresenceView::Gone,
            },
            is_you: seat == Some(player.seat),
            is_ready: player.is_ready,
            is_owner: company.owners.contains(player.seat),
            is_bot: player.is_bot,
            is_awaited: status.wait.is_some_and(|wait| wait.seats().contains(player.seat)),
            money: player.money,
        };
        let missing = status.campaign.iter().flat_map(|campaign| &campaign.missing);
        let bystanders = self.gateway.waiting_links().filter(|(link, _)| *link != viewer.connection);
        TableView {
            stage: match status.stage {
                Stage::Lobby => StageView::Lobby,
                Stage::Uploading | Stage::Loading => StageView::Starting,
                Stage::Playing => StageView::Playing,
                Stage::Ending => StageView::Ending,
            },
            town: name(&status.town),
            is_saved_game: status.save.is_some(),
            seats: status.seats,
            players: status.players.iter().map(player).collect(),
            missing: missing.map(|it| name(it)).collect(),
            bystanders: bystanders.count() as u32,
            time: status.time,
            is_paused: game.is_paused(),
            wait: status.wait.map(WaitView::from),
            vote: self.moderator.open_vote(
                seat,
                viewer.language,
                moderator::View { room: &self.room, company, now },
            ),
            catalog: (status.catalog != CatalogOrigin::Demo).then(|| game.catalog().sums()),
            download: self.download_url.clone(),
        }
    }

    fn right(&self, speaker: &Speaker, company: Company) -> Right {
        if company.may_change_lobby(speaker, Command::New(None), self.game()) {
            Right::Free
        } else if speaker.seat(self.game()).is_some_and(|seat| company.voters.contains(seat)) {
            Right::ByVote
        } else {
            Right::None
        }
    }

    fn campaign(&self, campaign: &Campaign, saves: &[Listed<'_>]) -> CampaignView {
        let save = |Listed { number, save, .. }: &Listed<'_>| {
            let members = campaign.members().take(VIEWED_MEMBERS_MAX).map(|(member, _)| member);
            SaveView {
                number: *number as u32,
                label: save.label.as_deref().map(name),
                time: save.record.time,
                made: save.made.map(calendar_day),
                absent: members
                    .filter(|member| !save.members.contains(member))
                    .map(|member| member.0)
                    .collect(),
                is_chosen: self.game().resumed_save() == Some(&save.record),
            }
        };
        let own = saves.iter().filter(|listed| listed.campaign.id() == campaign.id());
        CampaignView {
            name: name(campaign.name()),
            members: members(campaign),
            saves: own.take(VIEWED_SAVES_MAX).map(save).collect(),
        }
    }
}

fn history(campaign: &Campaign) -> HistoryView {
    let history = campaign.history();
    let step = history.years().count().div_ceil(VIEWED_YEARS_MAX).max(1);
    let years = history.years().rev().step_by(step).map(|(morning, standings)| YearView {
        year: morning.year(),
        money: standings.iter().take(VIEWED_MEMBERS_MAX).map(|it| (it.member.0, it.money)).collect(),
    });
    let mut years: Vec<YearView> = years.collect();
    years.reverse();
    let entry = |Entry { date, time, happening }: &Entry| EntryView {
        date: date.map(calendar_day),
        time: *time,
        happening: match happening {
            Happening::Began(members) => {
                HappeningView::Began(members.iter().map(|member| member.0).collect())
            }
            Happening::Left { member: MemberNumber(member), .. } => HappeningView::Left(*member),
            Happening::NewKey(MemberNumber(member)) => HappeningView::NewKey(*member),
            Happening::Ended { .. } => HappeningView::Ended,
        },
    };
    HistoryView {
        campaign: name(campaign.name()),
        evenings: campaign.evenings(),
        members: members(campaign),
        years,
        entries: history.entries().rev().take(VIEWED_ENTRIES_MAX).map(entry).collect(),
    }
}

fn members(campaign: &Campaign) -> Vec<String> {
    campaign.members().take(VIEWED_MEMBERS_MAX).map(|(_, member)| name(&member.name)).collect()
}

fn name(whole: &str) -> String {
    text::printable(whole).chars().take(VIEWED_NAME_CHARS_MAX).collect()
}

fn calendar_day(moment: jiff::Timestamp) -> CalendarDay {
    let date = jiff::tz::Offset::UTC.to_datetime(moment);
    CalendarDay { year: date.year(), month: date.month(), day: date.day() }
}

pub(super) fn seconds(time: Duration) -> u32 {
    time.as_secs().try_into().unwrap_or(u32::MAX)
}
