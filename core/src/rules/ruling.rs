//! The rules of one row, in one word.

use crate::limits::{HAS_RULES, RULES};

/// A row gets it before its first instance, and keeps it for good. It is never zero.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ruling(pub(super) u32);

const ID_BITS: u32 = 9;
const ID: u32 = (1 << ID_BITS) - 1;
const _: () = assert!(RULES <= ID as usize);

impl Ruling {
    pub const NONE: Self = Self(1 << 24);
    /// The row is left out of the log.
    pub const IGNORED: Self = Self(1 << 25);
    /// The row of a trigger, which no rule applies to.
    pub const TRIGGER: Self = Self(1 << 26);

    /// Takes the ids of the budgets for its times and for its values. 0 is none.
    ///
    /// @relation(DET-14, scope=function)
    pub fn new(times: u16, values: u16) -> Self {
        Self(Self::NONE.0 | u32::from(times) | u32::from(values) << ID_BITS)
    }

    pub fn times(self) -> u16 {
        (self.0 & ID) as u16
    }

    pub fn values(self) -> u16 {
        (self.0 >> ID_BITS & ID) as u16
    }

    /// Whether the rule with this id is its budget for times, or that for values.
    pub fn has(self, id: u16) -> bool {
        id == self.times() || id == self.values()
    }

    /// The id of the budget that a sample of the row can miss.
    pub fn of_misses(self, is_instant: bool) -> u16 {
        if is_instant { self.values() } else { self.times() }
    }

    #[inline(always)]
    pub fn has_budget(self) -> bool {
        HAS_RULES && self.0 & (ID | ID << ID_BITS) != 0
    }

    /// Whether its samples are neither left out nor triggers.
    #[inline(always)]
    pub fn is_usual(self) -> bool {
        self.0 < Self::IGNORED.0
    }

    pub fn to_bits(self) -> u32 {
        self.0
    }
}
