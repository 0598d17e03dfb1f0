//! The report for people.

use super::columns::{self, Cells};
use super::grid::{self, Column, Grid, Line};
use super::signs::{self, Sign};
use super::{budget_columns, chains, configuration, hidden, labels, notes, open, tree};
use crate::command::select::spelling::{self, DEFAULT_DOMAIN};
use crate::command::units;
use crate::report::tree::Path;
use crate::report::{Health, Identity, Kind, Report, RunSummary, Section};
use crate::text;
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// More runs than this are summed up, and not listed.
const LISTED_RUNS: usize = 8;

pub fn render(report: &Report, columns: Option<usize>) -> String {
    let mut page = Page { blocks: Vec::new(), columns: columns.unwrap_or(usize::MAX) };
    if report.nothing_recorded {
        page.blocks.push(page.prose("", notes::NOTHING_RECORDED));
    }
    let is_merged = report.grouping.keys.is_empty();
    for section in report.sections() {
        let (runs, part) = (section.runs, &section.runs[0].part);
        let heading = part.run.map_or("Run: ".into(), |run| format!("Run {run}: "));
        let group =
            part.group.as_ref().map(|it| page.prose("Group: ", &text::printable(&it.to_string())));
        let runs_block = group.unwrap_or_default() + &page.runs(report, &heading, runs);
        let (above, below) =
            if is_merged { (None, Some(runs_block)) } else { (Some(runs_block), None) };
        page.blocks.extend(above);
        page.rows(report, &section);
        page.blocks.extend(chains::render(&section.chains, page.columns));
        page.supervision(report, &section);
        page.blocks.extend(below);
        if !is_merged {
            let mut health = runs[0].health.clone();
            runs[1..].iter().for_each(|run| health.merge(&run.health));
            page.health("Health", &health);
        }
    }
    match is_merged {
        true => page.health("Health", &report.health),
        false => page.health("Health of the input", &report.input_health),
    }
    page.blocks.join("\n")
}

/// Blocks of lines, with an empty line between them.
struct Page {
    blocks: Vec<String>,
    columns: usize,
}

impl Page {
    fn prose(&self, lead: &str, text: &str) -> String {
        grid::prose(lead, text, self.columns)
    }

    fn rows(&mut self, report: &Report, section: &Section<'_>) {
        let Section { ranges, gpu, marks, counters, triggers, .. } = section;
        if let Some(paths) = &report.tree {
            let place =
                |path: &Path| report.calls.nodes[path.node].id.part.cmp(&section.runs[0].part);
            let own = paths.partition_point(|it| place(it).is_lt())
                ..paths.partition_point(|it| place(it).is_le());
            self.blocks.extend(tree::render(&report.calls, &paths[own], self.columns));
        } else {
            let (columns, cells) = columns::of_ranges(ranges);
            self.grid("Range", &columns, lines(ranges.iter().map(|row| &row.id).zip(cells)));
        }
        let (copies, others): (Vec<_>, _) = gpu.iter().partition(|row| row.id.kind == Kind::Copy);
        let mut has_namesakes = false;
        for (title, rows) in [("GPU work", others), ("GPU copy", copies)] {
            let (columns, cells) = columns::of_gpu_work(&rows);
            let (names, are_numbered) = spelling::of_gpu_work(&rows);
            let line = |(name, cells)| Line { indent: 0, name, cells: columns::texts(cells) };
            self.grid(title, &columns, names.into_iter().zip(cells).map(line).collect());
            has_namesakes |= are_numbered;
        }
        self.legend(&signs::of_times(
            if report.tree.is_some() { &[] } else { ranges },
            gpu,
            has_namesakes,
        ));
        self.hidden(section);
        for (title, rows) in [("Mark", marks), ("Counter", counters), ("Trigger", triggers)] {
            let (columns, cells) = columns::of_series(rows);
            self.grid(title, &columns, lines(rows.iter().map(|row| &row.id).zip(cells)));
        }
    }

    fn hidden(&mut self, Section { ranges, gpu, runs, .. }: &Section<'_>) {
        let ranges = ranges.iter().map(|row| (&row.id, &row.durations));
        let rows = Vec::from_iter(ranges.chain(gpu.iter().map(|row| (&row.id, &row.durations))));
        let notes = [hidden::on_drifts(&rows, runs.len() > 1), hidden::on_programs(&rows)].concat();
        let block: String = notes.iter().map(|note| self.prose("! ", note)).collect();
        self.blocks.extend(Some(block).filter(|block| !block.is_empty()));
    }

    fn supervision(&mut self, report: &Report, section: &Section<'_>) {
        let (all, runs) = (&section.supervision, section.runs);
        for table in budget_columns::tables(all) {
            let (ids, cells): (Vec<_>, Vec<_>) =
                table.lines.into_iter().map(|(_, id, cells)| (id, cells)).unzip();
            self.grid(table.title, &table.columns, lines(ids.iter().zip(cells)));
        }
        self.legend(&signs::of_budgets(all));
        self.blocks.extend(super::ending::render(report, runs, self.columns));
        self.blocks.extend(open::render(report, runs, self.columns));
        self.blocks.extend(configuration::of_runs(runs, self.columns));
        let unmatched = section.unmatched.iter().copied().map(notes::on_unmatched);
        let warnings =
            unmatched.chain(notes::on_degraded(runs)).map(|note| self.prose("! ", &note));
        let incidents = notes::on_incidents(runs).map(|note| self.prose("", &note));
        let block: String = warnings.chain(incidents).collect();
        self.blocks.extend(Some(block).filter(|block| !block.is_empty()));
    }

    fn grid(&mut self, title: &'static str, columns: &[Column], lines: Vec<Line>) {
        self.blocks.extend(Grid { title, columns, lines }.render(self.columns));
    }

    fn legend(&mut self, signs: &[Sign]) {
        let legend: String = signs.iter().map(|(sign, text)| self.prose(sign, text)).collect();
        self.blocks.extend(Some(legend).filter(|legend| !legend.is_empty()));
    }

    /// `heading` introduces a single run.
    fn runs(&self, report: &Report, heading: &str, runs: &[RunSummary]) -> String {
        let mut block = String::new();
        if let [run] = runs {
            let text = format!("{heading}{}", notes::on_run(run));
            block += &grid::indented(&text, self.columns, "", "     ");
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
        block.extend(notes::on_missing(report, runs).iter().map(|note| self.prose("", note)));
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

/// Groups rows under their domains, which come in the order of their first rows.
fn lines<'a>(rows: impl Iterator<Item = (&'a Identity, Cells)>) -> Vec<Line> {
    let mut domains = IndexMap::<_, Vec<_>>::new();
    for (id, cells) in rows {
        domains.entry(&id.domain).or_default().push((id, cells));
    }
    let grouped = domains.keys().any(|domain| !domain.is_empty());
    let mut lines = Vec::new();
    for (domain, rows) in domains {
        if grouped {
            let name = if domain.is_empty() { DEFAULT_DOMAIN.into() } else { domain.printable() };
            lines.push(Line { indent: 0, name, cells: Vec::new() });
        }
        let pushed = rows.iter().map(|(id, _)| *id).filter(|id| id.kind == Kind::PushPop);
        let pushed: BTreeSet<_> = pushed.map(|id| &id.name).collect();
        for (id, cells) in rows {
            let name = label(id, pushed.contains(&id.name));
            lines.push(Line {
                indent: if grouped { 2 } else { 0 },
                name,
                cells: columns::texts(cells),
            });
        }
    }
    lines
}

/// A row's name, with what tells it from others of that name.
fn label(id: &Identity, also_pushed: bool) -> String {
    let mut label = labels::row(id);
    if also_pushed && id.kind == Kind::StartEnd {
        label += " (start/end)";
    }
    label
}
