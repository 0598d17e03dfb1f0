//! Where the collector's records go: into frames, and those into the frame queue.

use super::queue::{Frame, FrameQueue};
use super::records::{Header, Preview, Record, SLICE_BYTES, Text};
use super::write::FrameBuilder;
use crate::bound::{Turns, here, outside};
use crate::limits::{FRAME_BYTES, IS_MICROCONTROLLER, WINDOW_WORK_PER_POLL};
use crate::model::{Counters, Health};

/// The frame in the making, which outlives a poll.
pub(crate) struct Draft {
    pub header: Header,
    frame: FrameBuilder<FRAME_BYTES>,
}

impl Draft {
    pub const EMPTY: Self = Self {
        header: Header {
            run: 0,
            sequence: 0,
            window: 0,
            monotonic_ns: 0,
            wall_ns: 0,
            window_ns: 0,
        },
        frame: FrameBuilder::new(),
    };
}

/// Takes the frames of a preview.
pub type TakePreview<'a> = &'a mut dyn FnMut(&Frame);

/// A poll begins no further step after so many, however short they are.
pub(crate) const RECORDS_PER_POLL: usize = WINDOW_WORK_PER_POLL / 16;
const WORK: u32 = here!();
const RECORDS: u32 = here!();
const FRAMES: u32 = here!();

/// The most that one outbox is given to do.
pub(crate) struct Allowance {
    /// Besides the bytes that it writes.
    pub work: Turns<WORK>,
    pub records: Turns<RECORDS>,
    pub frames: Turns<FRAMES>,
}

impl Allowance {
    pub fn of_preview() -> Self {
        const ALL: usize = u32::MAX as usize;
        Self {
            work: Turns::allow::<ALL>(),
            records: Turns::allow::<ALL>(),
            frames: Turns::allow::<ALL>(),
        }
    }
}

pub(crate) struct Outbox<'a> {
    draft: &'a mut Draft,
    queue: &'a FrameQueue,
    health: &'a Counters,
    preview: Option<(Preview, TakePreview<'a>)>,
    /// Bytes written and buckets read in this poll.
    pub work: usize,
    records: usize,
    allowance: Allowance,
}

impl<'a> Outbox<'a> {
    pub fn new(
        draft: &'a mut Draft,
        queue: &'a FrameQueue,
        health: &'a Counters,
        allowance: Allowance,
    ) -> Self {
        Self { draft, queue, health, preview: None, work: 0, records: 0, allowance }
    }

    /// Its frames then take no place in the queue, and no sequence number.
    pub fn for_preview(self, number: u64, take: TakePreview<'a>) -> Self {
        Self { preview: Some((Preview { number, index: 0 }, take)), ..self }
    }

    /// Whether what is sent must also stay in the window.
    pub fn is_preview(&self) -> bool {
        !IS_MICROCONTROLLER && self.preview.is_some()
    }

    pub fn header(&self) -> &Header {
        &self.draft.header
    }

    /// Frames that are sure to fit into the queue.
    pub fn space(&self) -> usize {
        self.queue.space()
    }

    #[inline(always)]
    pub fn spend<const COST: usize>(&mut self) {
        self.allowance.work.take_as::<COST>();
        self.work = self.work.wrapping_add(COST);
    }

    /// Whether a poll has done its share.
    ///
    /// @relation(TIME-1, scope=function)
    pub fn is_spent(&self) -> bool {
        self.work >= WINDOW_WORK_PER_POLL || self.records >= RECORDS_PER_POLL
    }

    /// @relation(DATA-22, scope=function)
    #[inline(never)]
    pub fn send(&mut self, record: &Record<'_>) {
        self.allowance.records.take();
        let fitted = if self.draft.frame.is_empty() { None } else { self.draft.frame.push(record) };
        let length = fitted.or_else(|| {
            self.allowance.frames.take();
            // Any record fits beside a header: `frame::write` asserts it.
            self.flush();
            self.draft.frame.push(&match self.preview {
                Some((preview, _)) => Record::Preview(self.draft.header, preview),
                None => Record::Header(self.draft.header),
            });
            self.draft.frame.push(record)
        });
        (self.work, self.records) =
            (self.work.wrapping_add(length.unwrap_or(0)), self.records.wrapping_add(1));
    }

    /// Sends a text in slices. An empty text has one, too.
    #[inline(never)]
    pub fn send_text(&mut self, space: u8, id: u16, bytes: &[u8], cut: bool) {
        let mut text = Text { space, id, cut, total: bytes.len() as u16, offset: 0 };
        let mut rest = bytes;
        loop {
            let (slice, later) = rest.split_at_checked(SLICE_BYTES).unwrap_or((rest, &[]));
            self.send(&Record::Text(text, slice));
            if later.is_empty() {
                return;
            }
            (text.offset, rest) = (text.offset.wrapping_add(SLICE_BYTES as u16), later);
        }
    }

    /// Completes the frame. A dropped frame keeps its sequence number, so the gap shows in the log.
    ///
    /// @relation(DATA-22, DATA-23, scope=function)
    #[inline(never)]
    pub fn flush(&mut self) {
        if self.draft.frame.is_empty() {
            return;
        }
        let frame = self.draft.frame.finish();
        if let Some((preview, take)) = self.preview.as_mut().filter(|_| !IS_MICROCONTROLLER) {
            outside(|| take(frame));
            preview.index = preview.index.wrapping_add(1);
        } else {
            let queued = self.queue.push(frame);
            self.health.add(Health::FramesDropped, (!queued).into());
            self.draft.header.sequence = self.draft.header.sequence.wrapping_add(1);
        }
    }
}
