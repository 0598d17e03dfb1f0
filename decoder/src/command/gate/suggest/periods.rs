//! The ranges that are plainly periodic: they are the body of a loop, and every window has about as many.

use super::limits::{PRE_EMPTION_NS, rounded_up};
use crate::command::gate::cadence::{self, Cadence};
use crate::command::units::SECOND;
use crate::decode::{Log, Reread};
use crate::report::{Caller, Places, Range, Report};
use anyhow::Result;
use rangekeeper_core::rules::DEFAULT_STARTUP;
use std::collections::{BTreeMap, BTreeSet};

/// A loop that is busier runs as fast as it can, and so keeps no period.
const BUSIEST: f64 = 0.9;

#[derive(Clone, Copy)]
pub struct Period {
    pub period_ns: u64,
    pub tolerance_ns: u64,
    /// The size of the bursts that the tolerance allows for, and the tolerance without them.
    pub burst: Option<(u64, u64)>,
    /// If it begins or ends further from its run's ends than the defaults leave room for.
    pub startup_ns: Option<u64>,
    pub shutdown_ns: Option<u64>,
}

/// By places among the report's rows, of which the ranges come first.
pub fn find(
    log: &Log,
    report: &Report,
    places: &Places,
    replay: Reread<'_>,
) -> Result<BTreeMap<usize, Period>> {
    let inner = repeated_by_callers(report);
    let is_candidate = |range: &Range| range.durations.count > 1 && !inner.contains(&range.id);
    let groups = report
        .ranges
        .iter()
        .enumerate()
        .map(|(place, it)| Vec::from_iter(is_candidate(it).then_some(place)));
    let cadences = cadence::of(&Vec::from_iter(groups), log, places, replay)?;
    let periods = report.ranges.iter().zip(cadences).enumerate();
    Ok(periods.filter_map(|(place, (range, runs))| Some((place, of_runs(range, &runs)?))).collect())
}

/// The ranges that run inside one that comes again and again. Its period stands for theirs.
fn repeated_by_callers(report: &Report) -> BTreeSet<&crate::report::Identity> {
    let (graph, mut counts) = (&report.calls, vec![0_u64; report.calls.nodes.len()]);
    graph.edges.iter().for_each(|edge| {
        counts[edge.callee] = counts[edge.callee].saturating_add(edge.calls.count)
    });
    let is_repeated =
        |caller| matches!(caller, Caller::Node(it) if counts[it] > 2 * report.runs.len() as u64);
    graph
        .edges
        .iter()
        .filter(|edge| is_repeated(edge.caller))
        .map(|edge| &graph.nodes[edge.callee].id)
        .collect()
}

fn of_runs(range: &Range, runs: &[Cadence<'_>]) -> Option<Period> {
    let (mean_ns, longest_ns) = (range.durations.mean_ns?, range.durations.max_ns?);
    let periods_ns: Vec<_> = runs.iter().map(steady_period_ns).collect::<Option<_>>()?;
    let (least_ns, period_ns) = (
        periods_ns.iter().copied().reduce(f64::min)?,
        periods_ns.iter().copied().reduce(f64::max)?,
    );
    if period_ns > 1.1 * least_ns || (BUSIEST..1.05).contains(&(mean_ns / period_ns)) {
        return None;
    }
    let bursts = runs
        .iter()
        .zip(&periods_ns)
        .map(|(run, period_ns)| greatest_burst(run, *period_ns, mean_ns));
    let lacks_ns = runs.iter().zip(&periods_ns).map(|(run, period_ns)| {
        run.emptiest
            .first()
            .map_or(0.0, |it| it.window_ns as f64 - (it.count + 1) as f64 * period_ns)
    });
    let (burst, lack_ns) = (bursts.max()?, lacks_ns.fold(0.0, f64::max));
    let measured_ns = range.supervision.periods.map_or(0, |it| it.max_ns);
    let gap_with = |burst| measured_ns.max((burst as f64 * period_ns + 2.0 * lack_ns) as u64);
    let tolerance_with = |burst| {
        let room_ns = longest_ns.saturating_mul(2).saturating_add(PRE_EMPTION_NS);
        rounded_up(gap_with(burst).saturating_sub(period_ns as u64 / 2).saturating_add(room_ns))
    };
    // A measured gap leaves nothing to guess.
    let burst = if measured_ns > 0 { 1 } else { burst };
    let gap_ns = gap_with(burst);
    let twice_if_near =
        |nanos: u64, default_ns| Some(nanos.saturating_mul(2)).filter(|it| *it > default_ns);
    let first_ns =
        runs.iter().map(|it| it.first_ns.saturating_sub(it.run.calendar.opened_ns())).max()?;
    // It may have stopped as its last window began.
    let after_ns = runs
        .iter()
        .map(|it| {
            it.run
                .calendar
                .closed_ns()
                .saturating_sub(it.last_ns)
                .saturating_add(idle_end_ns(it, period_ns))
        })
        .max()?;
    Some(Period {
        period_ns: three_digits(period_ns as u64),
        tolerance_ns: tolerance_with(burst),
        burst: (burst > 1).then(|| (burst, tolerance_with(1))),
        startup_ns: twice_if_near(first_ns, DEFAULT_STARTUP.0),
        shutdown_ns: twice_if_near(after_ns, SECOND).map(|nanos| nanos.saturating_add(gap_ns)),
    })
}

/// Counts that come by chance vary as much as their mean. Those of a loop vary by a rounding, and a little drift.
fn steady_period_ns(run: &Cadence<'_>) -> Option<f64> {
    // A warm-up or a pause may have thinned one window in ten.
    let (mut all, usual) = (run.inner, run.inner.count / run.inner.nanos);
    let thin =
        run.emptiest.iter().filter(|it| it.count as f64 + 2.0 < 0.9 * usual * it.window_ns as f64);
    thin.take(run.inner.windows as usize / 10).for_each(|window| all.remove(*window));
    let (rate, each) = (all.count / all.nanos, all.count / all.windows as f64);
    let whole = run.edges.iter().filter(|it| {
        it.count as f64 > each / 2.0 && (it.count as f64 - rate * it.window_ns as f64).abs() <= 1.5
    });
    whole.for_each(|window| all.add(*window));
    let fewest = if each >= 5.0 { 3 } else { 10 };
    let (opened_ns, closed_ns) = (run.run.calendar.opened_ns(), run.run.calendar.closed_ns());
    let is_lasting = run.last_ns - run.first_ns >= closed_ns.saturating_sub(opened_ns) / 2;
    let is_steady =
        each >= 0.9 && all.windows >= fewest && all.variance() <= (each / 16.0).max(0.35);
    (is_steady && is_lasting).then(|| all.nanos / all.count)
}

/// Instances that come in bursts also fill every window alike. Then the size of a burst divides each count, and the
/// starts that are known lie close to the beginnings of bursts. Those of a loop lie on its period's grid.
fn greatest_burst(run: &Cadence<'_>, period_ns: f64, mean_ns: f64) -> u64 {
    let all_ns = || run.starts_ns.iter().map(|start_ns| start_ns.abs_diff(run.starts_ns[0]) as f64);
    let off_ns =
        |apart_ns: f64, cycle_ns: f64| (apart_ns % cycle_ns).min(cycle_ns - apart_ns % cycle_ns);
    let is_on_grid = all_ns().all(|apart_ns| off_ns(apart_ns, period_ns) < period_ns / 10.0);
    let is_possible = |size: &u64| {
        let (cycle_ns, length_ns) = (*size as f64 * period_ns, *size as f64 * mean_ns);
        let elsewhere =
            all_ns().filter(|apart_ns| off_ns(*apart_ns, cycle_ns) > period_ns / 2.0).count();
        !(is_on_grid && elsewhere >= 2)
            && all_ns().all(|apart_ns| {
                off_ns(apart_ns, cycle_ns) <= length_ns + period_ns / 2.0 + apart_ns / 200.0
            })
    };
    (2..=run.divisor.min(1000))
        .rev()
        .filter(|size| run.divisor.is_multiple_of(*size))
        .find(is_possible)
        .unwrap_or(1)
}

fn idle_end_ns(run: &Cadence<'_>, period_ns: f64) -> u64 {
    run.edges.last().map_or(0, |it| (it.window_ns as f64 - it.count as f64 * period_ns) as u64)
}

/// To the nearest, and never to zero.
fn three_digits(nanos: u64) -> u64 {
    let step = 10_u64.pow(nanos.max(100).ilog10() - 2);
    (nanos.saturating_add(step / 2) / step * step).max(1)
}
