//! Ranges and marks.

use super::event::{Described, Event, Simple, Spelled, Where};
use super::handle::{Handle, id_offset};
use crate::clock::{end_of_range, now};
use crate::entry::{self, with_thread};
use crate::foreign::text::{Narrow, Wide};
use crate::lane::{Begun, Call};
use crate::platform::cycle_counter;
use crate::state::{self, RECORDER, Refusal};
use core::ffi::c_int;
use rangekeeper_core::model::{
    DomainId, Kind, Named, RangeId, RowKey, StringId, Ticks, UNSUPERVISED, Value,
};
use rangekeeper_core::record::{Known, Place, Text, Thread, UNRECORDED_START};

/// What NVIDIA's headers return when no tool is there.
const NO_PUSH_POP_TRACKING: c_int = -2;

/// While we record, a push never looks like an error: callers would skip its pop.
///
/// @relation(FLOW-12, scope=function)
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
///
/// @relation(DET-16, scope=function)
#[inline(always)]
fn resolve(event: &impl Event, at: Where, thread: &mut Thread) -> Option<(Named, Value)> {
    let (is_on, rules) = (RECORDER.is_recording(), &RECORDER.names.rules);
    let resolved = (is_on || (rules.has_budgets() && at.kind != Kind::Mark))
        .then(|| event.resolve(at, thread))?;
    if is_on {
        return Some(resolved);
    }
    rules.supervises(resolved.0.row).then_some((RangeId::NONE.into(), UNSUPERVISED))
}

/// A call that is about to begin an instance.
struct Beginning {
    call: Call,
    domain: DomainId,
    resolved: Option<(Named, Value)>,
}

/// @relation(DET-10, scope=function)
#[inline(never)]
fn beginning(kind: Kind, handle: Handle, event: &impl Event) -> Result<Beginning, Refusal> {
    let key = || RowKey::new(kind, handle.domain(), StringId::NONE);
    let mut call =
        entry::call().inspect_err(|refusal| refusal.note(|| event.may_have_budget(key())))?;
    let at = Where { kind, handle, domain: handle.domain() };
    let resolved = resolve(event, at, &mut call.thread);
    Ok(Beginning { call, domain: at.domain, resolved })
}

/// Takes the short way, if the thread can. It changes nothing unless it succeeds.
#[inline(always)]
fn quickly<R>(work: impl FnOnce(&mut Thread) -> Option<R>) -> Option<R> {
    work(&mut Call::if_quick()?.thread)
}

/// @relation(TIME-11, FLOW-12, DATA-1, scope=function)
#[inline(always)]
pub fn push_text<T: Text>(domain: Handle, event: Spelled<T>) -> c_int {
    let Some(call) = Call::if_quick() else { return unless_off(|| push_other(event, domain)) };
    let level = match event.known(Kind::PushPop, domain, &call.thread) {
        Ok(known) => call.thread.push_if_free(known, Value::None, cycle_counter),
        Err(_) if T::IS_WIDE => None,
        Err(Place::Free) => return push_elsewhere(event, domain, call.hand_over(), Place::Free),
        Err(Place::Contended) => return push_contended(event, domain, call.hand_over()),
    };
    drop(call);
    level.unwrap_or_else(|| push_other(event, domain))
}

/// Apart, so that the short way need not keep the place in a register.
#[inline(never)]
fn push_contended(event: Spelled<impl Text>, domain: Handle, call: Begun) -> c_int {
    push_elsewhere(event, domain, call, Place::Contended)
}

/// For a buffer that holds another name than last time, as one with an id always does.
#[inline(never)]
fn push_elsewhere(event: Spelled<impl Text>, domain: Handle, call: Begun, place: Place) -> c_int {
    let level = event.push_by_text(domain, place, &Call::resume(call).thread);
    level.unwrap_or_else(|| push_other(event, domain))
}

/// Apart, so that the short way needs no place for the event in memory.
#[inline(never)]
fn push_other(event: impl Event, domain: Handle) -> c_int {
    push_any(domain, &event)
}

/// @relation(FLOW-12, DATA-1, scope=function)
#[inline(always)]
pub fn push_any(domain: Handle, event: &impl Event) -> c_int {
    unless_off(|| push_resolved(beginning(Kind::PushPop, domain, event)))
}

#[inline(never)]
fn push_resolved(beginning: Result<Beginning, Refusal>) -> c_int {
    beginning.map_or_else(level_without_lane, |Beginning { mut call, domain, resolved }| {
        // A push that is not recorded is kept too, so that its pop finds it.
        let (row, payload) = resolved.unwrap_or((RangeId::NONE.into(), Value::None));
        call.thread.push(domain, row, payload, now)
    })
}

/// Each way that declines jumps to the next, so that none needs the registers of another.
///
/// @relation(TIME-11, scope=function)
#[inline(always)]
fn pop(domain: DomainId) -> c_int {
    let Some(mut call) = Call::if_quick() else {
        return unless_off(|| pop_any(Handle::of(domain.handle())));
    };
    let now = cycle_counter();
    match call.thread.pop_if_usual(domain, now) {
        Some(level) => level,
        None => pop_with_id(domain, call.hand_over(), now),
    }
}

#[inline(never)]
fn pop_with_id(domain: DomainId, call: Begun, now: Ticks) -> c_int {
    let mut call = Call::resume(call);
    match call.thread.pop_with_id(domain, now) {
        Some(level) => level,
        None => pop_tallied(domain, call.hand_over(), now),
    }
}

#[inline(never)]
fn pop_tallied(domain: DomainId, call: Begun, now: Ticks) -> c_int {
    let mut call = Call::resume(call);
    match call.thread.pop_into_tally(domain, now) {
        Some(level) => level,
        None => pop_rare(domain, call.hand_over(), now),
    }
}

#[inline(never)]
fn pop_rare(domain: DomainId, call: Begun, now: Ticks) -> c_int {
    Call::resume(call).thread.pop(domain, now)
}

#[inline(never)]
fn pop_any(domain: Handle) -> c_int {
    with_thread(|thread| thread.pop(domain.domain(), now())).unwrap_or_else(level_without_lane)
}

#[inline(never)]
fn start_known(call: Begun, known: Known) -> u64 {
    let mut call = Call::resume(call);
    match call.thread.start_if_usual(&known, cycle_counter) {
        Some(id) => id.wrapping_add(id_offset()),
        None => start_unusual(call.hand_over(), known),
    }
}

#[inline(never)]
fn start_unusual(call: Begun, known: Known) -> u64 {
    let id =
        Call::resume(call).thread.start(known.domain, Named::from(known.row), Value::None, now);
    id.wrapping_add(id_offset())
}

#[inline(never)]
fn start_text(domain: Handle, event: Spelled<Narrow>) -> u64 {
    if let Some(call) = Call::if_quick()
        && let Ok(&known) = event.known(Kind::StartEnd, domain, &call.thread)
    {
        return start_known(call.hand_over(), known);
    }
    start_other(domain, event)
}

#[inline(never)]
fn start_other(domain: Handle, event: impl Event) -> u64 {
    start_any(domain, &event)
}

/// @relation(DATA-16, scope=function)
#[inline(always)]
pub fn start_any(domain: Handle, event: &impl Event) -> u64 {
    start_resolved(beginning(Kind::StartEnd, domain, event))
}

#[inline(never)]
fn start_resolved(beginning: Result<Beginning, Refusal>) -> u64 {
    let id = beginning.map(|Beginning { mut call, domain, resolved }| {
        resolved
            .map_or(UNRECORDED_START, |(row, payload)| call.thread.start(domain, row, payload, now))
    });
    if id == Err(Refusal::Off) {
        0
    } else {
        id.unwrap_or(UNRECORDED_START).wrapping_add(id_offset())
    }
}

/// @relation(DATA-20, scope=function)
#[inline(always)]
pub fn mark(domain: Handle, event: &impl Event) {
    mark_resolved(beginning(Kind::Mark, domain, event));
}

#[inline(never)]
fn mark_resolved(beginning: Result<Beginning, Refusal>) {
    if let Ok(Beginning { mut call, resolved: Some((row, payload)), .. }) = beginning {
        call.thread.instant(row, payload, now());
    }
}

/// @relation(FLOW-12, scope=function)
pub extern "C" fn push_narrow(text: Option<Narrow>) -> c_int {
    push_text(Handle::NULL, Spelled::new(text))
}

/// @relation(FLOW-12, scope=function)
pub extern "C" fn push_wide(text: Option<Wide>) -> c_int {
    push_text(Handle::NULL, Spelled::new(text))
}

/// @relation(FLOW-12, scope=function)
pub extern "C" fn push_described(event: Described<'_>) -> c_int {
    domain_push(Handle::NULL, event)
}

/// @relation(FLOW-12, scope=function)
#[inline(never)]
pub extern "C" fn domain_push(domain: Handle, event: Described<'_>) -> c_int {
    let level = match event.simple() {
        Some(Simple::Registered(string)) => quickly(
            #[inline(always)]
            |thread| {
                string
                    .known(Kind::PushPop, domain, thread)
                    .and_then(|it| thread.push_if_free(it, Value::None, cycle_counter))
            },
        ),
        Some(Simple::Narrow(text)) => return push_attributed(domain, text),
        None => return push_with_number(domain, event),
    };
    level.unwrap_or_else(|| push_other(event, domain))
}

#[inline(never)]
fn push_with_number(domain: Handle, event: Described<'_>) -> c_int {
    let level = quickly(|thread| {
        let (known, payload) = event.known_with_number(Kind::PushPop, domain, thread)?;
        thread.push_if_free(known, payload, cycle_counter)
    });
    level.unwrap_or_else(|| push_other(event, domain))
}

/// Apart, so that a registered name does not pay for the registers that comparing text needs.
#[inline(never)]
fn push_attributed(domain: Handle, event: Spelled<Narrow>) -> c_int {
    push_text(domain, event)
}

/// @relation(FLOW-12, DATA-1, scope=function)
#[inline(never)]
pub extern "C" fn default_pop() -> c_int {
    pop(DomainId::DEFAULT)
}

/// @relation(FLOW-12, DATA-1, scope=function)
pub extern "C" fn domain_pop(domain: Handle) -> c_int {
    match DomainId::from_handle(domain.number()) {
        Some(known) => pop(known),
        None if domain == Handle::NULL => default_pop(),
        None => unless_off(|| pop_any(domain)),
    }
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn start_narrow(text: Option<Narrow>) -> u64 {
    start_text(Handle::NULL, Spelled::new(text))
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn start_wide(text: Option<Wide>) -> u64 {
    start_any(Handle::NULL, &Spelled::new(text))
}

/// @relation(DATA-16, scope=function)
pub extern "C" fn start_described(event: Described<'_>) -> u64 {
    domain_start(Handle::NULL, event)
}

/// @relation(DATA-16, scope=function)
#[inline(never)]
pub extern "C" fn domain_start(domain: Handle, event: Described<'_>) -> u64 {
    match event.simple() {
        Some(Simple::Registered(string)) => {
            if let Some(call) = Call::if_quick()
                && let Some(&known) = string.known(Kind::StartEnd, domain, &call.thread)
            {
                return start_known(call.hand_over(), known);
            }
        }
        Some(Simple::Narrow(text)) => return start_text(domain, text),
        None => {}
    }
    start_other(domain, event)
}

/// @relation(DATA-16, scope=function)
#[inline(never)]
pub extern "C" fn end(id: u64) {
    let ended = quickly(
        #[inline(always)]
        |thread| thread.end_if_usual(id.wrapping_sub(id_offset()), cycle_counter),
    );
    ended.unwrap_or_else(|| end_amended(id, |_, _| None));
}

/// Another name or payload for a range that ends.
type Amendment = Option<(Option<Named>, Value)>;

/// `amend` is told the range's row.
///
/// @relation(DATA-12, DATA-16, scope=function)
#[inline(never)]
pub fn end_amended(id: u64, amend: impl FnOnce(RangeId, &mut Thread) -> Amendment) {
    let id = id.wrapping_sub(id_offset());
    let result = with_thread(|thread| {
        let now = end_of_range();
        let amendment = RECORDER.started_row(id).and_then(|row| amend(row, thread));
        end_at(thread, id, now, amendment);
    });
    if let Err(refusal) = result {
        refusal.note(|| {
            RECORDER.started_row(id).is_some_and(|row| RECORDER.names.rules.supervises(row))
        });
    }
}

/// Apart, so that the plain and the amending call share it.
#[inline(never)]
fn end_at(thread: &mut Thread, id: u64, now: impl FnOnce(Ticks) -> Ticks, amendment: Amendment) {
    thread.end(id, now, amendment);
}

/// A range belongs to the domain that started it.
///
/// @relation(DATA-16, scope=function)
pub extern "C" fn domain_end(_domain: Handle, id: u64) {
    end(id);
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn mark_narrow(text: Option<Narrow>) {
    let event = Spelled::new(text);
    let marked = quickly(|thread| {
        let row = event.look_up(Kind::Mark, Handle::NULL, thread).ok()?.row;
        thread.instant(Named::from(row), Value::None, cycle_counter());
        Some(())
    });
    marked.unwrap_or_else(|| mark(Handle::NULL, &event));
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn mark_wide(text: Option<Wide>) {
    mark(Handle::NULL, &Spelled::new(text));
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn mark_described(event: Described<'_>) {
    domain_mark(Handle::NULL, event);
}

/// @relation(DATA-20, scope=function)
#[inline(never)]
pub extern "C" fn domain_mark(domain: Handle, event: Described<'_>) {
    let marked = quickly(|thread| {
        let (&Known { row, .. }, payload) = event.known_with_number(Kind::Mark, domain, thread)?;
        thread.instant(Named::from(row), payload, cycle_counter());
        Some(())
    });
    marked.unwrap_or_else(|| mark(domain, &event));
}

#[cfg(test)]
#[path = "../../tests/unit/ranges.rs"]
mod tests;
