//! What the frames of one run add up to, in whatever order and however often they come.

use super::calendar::Calendar;
use super::open::Listings;
use super::row::{self, Row};
use super::texts::Texts;
use super::{Latest, Malformed};
use crate::input::Frame;
use rangekeeper_core::frame::envelope::VERSION;
use rangekeeper_core::frame::read::Skipped;
use rangekeeper_core::frame::records::{self, Configuration, Header, Record, Rule, end};
use rangemap::RangeInclusiveSet;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Run {
    pub description: Latest<records::Run>,
    pub rows: BTreeMap<u16, Row>,
    pub texts: Texts,
    /// The target's counters, by number.
    pub health: BTreeMap<u16, u64>,
    /// One of [`end`].
    pub end: Option<u8>,

    pub configuration: Option<Configuration>,
    pub rules: BTreeMap<u16, Rule>,
    /// Every reason for which supervision has been degraded, as bits.
    pub degraded: u32,
    pub open: Listings,
    /// Their numbers alone: a log may hold any amount of them.
    incidents: RangeInclusiveSet<u64>,

    pub frames: u64,
    pub windows: u64,
    /// The summed length of the windows.
    pub covered_ns: u64,
    pub calendar: Calendar,

    pub newer_frames: u64,
    pub unknown_records: u64,
    pub malformed_records: u64,

    seen_frames: RangeInclusiveSet<u64>,
    seen_windows: RangeInclusiveSet<u64>,
}

impl Run {
    /// Sequence numbers that are missing below the highest one seen.
    pub fn lost_frames(&self) -> u64 {
        self.seen_frames.last().map_or(0, |last| last.end() - (self.frames - 1))
    }

    pub fn incidents(&self) -> u64 {
        self.incidents.iter().map(|numbers| numbers.end() - numbers.start() + 1).sum()
    }

    /// Says whether the frame is new.
    pub(super) fn add(&mut self, frame: &Frame<'_>) -> bool {
        let header = &frame.header;
        if !insert(&mut self.seen_frames, header.sequence) {
            return false;
        }
        self.frames += 1;
        self.newer_frames += u64::from(frame.version > VERSION);
        let mut has_window = false;
        for record in frame.records() {
            // The marker at a size cap stands in place of a window that was not written.
            has_window |= record != Ok(Record::End(end::SIZE_CAP));
            match record.map(|record| self.add_record(header, record)) {
                Ok(Ok(())) => {}
                Err(Skipped::Unknown(_)) => self.unknown_records += 1,
                Ok(Err(Malformed)) | Err(Skipped::Malformed(_)) => self.malformed_records += 1,
            }
        }
        if has_window && insert(&mut self.seen_windows, header.window) {
            self.add_window(header);
        }
        true
    }

    fn add_window(&mut self, header: &Header) {
        self.windows += 1;
        self.covered_ns = self.covered_ns.saturating_add(header.window_ns);
        self.calendar.add_window(header);
    }

    fn add_record(&mut self, header: &Header, record: Record<'_>) -> Result<(), Malformed> {
        match record {
            Record::Header(_) => return Err(Malformed),
            Record::Run(run) => self.description.offer(header.sequence, run),
            Record::Health(counter) => {
                let value = self.health.entry(counter.number).or_default();
                *value = counter.value.max(*value);
            }
            Record::Row(row) => self.row(row.row).description = Some(row),
            Record::Text(slice, bytes) => self.texts.add(slice, bytes)?,
            Record::Window(id, timing) => self.row(id).windows.merge(&timing),
            Record::Lifetime(id, timing) => self.row(id).lifetime.offer(header.sequence, timing),
            Record::Worst(id, instance) => self.row(id).offer_worst(header, instance),
            Record::Histogram(slice, counts) => {
                self.row(slice.row).histograms.add(header.window, slice, counts)?;
            }
            Record::WindowValues(id, values) => {
                self.row(id).window_values.merge(&row::on_wall_clock(header, values));
            }
            Record::LifetimeValues(id, values) => {
                let values = row::on_wall_clock(header, values);
                self.row(id).lifetime_values.offer(header.sequence, values);
            }
            Record::End(reason @ (end::FINISHED | end::SIZE_CAP)) => self.end = Some(reason),
            Record::End(_) => self.unknown_records += 1,
            Record::WindowLaunches(id, launches) => {
                row::add_launches(&mut self.row(id).window_launches, &launches);
            }
            Record::LifetimeLaunches(id, launches) => {
                self.row(id).lifetime_launches.offer(header.sequence, launches);
            }
            Record::Configuration(configuration) => self.configuration = Some(configuration),
            Record::Rule(rule) => _ = self.rules.insert(rule.id, rule),
            Record::WindowFindings(id, findings) => self.row(id).window_findings.merge(&findings),
            Record::LifetimeFindings(id, findings) => {
                self.row(id).lifetime_findings.offer(header.sequence, findings);
            }
            Record::WindowPeriods(id, periods) => self.row(id).window_periods.merge(&periods),
            Record::LifetimePeriods(id, periods) => {
                self.row(id).lifetime_periods.offer(header.sequence, periods);
            }
            Record::Open(id, instance) => self.open.add(header, id, instance),
            Record::State(state) => {
                self.degraded |= state.degraded;
                self.open.close(header.window, state.open);
                self.calendar.add_state(header, state.has_time_base);
            }
            Record::Incident(incident) => _ = insert(&mut self.incidents, incident.number.into()),
            Record::Span(_) => {}
        }
        Ok(())
    }

    fn row(&mut self, id: u16) -> &mut Row {
        self.rows.entry(id).or_default()
    }
}

/// Adds `number`, and says whether it is new.
fn insert(seen: &mut RangeInclusiveSet<u64>, number: u64) -> bool {
    let new = !seen.contains(&number);
    if new {
        seen.insert(number..=number);
    }
    new
}
