//! The name of each health counter, what it means, and what to do about it.

use super::health::{Counter, Decoding};
use rangekeeper_core::model::Health;

pub struct Advice {
    pub counter: Counter,
    pub name: &'static str,
    pub text: &'static str,
}

const fn target(counter: Health, name: &'static str, text: &'static str) -> Advice {
    Advice { counter: Counter::Target(counter as u16), name, text }
}

const fn decoder(counter: Decoding, name: &'static str, text: &'static str) -> Advice {
    Advice { counter: Counter::Decoder(counter), name, text }
}

pub const UNKNOWN: &str =
    "A later version added this counter. Update rangekeeper to see its meaning.";

/// These cost no instance of any row. Tallied samples cost detail, which each row accounts for.
pub const HARMLESS: &[Counter] = &[
    Counter::Target(Health::OpenAtEnd as u16),
    Counter::Target(Health::CategoryTableFull as u16),
    Counter::Target(Health::NamesCut as u16),
    Counter::Target(Health::NamesFolded as u16),
    Counter::Target(Health::SamplesTallied as u16),
    Counter::Target(Health::ThreadNamesLost as u16),
    Counter::Target(Health::GpuLaunchesCaptured as u16),
    Counter::Target(Health::IncidentsNotKept as u16),
    Counter::Decoder(Decoding::SkippedBytes),
];

pub const ALL: &[Advice] = &[
    target(
        Health::CallsWithoutLane,
        "calls_without_lane",
        "Calls were not recorded, because too many threads were recording at once. Annotate fewer \
         threads, or rebuild the library with more LANES.",
    ),
    target(
        Health::ReentrantCalls,
        "reentrant_calls",
        "Calls were not recorded, because they interrupted another NVTX call on their thread. \
         Take the annotations out of signal handlers.",
    ),
    target(
        Health::UnmatchedPops,
        "unmatched_pops",
        "Pops found no open range in their domain, and closed nothing. Look for a pop too many, \
         or one on another thread or domain than its push. A forked child that pops a range \
         pushed before the fork also counts.",
    ),
    target(
        Health::UnmatchedEnds,
        "unmatched_ends",
        "Ends named no open range, and closed nothing. Look for a range that is ended twice, or \
         an id of 0. Ending an evicted range also counts.",
    ),
    target(
        Health::PushesEvicted,
        "pushes_evicted",
        "Old push/pop ranges were given up unmeasured, because a thread's stack was full. Look \
         for a push without its pop, such as on an early return. For deep nesting, see \
         OPEN_PUSHES.",
    ),
    target(
        Health::StartsEvicted,
        "starts_evicted",
        "Old start/end ranges were given up unmeasured, because too many were open. Look for a \
         start without its end, or rebuild the library with more OPEN_STARTS.",
    ),
    target(
        Health::RangesAbandoned,
        "ranges_abandoned",
        "Ranges were still open when their thread exited, and were not measured. Pop them before \
         the thread ends.",
    ),
    target(
        Health::OpenAtEnd,
        "open_at_end",
        "Ranges were still open when the run ended, and were not measured. That is usual for \
         threads that work until the exit; otherwise look for a missing pop or end.",
    ),
    target(
        Health::RangeTableFull,
        "range_table_full",
        "Names found the table full: such ranges are summed in \"(other ranges)\", and such marks \
         and counters are missing. Move what varies from names into payloads, or rebuild the \
         library with more RANGES.",
    ),
    target(
        Health::DomainTableFull,
        "domain_table_full",
        "Domains found the table full, and share one overflow domain. Create fewer, or rebuild \
         the library with more DOMAINS.",
    ),
    target(
        Health::CategoryTableFull,
        "category_table_full",
        "Categories stayed unnamed, and so have no rows of their own. Name fewer, or rebuild the \
         library with more CATEGORIES.",
    ),
    target(
        Health::StringTableFull,
        "string_table_full",
        "Strings found the table full, and their ranges are summed in \"(other ranges)\". \
         Register fewer distinct strings, or rebuild the library with more REGISTERED_STRINGS.",
    ),
    target(
        Health::NamesCut,
        "names_cut",
        "Calls had a name that was too long. It was cut, and ends in a hash of the rest. Only names \
         that differ after their first 4,096 bytes share a row. Shorten them to see them whole.",
    ),
    target(
        Health::NamesFolded,
        "names_folded",
        "The table was crowded, so numbers in names were taken for ids, and yet those names came \
         again. Some of their instances are in a row such as \"step #\". Configure the real ids with \
         `#`, or rebuild the library with more RANGES.",
    ),
    target(
        Health::BadArguments,
        "bad_arguments",
        "Calls had a null pointer, an unknown message type or an unknown handle. Check that event \
         attributes are zeroed before they are filled in, and that handles come from NVTX. \
         Plugins that have a run each cannot share handles: link the executable with -rdynamic.",
    ),
    target(
        Health::ClockBackwards,
        "clock_backwards",
        "Ranges ended before they began, and count with a duration of zero. The clock differs \
         between processors or was set back: try RANGEKEEPER_CLOCK=monotonic.",
    ),
    target(
        Health::SamplesTallied,
        "samples_tallied",
        "Samples came faster than the collector took them, and are missing from the percentiles. \
         Counts, totals and extremes are exact. For more detail, give the collector more time \
         (RANGEKEEPER_PRIORITY, RANGEKEEPER_CPUS), or poll more often.",
    ),
    target(
        Health::FramesDropped,
        "frames_dropped",
        "Frames were dropped, because the sink did not keep up. Later frames make the totals \
         whole, but not the percentiles. Point RANGEKEEPER_OUT at faster storage, or drain more \
         often.",
    ),
    target(
        Health::ThreadNamesLost,
        "thread_names_lost",
        "Threads stayed unnamed, and show under their ids. No figure is affected. Name fewer \
         threads, or rebuild the library with more NAMED_THREADS.",
    ),
    target(
        Health::ValuesSkipped,
        "values_skipped",
        "Values were left out, because they were not finite, of an unknown counter or layout, or \
         past a batch's limit. Check what the program passes to its counters and payloads.",
    ),
    target(
        Health::DeferredEvents,
        "deferred_events",
        "Events came with timestamps of their own, and were not recorded. Annotate that work with \
         ordinary ranges to measure it.",
    ),
    target(
        Health::SchemaTableFull,
        "schema_table_full",
        "Payload schemas or counters found the table full, and their values are missing. Register \
         each once, and register fewer.",
    ),
    target(
        Health::TalliesUnread,
        "tallies_unread",
        "The run ended while a thread was stopped inside an NVTX call, so some of its last \
         samples are missing. Join recording threads before the exit.",
    ),
    target(
        Health::GpuPoolEmpty,
        "gpu_pool_empty",
        "Launches were counted but not timed, because every event pair of their context was in \
         use. Time fewer (rangekeeper_cuda_select), harvest more often, look for a span without \
         its end, or rebuild the library with more EVENT_PAIRS.",
    ),
    target(
        Health::GpuLaunchesCaptured,
        "gpu_launches_captured",
        "Launches went into a graph that was being captured, and are in no row. That is usual: \
         their time is in the row of the graph, once it is launched.",
    ),
    target(
        Health::GpuDriverErrors,
        "gpu_driver_errors",
        "A driver error switched GPU timing off for a context. Its code is in a mark named \"CUDA \
         error N\". It is often the program's own, such as a kernel's illegal address (700): \
         check the results of the program's CUDA calls.",
    ),
    target(
        Health::GpuLaunchesWithoutPool,
        "gpu_launches_without_pool",
        "Launches were counted but not timed, because their context had no working events: after \
         a driver error or a fork, without a current context, or past the limit of GPU_CONTEXTS. \
         Call rangekeeper_cuda_set_up in each context, and check its result.",
    ),
    target(
        Health::GpuTimesLost,
        "gpu_times_lost",
        "Launches were counted but not timed, because they were under way when their context \
         failed or was destroyed, or the process exited. Synchronise before a reset and before \
         the exit.",
    ),
    target(
        Health::GpuHandleTableFull,
        "gpu_handle_table_full",
        "Kernels or graphs found the table of handles full, and may show as \"(unknown kernel)\" \
         or under a new number at each launch. Load fewer, or rebuild the library with more \
         GPU_HANDLES.",
    ),
    target(
        Health::ConfigurationsRefused,
        "configurations_refused",
        "Configurations or budgets were refused, so what they name was not supervised. Check the \
         file with `rangekeeper compile`, and the results of rangekeeper_configure and \
         rangekeeper_set_budget.",
    ),
    target(
        Health::BudgetsWithoutRow,
        "budgets_without_row",
        "Calls had a budget but found the table full, and were not supervised. Narrow the \
         budget's pattern, leave other names out with [[ignore]], or rebuild the library with more \
         RANGES.",
    ),
    target(
        Health::IncidentsNotKept,
        "incidents_not_kept",
        "Alarms or triggers have no incident: a window keeps only its worst alarm and its first \
         trigger, and none while the sink is behind. All are still counted. A shorter window \
         keeps more.",
    ),
    target(
        Health::SwitchedOff,
        "switched_off",
        "Recording was switched off this often, by the configuration or by \
         rangekeeper_set_recording. Ranges that began while it was off are in no figure, and were \
         not supervised.",
    ),
    target(
        Health::OutOfMemory,
        "out_of_memory",
        "The library had no memory ready for a thread, a name or a sample, which is missing. Raise the \
         process's limit on address space or locked memory, or let the collector run sooner.",
    ),
    decoder(
        Decoding::DamagedFrames,
        "damaged_frames",
        "Frames were torn or corrupted, and were skipped. A torn last frame is usual after a \
         power cut or in a log that is still being written; otherwise check the storage or the \
         transfer.",
    ),
    decoder(
        Decoding::SkippedBytes,
        "skipped_bytes",
        "Bytes were in no whole frame, and were skipped. That is harmless if another logger \
         shares the file and no frame is lost.",
    ),
    decoder(
        Decoding::LostFrames,
        "lost_frames",
        "Frames are missing: dropped on the target, damaged, or in a file that was not given. \
         A whole run's totals are exact as of each row's last frame, but percentiles lack those \
         windows. Give every part of the log.",
    ),
    decoder(
        Decoding::IncompleteHistograms,
        "incomplete_histograms",
        "Histograms lack a part, and were left out of the percentiles. The log has lost frames or \
         ends inside a window: give every part of it.",
    ),
    decoder(
        Decoding::UnnamedRows,
        "unnamed_rows",
        "Rows show under their ids, because their names are not in this part of the log. Names \
         repeat in rotation: give a longer part, or the run's end.",
    ),
    decoder(
        Decoding::NewerFrames,
        "newer_frames",
        "Frames are of a later format version, and only what this version knows was read. Update \
         rangekeeper.",
    ),
    decoder(
        Decoding::UnknownRecords,
        "unknown_records",
        "Records are of kinds that a later version added, and were skipped. Update rangekeeper.",
    ),
    decoder(
        Decoding::UnknownRows,
        "unknown_rows",
        "Rows are of kinds that a later version added, and were left out. Update rangekeeper.",
    ),
    decoder(
        Decoding::MalformedRecords,
        "malformed_records",
        "Records made no sense although their frame's checksum holds, and were skipped. Their \
         writer has a bug: please report it, with the log.",
    ),
    decoder(
        Decoding::DamagedContainers,
        "damaged_containers",
        "Compressed files, bags or their chunks are damaged or cut short. Frames before the damage \
         were read, and those after it may be missing. That is usual after a power cut; otherwise \
         copy the file again.",
    ),
    decoder(
        Decoding::UnplacedFrames,
        "unplaced_frames",
        "Frames were left out because they could not be held against --from and --to. They have no \
         wall time, so give times into the run (90s); or they came before any frame that says \
         when their run began, so give a date.",
    ),
    decoder(
        Decoding::ConflictingFrames,
        "conflicting_frames",
        "At least this many frames have the run and number of an earlier one, and other contents. \
         Two runs have one id, so frames were left out as repeats, and the figures mix the two. A \
         firmware's boot id must differ at each boot and on each board.",
    ),
];
