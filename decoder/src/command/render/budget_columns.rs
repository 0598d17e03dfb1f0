//! The tables of budgets, of values, of periods and of ages.

use super::columns::{self, Cell, Cells, Layout, known_count};
use super::grid::Column;
use crate::command::config::duration::spell;
use crate::command::units::{self, ABSENT};
use crate::report::{Budget, Identity, Supervision};
use indexmap::IndexMap;

pub const INCOMPLETE: &str = "A burst, a switch of recording or a clock step left the order of some \
    instances unknown. These counts are lower bounds, and the periods rest on the others.";
pub const UNDATED: &str = "Some instances had no usable timestamp: none at all, or one far in the future, \
    as with a wrong clock or unit. Or a burst, a switch of recording or a clock step hid them. These \
    counts are lower bounds.";
pub const MIXED: &str = "This row had different budgets, in different runs or one after the other, and \
    each instance was judged by its own. Headroom is the least under any. --split shows each run.";

/// Why its counts may lack some.
pub fn doubt(row: &Supervision) -> Option<&'static str> {
    row.is_incomplete().then(|| if row.can_be_stale() { UNDATED } else { INCOMPLETE })
}

pub struct Table {
    pub title: &'static str,
    pub columns: Vec<Column>,
    /// Each with its place among the rows that it was made from.
    pub lines: Vec<(usize, Identity, Cells)>,
}

pub fn tables(all: &[(&Identity, &Supervision)]) -> [Table; 4] {
    let chosen = |test: fn(&Identity, &Supervision) -> bool| {
        let rows = all.iter().enumerate().filter(|(_, (id, row))| test(id, row));
        Vec::from_iter(rows.map(|(place, (id, row))| (place, (*id).clone(), *row)))
    };
    let periods = periods_by_name(all);
    [
        table("Budget", chosen(|id, row| row.can_miss() && !id.kind.is_instant()), of_durations),
        table("Value budget", chosen(|id, row| row.can_miss() && id.kind.is_instant()), of_values),
        table(
            "Period",
            periods.iter().map(|(place, id, row)| (*place, id.clone(), row)).collect(),
            of_periods,
        ),
        table("Data age", chosen(|_, row| row.can_be_stale()), of_ages),
    ]
}

fn table(
    title: &'static str,
    rows: Vec<(usize, Identity, &Supervision)>,
    layout: impl Fn(&[&Supervision]) -> (Vec<Column>, Vec<Cells>),
) -> Table {
    let (columns, cells) = layout(&Vec::from_iter(rows.iter().map(|(.., row)| *row)));
    Table {
        title,
        columns,
        lines: rows
            .into_iter()
            .zip(cells)
            .map(|((place, id, _), cells)| (place, id, cells))
            .collect(),
    }
}

/// A period is that of a name, and each of its rows has only the starts that fell to it.
fn periods_by_name(all: &[(&Identity, &Supervision)]) -> Vec<(usize, Identity, Supervision)> {
    let mut names = IndexMap::<_, Vec<_>>::new();
    for (place, (id, _)) in all.iter().enumerate().filter(|(_, (_, row))| has_period(row)) {
        names.entry(id.whole_name()).or_default().push(place);
    }
    let merged = |places: Vec<usize>| {
        let id = Identity::of_all(all[places[0]].0, places.iter().map(|place| all[*place].0));
        (places[0], id, Supervision::of_all(places.iter().map(|place| all[*place].1)))
    };
    names.into_values().map(merged).collect()
}

pub fn headroom(row: &Supervision) -> Cell {
    Cell(row.headroom_ns.map_or(ABSENT.into(), units::signed), row.headroom_ns.map(|it| it as f64))
}

fn has_period(row: &Supervision) -> bool {
    row.periods.is_some()
        || row.missing.max(row.late).max(row.early) > Some(0)
        || row.budgets.iter().any(|budget| budget.limits().limits_starts())
}

fn of_durations(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let tolerates = any(rows, |budget| budget.of_last.is_some());
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("min", 4), any(rows, |it| it.min_ns.is_some()), &|row| {
            time_limit(row, |it| it.min_ns)
        }),
        (Column::new("max", 6), true, &|row| time_limit(row, |it| it.max_ns)),
        (Column::new("headroom", 5), true, &headroom),
        (Column::new("misses", 7), true, &|row| known_count(row.misses)),
        (Column::new("of", 2), true, &|row| known_count(Some(row.judged_count))),
        (Column::new("tolerate", 1), tolerates, &tolerate),
        (Column::new("breaches", 3), tolerates, &breaches),
        (Column::new("stalls", 4), true, &|row| known_count(row.stalls)),
    ];
    columns::fill(layout, rows)
}

fn of_values(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let tolerates = any(rows, |budget| budget.of_last.is_some());
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("min", 5), true, &|row| limit(row, |it| Some(units::exact(it.min_value?.0)))),
        (Column::new("max", 6), true, &|row| limit(row, |it| Some(units::exact(it.max_value?.0)))),
        (Column::new("below", 2), true, &|row| known_count(row.underruns)),
        (Column::new("above", 2), true, &|row| known_count(row.overruns)),
        (Column::new("misses", 7), true, &|row| known_count(row.misses)),
        (Column::new("of", 4), true, &|row| known_count(Some(row.judged_count))),
        (Column::new("tolerate", 1), tolerates, &tolerate),
        (Column::new("breaches", 3), tolerates, &breaches),
    ];
    columns::fill(layout, rows)
}

fn of_periods(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let time = |row: &Supervision, nanos: Option<f64>| {
        columns::time(nanos).after(if row.is_incomplete() && nanos.is_some() { "?" } else { "" })
    };
    let has_least = any(rows, |budget| budget.min_period_ns.is_some())
        || rows.iter().any(|row| row.early > Some(0));
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("period", 6), true, &|row| time_limit(row, |it| it.period_ns)),
        (Column::new("min_period", 4), has_least, &|row| time_limit(row, |it| it.min_period_ns)),
        (Column::new("mean", 2), true, &|row| time(row, row.periods.and_then(|it| it.mean_ns))),
        (Column::new("shortest", 1), true, &|row| {
            time(row, row.periods.map(|it| it.min_ns as f64))
        }),
        (Column::new("longest", 4), true, &|row| time(row, row.periods.map(|it| it.max_ns as f64))),
        (Column::new("jitter", 3), true, &|row| time(row, row.periods.and_then(|it| it.jitter_ns))),
        (Column::new("early", 7), has_least, &|row| at_least(row, row.early)),
        (Column::new("late", 7), true, &|row| at_least(row, row.late)),
        (Column::new("missing", 5), true, &|row| at_least(row, row.missing)),
    ];
    columns::fill(layout, rows)
}

fn of_ages(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("max_age", 2), true, &|row| time_limit(row, |it| it.max_age_ns)),
        (Column::new("oldest", 3), true, &|row| columns::duration(row.oldest_ns)),
        (Column::new("stale", 4), true, &|row| at_least(row, row.stale)),
        (Column::new("of", 1), true, &|row| known_count(Some(row.supervised_count))),
    ];
    columns::fill(layout, rows)
}

fn any(rows: &[&Supervision], test: fn(&Budget) -> bool) -> bool {
    rows.iter().flat_map(|row| &row.budgets).any(test)
}

fn tolerate(row: &Supervision) -> Cell {
    limit(row, |it| it.of_last.map(|last| format!("{} of {last}", it.tolerated_misses)))
}

fn breaches(row: &Supervision) -> Cell {
    let is_ordered = row.budgets.iter().any(|budget| budget.of_last.is_some());
    if is_ordered { at_least(row, row.breaches) } else { known_count(row.breaches) }
}

/// One part of the budget, if all that the row had agree on it.
pub fn limit(row: &Supervision, part: impl Fn(&Budget) -> Option<String>) -> Cell {
    let mut parts = row.budgets.iter().map(part);
    Cell::text(match parts.next() {
        None => "unknown".into(),
        Some(first) if parts.all(|other| other == first) => first.unwrap_or(ABSENT.into()),
        Some(_) => "mixed".into(),
    })
}

fn time_limit(row: &Supervision, part: fn(&Budget) -> Option<u64>) -> Cell {
    Cell(
        limit(row, |it| part(it).map(spell)).0,
        row.budgets.iter().find_map(part).map(|it| it as f64),
    )
}

fn at_least(row: &Supervision, found: Option<u64>) -> Cell {
    known_count(found).after(if row.is_incomplete() { "?" } else { "" })
}
