//! The ranges that were open when the log ended.

use super::grid::{Column, Grid, Line};
use super::labels;
use crate::command::config::duration::spell;
use crate::command::units;
use crate::report::{OpenRange, Report, RunSummary};

const COLUMNS: [Column; 2] = [Column::new("open for", 2), Column::new("budget", 1)];

pub fn render(report: &Report, runs: &[RunSummary], columns: usize) -> Option<String> {
    let (mut lines, is_merged) = (Vec::new(), runs.len() > 1);
    let heading = |name| Line { indent: 0, name, cells: Vec::new() };
    for run in runs {
        let lane = |open: &OpenRange| open.is_on_thread.then_some(open.thread);
        let of_run = if is_merged { format!(" of {}", process(run)) } else { String::new() };
        for stack in report.open_in(run).chunk_by(|a, b| lane(a) == lane(b)) {
            let name = lane(&stack[0]).map_or("start/end ranges".into(), |thread| {
                labels::thread(thread, stack[0].thread_name.as_deref())
            });
            lines.push(heading(name + &of_run));
            lines.extend(stack.iter().map(line));
        }
        if run.open_unlisted > 0 {
            lines.push(heading(format!("and {} more{of_run}", units::count(run.open_unlisted))));
        }
    }
    let has_budgets =
        lines.iter().any(|line| line.cells.get(1).is_some_and(|it| it != units::ABSENT));
    let shown = &COLUMNS[..1 + usize::from(has_budgets)];
    let title =
        if report.is_of_span { "Open when the span ended" } else { "Open when the log ended" };
    Grid { title, columns: shown, lines }.render(columns)
}

fn line(open: &OpenRange) -> Line {
    /// Deeper ranges are indented no further, so that their names keep some width.
    const DEEPEST: usize = 12;
    let mut name = labels::row(&open.id);
    if !open.id.domain.is_empty() {
        name += &format!(" ({})", open.id.domain.printable());
    }
    let details = labels::details(open.instance_id.as_deref(), open.payload);
    name.extend(details.map(|detail| format!(", {detail}")));
    let cells = vec![units::nanos(open.age_ns), open.max_ns.map_or(units::ABSENT.into(), spell)];
    Line { indent: 2 + 2 * open.depth.min(DEEPEST), name, cells }
}

fn process(run: &RunSummary) -> String {
    let id = run.process_id.filter(|id| *id != 0);
    id.map_or(format!("run {}", run.id), |id| format!("process {id}"))
}
