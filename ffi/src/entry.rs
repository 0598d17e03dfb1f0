//! How a call gets its thread's lane. The thread's first call attaches it.

use crate::foreign::library::rangekeeper_library_attached;
use crate::lane::{self, Call};
use crate::state::{RECORDER, Refusal};
use crate::{clock, platform, process, thread_names};
use rangekeeper_core::bound::{only_for, way};
use rangekeeper_core::model::Health;
use rangekeeper_core::record::Thread;

/// Runs `work` on the calling thread's lane, attaching first if need be. A refusal is counted.
///
/// @relation(TIME-4, FLOW-6, DATA-19, scope=function)
#[inline(always)]
pub fn with_thread<R>(work: impl FnOnce(&mut Thread) -> R) -> Result<R, Refusal> {
    Ok(work(&mut call()?.thread))
}

/// The same, for a caller that holds the lane itself.
#[inline(always)]
pub fn call() -> Result<Call, Refusal> {
    Call::if_attached().map_or_else(attach_or_count, Ok)
}

#[cold]
#[inline(never)]
fn attach_or_count() -> Result<Call, Refusal> {
    attach().and_then(|_| Call::if_attached().ok_or(Refusal::NoLane)).inspect_err(|refusal| {
        match refusal {
            Refusal::Off => {}
            Refusal::NoLane => RECORDER.health.count(Health::CallsWithoutLane),
            Refusal::Reentered => RECORDER.health.count(Health::ReentrantCalls),
        }
    })
}

/// A thread that finds no lane tries again at each call.
///
/// @relation(FLOW-6, DATA-19, scope=function)
pub fn attach() -> Result<(), Refusal> {
    lane::attach(take_lane)
}

fn take_lane() -> Result<Thread, Refusal> {
    only_for::<{ way::FIRST_CALL }>();
    process::prepare_or_wait()?;
    clock::choose_default();
    clock::share_rate();
    let thread = platform::has_own_word().then(|| RECORDER.attach(platform::thread_id()));
    let thread = thread.flatten().ok_or(Refusal::NoLane)?;
    report_exit();
    thread_names::note_own_name(thread.id());
    rangekeeper_library_attached();
    Ok(thread)
}

/// Has `lane::on_thread_exit` called for this thread.
///
/// @relation(DATA-18, scope=function)
pub fn report_exit() {
    if let Some(key) = process::exit_key() {
        key.arm();
    }
}
