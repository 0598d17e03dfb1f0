//! The columns of the tables of budgets and of periods.

use super::columns::{self, Cells, Layout};
use super::grid::Column;
use crate::command::config::duration::spell;
use crate::command::units::{self, ABSENT};
use crate::report::{Budget, Supervision};

pub const INCOMPLETE: &str = "Tallies or a new budget left the order of some instances unknown. These \
    counts are lower bounds, and the periods rest on the others. Misses are exact unless a \
    tally spans a new budget.";
pub const MIXED: &str = "The runs have different budgets for this row, and each run's instances were \
    judged by its own. Headroom is the least of any run. --split shows each.";

/// Also a row whose rule the log lacks.
pub fn limits_duration(row: &Supervision) -> bool {
    let has_limit = |budget: &Budget| budget.max_ns.or(budget.min_ns).is_some();
    row.misses.is_some() && (row.budgets.is_empty() || row.budgets.iter().any(has_limit))
}

pub fn has_period(row: &Supervision) -> bool {
    row.periods.is_some()
        || row.missing.max(row.late) > Some(0)
        || row.budgets.iter().any(|budget| budget.period_ns.is_some())
}

pub fn of_durations(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let any = |test: fn(&Budget) -> bool| rows.iter().flat_map(|row| &row.budgets).any(test);
    let tolerates = any(|budget| budget.of_last.is_some());
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("min", 4), any(|it| it.min_ns.is_some()), &|row| {
            limit(row, |it| it.min_ns.map(spell))
        }),
        (Column::new("max", 6), true, &|row| limit(row, |it| it.max_ns.map(spell))),
        (Column::new("headroom", 5), true, &|row| {
            row.headroom_ns.map_or(ABSENT.into(), units::signed)
        }),
        (Column::new("misses", 7), true, &|row| count(row.misses)),
        (Column::new("of", 2), true, &|row| units::count(row.supervised_count)),
        (Column::new("tolerate", 1), tolerates, &|row| {
            limit(row, |it| it.of_last.map(|last| format!("{} of {last}", it.tolerated_misses)))
        }),
        (Column::new("breaches", 3), tolerates, &|row| {
            let is_ordered = row.budgets.iter().any(|budget| budget.of_last.is_some());
            if is_ordered { at_least(row, row.breaches) } else { count(row.breaches) }
        }),
        (Column::new("stalls", 4), true, &|row| count(row.stalls)),
    ];
    columns::fill(layout, rows)
}

pub fn of_periods(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let time = |row: &Supervision, nanos: Option<f64>| {
        let sign = if row.is_incomplete() { "?" } else { "" };
        nanos.map_or(ABSENT.into(), |nanos| format!("{sign}{}", units::duration(nanos)))
    };
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("period", 6), true, &|row| limit(row, |it| it.period_ns.map(spell))),
        (Column::new("mean", 2), true, &|row| time(row, row.periods.and_then(|it| it.mean_ns))),
        (Column::new("shortest", 1), true, &|row| {
            time(row, row.periods.map(|it| it.min_ns as f64))
        }),
        (Column::new("longest", 4), true, &|row| time(row, row.periods.map(|it| it.max_ns as f64))),
        (Column::new("jitter", 3), true, &|row| time(row, row.periods.and_then(|it| it.jitter_ns))),
        (Column::new("late", 7), true, &|row| at_least(row, row.late)),
        (Column::new("missing", 5), true, &|row| at_least(row, row.missing)),
    ];
    columns::fill(layout, rows)
}

/// One part of the budget, if all the runs agree on it.
fn limit(row: &Supervision, part: fn(&Budget) -> Option<String>) -> String {
    let mut parts = row.budgets.iter().map(part);
    match parts.next() {
        None => "unknown".into(),
        Some(first) if parts.all(|other| other == first) => first.unwrap_or(ABSENT.into()),
        Some(_) => "mixed".into(),
    }
}

fn count(count: Option<u64>) -> String {
    count.map_or(ABSENT.into(), units::count)
}

fn at_least(row: &Supervision, found: Option<u64>) -> String {
    format!("{}{}", if row.is_incomplete() { "?" } else { "" }, count(found))
}
