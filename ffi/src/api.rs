//! The calls of rangekeeper.h that both libraries have. The header documents them.

use crate::clock::{self, Choice, ReadClock};
use crate::convention::{ERROR_ARGUMENT, ERROR_BUSY, ERROR_FULL, ERROR_STATE, OK, read_sized};
use crate::entry;
use crate::nvtx::text::Narrow;
use crate::process::{self, RECORDER, Refusal};
use core::ffi::{c_char, c_int};
use rangekeeper_core::frame::records::clock as source;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::names::Name;

const SLOWEST_CLOCK: u64 = 1000;
const FASTEST_CLOCK: u64 = 1_000_000_000_000;

impl Refusal {
    /// @relation(DATA-19, scope=function)
    pub fn code(self) -> c_int {
        match self {
            Self::Off => ERROR_STATE,
            Self::NoLane => ERROR_FULL,
            Self::Reentered => ERROR_BUSY,
        }
    }
}

/// @relation(TIME-4, DATA-19, scope=function)
#[unsafe(no_mangle)]
pub extern "C" fn rangekeeper_attach_thread() -> c_int {
    entry::attach().map_or_else(Refusal::code, |_| OK)
}

/// @relation(DATA-26, scope=function)
#[unsafe(no_mangle)]
unsafe extern "C" fn rangekeeper_set_label(key: *const c_char, value: *const c_char) -> c_int {
    // SAFETY: the header asks for C strings.
    let (Some(key), Some(value)) = (unsafe { (Narrow::new(key), Narrow::new(value)) }) else {
        return ERROR_ARGUMENT;
    };
    set_label(key.bytes(NAME_BYTES + 1), value.bytes(NAME_BYTES + 1))
}

/// @relation(DATA-26, scope=function)
pub fn set_label(key: &[u8], value: &[u8]) -> c_int {
    process::prepare().map_or_else(Refusal::code, |()| add_label(key, value))
}

/// @relation(DATA-26, scope=function)
pub fn add_label(key: &[u8], value: &[u8]) -> c_int {
    let mut label = Name::EMPTY;
    [key, b"=", value].into_iter().for_each(|piece| label.append(piece));
    if key.is_empty() || key.contains(&b'=') || label.is_cut() {
        ERROR_ARGUMENT
    } else if RECORDER.names.add_label(&label) {
        OK
    } else {
        ERROR_FULL
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Clock {
    size: u32,
    source: u32,
    ticks_per_second: u64,
    read: Option<ReadClock>,
}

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
        (Ok(source::APPLICATION), Some(read))
            if (SLOWEST_CLOCK..=FASTEST_CLOCK).contains(&ticks_per_second) =>
        {
            Choice::Application { read, ticks_per_second }
        }
        _ => return ERROR_ARGUMENT,
    };
    if clock::choose(choice) { OK } else { ERROR_STATE }
}
