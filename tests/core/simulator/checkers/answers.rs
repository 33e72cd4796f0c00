//! Each request is answered once and in order. Only a sync may be answered late (client.md, section 7).

use std::collections::VecDeque;

use gildehall::wire::system::SystemKind;
use gildehall::wire::{Frame, FrameType, PerSeat, Seat, Sequence};

use super::{Verdict, ensure};

#[derive(Default)]
pub struct Answers {
    requests: PerSeat<VecDeque<Sequence>>,
    syncs: PerSeat<VecDeque<Sequence>>,
    pub rejections: u64,
}

impl Answers {
    pub fn sent(&mut self, seat: Seat, frame: &Frame) {
        if !matches!(frame.frame_type(), FrameType::STATE_SIZE | FrameType::STATE_BLOCK) {
            self.queue_for(seat, frame).push_back(frame.sequence());
        }
    }

    pub fn received(&mut self, seat: Seat, frame: &Frame) -> Verdict {
        // Before play the sender's byte is whatever the client wrote.
        let has_sender = !matches!(frame.frame_type(), FrameType::HELLO | FrameType::LOBBY);
        ensure!(
            "answers",
            !has_sender || frame.is_answer() == (frame.sender() == Some(seat)),
            "seat {seat} got another seat's answer, or its own as a copy: {frame:?}"
        );
        if frame.is_answer() {
            self.rejections += u64::from(frame.frame_type() == FrameType::REJECTED);
            let due = self.queue_for(seat, frame).pop_front();
            ensure!(
                "answers",
                due == Some(frame.sequence()),
                "seat {seat} got an answer to {:?} while it waited for {due:?}",
                frame.sequence()
            );
        }
        Ok(())
    }

    fn queue_for(&mut self, seat: Seat, frame: &Frame) -> &mut VecDeque<Sequence> {
        let is_sync = SystemKind::of(frame) == Some(SystemKind::SYNC);
        if is_sync { &mut self.syncs[seat] } else { &mut self.requests[seat] }
    }
}
