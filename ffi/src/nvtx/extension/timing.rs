//! Time domains, and events with timestamps of their own. Those cannot be placed on our clock,
//! so they are counted and not measured.

use super::registry::id_or_dynamic;
use crate::clock::now;
use crate::entry::with_thread;
use crate::nvtx::handle::Handle;
use crate::nvtx::naming::is_on;
use crate::state::RECORDER;
use rangekeeper_core::model::Health;

pub use super::scope::register as register_scope;

/// `nvtxTimeDomainAttr_t`, as far as it is used.
#[repr(C)]
pub struct TimeDomain {
    scope: u64,
    timestamp_type: u64,
    id: u64,
}

/// @relation(DATA-21, scope=function)
pub extern "C" fn register_time_domain(_domain: Handle, time: Option<&TimeDomain>) -> u64 {
    if is_on() { id_or_dynamic(time.map_or(0, |time| time.id)) } else { 0 }
}

/// NVTX leaves the unit to the tool. Ours is that of the clock that times ranges.
///
/// @relation(DATA-21, scope=function)
pub extern "C" fn timestamp() -> i64 {
    with_thread(|_| now().0.cast_signed()).unwrap_or(0)
}

/// @relation(DATA-21, scope=function)
pub extern "C" fn submit_deferred() {
    RECORDER.health.add(Health::DeferredEvents, is_on().into());
}
