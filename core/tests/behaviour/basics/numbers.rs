//! Numbers that a C header, a log or the manual repeats.

use rangekeeper_core::collect::Collector;
use rangekeeper_core::frame::queue::FrameQueue;
use rangekeeper_core::limits::*;
use rangekeeper_core::model::status::*;
use rangekeeper_core::model::{DomainId, Name, RangeId, StringId};
use rangekeeper_core::record::{NO_LEVEL, Recorder};
use rangekeeper_core::rules::blob;

#[test]
fn each_status_has_its_own_bit_and_no_level_is_negative_one() {
    let bits = [
        SUPERVISING,
        NOT_RUNNING,
        NO_BUDGETS,
        CONFIGURATION_REFUSED,
        RECORDING_OFF,
        COLLECTOR_LATE,
        THREAD_WITHOUT_LANE,
        RANGE_EVICTED,
        CALL_LOST,
        INCOMPLETE,
        GPU_TIME_LOST,
        FAILING,
        CLOCK_STEPPED,
        CLOCK_STOPPED,
        UNMATCHED_POP,
        HARVEST_LATE,
    ];
    assert_eq!((bits, NO_LEVEL), (std::array::from_fn(|at| 1 << at), -1));
}

#[test]
fn the_limits_that_follow_from_others_have_their_stated_values() {
    let limits = [STRINGS, WAITING_ALARMS, WINDOW_WORK_PER_POLL, blob::LONGEST];
    assert_eq!(limits, [6016, 1536, 4096, 163_840]);
    let limits = [SPARE_ENTRIES, CACHED_NAMES, EVICTION_CANDIDATES];
    assert_eq!(limits, [16, 256, 16]);
}

/// @relation(MEM-8, scope=function)
#[test]
fn the_id_after_each_table_is_the_shared_one_and_no_later_one_is_a_handle() {
    assert_eq!((RangeId::OVERFLOW.index(), RangeId::COUNT), (1057, 1058));
    assert_eq!(StringId::OVERFLOW.0, 6017);
    let domains = [0, 129, 130, 256].map(DomainId::from_handle);
    assert_eq!(domains, [Some(DomainId::DEFAULT), Some(DomainId::OTHER), None, None]);
}

/// When one of these changes, so does the table of memory in docs/cost.md.
///
/// @relation(MEM-2, scope=function)
#[test]
#[cfg(target_arch = "x86_64")]
fn the_static_parts_have_the_sizes_that_the_manual_adds_up() {
    let sizes =
        [size_of::<Recorder>(), size_of::<Collector>(), size_of::<FrameQueue>(), size_of::<Name>()];
    assert_eq!(sizes, [55_987_968, 6_390_272, 263_216, 258]);
}
