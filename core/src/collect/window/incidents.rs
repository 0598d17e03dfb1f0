//! Writes what the flight recorder has handed over.
//!
//! @relation(DET-17, scope=file)

use super::catalog::Catalog;
use crate::frame::outbox::Outbox;
use crate::frame::records::{Incident, Record, Span};
use crate::model::{Health, Moment};
use crate::record::Recorder;
use crate::supervise::flight::{Head, Item, Outgoing};

/// Writes one item, or drops it if there is no space to spare. Says whether there was one.
pub(super) fn write_next(
    outgoing: &mut Outgoing,
    has_space: bool,
    now: &Moment,
    recorder: &Recorder,
    catalog: &mut Catalog,
    out: &mut Outbox<'_>,
) -> bool {
    let Some(item) = outgoing.pop() else { return false };
    if has_space {
        write(item, now, recorder, catalog, out);
    } else {
        recorder.health.add(
            Health::IncidentsNotKept,
            matches!(item, Item::Incident { is_new: true, .. }).into(),
        );
    }
    true
}

#[inline(always)]
pub(super) fn write(
    item: Item,
    now: &Moment,
    recorder: &Recorder,
    catalog: &mut Catalog,
    out: &mut Outbox<'_>,
) {
    let (Item::Incident { span, .. } | Item::Span { span, .. }) = item;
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
}
