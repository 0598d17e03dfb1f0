//! What a report says about each run.

use super::{Configuration, Ending, Group, Health, Part, degraded};
use crate::decode;
use rangekeeper_core::frame::records::{end, fact};
use rangekeeper_core::model::{Timeouts, clock};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub u64);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for RunId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Serialize)]
pub struct RunSummary {
    pub id: RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    #[serde(skip)]
    pub part: Part,
    /// Its places in the report's list of open ranges.
    #[serde(skip)]
    pub(super) open: Range<usize>,
    pub process_id: Option<u32>,
    pub executable: Option<String>,
    pub build_id: Option<String>,
    pub boot_id: Option<String>,
    pub clock: Option<Clock>,
    pub ticks_per_second: Option<u64>,
    pub labels: BTreeMap<String, String>,
    pub frames: u64,
    pub windows: u64,
    /// If it is not 0, the log or the span begins in mid-run.
    pub first_window: Option<u64>,
    /// Between the first and the last that were read.
    pub lost_windows: u64,
    pub covered_ns: u64,
    pub from_wall_ns: Option<u64>,
    pub to_wall_ns: Option<u64>,
    pub from_time_base_ns: Option<u64>,
    pub to_time_base_ns: Option<u64>,
    pub longest_poll_gap_ns: Option<u64>,
    pub end: Option<End>,
    pub ending: Option<Ending>,
    /// Also if it went on later.
    #[serde(skip)]
    pub was_capped: bool,
    pub configuration: Option<Configuration>,
    /// The last that were in force.
    pub timeouts: Option<Timeouts>,
    pub degraded: Vec<degraded::Reason>,
    pub incidents: u64,
    /// Open when its log ended, and not in the report's list.
    pub open_unlisted: u64,
    pub health: Health,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    None,
    CycleCounter,
    Monotonic,
    Application,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Finished,
    SizeCap,
    Signal,
}

impl RunSummary {
    pub(super) fn new(run: &decode::Run, part: Part, open: Range<usize>, health: Health) -> Self {
        let description = run.description.get();
        let ([from, to], listing) = (run.calendar.span(), run.open.last());
        let (windows, ends) = (run.windows.count(), run.windows.first_and_last());
        Self {
            id: RunId(run.id),
            group: part.group.clone(),
            part,
            open,
            process_id: description.map(|run| run.process_id),
            executable: run.fact(fact::EXECUTABLE),
            build_id: run.fact(fact::BUILD_ID),
            boot_id: run.fact(fact::BOOT_ID),
            clock: description.and_then(|run| match run.clock {
                clock::NONE => Some(Clock::None),
                clock::CYCLE_COUNTER => Some(Clock::CycleCounter),
                clock::MONOTONIC => Some(Clock::Monotonic),
                clock::APPLICATION => Some(Clock::Application),
                _ => None,
            }),
            ticks_per_second: description.map(|run| run.ticks_per_second),
            labels: run.labels(),
            frames: run.frames,
            windows,
            first_window: ends.map(|(first, _)| first),
            lost_windows: ends.map_or(0, |(first, last)| last - first - (windows - 1)),
            covered_ns: run.covered_ns,
            from_wall_ns: from.wall_ns,
            to_wall_ns: to.wall_ns,
            from_time_base_ns: from.time_base_ns,
            to_time_base_ns: to.time_base_ns,
            longest_poll_gap_ns: description.map(|run| run.longest_poll_gap_ns),
            end: run.end().map(|why| match why {
                end::FINISHED => End::Finished,
                end::SIZE_CAP => End::SizeCap,
                _ => End::Signal,
            }),
            ending: Ending::of(run),
            was_capped: run.was_capped,
            configuration: Configuration::of_run(run),
            timeouts: run.timeouts.get().copied(),
            degraded: degraded::reasons(run.degraded),
            incidents: run.incident_count(),
            open_unlisted: listing.map_or(0, |it| {
                u64::from(it.count.unwrap_or(0)).saturating_sub(it.ranges.len() as u64)
            }),
            health,
        }
    }
}
