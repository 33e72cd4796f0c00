//! `gildehall verify`: checks our rules against what one player received from the original server.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::Arc;

use super::exit::print;
use super::game_path::{catalog_for, unreadable};
use super::{Exit, Failure};
use crate::bot::{Download, follow};
use crate::commands::{self, Registers, Replayed, Stamp};
use crate::demo;
use crate::savegame::{self, Header};
use crate::wire::lobby::ConnectionId;
use crate::wire::{Frame, FrameReader, FrameType, hello};
use crate::world::{Catalog, Offices, World};

/// The original queues no more for a seat, so no group of its is longer (wire.md, section 9).
const GROUP_FRAMES_MAX: usize = 8192;
const HOW_TO_SAVE: &str =
    "in Wireshark's Follow TCP Stream, pick the direction from the server, show it as Raw and save that";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The bytes that one player received in a new game (Wireshark: Follow TCP Stream, saved raw)
    file: PathBuf,
    /// The folder of the game that was recorded, or a zip of it
    #[arg(long, value_name = "DIR|ZIP")]
    game_path: Option<PathBuf>,
}

pub(super) fn run(Arguments { file, game_path }: &Arguments) -> Result<(), Failure> {
    let unusable = |cause: String| Exit::Failed.because(format_args!("{}: {cause}", file.display()));
    let mut input = BufReader::new(File::open(file).map_err(|error| unreadable(file, &error))?);
    let mut check = Check::new(catalog_for(file, game_path.as_deref())?);
    let mut reader = FrameReader::default();
    loop {
        let mut bytes = input.fill_buf().map_err(|error| unreadable(file, &error))?;
        let length = bytes.len();
        if length == 0 {
            break;
        }
        while let Some(frame) = reader.read(&mut bytes).map_err(|error| unusable(check.garbled(&error)))? {
            check.take(frame).map_err(unusable)?;
        }
        input.consume(length);
        print(std::mem::take(&mut check.output).as_bytes())?;
    }
    let differences = check.finish(reader.is_mid_frame()).map_err(unusable)?;
    print(check.output.as_bytes())?;
    match differences {
        0 => Ok(()),
        _ => Err(Exit::Failed
            .because("our rules differ from the recorded server's; docs/verify.md says what to send us")),
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    frames: u64,
    differences: u64,
}

struct Check {
    catalog: Option<Arc<Catalog>>,
    download: Download,
    world: Option<World>,
    /// How many frames and bytes have been read. Frames count from 1.
    frames: u64,
    offset: u64,
    /// A passed guard group with its frames' numbers, held until it closes, since all guards run first.
    group: Vec<(u64, Frame)>,
    tallies: [Tally; FrameType::COUNT],
    rejections: u64,
    output: String,
}

impl Check {
    fn new(catalog: Option<Arc<Catalog>>) -> Self {
        Self {
            catalog,
            download: Download::default(),
            world: None,
            frames: 0,
            offset: 0,
            group: Vec::new(),
            tallies: [Tally::default(); FrameType::COUNT],
            rejections: 0,
            output: String::new(),
        }
    }

    fn garbled(&self, cause: &dyn std::fmt::Display) -> String {
        match self.frames {
            0 => format!("this is not a raw stream of the game's frames; {HOW_TO_SAVE}"),
            frames => format!(
                "after frame {frames}, at offset {}, {cause}; did the capture lose packets?",
                self.offset
            ),
        }
    }

    fn take(&mut self, frame: Frame) -> Result<(), String> {
        let is_hello = frame.frame_type() == FrameType::HELLO && frame.get(hello::MAGIC) == hello::GAME_MAGIC;
        if is_hello && frame.get(hello::CONNECTION) == ConnectionId::NONE {
            return Err(format!("it holds what the player sent; {HOW_TO_SAVE}"));
        }
        self.frames += 1;
        self.offset += frame.wire_bytes().len() as u64;
        if self.world.is_some() {
            self.play(frame);
        } else if matches!(frame.frame_type(), FrameType::STATE_SIZE | FrameType::STATE_BLOCK) {
            self.download.take(&frame).map_err(|rule| format!("frame {}: {rule}", self.frames))?;
            self.world = self.download.whole().map(|town| load(town, self.catalog.as_ref())).transpose()?;
            if let Some(world) = &self.world {
                self.output += &format!("Town {}, {}\n", world.town_name(), world.clock());
            }
        }
        Ok(())
    }

    fn play(&mut self, frame: Frame) {
        let is_member = self.group.first().is_some_and(|(_, opening)| opening.sender() == frame.sender());
        if !is_member || self.group.len() >= GROUP_FRAMES_MAX {
            self.run_held();
        }
        let is_marker = frame.frame_type() == FrameType::GROUP_PASSED;
        self.group.push((self.frames, frame));
        match (self.group.len(), is_marker) {
            (1, false) => self.run_held(),
            (2.., true) => {
                self.run_guards();
                self.run_held();
            }
            _ => {}
        }
    }

    fn run_guards(&mut self) {
        let Some(world) = &self.world else { return };
        let failed = self.group.iter().find_map(|&(number, mut frame)| {
            Some((number, frame, commands::guard(world, &Registers::default(), &mut frame).err()?))
        });
        if let Some((number, frame, cause)) = failed {
            self.differ(number, &frame, &format!("the server passed its guard, and we fail it: {cause}"));
        }
    }

    fn run_held(&mut self) {
        for (number, frame) in std::mem::take(&mut self.group) {
            self.rejections += u64::from(frame.frame_type() == FrameType::REJECTED);
            let Some(Replayed { outcome, stamp }) =
                self.world.as_mut().and_then(|world| follow(world, &frame))
            else {
                continue;
            };
            if let Some(tally) = self.tallies.get_mut(usize::from(frame.frame_type().0)) {
                tally.frames += 1;
            }
            if let Some(Stamp { counter, ours, theirs }) = stamp {
                self.differ(
                    number,
                    &frame,
                    &format!("the server's {counter} is {theirs}, and ours is {ours}"),
                );
            }
            if let Err(cause) = outcome {
                self.differ(number, &frame, &format!("the server accepted it, and we reject it: {cause}"));
            }
        }
    }

    fn differ(&mut self, number: u64, frame: &Frame, how: &str) {
        let frame_type = frame.frame_type();
        // A type that the game does not have is counted with the empty frames.
        let row = if frame_type.is_known() { frame_type } else { FrameType::EMPTY };
        if let Some(tally) = self.tallies.get_mut(usize::from(row.0)) {
            tally.differences += 1;
        }
        self.output += &format!(
            "Frame {number}, {} ({frame_type:?}): {how}\n    {frame:?}\n",
            commands::name(frame_type)
        );
    }

    /// Adds the summary, and returns the number of differences.
    fn finish(&mut self, is_cut_off: bool) -> Result<u64, String> {
        self.run_held();
        if self.frames == 0 {
            return Err(self.garbled(&""));
        } else if self.world.is_none() {
            return Err(
                "it holds no whole town; record a new game, not a saved one, from before you join".to_owned()
            );
        }
        self.output += &format!("\nType  {:<34} {:>9} {:>11}\n", "Command", "Frames", "Differences");
        for (frame_type, Tally { frames, differences }) in FrameType::all().zip(self.tallies) {
            if frames + differences > 0 {
                let name = commands::name(frame_type);
                self.output += &format!("{frame_type:?}  {name:<34} {frames:>9} {differences:>11}\n");
            }
        }
        let commands: u64 = self.tallies.iter().map(|tally| tally.frames).sum();
        let differences: u64 = self.tallies.iter().map(|tally| tally.differences).sum();
        self.output += &format!(
            "\nFrames: {}. Commands checked: {commands}. Rejections, which cannot be checked: {}. Differences: {differences}.\n",
            self.frames, self.rejections
        );
        if is_cut_off {
            self.output += "The recording ends in the middle of a frame, which was left out.\n";
        }
        match commands {
            0 => Err("it ends before the first command, so there is nothing to check".to_owned()),
            _ => Ok(differences),
        }
    }
}

fn load(town: &[u8], catalog: Option<&Arc<Catalog>>) -> Result<World, String> {
    let damaged = |error| format!("the town in it does not load: {error}");
    let name = Header::read(town).map_err(damaged)?.town;
    // With a wrong catalog nearly every id would differ.
    let catalog = catalog.cloned().or_else(|| (name == demo::lindenfurt::NAME).then(demo::catalog));
    let catalog = catalog
        .ok_or(format!("checking {name} needs the game's catalog; add --game-path with the game's folder"))?;
    Ok(savegame::load(town, catalog, &Offices::default()).map_err(damaged)?.world)
}
