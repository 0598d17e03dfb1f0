//! The page's tables. Their cells are those of the terminal's, so the two cannot disagree.

use crate::command::config::duration::spell;
use crate::command::render::budget_columns::{self, headroom, limit};
use crate::command::render::columns::{self, Cell, Cells, Layout, known_count};
use crate::command::render::grid::Column;
use crate::command::render::signs::{self, Sign};
use crate::command::render::{chains, hidden, labels};
use crate::command::select::spelling;
use crate::command::units::ABSENT;
use crate::report::{Budget, Caller, Identity, Kind, Report, Row};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Table {
    /// That of its element, and what a link calls it.
    id: String,
    title: &'static str,
    /// The element that it goes into.
    home: &'static str,
    headings: Vec<&'static str>,
    lines: Vec<Line>,
    notes: Vec<String>,
}

/// A place among the page's rows or chains; another name than that one's; and its figures.
type Line = (usize, Option<String>, Cells);

pub fn all(report: &Report) -> Vec<Table> {
    let (rows, ranges) = (Vec::from_iter(report.rows()), Vec::from_iter(&report.ranges));
    let mut first = Table::new("ranges", "Ranges", "timed", 0.., columns::of_ranges(&ranges))
        .with_budgets(&rows);
    first.add_callers(report);
    let timed = Vec::from_iter(rows.iter().filter_map(|row| Some((row.id(), row.durations()?))));
    first.notes = explained(&signs::of_times(&ranges, &[], false));
    first.notes.extend(
        [hidden::on_drifts(&timed, report.runs.len() > 1), hidden::on_programs(&timed)].concat(),
    );
    let mut tables = vec![first];
    for (id, title, are_copies) in [("gpu", "GPU work", false), ("copies", "GPU copies", true)] {
        let own = (ranges.len()..)
            .zip(&report.gpu)
            .filter(|(_, it)| (it.id.kind == Kind::Copy) == are_copies);
        let (places, work): (Vec<_>, Vec<_>) = own.unzip();
        let notes = explained(&signs::of_times(&[], &work, spelling::of_gpu_work(&work).1));
        tables.push(Table {
            notes,
            ..Table::new(id, title, "timed", places, columns::of_gpu_work(&work))
                .with_budgets(&rows)
        });
    }
    tables.push(Table::new(
        "chains",
        "Chains",
        "joined",
        0..,
        chains::columns(&Vec::from_iter(&report.chains)),
    ));
    let series =
        Vec::from_iter(report.marks.iter().chain(&report.counters).chain(&report.triggers));
    let values = Table::new(
        "values",
        "Marks, counters and triggers",
        "series",
        timed.len()..,
        columns::of_series(&series),
    );
    tables.push(values.with_budgets(&rows));

    let supervised = Vec::from_iter(report.supervision());
    for table in budget_columns::tables(&supervised) {
        let notes = explained(&signs::of_budgets(&Vec::from_iter(
            table.lines.iter().map(|it| supervised[it.0]),
        )));
        let line = |(place, id, cells): (usize, Identity, _)| {
            (place, (id != *rows[place].id()).then(|| labels::row(&id)), cells)
        };
        tables.push(Table {
            id: table.title.to_lowercase().replace(' ', "-"),
            title: table.title,
            home: "supervised",
            headings: table.columns.iter().map(|it| it.heading).collect(),
            lines: table.lines.into_iter().map(line).collect(),
            notes,
        });
    }
    tables.retain(|table| !table.lines.is_empty() || table.id == "ranges");
    tables
}

fn explained(signs: &[Sign]) -> Vec<String> {
    signs.iter().map(|(sign, text)| format!("{sign}{text}")).collect()
}

impl Table {
    fn new(
        id: &str,
        title: &'static str,
        home: &'static str,
        places: impl IntoIterator<Item = usize>,
        (columns, cells): (Vec<Column>, Vec<Cells>),
    ) -> Self {
        let lines =
            places.into_iter().zip(cells).map(|(place, cells)| (place, None, cells)).collect();
        Self {
            id: id.into(),
            title,
            home,
            headings: columns.iter().map(|it| it.heading).collect(),
            lines,
            notes: Vec::new(),
        }
    }

    /// The gist of the tables of supervision, so that one can sort by it.
    fn with_budgets(mut self, rows: &[Row<'_>]) -> Self {
        let own = Vec::from_iter(self.lines.iter().map(|line| &rows[line.0]));
        let any = |test: fn(&Row<'_>) -> bool| own.iter().any(|row| test(row));
        let layout: &Layout<'_, Row<'_>> = &[
            (Column::new("budget", 0), any(|row| row.supervision().misses.is_some()), &|row| {
                match row.supervision() {
                    found if found.misses.is_none() => Cell::text(ABSENT),
                    found => Cell(
                        limit(found, gist).0,
                        found.budgets.iter().find_map(|it| it.max_ns).map(|it| it as f64),
                    ),
                }
            }),
            (
                Column::new("headroom", 0),
                any(|row| row.supervision().headroom_ns.is_some()),
                &|row| headroom(row.supervision()),
            ),
            (Column::new("misses", 0), any(|row| row.supervision().can_miss()), &|row| {
                known_count(row.misses().filter(|_| row.supervision().can_miss()))
            }),
        ];
        let (columns, cells) = columns::fill(layout, &own);
        self.headings.extend(columns.iter().map(|it| it.heading));
        self.lines.iter_mut().zip(cells).for_each(|(line, more)| line.2.extend(more));
        self
    }

    /// So that nobody adds up rows that cover the same time.
    fn add_callers(&mut self, report: &Report) {
        let (graph, mut callers) = (&report.calls, BTreeMap::<_, Vec<_>>::new());
        for edge in &graph.edges {
            if let Caller::Node(caller) = edge.caller {
                callers.entry(&graph.nodes[edge.callee].id).or_default().push((
                    &graph.nodes[caller].id,
                    if edge.is_inferred { " (inferred)" } else { "" },
                ));
            }
        }
        if callers.is_empty() {
            return;
        }
        self.headings.push("runs inside");
        for (line, range) in self.lines.iter_mut().zip(&report.ranges) {
            line.2.push(Cell::text(match callers.get(&range.id).map(Vec::as_slice) {
                Some([(only, sign)]) => labels::row(only) + sign,
                Some([(first, _), others @ ..]) => {
                    format!("{}, and {} more", labels::row(first), others.len())
                }
                _ => String::new(),
            }));
        }
    }
}

fn gist(budget: &Budget) -> Option<String> {
    let durations = match [budget.min_ns, budget.max_ns].map(|it| it.map(spell)) {
        [Some(min), Some(max)] => Some(format!("{min} to {max}")),
        [min, max] => max.or(min.map(|min| format!("≥{min}"))),
    };
    let parts = [
        durations.or_else(|| labels::value_limits(budget)),
        budget.period_ns.map(|it| format!("every {}", spell(it))),
        budget.min_period_ns.map(|it| format!("≥{} apart", spell(it))),
        budget.max_age_ns.map(|it| format!("age ≤{}", spell(it))),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join(", ")).filter(|text| !text.is_empty())
}
