//! Chooses and orders a report's rows.

use crate::report::{Identity, Name, Report, Row};
use crate::text;
use clap::{Args, ValueEnum};
use rangekeeper_core::rules::pattern;

/// Which rows to keep.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Selection")]
pub struct Patterns {
    /// Use only rows with this name, or kernels with this symbol; * and ? are wildcards. May be repeated
    #[arg(long = "name", value_name = "PATTERN")]
    names: Vec<String>,
    /// Use only rows of this domain; '' is the default domain. May be repeated
    #[arg(long = "domain", value_name = "PATTERN")]
    domains: Vec<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Selection")]
pub struct Selection {
    #[command(flatten)]
    pub rows: Patterns,
    /// Order rows by this figure, the greatest first, or by name
    #[arg(long, value_enum, default_value_t = Sort::Total, value_name = "KEY")]
    pub sort: Sort,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Sort {
    #[default]
    Total,
    #[value(name = "self")]
    SelfTime,
    Gpu,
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
        let warnings = self.rows.apply(report);
        report.sort(|row| self.sort.key(row));
        warnings
    }
}

impl Patterns {
    /// As on the command line, if there are any.
    pub fn spelled(&self) -> Option<String> {
        let names = self.names.iter().map(|name| format!("--name '{name}'"));
        let all: Vec<_> =
            names.chain(self.domains.iter().map(|it| format!("--domain '{it}'"))).collect();
        (!all.is_empty()).then(|| text::printable(&all.join(" ")))
    }

    /// For names, and for domains.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.domains.is_empty()
    }

    pub fn filters(&self) -> [Filter; 2] {
        [Filter::new("--name", &self.names), Filter::new("--domain", &self.domains)]
    }

    /// Returns a warning for each filter that matched nothing.
    pub fn apply(&self, report: &mut Report) -> Vec<String> {
        let [mut names, mut domains] = self.filters();
        // Both filters see every row, so that each knows whether it matched any.
        let mut keeps = |id: &Identity, aliases: &[Name]| {
            names.admits(&id.name, aliases) & domains.admits(&id.domain, &[])
        };
        report.ranges.retain(|row| keeps(&row.id, &[]));
        report.gpu.retain(|row| keeps(&row.id, &row.aliases));
        for rows in [&mut report.marks, &mut report.counters, &mut report.triggers] {
            rows.retain(|row| keeps(&row.id, &[]));
        }
        for node in &mut report.calls.nodes {
            node.is_chosen = keeps(&node.id, &[]);
        }
        report.chains.retain(|it| names.admits(&it.id.name, &[]) & domains.admits_any(&it.domains));

        let mut warnings: Vec<_> = names.unmatched().chain(domains.unmatched()).collect();
        let has_both = !self.names.is_empty() && !self.domains.is_empty();
        let is_empty = report.rows().next().is_none() && report.chains.is_empty();
        if is_empty && warnings.is_empty() && has_both {
            warnings.push("--name together with --domain matches nothing".into());
        }
        warnings
    }
}

impl Sort {
    /// Values of different marks and counters do not compare, so only their counts order them.
    fn key(self, row: Row<'_>) -> Option<u64> {
        match (self, row) {
            (Self::SelfTime, Row::Range(range)) => Some(range.self_ns),
            (Self::Gpu, Row::Range(range)) => Some(range.gpu_ns),
            (Self::Total | Self::SelfTime | Self::Gpu, _) => Some(row.durations()?.total_ns),
            (Self::Count, Row::Gpu(work)) => Some(work.launches),
            (Self::Count, _) => Some(row.count()),
            // Floats that are not negative order as their bits do.
            (Self::Mean, _) => row.durations()?.mean_ns.map(f64::to_bits),
            (Self::Min, _) => row.durations()?.min_ns,
            (Self::P50, _) => row.durations()?.p50_ns,
            (Self::P90, _) => row.durations()?.p90_ns,
            (Self::P99, _) => row.durations()?.p99_ns,
            (Self::Max, _) => row.durations()?.max_ns,
            (Self::Name, _) => None,
        }
    }
}

/// The patterns of one option, each with whether it has matched.
pub struct Filter {
    option: &'static str,
    patterns: Vec<(String, bool)>,
}

impl Filter {
    pub fn new(option: &'static str, patterns: &[String]) -> Self {
        Self { option, patterns: patterns.iter().map(|p| (p.clone(), false)).collect() }
    }

    pub fn admits(&mut self, name: &Name, aliases: &[Name]) -> bool {
        self.admits_any(aliases) | self.admits_any(std::slice::from_ref(name))
    }

    pub fn admits_any(&mut self, names: &[Name]) -> bool {
        let mut admitted = self.patterns.is_empty();
        for (pattern, matched) in &mut self.patterns {
            if names.iter().any(|name| pattern::matches(pattern.as_bytes(), name.text().as_bytes()))
            {
                (*matched, admitted) = (true, true);
            }
        }
        admitted
    }

    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        self.patterns.iter().filter(|(_, matched)| !matched).map(|(pattern, _)| {
            format!("{} '{}' matches nothing", self.option, text::printable(&pattern.to_string()))
        })
    }
}
