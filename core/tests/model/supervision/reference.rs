//! What each detection means, computed from the whole history of one row.

use crate::support::{Budget, alarm, sorted};
use std::collections::BTreeSet;

/// Its kind, when the observed time began, and the observed and the allowed nanoseconds.
pub type Found = (u8, u64, u64, u64);

/// The tests' clock makes 3 ticks in 7 ns, so that rounding matters.
pub fn nanos(ticks: u64) -> u64 {
    (ticks * 14 + 3) / 6
}

#[derive(Default)]
pub struct History {
    pub budget: Budget,
    /// Starts and, for those that have ended, ends.
    pub instances: Vec<(u64, Option<u64>)>,
    /// Those that a poll has seen open past their limit, and the starts after which it saw none in time.
    stalled: BTreeSet<usize>,
    overdue: BTreeSet<u64>,
}

impl History {
    pub fn new(budget: Budget) -> Self {
        Self { budget, ..Self::default() }
    }

    fn period_limit(&self) -> u64 {
        self.budget.period_ns + self.budget.tolerance_ns
    }

    /// A poll at `now` cannot know whether more will begin on that tick.
    pub fn starts_before(&self, now: u64) -> Vec<u64> {
        let starts = self.instances.iter().map(|(start, _)| *start).filter(|start| *start < now);
        starts.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Each finished instance in the order of the ends, with the miss that it was.
    pub fn outcomes(&self) -> Vec<Option<Found>> {
        let Budget { max_ns, min_ns, .. } = self.budget;
        let finished = self.instances.iter().filter_map(|(start, end)| Some(((*end)?, *start)));
        let outcome = |(end, start)| match nanos(end - start) {
            took if max_ns != 0 && took > max_ns => Some((alarm::OVERRUN, start, took, max_ns)),
            took if took < min_ns => Some((alarm::UNDERRUN, start, took, min_ns)),
            _ => None,
        };
        sorted(finished).into_iter().map(outcome).collect()
    }

    pub fn breaches(&self) -> Vec<Found> {
        let (outcomes, length) = (self.outcomes(), usize::from(self.budget.of_last.max(1)));
        let is_too_many = |at: &usize| {
            outcomes[(at + 1).saturating_sub(length)..=*at].iter().flatten().count()
                > self.budget.tolerated.into()
        };
        (0..outcomes.len()).filter(is_too_many).filter_map(|at| outcomes[at]).collect()
    }

    pub fn periods(&self, now: u64) -> Vec<(u64, u64)> {
        let starts = if self.budget.period_ns == 0 { Vec::new() } else { self.starts_before(now) };
        starts.windows(2).map(|pair| (pair[0], nanos(pair[1] - pair[0]))).collect()
    }

    pub fn late(&self, now: u64) -> Vec<Found> {
        let late = self.periods(now).into_iter().filter(|(_, gap)| *gap > self.period_limit());
        late.map(|(start, gap)| (alarm::LATE, start, gap, self.period_limit())).collect()
    }

    /// The stalls and the missing start that a poll at `now` is the first to see.
    pub fn noticed_at(&mut self, now: u64) -> Vec<Found> {
        let mut found = Vec::new();
        let limit = self.budget.max_ns * (u64::from(self.budget.tolerated) + 1);
        for (index, (start, end)) in self.instances.iter().enumerate() {
            let is_stalled = end.is_none() && limit != 0 && nanos(now - start) > limit;
            if is_stalled && self.stalled.insert(index) {
                found.push((alarm::STALL, *start, nanos(now - start), limit));
            }
        }
        if let Some(&last) = self.starts_before(now).last().filter(|_| self.budget.period_ns != 0)
            && nanos(now - last) > self.period_limit()
            && self.overdue.insert(last)
        {
            found.push((alarm::MISSING, last, nanos(now - last), self.period_limit()));
        }
        found
    }
}
