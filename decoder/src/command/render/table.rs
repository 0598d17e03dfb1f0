//! The report for people.

use super::columns::{self, Cells};
use super::grid::{self, Column, Grid, Line};
use super::{budget_columns, chains, configuration, hidden, labels, notes, open, tree};
use crate::command::units;
use crate::report::tree::Path;
use crate::report::{
    Durations, GpuWork, Health, Identity, Kind, Range, Report, RunSummary, Section, Series,
    Supervision,
};
use crate::text;
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

/// More runs than this are summed up, and not listed.
const LISTED_RUNS: usize = 8;

const SERIES_COLUMNS: [Column; 5] = [
    Column::new("count", 5),
    Column::new("last", 4),
    Column::new("min", 2),
    Column::new("mean", 1),
    Column::new("max", 3),
];

const THINNED: &str = "These percentiles rest on the share of the samples that \"sampled\" gives. \
    The other figures count every sample.";
const PARTLY_TIMED: &str = "Not every launch was timed. This GPU time, and a GPU row's other times, \
    are those of the launches that \"timed\" gives.";
const NAMESAKES: &str = "These are different kernels of one name. --full-names gives their \
    arguments, and --format json their symbols.";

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
            let mut lines = gpu_lines(&rows, cells);
            has_namesakes |= number_namesakes(&rows, &mut lines);
            self.grid(title, &columns, lines);
        }
        self.legend(if report.tree.is_some() { &[] } else { ranges }, gpu, has_namesakes);
        self.hidden(section);
        for (title, rows) in [("Mark", marks), ("Counter", counters), ("Trigger", triggers)] {
            self.series(title, rows);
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
        let can_miss = all.iter().copied().filter(|(_, row)| row.can_miss());
        let (valued, timed): (Vec<_>, Vec<_>) = can_miss.partition(|(id, _)| id.kind.is_instant());
        self.budgets("Budget", timed, budget_columns::of_durations);
        self.budgets("Value budget", valued, budget_columns::of_values);
        let periods = periods_by_name(all);
        let periods = periods.iter().map(|(id, row)| (id, row));
        self.budgets("Period", periods.collect(), budget_columns::of_periods);
        let dated = all.iter().copied().filter(|(_, row)| row.can_be_stale());
        self.budgets("Data age", dated.collect(), budget_columns::of_ages);
        let doubts = |text| all.iter().any(|(_, row)| budget_columns::doubt(row) == Some(text));
        self.signs([
            (doubts(budget_columns::INCOMPLETE), "? ", budget_columns::INCOMPLETE),
            (doubts(budget_columns::UNDATED), "? ", budget_columns::UNDATED),
            (all.iter().any(|(_, row)| row.budgets_differ), "mixed: ", budget_columns::MIXED),
        ]);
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

    fn budgets(
        &mut self,
        title: &'static str,
        rows: Vec<(&Identity, &Supervision)>,
        layout: impl Fn(&[&Supervision]) -> (Vec<Column>, Vec<Cells>),
    ) {
        let (ids, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let (columns, cells) = layout(&rows);
        self.grid(title, &columns, lines(ids.into_iter().zip(cells)));
    }

    fn grid(&mut self, title: &'static str, columns: &[Column], lines: Vec<Line>) {
        self.blocks.extend(Grid { title, columns, lines }.render(self.columns));
    }

    /// Explains the signs that are in use.
    fn legend(&mut self, ranges: &[&Range], gpu: &[&GpuWork], has_namesakes: bool) {
        let any = |test: fn(&Durations) -> bool| {
            ranges.iter().any(|row| test(&row.durations))
                || gpu.iter().any(|row| test(&row.durations))
        };
        let is_partly_timed = ranges.iter().any(|row| row.is_partly_timed())
            || gpu.iter().any(|row| row.is_partly_timed());
        self.signs([
            (any(|all| all.times.is_thinned()), "~ ", THINNED),
            (any(|all| all.saturated), "> ", notes::SATURATED),
            (is_partly_timed, "≥ ", PARTLY_TIMED),
            (has_namesakes, "# ", NAMESAKES),
        ]);
    }

    /// Each with whether it is in use, and what it means.
    fn signs<const N: usize>(&mut self, signs: [(bool, &str, &str); N]) {
        let used = signs.into_iter().filter(|(is_used, ..)| *is_used);
        let legend: String = used.map(|(_, sign, text)| self.prose(sign, text)).collect();
        self.blocks.extend(Some(legend).filter(|legend| !legend.is_empty()));
    }

    fn series(&mut self, title: &'static str, rows: &[&Series]) {
        let valued = rows.iter().any(|row| row.last.0.to_f64().is_some());
        let columns = if valued { &SERIES_COLUMNS[..] } else { &SERIES_COLUMNS[..1] };
        let lines = lines(rows.iter().map(|row| {
            let values = [row.last, row.min, row.mean, row.max].map(units::number);
            (&row.id, [units::count(row.count)].into_iter().chain(values).collect())
        }));
        self.grid(title, columns, lines);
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

/// A period is that of a name, and each of its rows has only the starts that fell to it.
fn periods_by_name(all: &[(&Identity, &Supervision)]) -> Vec<(Identity, Supervision)> {
    let mut names = IndexMap::<_, (Vec<_>, Vec<_>)>::new();
    for &(id, row) in all.iter().filter(|(_, row)| budget_columns::has_period(row)) {
        names.entry(id.whole_name()).or_default().extend([(id, row)]);
    }
    let merged = |(ids, rows): (Vec<&Identity>, Vec<_>)| {
        (Identity::of_all(ids[0], ids.iter().copied()), Supervision::of_all(rows))
    };
    names.into_values().map(merged).collect()
}

fn gpu_lines(rows: &[&GpuWork], cells: Vec<Cells>) -> Vec<Line> {
    let line = |(row, cells): (&&GpuWork, _)| {
        let name = label(&row.id, false);
        let kind = match row.id.kind {
            Kind::Span => " (span)",
            Kind::Graph if !name.starts_with("graph ") => " (graph)",
            _ => "",
        };
        Line { indent: 0, name: name + kind, cells }
    };
    rows.iter().zip(cells).map(line).collect()
}

/// Numbers the lines that read the same in the order of their symbols, and says if there are any.
fn number_namesakes(rows: &[&GpuWork], lines: &mut [Line]) -> bool {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (index, line) in lines.iter().enumerate() {
        by_name.entry(line.name.clone()).or_default().push(index);
    }
    by_name.retain(|_, indices| indices.len() > 1);
    for indices in by_name.values_mut() {
        indices.sort_by_key(|&index| &rows[index].symbol);
        for (&index, number) in indices.iter().zip(1..) {
            lines[index].name += &format!(" #{number}");
        }
    }
    !by_name.is_empty()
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
    let mut label = labels::row(id);
    if also_pushed && id.kind == Kind::StartEnd {
        label += " (start/end)";
    }
    label
}
