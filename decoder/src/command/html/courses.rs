//! Each row's figures over time, run by run.

use super::runs::Runs;
use crate::command::render::labels;
use crate::command::units;
use crate::decode::{Reread, Stretch, Trend, has_fault};
use crate::report::{Places, Report, WorstInstance};
use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

/// The courses share this many points, which take 9 MB or so.
const POINTS: usize = 180_000;
const POINTS_OF_A_COURSE: RangeInclusive<usize> = 8..=2000;
/// So many of a row's runs are drawn apart, if that leaves each `FAIR_POINTS`. The others share a course.
const MOST_RUNS: usize = 8;
const FAIR_POINTS: usize = 32;

#[derive(Serialize)]
pub struct Course {
    /// A place among the page's runs. Without one, it is of `run_count` runs.
    run: Option<usize>,
    run_count: usize,
    /// What its times count from, in milliseconds since the epoch.
    origin_ms: Option<u64>,
    extent_ms: [u64; 2],
    /// The instances of its runs, and those of them that are in its points.
    count: u64,
    #[serde(skip)]
    pub plotted: u64,
    max_ns: u64,
    worst: Option<Worst>,
    points: Vec<Point>,
    /// One for each point, if it had a budget.
    judged: Vec<Judged>,
}

/// Its beginning and its length; where its maximum began, from its beginning; p50, p99, the maximum and the count.
type Point = (u64, u64, i64, Option<u64>, Option<u64>, Option<u64>, u64);
/// Whether the maximum's place is known; the minimum; overruns, underruns, late and early starts; and the least
/// and greatest time between two starts.
type Judged = (bool, Option<u64>, [u64; 4], Option<[u64; 2]>);

#[derive(Serialize)]
struct Worst {
    at_ms: u64,
    text: String,
}

/// What one run has of a row of the report.
#[derive(Default)]
struct Share {
    has_fault: bool,
    count: u64,
    max_ns: u64,
    /// The run's own row that has the maximum.
    row: u16,
}

struct Plan {
    /// Those with faults first, and then by their maxima. The first `apart` have a trend each, and the others the last.
    runs: IndexMap<u64, Share>,
    apart: usize,
    trends: Vec<Trend>,
    /// That of the shared trend, if all its runs have dates.
    origin_ms: Option<u64>,
}

/// For each of the report's ranges and pieces of GPU work.
pub fn of(
    report: &Report,
    places: &Places,
    runs: &Runs<'_>,
    replay: Reread<'_>,
) -> Result<Vec<Vec<Course>>> {
    let shares = shares(report.ranges.len() + report.gpu.len(), places, runs);
    let apart = (POINTS / FAIR_POINTS / shares.len().max(1)).clamp(1, MOST_RUNS);
    let courses: usize = shares.iter().map(|own| own.len().min(apart + 1)).sum();
    let most =
        (POINTS / courses.max(1)).clamp(*POINTS_OF_A_COURSE.start(), *POINTS_OF_A_COURSE.end());
    let mut plans = Vec::from_iter(shares.into_iter().map(|own| Plan::new(own, apart, most, runs)));
    replay(&mut |window| {
        let run = window.header.run;
        let origin_ms = runs.origin_ms(run);
        for (place, figures) in places.of(window) {
            let Some(plan) = plans.get_mut(place) else { continue };
            let Some(rank) = plan.runs.get_index_of(&run) else { continue };
            let lead_ms = if rank < plan.apart { 0 } else { plan.lead_ms(origin_ms) };
            let at = |nanos| runs.place_ms(run, nanos).saturating_add(lead_ms);
            let extent = at(window.opened_ns())..at(window.header.monotonic_ns);
            plan.trends[rank.min(plan.apart)].add(
                extent,
                figures.worst_start_ns().map(at),
                &figures,
            );
        }
        Ok(())
    })?;
    Ok(plans
        .iter()
        .map(|plan| (0..plan.trends.len()).map(|rank| plan.course(rank, runs)).collect())
        .collect())
}

fn shares(rows: usize, places: &Places, runs: &Runs<'_>) -> Vec<IndexMap<u64, Share>> {
    let mut all = Vec::from_iter((0..rows).map(|_| IndexMap::<_, Share>::new()));
    for run in runs.log.runs.values() {
        for (id, row) in run.rows.iter() {
            let Some(own) = places.of_row(run.id, id).and_then(|place| all.get_mut(place)) else {
                continue;
            };
            let (share, max_ns) =
                (own.entry(run.id).or_default(), row.timing().map_or(0, |it| it.max_ns));
            share.has_fault |= row.findings().is_some_and(has_fault);
            share.count = share.count.saturating_add(row.count());
            if max_ns >= share.max_ns {
                (share.max_ns, share.row) = (max_ns, id);
            }
        }
    }
    all
}

impl Plan {
    fn new(mut shares: IndexMap<u64, Share>, apart: usize, most: usize, runs: &Runs<'_>) -> Self {
        shares.sort_by_key(|_, it| Reverse((it.has_fault, it.max_ns)));
        // `None` is the least.
        let origin_ms = shares.keys().skip(apart).map(|run| runs.origin_ms(*run)).min().flatten();
        let origin_ms = origin_ms
            .filter(|_| shares.keys().take(apart).all(|run| runs.origin_ms(*run).is_some()));
        let trends = (0..shares.len().min(apart + 1)).map(|_| Trend::new(most)).collect();
        Self { runs: shares, apart, trends, origin_ms }
    }

    /// How far into the shared trend a run began.
    fn lead_ms(&self, origin_ms: Option<u64>) -> u64 {
        origin_ms.zip(self.origin_ms).map_or(0, |(own, first)| own.saturating_sub(first))
    }

    fn course(&self, rank: usize, runs: &Runs<'_>) -> Course {
        let is_apart = rank < self.apart;
        let own = if is_apart { &self.runs[rank..=rank] } else { &self.runs[rank..] };
        let alone = own.first().filter(|_| is_apart);
        let ends = own.keys().flat_map(|run| {
            let lead_ms = if is_apart { 0 } else { self.lead_ms(runs.origin_ms(*run)) };
            runs.extent_ms(*run).map(|at_ms| at_ms.saturating_add(lead_ms))
        });
        let worst = alone.and_then(|(id, share)| {
            let run = &runs.log.runs[id];
            let worst = run
                .rows
                .get(share.row)?
                .worst
                .filter(|it| it.instance.duration_ns >= share.max_ns)?;
            let worst = WorstInstance::new(run, share.row, worst);
            Some(Worst {
                at_ms: runs.place_ms(*id, worst.monotonic_ns),
                text: on_worst(&worst, runs),
            })
        });
        let stretches = self.trends[rank].stretches();
        let is_judged = stretches.iter().any(|it| it.judged.is_some());
        Course {
            run: alone.map(|(run, _)| runs.place(*run)),
            run_count: own.len(),
            origin_ms: alone.map_or(self.origin_ms, |(run, _)| runs.origin_ms(*run)),
            extent_ms: [ends.clone().min(), ends.max()].map(Option::unwrap_or_default),
            count: own.values().map(|it| it.count).fold(0, u64::saturating_add),
            plotted: stretches.iter().map(|it| it.times.timing.count).fold(0, u64::saturating_add),
            max_ns: own.values().map(|it| it.max_ns).max().unwrap_or(0),
            worst,
            points: stretches.iter().map(point).collect(),
            judged: stretches.iter().filter(|_| is_judged).map(judged).collect(),
        }
    }
}

pub fn on_worst(worst: &WorstInstance, runs: &Runs<'_>) -> String {
    let thread = labels::thread(worst.thread, worst.thread_name.as_deref());
    let mut facts = vec![format!("{} on {thread}", units::nanos(worst.duration_ns))];
    facts.extend(worst.parent.as_ref().map(|name| format!("in \"{}\"", name.printable())));
    facts.extend(labels::details(worst.id.as_deref(), worst.payload));
    facts.extend(units::moment(worst.when).map(|moment| format!("at {moment}")));
    format!("{}.{}", facts.join(", "), runs.whose(&[worst.run.0]))
}

fn point(Stretch { extent, peak_at, times, .. }: &Stretch) -> Point {
    let [p50_ns, p99_ns] = [50, 99].map(|percent| times.percentile_ns(percent));
    let peak = peak_at.wrapping_sub(extent.start).cast_signed();
    (
        extent.start,
        extent.end.saturating_sub(extent.start),
        peak,
        p50_ns,
        p99_ns,
        times.max_ns(),
        times.timing.count,
    )
}

fn judged(stretch: &Stretch) -> Judged {
    let (found, periods) = stretch.judged.as_deref().copied().unwrap_or_default();
    let gaps_ns = (periods.count > 0).then_some([periods.min_ns, periods.max_ns]);
    (
        stretch.is_peak_known,
        stretch.times.min_ns(),
        [found.overruns, found.underruns, found.late, found.early],
        gaps_ns,
    )
}
