//! What the flight recorder kept, explained. Field names are those of the JSON format.
//!
//! Memory follows the number of incidents that are shown, and not the number in the log.

mod choice;
mod culprit;
mod head;
mod rows;
mod spool;
mod tree;

pub use choice::Choice;
pub use culprit::{Suspect, Verdict, Why};
pub use head::{Alarm, Basis, Summary};
pub use spool::Spool;
pub use tree::Span;

use crate::command::select::Patterns;
use crate::decode::Log;
use crate::report::{Grouping, Report};
use anyhow::Result;
use choice::Sieve;
use head::Head;
use indexmap::IndexMap;
use rangekeeper_core::frame::records;
use rangemap::RangeInclusiveSet;
use rows::Rows;
use serde::Serialize;
use spool::Item;
use std::collections::{BTreeMap, HashMap};

/// Of other processes, for each incident.
const LISTED_OVERLAPS: usize = 8;
/// Far more than any build keeps around one incident.
const MOST_SPANS: usize = 4096;

#[derive(Serialize)]
pub struct Incidents {
    pub incidents: Vec<Incident>,
    /// Those in the log, chosen or not.
    pub total: u64,
    /// Those that passed the filters, and not the limit.
    pub left_out: BTreeMap<Alarm, u64>,
    /// Alarms and triggers that the target only counted.
    pub not_kept: u64,
    /// Filters that matched nothing.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Incident {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Each thread's in turn, a span before those inside it.
    pub spans: Vec<Span>,
    /// The shortest, for which the target had no room.
    pub spans_left_out: u32,
    /// Sent or meant to be, and not in the log.
    pub spans_lost: u64,
    /// Whether the ring still held every sample of that time.
    pub is_complete: bool,
    pub overlapping: Vec<Overlap>,
    pub overlapping_unlisted: u64,
}

/// An incident of another process at the same time.
#[derive(Serialize)]
pub struct Overlap {
    #[serde(flatten)]
    pub summary: Summary,
    /// Its start, after that of the incident that lists it.
    pub offset_ns: i64,
    pub compared_by: Basis,
}

/// The records of an incident that is shown.
struct Gathered<'a> {
    head: Head<'a>,
    /// By window.
    heads: BTreeMap<u64, records::Incident>,
    spans: Vec<(u64, records::Span)>,
    overlaps: Vec<(Head<'a>, i64, Basis)>,
    overlap_count: u64,
}

/// `report` is that of `log`, merged and unfiltered.
pub fn explain(log: &Log, report: &Report, spool: &Spool, choice: &Choice) -> Result<Incidents> {
    let rows = Rows::new(log, report);
    let (mut chooser, mut seen) = (choice.chooser(&rows), Seen::default());
    spool.replay(|header, item| {
        if let Item::Incident(record) = item
            && rows.has(header.run)
            && seen.is_new(header.run, record.number)
        {
            chooser.offer(Head::new(&rows, header, record));
        }
        Ok(())
    })?;
    let (chosen, left_out, warnings) = chooser.finish();
    let incidents = gather(chosen, &rows, spool)?.map(|all| all.explain(&rows)).collect();
    let total = report.runs.iter().map(|run| run.incidents).sum();
    Ok(Incidents { incidents, total, left_out, not_kept: report.health.not_kept(), warnings })
}

/// Hands over every incident of these rows, one at a time and without those of other processes.
pub fn each(
    log: &Log,
    spool: &Spool,
    patterns: &Patterns,
    mut take: impl FnMut(&Incident) -> Result<()>,
) -> Result<()> {
    let mut to_come = HashMap::<_, u64>::new();
    spool.replay(|header, item| {
        *to_come.entry((header.run, item.number())).or_default() += 1;
        Ok(())
    })?;
    to_come.retain(|(run, _), _| log.runs.contains_key(run));
    if to_come.is_empty() {
        return Ok(());
    }
    let report = Report::new(log, Grouping::default(), false);
    let rows = Rows::new(log, &report);
    let mut sieve = Sieve::new(patterns, &rows);
    let mut begun = HashMap::<_, Vec<_>>::new();
    spool.replay(|header, item| {
        let key = (header.run, item.number());
        let Some(left) = to_come.get_mut(&key) else { return Ok(()) };
        *left -= 1;
        let items = begun.entry(key).or_default();
        if items.len() < MOST_SPANS || matches!(item, Item::Incident(_)) {
            items.push((header, item));
        }
        let Some(items) = (*left == 0).then(|| begun.remove(&key)).flatten() else { return Ok(()) };
        let head = items.iter().find_map(|(header, item)| match item {
            Item::Incident(record) => Some(Head::new(&rows, *header, *record)),
            Item::Span(_) => None,
        });
        // Spans whose incident is lost cannot be placed.
        let Some(mut gathered) = head.filter(|head| sieve.admits(head)).map(Gathered::new) else {
            return Ok(());
        };
        items.iter().for_each(|(header, item)| gathered.add(&rows, *header, item));
        take(&gathered.explain(&rows))
    })
}

fn gather<'a>(
    chosen: Vec<Head<'a>>,
    rows: &'a Rows<'a>,
    spool: &Spool,
) -> Result<impl Iterator<Item = Gathered<'a>> + use<'a>> {
    let entry = |head: Head<'a>| ((head.header.run, head.record.number), Gathered::new(head));
    let mut all: IndexMap<_, _> = chosen.into_iter().map(entry).collect();
    let mut seen = Seen::default();
    spool.replay(|header, item| {
        if let Some(own) = all.get_mut(&(header.run, item.number())) {
            own.add(rows, header, &item);
        }
        if let Item::Incident(record) = item
            && rows.has(header.run)
            && seen.is_new(header.run, record.number)
        {
            let head = Head::new(rows, header, record);
            all.values_mut().for_each(|own| own.offer_overlap(head));
        }
        Ok(())
    })?;
    Ok(all.into_values())
}

impl<'a> Gathered<'a> {
    fn new(head: Head<'a>) -> Self {
        let (heads, spans, overlaps, overlap_count) = Default::default();
        Self { head, heads, spans, overlaps, overlap_count }
    }

    fn add(&mut self, rows: &'a Rows<'a>, header: records::Header, item: &Item) {
        match *item {
            Item::Span(span) if self.spans.len() < MOST_SPANS => {
                self.spans.push((header.window, span))
            }
            Item::Span(_) => {}
            Item::Incident(record) => {
                self.heads.insert(header.window, record);
                let head = Head::new(rows, header, record);
                self.head = std::cmp::min_by_key(self.head, head, |it| it.header.window);
            }
        }
    }

    fn offer_overlap(&mut self, other: Head<'a>) {
        let Some((offset_ns, basis)) = self.head.overlap(&other) else { return };
        self.overlap_count += 1;
        self.overlaps.push((other, offset_ns, basis));
        self.overlaps.sort_by_key(|(head, offset_ns, _)| (head.mildness(), *offset_ns));
        self.overlaps.truncate(LISTED_OVERLAPS);
    }

    fn explain(mut self, rows: &Rows<'_>) -> Incident {
        let latest = *self.heads.values().next_back().unwrap_or(&self.head.record);
        let summary = self.head.summary(rows);
        let spans = tree::build(&self.head, &self.heads, &self.spans, rows);
        self.overlaps.sort_by_key(|(_, offset_ns, _)| *offset_ns);
        let overlap = |&(head, offset_ns, compared_by): &(Head<'_>, _, _)| Overlap {
            summary: head.summary(rows),
            offset_ns,
            compared_by,
        };
        Incident {
            verdict: culprit::find(&summary, &spans, self.head.still_open, rows),
            summary,
            spans,
            spans_left_out: latest.left_out,
            spans_lost: u64::from(latest.spans).saturating_sub(self.spans.len() as u64),
            is_complete: latest.is_complete,
            overlapping: self.overlaps.iter().map(overlap).collect(),
            overlapping_unlisted: self.overlap_count - self.overlaps.len() as u64,
        }
    }
}

/// An incident's record comes again if it has more spans.
#[derive(Default)]
struct Seen(HashMap<u64, RangeInclusiveSet<u32>>);

impl Seen {
    fn is_new(&mut self, run: u64, number: u32) -> bool {
        let numbers = self.0.entry(run).or_default();
        let is_new = !numbers.contains(&number);
        numbers.insert(number..=number);
        is_new
    }
}

/// Times in a log may be anything.
fn signed(nanos: impl Into<i128>) -> i64 {
    const FARTHEST: i128 = 1 << 60;
    nanos.into().clamp(-FARTHEST, FARTHEST) as i64
}
