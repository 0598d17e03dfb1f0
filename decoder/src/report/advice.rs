//! The name of each health counter, what it means, and what to do about it.

use super::health::Counter;
use rangekeeper_core::model::Health;

pub struct Advice {
    pub counter: Counter,
    pub name: &'static str,
    pub effect: Effect,
    pub text: &'static str,
}

#[derive(PartialEq)]
pub enum Effect {
    Loss,
    /// It costs no instance of any row. Tallied samples cost detail, which each row accounts for.
    Harmless,
}

pub const UNKNOWN: &str =
    "A later version added this counter. Update rangekeeper to see its meaning.";

macro_rules! counters {
    (
        [target] $($target:ident = $name:literal, $effect:ident, $text:literal;)*
        [decoder] $($own:ident = $own_name:literal, $own_effect:ident, $own_text:literal;)*
    ) => {
        /// What the decoder itself counts.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Decoding { $($own),* }

        pub const ALL: &[Advice] = &[
            $(Advice {
                counter: Counter::Target(Health::$target as u16),
                name: $name, effect: Effect::$effect, text: $text,
            },)*
            $(Advice {
                counter: Counter::Decoder(Decoding::$own),
                name: $own_name, effect: Effect::$own_effect, text: $own_text,
            },)*
        ];
    };
}

counters! {
    [target]
    CallsWithoutLane = "calls_without_lane", Loss,
        "Calls were not recorded, because too many threads were recording at once. Annotate fewer \
         threads, or rebuild the library with more LANES.";
    ReentrantCalls = "reentrant_calls", Loss,
        "Calls were not recorded, because they interrupted another NVTX call on their thread. \
         Take the annotations out of signal handlers.";
    UnmatchedPops = "unmatched_pops", Loss,
        "Pops found no open range in their domain, and closed nothing. Look for a pop too many, \
         or one on another thread or domain than its push. A forked child that pops a range \
         pushed before the fork also counts.";
    UnmatchedEnds = "unmatched_ends", Loss,
        "Ends named no open range, and closed nothing. Look for a range that is ended twice, or \
         an id of 0. Ending an evicted range also counts.";
    PushesEvicted = "pushes_evicted", Loss,
        "Old push/pop ranges were given up unmeasured, because a thread's stack was full. Look \
         for a push without its pop, such as on an early return. For deep nesting, see \
         OPEN_PUSHES.";
    StartsEvicted = "starts_evicted", Loss,
        "Old start/end ranges were given up unmeasured, because too many were open. Look for a \
         start without its end, or rebuild the library with more OPEN_STARTS.";
    RangesAbandoned = "ranges_abandoned", Loss,
        "Ranges were still open when their thread exited, and were not measured. Pop them before \
         the thread ends.";
    OpenAtEnd = "open_at_end", Harmless,
        "Ranges were still open when the run ended, and were not measured. That is usual for \
         threads that work until the exit; otherwise look for a missing pop or end.";
    RangeTableFull = "range_table_full", Loss,
        "Names found the table full: such ranges are summed in \"(other ranges)\", and such marks \
         and counters are missing. Move what varies from names into payloads, or rebuild the \
         library with more RANGES.";
    DomainTableFull = "domain_table_full", Loss,
        "Domains found the table full, and share one overflow domain. Create fewer, or rebuild \
         the library with more DOMAINS.";
    CategoryTableFull = "category_table_full", Harmless,
        "Categories stayed unnamed, and so have no rows of their own. Name fewer, or rebuild the \
         library with more CATEGORIES.";
    StringTableFull = "string_table_full", Loss,
        "Strings found the table full, and their ranges are summed in \"(other ranges)\". \
         Register fewer distinct strings, or rebuild the library with more REGISTERED_STRINGS.";
    NamesCut = "names_cut", Harmless,
        "Calls had a name that was too long. Its middle was replaced by a hash. Only names \
         that differ after their first 4,096 bytes share a row. Shorten them to see them whole.";
    NamesFolded = "names_folded", Harmless,
        "The table was crowded, so numbers in names were taken for ids, and yet those names came \
         again. Some of their instances are in a row such as \"step #\". Configure the real ids with \
         `#`, or rebuild the library with more RANGES.";
    BadArguments = "bad_arguments", Loss,
        "Calls had a null pointer, an unknown message type or an unknown handle. Check that event \
         attributes are zeroed before they are filled in, and that handles come from NVTX. \
         Plugins that have a run each cannot share handles: link the executable with -rdynamic.";
    ClockBackwards = "clock_backwards", Loss,
        "Ranges ended before they began, and count with a duration of zero. The clock differs \
         between processors or was set back: try RANGEKEEPER_CLOCK=monotonic.";
    SamplesTallied = "samples_tallied", Harmless,
        "Samples came faster than the collector took them, and are missing from the percentiles. \
         Counts, totals and extremes are exact. For more detail, give the collector more time \
         (RANGEKEEPER_PRIORITY, RANGEKEEPER_CPUS), or poll more often.";
    FramesDropped = "frames_dropped", Loss,
        "Frames were dropped, because the sink did not keep up. Later frames make the totals \
         whole, but not the percentiles. Point RANGEKEEPER_OUT at faster storage, or drain more \
         often.";
    ThreadNamesLost = "thread_names_lost", Harmless,
        "Threads stayed unnamed, and show under their ids. No figure is affected. Name fewer \
         threads, or rebuild the library with more NAMED_THREADS.";
    ValuesSkipped = "values_skipped", Loss,
        "Values were left out, because they were not finite, of an unknown counter or layout, or \
         past a batch's limit. Check what the program passes to its counters and payloads.";
    DeferredEvents = "deferred_events", Loss,
        "Events came with timestamps of their own, and were not recorded. Annotate that work with \
         ordinary ranges to measure it.";
    SchemaTableFull = "schema_table_full", Loss,
        "Payload schemas or counters found the table full, and their values are missing. Register \
         each once, and register fewer.";
    TalliesUnread = "tallies_unread", Loss,
        "The run ended while a thread was stopped inside an NVTX call, so some of its last \
         samples are missing. Join recording threads before the exit.";
    GpuPoolEmpty = "gpu_pool_empty", Loss,
        "Launches were counted but not timed, because every event pair of their context was in \
         use. Time fewer (rangekeeper_cuda_select), harvest more often, look for a span without \
         its end, or rebuild the library with more EVENT_PAIRS.";
    GpuLaunchesCaptured = "gpu_launches_captured", Harmless,
        "Launches went into a graph that was being captured, and are in no row. That is usual: \
         their time is in the row of the graph, once it is launched.";
    GpuDriverErrors = "gpu_driver_errors", Loss,
        "A driver error switched GPU timing off for a context. Its code is in a mark named \"CUDA \
         error N\". It is often the program's own, such as a kernel's illegal address (700): \
         check the results of the program's CUDA calls.";
    GpuLaunchesWithoutPool = "gpu_launches_without_pool", Loss,
        "Launches were counted but not timed, because their context had no working events: after \
         a driver error or a fork, without a current context, or past the limit of GPU_CONTEXTS. \
         Call rangekeeper_cuda_set_up in each context, and check its result.";
    GpuTimesLost = "gpu_times_lost", Loss,
        "Launches were counted but not timed, because they were under way when their context \
         failed or was destroyed, or the process exited. Synchronise before a reset and before \
         the exit.";
    GpuHandleTableFull = "gpu_handle_table_full", Loss,
        "Kernels or graphs found the table of handles full, and may show as \"(unknown kernel)\" \
         or under a new number at each launch. Load fewer, or rebuild the library with more \
         GPU_HANDLES.";
    ConfigurationsRefused = "configurations_refused", Loss,
        "Configurations or budgets were refused, so what they name was not supervised. Check the \
         file with `rangekeeper compile`, and the results of rangekeeper_configure and \
         rangekeeper_set_budget.";
    BudgetsWithoutRow = "budgets_without_row", Loss,
        "Calls were not supervised: they had a budget but found the table full, or their name was cut \
         where a pattern or a # may have matched. Narrow the budget's pattern, leave other names out \
         with [[ignore]], or rebuild the library with more RANGES.";
    IncidentsNotKept = "incidents_not_kept", Harmless,
        "Alarms or triggers have no incident: a window keeps only its worst alarm and its first \
         trigger, and none while the sink is behind. All are still counted. A shorter window \
         keeps more.";
    SwitchedOff = "switched_off", Loss,
        "Recording was switched off this often, by the configuration or by \
         rangekeeper_set_recording. Ranges that began while it was off are in no figure, and were \
         not supervised.";
    OutOfMemory = "out_of_memory", Loss,
        "The library had no memory ready for a thread, a name or a sample, which is missing. Raise the \
         process's limit on address space or locked memory, or let the collector run sooner.";
    ClockSteps = "clock_steps", Loss,
        "The clock that times ranges jumped, as it does when the system suspends. The durations and \
         periods that span a jump are wrong. Keep the system awake, or give the library a steady \
         clock.";

    [decoder]
    DamagedFrames = "damaged_frames", Loss,
        "Frames were torn or corrupted, and were skipped. A torn last frame is usual after a \
         power cut or in a log that is still being written; otherwise check the storage or the \
         transfer.";
    SkippedBytes = "skipped_bytes", Harmless,
        "Bytes were in no whole frame, and were skipped. That is harmless if another logger \
         shares the file and no frame is lost.";
    LostFrames = "lost_frames", Loss,
        "Frames are missing: dropped on the target, damaged, or in a file that was not given. \
         A whole run's totals are exact as of each row's last frame, but percentiles lack those \
         windows. Give every part of the log.";
    IncompleteHistograms = "incomplete_histograms", Loss,
        "Histograms lack a part, and were left out of the percentiles. The log has lost frames or \
         ends inside a window: give every part of it.";
    UnnamedRows = "unnamed_rows", Loss,
        "Rows show under their ids, because their names are not in this part of the log. Names \
         repeat in rotation: give a longer part, or the run's end.";
    NewerFrames = "newer_frames", Loss,
        "Frames are of a later format version, and only what this version knows was read. Update \
         rangekeeper.";
    UnknownRecords = "unknown_records", Loss,
        "Records are of kinds that a later version added, and were skipped. Update rangekeeper.";
    UnknownRows = "unknown_rows", Loss,
        "Rows are of kinds that a later version added, and were left out. Update rangekeeper.";
    MalformedRecords = "malformed_records", Loss,
        "Records made no sense although their frame's checksum holds, and were skipped. Their \
         writer has a bug: please report it, with the log.";
    DamagedContainers = "damaged_containers", Loss,
        "Compressed files, bags or their chunks are damaged or cut short. Frames before the damage \
         were read, and those after it may be missing. That is usual after a power cut; otherwise \
         copy the file again.";
    UnplacedFrames = "unplaced_frames", Loss,
        "Frames were left out because they could not be held against --from and --to. They have no \
         wall time, so give times into the run (90s); or they came before any frame that says \
         when their run began, so give a date.";
    ConflictingFrames = "conflicting_frames", Loss,
        "At least this many frames have the run and number of an earlier one, and other contents. \
         Two runs have one id, so frames were left out as repeats, and the figures mix the two. A \
         firmware's boot id must differ at each boot and on each board.";
}
