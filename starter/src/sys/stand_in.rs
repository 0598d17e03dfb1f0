//! A thread that a forked child can start from anywhere: in its allocator, or in a signal handler.
//!
//! `pthread_create` allocates and takes locks, so it must be called by another thread, which can wait for them.
//! The kernel makes that one directly. It takes over the stack and the thread-local storage of one of the
//! parent's threads, which the fork has left behind. The C library reuses such stacks, unless it was given them.

use super::thread::Thread;
use core::ffi::{c_int, c_void};
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

/// The lowest part of that stack, well clear of the thread-local storage at its top.
pub const STACK_BYTES: usize = 192 * 1024;

static STACK: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());
static THREAD_POINTER: AtomicUsize = AtomicUsize::new(0);

/// `stack` is ours, and larger than [`STACK_BYTES`] without the thread-local storage.
pub fn bequeath(thread: Thread, stack: NonNull<u8>) {
    // A fork may come at any point.
    STACK.store(ptr::null_mut(), SeqCst);
    THREAD_POINTER.store(thread.thread_pointer(), SeqCst);
    STACK.store(stack.as_ptr(), SeqCst);
}

/// Once in a forked child, with all signals blocked. Says whether the thread runs.
pub fn start(body: extern "C" fn(*mut c_void) -> c_int) -> bool {
    let shared = libc::CLONE_VM | libc::CLONE_FS | libc::CLONE_FILES | libc::CLONE_SYSVSEM;
    let flags = shared | libc::CLONE_SIGHAND | libc::CLONE_THREAD | libc::CLONE_SETTLS;
    let (stack, none) = (STACK.load(SeqCst), ptr::null_mut::<c_void>());
    let top = stack.wrapping_add(STACK_BYTES).cast();
    // SAFETY: another thread could be using that memory; its own was not forked.
    !stack.is_null()
        && unsafe { libc::clone(body, top, flags, none, none, THREAD_POINTER.load(SeqCst), none) }
            > 0
}
