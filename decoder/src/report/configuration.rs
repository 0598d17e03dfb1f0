//! The configuration in force, from a run's records or from a compiled file.

use super::budget::set;
use super::{Budget, Name};
use crate::decode::chain::Chain;
use crate::{decode, text};
use rangekeeper_core::frame::records::space;
use rangekeeper_core::model::{self, Settings, Timeouts, scope};
use rangekeeper_core::rules::blob::{Blob, Entry};
use rangekeeper_core::rules::{DEFAULT_HOLD, DEFAULT_POLL_GAP, DEFAULT_STARTUP};
use serde::Serialize;

const DEFAULTS: Timeouts = Timeouts {
    startup_ns: DEFAULT_STARTUP.0,
    poll_gap_ns: DEFAULT_POLL_GAP.0,
    hold_ns: DEFAULT_HOLD.0,
};

/// A setting that was left at its default is `None`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Configuration {
    /// That of the compiled file. Budgets that were set by calls have none.
    pub checksum: Option<String>,
    pub window_ns: Option<u64>,
    pub startup_ns: Option<u64>,
    pub poll_gap_ns: Option<u64>,
    pub hold_ns: Option<u64>,
    /// Whether the run began with recording on.
    pub recording: bool,
    pub kernels: Kernels,
    pub rules: Vec<Rule>,
    /// The report's `chains` say the same.
    #[serde(skip)]
    pub chains: Vec<Chain>,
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
    /// It is for their values, and not their times.
    pub value: bool,
    /// Only a file has this: a run logs the rules that it took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<Name>,
}

impl Configuration {
    pub fn of_blob(blob: &Blob<'_>) -> Self {
        let rules = blob.entries().map(|entry| Rule::of_entry(&entry));
        let all =
            Self::new(Some(blob.checksum), &blob.head.settings, blob.head.kernels, rules.collect());
        Self { chains: Chain::all(blob.head.chains), ..all }
    }

    pub(super) fn of_run(run: &decode::Run) -> Option<Self> {
        let rules: Vec<_> = run.rules.values().map(|it| Rule::of_run(run, it)).collect();
        let Some(model::Configuration { checksum, kernels, settings }) = run.configuration else {
            let settings = in_force(run, Settings::default());
            return (!rules.is_empty()).then(|| Self::new(None, &settings, b"", rules));
        };
        let kernels = Name::optional(run, "text", space::STRING, kernels);
        let all = Self::new(Some(checksum), &in_force(run, settings), &kernels.bytes(), rules);
        Some(Self { chains: Chain::of_run(run), ..all })
    }

    fn new(checksum: Option<u32>, settings: &Settings, kernels: &[u8], rules: Vec<Rule>) -> Self {
        Self {
            checksum: checksum.map(|checksum| format!("{checksum:08x}")),
            window_ns: set(settings.window_ns),
            startup_ns: set(settings.startup_ns),
            poll_gap_ns: set(settings.poll_gap_ns),
            hold_ns: set(settings.hold_ns),
            recording: !settings.starts_off,
            kernels: Kernels {
                names: text::from_bytes(kernels).split_terminator(',').map(Into::into).collect(),
                skip: set(settings.skip),
                one_in: set(settings.one_in),
                at_most: set(settings.at_most),
                wait_for_profiler_start: settings.waits_for_profiler,
            },
            rules,
            chains: Vec::new(),
        }
    }
}

/// A call may have set other times than the file did.
fn in_force(run: &decode::Run, settings: Settings) -> Settings {
    let Some(timeouts) = run.timeouts.get() else { return settings };
    let time = |nanos, stated, default| if stated == 0 && nanos == default { 0 } else { nanos };
    Settings {
        startup_ns: time(timeouts.startup_ns, settings.startup_ns, DEFAULTS.startup_ns),
        poll_gap_ns: time(timeouts.poll_gap_ns, settings.poll_gap_ns, DEFAULTS.poll_gap_ns),
        hold_ns: time(timeouts.hold_ns, settings.hold_ns, DEFAULTS.hold_ns),
        ..settings
    }
}

impl Rule {
    pub fn of_entry(entry: &Entry<'_>) -> Self {
        let names = [entry.domain, entry.name].map(|text| Name::Known(text.into()));
        let mut rule = Self::new(entry.scope, names, entry.is_pattern, &entry.budget);
        rule.subject.process = Some(Name::Known(entry.process.into())).filter(|it| !it.is_empty());
        rule
    }

    pub(super) fn of_run(run: &decode::Run, rule: &model::Rule) -> Self {
        let domain = Name::optional(run, "domain", space::DOMAIN, rule.domain);
        let name = Name::optional(run, "text", space::STRING, rule.name);
        Self::new(rule.scope, [domain, name], rule.is_pattern, &rule.budget)
    }

    fn new(scope: u8, [domain, name]: [Name; 2], pattern: bool, budget: &model::Budget) -> Self {
        let (gpu, domain) = (scope == scope::GPU, (scope == scope::DOMAIN).then_some(domain));
        let value = budget.limits_values();
        let budget = (!budget.is_ignored).then(|| Budget::new(budget));
        Self { subject: Subject { gpu, domain, name, pattern, value, process: None }, budget }
    }
}
