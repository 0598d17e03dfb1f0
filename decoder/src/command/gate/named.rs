//! Periods and streaks are those of a name, whatever categories and kinds its rows have.

use super::{Entry, Matched};
use crate::report::{Budget, Identity, Row};
use indexmap::IndexMap;

/// The rows of one name that have one entry.
pub struct Named<'a> {
    pub entry: &'a Entry,
    pub budget: Budget,
    /// Ranges come before marks and counters.
    pub rows: Vec<Row<'a>>,
    /// Theirs among the report's rows.
    pub places: Vec<usize>,
}

/// In the order of their first rows.
pub fn group<'a>(matched: &Matched<'a>) -> Vec<Named<'a>> {
    let ids = Vec::from_iter(matched.iter().map(|(row, _)| row.logged_id()));
    let mut all = IndexMap::new();
    for (place, (row, found)) in matched.iter().enumerate() {
        let entries = [found.for_budget, found.for_values].into_iter().flatten();
        for (entry, budget) in entries.filter_map(|entry| Some((entry, entry.budget?))) {
            let new = || Named { entry, budget, rows: Vec::new(), places: Vec::new() };
            let named = all.entry((ids[place].whole_name(), &entry.subject)).or_insert_with(new);
            named.rows.push(*row);
            named.places.push(place);
        }
    }
    all.into_values().filter(|named| named.rows.iter().any(|row| row.count() > 0)).collect()
}

impl Named<'_> {
    /// The places of the rows whose instances are the starts of a period. A range's count, and not a mark's beside it.
    pub fn starting(&self) -> Vec<usize> {
        let is_instant = self.rows[0].id().kind.is_instant();
        let rows = self.rows.iter().zip(&self.places).filter(|_| self.budget.period_ns.is_some());
        rows.filter(|(row, _)| row.id().kind.is_instant() == is_instant)
            .map(|(_, place)| *place)
            .collect()
    }

    pub fn id(&self) -> Identity {
        Identity::of_all(self.rows[0].id(), self.rows.iter().map(|row| row.id()))
    }
}
