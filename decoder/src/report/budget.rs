//! A budget as a report shows it.

use rangekeeper_core::model;
use serde::Serialize;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Budget {
    pub max_ns: Option<u64>,
    pub min_ns: Option<u64>,
    pub period_ns: Option<u64>,
    pub tolerance_ns: Option<u64>,
    pub tolerated_misses: u8,
    pub of_last: Option<u8>,
    pub min_period_ns: Option<u64>,
    pub min_value: Option<Limit>,
    pub max_value: Option<Limit>,
    pub max_age_ns: Option<u64>,
    /// The clock and the unit of the timestamp, as the log numbers them.
    #[serde(skip)]
    pub stamp: (u8, u32),
}

/// The least or the greatest value that is no miss. A log may hold any float, so two are equal by their bits.
#[derive(Clone, Copy, Serialize)]
pub struct Limit(pub f64);

impl PartialEq for Limit {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Limit {}

impl Hash for Limit {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

/// The formats have 0 for what is not set.
pub(super) fn set(value: u64) -> Option<u64> {
    (value != 0).then_some(value)
}

impl Budget {
    pub fn new(budget: &model::Budget) -> Self {
        Self {
            max_ns: set(budget.max_ns),
            min_ns: set(budget.min_ns),
            period_ns: set(budget.period_ns),
            tolerance_ns: (budget.period_ns != 0).then_some(budget.tolerance_ns),
            tolerated_misses: budget.tolerated,
            of_last: (budget.tolerated != 0).then_some(budget.of_last),
            min_period_ns: set(budget.min_period_ns),
            min_value: budget.min_value.map(Limit),
            max_value: budget.max_value.map(Limit),
            max_age_ns: set(budget.age.max_ns),
            stamp: (budget.age.clock, budget.age.unit_ns),
        }
    }

    /// What a mark or a counter is held to by its two rules. It has no duration.
    pub(super) fn of_instant(for_times: &model::Budget, for_values: &model::Budget) -> Self {
        let model::Budget { period_ns, tolerance_ns, min_period_ns, age, .. } = *for_times;
        Self::new(&model::Budget { period_ns, tolerance_ns, min_period_ns, age, ..*for_values })
    }

    /// As the core has it, which says what it limits.
    pub fn limits(&self) -> model::Budget {
        model::Budget {
            max_ns: self.max_ns.unwrap_or(0),
            min_ns: self.min_ns.unwrap_or(0),
            period_ns: self.period_ns.unwrap_or(0),
            tolerance_ns: self.tolerance_ns.unwrap_or(0),
            tolerated: self.tolerated_misses,
            of_last: self.of_last.unwrap_or(0),
            is_ignored: false,
            min_period_ns: self.min_period_ns.unwrap_or(0),
            min_value: self.min_value.map(|limit| limit.0),
            max_value: self.max_value.map(|limit| limit.0),
            age: model::AgeLimit {
                max_ns: self.max_age_ns.unwrap_or(0),
                clock: self.stamp.0,
                unit_ns: self.stamp.1,
            },
        }
    }

    /// Whether an instance can miss it, by its duration or by its value.
    pub fn can_be_missed(&self) -> bool {
        self.limits().limits_durations() || self.limits().limits_values()
    }

    /// The period and its tolerance.
    pub fn longest_gap_ns(&self) -> Option<u64> {
        Some(self.period_ns?.saturating_add(self.tolerance_ns.unwrap_or(0)))
    }
}
