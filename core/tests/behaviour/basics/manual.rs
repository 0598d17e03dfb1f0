//! The numbers that the manual and the C header state are the library's.

use crate::support::{manual, text_of};
use rangekeeper_core::limits::*;
use rangekeeper_core::model::status::*;

macro_rules! named {
    ($($name:ident)*) => { [$((stringify!($name), $name)),*] };
}

#[test]
fn the_strict_librarys_limits_are_those_of_the_manual() {
    let manual = text_of("docs/limits.md");
    let limits = named!(
        LANES QUEUE_SLOTS RANGES OPEN_PUSHES OPEN_STARTS OPEN_SCOPES DOMAINS CATEGORIES NAMED_THREADS
        REGISTERED_STRINGS NAME_BYTES LABELS FRAME_BYTES QUEUED_FRAMES SAMPLES_PER_POLL RULES PATTERN_WORDS
        CALLS STAGE_INSTANCES LONG_KERNEL_NAMES
    );
    for (name, limit) in limits {
        let row = manual.lines().find(|it| it.split(" | ").nth(3) == Some(&format!("`{name}`")));
        let stated = row.unwrap().split(" | ").nth(1).unwrap().rsplit(" or ").next().unwrap();
        assert_eq!(stated.replace(',', ""), limit.to_string(), "{name}");
    }
}

#[test]
fn supervisions_capacities_are_those_of_the_manual() {
    let manual = manual("docs/supervision.md");
    for sentence in [
        format!("An inbox of {INBOX_SLOTS} samples"),
        format!("more than {WAITING_ALARMS} were waiting"),
        format!("more than {ORDERED_EVENTS} starts and ends"),
        format!("or {} in the strict library", ROWS - RANGES),
    ] {
        assert!(manual.contains(&sentence), "{sentence}");
    }
}

#[test]
fn the_bits_of_the_status_are_those_of_the_header() {
    let header = text_of("ffi/include/rangekeeper.h");
    let bits = named!(
        NOT_RUNNING NO_BUDGETS CONFIGURATION_REFUSED RECORDING_OFF COLLECTOR_LATE THREAD_WITHOUT_LANE RANGE_EVICTED
        CALL_LOST INCOMPLETE GPU_TIME_LOST FAILING CLOCK_STEPPED CLOCK_STOPPED UNMATCHED_POP HARVEST_LATE
    );
    let stated = header.lines().filter_map(|it| it.strip_prefix("#define RANGEKEEPER_DEGRADED_"));
    assert_eq!(Vec::from_iter(stated), bits.map(|(name, bit)| format!("{name} {bit:#x}u")));
}

#[test]
fn the_limits_that_follow_from_others_are_those_of_the_manual() {
    let manual = manual("docs/limits.md");
    let limits = named!(
        ROWS ROWS_OF_EITHER COMMON_STRINGS STRINGS ALL_DOMAINS REMEMBERED_NAMES REGISTERED_IDS WINDOW_WORK_PER_POLL
        LARGEST_CLAIM
    );
    for (name, limit) in limits {
        assert!(manual.contains(&format!("| {limit} | `{name}` |")), "{name} is {limit}");
    }
}
