//! What the page says of one row, beside its lines in the tables.

use super::courses::{self, Course};
use super::runs::Runs;
use crate::command::config::duration::spell;
use crate::command::render::{columns, labels, notes};
use crate::command::select::spelling;
use crate::command::units;
use crate::decode::Bucket;
use crate::report::{Budget, Durations, Report, Row};
use indexmap::IndexSet;
use serde::Serialize;

/// Neighbouring buckets are joined to keep a distribution within this.
const BARS: usize = 128;

#[derive(Serialize)]
pub struct Shown<'a> {
    name: String,
    domain: String,
    kind: &'a str,
    group: Option<String>,
    is_judged: bool,
    /// Those of its durations, and of the times between its starts.
    limits: IndexSet<Limit>,
    gap_limits: IndexSet<Limit>,
    times: Option<Times>,
    notes: Vec<String>,
}

/// What it is called, and where it lies.
type Limit = (String, u64);

#[derive(Serialize)]
struct Times {
    figures: String,
    worst: String,
    is_thinned: bool,
    /// Each bar's least and greatest time, and its count.
    bars: Vec<[u64; 3]>,
    courses: Vec<Course>,
}

/// `courses` are those of its ranges and its GPU work.
pub fn show<'a>(report: &'a Report, courses: Vec<Vec<Course>>, runs: &Runs<'_>) -> Vec<Shown<'a>> {
    let mut gpu_names = spelling::of_gpu_work(&Vec::from_iter(&report.gpu)).0.into_iter();
    let mut courses = courses.into_iter();
    let shown = report.rows().map(|row| {
        let name = row.id().kind.is_gpu_work().then(|| gpu_names.next()).flatten();
        let name = name.unwrap_or_else(|| labels::row(row.id()));
        Shown::new(row, name, courses.next().unwrap_or_default(), runs)
    });
    shown.collect()
}

impl<'a> Shown<'a> {
    fn new(row: Row<'a>, name: String, courses: Vec<Course>, runs: &Runs<'_>) -> Self {
        let (id, found) = (row.id(), row.supervision());
        let mut notes = match row {
            Row::Range(range) => {
                notes::on_range(range).into_iter().chain(notes::on_gpu_time(range)).collect()
            }
            Row::Gpu(work) => notes::on_gpu_work(work),
            Row::Series(_) => Vec::new(),
        };
        notes.extend(notes::on_supervision((id, found)));
        let plotted = courses.iter().map(|it| it.plotted).fold(0, u64::saturating_add);
        if row.durations().is_some_and(|all| plotted < all.count) {
            let [part, whole] = [plotted, row.count()].map(units::count);
            notes.push(format!(
                "The windows that are in the log hold {part} of its {whole} instances."
            ));
        }
        let limits = |sides: fn(&Budget) -> [Side; 2]| {
            let all = found.budgets.iter().flat_map(sides);
            all.filter_map(|(key, nanos)| Some((format!("{key} {}", spell(nanos?)), nanos?)))
                .collect()
        };
        Self {
            name,
            domain: id.domain.printable(),
            kind: id.kind.name(),
            group: labels::part(&id.part),
            is_judged: found.misses.is_some(),
            limits: limits(|it| [("budget: max", it.max_ns), ("budget: min", it.min_ns)]),
            gap_limits: limits(|it| {
                [("period and tolerance:", it.longest_gap_ns()), ("min_period:", it.min_period_ns)]
            }),
            times: row.durations().map(|all| Times::new(all, courses, runs)),
            notes,
        }
    }
}

impl Times {
    fn new(all: &Durations, courses: Vec<Course>, runs: &Runs<'_>) -> Self {
        let [p50, p90, p99] =
            [all.p50_ns, all.p90_ns, all.p99_ns].map(|it| columns::percentile(all, it).0);
        let worst = match &all.worst {
            Some(worst) => format!("Worst instance: {}", courses::on_worst(worst, runs)),
            None if all.count > 0 => "The frame with its worst instance is not in the log.".into(),
            None => "No instance of it has finished.".into(),
        };
        Self {
            figures: format!(
                "Shortest {}, p50 {p50}, p90 {p90}, p99 {p99}.",
                columns::duration(all.min_ns).0
            ),
            worst,
            is_thinned: all.times.is_thinned(),
            bars: bars(&all.times.histogram.buckets()),
            courses,
        }
    }
}

/// Bars are equally wide on a logarithmic axis, or nearly. Their number a doubling falls until they fit.
fn bars(buckets: &[Bucket]) -> Vec<[u64; 3]> {
    use rangekeeper_core::frame::buckets::{MAX_PRECISION, bounds, index};
    let is_within = |precision: &u8| {
        buckets.iter().all(|it| index(it.low_ns, *precision) == index(it.high_ns, *precision))
    };
    let joined = (0..=MAX_PRECISION).rev().filter(is_within).map(|precision| {
        let bars =
            buckets.chunk_by(|a, b| index(a.low_ns, precision) == index(b.low_ns, precision));
        let bars = bars.filter_map(|alike| {
            let (low_ns, high_ns) = bounds(index(alike[0].low_ns, precision), precision)?;
            Some([low_ns, high_ns, alike.iter().map(|it| it.count).fold(0, u64::saturating_add)])
        });
        bars.collect::<Vec<_>>()
    });
    joined.into_iter().find(|bars| bars.len() <= BARS).unwrap_or_default()
}

/// A limit's name, and its value if it is set.
type Side = (&'static str, Option<u64>);
