//! A value that one thread at a time may hold. Whoever finds it taken does without.
//!
//! **States.** Free, or taken.
//!
//! **Invariant.** Only the holder reaches the value, and it sees all that the last holder wrote.
//!
//! **Callers.** Any thread, also in a signal handler.

use crate::sync::{AtomicBool, Ordering, UnsafeCell};

pub struct Lease<T> {
    value: UnsafeCell<T>,
    taken: AtomicBool,
}

// SAFETY: two threads could reach `value` at once; `taken` lets only one of them do so.
unsafe impl<T: Send> Sync for Lease<T> {}

impl<T> Lease<T> {
    pub const fn new(value: T) -> Self {
        Self { value: UnsafeCell::new(value), taken: AtomicBool::new(false) }
    }

    /// Lends the value for one call, unless someone else has it.
    ///
    /// @relation(TIME-9, scope=function)
    pub fn try_with<R>(&self, user: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.take().then(|| {
            // SAFETY: `take` has just made this thread the holder.
            let result = unsafe { self.with_held(user) };
            // SAFETY: as above, and the borrow has ended.
            unsafe { self.give_back() };
            result
        })
    }

    /// Whether the caller became the holder.
    ///
    /// @relation(TIME-3, scope=function)
    pub fn take(&self) -> bool {
        // The load spares the holder's cache line a write from each thread that passes by.
        // Sync "lease": pairs with the Release in `give_back`.
        !self.taken.load(Ordering::Relaxed)
            && self
                .taken
                .compare_exchange(false, true, Ordering::Acquire, Ordering::Relaxed)
                .is_ok()
    }

    /// # Safety
    /// The caller is the holder, and is not inside another call of this function.
    #[inline(always)]
    pub unsafe fn with_held<R>(&self, user: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: a second reference would alias; the caller rules it out.
        self.value.with_mut(|value| user(unsafe { &mut *value }))
    }

    /// Like `give_back`, but it writes nothing if there is no holder.
    ///
    /// # Safety
    /// As for `give_back`.
    pub unsafe fn take_back(&self) {
        if self.taken.load(Ordering::Relaxed) {
            // SAFETY: the caller's promise is the same.
            unsafe { self.give_back() }
        }
    }

    /// # Safety
    /// The holder has stopped using the value for good.
    pub unsafe fn give_back(&self) {
        // Sync "lease": pairs with the Acquire in `take`.
        self.taken.store(false, Ordering::Release);
    }
}
