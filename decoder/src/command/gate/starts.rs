//! What one run shows of the starts of one name. Each of its rows has only those that fell to it.

use super::named::Named;
use crate::decode::{Log, RowState, Run};
use crate::report::Places;
use rangekeeper_core::model::{Budget, Findings, Timing};
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
pub struct Starts {
    /// The finished instances that count as starts, and those of them whose starts the target timed.
    pub count: u64,
    pub measured: u64,
    pub periods: Timing,
    /// It has fewer periods than it had starts to make.
    pub lacks_periods: bool,
    pub found: Findings,
    /// Those that the target had for them.
    pub budgets: Vec<Budget>,
    /// From the last start to the end of the log. Unless the target has said so, it is the time since the
    /// last window in which an instance finished, which may be less.
    pub last_gap_ns: u64,
    /// One of the starts that were found missing is that which never came.
    pub ends_overdue: bool,
    pub ends_in_order: bool,
}

/// For each name, the runs in which it started. There are none unless its entry limits starts.
pub fn of(names: &[Named<'_>], log: &Log, places: &Places) -> Vec<Vec<Starts>> {
    let mut numbers = HashMap::new();
    for (number, named) in names.iter().enumerate() {
        let own = named.places.iter().filter(|_| named.budget.limits().limits_starts());
        numbers.extend(own.map(|place| (*place, number)));
    }
    let mut all = Vec::from_iter(names.iter().map(|_| Vec::new()));
    for run in log.runs.values() {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (id, _) in run.rows.iter() {
            if let Some(number) = places.of_row(run.id, id).and_then(|place| numbers.get(&place)) {
                by_name.entry(*number).or_default().push(id);
            }
        }
        by_name.into_iter().for_each(|(number, ids)| all[number].extend(Starts::new(run, &ids)));
    }
    all
}

impl Starts {
    /// `ids` are the name's rows in this run.
    fn new(run: &Run, ids: &[u16]) -> Option<Self> {
        let mut rows = Vec::from_iter(ids.iter().filter_map(|id| run.rows.get(*id)));
        let age_ns = ids.iter().flat_map(|id| run.open_ages_ns(*id)).min();
        // Once a range has started, marks and counters of its name do not count.
        let has_range = age_ns.is_some() || rows.iter().any(|row| row.timing().is_some());
        let counts = |row: &RowState| !has_range || row.values().is_none();
        // Earlier targets logged no timeouts and no overdue times, and judged a mark apart from its range.
        let is_earlier = run.timeouts.get().is_none();
        rows.retain(|row| counts(row) || !is_earlier);

        let (mut all, mut timed) = (Self::default(), 0_u64);
        let mut active_ns = run.calendar.opened_ns();
        for row in &rows {
            let budget = run.rules.get(&row.rule).map(|rule| rule.budget);
            let budget = budget.filter(|it| it.limits_starts() && row.findings().is_some());
            all.budgets.extend(budget);
            all.found.merge(row.findings().unwrap_or(&Findings::EMPTY));
            all.periods.merge(row.periods());
            if counts(row) {
                all.count = all.count.saturating_add(row.count());
                all.measured = all.measured.saturating_add(budget.map_or(0, |_| row.count()));
                timed = timed.saturating_add(row.periods().count);
                active_ns = active_ns.max(row.activity.last_ns);
            }
        }
        all.lacks_periods = all.count > timed.saturating_add(1);

        // A row does not say at once that the next start has come, if that fell to another.
        let overdue = rows.iter().filter_map(|row| row.overdue());
        let overdue = overdue.filter(|it| it.seen_ns >= active_ns).map(|it| it.last_start_ns).max();
        let silence_ns = run.calendar.closed_ns().saturating_sub(overdue.unwrap_or(active_ns));
        all.last_gap_ns = silence_ns.min(age_ns.unwrap_or(u64::MAX));
        all.ends_in_order = run.ends_in_order();
        all.ends_overdue = (overdue.is_some() && all.last_gap_ns == silence_ns)
            || (is_earlier && all.ends_in_order && all.found.missing > all.found.late);
        (all.count > 0 || age_ns.is_some() || overdue.is_some() || all.found.missing > 0)
            .then_some(all)
    }

    /// The starts that were found missing before the last gap.
    pub fn missing_before(&self) -> u64 {
        self.found.missing.saturating_sub(self.ends_overdue.into())
    }
}
