//! The records of a frame. Fields are only ever added at the end, and numbers are never reused.

use crate::model::{Configuration, Findings, Instance, Launches, Rule, Timeouts, Timing, Values};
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
    pub const TIMEOUTS: u8 = 26;
    pub const PREVIEW: u8 = 27;
    pub const WINDOW_CALLS: u8 = 28;
    pub const LIFETIME_CALLS: u8 = 29;
    pub const STAGES: u8 = 30;
    pub const EARLIER: u8 = 31;
    pub const READING: u8 = 32;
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
    /// The run, or the preview, writes no more. One of [`end`].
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
    /// Those in force, in a run with budgets.
    Timeouts(Timeouts),
    /// In the place of a Header.
    Preview(Header, Preview),
    /// A range's instances directly inside another, in the frame's window.
    WindowCalls(Pair, Calls),
    /// The same for the run so far.
    LifetimeCalls(Pair, Calls),
    /// Instances of chains' stages, as [`super::stages`] packs them.
    Stages(&'a [u8]),
    Earlier(Earlier),
    /// For the incident with this number.
    Reading(u32, ThreadReading),
}

/// A row, and that of the range around it or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, MaxSize)]
pub struct Pair {
    pub row: u16,
    pub parent: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Calls {
    pub count: u64,
    pub total_ns: u64,
    pub max_ns: u64,
}

impl Calls {
    /// @relation(DATA-3, DATA-34, scope=function)
    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
    }
}

/// What came before an incident.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Earlier {
    pub incident: u32,
    /// An incident that an earlier window has kept of the same late cycle, or 0.
    pub replaced: u32,
    /// How much earlier its thread began the last instance of the same row, and how long that took; or zeros.
    pub ago_ns: u64,
    pub duration_ns: u64,
    /// Outliers of its window that it has kept out, and that are no part of it.
    pub outliers: u32,
}

/// What the system had counted of a thread at one moment. Only the differences between two mean anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct ThreadReading {
    pub thread: u32,
    pub monotonic_ns: u64,
    pub running_ns: u64,
    /// It costs more, so few readings have it.
    pub scheduling: Option<Scheduling>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Scheduling {
    /// Ready, but without a processor. A wait counts once it is over.
    pub waiting_ns: u64,
    /// Of the running time. It is sampled by the system's tick.
    pub user_ns: u64,
    /// These three wrap.
    pub minor_faults: u32,
    pub major_faults: u32,
    /// The periods in which its cgroups were throttled, if that is known.
    pub throttles: Option<u32>,
    /// It was seen running or ready. Most readings do not look.
    pub is_ready: bool,
}

/// Marks a frame of a window that is still open, as that stood at one moment. A later preview, or the window
/// itself, supersedes it. Its header has the sequence number of the run's next frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct Preview {
    /// Counts the run's previews from 1.
    pub number: u64,
    /// Counts this one's frames from 0.
    pub index: u32,
}

/// The first record of every frame of a window.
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
    /// It has the id 1 alone, which holds [`crate::rules::chains`].
    pub const CHAINS: u8 = 6;
}

/// Texts about the process.
pub mod fact {
    pub const EXECUTABLE: u16 = 1;
    /// The executable's GNU build id, in hexadecimal.
    pub const BUILD_ID: u16 = 2;
    pub const BOOT_ID: u16 = 3;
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
    /// These two end a preview: of every row, or of those that had an alarm.
    pub const WHOLE_PREVIEW: u8 = 3;
    pub const BRIEF_PREVIEW: u8 = 4;
    /// As `FINISHED`, unless more follows.
    pub const PROVISIONAL: u8 = 5;
    /// Plus the number that the signal has on Linux.
    pub const SIGNAL: u8 = 128;
}

/// Sent in every window, after its [`Record::Open`] records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, MaxSize)]
pub struct State {
    /// Every reason of [`crate::model::status`] for which supervision has been degraded in this run.
    pub degraded: u32,
    /// Whether the header's `wall_ns` is the application's own time base, with an epoch of its own.
    pub has_time_base: bool,
    /// Ranges open when the window closed, and how many of them have a record.
    pub open: u32,
    pub listed: u32,
}

/// What the flight recorder kept an account of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, MaxSize)]
pub struct Incident {
    /// Counts the run's kept incidents from 1. That of its end is 0.
    pub number: u32,
    /// One of [`alarm`].
    pub kind: u8,
    pub row: u16,
    pub rule: u16,
    pub limit_ns: u64,
    /// The instance; for a period, the time from the last start; for a trigger, its moment.
    pub instance: Instance,
    /// Its spans so far. If more come in the next window, so does this record again.
    pub spans: u16,
    /// The shortest spans, for which there was no space.
    pub left_out: u32,
    /// False if samples of that time were tallied, or had already left the ring.
    pub is_complete: bool,
}

/// A range, mark, counter sample or piece of GPU work around an incident.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, MaxSize)]
pub struct Span {
    pub incident: u32,
    pub row: u16,
    /// It had not ended, and its duration is its age. It may come again, finished.
    pub is_open: bool,
    /// GPU work starts at its launch.
    pub instance: Instance,
}
