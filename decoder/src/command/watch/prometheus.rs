//! The snapshot as Prometheus's metrics. Names of metrics and labels are only ever added.

use super::snapshot::{Recent, Snapshot};
use crate::report::{Chain, GroupKey, Kind, Part, Row};
use crate::text;
use prometheus::proto::MetricType::{self, COUNTER, GAUGE, HISTOGRAM, SUMMARY};
use prometheus::proto::{
    Bucket, Counter, Gauge, Histogram, LabelPair, Metric, MetricFamily, Quantile, Summary,
};
use std::fmt::Display;
use std::ops::RangeInclusive;

/// A histogram's bounds are these powers of two, in nanoseconds: 1 µs to 17 s. No bucket of a log lies across one.
const DOUBLINGS: RangeInclusive<u32> = 10..=34;

/// A name without its prefix, its type, its help, and a row's value.
type RowMetric = (&'static str, MetricType, &'static str, fn(Row<'_>, &Recent) -> Option<f64>);

const OF_ROWS: [RowMetric; 17] = [
    ("range_max_seconds", GAUGE, "The observed maximum since the log began.", |row, _| {
        seconds(row.durations()?.max_ns)
    }),
    (
        "range_recent_max_seconds",
        GAUGE,
        "The maximum of the last 10 windows of live runs.",
        |_, recent| seconds(recent.times.max_ns().filter(|_| recent.is_live)),
    ),
    ("range_budget_seconds", GAUGE, "The longest duration that is no miss.", |row, _| {
        seconds(row.supervision().budget?.max_ns)
    }),
    (
        "range_misses_total",
        COUNTER,
        "Overruns and underruns, or values past their limits.",
        |row, _| count(row.misses()),
    ),
    ("range_breaches_total", COUNTER, "Misses beyond those that are tolerated.", |row, _| {
        count(row.supervision().breaches)
    }),
    ("range_stalls_total", COUNTER, "Instances that were seen open past their limit.", |row, _| {
        count(row.supervision().stalls)
    }),
    ("range_late_starts_total", COUNTER, "Starts that came late.", |row, _| {
        count(row.supervision().late)
    }),
    ("range_missing_starts_total", COUNTER, "Starts that were overdue.", |row, _| {
        count(row.supervision().missing)
    }),
    ("range_early_starts_total", COUNTER, "Starts that came too soon.", |row, _| {
        count(row.supervision().early)
    }),
    ("range_stale_inputs_total", COUNTER, "Instances whose timestamp was too old.", |row, _| {
        count(row.supervision().stale)
    }),
    (
        "range_oldest_input_seconds",
        GAUGE,
        "The greatest age of a timestamp since the log began.",
        |row, _| seconds(row.supervision().oldest_ns),
    ),
    ("range_max_age_seconds", GAUGE, "The greatest age that is not stale.", |row, _| {
        seconds(row.supervision().budget?.max_age_ns)
    }),
    ("value_budget_min", GAUGE, "The least value that is no miss.", |row, _| {
        Some(row.supervision().budget?.min_value?.0)
    }),
    ("value_budget_max", GAUGE, "The greatest value that is no miss.", |row, _| {
        Some(row.supervision().budget?.max_value?.0)
    }),
    ("gpu_launches_total", COUNTER, "Launches of GPU work, timed or not.", |row, _| match row {
        Row::Gpu(work) => count(Some(work.launches)),
        _ => None,
    }),
    ("events_total", COUNTER, "Marks, triggers and samples of counters.", |row, _| {
        count(row.durations().is_none().then(|| row.count()))
    }),
    ("value", GAUGE, "A counter's last sample, or a mark's last payload.", |row, _| match row {
        Row::Series(series) => series.last.0.to_f64().filter(|value| value.is_finite()),
        _ => None,
    }),
];

type ChainMetric = (&'static str, MetricType, &'static str, fn(&Chain, &Recent) -> Option<f64>);

const OF_CHAINS: [ChainMetric; 6] = [
    ("chain_max_seconds", GAUGE, "The observed maximum.", |chain, _| seconds(chain.max_ns)),
    ("chain_recent_max_seconds", GAUGE, "The maximum of the last 10 seconds.", |_, recent| {
        seconds(recent.times.max_ns().filter(|_| recent.is_live))
    }),
    ("chain_limit_seconds", GAUGE, "The longest latency that is no miss.", |chain, _| {
        seconds(chain.limit_ns)
    }),
    ("chain_misses_total", COUNTER, "Inputs that took longer.", |chain, _| count(chain.misses)),
    ("chain_dropped_total", COUNTER, "Inputs that never reached the end.", |chain, _| {
        count(Some(chain.dropped))
    }),
    ("chain_lost_total", COUNTER, "Inputs of which the log cannot tell.", |chain, _| {
        count(Some(chain.lost))
    }),
];

/// Each label's name and value.
type Labels = Vec<(String, String)>;
type Names = indexmap::IndexMap<String, String>;

pub(super) fn families(snapshot: &Snapshot) -> Vec<MetricFamily> {
    let rows = Vec::from_iter(distinct(snapshot.report.rows()).zip(snapshot.rows()));
    let help = "Durations. The quantiles are those of the last 10 windows of live runs.";
    let summaries = rows.iter().filter_map(|(labels, (row, recent))| summary(labels, *row, recent));
    let mut all = vec![family("range_duration_seconds", SUMMARY, help, summaries)];
    let help =
        "The durations that percentiles rest on. The sum is that of their buckets' midpoints.";
    let histograms = rows.iter().filter_map(|(labels, (row, _))| histogram(labels, *row));
    all.push(family("range_elapsed_seconds", HISTOGRAM, help, histograms));
    for (name, kind, help, value) in OF_ROWS {
        let samples = rows
            .iter()
            .filter_map(|(labels, (row, recent))| Some(sample(labels, value(*row, recent)?)));
        all.push(family(name, kind, help, samples));
    }
    all.extend(of_chains(snapshot));
    all.extend(of_runs(snapshot));
    all.extend(of_log(snapshot));
    all.retain(|family| !family.get_metric().is_empty());
    all
}

/// Rows may differ in what no label shows, and a series must be unique.
fn distinct<'a>(rows: impl Iterator<Item = Row<'a>>) -> impl Iterator<Item = Labels> {
    text::distinct(rows.map(labels), |labels, nth| [labels, label("twin", nth)].concat())
}

fn of_chains(snapshot: &Snapshot) -> Vec<MetricFamily> {
    let labels = distinct(snapshot.chains().map(|(row, _)| row));
    let chains = Vec::from_iter(labels.zip(snapshot.chains()).zip(&snapshot.report.chains));
    let help = "From the start of the first stage to the end of the last. The quantiles are those of the last 10 seconds.";
    let summaries =
        chains.iter().filter_map(|((labels, (row, recent)), _)| summary(labels, *row, recent));
    let mut all = vec![family("chain_latency_seconds", SUMMARY, help, summaries)];
    let help = "The latencies. The sum is that of their buckets' midpoints.";
    let histograms = chains.iter().filter_map(|((labels, (row, _)), _)| histogram(labels, *row));
    all.push(family("chain_elapsed_seconds", HISTOGRAM, help, histograms));
    for (name, kind, help, value) in OF_CHAINS {
        let samples = chains.iter().filter_map(|((labels, (_, recent)), chain)| {
            Some(sample(labels, value(chain, recent)?))
        });
        all.push(family(name, kind, help, samples));
    }
    all
}

fn of_runs(snapshot: &Snapshot) -> [MetricFamily; 2] {
    let (mut states, mut reasons) = (Vec::new(), Vec::new());
    for run in &snapshot.report.runs {
        let Some((process, state)) = snapshot.states.get(&run.id) else { continue };
        let mut all = Names::from([("run".into(), run.id.to_string())]);
        add_part(&mut all, &run.part);
        all.insert("process".into(), process.clone());
        all.insert(
            "process_id".into(),
            run.process_id.map(|id| id.to_string()).unwrap_or_default(),
        );
        let labels = printable(all);
        let signal = run.ending.as_ref().and_then(|it| it.signal).map(|it| label("signal", it));
        states.push(sample(
            &[labels.clone(), label("state", state), signal.unwrap_or_default()].concat(),
            1.0,
        ));
        reasons.extend(
            run.degraded
                .iter()
                .map(|it| sample(&[labels.clone(), label("reason", it)].concat(), 1.0)),
        );
    }
    let on_states =
        "Each recent run, with its state: live, quiet, capped, finished, stopped or died.";
    let on_reasons =
        "Each reason for which a recent run's supervision has been degraded at some time.";
    [
        family("run_state", GAUGE, on_states, states),
        family("run_degraded", GAUGE, on_reasons, reasons),
    ]
}

fn of_log(snapshot: &Snapshot) -> [MetricFamily; 4] {
    let runs =
        snapshot.runs.by_state().map(|(state, count)| sample(&label("state", state), count as f64));
    let on_runs =
        "Runs that are sending, have fallen silent, have reached their size cap, or have ended.";
    let health = snapshot.report.health.values();
    let health = health.map(|(name, value)| sample(&label("counter", name), value as f64));
    let hung = sample(&[], if snapshot.runs.live > 0 { snapshot.hung.len() as f64 } else { 0.0 });
    let silence = snapshot.silence.map(|silence| sample(&[], silence.as_secs_f64()));
    [
        // No counter: a frame that was taken for lost may still come.
        family("health", GAUGE, "The health counters of a report, summed over the runs.", health),
        family("runs", GAUGE, on_runs, runs),
        family("overdue_ranges", GAUGE, "Ranges of live runs that seem to hang.", [hung]),
        family("silence_seconds", GAUGE, "The time since the last frame came.", silence),
    ]
}

fn family(
    name: &str,
    kind: MetricType,
    help: &str,
    metrics: impl IntoIterator<Item = Metric>,
) -> MetricFamily {
    let mut family = MetricFamily::default();
    family.set_name(format!("rangekeeper_{name}"));
    family.set_field_type(kind);
    family.set_help(help.into());
    family.set_metric(metrics.into_iter().collect());
    family
}

/// It serves as a gauge or as a counter, whichever its family is.
fn sample(labels: &[(String, String)], value: f64) -> Metric {
    let pairs = labels.iter().map(|(name, value)| {
        let mut pair = LabelPair::default();
        pair.set_name(name.clone());
        pair.set_value(value.clone());
        pair
    });
    let (mut metric, mut gauge, mut counter) =
        (Metric::from_label(pairs.collect()), Gauge::default(), Counter::default());
    gauge.set_value(value);
    counter.set_value(value);
    metric.set_gauge(gauge);
    metric.set_counter(counter);
    metric
}

fn summary(labels: &Labels, row: Row<'_>, recent: &Recent) -> Option<Metric> {
    let quantiles = [50, 90, 99].map(|percent| {
        let value = seconds(recent.times.percentile_ns(percent).filter(|_| recent.is_live));
        let mut quantile = Quantile::default();
        quantile.set_quantile(f64::from(percent) / 100.0);
        quantile.set_value(value.unwrap_or(f64::NAN));
        quantile
    });
    let (all, mut summary, mut metric) =
        (row.durations()?, Summary::default(), sample(labels, 0.0));
    summary.set_quantile(quantiles.into());
    summary.set_sample_sum(all.total_ns as f64 / 1e9);
    summary.set_sample_count(all.count);
    metric.set_summary(summary);
    Some(metric)
}

fn histogram(labels: &Labels, row: Row<'_>) -> Option<Metric> {
    let own = &row.durations()?.times.histogram;
    let (all, mut histogram, mut metric) =
        (own.buckets(), Histogram::default(), sample(labels, 0.0));
    let buckets = DOUBLINGS.map(|doublings| {
        let (mut bucket, bound_ns) = (Bucket::default(), (1_u64 << doublings) - 1);
        let within = all.iter().filter(|it| it.high_ns <= bound_ns);
        bucket.set_cumulative_count(within.map(|it| it.count).fold(0, u64::saturating_add));
        bucket.set_upper_bound(bound_ns as f64 / 1e9);
        bucket
    });
    histogram.set_bucket(buckets.collect());
    histogram.set_sample_count(own.samples());
    let sum_ns = all
        .iter()
        .fold(0.0, |sum, it| sum + it.low_ns.midpoint(it.high_ns) as f64 * it.count as f64);
    histogram.set_sample_sum(sum_ns / 1e9);
    metric.set_histogram(histogram);
    Some(metric)
}

fn label(name: &str, value: impl Display) -> Labels {
    vec![(name.into(), value.to_string())]
}

fn labels(row: Row<'_>) -> Labels {
    let id = row.id();
    let mut all = Names::new();
    all.insert("kind".into(), id.kind.name().into());
    let names = [("domain", &id.domain), ("category", &id.category), ("name", &id.name)];
    all.extend(names.map(|(key, name)| (key.into(), name.text())));
    all.extend((id.kind == Kind::Kernel).then(|| ("symbol".into(), row.logged_name().text())));
    add_part(&mut all, &id.part);
    printable(all)
}

fn add_part(all: &mut Names, part: &Part) {
    all.extend(part.run.map(|run| ("run".into(), run.to_string())));
    for (key, value) in part.group.iter().flat_map(|group| group.0.iter()) {
        let key = match key {
            GroupKey::Label(label) => {
                format!("label_{}", label.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
            }
            key => key.to_string(),
        };
        all.insert(key, value.clone().unwrap_or_default());
    }
}

fn printable(all: Names) -> Labels {
    all.into_iter().map(|(key, value)| (key, text::printable(&value))).collect()
}

fn seconds(nanos: Option<u64>) -> Option<f64> {
    nanos.map(|nanos| nanos as f64 / 1e9)
}

fn count(count: Option<u64>) -> Option<f64> {
    count.map(|count| count as f64)
}
