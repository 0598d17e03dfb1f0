//! What supervision found in a row. Each run's instances are judged by that run's own budget.

use super::Budget;
use super::figures::{mean_ns, stddev_ns};
use crate::decode;
use indexmap::IndexSet;
use rangekeeper_core::model::{Findings, Timing};
use serde::Serialize;

/// The counts are `None` for a row that had a budget in no run.
#[derive(Default, Serialize)]
pub struct Supervision {
    /// `None` also if the runs' budgets differ, or the log lacks the rule.
    pub budget: Option<Budget>,
    pub budgets_differ: bool,
    /// The instances in those runs in which the row had a budget.
    pub supervised_count: u64,
    pub misses: Option<u64>,
    pub overruns: Option<u64>,
    pub underruns: Option<u64>,
    pub breaches: Option<u64>,
    pub stalls: Option<u64>,
    pub late: Option<u64>,
    pub missing: Option<u64>,
    /// If it is not 0, then `breaches`, `late`, `missing` and `periods` may lack some.
    pub incomplete: Option<u64>,
    /// The least by which an instance, finished or still open, stayed below its `max_ns`.
    pub headroom_ns: Option<i64>,
    pub periods: Option<Periods>,
    /// Each distinct one.
    #[serde(skip)]
    pub budgets: Vec<Budget>,
    #[serde(skip)]
    pub gaps: Gaps,
}

/// What the target's findings may not cover, in any of the runs.
#[derive(Clone, Copy, Default)]
pub struct Gaps {
    /// The row ran for a window or more before it had its budget.
    pub ran_unjudged: bool,
    /// It has fewer periods than it had starts to make.
    pub lacks_periods: bool,
    /// From the last window in which it finished to the end of the log.
    pub last_silence_ns: u64,
}

/// The times from one start to the next.
#[derive(Clone, Copy, Serialize)]
pub struct Periods {
    pub count: u64,
    pub mean_ns: Option<f64>,
    pub min_ns: u64,
    pub max_ns: u64,
    /// Their sample standard deviation.
    pub jitter_ns: Option<f64>,
}

impl Supervision {
    pub fn is_incomplete(&self) -> bool {
        self.incomplete.is_some_and(|times| times > 0)
    }
}

/// What the runs in which a row had a budget add up to.
#[derive(Default)]
pub(super) struct Supervised {
    budgets: IndexSet<Budget>,
    /// Some run's rule is not in the log.
    lacks_a_rule: bool,
    count: u64,
    findings: Option<Findings>,
    headroom_ns: Option<i64>,
    periods: Timing,
    gaps: Gaps,
}

impl Supervised {
    pub fn add(&mut self, run: &decode::Run, id: u16, row: &decode::RowState) {
        let Some(findings) = row.findings() else { return };
        self.findings.get_or_insert_default().merge(findings);
        self.periods.merge(row.periods());
        let count = row.timing().map(|it| it.count).or(row.values().map(|it| it.count));
        self.count = self.count.saturating_add(count.unwrap_or(0));
        self.gaps.ran_unjudged |= row.activity.ran_before_its_budget();
        self.gaps.lacks_periods |= count > Some(row.periods().count.saturating_add(1));
        let since_ns = row.activity.last_ns.max(run.calendar.opened_ns());
        let silence_ns = run.calendar.closed_ns().saturating_sub(since_ns);
        self.gaps.last_silence_ns = self.gaps.last_silence_ns.max(silence_ns);
        let Some(budget) = run.rules.get(&findings.rule).map(|it| Budget::new(&it.budget)) else {
            self.lacks_a_rule = true;
            return;
        };
        self.budgets.insert(budget);
        let Some(max_ns) = budget.max_ns else { return };
        let open = run.open.last().into_iter().flat_map(|listing| &listing.ranges);
        let ages = open.filter(|open| open.row == id).map(|open| open.instance.duration_ns);
        // An open range has used up its age, but says nothing of what is left until it is over.
        let longest =
            ages.filter(|age| *age > max_ns).chain(row.timing().map(|it| it.max_ns)).max();
        let headroom = longest.map(|longest| {
            (i128::from(max_ns) - i128::from(longest)).clamp(i64::MIN.into(), i64::MAX.into())
                as i64
        });
        self.headroom_ns = self.headroom_ns.into_iter().chain(headroom).min();
    }

    pub fn finish(&self) -> Supervision {
        let Some(found) = self.findings else { return Supervision::default() };
        let budgets_differ = self.budgets.len() > 1;
        Supervision {
            budget: self.budgets.first().copied().filter(|_| !budgets_differ && !self.lacks_a_rule),
            budgets_differ,
            supervised_count: self.count,
            misses: Some(found.overruns.saturating_add(found.underruns)),
            overruns: Some(found.overruns),
            underruns: Some(found.underruns),
            breaches: Some(found.breaches),
            stalls: Some(found.stalls),
            late: Some(found.late),
            missing: Some(found.missing),
            incomplete: Some(found.incomplete),
            headroom_ns: self.headroom_ns.filter(|_| !self.lacks_a_rule),
            periods: (self.periods.count > 0).then(|| Periods::new(&self.periods)),
            budgets: self.budgets.iter().copied().collect(),
            gaps: self.gaps,
        }
    }
}

impl Periods {
    fn new(all: &Timing) -> Self {
        Self {
            count: all.count,
            mean_ns: mean_ns(all),
            min_ns: all.min_ns,
            max_ns: all.max_ns,
            jitter_ns: stddev_ns(all).filter(|_| all.count > 1),
        }
    }
}
