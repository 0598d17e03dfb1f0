//! Chooses the incidents to show, holding little more than that many at a time.

use super::catalog::Catalog;
use super::{Alarm, Head};
use crate::command::select::{Filter, Patterns};
use crate::report::Identity;
use clap::{Args, ValueEnum};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

#[derive(Args)]
pub struct Choice {
    #[command(flatten)]
    rows: Patterns,
    /// Show only incidents of this kind. May be repeated
    #[arg(long = "alarm", value_enum, value_name = "KIND")]
    alarms: Vec<Alarm>,
    /// Which come first
    #[arg(long, value_enum, default_value_t = Order::Worst, value_name = "ORDER")]
    sort: Order,
    /// Show no more than this many
    #[arg(short = 'n', long, default_value = "5", value_name = "N")]
    limit: NonZeroUsize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// What never ended, then those that passed their limit by the greatest factor
    Worst,
    /// The earliest
    Time,
    /// The latest
    Latest,
}

/// Admits incidents by the names of their rows.
pub(super) struct NameFilter<'a> {
    catalog: &'a Catalog<'a>,
    filters: [Filter; 2],
    admits_all: bool,
    /// By run and row.
    admitted: HashMap<(u64, u16), bool>,
}

pub(super) struct Chooser<'a> {
    choice: &'a Choice,
    filter: NameFilter<'a>,
    chosen: Vec<Head<'a>>,
    left_out: BTreeMap<Alarm, u64>,
}

impl Choice {
    /// So many of the worst, among the rows that a report's selection keeps.
    pub fn worst(limit: NonZeroUsize, rows: &Patterns) -> Self {
        Self { rows: rows.clone(), alarms: Vec::new(), sort: Order::Worst, limit }
    }

    pub(super) fn chooser<'a>(&'a self, catalog: &'a Catalog<'a>) -> Chooser<'a> {
        let filter = NameFilter::new(&self.rows, catalog);
        Chooser { choice: self, filter, chosen: Vec::new(), left_out: BTreeMap::new() }
    }
}

impl<'a> NameFilter<'a> {
    pub fn new(patterns: &Patterns, catalog: &'a Catalog<'a>) -> Self {
        Self {
            catalog,
            filters: patterns.filters(),
            admits_all: patterns.is_empty(),
            admitted: HashMap::new(),
        }
    }

    pub fn admits(&mut self, head: &Head<'_>) -> bool {
        let [names, domains] = &mut self.filters;
        if head.alarm == Alarm::End {
            return self.admits_all;
        }
        *self.admitted.entry((head.header.run, head.record.row)).or_insert_with(|| {
            let id = Identity::of_any(head.run.decoded, head.record.row);
            let spellings = self.catalog.spellings(&id);
            let shown =
                Identity { name: spellings.first().unwrap_or(&id.name).clone(), ..id.clone() };
            (names.admits(&id.name, &[]) | names.admits_row(&shown, &spellings))
                & domains.admits_domain(&id.domain)
        })
    }
}

impl<'a> Chooser<'a> {
    pub fn offer(&mut self, head: Head<'a>) {
        let is_named = self.filter.admits(&head);
        if is_named && (self.choice.alarms.is_empty() || self.choice.alarms.contains(&head.alarm)) {
            self.chosen.push(head);
        }
        if self.chosen.len() / 2 >= self.choice.limit.get() {
            self.prune();
        }
    }

    /// Those chosen, those that the limit left out, and a warning for each filter that matched none.
    pub fn finish(mut self) -> (Vec<Head<'a>>, BTreeMap<Alarm, u64>, Vec<String>) {
        self.prune();
        let warnings = self.filter.filters.iter().flat_map(Filter::unmatched).collect();
        (self.chosen, self.left_out, warnings)
    }

    fn prune(&mut self) {
        match self.choice.sort {
            Order::Worst => self.chosen.sort_by_key(|head| (head.mildness(), head.place())),
            Order::Time => self.chosen.sort_by_key(Head::place),
            Order::Latest => self.chosen.sort_by_key(|head| Reverse(head.place())),
        }
        for head in self.chosen.drain(self.choice.limit.get().min(self.chosen.len())..) {
            *self.left_out.entry(head.alarm).or_default() += 1;
        }
    }
}
