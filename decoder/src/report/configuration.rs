//! The configuration in force, from a run's records or from a compiled file.

use super::Name;
use crate::{decode, text};
use rangekeeper_core::frame::records::space;
use rangekeeper_core::model::{self, Settings, scope};
use rangekeeper_core::rules::blob::{Blob, Entry};
use serde::Serialize;

/// A setting that was left at its default is `None`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Configuration {
    /// That of the compiled file. Budgets that were set by calls have none.
    pub checksum: Option<String>,
    pub window_ns: Option<u64>,
    pub startup_ns: Option<u64>,
    pub poll_gap_ns: Option<u64>,
    /// Whether the run began with recording on.
    pub recording: bool,
    pub kernels: Kernels,
    pub rules: Vec<Rule>,
}

/// Which launches are timed.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Kernels {
    pub names: Vec<String>,
    pub skip: Option<u64>,
    pub one_in: Option<u64>,
    pub at_most: Option<u64>,
    pub wait_for_profiler_start: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Rule {
    #[serde(flatten)]
    pub subject: Subject,
    /// `None` if what it names is left out of the log.
    pub budget: Option<Budget>,
}

/// The rows that a rule is for.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Subject {
    pub gpu: bool,
    /// `None` for any.
    pub domain: Option<Name>,
    pub name: Name,
    pub pattern: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Budget {
    pub max_ns: Option<u64>,
    pub min_ns: Option<u64>,
    pub period_ns: Option<u64>,
    pub tolerance_ns: Option<u64>,
    pub tolerated_misses: u8,
    pub of_last: Option<u8>,
}

fn set(value: u64) -> Option<u64> {
    (value != 0).then_some(value)
}

impl Configuration {
    pub fn of_blob(blob: &Blob<'_>) -> Self {
        let rules = blob.entries().map(|entry| Rule::of_entry(&entry));
        Self::new(Some(blob.checksum), &blob.head.settings, blob.head.kernels, rules.collect())
    }

    pub(super) fn of_run(run: &decode::Run) -> Option<Self> {
        let rules: Vec<_> = run.rules.values().map(|it| Rule::of_run(run, it)).collect();
        let Some(model::Configuration { checksum, kernels, settings }) = run.configuration else {
            return (!rules.is_empty()).then(|| Self::new(None, &Settings::default(), b"", rules));
        };
        let kernels = Name::optional(run, "text", space::STRING, kernels);
        Some(Self::new(Some(checksum), &settings, &kernels.bytes(), rules))
    }

    fn new(checksum: Option<u32>, settings: &Settings, kernels: &[u8], rules: Vec<Rule>) -> Self {
        Self {
            checksum: checksum.map(|checksum| format!("{checksum:08x}")),
            window_ns: set(settings.window_ns),
            startup_ns: set(settings.startup_ns),
            poll_gap_ns: set(settings.poll_gap_ns),
            recording: !settings.starts_off,
            kernels: Kernels {
                names: text::from_bytes(kernels).split_terminator(',').map(Into::into).collect(),
                skip: set(settings.skip),
                one_in: set(settings.one_in),
                at_most: set(settings.at_most),
                wait_for_profiler_start: settings.waits_for_profiler,
            },
            rules,
        }
    }
}

impl Rule {
    pub fn of_entry(entry: &Entry<'_>) -> Self {
        let names = [entry.domain, entry.name].map(|text| Name::Known(text.into()));
        Self::new(entry.scope, names, entry.is_pattern, &entry.budget)
    }

    pub(super) fn of_run(run: &decode::Run, rule: &model::Rule) -> Self {
        let domain = Name::optional(run, "domain", space::DOMAIN, rule.domain);
        let name = Name::optional(run, "text", space::STRING, rule.name);
        Self::new(rule.scope, [domain, name], rule.is_pattern, &rule.budget)
    }

    fn new(scope: u8, [domain, name]: [Name; 2], pattern: bool, budget: &model::Budget) -> Self {
        let (gpu, domain) = (scope == scope::GPU, (scope == scope::DOMAIN).then_some(domain));
        let budget = (!budget.is_ignored).then(|| Budget::new(budget));
        Self { subject: Subject { gpu, domain, name, pattern }, budget }
    }
}

impl Budget {
    pub(super) fn new(budget: &model::Budget) -> Self {
        Self {
            max_ns: set(budget.max_ns),
            min_ns: set(budget.min_ns),
            period_ns: set(budget.period_ns),
            tolerance_ns: (budget.period_ns != 0).then_some(budget.tolerance_ns),
            tolerated_misses: budget.tolerated,
            of_last: (budget.tolerated != 0).then_some(budget.of_last),
        }
    }

    /// An entry without any only says where an id is.
    pub fn has_limits(&self) -> bool {
        self.max_ns.or(self.min_ns).or(self.period_ns).is_some()
    }

    /// The period and its tolerance.
    pub(crate) fn longest_gap_ns(&self) -> Option<u64> {
        Some(self.period_ns?.saturating_add(self.tolerance_ns.unwrap_or(0)))
    }
}
