//! Writes what the flight recorder has handed over.

use super::catalog::Catalog;
use crate::frame::outbox::Outbox;
use crate::frame::records::{Incident, Record, Span, ThreadReading};
use crate::limits::INCIDENT_READINGS;
use crate::model::{Health, Instance, Moment};
use crate::record::Recorder;
use crate::supervise::flight::{Head, Item, KeptSpan, Outgoing, Subject};

/// Gives the readings that tell how a subject's thread spent its time, and those that it may have waited for:
/// [`INCIDENT_READINGS`] at most.
pub type ReadThread = fn(&Subject, &mut dyn FnMut(&ThreadReading));

/// Writes one item, or drops it if there is no space to spare. Says whether there was one.
///
/// @relation(DET-17, scope=function)
pub(super) fn write_next(
    outgoing: &mut Outgoing,
    has_space: bool,
    now: (&Moment, Option<ReadThread>),
    recorder: &Recorder,
    catalog: &mut Catalog,
    out: &mut Outbox<'_>,
) -> bool {
    let Some(item) = outgoing.pop() else { return false };
    if has_space {
        write(item, now, recorder, catalog, out);
    } else if let Item::Incident { head, is_new: true, .. } = item {
        recorder.health.add(Health::IncidentsNotKept, head.is_of_alarm().into());
    }
    true
}

/// @relation(DET-17, scope=function)
#[inline(always)]
pub(super) fn write(
    item: Item,
    (now, read_thread): (&Moment, Option<ReadThread>),
    recorder: &Recorder,
    catalog: &mut Catalog,
    out: &mut Outbox<'_>,
) {
    let record = match item {
        Item::Incident { head, span, .. } => {
            let Head { number, kind, rule, limit_ns, spans, left_out, is_complete } = head;
            let (row, instance) = introduce(&span, now, recorder, catalog, out);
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
        Item::Span { incident, span } => {
            let (row, instance) = introduce(&span, now, recorder, catalog, out);
            Record::Span(Span { incident, row, is_open: span.is_open, instance })
        }
        Item::Earlier(earlier) => Record::Earlier(earlier),
        Item::Readings { incident, sample, ago_ns } => {
            if let Some(read) = read_thread.filter(|_| INCIDENT_READINGS != 0) {
                let send = &mut |it: &ThreadReading| out.send(&Record::Reading(incident, *it));
                read(&Subject::new(&sample, ago_ns, now), send);
            }
            return;
        }
    };
    out.send(&record);
}

/// Sends the names that a span refers to, and returns its row and its instance.
#[inline(never)]
fn introduce(
    span: &KeptSpan,
    now: &Moment,
    Recorder { names, .. }: &Recorder,
    catalog: &mut Catalog,
    out: &mut Outbox<'_>,
) -> (u16, Instance) {
    let (row, instance) = (span.sample.tag.row(), span.sample.instance(span.nanos, now, names));
    catalog.introduce(row, names, out);
    catalog.explain(&instance, names, out);
    (row.0, instance)
}
