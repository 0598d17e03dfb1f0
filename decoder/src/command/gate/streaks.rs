//! Judges `tolerate` after the fact. A log has no order of instances, but it has that of windows.

use super::{Outcome, budget};
use crate::decode::Figures;
use crate::report::Budget;
use rangekeeper_core::frame::records::Header;
use std::collections::{HashMap, VecDeque};
use std::ops::{Range, RangeInclusive};

/// By a row's place in the report.
pub struct Streaks(Vec<Option<RowStreaks>>);

/// What a row's windows say of its `tolerate`.
#[derive(Clone, Copy)]
pub struct ByWindows {
    pub outcome: Outcome,
    /// What would decide it.
    pub advice: &'static str,
}

impl ByWindows {
    pub const UNREAD: Self = Self {
        outcome: Outcome::Undecided,
        advice: "The target knows their order: record with this budget from the start.",
    };
}

struct RowStreaks {
    budget: Budget,
    runs: HashMap<u64, RunStreaks>,
}

#[derive(Default)]
struct RunStreaks {
    last_window: Option<u64>,
    instances: u64,
    is_disordered: bool,
    /// Some window has too many misses, however they lay in it.
    is_crowded: bool,
    /// Of streaks across windows. They hold only if each window has come, and in order.
    has_breach: bool,
    may_have_breach: bool,
    /// The windows with misses that a streak can still reach: the numbers of their instances, and
    /// how many of those can have missed.
    recent: VecDeque<(Range<u64>, RangeInclusive<u64>)>,
}

impl Streaks {
    /// Takes the budget of each row that is to be judged.
    pub fn new(budgets: impl Iterator<Item = Option<Budget>>) -> Self {
        let row = |budget| RowStreaks { budget, runs: HashMap::new() };
        Self(budgets.map(|budget| budget.map(row)).collect())
    }

    pub fn is_wanted(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }

    pub fn add(&mut self, place: usize, header: &Header, figures: &Figures) {
        if let Some(row) = &mut self.0[place] {
            row.runs.entry(header.run).or_default().add(header.window, figures, &row.budget);
        }
    }

    /// `count` is all of the row's instances. Any that are in no window may have missed.
    pub fn outcome(&self, place: usize, count: u64) -> ByWindows {
        let Some(row) = &self.0[place] else { return ByWindows::UNREAD };
        let seen = row.runs.values().map(|run| run.instances).fold(0, u64::saturating_add);
        let any = |test: fn(&RunStreaks) -> bool| row.runs.values().any(test);
        let is_whole = seen == count && !any(|run| run.is_disordered);
        let outcome = if any(|run| run.is_crowded) || (is_whole && any(|run| run.has_breach)) {
            Outcome::Failed
        } else if is_whole && !any(|run| run.may_have_breach) {
            Outcome::Passed
        } else {
            Outcome::Undecided
        };
        let advice = "Its windows are out of order, or some are missing: give all the files, the oldest first.";
        ByWindows { outcome, advice: if is_whole { ByWindows::UNREAD.advice } else { advice } }
    }
}

impl RunStreaks {
    fn add(&mut self, window: u64, figures: &Figures, budget: &Budget) {
        let (tolerated, length) =
            (u64::from(budget.tolerated_misses), u64::from(budget.of_last.unwrap_or(1)));
        let (count, misses) = (figures.times.timing.count, budget::misses(&figures.times, budget));
        if count == 0 {
            return;
        }
        let own = self.instances..self.instances.saturating_add(count);
        self.is_disordered |= self.last_window.replace(window) > Some(window);
        self.instances = own.end;
        // Cut into streaks end to end, the window has too many for one of them.
        self.is_crowded |= *misses.start() > tolerated.saturating_mul(count.div_ceil(length));
        self.recent.retain(|(earlier, _)| own.start - earlier.end < length - 1);
        if *misses.end() > 0 {
            self.recent.push_back((own.clone(), misses));
        }
        let within = self.recent.iter().filter(|(earlier, _)| own.end - earlier.start <= length);
        let sure = within.map(|(_, misses)| *misses.start()).fold(0, u64::saturating_add);
        let possible =
            self.recent.iter().map(|(_, misses)| *misses.end()).fold(0, u64::saturating_add);
        self.has_breach |= sure > tolerated;
        self.may_have_breach |= possible > tolerated;
    }
}
