//! A row's durations without its warm-up.

use super::limits;
use crate::command::units::SECOND;
use crate::decode::{Distribution, Log, Reread};
use crate::report::{Durations, OpenRange, Places, Report, Row};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

/// A row's windows are merged by how long after its first they closed. A warm-up is over by the last of these.
const AGES_NS: [u64; 4] = [0, 2 * SECOND + SECOND / 2, 6 * SECOND + SECOND / 2, 15 * SECOND];
/// A row with fewer instances in a run may have none in the next.
const FEWEST_INSTANCES: u64 = 10;

pub struct Observed<'a> {
    pub row: Row<'a>,
    /// Among the report's rows.
    pub place: usize,
    pub all: &'a Durations,
    pub steady: Distribution,
    /// It ran often, and not only as its program began.
    pub is_regular: bool,
    /// An instance was still open at the end, and far longer than any that finished.
    pub is_unbounded: bool,
}

pub fn is_overlong(open: &OpenRange) -> bool {
    open.longest_ns.is_some_and(|it| open.age_ns / 2 > it)
}

/// The ranges and GPU work that have finished.
pub fn observe<'a>(
    log: &Log,
    report: &'a Report,
    places: &Places,
    replay: Reread<'_>,
) -> Result<Vec<Observed<'a>>> {
    let (mut firsts_ns, mut lasting) = (HashMap::new(), HashSet::new());
    for run in log.runs.values() {
        let (opened_ns, closed_ns) = (run.calendar.opened_ns(), run.calendar.closed_ns());
        for (id, row) in run.rows.iter() {
            let Some(place) = places.of_row(run.id, id) else { continue };
            let first_ns = firsts_ns.entry((run.id, place)).or_insert(u64::MAX);
            *first_ns = row.activity.first_ns.min(*first_ns);
            let reach_ns = row.activity.last_ns.saturating_sub(opened_ns);
            lasting.extend((reach_ns > closed_ns.saturating_sub(opened_ns) / 3).then_some(place));
        }
    }
    let mut by_age =
        Vec::from_iter(report.rows().map(|_| <[Distribution; AGES_NS.len() + 1]>::default()));
    replay(&mut |window| {
        for (place, figures) in places.of(window) {
            let first_ns = firsts_ns.get(&(window.header.run, place)).copied().unwrap_or(0);
            let age_ns = window.header.monotonic_ns.saturating_sub(first_ns);
            by_age[place][AGES_NS.partition_point(|it| *it < age_ns)].merge(&figures.times);
        }
        Ok(())
    })?;
    let mut runs = vec![0; by_age.len()];
    firsts_ns.keys().for_each(|(_, place)| runs[*place] += 1);
    let overlong = report.open.iter().filter(|open| is_overlong(open));
    let overlong: HashSet<_> =
        overlong.filter_map(|open| places.of_row(open.id.part.run?.0, open.row)).collect();
    let observed = report.rows().zip(by_age).enumerate().filter_map(|(place, (row, by_age))| {
        let all = row.durations().filter(|all| all.count > 0)?;
        let is_regular = all.count >= FEWEST_INSTANCES * runs[place] && lasting.contains(&place);
        let steady = after_warm_up(&by_age, all.count).unwrap_or_else(|| all.times.clone());
        Some(Observed {
            row,
            place,
            all,
            steady,
            is_regular,
            is_unbounded: overlong.contains(&place),
        })
    });
    Ok(observed.collect())
}

/// The warm-up ends with the last of the early stretches that would miss the limits of those after it.
fn after_warm_up(by_age: &[Distribution], count: u64) -> Option<Distribution> {
    let mut later = Distribution::default();
    for stretch in by_age.iter().rev() {
        let has_most = later.timing.count >= count.div_ceil(2);
        if has_most && limits::is_beyond(stretch, &later) {
            return Some(later);
        }
        later.merge(stretch);
    }
    None
}
