//! Why an incident's thread took longer than usual. It names a cause only if that accounts for most of the excess.

use super::readings::{Readings, Split};
use serde::Serialize;
use std::ops::Range;

/// The share of the excess that a cause must account for.
const MOST: f64 = 0.6;
/// That of the kernel's time beside page faults. It is less, because a tick samples it.
const MUCH: f64 = 0.4;
/// What a minor fault takes at most, which is for a huge page; and what a major one takes.
const LONGEST_MINOR_FAULT_NS: f64 = 250_000.0;
const MAJOR_FAULT_NS: f64 = 3_000_000.0;
/// Times that may be off by more than this share are given only with a cause that is clear in spite of that.
const VAGUE: f64 = 0.25;
/// An earlier instance shows what is usual if its time is within this share of the usual.
const ALIKE: f64 = 0.3;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Running,
    Blocked,
    Preempted,
    PageFaults,
}

impl Cause {
    pub fn words(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Blocked => "blocked",
            Self::Preempted => "pre-empted",
            Self::PageFaults => "page faults",
        }
    }
}

/// How the thread spent the observed time. What the readings cannot tell is `None`.
#[derive(Default, Serialize)]
pub struct TimeSpent {
    pub cause: Option<Cause>,
    pub running_ns: Option<u64>,
    pub blocked_ns: Option<u64>,
    pub preempted_ns: Option<u64>,
    /// Each of the three may be off by this much.
    pub uncertain_ns: Option<u64>,
    pub page_faults: Option<u64>,
    pub major_page_faults: Option<u64>,
    pub throttled: Option<bool>,
    /// Its kind of incident has a cause, and whether the log has readings for it.
    #[serde(skip)]
    pub has_readings: Option<bool>,
}

/// A stretch of the thread's time, and how much of it is beyond the usual.
#[derive(Clone)]
pub struct Excess {
    pub stretch: Range<f64>,
    pub nanos: f64,
}

/// `part` is the stage that has the excess, if one has. `earlier` is the stretch like `whole` before it.
pub fn find(
    readings: &Readings,
    whole: &Excess,
    part: Option<&Excess>,
    earlier: Option<&Range<f64>>,
) -> TimeSpent {
    let has_readings = Some(!readings.is_empty());
    let counted = readings.counted(&whole.stretch, whole.nanos);
    let mut spent = TimeSpent {
        page_faults: counted
            .as_ref()
            .map(|it| u64::from(it.minor_faults) + u64::from(it.major_faults)),
        major_page_faults: counted.as_ref().map(|it| it.major_faults.into()),
        throttled: counted.as_ref().and_then(|it| it.was_throttled),
        has_readings,
        ..TimeSpent::default()
    };
    let Some(split) = readings.split(&whole.stretch).filter(|it| doubt(it) <= it.length * MOST)
    else {
        return spent;
    };
    let is_preempted = is_preempted(&split, whole);
    let in_part = || part.and_then(|part| by_amounts(&readings.split(&part.stretch)?, part, None));
    let in_whole = || {
        let usual_ns = split.length - whole.nanos;
        let earlier = earlier
            .and_then(|it| readings.split(it))
            .filter(|it| (it.length - usual_ns).abs() <= usual_ns * ALIKE);
        by_amounts(&split, whole, earlier.map(|it| it.running.likely / it.length))
    };
    let cause = if is_preempted { Some(Cause::Preempted) } else { in_part().or_else(in_whole) };
    let is_of_faults = counted.is_some_and(|it| match cause {
        Some(Cause::Running) => {
            it.unusual_kernel_ns.min(it.unusual_faults * LONGEST_MINOR_FAULT_NS)
                >= whole.nanos * MUCH
        }
        Some(Cause::Blocked) => f64::from(it.major_faults) * MAJOR_FAULT_NS >= whole.nanos * MOST,
        _ => false,
    });
    spent.cause =
        if is_of_faults { Some(Cause::PageFaults) } else { cause.filter(|_| whole.nanos > 0.0) };
    if spent.cause.is_some() || doubt(&split) <= split.length * VAGUE {
        let [running_ns, preempted_ns] =
            [split.running, split.preempted].map(|it| it.likely as u64);
        let blocked_ns =
            (split.length as u64).saturating_sub(running_ns.saturating_add(preempted_ns));
        (spent.running_ns, spent.preempted_ns) = (Some(running_ns), Some(preempted_ns));
        (spent.blocked_ns, spent.uncertain_ns) = (Some(blocked_ns), Some(doubt(&split) as u64));
    }
    spent
}

pub fn is_preempted(split: &Split, excess: &Excess) -> bool {
    split.preempted.likely >= excess.nanos * MOST && is_sharp(split, excess)
}

/// How far any of its three figures may be from the truth. A wait for a processor may also lie just outside the
/// stretch, but that is weighed by how usual such waits are.
fn doubt(Split { running, preempted, .. }: &Split) -> f64 {
    (running.most - running.likely)
        .max(running.likely - running.least)
        .max(preempted.most - preempted.likely)
}

fn is_sharp(split: &Split, excess: &Excess) -> bool {
    (split.running.most - split.running.likely).max(split.running.likely - split.running.least)
        <= excess.nanos * MOST
}

/// The usual time may have been of either kind, unless the `usual_share` of running is known.
fn by_amounts(split: &Split, excess: &Excess, usual_share: Option<f64>) -> Option<Cause> {
    let usual_ns = split.length - excess.nanos;
    // Blocked time is what is left, so it counts only where it cannot have been a wait for a processor.
    let blocked_ns = split.length - split.running.likely - split.preempted.most;
    let more_running_ns = split.running.likely - usual_ns * usual_share.unwrap_or(1.0);
    let more_blocked_ns = blocked_ns - usual_ns * (1.0 - usual_share.unwrap_or(0.0));
    let is_most = |nanos: f64| nanos >= excess.nanos * MOST && is_sharp(split, excess);
    [(more_running_ns, Cause::Running), (more_blocked_ns, Cause::Blocked)]
        .into_iter()
        .find(|it| is_most(it.0))
        .map(|it| it.1)
}
