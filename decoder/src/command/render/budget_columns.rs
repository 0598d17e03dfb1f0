//! The columns of the tables of budgets, of values and of periods.

use super::columns::{self, Cells, Layout};
use super::grid::Column;
use crate::command::config::duration::spell;
use crate::command::units::{self, ABSENT};
use crate::report::{Budget, Supervision};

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

pub fn has_period(row: &Supervision) -> bool {
    row.periods.is_some()
        || row.missing.max(row.late).max(row.early) > Some(0)
        || row.budgets.iter().any(|budget| budget.limits().limits_starts())
}

pub fn of_durations(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let tolerates = any(rows, |budget| budget.of_last.is_some());
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("min", 4), any(rows, |it| it.min_ns.is_some()), &|row| {
            limit(row, |it| it.min_ns.map(spell))
        }),
        (Column::new("max", 6), true, &|row| limit(row, |it| it.max_ns.map(spell))),
        (Column::new("headroom", 5), true, &|row| {
            row.headroom_ns.map_or(ABSENT.into(), units::signed)
        }),
        (Column::new("misses", 7), true, &|row| count(row.misses)),
        (Column::new("of", 2), true, &|row| units::count(row.judged_count)),
        (Column::new("tolerate", 1), tolerates, &tolerate),
        (Column::new("breaches", 3), tolerates, &breaches),
        (Column::new("stalls", 4), true, &|row| count(row.stalls)),
    ];
    columns::fill(layout, rows)
}

pub fn of_values(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let tolerates = any(rows, |budget| budget.of_last.is_some());
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("min", 5), true, &|row| limit(row, |it| Some(units::exact(it.min_value?.0)))),
        (Column::new("max", 6), true, &|row| limit(row, |it| Some(units::exact(it.max_value?.0)))),
        (Column::new("below", 2), true, &|row| count(row.underruns)),
        (Column::new("above", 2), true, &|row| count(row.overruns)),
        (Column::new("misses", 7), true, &|row| count(row.misses)),
        (Column::new("of", 4), true, &|row| units::count(row.judged_count)),
        (Column::new("tolerate", 1), tolerates, &tolerate),
        (Column::new("breaches", 3), tolerates, &breaches),
    ];
    columns::fill(layout, rows)
}

pub fn of_periods(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let time = |row: &Supervision, nanos: Option<f64>| {
        let sign = if row.is_incomplete() { "?" } else { "" };
        nanos.map_or(ABSENT.into(), |nanos| format!("{sign}{}", units::duration(nanos)))
    };
    let has_least = any(rows, |budget| budget.min_period_ns.is_some())
        || rows.iter().any(|row| row.early > Some(0));
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("period", 6), true, &|row| limit(row, |it| it.period_ns.map(spell))),
        (Column::new("min_period", 4), has_least, &|row| {
            limit(row, |it| it.min_period_ns.map(spell))
        }),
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

pub fn of_ages(rows: &[&Supervision]) -> (Vec<Column>, Vec<Cells>) {
    let layout: &Layout<'_, Supervision> = &[
        (Column::new("max_age", 2), true, &|row| limit(row, |it| it.max_age_ns.map(spell))),
        (Column::new("oldest", 3), true, &|row| row.oldest_ns.map_or(ABSENT.into(), units::nanos)),
        (Column::new("stale", 4), true, &|row| at_least(row, row.stale)),
        (Column::new("of", 1), true, &|row| units::count(row.supervised_count)),
    ];
    columns::fill(layout, rows)
}

fn any(rows: &[&Supervision], test: fn(&Budget) -> bool) -> bool {
    rows.iter().flat_map(|row| &row.budgets).any(test)
}

fn tolerate(row: &Supervision) -> String {
    limit(row, |it| it.of_last.map(|last| format!("{} of {last}", it.tolerated_misses)))
}

fn breaches(row: &Supervision) -> String {
    let is_ordered = row.budgets.iter().any(|budget| budget.of_last.is_some());
    if is_ordered { at_least(row, row.breaches) } else { count(row.breaches) }
}

/// One part of the budget, if all that the row had agree on it.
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
