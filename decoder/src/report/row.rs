//! Any row of a report, and which of them each row of a run went into.

use super::{Durations, GpuWork, Identity, Name, Range, Report, Series, Supervision};
use crate::decode::{Figures, Log, RowMap, Window};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Range(&'a Range),
    Gpu(&'a GpuWork),
    Series(&'a Series),
}

impl<'a> Row<'a> {
    pub fn id(self) -> &'a Identity {
        match self {
            Self::Range(range) => &range.id,
            Self::Gpu(work) => &work.id,
            Self::Series(series) => &series.id,
        }
    }

    /// With a kernel under its symbol, as the log has it.
    pub fn logged_id(self) -> Identity {
        Identity { name: self.logged_name().clone(), ..self.id().clone() }
    }

    pub fn logged_name(self) -> &'a Name {
        if let Self::Gpu(work) = self { &work.symbol } else { &self.id().name }
    }

    pub fn supervision(self) -> &'a Supervision {
        match self {
            Self::Range(range) => &range.supervision,
            Self::Gpu(work) => &work.supervision,
            Self::Series(series) => &series.supervision,
        }
    }

    /// For a column. A mark or a counter has none unless its values have a limit.
    pub fn misses(self) -> Option<u64> {
        let found = self.supervision();
        found.misses.filter(|_| self.durations().is_some() || found.can_miss())
    }

    pub fn durations(self) -> Option<&'a Durations> {
        match self {
            Self::Range(range) => Some(&range.durations),
            Self::Gpu(work) => Some(&work.durations),
            Self::Series(_) => None,
        }
    }

    /// Its totals, in the form of a window's.
    pub fn figures(self) -> Figures {
        let times = self.durations().map(|all| all.times.clone()).unwrap_or_default();
        let values = if let Self::Series(series) = self { series.values } else { <_>::default() };
        Figures { times, values, ..Figures::default() }
    }

    pub fn count(self) -> u64 {
        match self {
            Self::Series(series) => series.count,
            _ => self.durations().map_or(0, |durations| durations.count),
        }
    }
}

impl Report {
    /// Ranges, GPU work, marks, counters and triggers.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let series = self.marks.iter().chain(&self.counters).chain(&self.triggers);
        let timed = self.ranges.iter().map(Row::Range).chain(self.gpu.iter().map(Row::Gpu));
        timed.chain(series.map(Row::Series))
    }

    /// Orders each kind of row by `key`, the greatest first, and then by name.
    pub fn sort(&mut self, key: impl Fn(Row<'_>) -> Option<u64>) {
        let order = |a: Row<'_>, b: Row<'_>| {
            let [first, second] = [a.id(), b.id()].map(|id| (&id.domain, &id.name, &id.category));
            key(b).cmp(&key(a)).then_with(|| first.cmp(&second))
        };
        self.ranges.sort_by(|a, b| order(Row::Range(a), Row::Range(b)));
        self.gpu.sort_by(|a, b| order(Row::Gpu(a), Row::Gpu(b)));
        for rows in [&mut self.marks, &mut self.counters, &mut self.triggers] {
            rows.sort_by(|a, b| order(Row::Series(a), Row::Series(b)));
        }
    }
}

/// By run and row: a place among [`Report::rows`].
pub struct Places(HashMap<u64, RowMap<usize>>);

impl Places {
    /// `report` is that of `log`. What it has filtered out has no place.
    pub fn new(log: &Log, report: &Report) -> Self {
        let places: BTreeMap<_, _> = report.rows().map(Row::logged_id).zip(0..).collect();
        let of_run = |summary: &super::RunSummary| {
            let (run, mut rows) = (&log.runs[&summary.id.0], RowMap::default());
            for (row, _) in run.rows.iter() {
                let id = Identity::new(run, row);
                let id = id.map(|id| id.merged(&summary.part, report.grouping.merge_categories));
                if let Some(place) = id.and_then(|id| places.get(&id)) {
                    *rows.entry(row) = *place;
                }
            }
            (summary.id.0, rows)
        };
        Self(report.runs.iter().map(of_run).collect())
    }

    pub fn of_row(&self, run: u64, row: u16) -> Option<usize> {
        self.0.get(&run)?.get(row).copied()
    }

    /// The window's figures for the rows that are in the report. Those that share one are merged.
    pub fn of<'a>(&self, window: &'a Window) -> impl Iterator<Item = (usize, Cow<'a, Figures>)> {
        let places = self.0.get(&window.header.run);
        let placed = window.rows().filter_map(|(row, figures)| Some((*places?.get(row)?, figures)));
        let mut all =
            Vec::from_iter(placed.map(|(place, figures)| (place, Cow::Borrowed(figures))));
        all.sort_by_key(|(place, _)| *place);
        all.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            if is_same {
                kept.1.to_mut().merge(&later.1);
            }
            is_same
        });
        all.into_iter()
    }
}
