//! What supervision found in a row. Each instance is judged by the budget that it ran under.

use super::Budget;
use super::budget::set;
use super::figures::{mean_ns, stddev_ns};
use crate::decode::{self, RowState, has_fault};
use indexmap::IndexSet;
use rangekeeper_core::model::{self, Findings, Timing};
use serde::Serialize;

/// The counts are `None` for a row that had a budget in no run.
#[derive(Default, Serialize)]
pub struct Supervision {
    /// `None` also if it had several, or the log lacks the rule.
    pub budget: Option<Budget>,
    pub budgets_differ: bool,
    /// The instances that ran under a budget.
    pub supervised_count: u64,
    /// Those of them whose duration or value had a limit, and so could miss.
    pub judged_count: u64,
    pub misses: Option<u64>,
    pub overruns: Option<u64>,
    pub underruns: Option<u64>,
    pub breaches: Option<u64>,
    pub stalls: Option<u64>,
    pub late: Option<u64>,
    pub missing: Option<u64>,
    pub early: Option<u64>,
    /// The instances whose timestamp was older than `max_age`, and the greatest age of any.
    pub stale: Option<u64>,
    pub oldest_ns: Option<u64>,
    /// If it is not 0, then `breaches`, `late`, `missing`, `early`, `stale` and `periods` may lack some.
    pub incomplete: Option<u64>,
    /// The least by which an instance, finished or still open, stayed below its `max_ns`.
    pub headroom_ns: Option<i64>,
    pub periods: Option<Periods>,
    /// Each distinct one.
    #[serde(skip)]
    pub budgets: Vec<Budget>,
    #[serde(skip)]
    sums: Option<Box<Supervised>>,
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
    /// Of several rows together.
    pub fn of_all<'a>(rows: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Supervised::default();
        rows.into_iter().flat_map(|row| &row.sums).for_each(|sums| all.merge(sums));
        all.finish()
    }

    pub fn is_incomplete(&self) -> bool {
        self.incomplete.is_some_and(|times| times > 0)
    }

    /// Whether the age of its timestamps had a limit.
    pub fn can_be_stale(&self) -> bool {
        self.oldest_ns.is_some() || self.budgets.iter().any(|budget| budget.max_age_ns.is_some())
    }

    /// Whether its durations or its values had a limit. A rule that the log lacks may be one.
    pub fn can_miss(&self) -> bool {
        self.sums.as_ref().is_some_and(|sums| sums.can_miss)
    }

    /// Whether `budgets` has all that the counts rest on, and those cover each of its `judged_count`.
    pub fn is_accounted_for(&self) -> bool {
        self.sums.as_ref().is_some_and(|sums| !sums.lacks_a_rule && !sums.ran_unjudged)
    }
}

/// What the target's rows add up to, of those that had a budget.
#[derive(Clone, Default)]
pub(super) struct Supervised {
    budgets: IndexSet<Budget>,
    /// Those of rows in which nothing happened, such as one that a later budget replaced in time.
    idle_budgets: IndexSet<Budget>,
    lacks_a_rule: bool,
    ran_unjudged: bool,
    can_miss: bool,
    count: u64,
    judged_count: u64,
    findings: Option<Findings>,
    headroom_ns: Option<i64>,
    periods: Timing,
}

impl Supervised {
    /// Adds a range, or GPU work.
    pub fn add_timed(&mut self, run: &decode::Run, id: u16, row: &RowState) {
        let Some(findings) = row.findings() else { return };
        let budget = run.rules.get(&findings.rule).map(|it| Budget::new(&it.budget));
        let headroom_ns = budget.and_then(|it| it.max_ns).and_then(|max_ns| {
            // An open range has used up its age, but says nothing of what is left until it is over.
            let ages = run.open_ages_ns(id).filter(|age| *age > max_ns);
            let longest = ages.chain(row.timing().map(|it| it.max_ns)).max()?;
            let left = i128::from(max_ns) - i128::from(longest);
            Some(left.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
        });
        let judged = budget.is_none_or(|it| it.can_be_missed()).then(|| row.count());
        self.merge(&Self { headroom_ns, ..Self::of_row(row, findings, budget, judged) });
    }

    /// Adds a mark or a counter.
    pub fn add_instant(&mut self, run: &decode::Run, row: &RowState) {
        let Some(findings) = row.findings() else { return };
        let [for_times, for_values] = [findings.rule, findings.value_rule].map(|id| match id {
            0 => Some(model::Budget::default()),
            id => run.rules.get(&id).map(|rule| rule.budget),
        });
        let budget = for_times.zip(for_values).map(|(it, its)| Budget::of_instant(&it, &its));
        // Earlier targets also gave it a rule that limits nothing but durations.
        if budget.is_none_or(|budget| budget.limits().has_limits()) {
            let valued = row.values().map_or(0, |values| values.valued);
            let judged = (findings.value_rule != 0).then_some(valued);
            self.merge(&Self::of_row(row, findings, budget, judged));
        }
    }

    /// `judged` is how many of its instances could miss, if any could have.
    fn of_row(
        row: &RowState,
        found: &Findings,
        budget: Option<Budget>,
        judged: Option<u64>,
    ) -> Self {
        let is_idle = row.count() == 0 && !has_fault(found);
        Self {
            budgets: budget.filter(|_| !is_idle).into_iter().collect(),
            idle_budgets: budget.filter(|_| is_idle).into_iter().collect(),
            lacks_a_rule: budget.is_none(),
            ran_unjudged: row.activity.ran_before_its_budget(),
            can_miss: judged.is_some(),
            count: row.count(),
            judged_count: judged.unwrap_or(0),
            findings: Some(*found),
            headroom_ns: None,
            periods: *row.periods(),
        }
    }

    fn merge(&mut self, other: &Self) {
        self.budgets.extend(&other.budgets);
        self.idle_budgets.extend(&other.idle_budgets);
        self.lacks_a_rule |= other.lacks_a_rule;
        self.ran_unjudged |= other.ran_unjudged;
        self.can_miss |= other.can_miss;
        self.count = self.count.saturating_add(other.count);
        self.judged_count = self.judged_count.saturating_add(other.judged_count);
        if let Some(found) = &other.findings {
            self.findings.get_or_insert_default().merge(found);
        }
        self.headroom_ns = self.headroom_ns.into_iter().chain(other.headroom_ns).min();
        self.periods.merge(&other.periods);
    }

    pub fn finish(&self) -> Supervision {
        let Some(found) = self.findings else { return Supervision::default() };
        let budgets = if self.budgets.is_empty() { &self.idle_budgets } else { &self.budgets };
        let budgets_differ = budgets.len() > 1;
        Supervision {
            budget: budgets.first().copied().filter(|_| !budgets_differ && !self.lacks_a_rule),
            budgets_differ,
            supervised_count: self.count,
            judged_count: self.judged_count,
            misses: Some(found.overruns.saturating_add(found.underruns)),
            overruns: Some(found.overruns),
            underruns: Some(found.underruns),
            breaches: Some(found.breaches),
            stalls: Some(found.stalls),
            late: Some(found.late),
            missing: Some(found.missing),
            early: Some(found.early),
            stale: Some(found.stale),
            oldest_ns: set(found.oldest_ns),
            incomplete: Some(found.incomplete),
            headroom_ns: self.headroom_ns.filter(|_| !self.lacks_a_rule),
            periods: (self.periods.count > 0).then(|| Periods::new(&self.periods)),
            budgets: budgets.iter().copied().collect(),
            sums: Some(Box::new(self.clone())),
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
