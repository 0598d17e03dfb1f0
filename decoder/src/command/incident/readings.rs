//! What the readings of a thread say of any stretch of its time. Times count from the incident's start.
//!
//! A reading has sums, so between two of them only the amounts are known, and not their order. Each figure is
//! therefore an estimate between two bounds.

use super::signed;
use rangekeeper_core::frame::records::{Scheduling, ThreadReading};
use std::ops::Range;

/// Added to the share of the time that a thread ran, just inside a stretch and just outside. A thread is more likely
/// to run in a range than beside it.
const LIKELY_INSIDE: f64 = 0.2;
const LIKELY_OUTSIDE: f64 = 0.02;
/// So many times the usual number of page faults is still ordinary.
const UNEVEN: f64 = 1.5;

#[derive(Clone, Copy)]
struct Point {
    at: f64,
    running: f64,
    scheduling: Option<Scheduling>,
}

/// In the order of their times.
pub struct Readings(Vec<Point>);

/// Nanoseconds.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub least: f64,
    pub likely: f64,
    pub most: f64,
}

/// How a stretch was spent. What is neither running nor preempted was blocked.
#[derive(Clone, Copy)]
pub struct Split {
    pub length: f64,
    pub running: Amount,
    pub preempted: Amount,
}

/// What was counted from the last full reading before a stretch to the first after it.
pub struct Counted {
    pub minor_faults: u32,
    pub major_faults: u32,
    /// These two are beyond what the time before makes likely.
    pub unusual_faults: f64,
    pub unusual_kernel_ns: f64,
    pub was_throttled: Option<bool>,
}

impl Readings {
    pub fn new(all: &[ThreadReading], thread: u32, start_ns: u64) -> Self {
        let mut all = Vec::from_iter(all.iter().filter(|it| it.thread == thread).copied());
        all.sort_by_key(|it| it.monotonic_ns);
        all.dedup_by_key(|it| it.monotonic_ns);
        let first_ns = all.first().map_or(0, |it| it.running_ns);
        let point = |it: &ThreadReading| Point {
            at: signed(i128::from(it.monotonic_ns) - i128::from(start_ns)) as f64,
            running: it.running_ns.saturating_sub(first_ns) as f64,
            scheduling: it.scheduling,
        };
        Self(all.iter().map(point).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` unless readings cover half of it.
    pub fn split(&self, stretch: &Range<f64>) -> Option<Split> {
        let length = stretch.end - stretch.start;
        let running = self.running(stretch).filter(|_| length > 0.0)?;
        let idle = length - running.likely;
        let Some((bracket, usual)) = self.bracket(stretch) else {
            return Some(Split {
                length,
                running,
                preempted: Amount { least: 0.0, likely: 0.0, most: idle },
            });
        };
        let waiting = |it: &Scheduling| it.waiting_ns as f64;
        let waited = growth(bracket, waiting) + self.unfinished_wait(bracket[1], stretch);
        let [first, last] = bracket;
        let covered = first.at.max(stretch.start)..last.at.min(stretch.end);
        let (inside, ran) =
            (covered.end - covered.start, self.running(&covered).unwrap_or_default().likely);
        let outside = last.at - first.at - inside;
        let idle_outside = (outside - (last.running - first.running - ran)).max(0.0);
        let idle_inside = (inside - ran).clamp(0.0, idle);
        let most = waited.min(idle_inside);
        let least = (waited - idle_outside).clamp(0.0, most);
        let likely = (waited - rate(usual, waiting) * outside).clamp(least, most);
        // What the full readings do not cover is taken to be like the rest.
        let likely = if idle_inside >= idle / 2.0 && idle_inside > 0.0 {
            likely * idle / idle_inside
        } else {
            likely
        };
        Some(Split {
            length,
            running,
            preempted: Amount { least, likely, most: most + idle - idle_inside },
        })
    }

    pub fn counted(&self, stretch: &Range<f64>, excess_ns: f64) -> Option<Counted> {
        let (bracket @ [first, last], usual) = self.bracket(stretch)?;
        let (before, after) = (first.scheduling?, last.scheduling?);
        let minor_faults = after.minor_faults.wrapping_sub(before.minor_faults);
        let in_kernel = |[a, b]: [Point; 2]| {
            (b.running - a.running - growth([a, b], |it| it.user_ns as f64)).max(0.0)
        };
        let usual_kernel = usual.map_or(0.0, |it| in_kernel(it) / (it[1].at - it[0].at));
        let ordinary_ns = (last.at - first.at - excess_ns).max(0.0);
        // Faults come in bursts, of which a few readings may hold one more or less.
        let faults = |it: &Scheduling| it.minor_faults.into();
        let usual_faults = (rate(usual, faults) * ordinary_ns * UNEVEN)
            .max(usual.map_or(0.0, |it| growth(it, faults)));
        Some(Counted {
            minor_faults,
            major_faults: after.major_faults.wrapping_sub(before.major_faults),
            unusual_faults: f64::from(minor_faults) - usual_faults,
            unusual_kernel_ns: in_kernel(bracket) - usual_kernel * ordinary_ns,
            was_throttled: before
                .throttles
                .zip(after.throttles)
                .map(|(before, after)| before != after),
        })
    }

    fn running(&self, stretch: &Range<f64>) -> Option<Amount> {
        let share = |place: usize| match self.0.get(place..).unwrap_or_default() {
            [a, b, ..] => Some(((b.running - a.running) / (b.at - a.at)).clamp(0.0, 1.0)),
            _ => None,
        };
        let (mut sum, mut covered) = (Amount::default(), 0.0);
        for (place, pair) in self.0.windows(2).enumerate() {
            let (from, to) = (pair[0].at, pair[1].at);
            let inside = to.min(stretch.end) - from.max(stretch.start);
            if inside <= 0.0 {
                continue;
            }
            let (ran, outside) = (share(place)? * (to - from), to - from - inside);
            let most = ran.min(inside);
            let least = (ran - outside).clamp(0.0, most);
            let neighbours =
                [share(place.wrapping_sub(1)), share(place + 1)].map(|it| it.unwrap_or(0.0));
            let [within, beside] = match (from < stretch.start, to > stretch.end) {
                (true, false) => [neighbours[1], neighbours[0]],
                (false, true) => neighbours,
                _ => [1.0, neighbours[0].max(neighbours[1])],
            };
            let weights = [(within + LIKELY_INSIDE) * inside, (beside + LIKELY_OUTSIDE) * outside];
            let likely = (ran * weights[0] / (weights[0] + weights[1])).clamp(least, most);
            sum = Amount {
                least: sum.least + least,
                likely: sum.likely + likely,
                most: sum.most + most,
            };
            covered += inside;
        }
        let length = stretch.end - stretch.start;
        let (likely, most) = (sum.likely * length / covered, sum.most + length - covered);
        (covered > 0.0 && covered >= length / 2.0).then_some(Amount {
            likely: likely.min(length),
            most,
            ..sum
        })
    }

    /// The nearest full readings around the stretch, or else the outermost in it; and two before those.
    fn bracket(&self, stretch: &Range<f64>) -> Option<([Point; 2], Option<[Point; 2]>)> {
        let full = || self.0.iter().copied().filter(|it| it.scheduling.is_some());
        let first = full().rfind(|it| it.at <= stretch.start).or(full().next())?;
        let last = full().find(|it| it.at >= stretch.end).or(full().next_back())?;
        let usual = full().next().filter(|it| it.at < first.at).map(|it| [it, first]);
        (first.at < last.at && first.at < stretch.end && last.at > stretch.start)
            .then_some(([first, last], usual))
    }

    /// The system counts a wait once it is over. A thread that is ready, and has not run, is in one.
    fn unfinished_wait(&self, last: Point, stretch: &Range<f64>) -> f64 {
        let since = self.0.iter().find(|it| it.running == last.running).map_or(last.at, |it| it.at);
        let is_ready = last.scheduling.is_some_and(|it| it.is_ready);
        if is_ready && since < stretch.end { last.at - since } else { 0.0 }
    }
}

fn growth(points: [Point; 2], of: impl Fn(&Scheduling) -> f64) -> f64 {
    let [before, after] = points.map(|it| it.scheduling.as_ref().map_or(0.0, &of));
    (after - before).max(0.0)
}

/// In each nanosecond.
fn rate(points: Option<[Point; 2]>, of: impl Fn(&Scheduling) -> f64) -> f64 {
    points.map_or(0.0, |it| growth(it, of) / (it[1].at - it[0].at))
}
