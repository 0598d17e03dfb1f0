//! Serves the snapshot in Prometheus's text format. Names of metrics and labels are only ever added.

use super::Live;
use super::snapshot::{Recent, Snapshot};
use crate::report::{Chain, GroupKey, Kind, Row};
use crate::text;
use anyhow::{Result, anyhow};
use prometheus::proto::MetricType::{self, COUNTER, GAUGE, SUMMARY};
use prometheus::proto::{Counter, Gauge, LabelPair, Metric, MetricFamily, Quantile, Summary};
use std::fmt::Display;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread;
use tiny_http::{Header, Method, Response, Server};

/// A client that does not read holds one of these up, and not all.
const THREADS: usize = 4;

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

/// Returns the address that it serves on.
pub fn serve(address: SocketAddr, live: &Arc<Live>) -> Result<SocketAddr> {
    let refuse = |error: &dyn Display| anyhow!("cannot serve on {address}: {error}");
    let listener = TcpListener::bind(address).map_err(|error| refuse(&error))?;
    let address = listener.local_addr()?;
    let server = Arc::new(Server::from_listener(listener, None).map_err(|error| refuse(&error))?);
    let format: Header = "Content-Type: text/plain; version=0.0.4; charset=utf-8"
        .parse()
        .map_err(|()| anyhow!("no header"))?;
    for _ in 0..THREADS {
        let (server, live, format) = (Arc::clone(&server), Arc::clone(live), format.clone());
        thread::Builder::new().spawn(move || {
            let failure = loop {
                let request = match server.recv() {
                    Ok(request) => request,
                    Err(failure) => break failure,
                };
                let response = match (request.method(), request.url().split('?').next()) {
                    (Method::Get | Method::Head, Some("/metrics" | "/")) => {
                        let page =
                            prometheus::TextEncoder.encode_to_string(&families(&live.snapshot()));
                        Response::from_string(page.expect("each family has a name and a metric"))
                    }
                    _ => Response::from_string("Get /metrics.\n").with_status_code(404),
                };
                // A client that has left is its own concern.
                let _ = request.respond(response.with_header(format.clone()));
            };
            live.fail(anyhow!("cannot serve on {address} any more: {failure}"));
        })?;
    }
    Ok(address)
}

/// Each label's name and value.
type Labels = Vec<(String, String)>;

fn families(snapshot: &Snapshot) -> Vec<MetricFamily> {
    let rows = Vec::from_iter(distinct(snapshot.report.rows()).zip(snapshot.rows()));
    let help = "Durations. The quantiles are those of the last 10 windows of live runs.";
    let summaries = rows.iter().filter_map(|(labels, (row, recent))| summary(labels, *row, recent));
    let mut all = vec![family("range_duration_seconds", SUMMARY, help, summaries)];
    for (name, kind, help, value) in OF_ROWS {
        let samples = rows
            .iter()
            .filter_map(|(labels, (row, recent))| Some(sample(labels, value(*row, recent)?)));
        all.push(family(name, kind, help, samples));
    }
    all.extend(of_chains(snapshot));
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
    for (name, kind, help, value) in OF_CHAINS {
        let samples = chains.iter().filter_map(|((labels, (_, recent)), chain)| {
            Some(sample(labels, value(chain, recent)?))
        });
        all.push(family(name, kind, help, samples));
    }
    all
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

fn label(name: &str, value: impl Display) -> Labels {
    vec![(name.into(), value.to_string())]
}

fn labels(row: Row<'_>) -> Labels {
    let id = row.id();
    let mut all = indexmap::IndexMap::<String, String>::new();
    all.insert("kind".into(), id.kind.name().into());
    let names = [("domain", &id.domain), ("category", &id.category), ("name", &id.name)];
    all.extend(names.map(|(key, name)| (key.into(), name.text())));
    all.extend((id.kind == Kind::Kernel).then(|| ("symbol".into(), row.logged_name().text())));
    all.extend(id.part.run.map(|run| ("run".into(), run.to_string())));
    for (key, value) in id.part.group.iter().flat_map(|group| group.0.iter()) {
        let key = match key {
            GroupKey::Label(label) => {
                format!("label_{}", label.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
            }
            key => key.to_string(),
        };
        all.insert(key, value.clone().unwrap_or_default());
    }
    all.into_iter().map(|(key, value)| (key, text::printable(&value))).collect()
}

fn seconds(nanos: Option<u64>) -> Option<f64> {
    nanos.map(|nanos| nanos as f64 / 1e9)
}

fn count(count: Option<u64>) -> Option<f64> {
    count.map(|count| count as f64)
}
