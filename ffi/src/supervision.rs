//! The calls of rangekeeper.h for budgets, status and capture control. The header documents them.

use crate::clock::{self, now};
use crate::convention::{ERROR_ARGUMENT, ERROR_BUSY, ERROR_FULL, ERROR_STATE, OK, read_sized};
use crate::entry::with_thread;
use crate::nvtx::text::Narrow;
use crate::process::{self, RECORDER, Refusal};
use core::ffi::{CStr, c_char, c_int};
use rangekeeper_core::configure::blob::{self, Entry};
use rangekeeper_core::frame::records::{self, Value, scope};
use rangekeeper_core::names::{DomainId, Kind, Name, RangeId, RowKey, StringId};
use rangekeeper_core::record::Text;
use rangekeeper_core::status::{self, SUPERVISING};

/// For a library that is starting, or has started.
///
/// @relation(DET-12, scope=function)
pub fn configure(bytes: &[u8]) -> Result<(), blob::Refusal> {
    clock::prepare_for_budgets();
    RECORDER.configure(bytes)
}

/// @relation(DET-12, scope=function)
pub fn code(result: Result<(), blob::Refusal>) -> c_int {
    use blob::Refusal::{Busy, Damaged, Foreign, Full, Newer, Repeated, Senseless};
    match result {
        Ok(()) => OK,
        Err(Foreign | Damaged | Newer | Senseless) => ERROR_ARGUMENT,
        Err(Full) => ERROR_FULL,
        Err(Repeated) => ERROR_STATE,
        Err(Busy) => ERROR_BUSY,
    }
}

/// @relation(DET-12, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_configure(bytes: *const u8, size: usize) -> c_int {
    let is_readable = !bytes.is_null() && size <= blob::LONGEST;
    // SAFETY: the header asks for that many bytes.
    let bytes = if is_readable { unsafe { core::slice::from_raw_parts(bytes, size) } } else { &[] };
    process::prepare().map_or_else(Refusal::code, |()| code(configure(bytes)))
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Budget {
    size: u32,
    is_gpu: u32,
    name: Option<Narrow>,
    domain: Option<Narrow>,
    max_ns: u64,
    min_ns: u64,
    period_ns: u64,
    tolerance_ns: u64,
    tolerated_misses: u32,
    of_last: u32,
}

impl Budget {
    /// `None` if it cannot be a rule at all.
    fn add(&self) -> Option<Result<(), blob::Refusal>> {
        let whole = |text: Narrow| Some(text.to_name()).filter(|name| !name.is_cut());
        let (name, domain) = (whole(self.name?)?, self.domain.map_or(Some(Name::EMPTY), whole)?);
        let scope = match (self.is_gpu, self.domain) {
            (0, None) => scope::ANY_DOMAIN,
            (0, Some(_)) => scope::DOMAIN,
            (_, None) => scope::GPU,
            (_, Some(_)) => return None,
        };
        let Self { max_ns, min_ns, period_ns, tolerance_ns, .. } = *self;
        let (tolerated, of_last) =
            (self.tolerated_misses.try_into().ok()?, self.of_last.try_into().ok()?);
        let budget = records::Budget {
            max_ns,
            min_ns,
            period_ns,
            tolerance_ns,
            tolerated,
            of_last,
            is_ignored: false,
        };
        clock::prepare_for_budgets();
        Some(RECORDER.add_budget(&Entry {
            scope,
            domain: domain.bytes(),
            name: name.bytes(),
            is_pattern: false,
            budget,
        }))
    }
}

/// @relation(MEM-9, DET-13, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_budget(budget: *const Budget) -> c_int {
    if let Err(refusal) = process::prepare() {
        return refusal.code();
    }
    // SAFETY: the header asks for such a struct.
    let result = unsafe { read_sized(budget) }.and_then(|budget| budget.add());
    code(result.unwrap_or_else(|| {
        RECORDER.refuse_configuration();
        Err(blob::Refusal::Senseless)
    }))
}

/// A forked child that has made no call yet has only its parent's state.
///
/// @relation(DET-8, scope=function)
#[unsafe(no_mangle)]
pub extern "C" fn rangekeeper_status() -> u32 {
    if process::is_ready() { RECORDER.status(now) } else { status::NOT_RUNNING }
}

const STATUS_TEXTS: [(u32, &CStr); 10] = [
    (status::CONFIGURATION_REFUSED, c"degraded: a configuration or a budget was refused"),
    (status::NOT_RUNNING, c"degraded: the collector is not running"),
    (status::NO_BUDGETS, c"degraded: no budget is set"),
    (status::RECORDING_OFF, c"degraded: recording is off"),
    (status::COLLECTOR_LATE, c"degraded: the collector is late"),
    (status::THREAD_WITHOUT_LANE, c"degraded: a thread found no lane"),
    (status::RANGE_EVICTED, c"degraded: an open range was evicted or abandoned"),
    (status::CALL_LOST, c"degraded: a call or an alarm was lost"),
    (status::INCOMPLETE, c"degraded: a period or a streak of misses is not known"),
    (status::GPU_TIME_LOST, c"degraded: GPU work went untimed"),
];

/// @relation(DET-8, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_status_text(status: u32) -> *const c_char {
    let otherwise = if status == SUPERVISING { c"supervising" } else { c"degraded" };
    STATUS_TEXTS
        .iter()
        .find(|(reason, _)| status & reason != 0)
        .map_or(otherwise, |(_, text)| text)
        .as_ptr()
}

/// @relation(DET-16, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_set_recording(on: c_int) -> c_int {
    process::prepare().map_or_else(Refusal::code, |()| {
        RECORDER.set_recording(on != 0);
        OK
    })
}

/// @relation(DET-17, scope=function)
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_trigger(reason: Option<Narrow>) -> c_int {
    let Some(reason) = reason else { return ERROR_ARGUMENT };
    let result = with_thread(|thread| {
        if !RECORDER.switch.is_on() {
            return ERROR_STATE;
        }
        let named =
            thread.plain_row(RowKey::new(Kind::Trigger, DomainId::DEFAULT, StringId::NONE), reason);
        thread.instant(named, Value::None, now());
        if named.row == RangeId::OVERFLOW { ERROR_FULL } else { OK }
    });
    result.unwrap_or_else(Refusal::code)
}
