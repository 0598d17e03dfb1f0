//! What the flight recorder kept, explained. Field names are those of the JSON format.
//!
//! Memory follows the number of incidents that are shown, and not the number in the log.

mod alarm;
mod catalog;
mod cause;
mod choice;
mod culprit;
mod diagnosis;
mod elsewhere;
mod head;
mod readings;
mod spool;
mod starts;
mod tree;
mod usual;

pub use alarm::Alarm;
pub use cause::{Cause, TimeSpent};
pub use choice::Choice;
pub use culprit::{Suspect, Why};
pub use diagnosis::Diagnosis;
pub use elsewhere::{Elsewhere, Frames};
pub use head::Summary;
pub use spool::Spool;
pub use tree::Span;

use crate::command::select::Patterns;
use crate::decode::chain::Basis;
use crate::decode::{Log, Numbers};
use crate::report::Report;
use anyhow::Result;
use catalog::Catalog;
use choice::NameFilter;
use diagnosis::Evidence;
use head::Head;
use indexmap::IndexMap;
use rangekeeper_core::frame::records;
use serde::Serialize;
use spool::Item;
use starts::Starts;
use std::collections::{BTreeMap, HashMap};

/// Of other processes, for each incident.
const LISTED_OVERLAPS: usize = 8;
/// Far more than any build keeps around one incident.
const MOST_SPANS: usize = 4096;

#[derive(Serialize)]
pub struct Incidents {
    pub incidents: Vec<Incident>,
    /// The last moments of the runs that did not finish. They have a limit of their own, and are in no count below.
    pub endings: Vec<Incident>,
    pub endings_left_out: u64,
    /// Those in the log, chosen or not.
    pub total: u64,
    /// Those of them that are outside the chosen runs and times.
    pub outside: u64,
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
    pub diagnosis: Diagnosis,
    /// Each thread's in turn, a span before those inside it.
    pub spans: Vec<Span>,
    /// The shortest, for which the target had no space.
    pub spans_left_out: u32,
    /// Sent or meant to be, and not in the log.
    pub spans_lost: u64,
    /// Whether the ring still held every sample of that time.
    pub is_complete: bool,
    /// The other outliers of its window, which the target only counted.
    pub outliers_not_kept: u32,
    pub overlapping: Vec<Overlap>,
    pub overlapping_unlisted: u64,
    pub elsewhere: Vec<Elsewhere>,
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

/// Incidents by run. One's record comes again if it has more spans.
type Seen = HashMap<u64, Numbers>;

/// The records of an incident that is shown.
struct Gathered<'a> {
    head: Head<'a>,
    /// By window.
    heads: BTreeMap<u64, records::Incident>,
    spans: Vec<(u64, records::Span)>,
    readings: Vec<records::ThreadReading>,
    earlier: records::Earlier,
    overlaps: Vec<(Head<'a>, i64, Basis)>,
    overlap_count: u64,
}

/// `report` is that of `log`, merged and unfiltered. With `frames`, each incident gets what other processes did.
pub fn explain(
    log: &Log,
    report: &Report,
    spool: &Spool,
    choice: &Choice,
    frames: Option<Frames<'_>>,
) -> Result<Incidents> {
    let catalog = Catalog::new(log, report);
    let (mut chooser, mut seen) = (choice.chooser(&catalog), Seen::default());
    let mut endings = choice.chooser(&catalog);
    spool.replay(|header, item| {
        if let Item::Incident(record) = item
            && catalog.shows(header.run, record.number)
            && seen.entry(header.run).or_default().insert(record.number.into())
        {
            let head = Head::new(&catalog, header, record);
            if head.alarm == Alarm::End { &mut endings } else { &mut chooser }.offer(head);
        }
        Ok(())
    })?;
    let (chosen, left_out, warnings) = chooser.finish();
    let (ends, ends_left_out, _) = endings.finish();
    let all = gather(chosen.into_iter().chain(ends).collect(), &catalog, spool)?;
    let mut all = Vec::from_iter(all.map(|all| all.explain(&catalog)));
    if let Some(frames) = frames.filter(|_| log.runs.len() > 1 && !all.is_empty()) {
        elsewhere::add(&mut all, &catalog, frames)?;
    }
    let (endings, incidents) = all.into_iter().partition(|it| it.summary.alarm == Alarm::End);
    let (endings_left_out, not_kept) = (ends_left_out.values().sum(), report.health.not_kept());
    let outside = log.incidents_elsewhere;
    let total = report.runs.iter().map(|run| run.incidents).sum::<u64>() + outside;
    Ok(Incidents {
        incidents,
        endings,
        endings_left_out,
        total,
        outside,
        left_out,
        not_kept,
        warnings,
    })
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
    to_come
        .retain(|(run, number), _| log.runs.get(run).is_some_and(|run| !run.is_replaced(*number)));
    if to_come.is_empty() {
        return Ok(());
    }
    let report = Report::merged(log);
    let catalog = Catalog::new(log, &report);
    let mut filter = NameFilter::new(patterns, &catalog);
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
            Item::Incident(record) => Some(Head::new(&catalog, *header, *record)),
            _ => None,
        });
        // Spans whose incident is lost cannot be placed.
        let Some(mut gathered) = head.filter(|head| filter.admits(head)).map(Gathered::new) else {
            return Ok(());
        };
        items.iter().for_each(|(header, item)| gathered.add(&catalog, *header, item));
        take(&gathered.explain(&catalog))
    })
}

fn gather<'a>(
    chosen: Vec<Head<'a>>,
    catalog: &'a Catalog<'a>,
    spool: &Spool,
) -> Result<impl Iterator<Item = Gathered<'a>> + use<'a>> {
    let entry = |head: Head<'a>| ((head.header.run, head.record.number), Gathered::new(head));
    let mut all: IndexMap<_, _> = chosen.into_iter().map(entry).collect();
    let (starts, mut seen) = (Starts::new(all.values().map(|it| it.head.time())), Seen::default());
    spool.replay(|header, item| {
        if let Some(own) = all.get_mut(&(header.run, item.number())) {
            own.add(catalog, header, &item);
        }
        if let Item::Incident(record) = item
            && catalog.shows(header.run, record.number)
            && seen.entry(header.run).or_default().insert(record.number.into())
        {
            let head = Head::new(catalog, header, record);
            let (start, around) = head.time();
            starts
                .near(start, around)
                .for_each(|(place, basis, _)| all[place].offer_overlap(head, basis));
        }
        Ok(())
    })?;
    Ok(all.into_values())
}

impl<'a> Gathered<'a> {
    fn new(head: Head<'a>) -> Self {
        let (heads, spans, readings, earlier, overlaps, overlap_count) = Default::default();
        Self { head, heads, spans, readings, earlier, overlaps, overlap_count }
    }

    fn add(&mut self, catalog: &'a Catalog<'a>, header: records::Header, item: &Item) {
        match *item {
            Item::Span(span) if self.spans.len() < MOST_SPANS => {
                self.spans.push((header.window, span))
            }
            Item::Reading(_, reading) if self.readings.len() < MOST_SPANS => {
                self.readings.push(reading)
            }
            Item::Span(_) | Item::Reading(..) => {}
            Item::Earlier(earlier) => self.earlier = earlier,
            Item::Incident(record) => {
                self.heads.insert(header.window, record);
                let head = Head::new(catalog, header, record);
                self.head = std::cmp::min_by_key(self.head, head, |it| it.header.window);
            }
        }
    }

    /// It comes once for each clock, and counts on the one that the two are compared by.
    fn offer_overlap(&mut self, other: Head<'a>, by: Basis) {
        let Some((offset_ns, basis)) = self.head.overlap(&other).filter(|it| it.1 == by) else {
            return;
        };
        self.overlap_count += 1;
        self.overlaps.push((other, offset_ns, basis));
        self.overlaps.sort_by_key(|(head, offset_ns, _)| (head.mildness(), *offset_ns));
        self.overlaps.truncate(LISTED_OVERLAPS);
    }

    fn explain(mut self, catalog: &Catalog<'_>) -> Incident {
        let latest = *self.heads.values().next_back().unwrap_or(&self.head.record);
        let summary = self.head.summary(catalog);
        let spans = tree::build(&self.head, &self.heads, &self.spans, catalog);
        self.overlaps.sort_by_key(|(_, offset_ns, _)| *offset_ns);
        let overlap = |&(head, offset_ns, compared_by): &(Head<'_>, _, _)| Overlap {
            summary: head.summary(catalog),
            offset_ns,
            compared_by,
        };
        let evidence = Evidence { readings: &self.readings, earlier: self.earlier };
        Incident {
            diagnosis: diagnosis::find(&self.head, &summary, &spans, &evidence, catalog),
            elsewhere: Vec::new(),
            summary,
            spans,
            spans_left_out: latest.left_out,
            spans_lost: u64::from(latest.spans).saturating_sub(self.spans.len() as u64),
            is_complete: latest.is_complete,
            outliers_not_kept: self.earlier.outliers,
            overlapping: self.overlaps.iter().map(overlap).collect(),
            overlapping_unlisted: self.overlap_count - self.overlaps.len() as u64,
        }
    }
}

/// Times in a log may be anything.
fn signed(nanos: impl Into<i128>) -> i64 {
    const FARTHEST: i128 = 1 << 60;
    nanos.into().clamp(-FARTHEST, FARTHEST) as i64
}
