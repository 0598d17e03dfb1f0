//! The statistics of a row, and one instance of it. They go into the log as they are, so fields are only
//! ever added at the end.

use super::Id;
use postcard::experimental::max_size::MaxSize;
use serde::{Deserialize, Serialize};

/// Statistics of durations. A sum that has saturated holds the greatest value of its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Timing {
    pub count: u64,
    pub total_ns: u64,
    pub self_ns: u64,
    pub min_ns: u64,
    pub max_ns: u64,
    pub squares_ns2: u128,
    /// How many of `count` are in no histogram.
    pub tallied: u64,
}

impl Timing {
    pub const EMPTY: Self = Self {
        count: 0,
        total_ns: 0,
        self_ns: 0,
        min_ns: 0,
        max_ns: 0,
        squares_ns2: 0,
        tallied: 0,
    };

    /// One sample, all of it self time.
    #[inline(always)]
    pub fn of(nanos: u64) -> Self {
        let squares_ns2 = u128::from(nanos).wrapping_mul(nanos.into());
        Self {
            count: 1,
            total_ns: nanos,
            self_ns: nanos,
            min_ns: nanos,
            max_ns: nanos,
            squares_ns2,
            tallied: 0,
        }
    }

    /// Adds the samples of `other`.
    ///
    /// @relation(DATA-1, DATA-3, scope=function)
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        if other.count == 0 {
            return;
        }
        self.min_ns = if self.count == 0 { other.min_ns } else { self.min_ns.min(other.min_ns) };
        self.max_ns = self.max_ns.max(other.max_ns);
        self.count = self.count.saturating_add(other.count);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.self_ns = self.self_ns.saturating_add(other.self_ns);
        self.squares_ns2 = self.squares_ns2.saturating_add(other.squares_ns2);
        self.tallied = self.tallied.saturating_add(other.tallied);
    }
}

/// GPU work, timed or not: a GPU row's own, or that launched inside a range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Launches {
    pub count: u64,
    /// What a GPU row's copies moved.
    pub bytes: u64,
    /// How many of a range's launches were timed. A GPU row has that in its [`Timing`].
    pub timed: u64,
    /// The sum of their durations.
    pub timed_ns: u64,
}

impl Launches {
    pub const EMPTY: Self = Self { count: 0, bytes: 0, timed: 0, timed_ns: 0 };

    /// What has been added since these totals were `earlier`.
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            count: self.count.wrapping_sub(earlier.count),
            bytes: self.bytes.wrapping_sub(earlier.bytes),
            timed: self.timed.wrapping_sub(earlier.timed),
            timed_ns: self.timed_ns.wrapping_sub(earlier.timed_ns),
        }
    }
}

/// One instance of a range: the longest of a window or of the run, an open one, or one near an incident.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, MaxSize)]
pub struct Instance {
    /// On the monotonic time line.
    pub start_ns: u64,
    pub duration_ns: u64,
    /// The operating system's id of the thread that ended it.
    pub thread: u32,
    /// The id of a string, or 0.
    pub thread_name: u16,
    /// The row of the enclosing range, or 0.
    pub parent: u16,
    pub payload: Value,
    /// It is at the end of whichever record has the instance, unless it says nothing.
    #[serde(skip)]
    pub detail: Detail,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Detail {
    /// It is a start/end range that was nested in its thread's other ranges, as a push is.
    pub is_scope: bool,
    pub id: Id,
}

/// A numeric payload or a counter's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, MaxSize)]
#[repr(u8)]
pub enum Value {
    #[default]
    None,
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

impl Value {
    pub fn to_f64(self) -> Option<f64> {
        match self {
            Self::None => None,
            Self::Unsigned(value) => Some(value as f64),
            Self::Signed(value) => Some(value as f64),
            Self::Float(value) => Some(value),
        }
    }

    /// Exactly, also where a float cannot tell the two apart. `None` is neither below nor above anything.
    #[inline(never)]
    pub(super) fn is_below(self, other: Self) -> bool {
        self.exactly() < other.exactly()
    }

    /// The nearest float, and what that has rounded off.
    #[inline(always)]
    fn exactly(self) -> (f64, f64) {
        let (high, low) = match self {
            Self::None => return (f64::NAN, 0.0),
            Self::Float(it) => return (it, 0.0),
            Self::Unsigned(it) => (f64::from((it >> 32) as u32), f64::from(it as u32)),
            Self::Signed(it) => (f64::from((it >> 32) as i32), f64::from(it as u32)),
        };
        // Only the sum rounds.
        let high = high * 4_294_967_296.0;
        (high + low, high - (high + low) + low)
    }
}

/// Statistics of a counter's samples, or of marks and their payloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, MaxSize)]
pub struct Values {
    pub count: u64,
    /// How many of `count` had a value. The fields below are about those.
    pub valued: u64,
    /// When `last` was sampled, on the monotonic time line.
    pub last_ns: u64,
    pub last: Value,
    pub min: Value,
    pub max: Value,
    pub sum: f64,
}

impl Values {
    pub const EMPTY: Self = Self {
        count: 0,
        valued: 0,
        last_ns: 0,
        last: Value::None,
        min: Value::None,
        max: Value::None,
        sum: 0.0,
    };

    /// Adds the samples of `other`.
    ///
    /// @relation(DATA-20, scope=function)
    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        if other.valued == 0 {
            return;
        }
        let first = self.valued == 0;
        if first || other.last_ns >= self.last_ns {
            (self.last_ns, self.last) = (other.last_ns, other.last);
        }
        if first || other.min.is_below(self.min) {
            self.min = other.min;
        }
        if first || self.max.is_below(other.max) {
            self.max = other.max;
        }
        self.valued = self.valued.saturating_add(other.valued);
        self.sum += other.sum;
    }
}
