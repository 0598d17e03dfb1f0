//! The rows of a run that have one name. A budget that is set late opens a second row for a name, and
//! folding gives one name to many.

use super::Run;
use indexmap::IndexMap;
use rangekeeper_core::frame::records::space;
use std::collections::HashMap;

/// A row's kind, domain and category.
pub(super) type Key = (u8, u16, u16);

/// Names and their rows, both in the order in which they first came.
pub(super) type ByName<'a> = IndexMap<(Key, &'a [u8]), Vec<u16>>;

/// A row that shares its name with no other is in neither map.
#[derive(Clone, Default)]
pub struct Namesakes {
    first_rows: HashMap<u16, u16>,
    /// By the first row of a name, the others.
    others: HashMap<u16, Vec<u16>>,
}

/// The rows that the log describes. `name_of` takes a row and its logged name, and may leave it out.
pub(super) fn by_name<'a>(
    run: &'a Run,
    name_of: impl Fn(u16, &'a [u8]) -> Option<&'a [u8]>,
) -> ByName<'a> {
    let mut names = ByName::new();
    for (id, row) in run.rows.iter() {
        if let Some((it, text)) = row.description.zip(run.texts.get(space::ROW, id))
            && let Some(name) = name_of(id, &text.bytes)
        {
            names.entry(((it.kind, it.domain, it.category), name)).or_default().push(id);
        }
    }
    names
}

impl Namesakes {
    pub(super) fn new(run: &Run) -> Self {
        let mut all = Self::default();
        let names = by_name(run, |row, own| Some(run.folds().get(row).map_or(own, |it| &it.name)));
        for mut rows in names.into_values().filter(|rows| rows.len() > 1) {
            let first_row = rows.remove(0);
            all.first_rows.extend(rows.iter().map(|row| (*row, first_row)));
            all.others.insert(first_row, rows);
        }
        all
    }

    pub(super) fn first_row(&self, row: u16) -> u16 {
        self.first_rows.get(&row).copied().unwrap_or(row)
    }

    /// The row itself is among them.
    pub(super) fn of(&self, row: u16) -> impl Iterator<Item = u16> {
        let first = self.first_row(row);
        [first].into_iter().chain(self.others.get(&first).into_iter().flatten().copied())
    }
}
