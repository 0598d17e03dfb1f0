//! Finished frames, on their way from the collector to the sink.

use crate::limits::{FRAME_BYTES, QUEUED_FRAMES};
use bbqueue::BBQueue;
use bbqueue::traits::coordination::cas::AtomicCoord;
use bbqueue::traits::notifier::polling::Polling;
use bbqueue::traits::storage::Inline;
use core::sync::atomic::{AtomicUsize, Ordering};

pub type Frame = [u8; FRAME_BYTES];

/// A bbqueue that has wrapped keeps a byte free, which costs it a frame.
const BUFFER_BYTES: usize = (QUEUED_FRAMES + 1) * FRAME_BYTES;

/// For one collector and one sink. A new one is all zeros.
pub struct FrameQueue {
    bytes: BBQueue<Inline<BUFFER_BYTES>, AtomicCoord, Polling>,
    waiting: AtomicUsize,
}

impl FrameQueue {
    #[allow(clippy::new_without_default, reason = "it is too large for a stack")]
    pub const fn new() -> Self {
        Self { bytes: BBQueue::new(), waiting: AtomicUsize::new(0) }
    }

    pub fn is_empty(&self) -> bool {
        self.space() == QUEUED_FRAMES
    }

    /// Frames that are sure to fit.
    pub(crate) fn space(&self) -> usize {
        // Sync "frame-taken": pairs with the Release in `offer`.
        QUEUED_FRAMES.saturating_sub(self.waiting.load(Ordering::Acquire))
    }

    /// Whether there was space. Only the holder of the collector calls it.
    ///
    /// @relation(TIME-7, DATA-23, scope=function)
    pub fn push(&self, frame: &Frame) -> bool {
        let Ok(mut grant) = self.bytes.stream_producer().grant_exact(FRAME_BYTES) else {
            return false;
        };
        if let Some(place) = grant.first_chunk_mut() {
            *place = *frame;
        }
        self.waiting.fetch_add(1, Ordering::Relaxed);
        grant.commit(FRAME_BYTES);
        true
    }

    /// Shows `sink` the oldest frame, which leaves the queue if the sink takes it. Says whether one did.
    ///
    /// @relation(DATA-24, scope=function)
    pub fn offer(&self, sink: impl FnOnce(&Frame) -> bool) -> bool {
        let Ok(grant) = self.bytes.stream_consumer().read() else { return false };
        let taken = grant.first_chunk().is_some_and(sink);
        if taken {
            grant.release(FRAME_BYTES);
            // Sync "frame-taken": pairs with the Acquire in `space`.
            self.waiting.fetch_sub(1, Ordering::Release);
        }
        taken
    }
}
