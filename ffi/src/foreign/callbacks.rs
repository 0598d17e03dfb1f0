//! The application's functions. Only the application makes these values, by passing them in, and
//! rangekeeper.h asks that each stay callable. None of them gets to change errno.

use crate::convention::{Versioned, keeping_errno};
use crate::state::RECORDER;
use core::ffi::{c_char, c_int};
use core::sync::atomic::{AtomicPtr, Ordering};
use rangekeeper_core::bound::outside;
use rangekeeper_core::memory::StoredName;
use rangekeeper_core::model::{Alarm, Rule, alarm, scope};

#[inline(always)]
fn call_out<R>(call: impl FnOnce() -> R) -> R {
    keeping_errno(|| outside(call))
}

/// A clock, or a time base.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ReadClock(pub extern "C" fn() -> u64);

impl ReadClock {
    /// @relation(FLOW-3, scope=function)
    pub fn read(self) -> u64 {
        call_out(|| self.0())
    }
}

/// A place for a [`ReadClock`]. Whoever sets it also publishes it.
pub(crate) struct SharedClock(AtomicPtr<()>);

impl SharedClock {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(core::ptr::null_mut()))
    }

    pub fn set(&self, clock: ReadClock) {
        self.0.store(clock.0 as *mut (), Ordering::Relaxed);
    }

    pub fn get(&self) -> Option<ReadClock> {
        // SAFETY: the pointer could be anything; it is null, or comes from `set`.
        unsafe { core::mem::transmute(self.0.load(Ordering::Relaxed)) }
    }
}

/// `rangekeeper_handlers`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Handlers {
    size: u32,
    on_alarm: Option<extern "C" fn(context: usize, alarm: &Raised)>,
    on_poll: Option<extern "C" fn(context: usize, status: u32)>,
    /// The application's pointer, which is only passed back.
    context: usize,
}

impl Versioned for Handlers {}

/// `rangekeeper_budget_state`.
#[repr(C)]
pub(crate) struct BudgetState {
    pub size: u32,
    state: u32,
    name: *const c_char,
    domain: *const c_char,
}

impl BudgetState {
    pub fn of(rule: &Rule, state: u8) -> Self {
        let [domain, name] = c_names(RECORDER.names.of_rule(rule));
        let domain = if rule.scope == scope::DOMAIN { domain } else { core::ptr::null() };
        Self { size: size_of::<Self>() as u32, state: state.into(), name, domain }
    }
}

pub(crate) type RecoveryFunction = extern "C" fn(context: usize, state: &BudgetState);

/// The handler of recoveries, and the application's pointer for it.
#[derive(Clone, Copy)]
pub(crate) struct Recovery(pub Option<RecoveryFunction>, pub usize);

impl Recovery {
    /// @relation(FLOW-3, scope=function)
    pub fn tell(self, state: &BudgetState) {
        if let Some(on_recovery) = self.0 {
            call_out(|| on_recovery(self.1, state));
        }
    }
}

fn c_names([domain, name]: [Option<&StoredName>; 2]) -> [*const c_char; 2] {
    let in_c = |it: Option<&StoredName>| it.map_or(c"".as_ptr(), |it| it.as_ptr().cast());
    [in_c(domain), in_c(name)]
}

/// `rangekeeper_alarm`.
#[repr(C)]
struct Raised {
    size: u32,
    kind: u32,
    name: *const c_char,
    domain: *const c_char,
    count: u64,
    observed_ns: u64,
    limit_ns: u64,
    start_ns: u64,
    thread: u32,
    value: f64,
    value_limit: f64,
}

impl Handlers {
    pub const NONE: Self = Self { size: 0, on_alarm: None, on_poll: None, context: 0 };

    pub fn takes_alarms(&self) -> bool {
        self.on_alarm.is_some()
    }

    /// @relation(FLOW-3, DET-7, scope=function)
    pub fn raise(&self, alarm: &Alarm, start_ns: u64) {
        let Some(on_alarm) = self.on_alarm else { return };
        let [domain, name] = c_names(RECORDER.names.of_alarm(alarm));
        let Alarm { kind, rule, count, observed_ns, limit_ns, thread, value, .. } = *alarm;
        let limit = RECORDER.names.rules.get(rule).and_then(|Rule { budget, .. }| match kind {
            alarm::ABOVE => budget.max_value,
            alarm::BELOW => budget.min_value,
            _ => None,
        });
        let (value, value_limit) = value.to_f64().zip(limit).unwrap_or_default();
        let (size, kind) = (size_of::<Raised>() as u32, kind.into());
        let it = Raised {
            size,
            kind,
            name,
            domain,
            count,
            observed_ns,
            limit_ns,
            start_ns,
            thread,
            value,
            value_limit,
        };
        call_out(|| on_alarm(self.context, &it));
    }

    /// @relation(FLOW-3, DET-29, scope=function)
    pub fn polled(&self, status: impl FnOnce() -> u32) {
        if let Some(on_poll) = self.on_poll {
            let status = status();
            call_out(|| on_poll(self.context, status));
        }
    }
}

pub type SinkFunction = extern "C" fn(context: usize, frame: *const u8, size: usize) -> c_int;

/// The strict library's sink, and the application's pointer for it.
#[derive(Clone, Copy)]
pub struct Sink(pub SinkFunction, pub usize);

impl Sink {
    /// @relation(FLOW-3, scope=function)
    pub fn takes(self, frame: &[u8]) -> bool {
        call_out(|| self.0(self.1, frame.as_ptr(), frame.len())) == 0
    }
}
