//! The commands of the remote console, and those of them that the host has in the lobby's chat.

use std::num::NonZeroUsize;

use crate::game::Speed;
use crate::session::{PlayerStatus, Status};
use crate::wire::{SEATS_MAX, text};
use crate::world::Id;

/// How much of a mistyped word is repeated in the answer.
const ECHO_CHARS_MAX: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Operator,
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order<'a> {
    Help,
    Status,
    Players,
    Who(Id),
    Say(&'a str),
    Kick(&'a str),
    Ban(&'a str),
    Unban(&'a str),
    Bans(NonZeroUsize),
    Pause,
    Unpause,
    Speed(Speed),
    Save,
    Saves(NonZeroUsize),
    Resume(&'a str),
    Towns(NonZeroUsize),
    Town(&'a str),
    Seats(u8),
    StartSession,
    EndSession,
    End,
    Reload,
    Stop,
}

impl Order<'_> {
    pub fn only_reads(self) -> bool {
        matches!(
            self,
            Self::Help
                | Self::Status
                | Self::Players
                | Self::Who(_)
                | Self::Bans(_)
                | Self::Saves(_)
                | Self::Towns(_)
        )
    }
}

pub struct Command {
    pub usage: &'static str,
    pub help: &'static str,
    pub is_for_host: bool,
    parse: for<'a> fn(&'a str) -> Option<Order<'a>>,
}

const fn operator(usage: &'static str, help: &'static str, parse: fn(&str) -> Option<Order<'_>>) -> Command {
    Command { usage, help, is_for_host: false, parse }
}

const fn host_too(usage: &'static str, help: &'static str, parse: fn(&str) -> Option<Order<'_>>) -> Command {
    Command { usage, help, is_for_host: true, parse }
}

pub const COMMANDS: [Command; 22] = [
    host_too("help", "list the commands", |_| Some(Order::Help)),
    operator("status", "show the game, and whom it waits for", |rest| bare(rest, Order::Status)),
    operator("players", "list the players", |rest| bare(rest, Order::Players)),
    operator("who ID", "show who controls a person, building or object", |rest| {
        rest.parse().ok().map(Id).map(Order::Who)
    }),
    operator("say TEXT", "write to everybody's chat", |rest| given(rest).map(Order::Say)),
    host_too("kick PLAYER", "remove a player, by name or number", |rest| given(rest).map(Order::Kick)),
    operator("ban PLAYER|ADDRESS", "remove and keep out a player or a network", |rest| {
        given(rest).map(Order::Ban)
    }),
    operator("unban NAME|ADDRESS|NUMBER", "lift a ban", |rest| given(rest).map(Order::Unban)),
    operator("bans [PAGE]", "list the bans", |rest| page(rest).map(Order::Bans)),
    operator("pause", "stop the clock", |rest| bare(rest, Order::Pause)),
    operator("unpause", "start the clock again", |rest| bare(rest, Order::Unpause)),
    operator("speed 0-4", "set the game's speed", |rest| Speed::new(rest.parse().ok()?).map(Order::Speed)),
    operator("save", "have every player's game save", |rest| bare(rest, Order::Save)),
    operator("saves [PAGE]", "list the saves", |rest| page(rest).map(Order::Saves)),
    host_too("resume SAVE|latest|none", "continue a save", |rest| given(rest).map(Order::Resume)),
    host_too("towns [PAGE]", "list the towns", |rest| page(rest).map(Order::Towns)),
    host_too("town NAME", "choose the town", |rest| given(rest).map(Order::Town)),
    host_too("seats 1-8", "set the number of players", |rest| {
        rest.parse().ok().filter(|seats| (1..=SEATS_MAX as u8).contains(seats)).map(Order::Seats)
    }),
    operator("session start|end", "start or stop holding lost players' seats", |rest| {
        match rest.to_ascii_lowercase().as_str() {
            "start" => Some(Order::StartSession),
            "end" => Some(Order::EndSession),
            _ => None,
        }
    }),
    operator("end", "end the game and open a new lobby", |rest| bare(rest, Order::End)),
    operator("reload", "read the settings and the bans again", |rest| bare(rest, Order::Reload)),
    operator("stop", "stop the server; a game goes on at its next start", |rest| bare(rest, Order::Stop)),
];

/// `end session` must not end the game.
fn bare<'a>(rest: &str, order: Order<'a>) -> Option<Order<'a>> {
    rest.is_empty().then_some(order)
}

fn given(rest: &str) -> Option<&str> {
    let unquoted = rest.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(rest);
    Some(unquoted).filter(|text| !text.is_empty())
}

fn page(rest: &str) -> Option<NonZeroUsize> {
    if rest.is_empty() { Some(NonZeroUsize::MIN) } else { rest.parse().ok() }
}

impl Command {
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

impl Voice {
    fn commands(self) -> impl Iterator<Item = &'static Command> {
        COMMANDS.iter().filter(move |command| command.is_for_host || self == Self::Operator)
    }

    fn prefix(self) -> &'static str {
        if self == Self::Host { "/" } else { "" }
    }

    /// The order in `line`, or what to tell whoever typed it.
    pub fn parse(self, line: &str) -> Result<Order<'_>, String> {
        let line = line.trim().trim_start_matches('/');
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let slash = self.prefix();
        let command = self.commands().find(|command| command.name().eq_ignore_ascii_case(word));
        let command = command.ok_or_else(|| format!("unknown command {}; try {slash}help", quote(word)))?;
        (command.parse)(rest.trim()).ok_or_else(|| format!("usage: {slash}{}", command.usage))
    }

    pub fn help(self) -> String {
        let line = |Command { usage, help, .. }: &Command| match self {
            Self::Operator => format!("{usage:<27}{help}"),
            Self::Host => format!("/{usage}: {help}"),
        };
        self.commands().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Repeats what somebody typed, cut short and harmless.
pub fn quote(typed: &str) -> String {
    format!("\"{}\"", text::printable(&typed.chars().take(ECHO_CHARS_MAX).collect::<String>()))
}

/// The one player whom `who` means: by number, else by whole name, else by first or family name.
pub fn find_player<'a>(status: &'a Status, who: &str) -> Result<&'a PlayerStatus, String> {
    let wanted = who.to_lowercase();
    let number = wanted.trim_start_matches('#').parse().ok();
    let tests: [&dyn Fn(&PlayerStatus) -> bool; 3] = [
        &|player| Some(player.number.0) == number,
        &|player| player.name.to_lowercase() == wanted,
        &|player| number.is_none() && player.name.to_lowercase().split(' ').any(|word| word == wanted),
    ];
    for test in tests {
        match status.seated().filter(|player| test(player)).collect::<Vec<_>>().as_slice() {
            [] => {}
            [only] => return Ok(only),
            several => {
                let names = several.iter().map(|player| format!("#{} {}", player.number, player.name));
                return Err(format!(
                    "give a number, since that fits {}",
                    names.collect::<Vec<_>>().join(", ")
                ));
            }
        }
    }
    Err(format!("there is no player {}", quote(who)))
}
