//! What was configured, and what supervision found. They go into logs and compiled configurations as they
//! are, so fields are only ever added at the end.
//!
//! @relation(DET-1, scope=file)

use postcard::experimental::max_size::MaxSize;
use serde::{Deserialize, Serialize};

/// What a rule asks of its rows. A limit of 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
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
}

impl Budget {
    pub fn has_limits(&self) -> bool {
        self.max_ns | self.min_ns | self.period_ns != 0
    }

    #[inline]
    pub fn is_overrun(&self, nanos: u64) -> bool {
        self.max_ns != 0 && nanos > self.max_ns
    }

    #[inline]
    pub fn is_underrun(&self, nanos: u64) -> bool {
        nanos < self.min_ns
    }
}

/// A name or a pattern, and its budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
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
    pub rule: u16,
    pub overruns: u64,
    pub underruns: u64,
    /// The overruns and underruns that are known to have been more than the rule tolerates.
    pub breaches: u64,
    pub stalls: u64,
    pub late: u64,
    pub missing: u64,
    /// How often the order of instances was lost. `breaches`, `late` and the periods then lack some.
    pub incomplete: u64,
}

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
    };

    /// Adds the counts of `other`, and takes its rule.
    pub fn merge(&mut self, other: &Self) {
        *self = Self {
            rule: other.rule,
            overruns: self.overruns.saturating_add(other.overruns),
            underruns: self.underruns.saturating_add(other.underruns),
            breaches: self.breaches.saturating_add(other.breaches),
            stalls: self.stalls.saturating_add(other.stalls),
            late: self.late.saturating_add(other.late),
            missing: self.missing.saturating_add(other.missing),
            incomplete: self.incomplete.saturating_add(other.incomplete),
        };
    }
}
