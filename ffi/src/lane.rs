//! The thread-local word that holds a thread's lane.
//!
//! **States.** Unattached; attached, with the lane in the word; busy, during a call; and off.
//!
//! Calls take [the short way](Call::if_quick) only with the cycle counter. With any other clock the word has the lane's
//! address negated, so that one comparison tells both.
//!
//! **Invariant.** A lane has one `Thread` at a time, because the word is busy while that exists. A signal
//! handler that finds it busy knows that it has interrupted a call, and keeps out.
//!
//! **Callers.** The word's own thread, and its signal handlers.

use crate::clock::is_cycle_counter;
use crate::platform::{self, thread_word};
use crate::state::{RECORDER, Refusal};
use crate::thread_names;
use core::ffi::c_void;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicPtr, Ordering, compiler_fence};
use rangekeeper_core::limits::{IS_MICROCONTROLLER, IS_STARTER, NAMED_THREADS};
use rangekeeper_core::model::Health;
use rangekeeper_core::record::Thread;

const UNATTACHED: *mut () = ptr::null_mut();
const BUSY: *mut () = ptr::without_provenance_mut(1);
const OFF: *mut () = ptr::without_provenance_mut(2);

/// A microcontroller has no flash for two ways, and needs the sign of an address.
const HAS_SHORT_WAY: bool = !IS_MICROCONTROLLER && usize::BITS == 64;

#[inline(always)]
fn as_lane(word: *mut ()) -> Option<NonNull<()>> {
    let lane = word.map_addr(|it| if HAS_SHORT_WAY { it.cast_signed().unsigned_abs() } else { it });
    NonNull::new(lane).filter(|_| word.addr() > OFF.addr())
}

fn as_word(lane: NonNull<()>) -> *mut () {
    lane.as_ptr()
        .map_addr(|it| if HAS_SHORT_WAY && !is_cycle_counter() { it.wrapping_neg() } else { it })
}

/// The calling thread's lane, for the length of one call.
pub struct Call<const IS_QUICK: bool = false> {
    word: &'static AtomicPtr<()>,
    before: *mut (),
    pub thread: Thread,
}

impl Call {
    /// `None` unless the thread is attached, and outside any other call.
    ///
    /// @relation(TIME-4, FLOW-6, scope=function)
    #[inline(always)]
    pub fn if_attached() -> Option<Self> {
        Self::begin(as_lane)
    }
}

impl Call<true> {
    /// The same, and `None` unless the clock is the cycle counter.
    ///
    /// @relation(TIME-4, FLOW-6, scope=function)
    #[inline(always)]
    pub fn if_quick() -> Option<Self> {
        let is_quick = |word: *mut ()| word.addr().cast_signed() > OFF.addr().cast_signed();
        if HAS_SHORT_WAY {
            Self::begin(|word| NonNull::new(word).filter(|_| is_quick(word)))
        } else {
            None
        }
    }
}

impl<const IS_QUICK: bool> Call<IS_QUICK> {
    /// @relation(FLOW-6, scope=function)
    #[inline(always)]
    fn begin(as_lane: impl FnOnce(*mut ()) -> Option<NonNull<()>>) -> Option<Self> {
        let word = thread_word();
        let before = word.load(Ordering::Relaxed);
        let lane = as_lane(before)?;
        word.store(BUSY, Ordering::Relaxed);
        // The other party is a signal handler on this thread, so only the compiler must keep order.
        compiler_fence(Ordering::SeqCst);
        // SAFETY: a second `Thread` of this lane could exist; the word is `BUSY` while this one does.
        Some(Self { word, before, thread: unsafe { Thread::from_raw(&RECORDER, lane) } })
    }
}

/// A call that another function is to carry on with. It fits two registers, so that can be jumped to.
#[must_use]
pub struct Begun(&'static AtomicPtr<()>, *mut ());

impl Call<true> {
    /// @relation(FLOW-6, scope=function)
    #[inline(always)]
    pub fn hand_over(self) -> Begun {
        let call = ManuallyDrop::new(self);
        Begun(call.word, call.before)
    }

    /// @relation(FLOW-6, scope=function)
    #[inline(always)]
    pub fn resume(Begun(word, before): Begun) -> Self {
        // SAFETY: the call that held this lane is gone, and the word is still `BUSY`. A quick one has the address as it is.
        let thread = unsafe { Thread::from_raw(&RECORDER, NonNull::new_unchecked(before)) };
        Self { word, before, thread }
    }
}

impl<const IS_QUICK: bool> Drop for Call<IS_QUICK> {
    #[inline(always)]
    fn drop(&mut self) {
        compiler_fence(Ordering::SeqCst);
        self.word.store(self.before, Ordering::Relaxed);
    }
}

/// Whether a signal handler has interrupted a call.
///
/// @relation(DATA-32, scope=function)
pub(crate) fn is_busy() -> bool {
    thread_word().load(Ordering::Relaxed) == BUSY
}

/// For a thread of the self-starter that must never take a lane.
pub fn keep_out() {
    thread_word().store(OFF, Ordering::SeqCst);
}

/// Gives the calling thread the lane from `take_lane`, unless it has one.
///
/// @relation(FLOW-6, DATA-19, scope=function)
pub fn attach(take_lane: impl FnOnce() -> Result<Thread, Refusal>) -> Result<(), Refusal> {
    let word = thread_word();
    if word.load(Ordering::Relaxed) == OFF {
        return Err(Refusal::Off);
    }
    // One instruction, because a signal handler may attach just before it.
    let before = word.swap(BUSY, Ordering::SeqCst);
    let lane = match as_lane(before) {
        Some(lane) => Ok(lane),
        None if before == BUSY => return Err(Refusal::Reentered),
        None => platform::unnoticed(take_lane).map(Thread::into_raw),
    };
    let otherwise = if lane == Err(Refusal::Off) { OFF } else { UNATTACHED };
    word.store(lane.map_or(otherwise, as_word), Ordering::SeqCst);
    lane.map(drop)
}

/// Runs work that may make system calls, with this thread's signal handlers kept out of it.
///
/// @relation(FLOW-6, scope=function)
#[cold]
pub fn while_unattached(work: impl FnOnce() -> Result<(), Refusal>) -> Result<(), Refusal> {
    let before = thread_word().swap(BUSY, Ordering::SeqCst);
    if before == BUSY {
        RECORDER.health.count(Health::ReentrantCalls);
        return Err(Refusal::Reentered);
    }
    let result = platform::unnoticed(work);
    thread_word().store(before, Ordering::SeqCst);
    result
}

/// A destructor that runs after this one and makes a call attaches again, and brings this back.
///
/// @relation(DATA-18, scope=function)
pub extern "C" fn on_thread_exit(_: *mut c_void) {
    if let Some(lane) = as_lane(thread_word().swap(BUSY, Ordering::SeqCst)) {
        // SAFETY: a second `Thread` of this lane could exist; the word has given it up for good.
        let thread = unsafe { Thread::from_raw(&RECORDER, lane) };
        // The strict library makes no system call once a thread is attached.
        if IS_STARTER {
            platform::keeping_errno(|| thread_names::note_own_name(thread.id()));
        }
        thread.detach();
    } else if NAMED_THREADS != 0 {
        RECORDER.names.mark_exited(platform::thread_id());
    }
    thread_word().store(UNATTACHED, Ordering::SeqCst);
}
