//! The C calls, as an application compiled with `-DNVTX_NO_IMPL` sees them. A handle is a `usize`.

use libc::wchar_t;
use std::ffi::{c_char, c_int};

/// Unlike the application's clock it may stand still, so no input depends on the system's.
pub const CLOCK_SIMULATION: u32 = 4;

#[repr(C)]
pub struct Config {
    pub size: u32,
    pub window_ms: u32,
    pub sink: unsafe extern "C" fn(usize, *const u8, usize) -> c_int,
    pub context: usize,
}

#[repr(C)]
pub struct Clock {
    pub size: u32,
    pub source: u32,
    pub ticks_per_second: u64,
    pub read: extern "C" fn() -> u64,
}

#[repr(C)]
pub struct Handlers {
    pub size: u32,
    pub on_alarm: unsafe extern "C" fn(usize, &Alarm),
    pub unused: [usize; 2],
}

/// As far as it is read.
#[repr(C)]
pub struct Alarm {
    size_and_kind: [u32; 2],
    pub name: *const c_char,
    pub domain: *const c_char,
}

#[repr(C)]
pub struct Budget {
    pub size: u32,
    pub is_gpu: u32,
    pub name: *const c_char,
    pub domain: *const c_char,
    /// Maximum, minimum, period and tolerance.
    pub limits_ns: [u64; 4],
    pub tolerated_of_last: [u32; 2],
    pub min_period_ns: u64,
    pub value_limits: u32,
    /// Minimum and maximum.
    pub values: [f64; 2],
}

#[repr(C)]
pub struct Timeouts {
    pub size: u32,
    /// Start-up, poll gap and hold.
    pub times_ns: [u64; 3],
}

#[repr(C)]
pub struct BudgetState {
    pub size: u32,
    pub state: u32,
    pub name: *const c_char,
    pub domain: *const c_char,
}

/// `nvtxEventAttributes_t`.
#[derive(Default)]
#[repr(C)]
pub struct Attributes {
    pub version_and_size: u32,
    pub category: u32,
    pub color: [u32; 2],
    pub payload_type: u32,
    pub payload_count: u32,
    pub payload: u64,
    pub message_type: u32,
    pub message: usize,
}

/// `nvtxPayloadData_t`: schema, size and address. The extensions' other structs are words too.
pub type Payload = [u64; 3];

unsafe extern "C" {
    pub safe fn rangekeeper_init(config: &Config) -> c_int;
    pub safe fn rangekeeper_use_clock(clock: &Clock) -> c_int;
    pub safe fn rangekeeper_use_time_base(read: extern "C" fn() -> u64) -> c_int;
    pub safe fn rangekeeper_set_handlers(handlers: &Handlers) -> c_int;
    pub safe fn rangekeeper_poll() -> c_int;
    pub safe fn rangekeeper_drain(max_frames: usize) -> c_int;
    pub safe fn rangekeeper_flush() -> c_int;
    pub safe fn rangekeeper_finish() -> c_int;
    pub safe fn rangekeeper_status() -> u32;
    pub safe fn rangekeeper_set_recording(on: c_int) -> c_int;
    pub fn rangekeeper_configure(bytes: *const u8, size: usize) -> c_int;
    pub fn rangekeeper_set_budget(budget: &Budget) -> c_int;
    pub safe fn rangekeeper_set_timeouts(timeouts: &Timeouts) -> c_int;
    pub fn rangekeeper_state_of(name: *const c_char, domain: *const c_char) -> c_int;
    pub safe fn rangekeeper_get_budget_state(index: u32, state: &mut BudgetState) -> c_int;
    pub fn rangekeeper_set_label(key: *const c_char, value: *const c_char) -> c_int;
    pub fn rangekeeper_trigger(reason: *const c_char) -> c_int;

    pub fn nvtxDomainCreateA(name: *const c_char) -> usize;
    pub fn nvtxDomainCreateW(name: *const wchar_t) -> usize;
    pub fn nvtxDomainRegisterStringA(domain: usize, text: *const c_char) -> usize;
    pub fn nvtxDomainRegisterStringW(domain: usize, text: *const wchar_t) -> usize;
    pub fn nvtxDomainNameCategoryA(domain: usize, category: u32, name: *const c_char);
    pub fn nvtxNameCategoryW(category: u32, name: *const wchar_t);
    pub fn nvtxNameOsThreadA(thread: u32, name: *const c_char);

    pub fn nvtxRangePushA(name: *const c_char) -> c_int;
    pub fn nvtxRangePushW(name: *const wchar_t) -> c_int;
    pub fn nvtxDomainRangePushEx(domain: usize, event: *const Attributes) -> c_int;
    pub fn nvtxRangePushPayload(domain: usize, first: *const Payload, count: usize) -> c_int;
    pub safe fn nvtxRangePop() -> c_int;
    pub safe fn nvtxDomainRangePop(domain: usize) -> c_int;
    pub fn nvtxRangeStartA(name: *const c_char) -> u64;
    pub fn nvtxRangeStartW(name: *const wchar_t) -> u64;
    pub fn nvtxDomainRangeStartEx(domain: usize, event: *const Attributes) -> u64;
    pub fn nvtxRangeStartPayload(domain: usize, first: *const Payload, count: usize) -> u64;
    pub safe fn nvtxRangeEnd(id: u64);
    pub safe fn nvtxDomainRangeEnd(domain: usize, id: u64);
    pub fn nvtxMarkA(name: *const c_char);
    pub fn nvtxMarkW(name: *const wchar_t);
    pub fn nvtxDomainMarkEx(domain: usize, event: *const Attributes);
    pub fn nvtxMarkPayload(domain: usize, first: *const Payload, count: usize);

    pub fn nvtxPayloadSchemaRegister(domain: usize, schema: &[u64; 10]) -> u64;
    pub fn nvtxCounterRegister(domain: usize, counter: &[u64; 7]) -> u64;
    pub safe fn nvtxCounterSampleInt64(domain: usize, id: u64, value: i64);
    pub safe fn nvtxCounterSampleFloat64(domain: usize, id: u64, value: f64);
    pub safe fn nvtxCounterSampleNoValue(domain: usize, id: u64, reason: u8);
    pub fn nvtxCounterSample(domain: usize, id: u64, bytes: *const u8, size: usize);
}
