//! The calls of NVTX's extensions that take a pointer and a count. Those with a payload must be served,
//! because their pops may come through the plain calls.

use crate::foreign::nvtx::{Counted, Payload};
use crate::lane::Call;
use crate::nvtx::extension::counters;
use crate::nvtx::extension::payload::amendment;
use crate::nvtx::handle::Handle;
use crate::nvtx::ranges;
use core::ffi::c_int;

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn push(domain: Handle, first: *const Payload, count: usize) -> c_int {
    // SAFETY: NVTX asks for such an array.
    ranges::push_any(domain, &unsafe { Counted::new(first, count) })
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn pop(domain: Handle, first: *const Payload, count: usize) -> c_int {
    // SAFETY: NVTX asks for such an array.
    let payloads = unsafe { Counted::new(first, count) };
    if let Some((known, mut call)) = domain.known_domain().zip(Call::if_attached())
        && let Some(row) = call.thread.pushed_row(known)
    {
        let (named, value) = amendment(&payloads, row, known, &mut call.thread);
        call.thread.amend_push(known, named, value);
    }
    ranges::domain_pop(domain)
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn end(domain: Handle, id: u64, first: *const Payload, count: usize) {
    // SAFETY: NVTX asks for such an array.
    let payloads = unsafe { Counted::new(first, count) };
    ranges::end_amended(id, |row, thread| Some(amendment(&payloads, row, domain.domain(), thread)));
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn start(domain: Handle, first: *const Payload, count: usize) -> u64 {
    // SAFETY: NVTX asks for such an array.
    ranges::start_any(domain, &unsafe { Counted::new(first, count) })
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn mark(domain: Handle, first: *const Payload, count: usize) {
    // SAFETY: NVTX asks for such an array.
    ranges::mark(domain, &unsafe { Counted::new(first, count) });
}

/// @relation(DATA-20, scope=function)
pub unsafe extern "C" fn sample(domain: Handle, id: u64, bytes: *const u8, size: usize) {
    // SAFETY: NVTX asks for that many bytes.
    counters::submit_bytes(domain, id, Some(&unsafe { Counted::new(bytes, size) }), false);
}
