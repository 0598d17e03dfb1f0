//! The calls of rangekeeper.h that both libraries have. The header documents them.

use crate::budgets::{self, GivenBudget};
use crate::clock::{self, Choice, now};
use crate::collecting::COLLECTING;
use crate::convention::{ERROR_ARGUMENT, ERROR_FULL, ERROR_STATE, OK, Versioned, read_sized};
use crate::entry::{self, with_thread};
use crate::foreign::callbacks::{BudgetState, Handlers, ReadClock, Recovery, RecoveryFunction};
use crate::foreign::library::rangekeeper_library_calls_application;
use crate::foreign::text::Narrow;
use crate::handlers::{self, HANDLERS, when_free};
use crate::state::{RECORDER, Refusal};
use crate::{labels, process, status_text, supervision};
use core::ffi::{c_char, c_int};

use rangekeeper_core::model::{
    DomainId, Kind, RangeId, RowKey, StringId, Timeouts, Value, clock as source,
};
use rangekeeper_core::rules::blob;

const SLOWEST_CLOCK: u64 = 1000;
const FASTEST_CLOCK: u64 = 1_000_000_000_000;
/// The application's clock, which the log knows by no other number.
const SIMULATION: u8 = 4;

/// @relation(TIME-4, DATA-19, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_attach_thread() -> c_int {
    entry::attach().map_or_else(Refusal::code, |_| OK)
}

/// @relation(DATA-26, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_set_label(key: Option<Narrow>, value: Option<Narrow>) -> c_int {
    let (Some(key), Some(value)) = (key, value) else { return ERROR_ARGUMENT };
    labels::set_label(key.bytes(), value.bytes())
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Clock {
    size: u32,
    source: u32,
    ticks_per_second: u64,
    read: Option<ReadClock>,
}

impl Versioned for Clock {}

/// @relation(DATA-6, DATA-8, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_use_clock(clock: *const Clock) -> c_int {
    // SAFETY: the header asks for such a struct.
    let Some(Clock { source, ticks_per_second, read, .. }) = (unsafe { read_sized(clock) }) else {
        return ERROR_ARGUMENT;
    };
    let choice = match (u8::try_from(source), read) {
        (Ok(source::CYCLE_COUNTER), _) => Choice::CycleCounter,
        (Ok(source::MONOTONIC), _) => Choice::Monotonic,
        (Ok(source @ (source::APPLICATION | SIMULATION)), Some(read))
            if (SLOWEST_CLOCK..=FASTEST_CLOCK).contains(&ticks_per_second) =>
        {
            Choice::Application { read, ticks_per_second, may_pause: source == SIMULATION }
        }
        _ => return ERROR_ARGUMENT,
    };
    if clock::choose(choice) { OK } else { ERROR_STATE }
}

fn if_recording(call: impl FnOnce() -> c_int) -> c_int {
    process::prepare().map_or_else(Refusal::code, |()| call())
}

/// @relation(DET-12, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_configure(bytes: *const u8, size: usize) -> c_int {
    let is_readable = !bytes.is_null() && size <= blob::LONGEST;
    // SAFETY: the header asks for that many bytes.
    let bytes = if is_readable { unsafe { core::slice::from_raw_parts(bytes, size) } } else { &[] };
    budgets::change(|| budgets::configure(bytes))
}

/// @relation(MEM-9, DET-13, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_budget(budget: *const GivenBudget) -> c_int {
    // SAFETY: the header asks for such a struct.
    let budget = unsafe { read_sized(budget) };
    budgets::change(|| budgets::set_budget(budget))
}

/// `rangekeeper_timeouts`.
#[derive(Clone, Copy)]
#[repr(C)]
struct GivenTimeouts {
    size: u32,
    startup_ns: u64,
    poll_gap_ns: u64,
    hold_ns: u64,
}

impl Versioned for GivenTimeouts {}

/// @relation(MEM-9, DET-4, DET-9, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_timeouts(timeouts: *const GivenTimeouts) -> c_int {
    // SAFETY: the header asks for such a struct.
    let Some(GivenTimeouts { startup_ns, poll_gap_ns, hold_ns, .. }) =
        (unsafe { read_sized(timeouts) })
    else {
        return ERROR_ARGUMENT;
    };
    if_recording(|| {
        RECORDER.names.rules.set_timeouts(Timeouts { startup_ns, poll_gap_ns, hold_ns });
        OK
    })
}

/// @relation(DET-21, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_state_of(name: Option<Narrow>, domain: Option<Narrow>) -> c_int {
    let domain = domain.as_ref().map(|domain| domain.bytes());
    let state = name.and_then(|name| supervision::state_of(name.bytes(), domain));
    state.map_or(ERROR_ARGUMENT, c_int::from)
}

/// @relation(MEM-9, MEM-13, DET-21, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_get_budget_state(index: u32, state: *mut BudgetState) -> c_int {
    // SAFETY: the header asks for null, or for a struct that begins with its size.
    let size = unsafe { state.cast::<u32>().as_ref() }.copied();
    let size = size.filter(|size| *size as usize >= size_of::<BudgetState>());
    let Some((size, (_, rule))) =
        size.zip(RECORDER.names.rules.budgets().enumerate().find(|it| it.0 == index as usize))
    else {
        return ERROR_ARGUMENT;
    };
    let mut found = BudgetState::of(rule, supervision::state(rule));
    found.size = size;
    // SAFETY: it could be smaller than ours; its size says that it is not.
    unsafe { state.write(found) };
    OK
}

/// @relation(FLOW-10, DET-21, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_set_recovery_handler(
    handler: Option<RecoveryFunction>,
    context: usize,
) -> c_int {
    rangekeeper_library_calls_application();
    if_recording(|| when_free(&HANDLERS, |(_, old)| *old = Recovery(handler, context)))
}

/// @relation(FLOW-10, DET-7, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_handlers(handlers: *const Handlers) -> c_int {
    // SAFETY: the header asks for such a struct, or null.
    let given = unsafe { read_sized(handlers) };
    let Some(handlers) = given.or(handlers.is_null().then_some(Handlers::NONE)) else {
        return ERROR_ARGUMENT;
    };
    rangekeeper_library_calls_application();
    if_recording(|| handlers::replace(handlers))
}

/// @relation(DATA-11, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_use_time_base(read: Option<ReadClock>) -> c_int {
    rangekeeper_library_calls_application();
    if_recording(|| when_free(&COLLECTING, |it| it.calibration.use_time_base(read)))
}

/// @relation(DET-8, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_status() -> u32 {
    supervision::status()
}

/// @relation(DET-8, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_status_text(status: u32) -> *const c_char {
    status_text::of(status).as_ptr()
}

/// @relation(DET-16, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_set_recording(on: c_int) -> c_int {
    if_recording(|| {
        RECORDER.set_recording(on != 0);
        OK
    })
}

/// @relation(DET-17, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_trigger(reason: Option<Narrow>) -> c_int {
    let Some(reason) = reason else { return ERROR_ARGUMENT };
    let result = with_thread(|thread| {
        if !RECORDER.is_recording() {
            return ERROR_STATE;
        }
        let named =
            thread.plain_row(RowKey::new(Kind::Trigger, DomainId::DEFAULT, StringId::NONE), reason);
        thread.instant(named, Value::None, now());
        if named.row == RangeId::OVERFLOW { ERROR_FULL } else { OK }
    });
    result.unwrap_or_else(Refusal::code)
}
