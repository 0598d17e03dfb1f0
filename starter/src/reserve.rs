//! The memory behind the core's arrays. None is mapped before the library starts, and none is given back.
//!
//! A recording thread may make no system call, so it claims from a reserve that is mapped ahead: at the
//! start, when a thread attaches, and before each poll.

use crate::message::say_error;
use crate::sys::memory::Mapping;
use core::alloc::Layout;
use core::ffi::c_int;
use core::ptr::{self, NonNull};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use rangekeeper_core::limits::{LARGEST_CLAIM, RANGES};
use rangekeeper_core::model::Health;
use rangekeeper_core::record::TALLY_BYTES;
use rangekeeper_ffi::state::RECORDER;

const CHUNK_BYTES: usize = 512 * 1024;
/// A gigabyte and a half: a thousand threads that each tally five thousand rows.
const MOST_CHUNKS: usize = 3 * 1024;
/// What is kept free: enough for 8,192 new rows between two polls, with their strings and one thread's tallies.
const SPARE_BYTES: usize = 4 * 1024 * 1024;
/// Each lane can tally this many rows from the moment that it attaches.
const LEAST_ROWS: usize = if RANGES < 1024 { RANGES } else { 1024 };
/// A claim that would lie across two chunks is made again, and then begins in the second.
const TRIES: usize = 4;

const _: () = assert!(LARGEST_CLAIM < CHUNK_BYTES / 8);

/// The reserve is these, end to end. They are all zeros when they are published, so nothing needs ordering.
static CHUNKS: [AtomicPtr<u8>; MOST_CHUNKS] = [const { AtomicPtr::new(ptr::null_mut()) }; _];
static MAPPED_CHUNKS: AtomicUsize = AtomicUsize::new(0);
static CLAIMED_BYTES: AtomicUsize = AtomicUsize::new(0);
static HAS_COMPLAINED: AtomicBool = AtomicBool::new(false);

/// Wait-free.
#[inline]
pub fn claim(layout: Layout) -> Option<NonNull<u8>> {
    let bytes = layout.size().wrapping_add(layout.align()).wrapping_sub(1);
    let claim = |_| {
        // A refused claim must not use up what is yet to be mapped.
        let mapped = MAPPED_CHUNKS.load(Relaxed).wrapping_mul(CHUNK_BYTES);
        mapped.checked_sub(CLAIMED_BYTES.load(Relaxed))?.checked_sub(bytes)?;
        let at = CLAIMED_BYTES.fetch_add(bytes, Relaxed);
        let offset = (at % CHUNK_BYTES).checked_next_multiple_of(layout.align())?;
        CHUNK_BYTES.checked_sub(offset)?.checked_sub(layout.size())?;
        let chunk = NonNull::new(CHUNKS.get(at / CHUNK_BYTES)?.load(Relaxed))?;
        NonNull::new(chunk.as_ptr().wrapping_add(offset))
    };
    counted((0..TRIES).find_map(claim))
}

/// For the collector, and for a lane, whose tallies need their share of the reserve.
pub fn map(layout: Layout) -> Option<NonNull<u8>> {
    let memory = counted(Mapping::new(layout.size()).map(Mapping::leak).map_err(complain).ok())?;
    let _ = refill_for(1).map_err(complain);
    Some(memory)
}

fn counted(memory: Option<NonNull<u8>>) -> Option<NonNull<u8>> {
    RECORDER.health.add(Health::OutOfMemory, memory.is_none().into());
    memory
}

/// Maps the first of the reserve, and says whether that could be done.
pub fn begin() -> bool {
    let Err(error) = refill_for(0) else { return true };
    say_error([b"nothing is recorded: ", b"cannot map memory"], error);
    false
}

pub fn refill() {
    let _ = refill_for(0).map_err(complain);
}

/// Any thread may do so at any time, also in a signal handler.
fn refill_for(new_lanes: usize) -> Result<(), c_int> {
    let banks = RECORDER.threads().len().wrapping_add(new_lanes).wrapping_mul(2);
    let rows = RECORDER.names.recurring_rows().max(LEAST_ROWS);
    let tallies = banks.wrapping_mul(rows).wrapping_mul(TALLY_BYTES);
    let wanted = CLAIMED_BYTES.load(Relaxed).max(tallies).wrapping_add(SPARE_BYTES);
    let chunks = CHUNKS.iter().zip(1..=wanted / CHUNK_BYTES);
    let missing =
        (wanted / CHUNK_BYTES).min(MOST_CHUNKS).saturating_sub(MAPPED_CHUNKS.load(Relaxed));
    if missing != 0 {
        // Twice what is needed, so that near a limit the host keeps as much as we take.
        Mapping::check_space(missing.wrapping_mul(2 * CHUNK_BYTES))?;
    }
    for (chunk, count) in chunks.skip(MAPPED_CHUNKS.load(Relaxed)) {
        if chunk.load(Relaxed).is_null() {
            let memory = Mapping::new(CHUNK_BYTES)?;
            if chunk
                .compare_exchange(ptr::null_mut(), memory.first().as_ptr(), Relaxed, Relaxed)
                .is_ok()
            {
                memory.leak();
            }
        }
        MAPPED_CHUNKS.fetch_max(count, Relaxed);
    }
    Ok(())
}

fn complain(error: c_int) {
    if !HAS_COMPLAINED.swap(true, Relaxed) {
        say_error([b"some ranges may go unrecorded: ", b"cannot map memory"], error);
    }
}
