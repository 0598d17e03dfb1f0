//! Where the collector's records go: into frames, and those into the frame queue.

use super::queue::{Frame, FrameQueue};
use super::records::{Header, Preview, Record, SLICE_BYTES, Text};
use super::write::FrameBuilder;
use crate::limits::{FRAME_BYTES, IS_MICROCONTROLLER};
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

pub(crate) struct Outbox<'a> {
    draft: &'a mut Draft,
    queue: &'a FrameQueue,
    health: &'a Counters,
    preview: Option<(Preview, TakePreview<'a>)>,
    /// Bytes written and buckets read in this poll.
    pub work: usize,
}

impl<'a> Outbox<'a> {
    pub fn new(draft: &'a mut Draft, queue: &'a FrameQueue, health: &'a Counters) -> Self {
        Self { draft, queue, health, preview: None, work: 0 }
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

    pub fn spend(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
    }

    /// @relation(DATA-22, scope=function)
    #[inline(never)]
    pub fn send(&mut self, record: &Record<'_>) {
        let fitted = if self.draft.frame.is_empty() { None } else { self.draft.frame.push(record) };
        let length = fitted.or_else(|| {
            // Any record fits beside a header: `frame::write` asserts it.
            self.flush();
            self.draft.frame.push(&match self.preview {
                Some((preview, _)) => Record::Preview(self.draft.header, preview),
                None => Record::Header(self.draft.header),
            });
            self.draft.frame.push(record)
        });
        self.spend(length.unwrap_or(0));
    }

    /// Sends a text in slices. An empty text has one, too.
    #[inline(never)]
    pub fn send_text(&mut self, space: u8, id: u16, bytes: &[u8], cut: bool) {
        let mut text = Text { space, id, cut, total: bytes.len() as u16, offset: 0 };
        for slice in bytes.chunks(SLICE_BYTES).chain(bytes.is_empty().then_some(bytes)) {
            self.send(&Record::Text(text, slice));
            text.offset = text.offset.wrapping_add(slice.len() as u16);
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
            take(frame);
            preview.index = preview.index.wrapping_add(1);
        } else {
            let queued = self.queue.push(frame);
            self.health.add(Health::FramesDropped, (!queued).into());
            self.draft.header.sequence = self.draft.header.sequence.wrapping_add(1);
        }
    }
}
