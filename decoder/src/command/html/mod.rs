//! The report as one page that needs no network. This side gathers and words its data, and the
//! scripts in `page/` draw it. They put every text into the page as text.

mod attention;
mod calls;
mod chains;
mod courses;
mod incidents;
mod rows;
mod runs;
mod tables;

use crate::command::incident::Frames;
use crate::command::render::{json, notes};
use crate::command::source::Source;
use crate::command::units;
use crate::report::Places;
use anyhow::Result;
use runs::Runs;
use serde::Serialize;

const PLOTLY: &str = include_str!(concat!(env!("OUT_DIR"), "/plotly.js"));
const HEAD: &str = include_str!("page/head.html");
const STYLE: &str = include_str!("page/style.css");
const BODY: &str = include_str!("page/body.html");
const SCRIPTS: [&str; 12] = [
    include_str!("page/format.js"),
    include_str!("page/dom.js"),
    include_str!("page/address.js"),
    include_str!("page/plot.js"),
    include_str!("page/table.js"),
    include_str!("page/course.js"),
    include_str!("page/range.js"),
    include_str!("page/flame.js"),
    include_str!("page/chain.js"),
    include_str!("page/incident.js"),
    include_str!("page/lists.js"),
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
    attention: Vec<attention::Item>,
    rows: Vec<rows::Shown<'a>>,
    tables: Vec<tables::Table>,
    calls: calls::Shown,
    chains: Vec<chains::Shown>,
    incidents: Vec<incidents::Shown>,
    /// The names of the incidents' spans.
    names: Vec<String>,
    on_incidents: String,
    open: Vec<String>,
    /// Those that are listed, and then those that something else refers to.
    runs: Vec<runs::Shown>,
    run_count: usize,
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

/// What a page shows, as JSON. With `frames`, each incident gets what other processes did.
pub fn data(source: &Source<'_>, frames: Option<Frames<'_>>) -> Result<String> {
    let Source { log, report, rows: patterns, replay, .. } = *source;
    let (runs, places) = (Runs::new(log, report), Places::new(log, report));
    let section = incidents::section(source, frames, &places, &runs)?;
    let harmless = report.health.findings().filter(|finding| !finding.is_loss);
    let courses = courses::of(report, &places, &runs, replay)?;
    let data = Data {
        title: match &report.runs[..] {
            [run] => notes::process(run),
            runs => units::counted(runs.len() as u64, "run"),
        },
        coverage: notes::coverage(&report.runs),
        filter: patterns.spelled(),
        attention: attention::items(report, &places, &runs, &section.incidents),
        rows: rows::show(report, courses, &runs),
        tables: tables::all(report),
        calls: calls::show(report),
        chains: report.chains.iter().map(|chain| chains::Shown::new(chain, &runs)).collect(),
        incidents: section.incidents,
        names: section.names.into_iter().collect(),
        on_incidents: section.note,
        open: listed(
            report.open.iter().map(|open| attention::on_open(open, &runs)),
            report.open_unlisted(),
        ),
        runs: runs.finish(),
        run_count: report.runs.len(),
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
