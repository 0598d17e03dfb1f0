//! Judges `tolerate` after the fact. A log has no order of instances, but it has that of windows.

use super::budget::{Judge, can_miss};
use super::named::Named;
use super::{Check, Outcome, misses};
use crate::decode::{Figures, Reread, Window};
use crate::report::{Budget, Places};
use anyhow::Result;
use std::collections::{HashMap, VecDeque};
use std::ops::{Range, RangeInclusive};

#[derive(Default)]
struct Streaks {
    /// By a name's place among all.
    names: HashMap<usize, NameStreaks>,
    /// By a row's place in the report, its name's number.
    numbers: HashMap<usize, usize>,
}

/// What a name's windows say of its `tolerate`.
#[derive(Clone, Copy)]
pub struct ByWindows {
    pub outcome: Outcome,
    /// What would decide it.
    pub advice: &'static str,
}

impl ByWindows {
    const UNREAD: Self = Self {
        outcome: Outcome::Undecided,
        advice: "The target knows their order: record with this budget from the start.",
    };
}

struct NameStreaks {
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

/// Each name's `tolerate`. The windows are read only if the totals leave one undecided.
pub fn check(
    names: &[Named<'_>],
    places: &Places,
    replay: Reread<'_>,
) -> Result<Vec<Option<Check>>> {
    let judge = |named: &Named<'_>, by_windows: &dyn Fn(u64) -> ByWindows| {
        let judge = named.budget.of_last.and_then(|_| Judge::new(&named.rows, &named.budget))?;
        judge.tolerate(by_windows(judge.count()))
    };
    let mut streaks = Streaks::default();
    for (number, named) in names.iter().enumerate() {
        let by_totals = judge(named, &|_| ByWindows::UNREAD);
        if by_totals.is_some_and(|check| check.outcome == Outcome::Undecided) {
            let rows = named.places.iter().zip(&named.rows);
            let own = rows.filter(|(_, row)| can_miss(**row, &named.budget));
            streaks.want(number, own.map(|(place, _)| *place), named.budget);
        }
    }
    if streaks.is_wanted() {
        replay(&mut |window| {
            streaks.add(window, places);
            Ok(())
        })?;
    }
    let each = names.iter().enumerate();
    Ok(each.map(|(number, named)| judge(named, &|count| streaks.outcome(number, count))).collect())
}

impl Streaks {
    /// Has the rows in these places judged together.
    fn want(&mut self, number: usize, places: impl Iterator<Item = usize>, budget: Budget) {
        self.names.insert(number, NameStreaks { budget, runs: HashMap::new() });
        self.numbers.extend(places.map(|place| (place, number)));
    }

    fn is_wanted(&self) -> bool {
        !self.names.is_empty()
    }

    fn add(&mut self, window: &Window, places: &Places) {
        let mut merged = HashMap::<_, Figures>::new();
        for (place, figures) in places.of(window) {
            if let Some(number) = self.numbers.get(&place) {
                merged.entry(*number).or_default().merge(&figures);
            }
        }
        for (number, figures) in merged {
            if let Some(name) = self.names.get_mut(&number) {
                let run = name.runs.entry(window.header.run).or_default();
                run.add(window.header.window, &figures, &name.budget);
            }
        }
    }

    /// `count` is all the instances that could miss. Any that are in no window may have.
    fn outcome(&self, number: usize, count: u64) -> ByWindows {
        let Some(name) = self.names.get(&number) else { return ByWindows::UNREAD };
        let seen = name.runs.values().map(|run| run.instances).fold(0, u64::saturating_add);
        let any = |test: fn(&RunStreaks) -> bool| name.runs.values().any(test);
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
        let (count, misses) =
            (misses::candidates(figures), misses::bounds(figures, &budget.limits()));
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
