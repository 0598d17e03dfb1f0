//! Incidents as slices. Those of one track must nest, so what would overlap goes on a further track of
//! the same name, which Perfetto shows as one.

use super::proto::{self, Annotation, Event, Value};
use super::{Packets, time};
use crate::command::export::Origin;
use crate::command::incident::{Incident, Span};
use crate::command::render::incidents::words;
use crate::command::render::labels;
use crate::report::RunId;
use anyhow::Result;
use rangekeeper_core::model;
use std::collections::HashMap;
use std::ops::Range;

/// By run and name: the tracks, each with the time from which it is free.
pub type Lanes = HashMap<(RunId, String), Vec<(u64, u64)>>;

/// Writes one incident.
pub(super) struct Slices<'a, 'b> {
    pub lanes: &'a mut Lanes,
    pub packets: &'a mut Packets<'b>,
    pub origin: Origin<'a>,
    pub incident: &'a Incident,
}

impl Slices<'_, '_> {
    pub fn write(mut self) -> Result<()> {
        self.alarm()?;
        // GPU work is drawn from its launch, and outlasts the range that launched it.
        let is_root = |span: &&Span| span.parent.is_none() || span.id.kind.is_gpu_work();
        for span in self.incident.spans.iter().filter(is_root) {
            let extent = self.extent(span);
            let track = self.lane(labels::lane(span), &extent)?;
            self.tree(track, span, extent)?;
        }
        Ok(())
    }
    fn alarm(&mut self) -> Result<()> {
        let summary = &self.incident.summary;
        let start = time(self.origin, summary.monotonic_ns);
        let extent = start..start.saturating_add(summary.observed_ns);
        let track_uuid = self.lane("Incidents".into(), &extent)?;
        let notes = words::gaps(self.incident).into_iter().chain(words::diagnosis(self.incident));
        let debug_annotations = annotations([
            ("incident", Some(Value::Unsigned(summary.number.into()))),
            ("observed_ns", Some(Value::Unsigned(summary.observed_ns))),
            ("limit_ns", Some(Value::Unsigned(summary.limit_ns))),
            ("value", payload(summary.payload.0).filter(|_| summary.alarm.is_of_value())),
            ("limit_value", summary.limit_value.map(Value::Float)),
            ("explanation", Some(Value::Text(notes.collect::<Vec<_>>().join(" ")))),
        ]);
        let (name, categories) = (Some(words::event(summary)), vec!["incident".into()]);
        let begin = Event { track_uuid, name, categories, debug_annotations, ..Default::default() };
        self.slice(begin, extent, |_| Ok(()))
    }

    fn tree(&mut self, track_uuid: u64, span: &Span, extent: Range<u64>) -> Result<()> {
        let debug_annotations = annotations([
            ("incident", Some(Value::Unsigned(self.incident.summary.number.into()))),
            ("usual_ns", span.usual_ns.map(Value::Unsigned)),
            ("id", span.instance_id.clone().map(Value::Text)),
            ("payload", payload(span.payload.0)),
            ("note", span.is_open.then(|| Value::Text("still open: this is its age".into()))),
        ]);
        let categories =
            Vec::from_iter((!span.id.domain.is_empty()).then(|| span.id.domain.printable()));
        let name = Some(labels::row(&span.id));
        let begin = Event { track_uuid, name, categories, debug_annotations, ..Default::default() };
        let (spans, mut free) = (&self.incident.spans, extent.clone());
        self.slice(begin, extent, |writer| {
            let inner = span.children.iter().map(|place| &spans[*place]);
            for child in inner.filter(|child| !child.id.kind.is_gpu_work()) {
                // Starts and durations are rounded apart.
                let Range { start, end } = writer.extent(child);
                let start = start.clamp(free.start, free.end);
                free.start = end.clamp(start, free.end);
                writer.tree(track_uuid, child, start..free.start)?;
            }
            Ok(())
        })
    }

    fn slice(
        &mut self,
        begin: Event,
        extent: Range<u64>,
        inside: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let track_uuid = begin.track_uuid;
        let end = Event { r#type: proto::SLICE_END, track_uuid, ..Default::default() };
        let r#type = if extent.is_empty() { proto::INSTANT } else { proto::SLICE_BEGIN };
        self.packets.event(extent.start, Event { r#type, ..begin })?;
        inside(self)?;
        if extent.is_empty() { Ok(()) } else { self.packets.event(extent.end, end) }
    }

    /// An open range lasts as long as any inside it.
    fn extent(&self, span: &Span) -> Range<u64> {
        let start = time(self.origin, self.incident.summary.monotonic_ns)
            .saturating_add_signed(span.offset_ns);
        let inner = span.children.iter().map(|place| &self.incident.spans[*place]);
        let inner = inner.filter(|child| span.is_open && !child.id.kind.is_gpu_work());
        let ends = inner.map(|child| self.extent(child).end);
        start..ends.fold(start.saturating_add(span.duration_ns), u64::max)
    }

    fn lane(&mut self, name: String, extent: &Range<u64>) -> Result<u64> {
        lane(self.lanes, self.packets, self.origin, name, extent)
    }
}

/// A track of this name that is free for the extent.
pub(super) fn lane(
    lanes: &mut Lanes,
    packets: &mut Packets<'_>,
    origin: Origin<'_>,
    name: String,
    extent: &Range<u64>,
) -> Result<u64> {
    let tracks = lanes.entry((origin.summary.id, name.clone())).or_default();
    if let Some((track, free_from)) = tracks.iter_mut().find(|(_, from)| *from <= extent.start) {
        *free_from = extent.end;
        return Ok(*track);
    }
    let run = packets.run(origin)?;
    let track = packets.track(Some(run), name, None)?;
    tracks.push((track, extent.end));
    Ok(track)
}

pub(super) fn annotations<const N: usize>(all: [(&str, Option<Value>); N]) -> Vec<Annotation> {
    let known = all.into_iter().filter(|(_, value)| value.is_some());
    known.map(|(name, value)| Annotation { name: name.into(), value }).collect()
}

fn payload(value: model::Value) -> Option<Value> {
    match value {
        model::Value::None => None,
        model::Value::Unsigned(value) => Some(Value::Unsigned(value)),
        model::Value::Signed(value) => Some(Value::Signed(value)),
        model::Value::Float(value) => Some(Value::Float(value)),
    }
}
