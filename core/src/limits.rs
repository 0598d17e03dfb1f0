//! Every capacity and loop bound. None of them is part of the ABI or of the log format.
//!
//! A build takes those of its profile, unless `RANGEKEEPER_LIMIT_<NAME>` is set when it is compiled.

/// The profile is `RANGEKEEPER_PROFILE`, or else by whether the target has an operating system.
pub const IS_MICROCONTROLLER: bool = match option_env!("RANGEKEEPER_PROFILE") {
    None => cfg!(target_os = "none"),
    Some(profile) => {
        let profile = profile.as_bytes();
        assert!(
            matches!(profile, b"default" | b"microcontroller"),
            "RANGEKEEPER_PROFILE is default or microcontroller"
        );
        matches!(profile, b"microcontroller")
    }
};

/// Whether this is the build for the library that starts itself.
pub const IS_STARTER: bool = cfg!(all(feature = "starter", not(feature = "strict")));

const fn by_profile(default: usize, microcontroller: usize) -> usize {
    if IS_MICROCONTROLLER { microcontroller } else { default }
}

/// The library that starts itself pays only for what is used, so it can afford more.
const fn by_library(strict: usize, starter: usize) -> usize {
    if IS_STARTER { starter } else { strict }
}

/// The same number, for a loop that the compiler should not unroll: the copies would be a tenth of the
/// library.
#[inline(always)]
pub fn rolled(turns: usize) -> usize {
    core::hint::black_box(turns)
}

pub(crate) const fn capped(value: usize, most: usize) -> usize {
    if value < most { value } else { most }
}

/// A sample holds a row in 14 bits.
const MOST_ROWS: usize = 16381;

/// Each has its values in the two profiles, and those that it may have.
macro_rules! settable {
    ($($(#[$doc:meta])* $name:ident = $default:expr, $small:expr, $least:literal..=$most:literal;)*) => {
        $($(#[$doc])* pub const $name: usize = {
            let value = match option_env!(concat!("RANGEKEEPER_LIMIT_", stringify!($name))) {
                None => Ok(by_profile($default, $small)),
                Some(text) => usize::from_str_radix(text.trim_ascii(), 10),
            };
            assert!(
                matches!(value, Ok($least..=$most)),
                concat!(stringify!($name), " is a number from ", $least, " to ", $most)
            );
            if let Ok(value) = value { value } else { $least }
        };)*

        /// Each one's name, least value and greatest value.
        pub const SETTABLE: &[(&str, usize, usize)] = &[$((stringify!($name), $least, $most)),*];
    };
}

settable! {
    /// Threads that record at one time.
    LANES = by_library(128, 1024 + 64), 3, 1..=4096;
    /// Slots in a lane's queue, which holds one sample fewer.
    QUEUE_SLOTS = 4096, 32, 2..=1048576;
    /// Open push/pop ranges on one thread, over all domains. One word says which are taken.
    OPEN_PUSHES = 64, 8, 1..=64;
    /// A thread's latest open start/end ranges, which can nest.
    OPEN_SCOPES = by_library(32, 64), 0, 0..=255;
    /// Open start/end ranges in the process.
    OPEN_STARTS = 4096, 8, 2..=65536;

    /// Distinct ranges, marks and counters. The self-starter has half for names that turn out to have ids.
    RANGES = by_library(1024, MOST_ROWS), 16, 4..=16381;
    /// Domains, besides the default one. A domain is one byte.
    DOMAINS = 64, 2, 0..=254;
    /// Named categories, over all domains.
    CATEGORIES = by_library(256, 8192), 0, 0..=8192;
    /// Named threads alive at one time.
    NAMED_THREADS = by_library(256, 2048), 0, 0..=4096;
    /// Registered strings.
    REGISTERED_STRINGS = by_library(4096, 16384), 16, 0..=49152;
    /// Payload schemas and counters, together.
    LAYOUTS = RANGES + 256, 2, 0..=32768;
    /// Labels of a run.
    LABELS = 32, 1, 0..=256;
    /// Bytes of a name. A longer one is cut. Its length is one byte.
    NAME_BYTES = 255, 32, 16..=255;

    /// Budgets, and names or patterns that are left out. Without any, nothing supervises.
    RULES = 256, 0, 0..=256;
    /// The patterns of all rules fit into so many words, at a bit for each byte and one more for each pattern.
    PATTERN_WORDS = if RULES == 0 { 0 } else { 16 }, 0, 0..=16;
    /// The latest samples that the flight recorder holds. Without any, there is none.
    FLIGHT_RING = 8192, 0, 0..=1048576;
    /// Spans that are kept around an incident.
    INCIDENT_SPANS = 256, 8, 4..=1024;

    /// Distinct pairs of a range and the range around it. Without any, there is no call tree and no outlier.
    CALLS = by_library(1536, 32768), 0, 0..=32768;
    /// Instances of chains' stages that wait for their window. Without any, a configuration can have no chain.
    STAGE_INSTANCES = if RULES == 0 { 0 } else { by_library(1024, 8192) }, 0, 0..=8192;

    /// CUDA contexts alive at one time. Without any, GPU work has no place in a row.
    GPU_CONTEXTS = 8, 0, 0..=64;
    /// A context's launches that are timed and not yet harvested.
    EVENT_PAIRS = 1024, 64, 64..=65536;
    /// Handles of kernels and graphs, launched or not.
    GPU_HANDLES = 32768, 64, 64..=32768;
    /// Launched kernels whose names are longer than `NAME_BYTES`.
    LONG_KERNEL_NAMES = if GPU_CONTEXTS == 0 { 0 } else { 512 }, 0, 0..=16382;

    /// A histogram has 2 to this power buckets for each doubling of the duration.
    HISTOGRAM_PRECISION = 4, 2, 0..=7;
    /// Bytes of a frame.
    FRAME_BYTES = 1024, 256, 256..=4096;
    /// Frames that can wait for the sink.
    QUEUED_FRAMES = 256, 5, 1..=65536;
    /// Samples that one poll takes from the queues. A tally counts as several.
    SAMPLES_PER_POLL = 2048, 64, 16..=65536;
}

/// Rows, and layouts of counters, that only names with a budget can have, however late that is set.
pub const BUDGET_ROWS: usize = capped(RULES, by_library(32, 256));
/// The table of rows.
pub const ROWS: usize = capped(RANGES + BUDGET_ROWS, MOST_ROWS);
/// The CUDA archive serves both libraries, so its tables have a place for each row of either.
pub const ROWS_OF_EITHER: usize = match option_env!("RANGEKEEPER_LIMIT_RANGES") {
    None if !IS_MICROCONTROLLER => MOST_ROWS + 1,
    _ => ROWS + 1,
};
/// The strings that any name can have. Those of categories and threads are among them.
pub const COMMON_STRINGS: usize = REGISTERED_STRINGS + CATEGORIES + NAMED_THREADS;
/// The table of strings also has the names of rules, and a reserve for the names that match a pattern.
pub const STRINGS: usize =
    COMMON_STRINGS + RULES + if HAS_RULES { capped(COMMON_STRINGS / 4, 1280) } else { 0 };
/// The table of domains also has space for those that only a rule can add.
pub const ALL_DOMAINS: usize = capped(DOMAINS + capped(DOMAINS, RULES), 254);
/// Entries of a payload schema that are looked at.
pub const SCHEMA_ENTRIES: usize = 64;
/// Counters in a group.
pub const GROUP_COUNTERS: usize = by_profile(16, 2);
/// Values in one batch of counter samples.
pub const BATCH_VALUES: usize = 256;
/// Payloads of one event that are looked at.
pub const EVENT_PAYLOADS: usize = 8;
/// Memory regions of one call that get a handle.
pub const REGION_HANDLES: usize = 1024;
/// Bytes of a kernel's name. A longer one is cut, but keeps a row of its own.
pub const KERNEL_NAME_BYTES: usize = 4096;
/// Bytes of any other name that tell it from others. What is past `NAME_BYTES` is kept as a hash.
pub const HASHED_NAME_BYTES: usize = by_profile(4096, 256);

/// Names that differ only in their numbers, and have rows of their own. Further ones have ids.
pub const FAMILY_MEMBERS: usize = 1024;
/// Families of such names that are watched for ids, among the rows and again among the strings.
pub const FAMILIES: usize = RANGES.div_ceil(2);
/// Numbers in a name that can be told apart. The last stands for all further ones.
pub const FIELDS: usize = by_profile(16, 1);
/// Names that have been folded for lack of space, and would be noticed if they came again.
pub const REMEMBERED_NAMES: usize = by_profile(2 * RANGES.next_power_of_two(), 0);
/// Words of an instance's id: its form, and 32 digits.
pub const ID_WORDS: usize = if HAS_IDS { 5 } else { 0 };
/// Registered strings whose ids are kept for their use.
pub const REGISTERED_IDS: usize = if HAS_IDS { REGISTERED_STRINGS / by_library(16, 8) } else { 0 };

// What is not asked for costs neither memory nor code.
pub const HAS_RULES: bool = RULES != 0;
pub const HAS_FLIGHT_RECORDER: bool = FLIGHT_RING != 0;
pub const HAS_CALLS: bool = CALLS != 0;
pub const HAS_CHAINS: bool = STAGE_INSTANCES != 0;
pub const HAS_GPU: bool = GPU_CONTEXTS != 0;
pub const HAS_SCOPES: bool = OPEN_SCOPES != 0;
/// A string's handle carries its id, in bits that a narrow pointer lacks.
pub const HAS_IDS: bool = !IS_MICROCONTROLLER && usize::BITS == 64;

/// Samples that wait for supervision, over all threads: misses, and all whose order matters.
pub const INBOX_SLOTS: usize = (ORDERED_EVENTS + ORDERED_EVENTS / 2).next_multiple_of(64);
/// Starts and ends of one round that wait to be put in order.
pub const ORDERED_EVENTS: usize = if HAS_RULES { QUEUE_SLOTS } else { 0 };
/// Alarms that wait for the application's handler: more than one poll can raise.
pub const WAITING_ALARMS: usize = if HAS_RULES { SAMPLES_PER_POLL / 2 + 2 * RULES } else { 0 };
/// Open push/pop and start/end ranges that a window lists.
pub const LISTED_PUSHES: usize = 224;
pub const LISTED_STARTS: usize = 32;
/// The stages of all chains, and the bytes that describe those.
pub const CHAIN_STAGES: usize = 64;
pub const CHAIN_BYTES: usize = 4096;
/// Readings of threads that go with an incident. Only the library that starts itself takes any.
pub const INCIDENT_READINGS: usize = by_library(0, 192);
/// Distinct kernel patterns that are ever selected.
pub const KERNEL_PATTERNS: usize = 64;

/// Slots that a table lookup examines. Tables are at most a quarter full, so a lookup finds this
/// many taken with a probability of 4⁻¹⁶.
pub const PROBES: usize = 16;
/// More threads than this losing a race for a table at one time waste an entry each.
pub const SPARE_ENTRIES: usize = capped(LANES, 16);
/// Entries in a lane's cache from a name's address or handle to its row.
pub const CACHED_NAMES: usize =
    by_profile(capped(RANGES.next_power_of_two(), by_library(256, 4096)), 4);
/// An eviction chooses among this many start/end ranges.
pub const EVICTION_CANDIDATES: usize = capped(OPEN_STARTS, 16);

/// The durations that histograms tell apart. One outside counts as the nearest of them.
pub const HISTOGRAM_NS: (u64, u64) =
    if IS_MICROCONTROLLER { (1000, 10_000_000_000) } else { (0, u64::MAX) };
/// Bytes of a histogram's count. A sample that finds its bucket full is tallied.
pub const BUCKET_BYTES: usize = by_profile(4, 2);
/// Bytes written and buckets read, after which a poll begins no further row of a closing window.
pub const WINDOW_WORK_PER_POLL: usize = 4 * FRAME_BYTES;
/// Bytes a window that repeat names and idle rows' totals, on average.
pub const ROTATION_BYTES: usize = by_profile(640, 160);
/// Bytes that one claim takes at most, where memory comes on demand.
pub const LARGEST_CLAIM: usize = 40 * 1024;

const _: () = {
    assert!(STRINGS < u16::MAX as usize, "a string is two bytes");
    assert!(OPEN_STARTS.is_power_of_two(), "OPEN_STARTS is a power of two");
    assert!(EVENT_PAIRS.is_power_of_two(), "EVENT_PAIRS is a power of two");
    assert!(
        !HAS_CHAINS || STAGE_INSTANCES.is_power_of_two(),
        "STAGE_INSTANCES is 0 or a power of two"
    );
    assert!(!HAS_GPU || GPU_CONTEXTS.is_power_of_two(), "GPU_CONTEXTS is 0 or a power of two");
};

#[cfg(test)]
#[path = "../tests/unit/limits.rs"]
mod tests;
