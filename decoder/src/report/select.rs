//! Chooses and orders a report's rows.

use super::identity::{Identity, Name};
use super::{Range, Report, Series};
use crate::text;
use clap::{Args, ValueEnum};
use std::cmp::Ordering;
use wildmatch::WildMatch;

#[derive(Args)]
pub struct Selection {
    /// Show only rows with this name; * and ? are wildcards. May be repeated
    #[arg(long = "name", value_name = "PATTERN")]
    names: Vec<String>,
    /// Show only rows of this domain; '' is the default domain. May be repeated
    #[arg(long = "domain", value_name = "PATTERN")]
    domains: Vec<String>,
    /// Order rows by this figure, the greatest first, or by name
    #[arg(long, value_enum, default_value_t = Sort::Total, value_name = "KEY")]
    pub sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Sort {
    Total,
    #[value(name = "self")]
    SelfTime,
    Count,
    Mean,
    Min,
    P50,
    P90,
    P99,
    Max,
    Name,
}

impl Selection {
    /// Returns a warning for each filter that matched nothing.
    pub fn apply(&self, report: &mut Report) -> Vec<String> {
        let mut names = Filter::new("--name", &self.names);
        let mut domains = Filter::new("--domain", &self.domains);
        // Both filters see every row, so that each knows whether it matched any.
        let mut keeps = |id: &Identity| names.admits(&id.name) & domains.admits(&id.domain);
        report.ranges.retain(|row| keeps(&row.id));
        report.ranges.sort_by(|a, b| self.sort.ranges(a, b).then_with(|| by_name(&a.id, &b.id)));
        for rows in [&mut report.marks, &mut report.counters] {
            rows.retain(|row| keeps(&row.id));
            rows.sort_by(|a, b| self.sort.series(a, b).then_with(|| by_name(&a.id, &b.id)));
        }

        let mut warnings: Vec<_> = names.unmatched().chain(domains.unmatched()).collect();
        let rows = report.ranges.len() + report.marks.len() + report.counters.len();
        if rows == 0 && warnings.is_empty() && !report.nothing_recorded {
            warnings.push("--name together with --domain matches nothing".into());
        }
        warnings
    }
}

impl Sort {
    fn ranges(self, a: &Range, b: &Range) -> Ordering {
        let key = |range: &Range| match self {
            Self::Total => Some(range.total_ns),
            Self::SelfTime => Some(range.self_ns),
            Self::Count => Some(range.count),
            // Floats that are not negative order as their bits do.
            Self::Mean => range.mean_ns.map(f64::to_bits),
            Self::Min => Some(range.min_ns),
            Self::P50 => range.p50_ns,
            Self::P90 => range.p90_ns,
            Self::P99 => range.p99_ns,
            Self::Max => Some(range.max_ns),
            Self::Name => None,
        };
        key(b).cmp(&key(a))
    }

    /// Values of different marks and counters do not compare, so only their counts order them.
    fn series(self, a: &Series, b: &Series) -> Ordering {
        if self == Self::Count { b.count.cmp(&a.count) } else { Ordering::Equal }
    }
}

fn by_name(a: &Identity, b: &Identity) -> Ordering {
    (&a.domain, &a.name, &a.category).cmp(&(&b.domain, &b.name, &b.category))
}

/// The patterns of one option, each with whether it has matched.
struct Filter {
    option: &'static str,
    patterns: Vec<(WildMatch, bool)>,
}

impl Filter {
    fn new(option: &'static str, patterns: &[String]) -> Self {
        Self { option, patterns: patterns.iter().map(|p| (WildMatch::new(p), false)).collect() }
    }

    fn admits(&mut self, name: &Name) -> bool {
        let name = name.text();
        let mut admitted = self.patterns.is_empty();
        for (_, matched) in self.patterns.iter_mut().filter(|(pattern, _)| pattern.matches(&name)) {
            (*matched, admitted) = (true, true);
        }
        admitted
    }

    fn unmatched(&self) -> impl Iterator<Item = String> {
        self.patterns.iter().filter(|(_, matched)| !matched).map(|(pattern, _)| {
            format!("{} '{}' matches nothing", self.option, text::printable(&pattern.to_string()))
        })
    }
}
