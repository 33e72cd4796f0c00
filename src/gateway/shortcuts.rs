//! What need not cross a link's line while a game starts (docs/developers/link-protocol.md, "A quick start").
//!
//! Invariant: one read of a connection stands for no more frames than a link can have on their way.

use std::collections::VecDeque;

use super::{Batch, Violation};
use crate::protocol::{
    BlockRun, Differ, FileSum, HELD_TOWNS_MAX, StartToLink, UPSTREAM_WINDOW_FRAMES, UploadNeed,
};
use crate::transfer::{Block, Blocks};
use crate::wire::start::BLOCK_BYTES;
use crate::wire::{FRAME_BYTES_MAX, Frame, FrameReader, FrameType};

/// A window of new frames, behind one of those that a resume repeats.
const FRAMES_PER_READ_MAX: u64 = 2 * UPSTREAM_WINDOW_FRAMES;

/// The files of a game that is starting.
#[derive(Clone, Debug)]
pub struct StartFiles {
    /// The name under which links may have the town.
    pub town: Option<String>,
    /// What the host might upload. `None` if its upload will be thrown away.
    pub uploads: Option<Vec<Blocks>>,
    /// `None` until it is known.
    pub download: Option<Blocks>,
}

impl StartFiles {
    pub(super) fn announcement(&self) -> StartToLink {
        let sums = |files: &Vec<Blocks>| UploadNeed::Unless(files.iter().map(Blocks::sum).collect());
        StartToLink::Begin {
            town: self.town.clone(),
            upload: self.uploads.as_ref().map_or(UploadNeed::Nothing, sums),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Shortcuts {
    files: Option<StartFiles>,
    /// The towns that the link holds, oldest first.
    held: VecDeque<FileSum>,
    /// Where the download has probably got to.
    next_block: usize,
    differ: Differ,
    frames_in_read: u64,
}

impl Shortcuts {
    pub(super) fn set_files(&mut self, files: Option<StartFiles>) {
        self.files = files;
    }

    pub(super) fn handle_held(&mut self, town: FileSum) {
        if self.held.len() == HELD_TOWNS_MAX {
            self.held.pop_front();
        }
        self.held.push_back(town);
    }

    pub(super) fn begin_read(&mut self) {
        self.frames_in_read = 0;
    }

    fn count(&mut self, frames: u16) -> Result<(), Violation> {
        self.frames_in_read += u64::from(frames);
        if self.frames_in_read > FRAMES_PER_READ_MAX { Err(Violation::BadShortcut) } else { Ok(()) }
    }

    /// The frames of an upload that the link has only named.
    pub(super) fn upload(&mut self, town: Option<FileSum>, run: BlockRun) -> Result<Vec<Frame>, Violation> {
        self.count(run.count)?;
        let frames = match (town, self.files.as_ref().map(|files| &files.uploads)) {
            (None, Some(None)) => Some(vec![Blocks::frame_of(&[0; BLOCK_BYTES]); run.count.into()]),
            (Some(sum), Some(Some(uploads))) => {
                let blocks = uploads.iter().find(|file| file.sum() == sum).and_then(|file| file.get(run));
                blocks.map(|blocks| blocks.iter().map(Blocks::frame_of).collect())
            }
            _ => None,
        };
        frames.ok_or(Violation::BadShortcut)
    }

    /// The bytes of the frames, which are yet to be checked.
    pub(super) fn restore(&mut self, mut changes: &[u8]) -> Result<Vec<u8>, Violation> {
        let mut frames = Vec::new();
        while !changes.is_empty() {
            let count = self.differ.restore(&mut changes, &mut frames).ok_or(Violation::BadShortcut)?;
            self.count(count.into())?;
        }
        Ok(frames)
    }

    /// The batch in short, if it has blocks of a town that the link holds. They are compared byte for byte.
    #[inline]
    pub(super) fn shorten(&mut self, Batch { frames, through, stored }: Batch<'_>) -> Option<StartToLink> {
        let town = self.files.as_ref()?.download.as_ref().filter(|town| self.held.contains(&town.sum()))?;
        let (before, rest) = split_at_first_block(frames)?;
        let (wire, blocks) = (rest.as_chunks::<FRAME_BYTES_MAX>().0, town.all());
        let is_same = |block: &Block, frame: &[u8; FRAME_BYTES_MAX]| Blocks::frame_of(block).bytes() == frame;
        let content = Frame::from_bytes(wire.first()?).get(crate::wire::start::BLOCK);
        // After a resume the place has to be found again.
        let first = match blocks.get(self.next_block) == Some(&content) {
            true => self.next_block,
            false => blocks.iter().position(|block| *block == content)?,
        };
        let count =
            blocks.iter().skip(first).zip(wire).take_while(|(block, frame)| is_same(block, frame)).count();
        self.next_block = first + count;
        Some(StartToLink::Frames {
            stored,
            through,
            before: before.to_vec(),
            town: town.sum(),
            run: BlockRun { first: first.try_into().ok()?, count: count.try_into().ok()? },
            after: rest.get(count * FRAME_BYTES_MAX..)?.to_vec(),
        })
    }
}

fn split_at_first_block(frames: &[u8]) -> Option<(&[u8], &[u8])> {
    let (mut rest, mut reader) = (frames, FrameReader::default());
    while FrameType(*rest.first()?) != FrameType::STATE_BLOCK {
        reader.read(&mut rest).ok()??;
    }
    frames.split_at_checked(frames.len() - rest.len())
}
