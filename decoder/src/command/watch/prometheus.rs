//! Serves the board in Prometheus's text format. Names of metrics and labels are only ever added.

use super::Live;
use super::board::{Board, Lately, Runs};
use crate::report::{GroupKey, Kind, Row};
use crate::text;
use anyhow::{Result, anyhow};
use std::fmt::{Display, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread;
use tiny_http::{Header, Method, Response, Server};

/// A client that does not read holds one of these up, and not all.
const THREADS: usize = 4;

/// A name without its prefix, its type, its help, and a row's value.
type Metric = (&'static str, &'static str, &'static str, fn(Row<'_>, &Lately) -> Option<f64>);

const OF_ROWS: [Metric; 11] = [
    ("range_max_seconds", "gauge", "The observed maximum since the log began.", |row, _| {
        seconds(row.durations()?.max_ns)
    }),
    (
        "range_recent_max_seconds",
        "gauge",
        "The maximum of the last 10 windows of live runs.",
        |_, lately| seconds(lately.max_ns().filter(|_| lately.is_live)),
    ),
    ("range_budget_seconds", "gauge", "The longest duration that is no miss.", |row, _| {
        seconds(row.supervision().budget?.max_ns)
    }),
    ("range_misses_total", "counter", "Overruns and underruns.", |row, _| {
        count(row.supervision().misses)
    }),
    ("range_breaches_total", "counter", "Misses beyond those that are tolerated.", |row, _| {
        count(row.supervision().breaches)
    }),
    (
        "range_stalls_total",
        "counter",
        "Instances that were seen open past their limit.",
        |row, _| count(row.supervision().stalls),
    ),
    ("range_late_starts_total", "counter", "Starts that came late.", |row, _| {
        count(row.supervision().late)
    }),
    ("range_missing_starts_total", "counter", "Starts that were overdue.", |row, _| {
        count(row.supervision().missing)
    }),
    ("gpu_launches_total", "counter", "Launches of GPU work, timed or not.", |row, _| match row {
        Row::Gpu(work) => count(Some(work.launches)),
        _ => None,
    }),
    ("events_total", "counter", "Marks, triggers and samples of counters.", |row, _| {
        count(row.durations().is_none().then(|| row.count()))
    }),
    ("value", "gauge", "A counter's last sample, or a mark's last payload.", |row, _| match row {
        Row::Series(series) => series.last.0.to_f64().filter(|value| value.is_finite()),
        _ => None,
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
                        Response::from_string(page(&live.board()))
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

fn page(board: &Board) -> String {
    let mut page = Page(String::new());
    // Rows may differ in what no label shows, and a series must be unique.
    let labels = text::distinct(board.report.rows().map(labels), |nth| format!(",twin=\"{nth}\""));
    let rows: Vec<_> =
        labels.zip(board.rows()).map(|(labels, (row, lately))| (labels, row, lately)).collect();

    let name = "range_duration_seconds";
    page.family(
        name,
        "summary",
        "Durations. The quantiles are those of the last 10 windows of live runs.",
    );
    for (labels, row, lately) in &rows {
        let Some(all) = row.durations() else { continue };
        for percent in [50, 90, 99] {
            let value = seconds(lately.percentile_ns(percent).filter(|_| lately.is_live));
            let labels = format!("{labels},quantile=\"{}\"", f64::from(percent) / 100.0);
            page.sample(name, &labels, value.unwrap_or(f64::NAN));
        }
        page.sample(&format!("{name}_sum"), labels, all.total_ns as f64 / 1e9);
        page.sample(&format!("{name}_count"), labels, all.count);
    }
    for (name, kind, help, value) in OF_ROWS {
        page.family(name, kind, help);
        for (labels, row, lately) in &rows {
            value(*row, lately).into_iter().for_each(|value| page.sample(name, labels, value));
        }
    }
    page.of_log(board);
    page.0
}

struct Page(String);

impl Page {
    fn of_log(&mut self, board: &Board) {
        // No counter: a frame that was taken for lost may still come.
        self.family("health", "gauge", "The health counters of a report, summed over the runs.");
        for (name, value) in board.report.health.values() {
            self.sample("health", &format!("counter=\"{name}\""), value);
        }
        let Runs { live, quiet, capped, ended } = board.runs;
        self.family("runs", "gauge", "Runs that are sending, have fallen silent, have reached their size cap, or have ended.");
        for (state, count) in
            [("live", live), ("quiet", quiet), ("capped", capped), ("ended", ended)]
        {
            self.sample("runs", &format!("state=\"{state}\""), count);
        }
        self.family("overdue_ranges", "gauge", "Ranges of live runs that seem to hang.");
        self.sample("overdue_ranges", "", if live > 0 { board.hung.len() } else { 0 });
        self.family("silence_seconds", "gauge", "The time since the last frame came.");
        board.silence.inspect(|silence| self.sample("silence_seconds", "", silence.as_secs_f64()));
    }

    fn family(&mut self, name: &str, kind: &str, help: &str) {
        let _ =
            writeln!(self.0, "# HELP rangekeeper_{name} {help}\n# TYPE rangekeeper_{name} {kind}");
    }

    fn sample(&mut self, name: &str, labels: &str, value: impl Display) {
        let labels = if labels.is_empty() { String::new() } else { format!("{{{labels}}}") };
        let _ = writeln!(self.0, "rangekeeper_{name}{labels} {value}");
    }
}

fn labels(row: Row<'_>) -> String {
    let id = row.id();
    let mut all = indexmap::IndexMap::<String, String>::new();
    all.insert("kind".into(), id.kind.name().into());
    all.extend(
        [("domain", &id.domain), ("category", &id.category), ("name", &id.name)]
            .map(|(key, name)| (key.into(), name.text())),
    );
    all.extend((id.kind == Kind::Kernel).then(|| ("symbol".into(), row.logged_name().text())));
    all.extend(id.part.run.map(|run| ("run".into(), run.to_string())));
    for (key, value) in id.part.group.iter().flat_map(|group| group.values()) {
        let key = match key {
            GroupKey::Label(label) => {
                format!("label_{}", label.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
            }
            key => key.to_string(),
        };
        all.insert(key, value.clone().unwrap_or_default());
    }
    let escaped = |value: &str| text::printable(value).replace('\\', "\\\\").replace('"', "\\\"");
    all.iter()
        .map(|(key, value)| format!("{key}=\"{}\"", escaped(value)))
        .collect::<Vec<_>>()
        .join(",")
}

fn seconds(nanos: Option<u64>) -> Option<f64> {
    nanos.map(|nanos| nanos as f64 / 1e9)
}

fn count(count: Option<u64>) -> Option<f64> {
    count.map(|count| count as f64)
}
