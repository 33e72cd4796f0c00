//! From a journal's bytes to the game that it holds.

use std::io::{BufRead, Seek, SeekFrom};

use super::format::{Content, JournalError, Records};
use crate::game::Request;
use crate::game::record::{BadRecord, take};
use crate::session::{RecordKind, Recovery};

/// After this many crashes that no request can be blamed for, a game is given up.
const BLAMELESS_CRASHES_MAX: usize = 3;

#[derive(Debug)]
pub enum Found {
    /// The game is over, or never got as far as its first checkpoint.
    NoGame,
    Game {
        recovery: Box<Recovery>,
        /// The journal's length without a torn tail.
        whole_bytes: u64,
    },
}

/// Checks every record, then rebuilds the game from the last checkpoint on.
pub fn recover(mut input: impl BufRead + Seek) -> Result<Found, JournalError> {
    let mut records = Records::open(&mut input)?;
    let Some(mut recovery) = read_setup(&mut records)? else { return Ok(Found::NoGame) };

    let mut checkpoint = None;
    let mut blameless_crashes = 0;
    while let Some(content) = records.next_record()? {
        match content {
            Content::Game(RecordKind::Checkpoint) => checkpoint = Some(records.start()),
            Content::Game(RecordKind::End) => return Ok(Found::NoGame),
            Content::Crash => blameless_crashes += usize::from(culprit(&records)?.is_none()),
            Content::Game(_) => {}
        }
    }
    if blameless_crashes >= BLAMELESS_CRASHES_MAX {
        return Err(JournalError::KeepsCrashing(blameless_crashes));
    }
    let Some(checkpoint) = checkpoint else { return Ok(Found::NoGame) };

    input.seek(SeekFrom::Start(checkpoint))?;
    let mut records = Records::resume(input, checkpoint);
    while let Some(content) = records.next_record()? {
        match content {
            Content::Game(kind) => {
                recovery.apply(kind, records.payload()).map_err(|cause| records.damaged(cause))?
            }
            Content::Crash => culprit(&records)?.into_iter().for_each(|request| recovery.poison(request)),
        }
    }
    Ok(Found::Game { recovery: Box::new(recovery), whole_bytes: records.end() })
}

fn culprit(records: &Records<impl BufRead>) -> Result<Option<Request>, JournalError> {
    take(&mut records.payload()).map_err(|cause| records.damaged(cause))
}

pub(super) fn read_setup(records: &mut Records<impl BufRead>) -> Result<Option<Recovery>, JournalError> {
    let recovery = records.next_record()?.map(|content| match content {
        Content::Game(RecordKind::Setup) => Recovery::new(records.payload()),
        _ => Err(BadRecord::from_cause("the set-up record is missing")),
    });
    recovery.transpose().map_err(|cause| records.damaged(cause))
}
