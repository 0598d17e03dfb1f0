//! Every capacity and loop bound. None of them is part of the ABI or of the log format.

/// Threads that record at one time.
pub const LANES: usize = 128;
/// Slots in a lane's queue, which holds one sample fewer.
pub const QUEUE_SLOTS: usize = 4096;
/// Open push/pop ranges on one thread, over all domains.
pub const OPEN_PUSHES: usize = 64;
/// Open start/end ranges in the process.
pub const OPEN_STARTS: usize = 4096;

/// Distinct ranges, marks and counters.
pub const RANGES: usize = 1024;
/// Domains, besides the default one.
pub const DOMAINS: usize = 64;
/// Named categories, over all domains.
pub const CATEGORIES: usize = 256;
/// Named threads alive at one time.
pub const NAMED_THREADS: usize = 256;
/// Registered strings.
pub const REGISTERED_STRINGS: usize = 4096;
/// The string table also holds the names of categories, threads and rules.
pub const STRINGS: usize = REGISTERED_STRINGS + CATEGORIES + NAMED_THREADS + RULES;
/// Payload schemas and counters, together.
pub const LAYOUTS: usize = RANGES + 256;
/// Entries of a payload schema that are looked at.
pub const SCHEMA_ENTRIES: usize = 64;
/// Counters in a group.
pub const GROUP_COUNTERS: usize = 16;
/// Values in one batch of counter samples.
pub const BATCH_VALUES: usize = 256;
/// Payloads of one event that are looked at.
pub const EVENT_PAYLOADS: usize = 8;
/// Memory regions of one call that get a handle.
pub const REGION_HANDLES: usize = 1024;
/// Labels of a run.
pub const LABELS: usize = 32;
/// Bytes of a name. A longer one is cut.
pub const NAME_BYTES: usize = 255;
/// Bytes of a kernel's name. A longer one is cut, but keeps a row of its own.
pub const KERNEL_NAME_BYTES: usize = 4096;
/// Launched kernels whose names are longer than `NAME_BYTES`.
pub const LONG_KERNEL_NAMES: usize = 512;
/// Rows whose names may differ only in their digits before the rest fold into one.
pub const NUMBERED_NAMES: usize = 64;

/// Budgets, and names or patterns that are left out.
pub const RULES: usize = 256;
/// The patterns of all rules fit into so many words, at a bit for each byte and one more for each pattern.
pub const PATTERN_WORDS: usize = 16;
/// Starts and ends of one round that wait to be put in order.
pub const ORDERED_EVENTS: usize = 4096;
/// Alarms that wait for the application's handler: more than one poll can raise.
pub const WAITING_ALARMS: usize = SAMPLES_PER_POLL / 2 + 2 * RULES;
/// The latest samples that the flight recorder holds.
pub const FLIGHT_RING: usize = 8192;
/// Spans that are kept around an incident.
pub const INCIDENT_SPANS: usize = 256;
/// Open push/pop and start/end ranges that a window lists.
pub const LISTED_PUSHES: usize = 224;
pub const LISTED_STARTS: usize = 32;

/// CUDA contexts alive at one time.
pub const GPU_CONTEXTS: usize = 8;
/// A context's launches that are timed and not yet harvested.
pub const EVENT_PAIRS: usize = 1024;
/// Handles of kernels and graphs, launched or not.
pub const GPU_HANDLES: usize = 32768;
/// Distinct kernel patterns that are ever selected.
pub const KERNEL_PATTERNS: usize = 64;

/// Slots that a table lookup examines. Tables are at most a quarter full, so a lookup finds this
/// many taken with a probability of 4⁻¹⁶.
pub const PROBES: usize = 16;
/// Entries in a lane's cache from a name's address or handle to its row.
pub const CACHED_NAMES: usize = 1024;

/// A histogram has 2 to this power buckets for each doubling of the duration.
pub const HISTOGRAM_PRECISION: u8 = 4;
/// Bytes of a frame.
pub const FRAME_BYTES: usize = 1024;
/// Frames that can wait for the sink.
pub const QUEUED_FRAMES: usize = 256;
/// Samples that one poll takes from the queues. A tally counts as several.
pub const SAMPLES_PER_POLL: usize = 2048;
/// Bytes written and buckets read, after which a poll begins no further row of a closing window.
pub const WINDOW_WORK_PER_POLL: usize = 4096;
/// Bytes a window that repeat names and idle rows' totals, on average.
pub const ROTATION_BYTES: usize = 640;

const _: () = {
    assert!(RANGES + 2 <= 1 << 14, "a sample holds a row in 14 bits");
    assert!(DOMAINS + 2 <= 1 << 8, "a domain is one byte");
    assert!(STRINGS < 1 << 16, "a string is two bytes");
    assert!(NAME_BYTES < 1 << 8, "a name's length is one byte");
    assert!(OPEN_PUSHES <= 64, "one word says which stack slots are taken");
    assert!(OPEN_STARTS.is_power_of_two() && OPEN_STARTS >= 64 && OPEN_STARTS <= 1 << 16);
    assert!(EVENT_PAIRS.is_power_of_two() && EVENT_PAIRS >= 64 && GPU_CONTEXTS.is_power_of_two());
    assert!(CACHED_NAMES.is_power_of_two());
};
