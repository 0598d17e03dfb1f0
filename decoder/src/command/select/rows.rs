//! Chooses and orders a report's rows.

use super::spelling::{self, DEFAULT_DOMAIN};
use crate::report::{Identity, Name, Report, Row};
use crate::text;
use clap::{Args, ValueEnum};
use rangekeeper_core::rules::pattern;

/// Which rows to keep.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Selection")]
pub struct Patterns {
    /// Use only rows with this name, also as a table prints it, or kernels with this symbol; * and ? are wildcards. May be repeated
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

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.domains.is_empty()
    }

    /// For names, and for domains.
    pub fn filters(&self) -> [Filter; 2] {
        [Filter::new("--name", &self.names), Filter::new("--domain", &self.domains)]
    }

    /// Returns a warning for each filter that matched nothing.
    pub fn apply(&self, report: &mut Report) -> Vec<String> {
        let [mut names, mut domains] = self.filters();
        // Both filters see every row, so that each knows whether it matched any.
        let mut listed = spelling::of_gpu_work(&Vec::from_iter(&report.gpu)).0.into_iter();
        report.gpu.retain(|row| {
            let is_listed = names.has_exactly(|| listed.next());
            (names.admits_row(&row.id, &row.aliases) | is_listed)
                & domains.admits_domain(&row.id.domain)
        });
        let mut keeps =
            |id: &Identity| names.admits_row(id, &[]) & domains.admits_domain(&id.domain);
        report.ranges.retain(|row| keeps(&row.id));
        for rows in [&mut report.marks, &mut report.counters, &mut report.triggers] {
            rows.retain(|row| keeps(&row.id));
        }
        for node in &mut report.calls.nodes {
            node.is_chosen = keeps(&node.id);
        }
        report.chains.retain(|it| names.admits_row(&it.id, &[]) & domains.admits_any(&it.domains));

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

    /// A wildcard reaches into the category only in a pattern with its bracket, or `*1` would take `tick [a1]`.
    pub fn admits_row(&mut self, id: &Identity, aliases: &[Name]) -> bool {
        let printed = || {
            [
                spelling::row(id),
                spelling::row(id) + &spelling::style(id.kind),
                spelling::in_part(id),
            ]
        };
        let mut admitted = self.admits(&id.name, aliases) | self.has_exactly(printed);
        for (pattern, matched) in self.patterns.iter_mut().filter(|(it, _)| it.contains('[')) {
            if !id.category.is_empty()
                && printed().iter().any(|it| pattern::matches(pattern.as_bytes(), it.as_bytes()))
            {
                (*matched, admitted) = (true, true);
            }
        }
        admitted
    }

    pub fn admits_domain(&mut self, domain: &Name) -> bool {
        let printed =
            || [if domain.is_empty() { DEFAULT_DOMAIN.into() } else { domain.printable() }];
        self.admits(domain, &[]) | self.has_exactly(printed)
    }

    /// `texts` is called once, if there are patterns.
    fn has_exactly<T: IntoIterator<Item = String>>(&mut self, texts: impl FnOnce() -> T) -> bool {
        let mut has = false;
        for text in (!self.patterns.is_empty()).then(texts).into_iter().flatten() {
            for (_, matched) in self.patterns.iter_mut().filter(|(it, _)| *it == text) {
                (*matched, has) = (true, true);
            }
        }
        has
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
