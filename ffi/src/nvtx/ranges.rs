//! Ranges and marks.

use super::event::{Described, Event};
use super::handle::{Handle, id_offset};
use crate::clock::{end_of_range, is_cycle_counter, now};
use crate::entry::with_thread;
use crate::foreign::text::{Narrow, Wide};
use crate::lane::Call;
use crate::platform::cycle_counter;
use crate::state::{self, RECORDER, Refusal};
use core::ffi::c_int;
use rangekeeper_core::limits::IS_MICROCONTROLLER;
use rangekeeper_core::model::{
    DomainId, Kind, Named, RangeId, RowKey, StringId, Ticks, UNSUPERVISED, Value,
};
use rangekeeper_core::record::{Thread, UNRECORDED_START};

/// What NVIDIA's headers return when no tool is there.
const NO_PUSH_POP_TRACKING: c_int = -2;

/// While we record, a push never looks like an error: callers would skip its pop.
#[inline(always)]
fn level_without_lane(refusal: Refusal) -> c_int {
    if refusal == Refusal::Off { NO_PUSH_POP_TRACKING } else { 0 }
}

/// A program that is linked but not started should pay next to nothing.
#[inline(always)]
fn unless_off(call: impl FnOnce() -> c_int) -> c_int {
    if state::is_off() { NO_PUSH_POP_TRACKING } else { call() }
}

/// `None` while recording is off. A range with a budget is then kept without its row, so that the status
/// can tell that it is open and not supervised.
#[inline(never)]
fn resolve(
    event: impl Event,
    kind: Kind,
    domain: DomainId,
    thread: &mut Thread,
) -> Option<(Named, Value)> {
    let (is_on, rules) = (RECORDER.switch.is_on(), &RECORDER.names.rules);
    let resolved = (is_on || (rules.has_budgets() && kind != Kind::Mark))
        .then(|| event.resolve(kind, domain, thread))?;
    if is_on {
        Some(resolved)
    } else {
        rules.supervises(resolved.0.row).then_some((RangeId::NONE.into(), UNSUPERVISED))
    }
}

/// Like `with_thread`, for a call that begins an instance.
#[inline(always)]
fn beginning<R>(
    kind: Kind,
    domain: Handle,
    event: impl Event,
    work: impl FnOnce(&mut Thread, DomainId, Option<(Named, Value)>) -> R,
) -> Result<R, Refusal> {
    let result = with_thread(|thread| {
        let domain = domain.domain();
        let resolved = resolve(event, kind, domain, thread);
        work(thread, domain, resolved)
    });
    result.inspect_err(|refusal| {
        refusal.note(&|| event.may_have_budget(RowKey::new(kind, domain.domain(), StringId::NONE)));
    })
}

/// A microcontroller has no flash for two paths.
#[inline(always)]
fn has_fast_path() -> bool {
    !IS_MICROCONTROLLER && is_cycle_counter()
}

/// Most pushes take the fast path, which has no rare case in it and so needs few registers.
///
/// @relation(FLOW-12, DATA-1, scope=function)
#[inline(always)]
pub fn push(domain: Handle, event: impl Event) -> c_int {
    push_cached(domain, event).unwrap_or_else(|| unless_off(|| push_any(domain, event)))
}

/// Changes nothing unless it succeeds.
#[inline(always)]
fn push_cached(domain: Handle, event: impl Event) -> Option<c_int> {
    let domain = domain.known_domain().filter(|_| has_fast_path() && RECORDER.switch.is_on())?;
    let thread = &mut Call::if_attached()?.thread;
    let row = event.cached_row(RowKey::new(Kind::PushPop, domain, StringId::NONE), thread)?;
    thread.push_if_free(domain, row, Value::None, cycle_counter)
}

#[inline(never)]
fn push_any(domain: Handle, event: impl Event) -> c_int {
    let level = beginning(Kind::PushPop, domain, event, |thread, domain, resolved| {
        // A push that is not recorded is kept too, so that its pop finds it.
        let (row, payload) = resolved.unwrap_or((RangeId::NONE.into(), Value::None));
        thread.push(domain, row, payload, now)
    });
    level.unwrap_or_else(level_without_lane)
}

/// Like a push, the usual pop takes a fast path that changes nothing unless it succeeds.
#[inline(always)]
fn pop(domain: Handle) -> c_int {
    if let Some(domain) = domain.known_domain().filter(|_| has_fast_path())
        && let Some(mut call) = Call::if_attached()
    {
        let now = cycle_counter();
        let level = call.thread.pop_if_usual(domain, now);
        drop(call);
        return level.unwrap_or_else(|| pop_unusual(domain, now));
    }
    unless_off(|| pop_any(domain))
}

#[inline(never)]
fn pop_unusual(domain: DomainId, now: Ticks) -> c_int {
    Call::if_attached().map_or(0, |mut call| call.thread.pop(domain, now))
}

#[inline(never)]
fn pop_any(domain: Handle) -> c_int {
    with_thread(|thread| thread.pop(domain.domain(), now())).unwrap_or_else(level_without_lane)
}

/// @relation(DATA-16, scope=function)
#[inline(never)]
pub fn start(domain: Handle, event: impl Event) -> u64 {
    let id = beginning(Kind::StartEnd, domain, event, |thread, domain, resolved| {
        resolved.map_or(UNRECORDED_START, |(row, payload)| thread.start(domain, row, payload, now))
    });
    if id == Err(Refusal::Off) {
        0
    } else {
        id.unwrap_or(UNRECORDED_START).wrapping_add(id_offset())
    }
}

/// @relation(DATA-20, scope=function)
#[inline(never)]
pub fn mark(domain: Handle, event: impl Event) {
    let _ = beginning(Kind::Mark, domain, event, |thread, _, resolved| {
        if let Some((row, payload)) = resolved {
            thread.instant(row, payload, now());
        }
    });
}

/// @relation(FLOW-12, scope=function)
pub extern "C" fn push_narrow(text: Option<Narrow>) -> c_int {
    push(Handle::NULL, text)
}

/// @relation(FLOW-12, scope=function)
pub extern "C" fn push_wide(text: Option<Wide>) -> c_int {
    push_any(Handle::NULL, text)
}

/// @relation(FLOW-12, scope=function)
pub extern "C" fn push_described(event: Described<'_>) -> c_int {
    domain_push(Handle::NULL, event)
}

/// @relation(FLOW-12, scope=function)
#[inline(never)]
pub extern "C" fn domain_push(domain: Handle, event: Described<'_>) -> c_int {
    match event.only_text() {
        Some(text) => push_text(domain, text),
        None => push(domain, event),
    }
}

/// Apart, so that a registered name does not pay for the registers that comparing text needs.
///
/// @relation(FLOW-12, scope=function)
#[inline(never)]
extern "C" fn push_text(domain: Handle, text: Narrow) -> c_int {
    push(domain, Some(text))
}

/// @relation(FLOW-12, DATA-1, scope=function)
pub extern "C" fn default_pop() -> c_int {
    pop(Handle::NULL)
}

/// @relation(FLOW-12, DATA-1, scope=function)
pub extern "C" fn domain_pop(domain: Handle) -> c_int {
    pop(domain)
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn start_narrow(text: Option<Narrow>) -> u64 {
    start(Handle::NULL, text)
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn start_wide(text: Option<Wide>) -> u64 {
    start(Handle::NULL, text)
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn start_described(event: Described<'_>) -> u64 {
    start(Handle::NULL, event)
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn domain_start(domain: Handle, event: Described<'_>) -> u64 {
    start(domain, event)
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn end(id: u64) {
    end_amended(id, None);
}

/// Is told a range's row, and gives another name or payload for it.
type Amend<'a> = &'a dyn Fn(RangeId, &mut Thread) -> (Option<Named>, Value);

/// @relation(DATA-12, DATA-16, scope=function)
#[inline(never)]
pub fn end_amended(id: u64, amend: Option<Amend<'_>>) {
    let id = id.wrapping_sub(id_offset());
    let result = with_thread(|thread| {
        let now = end_of_range();
        let amendment = amend.and_then(|amend| Some(amend(RECORDER.started_row(id)?, thread)));
        thread.end(id, now, amendment);
    });
    if let Err(refusal) = result {
        refusal.note(&|| {
            RECORDER.started_row(id).is_some_and(|row| RECORDER.names.rules.supervises(row))
        });
    }
}

/// A range belongs to the domain that started it.
///
/// @relation(DATA-16, scope=function)
pub extern "C" fn domain_end(_domain: Handle, id: u64) {
    end(id);
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn mark_narrow(text: Option<Narrow>) {
    mark(Handle::NULL, text);
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn mark_wide(text: Option<Wide>) {
    mark(Handle::NULL, text);
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn mark_described(event: Described<'_>) {
    mark(Handle::NULL, event);
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn domain_mark(domain: Handle, event: Described<'_>) {
    mark(domain, event);
}
