//! What need not cross the line while a game starts (docs/developers/link-protocol.md, "A quick start").
//!
//! Invariant: none is taken on a connection before the server has offered them there. A town that the server has
//! been told of is held until the first tick.

use std::sync::Arc;

use super::connection::Connection;
use crate::protocol::{BlockRun, Differ, FileSum, FrameCount, Position, StartToServer, ToServer, UploadNeed};
use crate::savegame::Header;
use crate::transfer::Blocks;
use crate::wire::start::{self, BLOCK_BYTES, STATE_BYTES_MAX};
use crate::wire::{Frame, FrameType};

/// An upload that is still arriving is named in runs of this many blocks, so that little is left for its end.
const RUN_BLOCKS: u16 = 256;
const RUN_BYTES: usize = RUN_BLOCKS as usize * BLOCK_BYTES;

#[derive(Debug)]
struct Held {
    blocks: Blocks,
    is_announced: bool,
}

impl Held {
    fn new(file: Arc<[u8]>) -> Self {
        Self { blocks: Blocks::of(file), is_announced: false }
    }
}

#[derive(Debug)]
enum Content {
    Arriving(Vec<u8>),
    Whole(Held),
}

/// The game's upload without its last block, which ends in junk.
#[derive(Debug)]
struct Upload {
    first_frame: FrameCount,
    blocks: usize,
    /// False until its header has been read.
    is_new_town: bool,
    content: Content,
}

/// How the game's frames travel from a certain one on.
pub(super) enum Way {
    /// As they are, and this many at most.
    Frames(usize),
    /// Not until more of the upload has come, since the server may have it.
    Wait,
    /// By name: this many blocks from the `first` on.
    Blocks { town: Option<FileSum>, first: u32, count: usize },
}

#[derive(Debug, Default)]
pub(super) struct Shortcuts {
    is_starting: bool,
    /// What the server has said on this connection.
    need: Option<UploadNeed>,
    differ: Differ,
    from_folder: Option<Held>,
    upload: Option<Upload>,
}

impl Shortcuts {
    pub(super) fn is_starting(&self) -> bool {
        self.is_starting
    }

    pub(super) fn begin(&mut self, need: UploadNeed, read_town: impl FnOnce() -> Option<Vec<u8>>) {
        if !std::mem::replace(&mut self.is_starting, true) {
            self.from_folder =
                read_town().filter(|file| file.len() <= STATE_BYTES_MAX).map(|it| Held::new(it.into()));
        }
        self.need = Some(need);
    }

    pub(super) fn handle_connection(&mut self) {
        (self.need, self.differ) = (None, Differ::default());
        self.held().for_each(|held| held.is_announced = false);
    }

    pub(super) fn server_sent(&mut self, frame: &Frame) {
        if self.is_starting && frame.frame_type() == FrameType::GAME_TIME {
            *self = Self::default();
        }
    }

    pub(super) fn game_sent(&mut self, frame: &Frame, number: FrameCount) {
        match (frame.frame_type(), &mut self.upload) {
            (FrameType::STATE_SIZE, None) if self.is_starting => {
                let total = frame.get(start::TOTAL_BYTES) as usize;
                self.upload = (BLOCK_BYTES + 1..=STATE_BYTES_MAX).contains(&total).then(|| Upload {
                    first_frame: FrameCount(number.0 + 1),
                    blocks: total.div_ceil(BLOCK_BYTES) - 1,
                    is_new_town: false,
                    content: Content::Arriving(Vec::with_capacity(total)),
                });
            }
            (FrameType::STATE_BLOCK, Some(Upload { blocks, is_new_town, content, .. })) => {
                let Content::Arriving(bytes) = content else { return };
                bytes.extend_from_slice(&frame.get(start::BLOCK));
                let is_whole = bytes.len() == *blocks * BLOCK_BYTES;
                if is_whole || bytes.len() == RUN_BYTES {
                    *is_new_town = Header::read(bytes).is_ok_and(|header| !header.is_saved_game());
                }
                if is_whole {
                    *content = Content::Whole(Held::new(std::mem::take(bytes).into()));
                }
            }
            _ => self.give_up_partial_upload(),
        }
    }

    /// Its blocks then go as they are.
    pub(super) fn give_up_partial_upload(&mut self) {
        self.upload.take_if(|upload| matches!(upload.content, Content::Arriving(_)));
    }

    pub(super) fn way_from(&self, number: FrameCount) -> Way {
        let (Some(need), Some(upload)) = (&self.need, &self.upload) else { return Way::Frames(usize::MAX) };
        let Some(first) = number.0.checked_sub(upload.first_frame.0) else {
            return Way::Frames((upload.first_frame.0 - number.0) as usize);
        };
        if first >= upload.blocks as u64 {
            return Way::Frames(usize::MAX);
        }
        let (first, rest) = (first as u32, upload.blocks - first as usize);
        match (need, &upload.content) {
            (_, Content::Arriving(bytes)) => {
                let run = bytes.get(first as usize * BLOCK_BYTES..).and_then(|rest| rest.get(..RUN_BYTES));
                self.way_of_run(need, upload, first, run)
            }
            (UploadNeed::Nothing, Content::Whole(_)) if upload.is_new_town => {
                Way::Blocks { town: None, first, count: rest }
            }
            (UploadNeed::Unless(known), Content::Whole(held)) if known.contains(&held.blocks.sum()) => {
                Way::Blocks { town: Some(held.blocks.sum()), first, count: rest }
            }
            _ => Way::Frames(usize::MAX),
        }
    }

    /// For an upload that is not whole yet. `run` is the next run, if that has arrived.
    fn way_of_run(&self, need: &UploadNeed, upload: &Upload, first: u32, run: Option<&[u8]>) -> Way {
        let by_name = |town| Way::Blocks { town, first, count: RUN_BLOCKS.into() };
        match need {
            UploadNeed::Nothing if upload.is_new_town && run.is_some() => by_name(None),
            UploadNeed::Nothing => Way::Wait,
            UploadNeed::Unless(known)
                if known.iter().any(|sum| sum.bytes as usize == upload.blocks * BLOCK_BYTES) =>
            {
                let has_run = |town: &&Blocks| {
                    let blocks = town.get(BlockRun { first, count: RUN_BLOCKS });
                    known.contains(&town.sum()) && blocks.is_some_and(|it| Some(it.as_flattened()) == run)
                };
                let own = self.from_folder.as_ref().map(|held| &held.blocks);
                own.filter(has_run).map_or(Way::Wait, |town| by_name(Some(town.sum())))
            }
            UploadNeed::Unless(_) => Way::Frames(usize::MAX),
        }
    }

    /// Call it ahead of the frames, so that the server knows of an upload before it sends that back.
    pub(super) fn announce(&mut self, connection: &mut Connection) {
        for held in self.held() {
            if !std::mem::replace(&mut held.is_announced, true) {
                connection.send(&ToServer::Start(StartToServer::Has(held.blocks.sum())));
            }
        }
    }

    /// The shortest message for these frames.
    pub(super) fn message<'a>(&mut self, written: Position, frames: &'a [u8]) -> ToServer<'a> {
        match self.need.as_ref().and_then(|_| self.differ.shorten(frames)) {
            Some(changes) => ToServer::Start(StartToServer::Changes { written, changes }),
            None => ToServer::Frames { written, frames },
        }
    }

    /// Appends the download frames that the server has only named. `None` if the link has no such blocks.
    pub(super) fn download(&mut self, town: FileSum, run: BlockRun, frames: &mut Vec<u8>) -> Option<()> {
        let blocks = self.held().find(|held| held.blocks.sum() == town)?.blocks.get(run)?;
        blocks.iter().for_each(|block| frames.extend_from_slice(Blocks::frame_of(block).wire_bytes()));
        Some(())
    }

    fn held(&mut self) -> impl Iterator<Item = &mut Held> {
        let uploaded = self.upload.as_mut().and_then(|upload| match &mut upload.content {
            Content::Whole(held) => Some(held),
            Content::Arriving(_) => None,
        });
        self.from_folder.iter_mut().chain(uploaded)
    }
}
