//! The threads' words, where threads have small numbers and no thread-local storage.

use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

pub struct Words<const N: usize> {
    own: [AtomicPtr<()>; N],
    /// For all the threads with greater numbers. It never holds a lane.
    shared: AtomicPtr<()>,
}

impl<const N: usize> Words<N> {
    pub const fn new() -> Self {
        Self {
            own: [const { AtomicPtr::new(ptr::null_mut()) }; N],
            shared: AtomicPtr::new(ptr::null_mut()),
        }
    }

    #[inline(always)]
    pub fn of(&self, thread: u32) -> &AtomicPtr<()> {
        self.own.get(thread as usize).unwrap_or(&self.shared)
    }

    pub fn is_own(&self, thread: u32) -> bool {
        (thread as usize) < N
    }

    pub fn clear(&self) {
        self.own
            .iter()
            .chain([&self.shared])
            .for_each(|word| word.store(ptr::null_mut(), Ordering::SeqCst));
    }
}
