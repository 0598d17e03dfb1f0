//! The report for people.

use super::grid::{self, Column, Grid, Line};
use super::{notes, units};
use crate::report::{Health, Identity, Kind, Range, Report, RunId, RunSummary, Series};
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// Sentences are wrapped here, also in a wider terminal.
const PROSE_COLUMNS: usize = 100;
/// More runs than this are summed up, and not listed.
const LISTED_RUNS: usize = 8;

/// The last is shown only if some row's percentiles are thinned.
const RANGE_COLUMNS: [Column; 8] = [
    Column::new("count", 7),
    Column::new("total", 5),
    Column::new("self", 1),
    Column::new("mean", 2),
    Column::new("p50", 3),
    Column::new("p99", 6),
    Column { heading: "observed max", brief: "obs. max", importance: 8 },
    Column::new("sampled", 6),
];
const SERIES_COLUMNS: [Column; 5] = [
    Column::new("count", 5),
    Column::new("last", 4),
    Column::new("min", 2),
    Column::new("mean", 1),
    Column::new("max", 3),
];

const THINNED: &str = "These percentiles rest on the share of the samples that \"sampled\" gives. \
    The other figures count every sample.";

pub fn render(report: &Report, columns: Option<usize>) -> String {
    let mut page = Page { blocks: Vec::new(), columns: columns.unwrap_or(usize::MAX) };
    if report.nothing_recorded {
        page.blocks.push(page.prose("", notes::NOTHING_RECORDED));
    }
    if report.grouping.split_runs {
        for run in &report.runs {
            page.blocks.push(page.runs(&format!("Run {}: ", run.id), std::slice::from_ref(run)));
            page.rows(report, Some(run.id));
            page.health("Health", &run.health);
        }
        page.health("Health of the input", &report.input_health);
    } else {
        page.rows(report, None);
        page.blocks.push(page.runs("Run: ", &report.runs));
        page.health("Health", &report.health);
    }
    page.blocks.join("\n")
}

/// Blocks of lines, with an empty line between them.
struct Page {
    blocks: Vec<String>,
    columns: usize,
}

impl Page {
    /// A paragraph that hangs from `lead`.
    fn prose(&self, lead: &str, text: &str) -> String {
        grid::wrap(text, self.columns.min(PROSE_COLUMNS), lead, &" ".repeat(lead.len()))
    }

    fn rows(&mut self, report: &Report, run: Option<RunId>) {
        self.ranges(&report.ranges.iter().filter(|row| row.id.run == run).collect::<Vec<_>>());
        for (title, rows) in [("Mark", &report.marks), ("Counter", &report.counters)] {
            self.series(title, &rows.iter().filter(|row| row.id.run == run).collect::<Vec<_>>());
        }
    }

    fn ranges(&mut self, rows: &[&Range]) {
        if rows.is_empty() {
            return;
        }
        let thinned = rows.iter().any(|row| row.is_thinned());
        let columns = &RANGE_COLUMNS[..RANGE_COLUMNS.len() - usize::from(!thinned)];
        let lines = lines(rows.iter().map(|row| (&row.id, range_cells(row))));
        self.blocks.push(Grid { title: "Range", columns, lines }.render(self.columns));
        let mut legend = String::new();
        if thinned {
            legend += &self.prose("~ ", THINNED);
        }
        if rows.iter().any(|row| row.saturated) {
            legend += &self.prose("> ", notes::SATURATED);
        }
        self.blocks.extend(Some(legend).filter(|legend| !legend.is_empty()));
    }

    fn series(&mut self, title: &'static str, rows: &[&Series]) {
        if rows.is_empty() {
            return;
        }
        let valued = rows.iter().any(|row| row.last.0.to_f64().is_some());
        let columns = if valued { &SERIES_COLUMNS[..] } else { &SERIES_COLUMNS[..1] };
        let lines = lines(rows.iter().map(|row| {
            let values = [row.last, row.min, row.mean, row.max].map(units::number);
            (&row.id, [units::count(row.count)].into_iter().chain(values).collect())
        }));
        self.blocks.push(Grid { title, columns, lines }.render(self.columns));
    }

    /// `heading` introduces a single run.
    fn runs(&self, heading: &str, runs: &[RunSummary]) -> String {
        let width = self.columns.min(PROSE_COLUMNS);
        let mut block = String::new();
        if let [run] = runs {
            block += &grid::wrap(&format!("{heading}{}", notes::on_run(run)), width, "", "     ");
        } else {
            let (count, coverage) = (units::count(runs.len() as u64), notes::coverage(runs));
            block += &self.prose("", &format!("{count} runs, merged: {coverage}"));
            for run in runs.iter().take(LISTED_RUNS) {
                block += &self.prose("  - ", &notes::on_run(run));
            }
            if runs.len() > LISTED_RUNS {
                let more = runs.len() - LISTED_RUNS;
                block += &self.prose("  - ", &format!("and {more} more; --split shows each"));
            }
        }
        block.extend(notes::on_ends(runs).iter().map(|note| self.prose("", note)));
        block
    }

    fn health(&mut self, title: &str, health: &Health) {
        let mut block = String::new();
        for finding in health.findings() {
            block +=
                &self.prose("  ", &format!("{}: {}", finding.name, units::count(finding.value)));
            block += &self.prose("    ", finding.advice);
        }
        if !block.is_empty() {
            self.blocks.push(self.prose("", title) + &block);
        }
    }
}

fn range_cells(row: &Range) -> Vec<String> {
    let duration = |nanos: u64| units::duration(nanos as f64);
    let bound = |sum: u64| if sum == u64::MAX { ">" } else { "" };
    let percentile = |nanos: Option<u64>| match nanos {
        Some(nanos) if row.is_thinned() => format!("~{}", duration(nanos)),
        Some(nanos) => duration(nanos),
        None => units::ABSENT.into(),
    };
    vec![
        format!("{}{}", bound(row.count), units::count(row.count)),
        format!("{}{}", bound(row.total_ns), duration(row.total_ns)),
        format!("{}{}", bound(row.self_ns), duration(row.self_ns)),
        row.mean_ns.map_or(units::ABSENT.into(), units::duration),
        percentile(row.p50_ns),
        percentile(row.p99_ns),
        duration(row.max_ns),
        if row.is_thinned() {
            units::share(row.percentile_samples, row.count)
        } else {
            "all".into()
        },
    ]
}

/// Groups rows under their domains, which come in the order of their first rows.
fn lines<'a>(rows: impl Iterator<Item = (&'a Identity, Vec<String>)>) -> Vec<Line> {
    let mut domains = IndexMap::<_, Vec<_>>::new();
    for (id, cells) in rows {
        domains.entry(&id.domain).or_default().push((id, cells));
    }
    let grouped = domains.keys().any(|domain| !domain.is_empty());
    let mut lines = Vec::new();
    for (domain, rows) in domains {
        if grouped {
            let name =
                if domain.is_empty() { "(default domain)".into() } else { domain.printable() };
            lines.push(Line { indent: 0, name, cells: Vec::new() });
        }
        let pushed = rows.iter().map(|(id, _)| *id).filter(|id| id.kind == Kind::PushPop);
        let pushed: BTreeSet<_> = pushed.map(|id| &id.name).collect();
        for (id, cells) in rows {
            let name = label(id, pushed.contains(&id.name));
            lines.push(Line { indent: if grouped { 2 } else { 0 }, name, cells });
        }
    }
    lines
}

/// A row's name, with what tells it from others of that name.
fn label(id: &Identity, also_pushed: bool) -> String {
    let mut label = if id.name.is_empty() { "(no name)".into() } else { id.name.printable() };
    if id.cut {
        label += "…";
    }
    if !id.category.is_empty() {
        label += &format!(" [{}]", id.category.printable());
    }
    if also_pushed && id.kind == Kind::StartEnd {
        label += " (start/end)";
    }
    label
}
