//! What the players can do without an operator: their commands, their votes, and the waits that they can end.
//! It looks at the room, changes nothing there, and hands out [`Step`]s for the server to take.
//!
//! Invariant: only the first vote is open, so an answer never counts for a question that was not put.
//! What must outlive a restart is in the game's agenda, and is asked anew from there.

mod allowance;
mod company;
mod holdup;
mod lines;
mod vote;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub use company::Speaker;
pub(super) use company::{Company, Origin};
pub(super) use lines::Line;

use crate::admin::chat::{self, ChatCommand};
use crate::admin::command::{Command, find_player};
use crate::admin::rooms::RoomRequest;
use crate::game::{Game, KickCause, Refusal, SaveRequest, Stage};
use crate::hall::organiser::ClaimNumber;
use crate::language::{Language, Phrase};
use crate::protocol::{Ballot, VoteView};
use crate::room::{Order, PlayerState, Room};
use crate::wire::{Seat, SeatSet, text};
use allowance::{Allowances, Kind};
use holdup::{Holdup, Watch};
use lines::{Names, Question};
use vote::{Motion, Vote};

/// A game shows nothing once its connection is closed.
const READING_TIME: Duration = Duration::from_secs(4);
/// Under a clock that is fixed so fast that only bots can play, the pause shrinks with it.
const READING_TICKS_MAX: u32 = 500;
/// How long those who part wait for the links to hand in the last save.
const UPLOAD_TIME_MAX: Duration = Duration::from_secs(60);
const SAVE_NAME_CHARS_MAX: usize = 32;
const VOTES_MAX: usize = 8;

/// What the server is to do.
#[derive(Debug)]
pub(super) enum Step {
    Order(Order),
    Tell(Origin, Phrase),
    /// Carry out one of the console's commands, and answer it.
    Obey(Speaker, String),
    /// Try one of the console's commands, and call [`Moderator::propose_change`] if it could be carried out.
    Try(Speaker, String),
    /// It is about the room itself, and so the server's business.
    Request(Speaker, RoomRequest),
    /// For the evening's story.
    Note(String),
    GoBack,
    SettleClaim(ClaimNumber, bool),
}

/// What a moderator sees.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) room: &'a Room,
    pub(super) company: Company,
    pub(super) now: Instant,
}

impl View<'_> {
    fn game(&self) -> &Game {
        self.room.game()
    }

    fn names(&self, seats: impl IntoIterator<Item = Seat>) -> Names {
        Names::of(seats.into_iter().collect(), self.game())
    }

    fn expect_play(&self) -> Result<(), Line> {
        (self.game().stage() == Stage::Playing).then_some(()).ok_or(Line::Refused(Refusal::NotPlaying))
    }
}

#[derive(Debug)]
pub(super) struct Moderator {
    page_time: Duration,
    /// The stage to which all below belongs.
    stage: Stage,
    votes: VecDeque<Vote>,
    watch: Watch,
    /// Since when the players have known that they go back.
    going_back_since: Option<Instant>,
    /// Since when those who part have known that the game is saved, and who they were.
    parting_since: Option<(Instant, SeatSet)>,
    allowances: Allowances,
    steps: VecDeque<Step>,
}

// What goes in and what comes out.
impl Moderator {
    pub(super) fn new(page_time: Duration) -> Self {
        let (stage, votes, watch, going_back_since, parting_since, allowances, steps) = Default::default();
        Self { page_time, stage, votes, watch, going_back_since, parting_since, allowances, steps }
    }

    pub(super) fn set_page_time(&mut self, page_time: Duration) {
        self.page_time = page_time;
    }

    pub(super) fn handle_command(&mut self, speaker: Speaker, line: &str, view: View<'_>) {
        self.handle_stage(view.game().stage());
        let line = &chat::in_english(line);
        let command = chat::parse(line);
        // A link's own limit covers what costs nothing, so that one link cannot silence the others.
        let is_free = speaker.seat(view.game()).is_none()
            && !matches!(command, Ok(ChatCommand::Shared(_) | ChatCommand::Room(_)));
        if !is_free && self.allowances.take(speaker.seat(view.game()), Kind::Command, view.now).is_err() {
            return;
        }
        let complaint = match command {
            Ok(command) => self.consider(&speaker, command, line, view).err().map(|line| line.phrase()),
            Err(complaint) => Some(complaint),
        };
        self.steps.extend(complaint.map(|complaint| Step::Tell(speaker.origin, complaint)));
    }

    /// Puts a change of the lobby to the vote.
    pub(super) fn propose_change(&mut self, speaker: Speaker, line: String, view: View<'_>) {
        if let Err(line) = self.propose(&speaker, Motion::Lobby(speaker.clone(), line), view) {
            self.reply(&speaker, &line);
        }
    }

    /// Asks the lobby whether a new id may have a dynasty. False if too many questions are waiting.
    pub(super) fn ask_about_claim(&mut self, claim: ClaimNumber, question: Phrase) -> bool {
        let motion = Motion::Claim { claim, question };
        if self.votes.iter().any(|vote| *vote.motion() == motion) {
            return true;
        }
        let has_room = self.votes.len() < VOTES_MAX;
        self.votes.extend(has_room.then(|| Vote::new(motion)));
        has_room
    }

    /// No question outlives the lobby or the game in which it was asked.
    #[inline]
    pub(super) fn handle_stage(&mut self, stage: Stage) {
        if std::mem::replace(&mut self.stage, stage) == stage {
            return;
        }
        (self.going_back_since, self.parting_since) = (None, None);
        // A claim may be made in the very turn in which its lobby opens.
        for vote in self.votes.drain(..if stage == Stage::Lobby { 0 } else { self.votes.len() }) {
            if let Motion::Claim { claim, .. } = vote.into_motion() {
                self.steps.push_back(Step::SettleClaim(claim, false));
            }
        }
    }

    /// What a link that has just been admitted should know.
    pub(super) fn news(game: &Game) -> Option<Line> {
        (!game.lost().is_empty()).then(|| Line::OthersAreAsked(Names::of(game.lost(), game)))
    }

    /// The open question as the player in `seat`, or one without a seat, is shown it.
    pub(super) fn open_vote(
        &self,
        seat: Option<Seat>,
        language: Language,
        view: View<'_>,
    ) -> Option<VoteView> {
        let vote = self.votes.front().filter(|vote| vote.has_been_put())?;
        let voters = vote.motion().voters(&view.company, view.game());
        let [yes, no] = [true, false].map(|is_yes| vote.saying(is_yes, voters, view.game()));
        let ballots = [(yes, Ballot::Yes), (no, Ballot::No), (voters, Ballot::Open)];
        let own = ballots.into_iter().find(|(seats, _)| seat.is_some_and(|seat| seats.contains(seat)));
        Some(VoteView {
            question: text::printable(&question(vote, view)?.bare_question()?.word(language)),
            yes: yes.len(),
            no: no.len(),
            voters: voters.len(),
            seconds_left: super::view::seconds(vote.time_left(view.now)),
            ballot: own.map_or(Ballot::NoVote, |(_, ballot)| ballot),
        })
    }

    /// Whether [`Moderator::advance`] would do nothing, as in almost every turn.
    #[inline]
    pub(super) fn is_idle(&self, room: &Room) -> bool {
        let game = room.game();
        self.votes.is_empty()
            && self.watch.is_idle()
            && self.parting_since.is_none()
            && game.lost().is_empty()
            && game.parting().is_none()
            && game.proposal().is_none()
            && Holdup::of(room).is_none()
    }

    /// Does what is due. `is_uploading` says whether links are still handing in the last save.
    pub(super) fn advance(&mut self, view: View<'_>, is_uploading: bool) {
        if let Some(holdup) = self.watch.advance(view.room, self.page_time, view.now) {
            self.name(holdup, view);
        }
        if self.going_back_since.is_none() {
            self.follow_agenda(view);
            self.advance_votes(view);
            self.advance_parting(view, is_uploading);
        } else if self
            .going_back_since
            .take_if(|since| view.now >= *since + reading_time(view.room))
            .is_some()
        {
            self.steps.push_back(Step::GoBack);
        }
    }

    #[inline]
    pub(super) fn poll_step(&mut self) -> Option<Step> {
        self.steps.pop_front()
    }

    #[inline]
    pub(super) fn deadline(&self, room: &Room, now: Instant) -> Option<Instant> {
        let (game, reading_time) = (room.game(), reading_time(room));
        let parting = self.parting_since.map(|(since, _)| {
            since + if now < since + reading_time { reading_time } else { UPLOAD_TIME_MAX }
        });
        let vote = self.votes.front().and_then(|vote| vote.deadline(game));
        let next = match self.going_back_since {
            Some(since) => [Some(since + reading_time), None],
            None => [parting, vote],
        };
        next.into_iter().chain([self.watch.deadline()]).flatten().min()
    }
}

// Commands.
impl Moderator {
    fn consider(
        &mut self,
        speaker: &Speaker,
        command: ChatCommand<'_>,
        line: &str,
        view: View<'_>,
    ) -> Result<(), Line> {
        let (game, seat) = (view.game(), speaker.seat(view.game()));
        let name = || view.names(seat);
        let is_tomorrow = !game.is_time_to_save();
        match command {
            ChatCommand::Help if game.stage() == Stage::Lobby => self.reply(speaker, &Line::LobbyHelp),
            ChatCommand::Help => {
                let owners = Some(view.company.owners).filter(|owners| !owners.is_empty());
                self.reply(
                    speaker,
                    &Line::PlayHelp { owners: owners.map(|owners| view.names(owners.iter())) },
                );
            }
            ChatCommand::Id => self.reply(speaker, &Line::Id(speaker.id.clone())),
            ChatCommand::Players => {
                let players = game.players().filter(|player| !player.is_gone);
                self.reply(
                    speaker,
                    &Line::Players(players.map(|player| (player.number, player.name)).collect()),
                );
            }
            ChatCommand::Room(request) => self.steps.push_back(Step::Request(speaker.clone(), request)),
            ChatCommand::Shared(command) => self.consider_shared(speaker, command, line, view)?,
            _ if seat.is_none() && !speaker.is_owner() => return Err(Line::NeedsSeat),
            ChatCommand::Answer(is_yes) => self.answer(seat.ok_or(Line::NeedsSeat)?, is_yes, view)?,
            ChatCommand::Wait(time) => self.wait_longer(speaker, time, view)?,
            ChatCommand::Skip => {
                let holdup = Holdup::of(view.room).ok_or(Line::NobodyIsWaitedFor)?;
                self.watch.time_to_read(view.now).map_or(Ok(()), |left| Err(Line::StillReading(left)))?;
                if self.watch.is_mistaken(holdup) {
                    return Err(Line::JustLost(view.names(holdup.seats().iter())));
                }
                self.propose(speaker, Motion::Skip(holdup), view)?;
            }
            _ if view.expect_play().is_err() => view.expect_play()?,
            // A pause that has given way to a save would come back after it.
            ChatCommand::Pause(false) if !game.is_paused() && game.parting().is_none() => {
                return Err(Line::NotPaused);
            }
            ChatCommand::Pause(false) => self.announce(Order::Pause(false), &Line::Unpaused(name())),
            ChatCommand::Pause(true) => {
                self.spend(speaker, Kind::Clock, view)?;
                self.announce(Order::Pause(true), &Line::Paused(name()));
            }
            ChatCommand::Speed(speed) => {
                self.spend(speaker, Kind::Clock, view)?;
                self.announce(Order::Speed(speed), &Line::Speed(name(), speed));
            }
            ChatCommand::StopUnsaved => self.propose(speaker, Motion::StopUnsaved, view)?,
            _ if !game.lost().is_empty() => return Err(Line::AnswerFirst),
            ChatCommand::Save(Some(name)) if name.chars().count() > SAVE_NAME_CHARS_MAX => {
                return Err(Line::LongName(SAVE_NAME_CHARS_MAX));
            }
            ChatCommand::Save(name) => {
                self.spend(speaker, Kind::Save, view)?;
                self.order(Order::Save(SaveRequest { name: name.map(text::printable), spares_last: true }));
                self.reply(speaker, &Line::Saving { is_tomorrow });
            }
            ChatCommand::Stop => self.propose(speaker, Motion::Stop, view)?,
            ChatCommand::Leave => {
                let player = game.number_of(seat.ok_or(Line::NeedsSeat)?);
                self.announce(
                    Order::SaveAndPart(Some(player)),
                    &Line::Leaving { names: name(), is_tomorrow },
                );
            }
        }
        Ok(())
    }

    fn consider_shared(
        &mut self,
        speaker: &Speaker,
        command: Command<'_>,
        line: &str,
        view: View<'_>,
    ) -> Result<(), Line> {
        let (game, company) = (view.game(), view.company);
        let target = match command {
            Command::Kick(who) | Command::Ban(who) => {
                find_player(&view.room.status(view.now), who).ok().map(|player| player.seat)
            }
            _ => None,
        };
        let is_allowed = match (command, target) {
            (_, Some(target)) if company.is_protected(target, speaker.role) => {
                return Err(Line::Protected(view.names([target])));
            }
            (Command::Ban(_) | Command::Unban(_), _) if !speaker.is_owner() => return Err(Line::NeedsOwner),
            (Command::Kick(_), Some(target)) if !speaker.is_owner() => {
                return self.propose(speaker, Motion::Kick(game.number_of(target)), view);
            }
            (Command::New(_) | Command::Resume(_) | Command::Town(_) | Command::Seats(_), _) => {
                if game.stage() != Stage::Lobby {
                    return Err(Line::Refused(Refusal::NotInLobby));
                }
                company.may_change_lobby(speaker, command, game)
            }
            // The rest only reads, asks for a vote of its own, or names nobody and is answered so.
            _ => true,
        };
        let step = if is_allowed { Step::Obey } else { Step::Try };
        self.steps.push_back(step(speaker.clone(), line.to_owned()));
        Ok(())
    }

    fn wait_longer(&mut self, speaker: &Speaker, time: Duration, view: View<'_>) -> Result<(), Line> {
        if view.room.held().is_empty() && view.game().lost().is_empty() {
            return Err(Line::NobodyIsWaitedFor);
        }
        self.spend(speaker, Kind::Clock, view)?;
        let about_loss = self.votes.iter_mut().filter(|vote| matches!(vote.motion(), Motion::GoBack(_)));
        about_loss.for_each(|vote| vote.lengthen(time));
        self.announce(
            Order::WaitLonger(time),
            &Line::WaitingLonger(view.names(speaker.seat(view.game())), time),
        );
        Ok(())
    }

    fn spend(&mut self, speaker: &Speaker, kind: Kind, view: View<'_>) -> Result<(), Line> {
        if speaker.is_owner() {
            return Ok(());
        }
        self.allowances.take(speaker.seat(view.game()), kind, view.now).map_err(Line::TooOften)
    }
}

// Votes.
impl Moderator {
    /// An owner needs no vote, and nor does the only voter.
    fn propose(&mut self, speaker: &Speaker, motion: Motion, view: View<'_>) -> Result<(), Line> {
        let (game, voters) = (view.game(), motion.voters(&view.company, view.game()));
        if speaker.is_owner() {
            self.enact(motion, view);
            return Ok(());
        }
        let seat = speaker.seat(game).ok_or(Line::NeedsSeat)?;
        if !voters.contains(seat) {
            return Err(Line::NoVote);
        } else if voters.len() < motion.yes_min(&view.company, game) {
            return Err(Line::TooFewToKick);
        }
        match (self.votes.front().map(Vote::motion), &motion) {
            (Some(open), _) if *open == motion => return self.answer(seat, true, view),
            (Some(Motion::Skip(_)), Motion::Skip(_)) => return self.answer(seat, true, view),
            // The question about a loss may be waiting for the very player who is to be skipped.
            (None, _) | (Some(Motion::GoBack(_)), Motion::Skip(_)) => {}
            (Some(_), _) => return Err(Line::AnswerFirst),
        }
        if voters.len() == 1 {
            self.enact(motion, view);
            return Ok(());
        }
        self.spend(speaker, Kind::Proposal, view)?;
        self.steps.extend(motion.proposal(game).map(|proposal| Step::Order(Order::Propose(Some(proposal)))));
        self.votes.front_mut().into_iter().for_each(|vote| vote.suspend(view.now));
        self.votes.push_front(Vote::new(motion));
        self.answer(seat, true, view)
    }

    fn answer(&mut self, seat: Seat, is_yes: bool, view: View<'_>) -> Result<(), Line> {
        let vote = self.votes.front_mut().ok_or(Line::NoQuestion)?;
        if !vote.motion().voters(&view.company, view.game()).contains(seat) {
            return Err(Line::NoVote);
        }
        if vote.answer(seat, is_yes, view.game()) && vote.has_been_put() {
            self.tell(view.game().present(), &Line::Answered(view.names([seat]), is_yes), view);
        }
        Ok(())
    }

    /// Opens the questions that the game has and the moderator lacks, as after a loss or a restart.
    fn follow_agenda(&mut self, view: View<'_>) {
        let game = view.game();
        let is_open = |motion: &Motion| self.votes.iter().any(|vote| vote.motion() == motion);
        if !game.lost().is_empty() && !is_open(&Motion::GoBack(game.lost())) {
            self.votes.clear();
            self.votes.push_back(Vote::new(Motion::GoBack(game.lost())));
        } else if let Some(motion) = game.proposal().map(|it| Motion::of(it, game)).filter(|it| !is_open(it))
        {
            self.votes.push_back(Vote::new(motion));
        }
    }

    fn advance_votes(&mut self, view: View<'_>) {
        let game = view.game();
        while let Some(mut vote) = self.votes.pop_front() {
            let is_moot = vote.motion().is_moot(view.room);
            if !vote.has_been_put() && !is_moot {
                let asked = question(&vote, view).and_then(|line| line.bare_question());
                self.steps.extend(asked.map(|question| Step::Note(format!("vote: {question}"))));
            }
            let listeners = vote.advance(&view.company, view.room, view.now);
            let outcome = vote.outcome(&view.company, game, view.now);
            if !is_moot && outcome.is_none() {
                if let Some(line) = (!listeners.is_empty()).then(|| question(&vote, view)).flatten() {
                    self.tell(listeners, &line, view);
                }
                return self.votes.push_front(vote);
            }
            if vote.motion().proposal(game).is_some() {
                self.order(Order::Propose(None));
            }
            let outcome = outcome.filter(|_| !is_moot);
            self.steps
                .extend(outcome.map(|has_passed| Step::Note(Line::Voted(has_passed).phrase().to_string())));
            match (vote.into_motion(), outcome) {
                (_, None) => {}
                (Motion::GoBack(lost), Some(false)) => {
                    self.announce(Order::PlayOn, &Line::PlayingOn(view.names(lost.iter())))
                }
                (motion @ Motion::GoBack(_), Some(true)) => self.enact(motion, view),
                (motion, Some(has_passed)) => {
                    self.tell(game.present(), &Line::Voted(has_passed), view);
                    match motion {
                        motion if has_passed => self.enact(motion, view),
                        Motion::Claim { claim, .. } => self.steps.push_back(Step::SettleClaim(claim, false)),
                        _ => {}
                    }
                }
            }
        }
    }

    fn enact(&mut self, motion: Motion, view: View<'_>) {
        let game = view.game();
        match motion {
            Motion::GoBack(lost) => {
                let Some(save) = game.newest_save() else { return self.order(Order::PlayOn) };
                let (names, town) = (view.names(lost.iter()), save.town.clone());
                self.order(Order::Say(Line::GoingBack { names, save: save.time, town }.phrase()));
                self.going_back_since = Some(view.now);
            }
            Motion::Stop => self
                .announce(Order::SaveAndPart(None), &Line::Stopping { is_tomorrow: !game.is_time_to_save() }),
            Motion::StopUnsaved => {
                self.order(Order::Say(Line::StoppedUnsaved.phrase()));
                self.order(Order::Stop);
            }
            Motion::Kick(player) => self.order(Order::Kick(player, KickCause::Vote)),
            Motion::Skip(Holdup::Away(seats)) => self.order(Order::StopWaiting(seats)),
            Motion::Skip(Holdup::OnPage(_, seats)) => self.order(Order::ClosePages(seats)),
            Motion::Lobby(speaker, line) => self.steps.push_back(Step::Obey(speaker, line)),
            Motion::Claim { claim, .. } => self.steps.push_back(Step::SettleClaim(claim, true)),
        }
    }
}

// Waits.
impl Moderator {
    fn name(&mut self, holdup: Holdup, view: View<'_>) {
        let (game, names) = (view.game(), view.names(holdup.seats().iter()));
        let line = match holdup {
            Holdup::Away(_) => {
                let left = |state| {
                    if let PlayerState::Away { grace_left } = state { Some(grace_left) } else { None }
                };
                let status = view.room.status(view.now);
                let left =
                    status.players.iter().filter_map(|player| left(player.state)).min().unwrap_or_default();
                Line::WaitingFor { names, left, is_paused: game.is_paused() }
            }
            Holdup::OnPage(page, seats) => {
                self.tell(seats, &Line::PleaseGoOn, view);
                Line::OnPage(names, page)
            }
        };
        self.tell(game.present().without(holdup.seats()), &line, view);
    }

    fn advance_parting(&mut self, view: View<'_>, is_uploading: bool) {
        let (game, earlier) = (view.game(), self.parting_since.take());
        let Some(parting) = game.parting().filter(|parting| parting.is_saved) else { return };
        let seats = if parting.is_everybody { game.present() } else { parting.seats };
        let since = match earlier {
            Some((since, told)) if seats.without(told).is_empty() => since,
            _ => {
                self.tell(seats, if parting.is_everybody { &Line::EveningOver } else { &Line::MayGo }, view);
                view.now
            }
        };
        if view.now < since + if is_uploading { UPLOAD_TIME_MAX } else { reading_time(view.room) } {
            self.parting_since = Some((since, seats));
        } else {
            self.order(Order::Part);
            self.tell(game.present().without(seats), &Line::Left(view.names(seats.iter())), view);
        }
    }
}

// Speaking.
impl Moderator {
    fn order(&mut self, order: Order) {
        self.steps.push_back(Step::Order(order));
    }

    fn announce(&mut self, order: Order, line: &Line) {
        self.order(order);
        self.order(Order::Say(line.phrase()));
    }

    fn reply(&mut self, speaker: &Speaker, line: &Line) {
        self.steps.push_back(Step::Tell(speaker.origin, line.phrase()));
    }

    /// A player who is away is spared what will be stale on their return.
    fn tell(&mut self, seats: SeatSet, line: &Line, view: View<'_>) {
        let players = seats.without(view.room.held()).iter().map(|seat| view.game().number_of(seat));
        self.steps.extend(players.map(|player| Step::Tell(Origin::Seat(player), line.phrase())));
    }
}

#[inline]
fn reading_time(room: &Room) -> Duration {
    room.policy()
        .rules
        .tick
        .map_or(READING_TIME, |tick| READING_TIME.min(tick.saturating_mul(READING_TICKS_MAX)))
}

fn question(vote: &Vote, view: View<'_>) -> Option<Line> {
    let game = view.game();
    let (left, can_type, save) =
        (vote.time_left(view.now), game.can_type(), game.newest_save().map(|save| save.time));
    let question = match vote.motion() {
        Motion::GoBack(lost) => {
            return Some(Line::AskAboutLoss { names: view.names(lost.iter()), save: save?, left, can_type });
        }
        Motion::Stop => Question::Stop,
        Motion::StopUnsaved => Question::StopUnsaved(save),
        Motion::Kick(player) => Question::Kick(view.names(game.seat_of(*player))),
        Motion::Skip(Holdup::Away(seats)) => Question::StopWaiting(view.names(seats.iter())),
        Motion::Skip(Holdup::OnPage(_, seats)) => Question::ClosePage(view.names(seats.iter())),
        Motion::Lobby(speaker, line) => Question::Lobby(view.names(Some(speaker.seat(game)?)), line.clone()),
        Motion::Claim { question, .. } => Question::Claim(question.clone()),
    };
    Some(Line::Ask { question, left, can_type })
}
