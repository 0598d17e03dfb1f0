//! The strict library, as new for each input, with a clock and a sink that the input controls.

pub mod abi;
mod log;
mod statics;

pub use log::Log;

use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::clock::CYCLE_COUNTER;
use rangekeeper_strict as _;
use statics::Statics;
use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{panic, slice, thread};

/// The ticks a second at which durations are exact.
pub const NANOSECONDS: u64 = 1_000_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// [`time`], with so many ticks a second.
    Virtual(u64),
    /// Push and pop take their fast paths only with this one.
    CycleCounter,
}

/// A process has one library, so tests take turns.
static LIBRARY: LazyLock<Mutex<Statics>> = LazyLock::new(|| Mutex::new(Statics::save()));
static TIME: AtomicU64 = AtomicU64::new(0);
static SINK_IS_STUCK: AtomicBool = AtomicBool::new(false);
static FRAMES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// Runs `application` on a fresh library, finishes the run, and reads its log.
pub fn run<R: Send>(clock: Clock, application: impl FnOnce() -> R + Send) -> (R, Log) {
    let statics = LIBRARY.lock().unwrap_or_else(PoisonError::into_inner);
    rangekeeper_ffi::process::unload();
    // SAFETY: only threads of `on_new_thread` call the library, and they have exited.
    unsafe { statics.restore() };
    FRAMES.lock().unwrap().clear();
    set_time(1 << 40);
    set_sink_stuck(false);
    let result = on_new_thread(|| {
        prepare(clock);
        let result = application();
        initialise(0);
        set_sink_stuck(false);
        assert_eq!(abi::rangekeeper_finish(), 0, "the run does not finish");
        result
    });
    let frames = std::mem::take(&mut *FRAMES.lock().unwrap());
    (result, Log::read(&frames))
}

/// Returns once the thread has given its lane back.
pub fn on_new_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|it| panic::resume_unwind(it))
}

fn prepare(clock: Clock) {
    let (source, ticks_per_second) = match clock {
        Clock::Virtual(rate) => (abi::CLOCK_SIMULATION, rate),
        Clock::CycleCounter => (CYCLE_COUNTER.into(), 0),
    };
    let clock =
        abi::Clock { size: size_of::<abi::Clock>() as u32, source, ticks_per_second, read: time };
    assert_eq!(abi::rangekeeper_use_clock(&clock), 0, "the library is not as new");
    assert_eq!(abi::rangekeeper_use_time_base(time), 0);
    let handlers =
        abi::Handlers { size: size_of::<abi::Handlers>() as u32, on_alarm, unused: [0; 2] };
    assert_eq!(abi::rangekeeper_set_handlers(&handlers), 0);
}

/// Only the first call counts.
pub fn initialise(window_ms: u32) {
    let size = size_of::<abi::Config>() as u32;
    abi::rangekeeper_init(&abi::Config { size, window_ms, sink, context: 0 });
}

pub extern "C" fn time() -> u64 {
    TIME.load(Relaxed)
}

pub fn set_time(ticks: u64) {
    TIME.store(ticks, Relaxed);
}

pub fn set_sink_stuck(is_stuck: bool) {
    SINK_IS_STUCK.store(is_stuck, Relaxed);
}

unsafe extern "C" fn sink(_: usize, frame: *const u8, size: usize) -> c_int {
    let is_stuck = SINK_IS_STUCK.load(Relaxed);
    if !is_stuck {
        // SAFETY: the library passes a frame and its size.
        FRAMES.lock().unwrap().push(unsafe { slice::from_raw_parts(frame, size) }.to_vec());
    }
    is_stuck.into()
}

unsafe extern "C" fn on_alarm(_: usize, alarm: &abi::Alarm) {
    for text in [alarm.name, alarm.domain] {
        // SAFETY: rangekeeper.h promises C strings.
        assert!(unsafe { CStr::from_ptr(text) }.count_bytes() <= NAME_BYTES);
    }
}
