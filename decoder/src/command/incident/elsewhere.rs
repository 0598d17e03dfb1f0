//! What the logs of other processes know of an incident's time: the spans of their own incidents, their chains'
//! stages, and each window's longest instances.

use super::catalog::Catalog;
use super::starts::{Moment, Starts};
use super::{Incident, signed};
use crate::decode::chain::Basis;
use crate::input::{Frame, Take};
use crate::report::{Identity, RunId};
use anyhow::Result;
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::frame::stages;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// For each incident. Processes of its own boot come first, and long spans.
const MOST_PROCESSES: usize = 8;
const MOST_SPANS: usize = 16;
/// Two records of one instance place it within this.
const SAME_START_NS: u64 = 1_000_000;

/// Reads the logs again, and shows each frame.
pub type Frames<'a> = &'a dyn Fn(Take<'_>) -> Result<()>;

#[derive(Serialize)]
pub struct Elsewhere {
    pub run: RunId,
    pub process_id: Option<u32>,
    pub executable: Option<String>,
    pub compared_by: Basis,
    /// By their starts.
    pub spans: Vec<ForeignSpan>,
}

#[derive(Serialize)]
pub struct ForeignSpan {
    #[serde(flatten)]
    pub id: Identity,
    pub offset_ns: i64,
    pub duration_ns: u64,
    pub usual_ns: Option<u64>,
    pub is_open: bool,
}

#[derive(Clone, Copy)]
struct Known {
    row: u16,
    parent: Option<u16>,
    offset_ns: i64,
    duration_ns: u64,
    is_open: bool,
}

struct Search<'a> {
    catalog: &'a Catalog<'a>,
    incidents: &'a [Incident],
    starts: Starts<'a>,
    found: Vec<BTreeMap<(Basis, u64), Vec<Known>>>,
}

pub fn add(incidents: &mut [Incident], catalog: &Catalog<'_>, frames: Frames<'_>) -> Result<()> {
    let starts = Starts::new(incidents.iter().map(|it| &it.summary).map(|it| {
        (Moment::new(catalog.run(it.run.0), it.monotonic_ns, it.when), it.interval.clone())
    }));
    let found = vec![BTreeMap::new(); incidents.len()];
    let mut search = Search { catalog, incidents, starts, found };
    frames(&mut |frame| {
        search.add_frame(frame);
        Ok(())
    })?;
    let found = search.found;
    for (incident, found) in incidents.iter_mut().zip(found) {
        incident.elsewhere =
            found.into_iter().map(|(key, all)| describe(catalog, key, all)).collect();
    }
    Ok(())
}

impl Search<'_> {
    fn add_frame(&mut self, frame: &Frame<'_>) {
        if !self.catalog.has(frame.header.run) {
            return;
        }
        for record in frame.records().flatten() {
            let (row, instance, is_open) = match record {
                Record::Worst(row, instance) => (row, instance, false),
                Record::Span(span) => (span.row, span.instance, span.is_open),
                Record::Stages(bytes) => {
                    for it in stages::unpack(frame.header.monotonic_ns, bytes) {
                        let known = Known {
                            row: it.row,
                            parent: None,
                            offset_ns: 0,
                            duration_ns: it.duration_ns,
                            is_open: false,
                        };
                        self.offer(frame, it.end_ns.saturating_sub(it.duration_ns), known);
                    }
                    continue;
                }
                _ => continue,
            };
            let (parent, duration_ns) = (Some(instance.parent), instance.duration_ns);
            self.offer(
                frame,
                instance.start_ns,
                Known { row, parent, offset_ns: 0, duration_ns, is_open },
            );
        }
    }

    fn offer(&mut self, frame: &Frame<'_>, monotonic_ns: u64, known: Known) {
        let run = self.catalog.run(frame.header.run);
        let start =
            Moment::new(run, monotonic_ns, run.decoded.calendar.when(&frame.header, monotonic_ns));
        for (place, basis, offset_ns) in self.starts.near(start, 0..=signed(known.duration_ns)) {
            let summary = &self.incidents[place].summary;
            let is_same_boot =
                run.boot.is_some() && run.boot == self.catalog.run(summary.run.0).boot;
            let meets = offset_ns <= *summary.interval.end()
                && offset_ns + signed(known.duration_ns) >= *summary.interval.start();
            if meets
                && summary.run.0 != frame.header.run
                && is_same_boot == (basis == Basis::Monotonic)
            {
                let found = &mut self.found[place];
                keep(
                    found.entry((basis, frame.header.run)).or_default(),
                    Known { offset_ns, ..known },
                );
                if found.len() > MOST_PROCESSES {
                    found.pop_last();
                }
            }
        }
    }
}

/// An instance may come several times, and open before it comes finished.
fn keep(all: &mut Vec<Known>, new: Known) {
    let is_same = |it: &&mut Known| {
        let tolerance_ns = SAME_START_NS.min(it.duration_ns.max(new.duration_ns) / 2);
        it.row == new.row && it.offset_ns.abs_diff(new.offset_ns) <= tolerance_ns
    };
    match all.iter_mut().find(is_same) {
        Some(same) => {
            *same = std::cmp::max_by_key(*same, new, |it| {
                (!it.is_open, it.parent.is_some(), it.duration_ns)
            })
        }
        None => all.push(new),
    }
    if all.len() > MOST_SPANS {
        all.sort_by_key(|it| Reverse(it.duration_ns));
        all.pop();
    }
}

fn describe(
    catalog: &Catalog<'_>,
    (compared_by, run): (Basis, u64),
    mut all: Vec<Known>,
) -> Elsewhere {
    all.sort_by_key(|it| (it.offset_ns, Reverse(it.duration_ns)));
    let span = |Known { row, parent, offset_ns, duration_ns, is_open }| {
        let (id, usual) = catalog.describe(RunId(run), row, parent);
        ForeignSpan { id, offset_ns, duration_ns, usual_ns: usual.duration_ns, is_open }
    };
    let summary = catalog.run(run).summary;
    let (process_id, executable) = (summary.process_id, summary.executable.clone());
    Elsewhere {
        run: RunId(run),
        process_id,
        executable,
        compared_by,
        spans: all.into_iter().map(span).collect(),
    }
}
