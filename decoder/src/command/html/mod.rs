//! The report as one page that needs no network. This side gathers and words its data, and the
//! scripts in `page/` draw it. They put every text into the page as text.

mod attention;
mod incidents;
mod rows;
mod time_line;

use crate::command::render::{json, notes};
use crate::command::source::Source;
use crate::command::units;
use crate::report::Places;
use anyhow::Result;
use serde::Serialize;
use time_line::TimeLine;

const PLOTLY: &str = include_str!(concat!(env!("OUT_DIR"), "/plotly.js"));
const HEAD: &str = include_str!("page/head.html");
const STYLE: &str = include_str!("page/style.css");
const BODY: &str = include_str!("page/body.html");
const SCRIPTS: [&str; 7] = [
    include_str!("page/format.js"),
    include_str!("page/dom.js"),
    include_str!("page/plot.js"),
    include_str!("page/table.js"),
    include_str!("page/range.js"),
    include_str!("page/incident.js"),
    include_str!("page/main.js"),
];
/// More runs or open ranges than this are counted, and not listed.
const LISTED: usize = 200;

/// `page/data.d.ts` declares the same.
#[derive(Serialize)]
struct Data<'a> {
    title: String,
    coverage: String,
    /// What has chosen its rows, if it does not have all.
    filter: Option<String>,
    /// What times are counted from, in milliseconds since the epoch. Without it, each run's beginning.
    origin_ms: Option<u64>,
    /// From the first window's beginning to the last one's end.
    extent_ms: [u64; 2],
    attention: Vec<attention::Item>,
    rows: Vec<rows::Shown<'a>>,
    incidents: Vec<incidents::Shown>,
    /// The names of the incidents' spans.
    names: Vec<String>,
    on_incidents: String,
    open: Vec<String>,
    runs: Vec<String>,
    notes: Vec<String>,
    version: &'static str,
}

pub fn page(data: &str) -> String {
    let scripts = SCRIPTS.concat();
    format!(
        "{HEAD}<style>\n{STYLE}</style>\n{BODY}<script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script>{PLOTLY}</script>\n<script>\n\"use strict\";\n{scripts}</script>\n"
    )
}

/// What a page shows, as JSON.
pub fn data(source: &Source<'_>) -> Result<String> {
    let Source { log, report, rows: patterns, replay, .. } = *source;
    let (time_line, places) = (TimeLine::new(log), Places::new(log, report));
    let section = incidents::section(source, &places, &time_line)?;
    let runs = report.runs.iter().map(|run| format!("Run {}: {}", run.id, notes::on_run(run)));
    let harmless = report.health.findings().filter(|finding| !finding.is_loss);
    let data = Data {
        title: match &report.runs[..] {
            [run] => notes::process(run),
            runs => units::counted(runs.len() as u64, "run"),
        },
        coverage: notes::coverage(&report.runs),
        filter: patterns.spelled(),
        origin_ms: time_line.origin_ms(),
        extent_ms: time_line.extent_ms(),
        attention: attention::items(report, &places),
        rows: rows::show(report, &places, &time_line, replay)?,
        incidents: section.incidents,
        names: section.names.into_iter().collect(),
        on_incidents: section.note,
        open: listed(report.open.iter().map(attention::on_open), report.open_unlisted()),
        runs: listed(runs, 0),
        notes: harmless.map(|finding| notes::on_finding(&finding)).collect(),
        version: env!("CARGO_PKG_VERSION"),
    };
    // Without a `<`, no name can end the element that it is in.
    Ok(json::finish(&serde_json::to_string(&data)?).replace('<', "\\u003c"))
}

fn listed(all: impl ExactSizeIterator<Item = String>, unlisted: u64) -> Vec<String> {
    let more = unlisted.saturating_add(all.len().saturating_sub(LISTED) as u64);
    all.take(LISTED).chain((more > 0).then(|| format!("and {} more", units::count(more)))).collect()
}
