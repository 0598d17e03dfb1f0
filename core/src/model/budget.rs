//! What was configured, and what supervision found. They go into logs and compiled configurations as they
//! are, so fields are only ever added at the end. Those that version 1 of the formats lacked are written apart.

use super::Value;
use postcard::experimental::max_size::MaxSize;
use serde::{Deserialize, Serialize};

/// What a rule asks of its rows. A limit of 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, MaxSize)]
pub struct Budget {
    pub max_ns: u64,
    pub min_ns: u64,
    pub period_ns: u64,
    /// How much longer than the period the time between two starts may be.
    pub tolerance_ns: u64,
    /// So many misses among the last `of_last` instances raise no alarm.
    pub tolerated: u8,
    pub of_last: u8,
    /// The rows are left out of the log, and have no limits.
    pub is_ignored: bool,
    /// The least time between two starts.
    #[serde(skip)]
    pub min_period_ns: u64,
    /// The least and the greatest value of a counter or of a mark's payload. A budget with either
    /// limits no time.
    #[serde(skip)]
    pub min_value: Option<f64>,
    #[serde(skip)]
    pub max_value: Option<f64>,
    #[serde(skip)]
    pub age: AgeLimit,
}

/// How old the timestamp in an instance's id or payload may be when the instance ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct AgeLimit {
    pub max_ns: u64,
    /// One of [`stamp_clock`], and what a timestamp of 1 stands for.
    pub clock: u8,
    pub unit_ns: u32,
}

/// The clocks that a timestamp can be on.
pub mod stamp_clock {
    pub const MONOTONIC: u8 = 1;
    pub const REALTIME: u8 = 2;
    pub const TIME_BASE: u8 = 3;
}

/// A budget's `min_period_ns`, `min_value`, `max_value` and `age`.
pub type BudgetTail = (u64, Option<f64>, Option<f64>, AgeLimit);

impl Budget {
    pub fn tail(&self) -> BudgetTail {
        (self.min_period_ns, self.min_value, self.max_value, self.age)
    }

    pub fn with_tail(self, (min_period_ns, min_value, max_value, age): BudgetTail) -> Self {
        Self { min_period_ns, min_value, max_value, age, ..self }
    }

    #[inline(never)]
    pub fn has_limits(&self) -> bool {
        self.limits_times_of(false) || self.limits_values()
    }

    pub fn limits_durations(&self) -> bool {
        self.max_ns | self.min_ns != 0
    }

    pub fn limits_starts(&self) -> bool {
        self.period_ns | self.min_period_ns != 0
    }

    pub fn limits_age(&self) -> bool {
        self.age.max_ns != 0
    }

    /// Whether supervision must see every instance, and not only the misses.
    pub fn needs_every_instance(&self) -> bool {
        self.limits_starts() || self.limits_age() || self.tolerated != 0
    }

    pub fn limits_values(&self) -> bool {
        self.min_value.is_some() || self.max_value.is_some()
    }

    /// Whether it has a limit for the times of a range, or else of a mark or counter, which has no duration.
    pub fn limits_times_of(&self, is_instant: bool) -> bool {
        self.limits_starts() || self.limits_age() || (self.limits_durations() && !is_instant)
    }

    /// @relation(DET-24, scope=function)
    pub fn is_above(&self, value: Value) -> bool {
        self.max_value.is_some_and(|max| Value::Float(max).is_below(value))
    }

    /// @relation(DET-24, scope=function)
    pub fn is_below(&self, value: Value) -> bool {
        self.min_value.is_some_and(|min| value.is_below(Value::Float(min)))
    }

    /// @relation(DET-1, scope=function)
    #[inline]
    pub fn is_overrun(&self, nanos: u64) -> bool {
        self.max_ns != 0 && nanos > self.max_ns
    }

    /// @relation(DET-1, scope=function)
    #[inline]
    pub fn is_underrun(&self, nanos: u64) -> bool {
        nanos < self.min_ns
    }
}

/// A name or a pattern, and its budget.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, MaxSize)]
pub struct Rule {
    /// From 1, in the order in which the rules were given.
    pub id: u16,
    /// One of [`scope`].
    pub scope: u8,
    /// For [`scope::DOMAIN`]: the domain's handle, or 0 for the default domain.
    pub domain: u16,
    /// The id of its string.
    pub name: u16,
    pub is_pattern: bool,
    pub budget: Budget,
}

impl Rule {
    /// In an array with a place for each rule.
    pub(crate) fn place(&self) -> usize {
        usize::from(self.id).wrapping_sub(1)
    }
}

/// Which rows a rule is held against.
pub mod scope {
    /// The ranges, marks and counters of every domain.
    pub const ANY_DOMAIN: u8 = 1;
    pub const DOMAIN: u8 = 2;
    pub const GPU: u8 = 3;
}

/// What a configuration holds besides its rules. A time of 0 stands for the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Settings {
    pub window_ns: u64,
    /// How long a periodic range may take to run for the first time.
    pub startup_ns: u64,
    /// The collector is late when it has not caught up for longer than this.
    pub poll_gap_ns: u64,
    pub starts_off: bool,
    // The selection of kernels.
    pub skip: u64,
    pub one_in: u64,
    pub at_most: u64,
    pub waits_for_profiler: bool,
    /// How long the status stays degraded after a loss that may have hidden a breach.
    #[serde(skip)]
    pub hold_ns: u64,
}

/// The times of [`Settings`] that supervision goes by, whether a configuration or a call has set them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Timeouts {
    pub startup_ns: u64,
    pub poll_gap_ns: u64,
    pub hold_ns: u64,
}

/// The configuration in force. Its rules have records of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Configuration {
    /// The CRC-32 that ends the compiled file.
    pub checksum: u32,
    /// The patterns that select kernels: the id of a string, or 0.
    pub kernels: u16,
    pub settings: Settings,
}

/// What supervision found in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Findings {
    /// That for the row's times, or 0.
    pub rule: u16,
    /// For a mark or a counter, these two count the values above and below their limits.
    pub overruns: u64,
    pub underruns: u64,
    /// The overruns and underruns that are known to have been more than the rule tolerates.
    pub breaches: u64,
    pub stalls: u64,
    pub late: u64,
    pub missing: u64,
    /// How often the order of instances was lost, or a timestamp was unusable. The other counts may then lack some.
    pub incomplete: u64,
    /// That for the row's values, or 0.
    #[serde(skip)]
    pub value_rule: u16,
    /// Starts that came sooner than `min_period` after the one before.
    #[serde(skip)]
    pub early: u64,
    /// The time since the last start, if that was this row's and the next is missing now. It is no sum.
    #[serde(skip)]
    pub overdue_ns: u64,
    /// Instances whose timestamp was older than its limit, and the greatest age of any.
    #[serde(skip)]
    pub stale: u64,
    #[serde(skip)]
    pub oldest_ns: u64,
}

/// The findings' `value_rule`, `early`, `overdue_ns`, `stale` and `oldest_ns`.
pub type FindingsTail = (u16, u64, u64, u64, u64);

impl Findings {
    pub const EMPTY: Self = Self {
        rule: 0,
        overruns: 0,
        underruns: 0,
        breaches: 0,
        stalls: 0,
        late: 0,
        missing: 0,
        incomplete: 0,
        value_rule: 0,
        early: 0,
        overdue_ns: 0,
        stale: 0,
        oldest_ns: 0,
    };

    pub fn tail(&self) -> FindingsTail {
        (self.value_rule, self.early, self.overdue_ns, self.stale, self.oldest_ns)
    }

    pub fn with_tail(
        self,
        (value_rule, early, overdue_ns, stale, oldest_ns): FindingsTail,
    ) -> Self {
        Self { value_rule, early, overdue_ns, stale, oldest_ns, ..self }
    }

    /// Adds the counts of `other`, and takes the rest from it.
    ///
    /// @relation(DET-6, scope=function)
    #[inline(never)]
    pub fn merge(&mut self, other: &Self) {
        *self = Self {
            overruns: self.overruns.saturating_add(other.overruns),
            underruns: self.underruns.saturating_add(other.underruns),
            breaches: self.breaches.saturating_add(other.breaches),
            stalls: self.stalls.saturating_add(other.stalls),
            late: self.late.saturating_add(other.late),
            missing: self.missing.saturating_add(other.missing),
            incomplete: self.incomplete.saturating_add(other.incomplete),
            early: self.early.saturating_add(other.early),
            stale: self.stale.saturating_add(other.stale),
            oldest_ns: self.oldest_ns.max(other.oldest_ns),
            ..*other
        };
    }
}
