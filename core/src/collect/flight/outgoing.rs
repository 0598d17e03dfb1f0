//! The incidents and spans of a closing window, on their way into frames.
//!
//! @relation(DET-17, scope=file)

use super::capture::Kept;
use crate::collect::catalog::Catalog;
use crate::collect::outbox::Outbox;
use crate::frame::records::{Incident, Record, Span};
use crate::health::Health;
use crate::limits::INCIDENT_SPANS;
use crate::record::Recorder;
use crate::time::Moment;
use heapless::Vec;

/// This window's incidents, and a quarter as many late spans for each of the last window's.
const ITEMS: usize = super::CAPTURES * (INCIDENT_SPANS + INCIDENT_SPANS / 4 + 2);

/// An [`Incident`] without its row and instance, which would double the size of every item.
pub(super) struct Head {
    pub number: u32,
    pub kind: u8,
    pub rule: u16,
    pub limit_ns: u64,
    pub spans: u16,
    pub left_out: u32,
    pub is_complete: bool,
}

/// An incident with its own instance, or one of its spans.
pub(super) enum Item {
    Incident { head: Head, span: Kept, is_new: bool },
    Span { incident: u32, span: Kept },
}

/// Written from the end.
pub(in crate::collect) struct Outgoing(Vec<Item, ITEMS>);

impl Outgoing {
    pub const EMPTY: Self = Self(Vec::new());

    pub(super) fn push(&mut self, item: Item) {
        // There is room for all that a window can hold.
        let _ = self.0.push(item);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Writes one item, or drops it if there is no room to spare. Says whether there was one.
    pub fn write(
        &mut self,
        has_room: bool,
        now: &Moment,
        recorder: &Recorder,
        catalog: &mut Catalog,
        out: &mut Outbox<'_>,
    ) -> bool {
        let Some(item) = self.0.pop() else { return false };
        let (Item::Incident { span, .. } | Item::Span { span, .. }) = item;
        if !has_room {
            recorder.health.add(
                Health::IncidentsNotKept,
                matches!(item, Item::Incident { is_new: true, .. }).into(),
            );
            return true;
        }
        let (row, instance) =
            (span.sample.tag.row(), span.sample.instance(span.nanos, now, &recorder.names));
        catalog.introduce(row, &recorder.names, out);
        catalog.explain(&instance, &recorder.names, out);
        out.send(&match item {
            Item::Incident { head, .. } => {
                let Head { number, kind, rule, limit_ns, spans, left_out, is_complete } = head;
                let row = row.0;
                Record::Incident(Incident {
                    number,
                    kind,
                    row,
                    rule,
                    limit_ns,
                    instance,
                    spans,
                    left_out,
                    is_complete,
                })
            }
            Item::Span { incident, .. } => {
                Record::Span(Span { incident, row: row.0, is_open: span.is_open, instance })
            }
        });
        true
    }
}
