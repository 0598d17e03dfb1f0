//! Chooses the incidents to show, holding little more than that many at a time.

use super::head::{Alarm, Head};
use super::rows::Rows;
use crate::report::{Filter, Identity};
use clap::{Args, ValueEnum};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

#[derive(Args)]
pub struct Choice {
    /// Show only incidents of rows with this name; * and ? are wildcards. May be repeated
    #[arg(long = "name", value_name = "PATTERN")]
    names: Vec<String>,
    /// Show only incidents in this domain; '' is the default domain. May be repeated
    #[arg(long = "domain", value_name = "PATTERN")]
    domains: Vec<String>,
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

pub(super) struct Chooser<'a> {
    choice: &'a Choice,
    rows: &'a Rows<'a>,
    filters: [Filter; 2],
    /// Whether the filters admit each run's row.
    verdicts: HashMap<(u64, u16), bool>,
    chosen: Vec<Head<'a>>,
    left_out: BTreeMap<Alarm, u64>,
}

impl Choice {
    pub(super) fn chooser<'a>(&'a self, rows: &'a Rows<'a>) -> Chooser<'a> {
        let filters = [Filter::new("--name", &self.names), Filter::new("--domain", &self.domains)];
        let (verdicts, chosen, left_out) = Default::default();
        Chooser { choice: self, rows, filters, verdicts, chosen, left_out }
    }
}

impl<'a> Chooser<'a> {
    pub fn offer(&mut self, head: Head<'a>) {
        let [names, domains] = &mut self.filters;
        let is_named =
            *self.verdicts.entry((head.header.run, head.record.row)).or_insert_with(|| {
                let id = Identity::of_any(head.run.summary.id, head.run.decoded, head.record.row);
                names.admits(&id.name, &self.rows.spellings(&id)) & domains.admits(&id.domain, &[])
            });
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
        (self.chosen, self.left_out, self.filters.iter().flat_map(Filter::unmatched).collect())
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
