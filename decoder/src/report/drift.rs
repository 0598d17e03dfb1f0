//! A row that has become slower bit by bit, in the course of one run.
//!
//! Levels are logarithms to base 2, so a rise of 1 is a doubling.

use super::RunId;
use crate::decode::{Course, Run, Stretches};
use serde::Serialize;

const FEWEST_WINDOWS: u64 = 16;
const FEWEST_STRETCHES: usize = 10;
/// Loads come and go, so a short run must double. From this many windows on, half as much again will do.
const LONG_RUN_WINDOWS: u64 = 1024;
/// Caches alone move a shorter range by any factor.
const LEAST_RISE_NS: f64 = 10_000.0;
/// The rise is so many times the usual scatter of a stretch, and so many times all the falls on its way.
const OVER_SCATTER: f64 = 8.0;
const OVER_FALLS: f64 = 4.0;
/// More of the rise than this in one place is a step: another mode, and no drift.
const STEEPEST: f64 = 0.7;

#[derive(Clone, Copy, Serialize)]
pub struct Drift {
    pub run: RunId,
    /// Its usual time at first and at last, and for how long it ran.
    pub from_ns: u64,
    pub to_ns: u64,
    pub over_ns: u64,
    /// In how many runs it drifted. The other figures are those of the one with the greatest factor.
    pub runs: u64,
}

impl Drift {
    /// Of the rows of one name, if `row` is the first of them.
    pub(super) fn find(run: &Run, row: u16) -> Option<Self> {
        let is_empty = |course: &Course| matches!(course, Course::Empty);
        if run.windows.count() < FEWEST_WINDOWS || run.first_row(row) != row {
            return None;
        }
        let (mut stretches, mut first_ns, mut last_ns) = (Stretches::default(), u64::MAX, 0);
        for row in run.namesakes(row).filter(|row| !is_empty(&row.course)) {
            stretches.merge(&row.course);
            (first_ns, last_ns) =
                (first_ns.min(row.activity.first_ns), last_ns.max(row.activity.last_ns));
        }
        let least_factor = match stretches.reach() {
            ..FEWEST_WINDOWS => return None,
            FEWEST_WINDOWS..LONG_RUN_WINDOWS => 2.0,
            _ => 1.5_f64,
        };
        let [from_ns, to_ns] = rise(&stretches.levels(), least_factor.log2())?.map(f64::exp2);
        // Those two are the ends of windows.
        let over_ns = (last_ns - first_ns).saturating_add(run.covered_ns / run.windows.count());
        (to_ns - from_ns >= LEAST_RISE_NS).then_some(Self {
            run: RunId(run.id),
            from_ns: from_ns as u64,
            to_ns: to_ns as u64,
            over_ns,
            runs: 1,
        })
    }

    pub(super) fn merged(self, other: Self) -> Self {
        let rank = |it: &Self| (it.factor().to_bits(), it.run);
        Self { runs: self.runs + other.runs, ..std::cmp::max_by_key(self, other, rank) }
    }

    pub fn factor(&self) -> f64 {
        self.to_ns as f64 / self.from_ns.max(1) as f64
    }
}

/// The first and the last level, if they rise steadily by `least` or more.
fn rise(levels: &[f64], least: f64) -> Option<[f64; 2]> {
    if levels.len() < FEWEST_STRETCHES {
        return None;
    }
    // One odd stretch is an outlier, and a fall at the beginning is a warm-up.
    let smooth = Vec::from_iter(levels.array_windows::<3>().map(|it| median(it.to_vec())));
    let early = 0..smooth.len() / 3;
    let start = early.min_by(|a, b| smooth[*a].total_cmp(&smooth[*b]))?;
    let smooth = &smooth[start..];
    let (first, last) = (*smooth.first()?, *smooth.last()?);
    let bends = levels.array_windows().map(|[a, b, c]| (b - a.midpoint(*c)).abs());
    let falls: f64 = smooth.array_windows().map(|[a, b]| (a - b).max(0.0)).sum();
    // A step inside a stretch shows on both its sides.
    let steepest = smooth.array_windows().map(|[a, _, c]| c - a).fold(0.0, f64::max);
    let rise = last - first;
    let is_drift = rise
        >= least.max(OVER_SCATTER * median(bends.collect())).max(OVER_FALLS * falls)
        && steepest <= STEEPEST * rise;
    // Smoothing has cost a stretch at each end. Those count as far as they carry on the rise.
    is_drift.then_some([
        levels[start].clamp(first - steepest, first),
        levels.last()?.clamp(last, last + steepest),
    ])
}

fn median(mut all: Vec<f64>) -> f64 {
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}
