//! The records of a frame. Fields are only ever added at the end, and numbers are never reused.
//!
//! @relation(DATA-1, DATA-3, scope=file)

mod id;
mod supervision;

pub use id::{Id, id_form};
pub use supervision::*;

use postcard::experimental::max_size::MaxSize;
use serde::{Deserialize, Serialize};

/// The greatest length of the bytes that follow a [`Text`] or a [`Histogram`].
pub const SLICE_BYTES: usize = 128;

/// The first byte of a record. Zero begins the padding.
pub mod kind {
    pub const HEADER: u8 = 1;
    pub const RUN: u8 = 2;
    pub const HEALTH: u8 = 3;
    pub const ROW: u8 = 4;
    pub const TEXT: u8 = 5;
    pub const WINDOW: u8 = 6;
    pub const LIFETIME: u8 = 7;
    pub const WORST: u8 = 8;
    pub const HISTOGRAM: u8 = 9;
    pub const WINDOW_VALUES: u8 = 10;
    pub const LIFETIME_VALUES: u8 = 11;
    pub const END: u8 = 12;
    pub const WINDOW_LAUNCHES: u8 = 13;
    pub const LIFETIME_LAUNCHES: u8 = 14;
    pub const CONFIGURATION: u8 = 15;
    pub const RULE: u8 = 16;
    pub const WINDOW_FINDINGS: u8 = 17;
    pub const LIFETIME_FINDINGS: u8 = 18;
    pub const WINDOW_PERIODS: u8 = 19;
    pub const LIFETIME_PERIODS: u8 = 20;
    pub const OPEN: u8 = 21;
    pub const STATE: u8 = 22;
    pub const INCIDENT: u8 = 23;
    pub const SPAN: u8 = 24;
    pub const REPEATING_IDS: u8 = 25;
}

/// A record of a kind that this build knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record<'a> {
    Header(Header),
    Run(Run),
    Health(Counter),
    Row(Row),
    Text(Text, &'a [u8]),
    /// A range's figures for the frame's window.
    Window(u16, Timing),
    /// A range's figures for the run so far.
    Lifetime(u16, Timing),
    Worst(u16, Instance),
    Histogram(Histogram, &'a [u8]),
    /// A mark's or counter's figures for the frame's window.
    WindowValues(u16, Values),
    /// A mark's or counter's figures for the run so far.
    LifetimeValues(u16, Values),
    /// The run writes no more: [`end::FINISHED`] or [`end::SIZE_CAP`].
    End(u8),
    /// A GPU row's or a range's launches in the frame's window.
    WindowLaunches(u16, Launches),
    /// A GPU row's or a range's launches in the run so far.
    LifetimeLaunches(u16, Launches),
    Configuration(Configuration),
    Rule(Rule),
    /// What supervision found in a row in the frame's window.
    WindowFindings(u16, Findings),
    /// The same for the run so far.
    LifetimeFindings(u16, Findings),
    /// The times between a row's starts in the frame's window.
    WindowPeriods(u16, Timing),
    /// The same for the run so far.
    LifetimePeriods(u16, Timing),
    /// A range that was open when the window closed. Its duration is its age.
    Open(u16, Instance),
    State(State),
    Incident(Incident),
    Span(Span),
    /// The ids that are folded into this row come more than once each.
    RepeatingIds(u16),
}

/// The first record of every frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Header {
    pub run: u64,
    /// Counts the run's frames from 0, dropped ones included.
    pub sequence: u64,
    /// Counts the run's windows from 0.
    pub window: u64,
    /// When the window closed.
    pub monotonic_ns: u64,
    /// The same moment since the Unix epoch, or 0 if it is not known.
    pub wall_ns: u64,
    /// How long the window was open.
    pub window_ns: u64,
}

/// Sent in every window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Run {
    pub process_id: u32,
    /// One of [`clock`].
    pub clock: u8,
    pub ticks_per_second: u64,
    /// When the first window opened, on the monotonic time line.
    pub started_ns: u64,
    /// The longest time between two polls in the run so far.
    pub longest_poll_gap_ns: u64,
}

/// What timed the ranges.
pub mod clock {
    /// Nothing has been timed yet.
    pub const NONE: u8 = 0;
    pub const CYCLE_COUNTER: u8 = 1;
    pub const MONOTONIC: u8 = 2;
    pub const APPLICATION: u8 = 3;
}

/// A health counter's value for the run so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Counter {
    pub number: u16,
    pub value: u64,
}

/// What a row measures. Its name is the text of [`space::ROW`] with the row's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Row {
    pub row: u16,
    /// One of [`row_kind`].
    pub kind: u8,
    /// A text of [`space::DOMAIN`], or 0 for the default domain.
    pub domain: u16,
    /// A text of [`space::STRING`], or 0 for no category.
    pub category: u16,
}

pub mod row_kind {
    pub const PUSH_POP: u8 = 1;
    pub const START_END: u8 = 2;
    pub const MARK: u8 = 3;
    pub const COUNTER: u8 = 4;
    /// All the ranges that found the table full.
    pub const OVERFLOW: u8 = 5;
    // GPU rows. Their durations are time on a stream.
    pub const KERNEL: u8 = 6;
    pub const GRAPH: u8 = 7;
    pub const COPY: u8 = 8;
    pub const GPU_SPAN: u8 = 9;
    /// The application's requests for an incident, by their reason.
    pub const TRIGGER: u8 = 10;
}

/// Says where the bytes that follow belong in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Text {
    /// One of [`space`].
    pub space: u8,
    pub id: u16,
    /// Whether the original was longer.
    pub cut: bool,
    pub total: u16,
    pub offset: u16,
}

/// Each space numbers its texts by itself.
pub mod space {
    pub const ROW: u8 = 1;
    pub const DOMAIN: u8 = 2;
    /// Names of categories, threads and rules.
    pub const STRING: u8 = 3;
    /// `key=value`. Of two with one key, the greater id holds.
    pub const LABEL: u8 = 4;
    /// Its ids are those of [`super::fact`].
    pub const FACT: u8 = 5;
}

/// Texts about the process.
pub mod fact {
    pub const EXECUTABLE: u16 = 1;
    /// The executable's GNU build id, in hexadecimal.
    pub const BUILD_ID: u16 = 2;
    pub const BOOT_ID: u16 = 3;
}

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
    /// A text of [`space::STRING`], or 0.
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

    /// Integers of one type compare exactly, also where a float cannot tell them apart.
    fn is_below(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unsigned(a), Self::Unsigned(b)) => a < b,
            (Self::Signed(a), Self::Signed(b)) => a < b,
            _ => self.to_f64() < other.to_f64(),
        }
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

/// Says where the counts that follow belong in a row's histogram of the frame's window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Histogram {
    pub row: u16,
    pub precision: u8,
    /// Samples in all the slices.
    pub total: u64,
    /// Samples in the slices before this one.
    pub offset: u64,
    pub first_bucket: u16,
}

/// Why a run writes no more.
pub mod end {
    pub const FINISHED: u8 = 1;
    pub const SIZE_CAP: u8 = 2;
}
